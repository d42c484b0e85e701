"""Immutable terms and formulas.

`Term(op, args)` keeps exactly what it is given, so the parser preserves the author's form. The Python operators
fold numbers and drop neutral elements, and are for terms that the engine builds.

Every term has a sort, which is checked against the table of operators as the term is built. There is one way to bind a
variable: a binder's arguments are its body, its variable and then the rest, such as the ends of a sum.
"""

from __future__ import annotations

import operator
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import count
from typing import Any, Literal, TypeAlias

from checkers.language.errors import InputError
from checkers.language.operators import BINDERS as BINDERS
from checkers.language.operators import OPERATORS, SortError, load_theories, result_sort
from checkers.language.operators import OVER_OUTCOMES as OVER_OUTCOMES

# Every pass over a term is recursive, and derivatives are several times deeper than the parser's limit.
sys.setrecursionlimit(max(sys.getrecursionlimit(), 5000))

Sort = Literal["real", "int", "vector", "bool"]  # of a variable or a name
Operand: TypeAlias = "Term | int | Fraction"

RELATIONS = frozenset({"lt", "le", "gt", "ge", "eq", "ne"})
CONNECTIVES = frozenset({"and", "or", "not", "implies"})
_DOUBLING = frozenset({"tan", "sinh", "cosh"})
_VARIABLES = frozenset({"real", "int", "vector"})
TERM_SORTS = {"num": "number", "real": "number", "int": "number", "vector": "vector", "bool": "claim"}

_CLOSED: frozenset[Term] = frozenset()
_MAX_RECENT, _KEPT = 1 << 17, 1 << 15  # the oldest stay: small numbers, axioms and the proof's own statements
_recent: dict[tuple[object, ...], Term] = {}


class Term:
    """A number, a variable (`op` is its sort, `value` its name), or an operation on terms."""

    __slots__ = (
        "__hash__", "_hash", "args", "depth", "free", "is_formula", "is_variable", "op", "random", "size", "sort",
        "spelling", "value",
    )  # fmt: skip

    def __new__(cls, op: str, args: tuple[Term, ...] = (), value: Any = None, spelling: str = "") -> Term:
        # A term that is built again is usually the same object, which makes comparing it quick. The table keeps
        # its terms alive, so the ids in its keys cannot be reused.
        if value is None and len(args) == 2 and not spelling:  # most terms
            key: tuple[object, ...] = (op, id(args[0]), id(args[1]))
        else:
            kind = type(value)
            content = value.as_integer_ratio() if kind is Fraction else value if kind is str else id(value)
            key = (op, content, spelling, *map(id, args))
        if (term := _recent.get(key)) is None:
            if len(_recent) >= _MAX_RECENT:
                while len(_recent) > _KEPT:
                    _recent.popitem()
            term = object.__new__(cls)
            term._fill(op, args, value, spelling)
            _recent[key] = term
        return term

    def _fill(self, op: str, args: tuple[Term, ...], value: Any, spelling: str) -> None:
        self.op = op
        self.args = args
        self.value = value
        self.sort: str = _sort(op, args, value)
        self.is_variable: bool = op in _VARIABLES
        self.is_formula: bool = self.sort == "claim"
        self.spelling = spelling  # how the author typed a number or an operator; equality ignores it
        self._hash = hash((op, args, value.as_integer_ratio() if op == "num" else value))
        self.__hash__ = self._hash.__index__  # type: ignore[method-assign]  # twice as fast as a method in Python
        depth, size, random, free = 0, 0, False, _CLOSED
        for a in args:
            depth, size, random = a.depth if a.depth > depth else depth, size + a.size, random or a.random
            free = free if a.free <= free else free | a.free if free else a.free  # shared, to save memory
        self.depth: int = 1 + depth
        # Written out in full: each shared part is repeated, and tan(x) is sin(x)/cos(x).
        self.size: int = 1 + size * (2 if op in _DOUBLING else 1)
        self.random: bool = (value.random or random) if op == "app" else random and OPERATORS[op].outcomes != "all"
        if op in BINDERS:
            free = (args[0].free - {args[1]}).union(*[a.free for a in args[2:]])
        self.free: frozenset[Term] = frozenset((self,)) if op in _VARIABLES else free

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Term)
            and self._hash == other._hash
            and (self.op, self.value, self.args) == (other.op, other.value, other.args)
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Term, (self.op, self.args, self.value, self.spelling)

    def __repr__(self) -> str:
        from checkers.language.printer import show

        return show(self)

    def with_args(self, args: Iterable[Term]) -> Term:
        new = tuple(args)
        is_same = len(new) == len(self.args) and all(map(operator.is_, new, self.args))
        return self if is_same else Term(self.op, new, self.value, self.spelling)

    def __add__(self, other: Operand) -> Term:
        b = as_term(other)
        if self.op != "num" != b.op:
            return Term("add", (self, b))
        if self.op == b.op == "num":
            return num(self.value + b.value)
        return b if self == ZERO else self if b == ZERO else Term("add", (self, b))

    def __sub__(self, other: Operand) -> Term:
        b = as_term(other)
        if self.op != "num" != b.op:
            return Term("sub", (self, b))
        if self.op == b.op == "num":
            return num(self.value - b.value)
        return -b if self == ZERO else self if b == ZERO else Term("sub", (self, b))

    def __mul__(self, other: Operand) -> Term:
        b = as_term(other)
        if self.op != "num" != b.op:
            return Term("mul", (self, b))
        if self.op == b.op == "num":
            return num(self.value * b.value)
        if ZERO in (self, b):
            return ORIGIN if "vector" in (self.sort, b.sort) else ZERO
        return b if self == ONE else self if b == ONE else Term("mul", (self, b))

    def __truediv__(self, other: Operand) -> Term:
        b = as_term(other)
        if self.op == b.op == "num" and b.value:
            return num(self.value / b.value)
        return self if b == ONE else Term("div", (self, b))

    def __pow__(self, other: Operand) -> Term:
        b = as_term(other)
        return ONE if b == ZERO else self if b == ONE else Term("pow", (self, b))

    def __neg__(self) -> Term:
        return num(-self.value) if self.op == "num" else self.args[0] if self.op == "neg" else Term("neg", (self,))

    def __radd__(self, other: int | Fraction) -> Term:
        return num(other) + self

    def __rsub__(self, other: int | Fraction) -> Term:
        return num(other) - self

    def __rmul__(self, other: int | Fraction) -> Term:
        return num(other) * self

    def __rtruediv__(self, other: int | Fraction) -> Term:
        return num(other) / self


