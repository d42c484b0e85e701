"""Tries a tested or cited step on instances. Passing is evidence only; a failure is a real counterexample."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice, product
from random import Random

from flint import ctx

from checkers.kernel.intervals import Undecided
from checkers.kernel.lowering import lower
from checkers.kernel.signature import Meanings, symbols_in
from checkers.language.errors import InputError
from checkers.language.numbers import rational_text, to_flint
from checkers.language.terms import Term, conj, substitute
from checkers.proof.outcomes import OutcomeEvaluator, World
from checkers.proof.steps import Step
from checkers.status import Status

MAX_OUTCOMES = 200_000
_GRID = {"int": (1, 2, 3, 6, 0), "real": (1, Fraction(1, 2), 2, 3, 6, 0, Fraction(1, 10), -1)}
_GRID_POINTS, _GRID_OUTCOMES = 300, 1000


@dataclass(frozen=True)
class Trial:
    status: Status
    detail: str
    witness: Mapping[str, str] | None = None


def trial(step: Step, values: Mapping[str, Fraction]) -> Trial:
    """Try a tested step on its instances, and a cited one on its instances or a small grid."""
    is_cited = step.kind == "cited"
    held = 0
    for point, holds in step.audit({n: values[n] for n in step.audit_reads}) if step.audit else _tries(step, values):
        witness = {name: rational_text(x) if isinstance(x, Fraction) else str(x) for name, x in point.items()}
        if holds is None:
            return Trial(Status.UNKNOWN, "An instance is too large to enumerate, or cannot be evaluated.", witness)
        if not holds:
            return Trial(Status.REFUTED, "False on this instance.", witness)
        held += 1
    if not held and not is_cited:
        return Trial(Status.VACUOUS, "No instance satisfies the hypotheses.")
    how = "by running code" if step.audit else "by complete enumeration"
    detail = f"held on {held} instance{'s' * (held != 1)}, {how}" if held else ""
    return Trial(Status.CITED if is_cited else Status.TESTED, detail)


def _tries(step: Step, values: Mapping[str, Fraction]) -> Iterator[tuple[Mapping[str, object], bool | None]]:
    free = step.names.free_variables(*step.written)
    for point in step.instances or _grid(step, free):
        meanings = step.names.meanings_at({**values, **point})
        world = World(meanings, MAX_OUTCOMES if step.instances else _GRID_OUTCOMES)
        evaluator = OutcomeEvaluator({v: to_flint(point[v.value]) for v in free}, world)
        try:
            with ctx.workprec(256):
                holds, outcome = _truth(evaluator, step, meanings)
        except (Undecided, InputError):
            if step.instances:
                yield point, None
            elif world.allowance < 0:
                return
            continue
        if holds is not None:
            yield {**point, **outcome}, holds


def _grid(step: Step, free: list[Term]) -> Iterator[dict[str, Fraction]]:
    """Small values for the variables: all of them if they are few, else a seeded sample, the simplest first."""
    if any(map(step.names.is_arbitrary, symbols_in(*step.written))):
        return
    if any(v.op == "vector" for v in free):
        return
    axes, draw = [_GRID[v.op] for v in free], Random(0)
    ranks = list(islice(product(*(range(len(axis)) for axis in axes)), _GRID_POINTS + 1))
    if len(ranks) > _GRID_POINTS:
        ranks = [tuple(draw.randrange(len(axis)) for axis in axes) for _ in range(_GRID_POINTS)]
    for rank in sorted(set(ranks), key=lambda rank: (sum(rank), rank)):
        yield {v.value: Fraction(axis[i]) for v, axis, i in zip(free, axes, rank, strict=True)}


def _truth(evaluator: OutcomeEvaluator, step: Step, meanings: Meanings) -> tuple[bool | None, dict[str, object]]:
    """Whether the claim holds at every outcome (None if the hypotheses hold at none), and one at which it fails."""
    given = conj(*meanings.assumptions((*step.given, *step.requires)))
    if not given.random and evaluator.number(given) == 0:
        return None, {}
    claim, applies = lower(substitute(step.claim, meanings.constants)), False
    defined = lower(conj(*(need for h in step.written[:-1] for need in meanings.inner_needs(h, as_sums=True))))

    def truth(at: OutcomeEvaluator) -> bool | None:
        if at.number(given) != 1:
            return None
        return at.number(claim) == 1 or (False if at.number(defined) == 1 else None)

    for _, holds, draws in evaluator.outcomes(truth):
        if holds is False:
            return False, {f"{s.name}({', '.join(map(str, args[: s.arity]))})": x for (s, args), x in draws.items()}
        applies |= holds is True
    return applies or None, {}
