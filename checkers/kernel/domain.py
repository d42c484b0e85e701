"""What must hold for a term, as the author wrote it, to be defined."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from checkers.kernel.lowering import filled, integral, is_integer, lower
from checkers.kernel.orders import orders_in
from checkers.language.operators import OPERATORS
from checkers.language.terms import (
    BINDERS,
    FALSE,
    OVER_OUTCOMES,
    TRUE,
    Symbol,
    Term,
    body_at,
    call,
    conj,
    conjuncts,
    disj,
    eq,
    extent,
    fresh,
    implies,
    le,
    lt,
    negate,
    renamed,
    substitute,
    variables,
)

if TYPE_CHECKING:
    from checkers.kernel.signature import Meanings

NamedDomain = Callable[[Term], Term]
# A limit and the like need their body only near a point. From the binder, its body's needs and their variable.
READ_NEAR: dict[str, Callable[[Term, Term, Term], Term]] = {}
# From a partial mean and a claim: a condition, not random, for that to be the same at all the outcomes averaged over.
HELD_FIXED: dict[str, Callable[[Meanings, Term, Term], Term]] = {}


class Condition(NamedTuple):
    formula: Term
    bound: bool  # it must hold for every index or outcome of some binder, so it is no fact about the variables
    means: tuple[Term, ...] = ()  # those, such as P(...), at whose other outcomes it is needed too
    binders: tuple[Term, ...] = ()  # those that enclose it within its means, innermost first, under its indices' names

    def at_once(self, part: Term) -> Term:
        """A part of it for all its real indices together. Almost surely for each of them is not enough."""
        return for_all(part, *(b.args[1] for b in self.binders if b.args[1].op != "int" and part.random))

    def may_assume(self, known: Iterable[Term], meanings: Meanings | None) -> Term:
        """What it may use of claims about one outcome: all, where its means hold it fixed, or else those they hold."""
        is_fixed = _held_fixed(self.means, self.formula, meanings)
        cases = ((disj(is_fixed, _held_fixed(self.means, h, meanings)), h) for h in conjuncts(*known))
        return conj(*(implies(case, h) for case, h in cases if case != FALSE))


def _held_fixed(means: Iterable[Term], claim: Term, meanings: Meanings | None) -> Term:
    each = (HELD_FIXED[m.op](meanings, m, claim) if meanings and m.op in HELD_FIXED else FALSE for m in means)
    return conj(*each) if claim.random else TRUE


def conditions(
    term: Term,
    context: tuple[Term, ...] = (),
    named: NamedDomain = lambda _: TRUE,
    meanings: Meanings | None = None,
    given_at: Callable[[Term], Iterable[Term]] | None = None,
) -> list[Condition]:
    """The conditions, innermost first. A binder's index appears under a name that is free in no `context` term.

    `and`, `or`, `implies` and `ite` read from left to right, so `x == 0 or 1/x != 0` is defined.
    `named` gives the domain of a named quantity. Without `meanings`, no mean is taken to hold anything fixed.
    `given_at` gives a name's hypotheses, which must be defined at each index too, unless the context assumes them.
    """
    given_at = given_at or (meanings.given_at if meanings else lambda _: ())

    def guarded(c: Condition, guard: Term) -> Condition:
        usable = c.may_assume([guard], meanings)
        if usable != guard and meanings and meanings.is_finitary(guard):  # then a chance of 0 means never
            usable = conj(usable, lt(0, call("P", guard)))
        return c._replace(formula=implies(usable, c.formula))

    def is_moving(arg: Term) -> bool:
        return arg.random or any(x.op != "int" for x in arg.free - term.free)

    def visit(t: Term, guard: Term, bound: bool, scope: tuple[Term, ...]) -> Iterator[Condition]:
        if t.op not in OVER_OUTCOMES:
            yield from within(t, guard, bound, scope)
        elif guard.random:
            yield from (guarded(c, guard) for c in visit(t, TRUE, bound, scope))
        else:
            for c in within(t, guard, bound, scope):
                is_fixed = not c.means and _held_fixed([t], c.formula, meanings) == TRUE
                yield c if is_fixed else c._replace(means=(*c.means, t))

    def within(t: Term, guard: Term, bound: bool, scope: tuple[Term, ...]) -> Iterator[Condition]:
        if t.op in BINDERS:
            index = fresh(t.args[1].value, t.args[1].op, scope)
            for end in t.args[2:]:
                yield from visit(end, guard, bound, scope)
            if t.op not in READ_NEAR:
                own = renamed(t, index)
                for c in visit(own.args[0], conj(guard, lower(extent(t, index))), True, (*scope, index)):
                    yield c if c.means else c._replace(binders=(*c.binders, own))
            elif found := list(visit(body_at(t, index), TRUE, True, (*scope, index))):
                needs, means = conj(*(c.formula for c in found)), (t,) * any(c.means for c in found)
                inner = [x for x in variables(needs) if x != index and x not in t.free]
                for need in conjuncts(lower(READ_NEAR[t.op](t, for_all(needs, *inner), index))):
                    yield guarded(Condition(need, bound or bool(means), means), guard)
        elif t.op == "converges":  # it is defined also where it is false
            itself = implies(guard, lower(t))
            yield from (c for c in visit(t.args[0], guard, bound, scope) if c.formula != itself)
        else:
            for position, arg in enumerate(t.args):
                yield from visit(arg, conj(guard, reached(t, position)), bound or t.op in OVER_OUTCOMES, scope)
        for need in conjuncts(named(t) if t.op == "app" else _need(t)):
            yield Condition(implies(guard, need), bound)
        for h in given_at(t) if t.op == "app" else ():
            assumed = lower(h) if {*conjuncts(lower(h))} <= {*context} else TRUE  # lowering drops parts, as in 0*log(k)
            known = {c.formula for c in visit(assumed, guard, bound, (*scope, h))}
            yield from (c for c in visit(h, guard, bound, (*scope, h)) if c.formula not in known)
        if meanings and t.op == "app" and any(map(is_moving, t.args)):
            moved = [x for x, arg in zip(t.value.parameters, t.args, strict=True) if is_moving(arg) and x.op != "int"]
            for need in (f for f in _almost_sure_needs(t.value, meanings) if not f.free.isdisjoint(moved)):
                yield Condition(implies(guard, _at(need, t)), True)

    return list(dict.fromkeys(visit(term, TRUE, False, (term, *context))))


@lru_cache(maxsize=1 << 10)
def _almost_sure_needs(symbol: Symbol, meanings: Meanings) -> tuple[Term, ...]:
    """What a name's check may have shown only almost surely for each fixed argument, and so not for a moving one."""
    names = meanings.signature
    checks = (names.statements[id] for id in names.checks_beneath(symbol()) if id in names.statements)
    if not (symbol.random and any(c.almost_surely for c in checks) and (body := names.declarations[symbol].formula)):
        return ()

    def named(inner: Term) -> Term:
        beneath = () if inner.value == symbol else _almost_sure_needs(inner.value, meanings)
        return conj(*(_at(need, inner) for need in beneath))

    fixed = symbol.parameters[names.kind(symbol) == "recurrence" :]  # a recurrence needs each of its steps
    found = (c for c in conditions(meanings.valued(body), symbol.parameters, named, meanings) if not c.means)
    needs = (implies(meanings.domain(symbol()), c.formula) for c in found if c.formula.random)
    return tuple(for_all(f, *(x for x in variables(f) if x not in fixed and not names.is_constant(x))) for f in needs)


