"""The entry points of proof search."""

from collections.abc import Iterable

from checkers.kernel.certificate import Certificate, Goal, Lemma
from checkers.language.printer import show
from checkers.search.budget import Budget
from checkers.search.discrete import attempt
from checkers.search.hints import function_atoms
from checkers.search.real.cases import OPAQUE
from checkers.search.real.engine import Search
from checkers.search.real.forms import transcendentals
from checkers.search.refine import by_smt
from checkers.search.trivial import by_inspection


def quick(goal: Goal, budget: Budget, extra: Iterable[Lemma] = ()) -> Certificate | None:
    """Only the cheap moves: inspection, and a few rounds of z3."""
    is_calculus = len(goal.variables) <= 2 and len(goal.hypotheses) <= 5 and transcendentals(goal.claim)
    return by_inspection(goal) or by_smt(goal, budget.part(150), extra, rounds=2 if is_calculus else 4, lean=True)


def prove(goal: Goal, budget: Budget) -> Certificate | None:
    """A certificate for the goal, or None when the moves or the budget run out."""
    if proof := by_inspection(goal) or by_smt(goal, budget.part(40), rounds=2, lean=True):
        return proof
    search = Search(budget)
    if not any(atom.op in OPAQUE for atom in function_atoms([goal.claim])):
        if all(x.op == "real" for x in goal.claim.free):
            return search.run(goal)
        if proof := search.run(goal, 0.75 if search.holds_for_reals(goal) else 0.4):
            return proof
    return attempt(goal, budget.part(0.8 * budget.left), prove) or search.run(goal)


def open_part(goal: Goal, budget: Budget) -> str:
    """The cases in which search fails, or the goal's hypotheses if it settles no case."""
    search = Search(budget)
    cases = [()] if search.run(goal, 0.6) else search.open_cases(goal)
    return "; or ".join(" and ".join(map(show, case or goal.hypotheses)) for case in cases)
