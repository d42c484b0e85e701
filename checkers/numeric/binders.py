"""Estimates of sums, series and other operators that bind a variable, within an allowance of work."""

import math
import operator
from collections.abc import Callable
from typing import Any

from flint import arb

from checkers.numeric import calculus
from checkers.numeric.margins import TIE
from checkers.numeric.operations import NAN, NEGLIGIBLE, whole

Body = Callable[[arb], arb]

_SERIES_TERMS = 200
_FAR = arb(2) ** 40


class Meter:
    """Counts operations, and limits those that sums may take at one point."""

    def __init__(self, allowance: int, at_once: float = math.inf) -> None:
        self.at_once = at_once  # the most that one sum may cost
        self.allowance, self.count = allowance, 0
        self.was_short = False

    def allows(self, more: int = 0) -> bool:
        is_enough = more <= self.at_once and self.count + more <= self.allowance
        self.was_short |= not is_enough
        return is_enough

    def read(self) -> float:
        """The budget units used since the last reading."""
        count, self.count = self.count, 0
        return count / 1000


def _finite(join: Callable[[arb, arb], arb], empty: int) -> Callable[..., arb]:
    def run(body: Body, start: arb, end: arb, meter: Meter) -> arb:
        low, high = whole(-start, -1), whole(end)
        if low is None or high is None or not meter.allows(4 * (high - low)):
            return NAN
        total = arb(empty)
        for k in range(low, high + 1):
            total = join(total, body(arb(k)))
            if not meter.allows() or not total.is_finite():
                return NAN
        return total

    return run


def _convergence(body: Body, start: arb, *_: object) -> float:
    """Positive if far terms fall faster than 1/k, or alternate as they fall. Divergence is never sure."""
    if (low := whole(-start, -1)) is None:
        return math.nan
    near, following, far = (body(k + abs(low)) for k in (_FAR, _FAR + 1, _FAR * _FAR))
    if abs(near) < NEGLIGIBLE and not abs(far) > abs(near):
        return 1.0
    needed = 2 if near * following < 0 else 2.1 * _FAR
    return 1.0 if abs(far) * needed < abs(near) else -TIE if near.is_finite() and far.is_finite() else math.nan


def _series(body: Body, start: arb, _: object, meter: Meter) -> arb:
    if (low := whole(-start, -1)) is None or _convergence(body, start) < 0:
        return NAN
    total, small = arb(0), 0
    for k in range(low, low + _SERIES_TERMS):
        term = body(arb(k))
        total += term
        small = small + 1 if abs(term) < NEGLIGIBLE * abs(total) or (term == 0 and k > low + 16) else 0
        if small == 3:
            return total + arb(0, (NEGLIGIBLE * abs(total) * _FAR).upper())
        if not meter.allows() or not total.is_finite():
            return NAN
    return total + _rest(body, low)


def _rest(body: Body, low: int) -> arb:
    """The later terms, in blocks that grow by a tenth. That is accurate only if they fall like a power."""
    first, second, third = (abs(body(arb(low + times * _SERIES_TERMS))) for times in (1, 2, 4))
    if not (third <= second < first and abs(body(arb(low + _SERIES_TERMS + 2))) < first):
        return NAN
    rest, done = arb(0), _SERIES_TERMS
    for _block in range(_SERIES_TERMS // 2):
        half = done // 20
        rest += half * (body(arb(low + done + half - 1)) + body(arb(low + done + half)))
        done += 2 * half
    error = abs(rest) / 50 if first * third > 0.95 * second * second else _SERIES_TERMS * first
    return rest + arb(0, (error + first + 20 * done * abs(body(arb(low + done)))).upper())


# Each takes the body as a function of the bound variable, the values of the first and last limits (NaN if there are
# none), and the meter. A body that is a formula gives margins, and so must an estimate of a formula.
# A binder that is not listed has no value.
ESTIMATES: dict[str, Callable[[Body, arb, arb, Meter], Any]] = {
    "sum": _finite(operator.add, 0),
    "prod": _finite(operator.mul, 1),
    "series": _series,
    "converges": _convergence,
    **calculus.ESTIMATES,
}