def _at(formula: Term, application: Term) -> Term:
    return lower(substitute(formula, dict(zip(application.value.parameters, application.args, strict=True))))


def unless_random(guard: Term) -> Term:
    return conj(*(part for part in conjuncts(guard) if not part.random))


def for_all(formula: Term, *over: Term) -> Term:
    for x in over:
        formula = call("forall/2", formula, x) if x in formula.free else formula
    return formula


def reached(term: Term, position: int) -> Term:
    """When the argument at `position` matters to the term's value."""
    if term.op == "ite" and position:
        return lower(term.args[0]) if position == 1 else negate(lower(term.args[0]))
    if term.op not in ("and", "implies", "or"):
        return TRUE
    before = (lower(a) for a in term.args[:position] if not orders_in(a))  # else it depends on the hidden constant
    return conj(*(map(negate, before) if term.op == "or" else before))


def _need(term: Term) -> Term:
    if term.value is not None:
        return TRUE
    args = [lower(a) for a in term.args]
    if term.op == "pow" and orders_in(term.args[1]):  # it is read as an exponential
        return lt(0, args[0])
    if term.op in ("div", "pow"):
        return negate(eq(args[1], 0)) if term.op == "div" else _power_domain(*args)
    return filled(OPERATORS[term.op].domain, args)


def _power_domain(x: Term, y: Term) -> Term:
    nonzero = negate(eq(x, 0))
    if x.op == "exp" or (x.op == "num" and x.value > 0):
        return TRUE
    if y.op == "num" and is_integer(y):
        return TRUE if y.value >= 0 else nonzero
    if y.op == "num":
        return le(0, x) if y.value > 0 else lt(0, x)
    if is_integer(y):
        return disj(nonzero, le(0, y))
    return disj(lt(0, x), conj(eq(x, 0), le(0, y)), conj(integral(y), nonzero))
