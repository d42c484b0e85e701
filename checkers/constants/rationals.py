"""Picks rationals that are easy to read."""

import math
from fractions import Fraction

from checkers.numeric.candidates import simplest


def between(a: Fraction, b: Fraction) -> Fraction:
    """The simplest rational strictly between two different ones."""
    return simplest(min(a, b), max(a, b))


def near(value: float | Fraction, tolerance: float) -> Fraction:
    """The simplest rational within a relative tolerance or, of several integers, the roundest."""
    exact = Fraction(value)
    if not exact:
        return exact
    room = abs(exact) * Fraction(tolerance)
    for places in range(int(math.log10(math.ceil(abs(exact)))), -1, -1):
        if abs((rounded := round(exact, -places)) - exact) <= room:
            return rounded
    return simplest(exact - room, exact + room)


def power_of_ten(value: Fraction) -> Fraction:
    """About the greatest one that is at most a positive value."""
    return Fraction(10) ** math.floor(math.log10(value.numerator) - math.log10(value.denominator))


def height(value: Fraction) -> int:
    """About one rational of this height lies within a relative distance 1/height of any number."""
    return abs(value.numerator) * value.denominator
