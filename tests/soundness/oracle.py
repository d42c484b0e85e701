"""What terms mean, written a second time on GMP and MPFR. It shares no arithmetic with the kernel.

A value is an exact rational or a 1024-bit float. A float within 2^-350 of an integer is taken to be that integer,
which is safe because every other float must have a size between 2^-100 and 2^100, or the case is dropped.
"""

import operator
from fractions import Fraction
from functools import reduce
from itertools import accumulate
from math import prod

import gmpy2
from gmpy2 import mpfr, mpq

gmpy2.get_context().precision = 1024

NOISE, _SMALL, _LARGE = mpq(1, 2**350), mpq(1, 2**100), mpq(2**100)
_MAX_TERMS, _SERIES_TERMS = 60, 420
_FUNCTIONS = ("exp", "sin", "cos", "atan", "sinh", "cosh")


class Unsure(Exception):
    """The case is beyond the oracle's range."""


class Undefined(Exception):
    """An operation left its domain."""


def _moderate(x):
    if x != 0 and not _SMALL < abs(x) < _LARGE:
        raise Unsure
    return x


def _settled(x):
    if isinstance(x, mpq):
        if x.numerator.bit_length() + x.denominator.bit_length() > 20_000:
            raise Unsure
        return x
    if not abs(x) < _LARGE:
        raise Unsure
    nearest = mpq(gmpy2.rint(x))
    if abs(x - nearest) < NOISE:
        return nearest
    _moderate(x - nearest)
    return x


def _arithmetic(operation, a, b):
    if not (isinstance(a, mpq) and isinstance(b, mpq)):
        a, b = _moderate(a), _moderate(b)
    return _settled(operation(a, b))


def _function(name, x):
    if name in ("exp", "sinh", "cosh") and abs(x) > 60:
        raise Unsure
    return _settled(getattr(gmpy2, name)(mpfr(_moderate(x))))


def _is_whole(x):
    return isinstance(x, mpq) and x.denominator == 1


def _floor(x):
    x = mpq(x)
    return x.numerator // x.denominator


def _extrapolated(sums):
    """Lagrange's polynomial in 1/k through the partial sums, at 0."""
    return gmpy2.fsum([s * prod(mpq(k, k - j) for j, _ in sums if j != k) for k, s in sums])


