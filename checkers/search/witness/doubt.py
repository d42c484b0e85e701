"""Numerical tests of a guess, for searches that would rather not try to prove a false one."""

from collections.abc import Sequence
from typing import Any

from flint import ctx

from checkers.kernel.certificate import Certificate, Goal
from checkers.language.terms import Term, variables
from checkers.numeric.evaluate import PRECISION, Meter, Program
from checkers.numeric.space import Point, Witness
from checkers.search.budget import Budget
from checkers.search.witness.confirm import Found
from checkers.search.witness.hunt import Hunt

_ALLOWANCE = 20_000
_SAMPLES = 12


class _Doubt(Hunt):
    """Takes a numerical failure at its word."""

    def _accept(self, point: Point, budget: Budget) -> Found | None:
        witness = self.space.witness(point)
        return None if witness is None else Found(witness, Certificate("evaluate"))


def doubtful_point(goal: Goal, budget: Budget) -> Witness | None:
    """A point where the goal seems to fail."""
    with ctx.workprec(PRECISION):
        hunt, share = _Doubt(goal, goal.hypotheses, None), budget.left / 3
        hunt.allow(_ALLOWANCE)
        stages = (hunt.simple, hunt.scattered, hunt.downhill)
        return next((dict(found.witness) for stage in stages if (found := stage(budget.part(share)))), None)


def sampled(hypotheses: Sequence[Term], terms: Sequence[Term], budget: Budget) -> list[list[Any]]:
    """The terms' values at a few points that satisfy the hypotheses, corners among them."""
    unknowns, meter, rows = variables(*hypotheses, *terms), Meter(_ALLOWANCE), []
    with ctx.workprec(PRECISION):
        hunt, program = Hunt.over(unknowns, hypotheses), Program(terms, unknowns, meter)
        for _ in range(_SAMPLES if unknowns else 1):
            if (point := hunt.next_in_range(budget)) is not None:
                rows.append(program(Program([point[v] for v in unknowns], [], meter)([])))
                budget.spend(meter.read())
    return rows


def closest_point(goal: Goal, budget: Budget) -> dict[Term, Any] | None:
    """Values of the variables at which the claim seems to hold most narrowly."""
    with ctx.workprec(PRECISION):
        hunt, share = _Doubt(goal, goal.hypotheses, None), budget.left / 3
        hunt.allow(_ALLOWANCE)
        for stage in (hunt.simple, hunt.scattered):
            stage(budget.part(share))
        point = hunt.closest(budget.part(share))
        return None if point is None else {v: place.value for v, place in zip(hunt.space.order, point, strict=True)}
