"""Values by mpmath at high precision, as a second opinion on the kernel's arithmetic. It shares none of its code."""

import math
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import reduce
from typing import Any

import mpmath

from checkers.language.terms import Term, binds

BITS = 1024

_context = mpmath.mp.clone()
_context.prec = BITS
_NOISE = _context.ldexp(1, -BITS // 4)  # a result this much smaller than its operands may be mere rounding
_LARGEST_ARGUMENT = 1 << 64
_MAX_EXACT_BITS = 1 << 16
_MAX_TERMS = 20_000
_SPELT_OTHERWISE = {"pow": "power", "Gamma": "gamma", "lambert_w": "lambertw"}

Number = Any  # a Fraction if it is exact, else an mpf


class Unsure(Exception):
    """The term is undefined, too large, or lost in rounding."""


def truth(formula: Term, point: Mapping[Term, Number]) -> bool | None:
    """None where the sides are too close to call, or have no value."""
    op, args = formula.op, formula.args
    if op == "not":
        return None if (holds := truth(args[0], point)) is None else not holds
    if op == "implies":
        return truth(Term("or", (Term("not", args[:1]), args[1])), point)
    if op in ("and", "or"):
        found = {truth(a, point) for a in args}
        return op == "or" if (op == "or") in found else None if None in found else op == "and"
    try:
        return getattr(operator, op)(value(Term("sub", args), point), 0) if op in ("lt", "le", "eq") else None
    except Unsure:
        return None


def value(term: Term, point: Mapping[Term, Number]) -> Number:
    known = dict(point)

    def of(t: Term) -> Number:
        if t not in known:
            known[t] = computed(t)
        return known[t]

    def computed(t: Term) -> Number:
        if t.op == "num":
            return t.value
        if t.op == "ite" and (holds := truth(t.args[0], point)) is not None:
            return of(t.args[1 if holds else 2])
        if t.op in ("sum", "prod"):
            low, high = -_floor(-of(t.args[2])), _floor(of(t.args[3]))
            _require(high - low <= _MAX_TERMS)
            terms = (value(t.args[0], {**point, t.args[1]: Fraction(k)}) for k in range(int(low), int(high) + 1))
            join, empty = ("add", 0) if t.op == "sum" else ("mul", 1)
            return reduce(lambda a, b: _applied(join, a, b), terms, Fraction(empty))
        _require(not (t.is_variable or t.is_formula or binds(t)))
        return _applied(t.op, *map(of, t.args))

    return of(term)


def lies_outside(x: Number, low: tuple[int, int] | None, high: tuple[int, int] | None) -> bool:
    """Whether x is clearly beyond an end, each given by its mantissa and exponent of 2."""
    x = _rounded(x)
    ends = ((_context.mpf(end), side) for end, side in ((low, -1), (high, 1)) if end)
    return any(side * (x - end) > _NOISE * abs(x) for end, side in ends)


def _require(condition: object) -> None:
    if not condition:
        raise Unsure


def _rounded(x: Number) -> Number:
    return _context.fdiv(x.numerator, x.denominator) if isinstance(x, Fraction) else x


def _bits(x: Fraction) -> int:
    return x.numerator.bit_length() + x.denominator.bit_length()


def _applied(op: str, *args: Number) -> Number:
    if op == "floor":
        return _floor(*args)
    try:
        if all(isinstance(x, Fraction) for x in args) and (exact := _exactly(op, *args)) is not None:
            return exact
        return _approximately(op, *map(_rounded, args))
    except (ArithmeticError, ValueError) as error:
        raise Unsure from error


def _exactly(op: str, *args: Fraction) -> Fraction | None:
    size = sum(map(_bits, args))
    if op == "pow" and args[1].denominator == 1 and _bits(args[0]) * abs(args[1]) <= _MAX_EXACT_BITS:
        return args[0] ** int(args[1])
    if op in ("factorial", "binomial"):
        _require(args[0] >= 0 and all(x.denominator == 1 for x in args))
        n, k = int(args[0]), int(args[-1])
        if n * n.bit_length() <= _MAX_EXACT_BITS:
            return Fraction(math.factorial(n) if op == "factorial" else k >= 0 and math.comb(n, k))
    return _RATIONAL[op](*args) if op in _RATIONAL and size <= _MAX_EXACT_BITS else None


def _approximately(op: str, *args: Number) -> Number:
    """Any other operator is mpmath's function of the same name."""
    function = _RATIONAL.get(op) or getattr(_context, _SPELT_OTHERWISE.get(op, op), None)
    _require(op in _RATIONAL or op == "log" or all(abs(x) < _LARGEST_ARGUMENT for x in args[op == "pow" :]))
    if function is None:
        raise Unsure
    result = function(*args)
    _require(isinstance(result, _context.mpf) and _context.isfinite(result))
    if op in ("add", "sub", "sin", "cos", "log"):
        _require(abs(result) > _NOISE * (1 if op == "log" else max(map(abs, args))))
    return result


def _floor(x: Number) -> Fraction:
    if isinstance(x, Fraction):
        return Fraction(math.floor(x))
    _require(abs(x - _context.nint(x)) > _NOISE * abs(x))
    return Fraction(int(_context.floor(x)))


_RATIONAL: dict[str, Callable[..., Any]] = {
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "neg", "abs")},
    **{"div": operator.truediv, "min": min, "max": max},
}