def _sort(op: str, args: tuple[Term, ...], value: Any) -> str:
    if value is None:
        if op not in OPERATORS:
            load_theories()
        sorts = [a.sort for a in args]
        if op in BINDERS and len(args) > 1:
            sorts[1] = args[1].op if args[1].is_variable else "formula"
        if op == "converges" and args and not _is_endless(args[0]):  # it is about a form, not about a value
            raise SortError("Only an infinite sum or the like can converge.")
        return result_sort(op, tuple(sorts))
    if op != "app":
        return TERM_SORTS[op]
    wanted, found = ([t.sort for t in terms] for terms in (value.parameters, args))
    if wanted != found:
        raise SortError(
            f"'{value.name}' takes ({', '.join(wanted[: value.arity])}), not ({', '.join(found[: value.arity])})."
        )
    return TERM_SORTS[value.sort]


def _is_endless(term: Term) -> bool:
    """Whether it is a binder that is never taken apart into its terms, as a finite sum is."""
    return term.op in BINDERS and (term.args[1].op != "int" or all(end == INFINITY for end in term.args[3:]))


@dataclass(frozen=True)
class Symbol:
    """A named quantity, event, function or random source: the `value` of an `app` term.

    The last `implicit` parameters are variables that its definition mentions. They are arguments like the rest,
    so substitution reaches them, but the author need not write them.
    """

    name: str
    sort: Sort
    parameters: tuple[Term, ...]
    implicit: int = 0
    random: bool = False

    __hash__ = property(operator.attrgetter("name.__hash__"))  # as quick as a term's

    @property
    def arity(self) -> int:
        return len(self.parameters) - self.implicit

    def __call__(self, *args: Term) -> Term:
        return Term("app", (*args, *self.parameters[len(args) :]), self)


def num(value: int | Fraction) -> Term:
    return Term("num", (), value) if type(value) is Fraction else _whole(value)


@lru_cache(maxsize=1 << 10)
def _whole(value: int) -> Term:
    return Term("num", (), Fraction(value))


def var(name: str, sort: str = "real") -> Term:
    return Term(sort, (), name)


def as_term(value: Operand) -> Term:
    return value if isinstance(value, Term) else num(value)


def call(op: str, *args: Operand) -> Term:
    return Term(op, tuple(map(as_term, args)))


ZERO, ONE = num(0), num(1)
PI, ORIGIN, INFINITY, MINUS_INFINITY = Term("pi"), Term("origin"), Term("oo"), Term("-oo")
TRUE, FALSE = Term("and"), Term("or")


def le(a: Operand, b: Operand) -> Term:
    return call("le", a, b)


def lt(a: Operand, b: Operand) -> Term:
    return call("lt", a, b)


def eq(a: Operand, b: Operand) -> Term:
    return call("eq", a, b)


def times(a: Term, b: Term) -> Term:
    """The product or, of two vectors, the inner product."""
    return call("inner", a, b) if a.sort == b.sort == "vector" else a * b


