"""Turns a claim into the goals that settle it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from hashlib import sha256

from checkers.kernel.certificate import Goal
from checkers.kernel.domain import NamedDomain, conditions
from checkers.kernel.evaluate import truth_at
from checkers.kernel.lowering import lower
from checkers.language.terms import FALSE, TRUE, Term, conj, conjuncts, eq


class Kind(StrEnum):
    DEFINED = "defined"  # a link is defined throughout the range
    LINK = "link"  # one relation of a chain holds
    CONDITION = "condition"  # a premise's hypotheses hold, or the cases cover the range
    EMPTY = "empty"  # the hypotheses contradict each other; here a counterexample is the good outcome


@dataclass(frozen=True)
class Obligation:
    """One goal to prove or break.

    `goal` may assume premises and may stand variables in for named quantities, so breaking it shows only a gap.
    `literal` is the claim itself, where that can be computed; breaking it shows the claim false.
    """

    kind: Kind
    goal: Goal
    literal: Goal | None = None

    @cached_property
    def fingerprint(self) -> str:
        parts = (self.kind.value, self.goal.to_json(), self.literal and self.literal.to_json())
        return sha256(repr(parts).encode()).hexdigest()[:20]


def links(claim: Term) -> tuple[Term, ...]:
    """The parts that get a verdict each: the relations of a chain, as written."""
    return claim.args if claim.op == "and" and claim.args else (claim,)


def assumptions(given: Iterable[Term], named: NamedDomain = lambda _: TRUE) -> tuple[Term, ...]:
    """A hypothesis holds where it is defined and true, so `log(x) > 1` includes `x > 0`."""
    return conjuncts(*(f for g in given for f in (*_facts_of_domain(g, named), lower(g))))


def _facts_of_domain(term: Term, named: NamedDomain) -> list[Term]:
    return unsettled(c.formula for c in conditions(term, named=named) if not c.bound)


def unsettled(formulas: Iterable[Term], known: Sequence[Term] = ()) -> list[Term]:
    """Leave out what is already known, or follows at a glance."""
    return [f for f in conjuncts(*formulas) if not _is_plain(f, known)]


def _is_plain(formula: Term, known: Sequence[Term]) -> bool:
    if formula in known or truth_at(formula, {})[0]:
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


def link_goals(assumed: Sequence[Term], link: Term, named: NamedDomain = lambda _: TRUE) -> dict[Kind, Goal]:
    """That the link is defined, unless that is plain, and that it holds where it is."""
    needs = unsettled((c.formula for c in conditions(link, tuple(assumed), named)), assumed)
    holds = {Kind.LINK: Goal.of([*assumed, *_facts_of_domain(link, named)], link)}
    return {Kind.DEFINED: Goal.of(assumed, conj(*needs)), **holds} if needs else holds


def range_goal(assumed: Sequence[Term]) -> Goal:
    return Goal.of(assumed, FALSE)