class Oracle:
    """An operation outside its domain is 0, as in the kernel. With `strict` it raises Undefined instead."""

    def __init__(self, point, strict=False):
        self.point = {v: mpq(x) if isinstance(x, Fraction | int) else x for v, x in point.items()}
        self.strict = strict

    def outside(self):
        if self.strict:
            raise Undefined
        return mpq(0)

    def truth(self, formula):
        op, args = formula.op, formula.args
        if op in ("and", "or"):
            return (all if op == "and" else any)(self.truth(a) for a in args)
        if op == "not":
            return not self.truth(args[0])
        if op == "implies":
            return not self.truth(args[0]) or self.truth(args[1])
        if op == "iff":
            return self.truth(args[0]) == self.truth(args[1])
        if op == "converges":
            return self.limit(args[0]) is not None
        if op in ("tends", "eventually"):
            raise Unsure
        return getattr(operator, op)(_arithmetic(operator.sub, *map(self.value, args)), 0)

    def value(self, term):
        op, args = term.op, term.args
        if op == "num":
            return mpq(term.value)
        if term.is_variable:
            return self.point[term]
        if op == "ite":
            return self.value(args[1] if self.truth(args[0]) else args[2])
        if op in ("series", "infprod") or (op in ("sum", "prod") and args[3].op == "oo"):
            return self.outside() if (limit := self.limit(term)) is None else limit
        if op in ("sum", "prod"):
            low, high = -_floor(-self.value(args[2])), _floor(self.value(args[3]))
            if high - low > _MAX_TERMS:
                raise Unsure
            step, start = ("add", mpq(0)) if op == "sum" else ("mul", mpq(1))
            return reduce(lambda a, b: self.operate(step, a, b), self.terms(term, range(low, high + 1)), start)
        return self.operate(op, *[self.value(a) for a in args])

    def terms(self, binder, indices):
        return [Oracle({**self.point, binder.args[1]: k}, self.strict).value(binder.args[0]) for k in indices]

    def limit(self, series):
        """The sum, or None if the terms stay large."""
        low = -_floor(-self.value(series.args[2]))
        if series.op not in ("series", "sum") or abs(low) > _MAX_TERMS:
            raise Unsure
        late = max(abs(x) for x in self.terms(series, range(low + _SERIES_TERMS, low + _SERIES_TERMS + 6)))
        if late >= 1:
            return None
        terms = [mpfr(x) for x in self.terms(series, range(low, low + _SERIES_TERMS))]
        if late < NOISE / 2**20:
            return _settled(gmpy2.fsum(terms))
        # Terms like 1/k^2 leave partial sums that are smooth in 1/k: extrapolate from two sets of them.
        sums = list(enumerate(accumulate(terms), 1))
        first, second = _extrapolated(sums[:-161:-2]), _extrapolated(sums[-2:-162:-2])
        if not abs(first - second) < NOISE:
            raise Unsure
        return _settled(first)

    def operate(self, op, *xs):
        if op in ("pi", "e"):
            return gmpy2.const_pi() if op == "pi" else gmpy2.exp(1)
        x = xs[0]
        if op in ("add", "sub", "mul"):
            return _arithmetic(getattr(operator, op), *xs)
        if op in _FUNCTIONS:
            return _function(op, x)
        match op:
            case "div":
                return _arithmetic(operator.truediv, *xs) if xs[1] != 0 else self.outside()
            case "neg" | "abs":
                return -x if op == "neg" else abs(x)
            case "min" | "max":
                return (min if op == "min" else max)(xs)
            case "floor" | "ceil":
                return mpq(_floor(x) if op == "floor" else -_floor(-x))
            case "log" | "log2" | "log10":
                return _function(op, x) if x > 0 else self.outside()
            case "sqrt":
                return _function(op, x) if x >= 0 else self.outside()
            case "tan":
                return self.operate("div", _function("sin", x), _function("cos", x))
            case "tanh":
                return self.operate("div", _function("sinh", x), _function("cosh", x))
            case "erf" | "zeta" | "Gamma" | "digamma" | "asin" | "lambert_w":
                return self.special(op, x)
            case "pow":
                return self.power(*xs)
        assert op in ("factorial", "binomial"), f"the oracle has no meaning for {op}"
        if not all(map(_is_whole, xs)) or x < 0:
            return self.outside()
        if x > 1000:
            raise Unsure
        if op == "factorial":
            return mpq(gmpy2.fac(int(x)))
        return mpq(gmpy2.comb(int(x), int(xs[1])) if 0 <= xs[1] <= x else 0)

    def special(self, op, x):
        is_pole = x == 1 if op == "zeta" else op in ("Gamma", "digamma") and _is_whole(x) and x <= 0
        if is_pole or (op == "asin" and abs(x) > 1) or (op == "lambert_w" and x < -gmpy2.exp(-1)):
            return self.outside()
        if abs(x) > (6 if op == "erf" else 20):
            raise Unsure
        if op != "lambert_w":
            return _function(op.lower(), x)
        w = mpfr(3)
        for _ in range(60):
            w -= (w - x * gmpy2.exp(-w)) / (w + 1)
        return _settled(w)

    def power(self, x, y):
        if y == 0:
            return mpq(1)
        if x == 0:
            return mpq(0) if y > 0 else self.outside()
        if x < 0 and not _is_whole(y):
            return self.outside()
        if _is_whole(y) and isinstance(x, mpq):
            if abs(y) * (x.numerator * x.denominator).bit_length() > 20_000:
                raise Unsure
            return x ** int(y)
        size = _function("exp", _arithmetic(operator.mul, y, _function("log", abs(x))))
        return -size if x < 0 and int(y) % 2 else size


def same(a, b):
    return _arithmetic(operator.sub, a, b) == 0
