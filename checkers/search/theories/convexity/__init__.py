"""Tactics for function classes: their inequalities at the points of a goal, and claims that a function is in one."""

from collections.abc import Iterator, Sequence

from checkers.kernel.certificate import Goal, Lemma
from checkers.language.terms import Term
from checkers.search.context import Context
from checkers.search.theories.convexity.facts import instances
from checkers.search.theories.convexity.functions import CLASSES
from checkers.search.theories.convexity.membership import by_membership
from checkers.search.theories.descent import Plans, arithmetic


def _is_on_the_line(goal: Goal) -> bool:
    from checkers.search.theories.vectors.forms import has_vector

    return not any(map(has_vector, goal.terms))


def facts_for(goal: Goal, _atoms: Sequence[Term], _context: Context) -> Iterator[Lemma]:
    """For vectors they are too many for z3, and `vectors` chooses among them."""
    yield from instances(goal, is_rich=False) if _is_on_the_line(goal) else ()


def propose(goal: Goal, context: Context) -> Plans:
    from checkers.search.theories import vectors

    if goal.claim.op in CLASSES or goal.claim.op == "subgradient":
        yield from by_membership(goal, context)
    elif _is_on_the_line(goal):
        yield from vectors.propose(goal, context)
    elif goal.claim.op not in ("lt", "le", "eq"):
        yield arithmetic(*instances(goal, is_rich=False))
