"""The last step of each plan: the sums are taken as unknowns, and arithmetic or another theory does the rest."""

from collections.abc import Iterator
from itertools import islice

from checkers.kernel.certificate import Goal
from checkers.search import strategy
from checkers.search.atoms import is_scalar, open_atoms
from checkers.search.context import Context
from checkers.search.inspection import by_inspection
from checkers.search.plans import MAIN, Apply, Plan, by, done, in_turn, only
from checkers.search.refine import confirm
from checkers.search.relaxation import known_facts
from checkers.search.relevance import relevant
from checkers.search.theories import descent, providers
from checkers.search.theories.quantifiers.deductions import Deductions, is_quantified
from checkers.search.witness.doubt import doubtful_point

_QUICK_UNITS, _DOUBT_UNITS, _SUM_UNITS = 60, 15, 350
_FOREIGN_PLANS = 2  # taken from each other theory


def by_arithmetic(goal: Goal, context: Context) -> Iterator[Plan]:
    plain = Goal(tuple(h for h in goal.hypotheses if not is_quantified(h)), goal.claim)
    known = Deductions(plain, context)
    more = () if is_scalar(plain) else descent.further_facts(plain, context)
    known.use(*more, *known_facts(plain, context.kernel, (), more))
    yield only(plain.hypotheses, known.then(Apply("abstract", children=(by(_on_scalars),))))


def _on_scalars(goal: Goal, context: Context) -> Iterator[Plan]:
    """Most goals that reach here come of a wrong guess, so a numerical test goes before each costly attempt."""
    if proof := by_inspection(goal) or confirm(goal, context.budget):
        yield proof
    small = relevant(goal)
    if not open_atoms(*small.terms) and not context.at(small).samples.allows(goal.claim):
        return
    yield from done(strategy.quick(goal, context.budget.part(_QUICK_UNITS)))
    if doubtful_point(small, context.budget.part(_DOUBT_UNITS)) is None:
        # With sums left in it, a false goal is seldom found out, and must not use up the whole budget.
        yield from done(strategy.prove(goal, context.budget.part(_SUM_UNITS))) if open_atoms(*small.terms) else [MAIN]


def by_any_theory(goal: Goal, context: Context) -> Iterator[Plan | None]:
    yield from in_turn(by_arithmetic(goal, context))
    own = tuple(f"{descent.__package__}.{name}" for name in ("quantifiers", "sequences"))
    for tactic in providers("propose", [h for h in goal.terms if not is_quantified(h)]):
        if not tactic.__module__.startswith(own):
            yield from islice(in_turn(tactic(goal, context)), _FOREIGN_PLANS)
