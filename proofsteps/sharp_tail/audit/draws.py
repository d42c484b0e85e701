"""Runs the learner at a real size, on seeded samples from the event that the main case uses."""

import sys
from itertools import accumulate
from math import exp, log
from random import Random

from flint import fmpq

from proofsteps.sharp_tail.audit.learner import (
    CONSTRUCTION,
    SIGNS,
    Constants,
    Example,
    Predictor,
    Problem,
    Scale,
    Trials,
    defines_learner,
    is_nonnegative,
)

READS = (*CONSTRUCTION, "clean_gain", "tail_level")
SIZE = 16384
_LEVELS = 512  # a binomial tail of this size has next to no mass further up
_RIVALS = 3


def _column(random: Random, plus: int) -> list[int]:
    signs = [1] * plus + [-1] * (SIZE - plus)
    random.shuffle(signs)
    return signs


def _plus_signs(score: fmpq) -> int:
    """The fewest plus signs that reach the score."""
    return min(max(int(((SIZE + fmpq(score)) / 2).ceil()), 0), SIZE)


def _column_reaching(random: Random, score: fmpq) -> list[int]:
    """Fair signs, given that their sum is at least the score."""
    counts = range(_plus_signs(score), SIZE + 1)[:_LEVELS]
    logs = list(accumulate((log((SIZE - k) / (k + 1)) for k in counts[:-1]), initial=0.0))
    top = max(logs)
    return _column(random, random.choices(counts, [exp(x - top) for x in logs])[0])


def clean_features(random: Random, problem: Problem, k: int) -> tuple[list[Scale], list[tuple[int, ...]]]:
    """The coordinates that matter on E_k, and each example's signs in them.

    They are the exceptional one, a silent one, and rivals at their cap from the next smaller group. E_k allows
    rivals, but they are so rare that a fair draw would never show their effect.
    """
    scale, rivals = problem.scale(k), [problem.scale(k - 1)] * _RIVALS if k else []
    silent = scale._replace(threshold=fmpq(SIZE))  # its amplitude is 0, so its signs do not matter
    columns = [_column_reaching(random, problem.s_star), [1] * SIZE]
    columns += (_column_reaching(random, problem.s_star) for _ in rivals)
    return [scale, silent, *rivals], list(zip(*columns, strict=True))


def gap_is_wide(c: Constants) -> Trials:
    """(17) and (46) at p = p_k, for the first two scales and the last, at the largest gamma that keeps them all."""
    if not defines_learner(c) or (free := Problem(c, SIZE, fmpq(1), fmpq(0))).cells < SIZE:
        return
    # Neither display needs the cap on p_k, so the first scale serves even if other constants leave none at this size.
    last = max(len(free.scales()) - 1, 0)
    problem, random = Problem(c, SIZE, free.L, free.L / free.scale(last).level), Random(0)
    cells, sigmas = (
        random.sample(range(1, min(problem.cells, sys.maxsize - 1) + 1), SIZE),
        random.choices(SIGNS, k=SIZE),
    )
    for k in sorted({0, min(1, last), last}):
        width, p = problem.scale(k).width, min(problem.scale(k).level, fmpq(SIZE))
        # The smallest sum of the signs U that Lemma 5's event allows.
        sums = (s for s in range(0, SIZE + 1, 2) if is_nonnegative(s, -c["tail_level"], SIZE * p))
        if (total := next(sums, None)) is None:
            continue
        coordinates, features = clean_features(random, problem, k)
        sample = list(map(Example, features, cells, sigmas, _column(random, _plus_signs(total))))
        h = Predictor(problem, coordinates, sample)
        ramp = c["clean_gain"] * problem.gamma * width
        surplus = problem.L / 2 - h.risk(sample) - c["ramp_weight"] * ramp - problem.c_mem
        point = {"n": SIZE, "L": problem.L, "gamma": problem.gamma, "k": k}
        yield {**point, "display": "(17)"}, h.mean_maximum(sample) >= ramp
        sampling = c["sign_weight"] * c["tail_level"] * problem.L
        yield {**point, "display": "(46)"}, is_nonnegative(surplus, -sampling, p / SIZE)
