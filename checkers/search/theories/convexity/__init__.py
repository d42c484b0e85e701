"""Tactics for function classes: their inequalities at the points of a goal, and claims that a function is in one."""

from collections.abc import Iterator, Sequence

from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Goal, Lemma
from checkers.language.terms import Term, call
from checkers.search.atoms import RELATIONS
from checkers.search.context import Context
from checkers.search.plans import MAIN, having
from checkers.search.theories import vectors
from checkers.search.theories.convexity.facts import instances
from checkers.search.theories.convexity.functions import CLASSES, Function, classes, occurrences
from checkers.search.theories.convexity.gradients import gradient_rules
from checkers.search.theories.convexity.membership import by_membership, conditions_of, modulus
from checkers.search.theories.descent import Plans, arithmetic
from checkers.search.theories.vectors.forms import has_vector


def _is_on_the_line(goal: Goal) -> bool:
    return not any(map(has_vector, goal.terms))


def facts_for(goal: Goal, _atoms: Sequence[Term], _context: Context) -> Iterator[Lemma]:
    """For vectors they are too many for z3, and `vectors` chooses among them."""
    yield from instances(goal, is_rich=False) if _is_on_the_line(goal) else ()


def propose(goal: Goal, context: Context) -> Plans:
    if goal.claim.op in CLASSES or goal.claim.op == "subgradient":
        yield from by_membership(goal, context)
        return
    known = set(map(canonical, goal.hypotheses))
    is_relation = goal.claim.op in RELATIONS
    if is_relation and (missing := [f for f in _worth_knowing(goal, context) if canonical(f) not in known]):
        yield having([(f, MAIN) for f in dict.fromkeys(missing)], MAIN)
    if _is_on_the_line(goal):
        yield from vectors.propose(goal, context)
    elif not is_relation:
        yield arithmetic(*instances(goal, is_rich=False))


def _worth_knowing(goal: Goal, context: Context) -> Iterator[Term]:
    """That a sum with a minimiser is convex, and what the rules for a gradient ask of all terms or points."""
    claims = [known.claim for known in classes(goal)]
    convex = {Function.of(claim).key for claim in claims if claim.op == "strongly_convex"}
    for f in (Function.of(claim) for claim in claims if claim.op == "subgradient" and claim.args[0].op != "app"):
        if f.key not in convex and (constant := modulus(f, goal, context)) is not None:
            yield call("strongly_convex", *f, constant)
    for slope in (t for term in goal.terms for t in occurrences(term) if t.op == "grad"):
        yield from conditions_of(list(gradient_rules(Function.of(slope), slope.args[2])))
