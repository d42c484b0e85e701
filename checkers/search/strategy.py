"""The entry points of proof search."""

from collections.abc import Iterable

from checkers.kernel.certificate import Certificate, Goal, Lemma
from checkers.language.printer import show
from checkers.search.budget import Budget
from checkers.search.real.engine import Search
from checkers.search.refine import by_smt
from checkers.search.trivial import by_inspection


def quick(goal: Goal, budget: Budget, extra: Iterable[Lemma] = ()) -> Certificate | None:
    """Only the cheap moves: inspection, and a few rounds of z3."""
    return by_inspection(goal) or by_smt(goal, budget.part(150), extra, rounds=4, lean=True)


def prove(goal: Goal, budget: Budget) -> Certificate | None:
    """A certificate for the goal, or None when the moves or the budget run out."""
    return by_inspection(goal) or by_smt(goal, budget.part(40), rounds=2, lean=True) or Search(budget).run(goal)


def open_part(goal: Goal, budget: Budget) -> str:
    """The part of the range on which search fails."""
    return " and ".join(map(show, goal.hypotheses))
