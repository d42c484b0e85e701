"""The tactic that goes first on a side condition."""

from collections.abc import Iterator

from checkers.kernel.certificate import Goal
from checkers.language.terms import conj, conjuncts
from checkers.search import tuned
from checkers.search.atoms import function_atoms, is_scalar, transcendentals
from checkers.search.context import Context
from checkers.search.inspection import is_evident
from checkers.search.instances import constant_bounds
from checkers.search.plans import SIDE, USE, Plan, done, have, only
from checkers.search.positivity import by_signs
from checkers.search.real.cases import connectives
from checkers.search.refine import by_smt
from checkers.search.relevance import plain_part


def propose(goal: Goal, context: Context) -> Iterator[Plan]:
    """z3, first without the hypotheses that are most likely to distract it; then the parts of the claim."""
    if not is_scalar(goal):
        return
    yield from done(by_signs(goal, context.budget))
    parts = conjuncts(goal.claim)
    if len(left := [part for part in parts if not is_evident(part, goal)]) < len(parts):
        yield have(conj(*left), SIDE, USE)
        return
    attempt = tuned.ROUTINE_ON_LONG if len(parts) > 1 or len(transcendentals(goal.claim)) > 1 else tuned.SHORT
    if len(goal.variables) <= 1 or len(parts) > 1:
        attempt = attempt._replace(rounds=1)
    if (plain := plain_part(goal)) != goal:
        brief = tuned.BRIEF._replace(effort=attempt.effort, rounds=min(attempt.rounds, tuned.BRIEF.rounds))
        yield from (only(plain.hypotheses, plan) for plan in by_solver(plain, context, brief))
    yield from by_solver(goal, context, attempt)
    if goal.claim.op in ("and", "or", "not"):
        yield from connectives(goal, context, SIDE)


def by_solver(goal: Goal, context: Context, attempt: tuned.Attempt) -> list[Plan]:
    constants = filter(None, (constant_bounds(atom) for atom in function_atoms([goal.claim]) if not atom.free))
    return done(by_smt(goal, context.budget, attempt, constants, linear_first=False))
