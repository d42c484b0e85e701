"""Estimates of integrals, suprema, limits and derivatives. Each ball's radius is a guess at its error."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

from flint import arb

from checkers.numeric.margins import TIE
from checkers.numeric.operations import NAN

if TYPE_CHECKING:
    from checkers.numeric.binders import Body, Meter

_LEAST_OPERATIONS = 1000  # an estimate over a range is not begun with less to spend
_STEP, _NODES = 1 / 12, 48  # of the double exponential rule, on each side of the middle
_GRID, _REFINEMENTS = 40, 40
_NEAR, _FAR = arb(2) ** 24, arb(2) ** 48


@cache
def _nodes() -> list[tuple[arb, arb]]:
    """Points u of (0, oo) that crowd towards both ends, each with its weight."""
    steps = [k * _STEP for k in range(-_NODES, _NODES + 1)]
    points = [math.exp(math.pi / 2 * math.sinh(t)) for t in steps]
    return [(arb(u), arb(u * math.pi / 2 * math.cosh(t) * _STEP)) for u, t in zip(points, steps, strict=True)]


def _placed(u: arb, low: arb, high: arb) -> tuple[arb, arb]:
    """The point of the range for u in (0, oo), and how fast it moves with u."""
    if low.is_finite() and high.is_finite():
        return low + (high - low) * u / (1 + u), (high - low) / (1 + u) ** 2
    if low.is_finite() or high.is_finite():
        return low + u if low.is_finite() else high - u, arb(1)
    return (u - 1 / u) / 2, (1 + 1 / u**2) / 2


def _terms(body: Body, low: arb, high: arb, meter: Meter) -> list[arb]:
    if not meter.allows(_LEAST_OPERATIONS) or low.is_nan() or high.is_nan():
        return []
    places = ((*_placed(u, low, high), weight) for u, weight in _nodes())
    return [body(x) * speed * weight for x, speed, weight in places]


def _integral(body: Body, low: arb, high: arb, meter: Meter) -> arb:
    if low == high:
        return arb(0)
    if not (terms := _terms(body, low, high, meter)):
        return NAN
    total, coarse, coarser = (k * sum(terms[::k], arb(0)) for k in (1, 2, 3))
    error = abs(total - coarse) + abs(total - coarser) + 100 * (abs(terms[0]) + abs(terms[-1])) + abs(total) / 10**12
    return total + arb(0, error.upper()) if error.is_finite() else NAN


def _integral_exists(body: Body, low: arb, high: arb, meter: Meter) -> float:
    if low == high or not (terms := _terms(body, low, high, meter)):
        return 1.0 if low == high else math.nan
    return -TIE if any(abs(a) > abs(b) / 2 for a, b in ((terms[0], terms[12]), (terms[-1], terms[-13]))) else 1.0


def highest(body: Body, low: arb, high: arb) -> tuple[arb, arb]:
    """A point near which the body seems largest, and the value there."""

    def at(t: float) -> tuple[float, arb, arb]:
        x = _placed(arb(math.sinh(t)).exp(), low, high)[0].mid()
        return t, x, body(x)

    def best(*found: tuple[float, arb, arb]) -> tuple[float, arb, arb]:
        return max(found, key=lambda point: point[2].mid() if point[2].is_finite() else arb.neg_inf())

    step = 4 / _GRID
    top = best(*(at(k * step) for k in range(-_GRID, _GRID + 1)))
    for _ in range(_REFINEMENTS // 2):
        step /= 2
        top = best(top, at(top[0] - step), at(top[0] + step))
    return top[1], top[2]


def _sup(body: Body, low: arb, high: arb, meter: Meter) -> arb:
    if not meter.allows(_LEAST_OPERATIONS) or not low <= high:
        return NAN
    value = highest(body, low, high)[1]
    return value + arb(0, (abs(value) / 10**7 + 1e-9).upper())


def _sup_exists(body: Body, low: arb, high: arb, _meter: Meter) -> float:
    ends = [(body(side * _NEAR), body(side * _FAR)) for side, end in ((-1, low), (1, high)) if not end.is_finite()]
    return -TIE if any(far > near + 1 for near, far in ends) else 1.0


def _settled(values: list[arb]) -> arb:
    """The last, if they seem to converge."""
    error = 2 * sum((abs(value - values[-1]) for value in values), arb(0)) + abs(values[-1]) / 10**20
    return values[-1] + arb(0, error.upper()) if error < (1 + abs(values[-1])) / 100 else NAN


def _limit(body: Body, end: arb, side: arb, _meter: Meter, is_one_sided: bool = False) -> arb:
    if not end.is_finite():
        return _settled([body(t if end > 0 else -t) for t in (_NEAR, _NEAR + 1, _FAR)])
    return _settled([body(end + s / t) for t in (_NEAR, _FAR) for s in ([side] if is_one_sided else [1, -1])])


def _slope(body: Body, point: arb, _: arb, _meter: Meter) -> arb:
    return _settled([(body(point + h) - body(point)) / h for h in (1 / _FAR, -1 / _FAR)])


def _exists(estimate: Callable[..., arb]) -> Callable[..., float]:
    return lambda *args: 1.0 if estimate(*args).is_finite() else -TIE


def _eventually(body: Callable[[arb], Any], *_: object) -> float:
    margins = [body(x) for x in (_FAR, _FAR + 1)]
    return math.nan if any(m != m for m in margins) else min(margins)


def _one_sided(body: Body, end: arb, side: arb, meter: Meter) -> arb:
    return _limit(body, end, side, meter, is_one_sided=True)


_AT_A_POINT: dict[str, Callable[..., arb]] = {"limit": _limit, "limit/4": _one_sided, "diff": _slope}
ESTIMATES: dict[str, Callable[..., Any]] = {
    **{"integral": _integral, "converges integral": _integral_exists, "sup": _sup, "converges sup": _sup_exists},
    **_AT_A_POINT,
    **{f"converges {op}": _exists(estimate) for op, estimate in _AT_A_POINT.items()},
    "eventually": _eventually,
}
