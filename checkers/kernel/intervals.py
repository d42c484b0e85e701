"""Interval arithmetic on pairs of exact end points, which may be infinite.

Arb is called only at end points, because its balls lose too much over wide ranges. A result that is not finite is
never trusted: it widens to an infinite end.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from flint import arb, fmpq

ABOVE, BELOW = arb.pos_inf(), arb.neg_inf()
_ZERO, _ONE, _HUGE = arb(0), arb(1), arb(2**40)


class Undecided(Exception):
    """The value cannot be enclosed: it may be undefined, or it is too large to compute."""


class Span(NamedTuple):
    lo: arb
    hi: arb

    @property
    def ball(self) -> arb:
        if not (self.lo.is_finite() and self.hi.is_finite()):
            raise Undecided
        return self.lo.union(self.hi)

    @property
    def excludes_zero(self) -> bool:
        return bool(self.lo > 0 or self.hi < 0)


Value: TypeAlias = fmpq | Span


def _down(x: arb) -> arb:
    return x.lower() if x.is_finite() else BELOW


def _up(x: arb) -> arb:
    return x.upper() if x.is_finite() else ABOVE


def around(ball: arb) -> Span:
    return Span(_down(ball), _up(ball))


def span(value: Value) -> Span:
    return value if isinstance(value, Span) else around(arb(value))


def hull(a: Span, b: Span) -> Span:
    return Span(min(a.lo, b.lo), max(a.hi, b.hi))


def meet(a: Span, b: Span) -> Span:
    return Span(max(a.lo, b.lo), min(a.hi, b.hi))


def add(a: Span, b: Span) -> Span:
    return Span(_down(a.lo + b.lo), _up(a.hi + b.hi))


def neg(a: Span) -> Span:
    return Span(_down(-a.hi), _up(-a.lo))


def mul(a: Span, b: Span) -> Span:
    if a.lo >= 0 and b.lo >= 0 and a.hi.is_finite() and b.hi.is_finite():
        return Span(_down(a.lo * b.lo), _up(a.hi * b.hi))
    corners = [_corner(x, y) for x in a for y in b]
    return Span(min(c.lo for c in corners), max(c.hi for c in corners))


def _corner(x: arb, y: arb) -> Span:
    if x.is_zero() or y.is_zero():
        return Span(_ZERO, _ZERO)
    if x.is_finite() and y.is_finite():
        return around(x * y)
    return Span(ABOVE, ABOVE) if (x > 0) == (y > 0) else Span(BELOW, BELOW)


def inverse(a: Span) -> Span:
    if not a.excludes_zero:
        raise Undecided
    return Span(_down(1 / a.hi) if a.hi.is_finite() else _ZERO, _up(1 / a.lo) if a.lo.is_finite() else _ZERO)


def absolute(a: Span) -> Span:
    return a if a.lo >= 0 else neg(a) if a.hi <= 0 else Span(_ZERO, max(neg(a).hi, a.hi))


def increasing(f: Callable[[arb], arb], a: Span, least: arb = BELOW, most: arb = ABOVE) -> Span:
    """The image under a nondecreasing function whose values lie between `least` and `most`."""
    lo = _down(f(a.lo)) if a.lo.is_finite() else BELOW
    hi = _up(f(a.hi)) if a.hi.is_finite() else ABOVE
    return Span(max(lo, least), min(hi, most))


def integer_power(a: Span, k: int) -> Span:
    if k < 0:
        return integer_power(inverse(a), -k)
    if k % 2:
        return increasing(lambda x: x**k, a)
    return increasing(lambda x: x**k, absolute(a), _ZERO) if k else Span(_ONE, _ONE)


def power(a: Span, b: Span) -> Span:
    if a.lo > 0:
        return exp(mul(b, log(a)))
    if a.lo >= 0 and b.lo > 0:
        # For each positive exponent the power grows with its base.
        return Span(_ZERO, power(Span(min(a.hi, _ONE), a.hi), b).hi if a.hi > 0 else _ZERO)
    raise Undecided


def exp(a: Span) -> Span:
    # Arb gives up on huge arguments; a smaller one still bounds the value from below.
    return meet(increasing(arb.exp, a, _ZERO), Span(_down(_HUGE.exp()) if a.lo > _HUGE else _ZERO, ABOVE))


def log(a: Span) -> Span:
    if not a.lo > 0:
        raise Undecided
    return increasing(arb.log, a)


def atan(a: Span) -> Span:
    limit = _up(arb.pi() / 2)
    return increasing(arb.atan, a, _down(-limit), limit)


def sin(a: Span) -> Span:
    return _wave(arb.sin, arb.cos, a)


def cos(a: Span) -> Span:
    return _wave(arb.cos, arb.sin, a)


def _wave(f: Callable[[arb], arb], slope: Callable[[arb], arb], a: Span) -> Span:
    unit = Span(-_ONE, _ONE)
    if not (a.lo.is_finite() and a.hi.is_finite()):
        return unit
    is_monotone = around(slope(a.ball)).excludes_zero
    return meet(unit, hull(around(f(a.lo)), around(f(a.hi))) if is_monotone else around(f(a.ball)))
