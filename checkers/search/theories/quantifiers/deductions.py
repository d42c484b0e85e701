"""A goal that grows by facts, each without the guards that plainly hold, and the plan that justifies them."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from checkers.kernel import lemmas
from checkers.kernel.canonical import Monomial, Polynomial, canonical, polynomial
from checkers.kernel.certificate import Certificate, Goal, Lemma, Rejected, Trace
from checkers.kernel.logic import QUANTIFIERS
from checkers.kernel.lowering import is_integer, lower
from checkers.language.errors import InputError
from checkers.language.terms import (
    CONNECTIVES,
    FALSE,
    TRUE,
    Symbol,
    Term,
    body_at,
    conj,
    conjuncts,
    extent,
    implies,
    le,
    lt,
    negate,
)
from checkers.search import tuned
from checkers.search.context import Context
from checkers.search.plans import Apply, Only, Plan, having, only

_LONGEST_CHAIN = 3  # of hypotheses that are added up to settle a guard
_FACT_UNITS, _GUARD_UNITS = 0.3, 0.04


class Place(NamedTuple):
    """A function with its arguments, of which None stands for one that holds a bound variable."""

    head: Hashable
    args: tuple[Term | None, ...]

    @property
    def indices(self) -> list[Term]:
        """The integer arguments that are written, unlike those that a definition passes along unseen."""
        written = self.args[: self.head.arity] if isinstance(self.head, Symbol) else ()
        return [canonical(a) for a in written if a and is_integer(a)]


def by_lemmas(*facts: Lemma) -> Certificate:
    """For a step that is linear by construction. z3 is not asked until the kernel checks the whole proof."""
    return Certificate("smt", lemmas=facts, data=("linear", tuned.LINEAR_EFFORT))


def for_each(formula: Term, proof: Plan) -> Plan:
    """Prove a forall whose variable is new to the goal, by a proof of its body within the range."""
    x = formula.args[1]
    each = lower(implies(extent(formula, x), body_at(formula, x)))
    return Apply("generalise", children=(having([(each, proof)], only([each], by_lemmas())),))


def is_quantified(formula: Term) -> bool:
    return formula.op in QUANTIFIERS or (formula.op in CONNECTIVES and any(map(is_quantified, formula.args)))


@lru_cache(maxsize=1 << 12)
def _slacks(formula: Term) -> tuple[tuple[Term, bool], ...]:
    """The terms that a relation makes nonnegative, and whether it makes them positive."""
    if formula.op not in ("lt", "le", "eq") or formula.args[0].sort != "number":
        return ()
    gap = formula.args[1] - formula.args[0]
    if formula.op == "eq":
        return (gap, False), (-gap, False)
    return (
        ((gap - 1, False),)
        if formula.op == "lt" and all(map(is_integer, formula.args))
        else ((gap, formula.op == "lt"),)
    )


class Deductions:
    def __init__(self, goal: Goal, context: Context) -> None:
        self.goal, self.original, self.context = goal, goal, context
        self.lemmas: dict[Lemma, None] = {}
        self.derived: set[Term] = set()  # the facts that are laws of sums, not what the author has said
        self.examined: set[Term] = set()  # the sums whose signs have been looked for
        self.wanted: list[Place] = []  # further places at which to take instances
        self.is_focused = False  # whether only the claim, and what is learnt from it, calls for instances
        self._known: set[Term] = set()
        self._bounds: dict[tuple[Monomial, bool], list[tuple[Polynomial, bool]]] = {}  # by each part and its sign
        self._steps: list[tuple[Term, Plan]] = []
        self._pending: list[Term] = []
        self._reasons: dict[Lemma, None] = {}
        self._note(goal.hypotheses)

    def knows(self, formula: Term) -> bool:
        return canonical(formula) in self._known

    def holds(self, formula: Term) -> bool:
        """Whether the formula is a sum of a few hypotheses, so that linear arithmetic will confirm it."""
        if self.knows(formula):
            return True
        if formula.op in ("and", "or"):
            return (all if formula.op == "and" else any)(map(self.holds, formula.args))
        if formula.op == "not" and formula.args[0].op == "eq" and formula.args[0].args[0].sort == "number":
            a, b = formula.args[0].args
            return self.holds(lt(a, b)) or self.holds(lt(b, a))
        if formula.op == "eq" and formula.args[0].sort == "number":
            return self.holds(le(*formula.args)) and self.holds(le(*formula.args[::-1]))
        if formula.op not in ("lt", "le"):
            return False
        self.context.budget.spend(_GUARD_UNITS)
        return self._is_above(polynomial(formula.args[1] - formula.args[0]), formula.op == "lt", _LONGEST_CHAIN)

    def _is_above(self, gap: Polynomial, strictly: bool, links: int) -> bool:
        lead = next((m for m in gap if m), None)
        if lead is None:
            value = gap.get((), Fraction(0))
            return value > 0 or (value == 0 and not strictly)
        if len(gap) > 2 * links + 1 or not links or any(m and (m, c > 0) not in self._bounds for m, c in gap.items()):
            return False
        for slack, is_strict in self._bounds[lead, gap[lead] > 0]:
            scale = gap[lead] / slack[lead]
            rest = {m: c for m in gap | slack if (c := gap.get(m, 0) - scale * slack.get(m, 0))}
            if self._is_above(rest, strictly and not is_strict, links - 1):
                return True
        return False

    def settled(self, formula: Term) -> Term:
        """The formula without the guards that hold. What is guarded by one that fails is left out."""
        if formula.op == "and":
            return conj(*map(self.settled, formula.args))
        if formula.op != "implies":
            return formula
        guards = [g for g in conjuncts(formula.args[0]) if not self.holds(g)]
        if FALSE in guards or any(self.holds(negate(g)) for g in guards):
            return TRUE
        return implies(conj(*guards), self.settled(formula.args[1]))

    def use(self, *facts: Lemma) -> None:
        for fact in facts:
            with suppress(Rejected, InputError):
                self.conclude(lemmas.used(fact, Trace(self.context.kernel)).formula, fact)

    def conclude(self, formula: Term, *reasons: Lemma) -> None:
        """Learn what follows linearly from the hypotheses and these lemmas."""
        if new := [part for part in conjuncts(self.settled(lower(formula))) if not self.knows(part)]:
            self.context.budget.spend(_FACT_UNITS)
            self._pending += new
            self.derived.update(new if any(reason.name != "specialised" for reason in reasons) else ())
            self._reasons |= dict.fromkeys(reasons)
            self.lemmas |= self._reasons
            self._assume(conj(*new))

    def show(self, formula: Term, proof: Plan) -> None:
        """Learn what the plan will prove."""
        self._flush()
        self._steps.append((formula, proof))
        self.derived.add(formula)
        self._assume(formula)

    def _assume(self, formula: Term) -> None:
        self.goal = self.goal.assuming(formula)
        self._note(conjuncts(lower(formula)))

    def _note(self, facts: Sequence[Term]) -> None:
        self._known.update(map(canonical, facts))
        for gap, is_strict in (found for fact in facts for found in _slacks(fact)):
            slack = polynomial(gap)
            for monomial, coefficient in slack.items():
                self._bounds.setdefault((monomial, coefficient > 0), []).append((slack, is_strict))

    def _flush(self) -> None:
        if self._pending:
            self._steps.append((conj(*self._pending), by_lemmas(*self._reasons)))
            self._pending, self._reasons = [], {}

    def then(self, plan: Plan) -> Plan:
        """Go on with all that has been learnt."""
        self._flush()
        for fact, proof in reversed(self._steps):
            plan = Apply("have", (fact,), (proof, plan), apart=True)
        return plan

    def afresh(self, x: Term, plan: Plan) -> Plan:
        """For a goal about the new variable x. What has been learnt would only distract from it."""
        return Only(lambda h: x in h.free or h in self.original.hypotheses, plan)

    def until_still(self, rounds: int, steps: Iterable[Callable[["Deductions"], None]]) -> None:
        for _ in range(rounds):
            before = self.goal
            for step in steps:
                step(self)
            if self.goal == before or self.context.budget.left <= 0:
                return
