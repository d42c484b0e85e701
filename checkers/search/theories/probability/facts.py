"""A claim with a plan for it, and how such facts are put together from axioms."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from checkers.kernel.certificate import Certificate, Goal, Lemma
from checkers.kernel.logic import QUANTIFIERS, opened
from checkers.kernel.lowering import lower
from checkers.language.parser import parse_claim
from checkers.language.terms import ONE, TRUE, Term, call, conj, conjuncts, eq, implies, le, substitute, var
from checkers.search import strategy
from checkers.search.budget import Budget
from checkers.search.context import Context
from checkers.search.inspection import is_evident
from checkers.search.plans import SIDE, Apply, Only, Plan, Tactic, Turn, by, first, having, linear
from checkers.search.theories.descent import _innermost, arithmetic

_GENERAL_UNITS = 6000
_general_proofs: dict[Term, Certificate | None] = {}
PROVERS: dict[str, Tactic] = {}  # the one tactic for each kind of claim, by its operator or "certain"


class Fact(NamedTuple):
    """Either it has a plan of its own, or it follows from its parts by routine arithmetic."""

    formula: Term
    own_plan: Plan | None = None
    parts: tuple[Fact | Lemma, ...] = ()

    @property
    def plan(self) -> Plan:
        return self.own_plan or given(self.parts, first(linear(), arithmetic()))


def derived(formula: Term, *parts: Fact | Lemma) -> Fact:
    return Fact(formula, None, parts)


def _flattened(parts: Iterable[Fact | Lemma]) -> Iterator[Fact | Lemma]:
    for part in parts:
        yield from _flattened(part.parts) if isinstance(part, Fact) and not part.own_plan else [part]


def given(parts: Iterable[Fact | Lemma], then: Plan) -> Plan:
    """Go on with all that the parts rest on, so that one query replaces a chain of them."""
    flat = list(_flattened(parts))
    used = tuple(dict.fromkeys(part for part in flat if isinstance(part, Lemma)))
    rest = Apply("have", children=(then,), lemmas=used) if used else then
    return knowing((part for part in flat if isinstance(part, Fact)), rest)


def knowing(facts: Iterable[Fact], then: Plan) -> Plan:
    """Prove each fact, and go on with them as they are stated."""
    plans = {fact.formula: fact.plan for fact in facts if fact.formula != TRUE}
    return having(list(plans.items()), then) if plans else then


def certainly(event: Term) -> Term:
    return eq(call("P", event), 1)


def certain_event(formula: Term) -> Term | None:
    """A, if the formula is P(A) == 1."""
    return (
        formula.args[0].args[0] if formula.op == "eq" and formula.args[0].op == "P" and formula.args[1] == ONE else None
    )


def kind(claim: Term) -> str:
    return "certain" if certain_event(claim) else claim.op


def _directly(goal: Goal, context: Context) -> Iterator[Plan | None]:
    """Hand each part of the claim to the tactic for its kind, without the attempts that the engine makes first."""
    claim = goal.claim
    if all(is_evident(part, goal) for part in conjuncts(claim)):
        yield Apply("assumption")
    elif claim.op == "and":
        yield Apply("both", children=(DIRECT,))
    elif claim.op in QUANTIFIERS and (wider := opened(claim, goal.hypotheses)) != claim:
        yield Apply("generalise", children=(having([(_innermost(wider), DIRECT)], linear()),))
    elif kind(claim) in PROVERS:
        yield from PROVERS[kind(claim)](goal, context)
    else:
        yield linear()
        yield SIDE


DIRECT = by(_directly, Turn.SIDE)


def needed(formula: Term) -> Fact:
    return Fact(formula, DIRECT)


def at_an_index(k: Term, ends: tuple[Term, ...], fact: Fact) -> Plan:
    """Prove forall(..., k, ...) by the fact's plan. No hypothesis mentions k."""
    inside = conj(le(ends[0], k), le(k, ends[1]))
    return Apply("generalise", children=(having([(implies(inside, fact.formula), fact.plan)], linear()),))


def general(text: str, **values: Term) -> Fact:
    """A fact of real arithmetic, proved for variables and then read at these values."""
    formula, table = lower(parse_claim(text)), {var(name): value for name, value in values.items()}
    terms = (formula, *(t for pair in table.items() for t in pair))
    instance = lower(substitute(formula, table))
    return Fact(instance, by(partial(_by_instance, terms, Goal.of((), instance).hypotheses), Turn.GLUE))


def _by_instance(terms: tuple[Term, ...], premises: tuple[Term, ...], _goal: Goal, context: Context) -> Iterator[Plan]:
    """The general proof is found once, on a budget of its own: no search depends on an earlier one."""
    general = Goal.of((), formula := terms[0])
    if formula not in _general_proofs:
        _general_proofs[formula] = strategy.prove(general, Budget(_GENERAL_UNITS, context.budget.deadline))
    if proof := _general_proofs[formula]:
        yield Only(premises, Apply("instance", terms, (Only(general.hypotheses, proof), linear())))
