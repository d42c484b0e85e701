"""Names that are defined by a first value and a rule for the next, and why each has exactly one meaning."""

from __future__ import annotations

from typing import TYPE_CHECKING

from checkers.kernel.canonical import canonical
from checkers.kernel.lowering import literal_integer, lower
from checkers.language.errors import InputError
from checkers.language.terms import BINDERS, Symbol, Term, call, le, substitute

if TYPE_CHECKING:
    from checkers.kernel.signature import Declaration


def as_cases(declared: Declaration, initial: Term, rule: Term) -> Term:
    """The value at t."""
    t = declared.parameters[0]
    return call("ite", le(t, declared.start), initial, substitute(rule, {t: t - 1}))


def require_well_founded(symbol: Symbol, declared: Declaration) -> None:
    """The rule for t + 1 reads the name only at t and before. A random one keeps its other arguments."""
    t, name, first = symbol.parameters[0], symbol.name, declared.initial

    def visit(term: Term, earlier: frozenset[Term], bound: frozenset[Term]) -> None:
        if term.op == "app" and term.value == symbol:
            if not is_earlier(term.args[0], earlier, bound):
                raise InputError(f"The rule for {name}({t} + 1) may use {name} at {t} or before, but uses {term}.")
            others = symbol.parameters[1:]
            if symbol.random and (term.args[1:] != others or not bound.isdisjoint(others)):
                raise InputError(f"A random recurrence must keep its other arguments, but {term} does not.")
        for position, arg in enumerate(term.args):
            if term.op in BINDERS and not position:
                k = term.args[1]
                is_below = term.op in ("sum", "prod", "maxof") and is_earlier(term.args[3], earlier, bound)
                visit(arg, earlier | {k} if is_below else earlier - {k}, bound | {k})
            else:
                visit(arg, earlier, bound)

    def is_earlier(index: Term, earlier: frozenset[Term], bound: frozenset[Term]) -> bool:
        steps = literal_integer(canonical(lower(t - index))) if index.sort == "number" and t not in bound else None
        return index in earlier or (steps is not None and steps >= 0)

    if t.op != "int" or first is None or t in first.free or declared.body is None:
        raise InputError(f"The first argument of '{name}' must be an integer that its first value does not mention.")
    visit(lower(declared.body), frozenset(), frozenset())
