"""Evaluates core terms: exactly while the values are rational, else by enclosure. Truth has three values."""

import operator
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import Any, Self

from flint import arb, ctx, fmpq

from checkers.kernel import intervals
from checkers.kernel.intervals import Span, Undecided, Value, around, span
from checkers.language.numbers import to_flint
from checkers.language.operators import OPERATORS
from checkers.language.terms import Term

MAX_EXACT_BITS = 1 << 20
MAX_TERMS, MAX_NESTED_TERMS = 200_000, 2_000_000
PRECISIONS = (64, 256, 2048)


class Evaluator:
    """Values of terms when each variable has an exact value or ranges over a span, at Arb's current precision."""

    repeats = 1  # how many terms the binders around this place have

    def __init__(self, values: Mapping[Term, Value]) -> None:
        self.values = values
        self.known: dict[Term, Value] = dict(values)
        self.enclosed_in_binder = False

    @property
    def enclosed(self) -> bool:
        """Whether any value so far was an enclosure rather than exact."""
        return self.enclosed_in_binder or Span in map(type, self.known.values())

    def value(self, term: Term) -> Value:
        found = self.known.get(term)
        if found is None:
            found = self.known[term] = self.compute(term)
        return found

    def with_values(self, values: Mapping[Term, Value]) -> Self:
        return type(self)({**self.values, **values})

    def indices(self, binder: Term) -> Iterator[Self]:
        """An evaluator for each value of a binder's index."""
        low, high = (
            -self.whole(floor(_neg(self.value(binder.args[2])))),
            self.whole(floor(self.value(binder.args[3]))),
        )
        if high - low > MAX_TERMS or (high - low) * self.repeats > MAX_NESTED_TERMS:
            raise Undecided
        for k in range(low, high + 1):
            inner = self.with_values({binder.args[1]: fmpq(k)})
            inner.repeats = self.repeats * (high - low + 1)
            yield inner
            self.enclosed_in_binder = self.enclosed_in_binder or inner.enclosed

    @staticmethod
    def whole(value: Value) -> int:
        if isinstance(value, Span) or value.q != 1:
            raise Undecided
        return int(value.p)

    def compute(self, term: Term) -> Value:
        op, args = term.op, term.args
        if op == "num":
            return _number(term)
        if op == "pi":
            return around(arb.pi())
        if op in _OPERATIONS:
            return _OPERATIONS[op](*map(self.value, args))
        if op == "ite":
            holds = self.truth(args[0])
            if holds is None:
                return intervals.hull(span(self.value(args[1])), span(self.value(args[2])))
            return self.value(args[1] if holds else args[2])
        value: Value = self.from_table(term)
        return value

    def from_table(self, term: Term) -> Any:
        entry = OPERATORS.get(term.op)
        if entry is None or entry.enclosure is None:
            raise Undecided
        return entry.enclosure(self, term) if entry.binds else entry.enclosure(*map(self.value, term.args))

    def truth(self, formula: Term) -> bool | None:
        """True or False only if that is so at every point; None is "don't know"."""
        op, args = formula.op, formula.args
        if op == "not":
            holds = self.truth(args[0])
            return None if holds is None else not holds
        if op == "implies":
            holds = self.truth(args[0])
            if holds is None:
                return self.truth(args[1]) or None
            return self.truth(args[1]) if holds else True
        if op in ("and", "or"):
            return connect(op == "or", map(self.truth, args))
        try:
            return self.atomic_truth(formula)
        except Undecided:
            return None

    def atomic_truth(self, formula: Term) -> bool | None:
        if formula.op not in ("lt", "le", "eq"):
            holds: bool | None = self.from_table(formula)
            return holds
        return compare(formula.op, self.value(formula.args[0]), self.value(formula.args[1]))


def connect(decisive: bool, truths: Iterator[bool | None]) -> bool | None:
    """Three-valued `or` if one True is decisive, and `and` if one False is."""
    result: bool | None = not decisive
    for holds in truths:
        if holds is decisive:
            return decisive
        if holds is None:
            result = None
    return result


