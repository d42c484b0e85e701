"""A formula's margin is a float: positive where it holds, +-TIE where balls cannot tell its sides apart, else NaN."""

import math

from flint import arb

TIE = 1e-300
_OPPOSITE_SIGNS = 50.0
_ZERO = arb(0)  # comparing with Python's 0 would convert it each time


def margin(op: str, relative: bool, a: arb, b: arb) -> float:
    """From the ratio of the sides if `relative`, else from their difference."""
    gap = b - a
    if not gap.is_finite():
        return math.nan
    holds = gap > _ZERO
    if not (holds or gap < _ZERO):
        return -TIE if op == "lt" else TIE
    if relative and a * b > _ZERO:
        size = float((abs(gap) / (abs(a) if holds == (a > _ZERO) else abs(b))).mid().log1p())
    else:
        size = float(abs(gap).mid().log1p()) + (_OPPOSITE_SIGNS if relative and not (a.is_zero() or b.is_zero()) else 0)
    size = max(size, 2 * TIE)
    return size if holds and op != "eq" else -size


def both(a: float, b: float) -> float:
    if a != a or b != b:
        return a if a < 0 else b if b < 0 else math.nan
    return min(a, b)


def either(a: float, b: float) -> float:
    return -both(-a, -b)
