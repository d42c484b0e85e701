"""Concrete models: what a term about vectors, functions and chance comes to when each of those is a particular one.

A term's value is a tuple of terms in plain arithmetic: the coordinates of a vector, or else one number or claim.
`theories/interpretation.py` says what the operators of each theory come to.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, TypeVar

from flint import fmpq

from checkers.kernel.certificate import is_core, require
from checkers.kernel.evaluate import Evaluator
from checkers.kernel.intervals import Undecided
from checkers.kernel.lowering import is_integer, literal_integer, lower
from checkers.kernel.signature import Meanings
from checkers.language.numbers import from_flint
from checkers.language.operators import OPERATORS
from checkers.language.terms import BINDERS, FALSE, ONE, TRUE, ZERO, Term, call, conj, conjuncts, num, substitute, var

MAX_UNROLLED, MAX_STEPS, MAX_BITS = 12, 200_000, 4096
Value = tuple[Term, ...]
T = TypeVar("T")

# The entry of the model's own sample space. It is independent of every source.
OUTCOME = var("#outcome", "int")
INTERPRETATIONS: dict[str, Callable[..., Value | Term]] = {}  # from an interpreter, a term and its place


@dataclass(frozen=True)
class Model:
    """`values` has each variable, and each name without a formula at its own parameters.

    A name's value is in the variables #0, #1, ..., the coordinates of its arguments. A random one has a value for
    each of the `chances`, one after another. So has a source of any law, whose entries draw them independently.
    """

    dimension: int = 1
    chances: Value = (ONE,)
    values: Mapping[Term, Value] = field(default_factory=dict)
    continued: tuple[Term, ...] = ()  # sequences that are given up to the horizon, and then by their hypotheses
    horizon: int = 0


class Place(NamedTuple):
    """Where a term is read: the values of the variables in scope, and of the entries that have been drawn."""

    variables: frozenset[tuple[Term, Value]] = frozenset()
    draws: frozenset[tuple[Term, Term]] = frozenset()
    depth: int = 0  # of the binders around it, which keeps their variables apart

    def where(self, variable: Term, value: Value) -> Place:
        return self._replace(variables=frozenset({**dict(self.variables), variable: value}.items()))


class Undrawn(Exception):
    def __init__(self, entry: Term, law: Sequence[tuple[Term, Term]]) -> None:
        self.entry, self.law = entry, law  # each value, with its chance


def argument(position: int) -> Term:
    return var(f"#{position}")


def folded(op: str, *args: Term) -> Term:
    """The operation, worked out if it is on rationals and gives one."""
    if op == "ite" and (args[0] in (TRUE, FALSE) or args[1] == args[2]):
        return args[1 + (args[0] == FALSE)]
    term = lower(call(op, *args))
    if term.args and all(a.op == "num" for a in term.args):
        with suppress(Undecided):
            if term.is_formula and (holds := Evaluator({}).truth(term)) is not None:
                return TRUE if holds else FALSE
            if isinstance(value := Evaluator({}).value(term), fmpq) and value.height_bits() <= MAX_BITS:
                return num(from_flint(value))
    return TRUE if op == "implies" and args[0] == FALSE else term


def refolded(term: Term, values: Mapping[Term, Term]) -> Term:
    """The term of plain arithmetic at these values."""
    if term.op in BINDERS or not term.args:
        return lower(substitute(term, values))
    return folded(term.op, *(refolded(a, values) for a in term.args))


def with_range(term: Term) -> Term | None:
    """A forall over all integers whose guard bounds them on both sides, as a forall over that range."""
    if term.op != "forall/2" or (k := term.args[1]).op != "int":
        return None
    inside, bound, guards = term.args[0], {k}, []
    while inside.op == "implies" or (inside.op == "forall/2" and inside.args[1] != k):
        guards += [g.args for g in conjuncts(inside.args[0]) if g.op == "le"] * (inside.op == "implies")
        bound.update(inside.args[1:] * (inside.op != "implies"))
        inside = inside.args[inside.op == "implies"]
    ends = [[g[i] for g in guards if g[1 - i] == k and bound.isdisjoint(g[i].free) and not g[i].random] for i in (0, 1)]
    return call("forall", term.args[0], k, ends[0][0], ends[1][0]) if all(ends) else None


class Interpreter:
    """Each value equals the term that it comes from, if the `needs` hold at all values of their variables."""

    def __init__(self, model: Model, meanings: Meanings) -> None:
        self.model, self.meanings, self.steps = model, meanings, 0
        self.needs = [*(folded("lt", ZERO, p) for p in model.chances), folded("eq", sum(model.chances, ZERO), ONE)]
        self._known: dict[tuple[Term, Place], Value] = {}

    def width(self, term: Term) -> int:
        return self.model.dimension if term.sort == "vector" else 1

    def one(self, term: Term, at: Place) -> Term:
        [value] = self.value(term, at)
        return value

    def value(self, term: Term, at: Place) -> Value:
        variables = frozenset(pair for pair in at.variables if pair[0] in term.free)
        at = Place(variables, at.draws if term.random else frozenset(), at.depth)
        if (term, at) not in self._known:
            self.steps += 1
            require(self.steps < MAX_STEPS, "the model takes too long to work out")
            found = self._computed(term, at)
            self._known[term, at] = (found,) if isinstance(found, Term) else found
        return self._known[term, at]

    def _computed(self, term: Term, at: Place) -> Value | Term:
        op, args = term.op, term.args
        if term.is_variable:
            return dict(at.variables).get(term) or self.given(term, (), 0)
        if op == "app":
            return self._named(term, at)
        if op in INTERPRETATIONS:
            return INTERPRETATIONS[op](self, term, at)
        if op == "eq" and args[0].op == "P" and args[1] == ONE:
            found = [(p, holds) for p, holds in self.outcomes(partial(self.one, args[0].args[0]), at) if p != ZERO]
            self.needs += [folded("lt", ZERO, p) for p, _ in found]
            return conj(*(holds for _, holds in found))
        if op == "num" or not args:
            return (ZERO,) * self.width(term) if op == "origin" else term
        require(OPERATORS[op].is_scalar and op not in BINDERS, f"{op} has no meaning in a model")
        # What is not reached is not read, since a recurrence has to end.
        first = self.value(args[0], at)
        if op == "ite" and first[0] in (TRUE, FALSE):
            return self.value(args[1 + (first[0] == FALSE)], at)
        if (op, first[0]) in (("and", FALSE), ("implies", FALSE), ("or", TRUE)):
            return FALSE if op == "and" else TRUE
        parts = [self.value(a, at) for a in args]
        each = [folded(op, *(p[i % len(p)] for p in parts)) for i in range(max(map(len, parts)))]
        return conj(*each) if term.is_formula else tuple(each)

    def given(self, name: Term, args: Sequence[Term], outcome: int) -> Value:
        """What the model says that a variable or a name is."""
        width, values = self.width(name), {argument(i): a for i, a in enumerate(args)}
        found = self.model.values[name][outcome * width :][:width]
        require(len(found) == width and all(is_core(t) and t.free <= values.keys() for t in found), "not a value")
        found = tuple(refolded(t, values) for t in found)
        require(all(t.sort == ("claim" if name.is_formula else "number") for t in found), "a value has the wrong sort")
        return tuple(folded("floor", t) if is_integer(name) and not is_integer(t) else t for t in found)

    def _named(self, term: Term, at: Place) -> Value:
        symbol, args = term.value, [self.value(a, at) for a in term.args]
        declared, flat = self.meanings.signature.declarations[symbol], [x for a in args for x in a]
        if declared.kind in ("definition", "recurrence"):
            inner = at._replace(variables=frozenset(zip(symbol.parameters, args, strict=True)))
            parts = conjuncts(self.one(lower(self.meanings.domain(symbol())), inner))
            inside = conj(*(c for c in parts if c == FALSE or any("#" in v.value for v in c.free)))
            self.needs += [c for c in parts if c not in conjuncts(inside)]
            outside = (FALSE if term.is_formula else ZERO,) * self.width(term)
            require(declared.kind == "definition" or flat[0].op == "num", "a recurrence is read at no fixed index")
            body = outside if inside == FALSE else self.value(self.meanings.body(symbol()), inner)
            if term.is_formula:
                return (conj(inside, *body),)
            return tuple(folded("ite", inside, x, ZERO) for x in body)
        if declared.kind == "source":
            require(len(flat) == len(args), "an entry has a vector for an index")
            return (self._drawn(entry := symbol(*flat), at, lambda: self._law(entry, declared.law, at)),)
        if symbol() in self.model.continued:
            require(flat[0].op == "num" and flat[0].value <= self.model.horizon, "a sequence is read past the horizon")
        law = [(num(i), p) for i, p in enumerate(self.model.chances)]
        return self.given(symbol(), flat, int(self._drawn(OUTCOME, at, lambda: law).value) if symbol.random else 0)

    def _drawn(self, entry: Term, at: Place, law: Callable[[], Sequence[tuple[Term, Term]]]) -> Term:
        if entry in (draws := dict(at.draws)):
            return draws[entry]
        for other in (other for other in draws if other.value == entry.value):
            self.needs.append(
                folded("not", conj(*(folded("eq", *pair) for pair in zip(entry.args, other.args, strict=True))))
            )
        raise Undrawn(entry, law())

    def _law(self, entry: Term, law: str, at: Place) -> Sequence[tuple[Term, Term]]:
        if law == "any":
            return [(self.given(entry.value(), (), i)[0], p) for i, p in enumerate(self.model.chances)]
        if law == "sign":
            return [(ONE, ONE / 2), (-ONE, ONE / 2)]
        inner = frozenset((p, (a,)) for p, a in zip(entry.value.parameters, entry.args, strict=True))
        x = self.one(self.meanings.body(entry.value()), at._replace(variables=inner))
        if law == "bernoulli":
            self.needs += [folded("le", ZERO, x), folded("le", x, ONE)]
            return [(ONE, x), (ZERO, 1 - x)]
        size = literal_integer(x) or 0
        require(law == "uniform" and 1 <= size <= MAX_UNROLLED, "a law has too many values")
        return [(num(i + 1), 1 / x) for i in range(size)]

    def outcomes(
        self, measure: Callable[[Place], T], at: Place, is_redrawn: Callable[[Term], bool] = lambda _: True
    ) -> Iterator[tuple[Term, T]]:
        """The chance and the measurement of each outcome, drawing afresh only the entries that are read."""
        pending = [(ONE, frozenset(pair for pair in at.draws if not is_redrawn(pair[0])))]
        for chance, draws in pending:
            try:
                yield chance, measure(at._replace(draws=draws))
            except Undrawn as need:
                if not is_redrawn(need.entry):
                    raise
                pending += [(chance * p, draws | {(need.entry, x)}) for x, p in need.law]

    def bound(self, binder: Term, at: Place, copy: str = "") -> tuple[Value, Value]:
        """New variables for the coordinates of the binder's own, and the value of its body in those."""
        body, x = binder.args[:2]
        sort = "int" if x.op == "int" else "real"
        new = tuple(var(f"{x.value}{copy}#{at.depth}.{i}", sort) for i in range(self.width(x)))
        try:
            return new, self.value(body, at.where(x, new)._replace(depth=at.depth + 1))
        except Undrawn as need:
            require(need.entry.free.isdisjoint(new), "endlessly many entries are read")
            raise

    def indices(self, binder: Term, at: Place) -> list[Place] | None:
        """The place of each term of a short range with fixed ends."""
        ends = (folded(op, self.one(end, at)) for op, end in zip(("ceil", "floor"), binder.args[2:], strict=True))
        low, high = map(literal_integer, ends)
        if low is None or high is None or high - low >= MAX_UNROLLED:
            return None
        return [at.where(binder.args[1], (num(k),)) for k in range(low, high + 1)]

    def are_equal(self, a: Value, b: Value) -> Term:
        return conj(*(folded("eq", x, y) for x, y in zip(a, b, strict=True) if x != y))
