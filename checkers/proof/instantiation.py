"""Substitutes terms for a step's variables and arbitrary functions."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING

from checkers.kernel.domain import conditions
from checkers.kernel.lowering import integral, is_integer, lower
from checkers.language.errors import InputError, suggestion
from checkers.language.terms import INFINITY, OVER_OUTCOMES, Symbol, Term, conj, substitute, subterms, var, variables
from checkers.language.tokens import normal_name
from checkers.proof.independence import independent_terms
from checkers.proof.names import Names, symbols_in
from checkers.proof.reading import Written
from checkers.proof.unfolding import Unfolding

if TYPE_CHECKING:
    from checkers.proof.steps import Step


def instantiate(step: Step, written: Mapping[str, Written], names: Names) -> tuple[Term, tuple[Term, ...]]:
    """The step's claim at these values, and the conditions under which it holds. `names` are the user's."""
    statement = (*step.given, step.claim)
    free = {v.value: v for v in step.names.free_variables(*statement)}
    functions = {s.name: s for s in symbols_in(*step.names.beneath(*statement)) if s in step.names.arbitrary}
    values: dict[Term, Term] = {}
    bodies: dict[Symbol, Term] = {}
    for name, text in ((normal_name(name), text) for name, text in written.items()):
        if name in free:
            values[free[name]] = lower(names.expression(text))
        elif name in functions:
            bodies[functions[name]] = lower(names.expression(text, functions[name].parameters))
        else:
            raise InputError(f"Step '{step.id}' has no variable '{name}'.{suggestion(name, [*free, *functions])}")
    if step.names is not names and (missing := sorted(functions.keys() - written.keys())):
        raise InputError(f"Say what '{missing[0]}' is in '{step.id}', as in .at({missing[0]}=\"...\").")
    if step.almost_surely:
        fixed = [(v.value, t) for v, t in values.items() if v.op == "real"]
        for name, term in [*fixed, *((f.name, t) for f, t in bodies.items() if not f.random)]:
            if term.random:
                raise InputError(f"'{step.id}' holds almost surely for each fixed {name}, so {term} cannot replace it.")
    unfolding = Unfolding(step.names, bodies)

    def instance(term: Term) -> Term:
        return lower(_substitute_all(lower(unfolding.of(lower(term))), values, bodies))

    needs = [integral(t) for v, t in values.items() if v.op == "int"]
    needs += map(instance, step.names.meanings_at().assumptions(step.given))
    if step.independent is not None:
        needs.append(independent_terms(instance(step.independent), names))
    if step.shape is not None:
        needs.append(step.shape[0](instance(step.shape[1]), names))
    # The step has also been checked to be defined, which for a series says that it converges.
    fact = instance(conj(*_convergence(step.claim), step.claim))
    return fact, (*needs, *map(instance, dict.fromkeys(unfolding.domains)))


@lru_cache(maxsize=1 << 12)
def _convergence(claim: Term) -> list[Term]:
    if not any(t == INFINITY for t in subterms(claim)):
        return []
    return [c.formula for c in conditions(claim) if c.formula.op == "converges" and not c.bound]


def _substitute_all(term: Term, values: Mapping[Term, Term], bodies: Mapping[Symbol, Term]) -> Term:
    # A body's own variables travel under names that no text can hold, so that no binder or value meets them.
    disguise = {v: var(f"#{v.value}", v.op) for v in variables(*bodies.values())}

    def visit(t: Term, over_outcomes: bool) -> Term:
        t = t.with_args(visit(a, over_outcomes or t.op in OVER_OUTCOMES) for a in t.args)
        if t.op != "app" or t.value not in bodies:
            return t
        symbol, body = t.value, bodies[t.value]
        if over_outcomes and body.random and not symbol.random:
            raise InputError(f"'{symbol.name}' is not random, so {body} cannot replace it inside a probability.")
        replaced = substitute(body, disguise | dict(zip(symbol.parameters, t.args, strict=True)))
        if symbol.sort == "int" and not is_integer(replaced):
            raise InputError(f"'{symbol.name}' takes integer values, and {body} need not.")
        return replaced

    return substitute(visit(term, False) if bodies else term, {**values, **{d: v for v, d in disguise.items()}})