def negate(formula: Term) -> Term:
    if formula.op in ("lt", "le"):
        return Term("le" if formula.op == "lt" else "lt", formula.args[::-1])
    if formula in (TRUE, FALSE):
        return FALSE if formula == TRUE else TRUE
    return formula.args[0] if formula.op == "not" else call("not", formula)


def _joined(op: str, formulas: Iterable[Term]) -> Term:
    parts = {p: None for f in formulas for p in (f.args if f.op == op else (f,))}
    absorbing = FALSE if op == "and" else TRUE
    return absorbing if absorbing in parts else next(iter(parts)) if len(parts) == 1 else Term(op, tuple(parts))


def conj(*formulas: Term) -> Term:
    return _joined("and", formulas)


def disj(*formulas: Term) -> Term:
    return _joined("or", formulas)


def implies(condition: Term, result: Term) -> Term:
    return result if TRUE in (condition, result) else call("implies", condition, result)


def same(a: Term, b: Term) -> Term:
    """Equality, or for claims equivalence."""
    return conj(implies(a, b), implies(b, a)) if a.is_formula else eq(a, b)


def conjuncts(*formulas: Term) -> tuple[Term, ...]:
    parts: list[Term] = []
    for f in formulas:
        parts += conjuncts(*f.args) if f.op == "and" else (f,)
    return tuple(dict.fromkeys(parts))


def variables(*terms: Term) -> list[Term]:
    """The free variables, in an order that is the same on every run."""
    return sorted(frozenset().union(*[t.free for t in terms]), key=lambda v: (v.value, v.op))


def fresh(stem: str, sort: str, avoid: Iterable[Term]) -> Term:
    """A variable whose name is free in none of `avoid`."""
    taken = {v.value for t in avoid for v in t.free}
    return var(next(name for n in count() if (name := stem + "'" * n) not in taken), sort)


def subterms(*terms: Term, enter: Callable[[Term], bool] = lambda _: True) -> Iterator[Term]:
    """Each distinct subterm once, innermost first, looking only inside terms that `enter` accepts."""
    seen: dict[Term, None] = {}
    _collect(terms, enter, seen)
    return iter(seen)


def _collect(terms: Iterable[Term], enter: Callable[[Term], bool], seen: dict[Term, None]) -> None:
    for term in terms:
        if term not in seen:
            if term.args and enter(term):
                _collect(term.args, enter, seen)
            seen[term] = None


def binds(term: Term) -> bool:
    return term.op in BINDERS or term.op in OVER_OUTCOMES


def substitute(term: Term, values: Mapping[Term, Term]) -> Term:
    """Replace free variables all at once, renaming bound indices so that nothing is captured."""
    return _substituted(term, values, {})


def _substituted(t: Term, values: Mapping[Term, Term], done: dict[Term, Term]) -> Term:
    if values.keys().isdisjoint(t.free):  # this way round, the smaller of the two is gone through
        return t
    if t.is_variable:
        return values[t]
    if t in done:
        return done[t]
    if t.op in OVER_OUTCOMES and any(values[v].random for v in t.free if v in values):
        raise InputError(f"A random quantity cannot replace a variable inside {t}.")
    if t.op not in BINDERS:
        return done.setdefault(t, t.with_args([_substituted(a, values, done) for a in t.args]))
    body, index, *bounds = t.args
    inner = {v: values[v] for v in body.free if v in values and v != index}
    if any(v.value == index.value for new in inner.values() for v in new.free):
        other = fresh(index.value, index.op, [body, *inner.values()])
        inner[index], index = other, other
    ends = [_substituted(end, values, done) for end in bounds]
    return done.setdefault(t, Term(t.op, (substitute(body, inner), index, *ends)))


def body_at(binder: Term, index: Term) -> Term:
    if index.sort != binder.args[1].sort:  # oo would fit where the variable is only an end of a range
        raise SortError(f"{index} is no value of {binder.args[1]}.")
    return substitute(binder.args[0], {binder.args[1]: index})


def in_range(binder: Term, index: Term) -> Term:
    """The formula low <= index <= high. An end may be infinite, and `high` absent."""
    low, *high = binder.args[2:]
    above = [] if low == MINUS_INFINITY else [le(low, index)]
    return conj(*above, *(le(index, h) for h in high if h != INFINITY))


def everywhere(_binder: Term, _variable: Term) -> Term:
    return TRUE


def extent(binder: Term, variable: Term) -> Term:
    """The values of the variable at which the binder reads its body."""
    return (OPERATORS[binder.op].binds or everywhere)(binder, variable)


def renamed(binder: Term, variable: Term) -> Term:
    """The same binder, with a variable that is not free in its body in place of its own."""
    return Term(binder.op, (body_at(binder, variable), variable, *binder.args[2:]))


def abstracted(body: Term, *parameters: Term) -> Term:
    """The body as a function of these variables, to stand for an arbitrary function in an axiom or a step."""
    return call("lambda", abstracted(body, *parameters[1:]), parameters[0]) if parameters else body
