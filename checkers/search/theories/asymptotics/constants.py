"""Finds a value for a claim's hidden constant, in terms of those that its hypotheses and premises hide."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import reduce

from checkers.kernel.certificate import Certificate, Goal, Rejected
from checkers.kernel.lowering import lower
from checkers.kernel.obligations import Obligation
from checkers.kernel.orders import GIVEN, HIDDEN, orders_in
from checkers.kernel.verdict import CONSTANT, Evidence, Shows, Verdict, judge, with_constant
from checkers.language.terms import ONE, Term, call, conjuncts, num, substitute, subterms
from checkers.search import strategy
from checkers.search.budget import Budget
from checkers.search.relaxation import Hints, along
from checkers.search.relevance import keeping
from checkers.search.theories import descent
from checkers.search.theories.asymptotics.families import diverging
from checkers.search.witness.finder import Finder

_FACTORS = (1, 2, 4, 10, 100, 10**4, 10**8)
_SCREEN_UNITS, _SIZE_UNITS, _FAMILY_UNITS = 30, 300, 4000
_FIRST_EFFORT, _MOST_ATTEMPTS = 0.25, 3

Decider = Callable[[Obligation, float], Verdict]  # with a share of the usual work


def settle(obligation: Obligation, hints: Hints, budget: Budget, decide: Decider) -> Verdict | None:
    if obligation.literal and (found := diverging(obligation.literal, budget.part(_FAMILY_UNITS))):
        return judge(obligation, Evidence(Shows.COUNTEREXAMPLE, found.certificate, found.witness))
    pending = []
    for value in _candidates(obligation, hints, budget):
        pending.append(value)
        if verdict := _with_value(obligation, value, budget, decide, _FIRST_EFFORT):
            return verdict
    return next(filter(None, (_with_value(obligation, value, budget, decide, 1) for value in pending[1:3])), None)


def _at(goal: Goal, value: Term) -> Goal:
    return goal.showing(substitute(goal.claim, {HIDDEN: value}))


def _inherited(obligation: Obligation, hints: Hints) -> list[Term]:
    """The constants that this one may depend on."""
    found = [GIVEN] * (GIVEN in obligation.goal.variables)
    if context := obligation.context:
        found += [t for t in subterms(*context.facts) if t.op == "hidden_constant" and t.free <= {GIVEN}]
        names = context.meanings.signature
        for id in filter(context.may_use, names.statements if hints.is_auto else hints.steps):
            if orders_in((step := names.statements[id]).claim):
                given = GIVEN if any(map(orders_in, step.given)) else ONE
                found.append(call("hidden_constant", names.positions[id], given))
    return list(dict.fromkeys(found))


def _candidates(obligation: Obligation, hints: Hints, budget: Budget) -> Iterator[Term]:
    """The least that no counterexample is found for, and then some with room to spare."""
    inherited, literal = _inherited(obligation, hints), obligation.literal
    whole = reduce(Term.__mul__, inherited, ONE)
    shapes = [ONE, whole, whole**2, whole**4, call("exp", whole)] if inherited else [ONE]
    if literal is None or set(inherited) - {GIVEN}:
        yield from (lower(factor * shape) for shape in shapes[bool(inherited) :][:2] for factor in _FACTORS[:5:2])
        return

    def fails(value: Term) -> bool:
        with suppress(Rejected, ArithmeticError):
            return bool(Finder(_at(literal, value), strategy.quick).search(budget.part(_SCREEN_UNITS)))
        return False

    for shape in shapes:
        # Too weak a dependence on the given constant shows only where that is very large.
        largest = _FACTORS[-1] if shape is shapes[-1] or not inherited else _FACTORS[4]
        if not fails(lower(largest * shape)):
            least = next(f for f in _FACTORS if f == largest or not fails(lower(f * shape)))
            yield from (lower(num(least * 4**k) * shape) for k in range(_MOST_ATTEMPTS))


def _with_value(obligation: Obligation, value: Term, budget: Budget, decide: Decider, effort: float) -> Verdict | None:
    goal, literal = _at(obligation.goal, value), obligation.literal
    plain = _at(literal, value) if literal and value.free <= {GIVEN} and "hidden_constant" not in str(value) else None
    verdict = decide(replace(obligation, goal=goal, literal=plain, routes={}), effort)
    if not verdict.status.proved or verdict.evidence is None:
        return None
    claim = lower(substitute(obligation.goal.claim, {HIDDEN: value}))
    rest = with_constant(obligation.goal, value).assuming(claim)
    small = Goal(tuple(h for h in rest.hypotheses if h.free <= {GIVEN} or h in conjuncts(claim)), rest.claim)
    if not (size := descent.prove(small, budget.part(_SIZE_UNITS), obligation.context)):
        return None
    proofs = along(verdict.evidence.route, verdict.evidence.certificate), keeping(rest, small.hypotheses, size)
    route = (Certificate(CONSTANT, (value,)),)
    found = judge(obligation, Evidence(Shows.PROOF, Certificate("have", (claim,), proofs), route=route))
    return found if found.evidence else None