def compare(op: str, a: Value, b: Value) -> bool | None:
    if isinstance(a, fmpq) and isinstance(b, fmpq):
        return bool(getattr(operator, op)(a, b))
    a, b = span(a), span(b)
    if op == "eq":
        return False if a.hi < b.lo or b.hi < a.lo else True if a.lo == a.hi == b.lo == b.hi else None
    if op == "lt":
        return True if a.hi < b.lo else False if a.lo >= b.hi else None
    return True if a.hi <= b.lo else False if a.lo > b.hi else None


def truth_at(formula: Term, values: Mapping[Term, Value]) -> tuple[bool | None, bool]:
    """The formula's truth, at whatever precision settles it, and whether any enclosure was needed."""
    for bits in PRECISIONS:
        with ctx.workprec(bits):
            evaluator = Evaluator(values)
            holds = evaluator.truth(formula)
        if holds is not None:
            break
    return holds, evaluator.enclosed


@lru_cache(maxsize=1 << 12)
def _number(term: Term) -> fmpq:
    return to_flint(term.value)


_bits = fmpq.height_bits


def add(a: Value, b: Value) -> Value:
    if isinstance(a, fmpq) and isinstance(b, fmpq) and _bits(a) + _bits(b) <= MAX_EXACT_BITS:
        return a + b
    return intervals.add(span(a), span(b))


def mul(a: Value, b: Value) -> Value:
    if isinstance(a, fmpq) and isinstance(b, fmpq) and _bits(a) + _bits(b) <= MAX_EXACT_BITS:
        return a * b
    return fmpq(0) if any(isinstance(x, fmpq) and x == 0 for x in (a, b)) else intervals.mul(span(a), span(b))


def _neg(a: Value) -> Value:
    return intervals.neg(a) if isinstance(a, Span) else -a


def _inverse(a: Value) -> Value:
    return 1 / a if isinstance(a, fmpq) and a != 0 else intervals.inverse(span(a))


def _power(a: Value, b: Value) -> Value:
    if isinstance(b, Span):
        return intervals.power(span(a), b)
    if b.q == 1:
        base = a if b >= 0 else _inverse(a)
        if isinstance(base, fmpq) and _bits(base) * abs(b.p) <= MAX_EXACT_BITS:
            return base ** int(abs(b.p))
        return intervals.integer_power(span(base), int(abs(b.p)))
    if isinstance(a, fmpq) and a >= 0 and b.q <= MAX_EXACT_BITS:
        root = fmpq(a.p.root(int(b.q)), a.q.root(int(b.q)))
        if root ** int(b.q) == a:
            return _power(root, fmpq(b.p))
        if b.p == 1 and b.q == 2:
            return around(arb(a).sqrt())
    # Where a root's base is negative the value is 0, which the enclosure from 0 upwards includes.
    base = span(a)
    return intervals.power(Span(max(base.lo, arb(0)), base.hi) if base.hi >= 0 else base, span(b))


def floor(a: Value) -> Value:
    if isinstance(a, fmpq):
        return fmpq(a.floor())
    image = intervals.increasing(arb.floor, a)
    is_settled = image.lo == image.hi and abs(image.lo) < arb(2) ** MAX_EXACT_BITS
    return fmpq(image.lo.unique_fmpz()) if is_settled else image


def _extreme(choose: Callable[[arb, arb], arb]) -> Callable[[Value, Value], Value]:
    def extreme(a: Value, b: Value) -> Value:
        ordered = compare("le", a, b)
        if ordered is not None:
            return a if ordered == (choose is min) else b
        return Span(choose(span(a).lo, span(b).lo), choose(span(a).hi, span(b).hi))

    return extreme


minimum, maximum = _extreme(min), _extreme(max)

_OPERATIONS: dict[str, Callable[..., Value]] = {
    "add": add,
    "sub": lambda a, b: add(a, _neg(b)),
    "mul": mul,
    "div": lambda a, b: mul(a, _inverse(b)),
    "neg": _neg,
    "pow": _power,
}
