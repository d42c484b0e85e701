"""Sums, products and maxima of any length, and recurrences: which tactic is tried when."""

from collections.abc import Iterator
from itertools import islice

from checkers.kernel.certificate import Goal
from checkers.kernel.logic import QUANTIFIERS
from checkers.search.atoms import is_scalar
from checkers.search.context import Context
from checkers.search.plans import MAIN, Apply, Plan, Tactic, Turn, by, in_turn, nested_at_most
from checkers.search.theories.sequences import laws
from checkers.search.theories.sequences.closing import by_any_theory
from checkers.search.theories.sequences.recurrences import inductions, is_cumulative
from checkers.search.theories.sequences.study import studied
from checkers.search.theories.sequences.termwise import comparisons

_FIRST_COMPARISONS, _MOST_COMPARISONS = 3, 14
_FIRST_INDUCTIONS, _MOST_TRIPLES = 2, 3
_DEEPEST_SUM = 3

Plans = Iterator[Plan | None]


def propose(goal: Goal, context: Context) -> Plans:
    yield by(_in_full)


def _closing(goal: Goal, context: Context) -> Plans:
    """No idea is needed, beyond what is known of each sum."""
    yield studied(goal, context).then(_CLOSE if goal.claim.op != "and" else Apply("both", children=(_CLOSE,)))


def _opened(goal: Goal, context: Context, tactic: Tactic, ideas: Tactic) -> Plans:
    if is_scalar(goal) or goal.claim.op in QUANTIFIERS:
        yield MAIN
    elif goal.claim.op == "and":
        yield Apply("both", children=(by(tactic),))
    elif plan := laws.naming_maximum(goal, context, by(tactic)):
        yield plan
    else:
        yield from _closing(goal, context)
        yield from ideas(goal, context)


def _without_induction(goal: Goal, context: Context) -> Plans:
    return _opened(goal, context, _without_induction, nested_at_most(_DEEPEST_SUM, _by_terms))


def _in_full(goal: Goal, context: Context) -> Plans:
    return _opened(goal, context, _in_full, nested_at_most(2, _by_any_idea))


def _by_terms(goal: Goal, context: Context) -> Plans:
    known = studied(goal, context)
    plans = in_turn(
        islice(laws.by_cauchy(known, _CLOSING, _FINISH), _MOST_TRIPLES),
        laws.by_products(known, _DIRECTLY, _FINISH),
        laws.unwrapped(known, _DIRECTLY, _FINISH),
        islice(comparisons(known, _CLOSING, _DIRECTLY, _FINISH), _FIRST_COMPARISONS),
        laws.by_known_terms(known, _CLOSING, _FINISH),
        laws.by_reordering(known, _DIRECTLY),
    )
    yield from (plan and known.then(plan) for plan in plans)


def _by_any_idea(goal: Goal, context: Context) -> Plans:
    known = studied(goal, context)
    by_induction = inductions(known, _CLOSING, _FINISH)
    likely = [_by_terms(goal, context), islice(by_induction, _FIRST_INDUCTIONS)]
    yield from in_turn(*likely[:: -1 if is_cumulative(known) else 1])
    if context.nesting(_by_any_idea):
        return
    yield from islice(inductions(known, _CLOSING, _FINISH, growth=_DIRECTLY), 1)
    later = islice(comparisons(known, _CLOSING, _DIRECTLY, _FINISH), _FIRST_COMPARISONS, _MOST_COMPARISONS)
    yield from in_turn(
        by_induction, map(known.then, laws.summed_hypotheses(known, _CLOSING, _FINISH)), map(known.then, later)
    )
    if (wider := studied(goal, context, is_wide=True)).goal != known.goal:
        yield wider.then(_CLOSE)
    yield from map(known.then, islice(comparisons(known, by(_in_full), by(_in_full), _FINISH), _FIRST_COMPARISONS))
    yield from islice(inductions(known, _DIRECTLY, _FINISH), _FIRST_INDUCTIONS)


_CLOSE, _CLOSING, _DIRECTLY = by(by_any_theory), by(_closing), by(_without_induction)
_FINISH = by(_closing, Turn.USE)
