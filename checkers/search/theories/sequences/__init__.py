"""Sums, products and maxima of any length, and recurrences: which tactic is tried when."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

from checkers.kernel.certificate import Goal
from checkers.kernel.logic import QUANTIFIERS
from checkers.language.terms import Term
from checkers.search.atoms import is_scalar
from checkers.search.context import Context
from checkers.search.plans import MAIN, Apply, Beneath, Plan, Turn, by, in_turn
from checkers.search.theories.quantifiers.deductions import Deductions
from checkers.search.theories.sequences import laws
from checkers.search.theories.sequences.closing import by_any_theory
from checkers.search.theories.sequences.recurrences import inductions, is_cumulative
from checkers.search.theories.sequences.study import studied
from checkers.search.theories.sequences.termwise import comparisons

_FIRST_COMPARISONS, _LATER_COMPARISONS = 3, 10
_FIRST_INDUCTIONS, _MOST_TRIPLES = 2, 3
_DEEPEST, _MOST_NESTED = 3, 5  # ideas within ideas, and the same with other theories' plans between them

Plans = Iterator[Plan | None]


def propose(goal: Goal, context: Context) -> Plans:
    yield by(_Ideas(inducts=True))


def _closing(goal: Goal, context: Context) -> Plans:
    """No idea is needed, beyond what is known of each sum."""
    yield studied(goal, context).then(_CLOSE if goal.claim.op != "and" else Apply("both", children=(_CLOSE,)))


@dataclass(frozen=True)
class _Ideas:
    """The tactic. Beneath a sum it knows that sum's index, and may be barred from induction."""

    inducts: bool
    index: Term | None = None
    depth: int = 0

    def __call__(self, goal: Goal, context: Context) -> Plans:
        if is_scalar(goal) or goal.claim.op in QUANTIFIERS:
            yield MAIN
        elif goal.claim.op == "and":
            yield Apply("both", children=(by(self),))
        elif plan := laws.naming_maximum(goal, context, by(self)):
            yield plan
        else:
            known = studied(goal, context)
            yield known.then(_CLOSE)
            if self.depth < _DEEPEST and context.nesting(propose) < _MOST_NESTED:
                yield from (plan and Beneath(propose, plan) for plan in self.plans(known))

    def below(self, index: Term | None, inducts: bool = False) -> Plan:
        return by(_Ideas(inducts, index, self.depth + 1))

    def plans(self, known: Deductions) -> Plans:
        directly = self.below(self.index)
        compared = comparisons(known, self.index, _CLOSING, self.below, _FINISH)
        by_terms = in_turn(
            islice(laws.by_cauchy(known, _CLOSING, _FINISH), _MOST_TRIPLES),
            laws.by_products(known, directly, _FINISH),
            laws.unwrapped(known, directly, _FINISH),
            islice(compared, _FIRST_COMPARISONS),
            laws.by_known_terms(known, _CLOSING, _FINISH),
            laws.by_reordering(known, directly),
        )
        by_induction = inductions(known, _CLOSING, _FINISH) if self.inducts else iter(())
        likely = [_after(known, by_terms), islice(by_induction, _FIRST_INDUCTIONS)]
        yield from in_turn(*likely[:: -1 if is_cumulative(known) else 1])
        if not self.depth:
            yield from in_turn(by_induction, self.rarer_plans(known, compared))

    def rarer_plans(self, known: Deductions, compared: Plans) -> Plans:
        yield from _after(known, laws.summed_hypotheses(known, _CLOSING, _FINISH))
        yield from islice(inductions(known, _CLOSING, _FINISH, growth=self.below(None)), 1)
        yield from _after(known, islice(compared, _LATER_COMPARISONS))
        if (wider := studied(known.original, known.context, is_wide=True)).goal != known.goal:
            yield wider.then(_CLOSE)
        with_induction = comparisons(known, None, _CLOSING, partial(self.below, inducts=True), _FINISH)
        yield from _after(known, islice(with_induction, _FIRST_COMPARISONS))
        yield from islice(inductions(known, self.below(None), _FINISH), _FIRST_INDUCTIONS)


def _after(known: Deductions, plans: Iterable[Plan | None]) -> Plans:
    return (plan and known.then(plan) for plan in plans)


_CLOSE, _CLOSING, _FINISH = by(by_any_theory), by(_closing), by(_closing, Turn.USE)
