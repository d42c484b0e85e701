"""Turns a claim into the goals that settle it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from hashlib import sha256
from typing import TYPE_CHECKING

from checkers.kernel.certificate import Certificate, Goal, Trace, is_core
from checkers.kernel.domain import NamedDomain, conditions
from checkers.kernel.evaluate import truth_at
from checkers.kernel.lowering import lower
from checkers.language.codec import encode
from checkers.language.terms import (
    FALSE,
    TRUE,
    Term,
    binds,
    body_at,
    call,
    conj,
    conjuncts,
    eq,
    fresh,
    implies,
    in_range,
    subterms,
)

if TYPE_CHECKING:
    from checkers.kernel.signature import Meanings
    from checkers.kernel.statements import Context


class Kind(StrEnum):
    DEFINED = "defined"  # a link is defined throughout the range
    LINK = "link"  # one relation of a chain holds
    CONDITION = "condition"  # a premise's hypotheses hold, or the cases cover the range
    FINITE = "finite"  # an expectation is finite; unless that is proved, the step says that it assumes so
    EMPTY = "empty"  # the hypotheses contradict each other; here a counterexample is the good outcome
    ABSURD = "absurd"  # the citations contradict each other, or one itself


@dataclass(frozen=True)
class Obligation:
    """One goal to prove or break.

    `literal` is the goal with its definitions written out, where that leaves only arithmetic.
    """

    kind: Kind
    goal: Goal
    literal: Goal | None = None
    context: Context | None = None  # what else its proof may use
    link: int | None = None  # the link, or the line of the outline, that it comes from
    line: int | None = None
    routes: dict[tuple[Certificate, ...], tuple[Goal, Trace]] = field(default_factory=dict, compare=False, repr=False)

    @cached_property
    def fingerprint(self) -> str:
        facts = map(encode, self.context.facts) if self.context else ()
        parts = (self.kind.value, self.goal.to_json(), self.literal and self.literal.to_json(), *facts)
        return sha256(repr(parts).encode()).hexdigest()[:20]


def links(claim: Term) -> tuple[Term, ...]:
    """The parts that get a verdict each: the relations of a chain, as written."""
    return claim.args if claim.op == "and" and claim.args else (claim,)


def assumptions(given: Iterable[Term], named: NamedDomain = lambda _: TRUE) -> tuple[Term, ...]:
    """A hypothesis holds where it is defined and true, so `log(x) > 1` includes `x > 0`."""
    return conjuncts(*(f for g in given for f in (*_facts_of_domain(g, named), *_first_terms(g), lower(g))))


def sums_in(formula: Term) -> Iterator[tuple[Term, Term]]:
    """Each finite sum or product that a relation reads, with the condition for its term at an index to be defined."""
    reads = subterms(formula, enter=lambda t: not binds(t) and t.op not in ("ite", "or", "implies", "not"))
    for total in (t for t in reads if t.op in ("sum", "prod") and lower(t).op == t.op):
        index = fresh(total.args[1].value, "int", [total])
        known = conjuncts(lower(in_range(total, index)))
        if needs := unsettled(_facts_of_domain(body_at(total, index), lambda _: TRUE), known):
            yield total, lower(call("sum", call("ite", conj(*needs), 0, 1), index, *total.args[2:]))


def _first_terms(hypothesis: Term) -> Iterator[Term]:
    """A sum that is defined has a defined first term, if it has any."""
    for total, faults in sums_in(hypothesis):
        first = lower(call("ceil", total.args[2]))
        if is_core(faults):
            yield from unsettled([lower(implies(in_range(faults, first), body_at(faults, first).args[0]))])


def _facts_of_domain(term: Term, named: NamedDomain) -> list[Term]:
    return unsettled(c.formula for c in conditions(term, named=named) if not c.bound)


def unsettled(formulas: Iterable[Term], known: Sequence[Term] = ()) -> list[Term]:
    """Leave out what is already known, or follows at a glance."""
    return [f for f in conjuncts(*formulas) if not _is_plain(f, known)]


def _is_plain(formula: Term, known: Sequence[Term]) -> bool:
    if formula in known or (formula.op == "eq" and formula.args[0] == formula.args[1]) or truth_at(formula, {})[0]:
        return True
    if formula.op == "implies":
        guard, result = formula.args
        return not unsettled([result], [*known, *conjuncts(guard)])
    return any(_outdoes(fact, formula) for fact in known if fact.op in ("le", "lt") and fact.args[0].op == "num")


def _outdoes(bound: Term, formula: Term) -> bool:
    """Whether a lower bound by a number, such as 6400 <= n, gives the formula, such as 1 <= n or n != 0."""
    low, term = bound.args
    if formula.op == "not":
        return formula.args[0] == eq(term, 0) and (low.value > 0 or (low.value == 0 and bound.op == "lt"))
    if formula.op not in ("le", "lt") or formula.args[0].op != "num" or formula.args[1] != term:
        return False
    return bool(formula.args[0].value < low.value or (formula.args[0] == low and formula.op == "le"))


def link_goals(
    assumed: Sequence[Term], link: Term, named: NamedDomain = lambda _: TRUE, meanings: Meanings | None = None
) -> dict[Kind, Goal]:
    """That the link is defined, unless that is plain, and that it holds where it is."""
    fixed, random = ([h for h in assumed if h.random == is_random] for is_random in (False, True))
    found = conditions(link, tuple(assumed), named, meanings)
    needs = [(c.at_once(f), c) for c in found for f in unsettled([c.formula], fixed if c.means else assumed)]
    if any(c.means for _, c in needs):
        defined = Goal.of(fixed, conj(*(implies(c.may_assume(random, meanings), f) for f, c in needs)))
    else:
        defined = Goal.of(assumed, conj(*(f for f, _ in needs)))
    holds = {Kind.LINK: Goal.of([*assumed, *_facts_of_domain(link, named)], link)}
    return {Kind.DEFINED: defined, **holds} if needs else holds


def range_goal(assumed: Sequence[Term]) -> Goal:
    return Goal.of(assumed, FALSE)
