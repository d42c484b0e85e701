"""Audits that run the learner on every sample of a toy size, which has ramps only because we place them by hand."""

from collections.abc import Callable, Sequence
from itertools import combinations_with_replacement, product
from typing import NamedTuple

from flint import fmpq

from proofsteps.sharp_tail.audit.learner import (
    SIGNS,
    Constants,
    Example,
    Predictor,
    Problem,
    Scale,
    Trials,
    every_example,
)

TOY_SIZE, TOY_GAMMA = 3, fmpq(1, 5)


class Changes(NamedTuple):
    """The most that replacing one example can change."""

    amplitude: fmpq
    ramp_loss: fmpq
    memory_loss: fmpq


def toy_ramp(width: int, threshold: int) -> Scale:
    return Scale(fmpq(width), fmpq(0), fmpq(threshold))


def largest_changes(constants: Constants) -> Changes:
    """Appendix C at n = d = 3 with three cells. It leaves L = 1, r = 1 and t = -1 unstated."""
    problem, ramps = Problem(constants, TOY_SIZE, fmpq(1), TOY_GAMMA), [toy_ramp(1, -1)] * TOY_SIZE
    features = [Example(x, 1, 1, 1) for x in product(SIGNS, repeat=TOY_SIZE)]
    memories = [Example(features[0].x, cell, sigma, 1) for cell in range(1, TOY_SIZE + 1) for sigma in SIGNS]

    def largest(examples: list[Example], measure: Callable[[Predictor], Sequence[fmpq]]) -> fmpq:
        # The learner ignores the sample's order, so the replaced example may as well be the last.
        change = fmpq(0)
        for kept in combinations_with_replacement(examples, TOY_SIZE - 1):
            measured = [measure(Predictor(problem, ramps, [*kept, last])) for last in examples]
            change = max(change, *(max(values) - min(values) for values in zip(*measured, strict=True)))
        return change

    return Changes(
        largest(features, lambda h: h.amplitudes),
        largest(features, lambda h: [h.loss(z) for z in features]),
        largest(memories, lambda h: [h.loss(z) for z in memories]),
    )


def stability_is_sharp(constants: Constants) -> Trials:
    """(27) and (28) are attained, and the two changes of the loss add up to gamma."""
    changes = largest_changes(constants)
    yield {"largest change of an amplitude": changes.amplitude}, changes.amplitude == TOY_GAMMA
    yield {"largest change by the ramps": changes.ramp_loss}, changes.ramp_loss == TOY_GAMMA / 2
    yield {"largest change by the memory": changes.memory_loss}, changes.memory_loss == TOY_GAMMA / 2


def gap_identity(constants: Constants) -> Trials:
    """(14) and (15) for every sample, up to its order, with the risk summed over the whole input space."""
    L, cells = fmpq(7, 3), 2
    for n, ramps in ((2, [toy_ramp(1, 0), toy_ramp(2, -2)]), (3, [toy_ramp(2, -1)])):
        problem, space = Problem(constants, n, L, TOY_GAMMA), every_example(len(ramps), cells)
        risks: dict[object, fmpq] = {}
        for sample in combinations_with_replacement(space, n):
            h = Predictor(problem, ramps, sample)
            if (learnt := (h.amplitudes, tuple(h.votes.items()))) not in risks:
                risks[learnt] = h.risk(space)
            rest = sum(h.memory(z.cell) * z.sigma + constants["sign_weight"] * L * z.u for z in sample) / n
            gap = constants["ramp_weight"] * h.mean_maximum(sample) + rest
            yield {"n": n, "sample": [*map(tuple, sample)]}, risks[learnt] == L / 2 == gap + h.risk(sample)
