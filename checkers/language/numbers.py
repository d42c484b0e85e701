"""Exact rationals as text. FLINT converts, because Python refuses integers of more than 4300 digits."""

from fractions import Fraction

from flint import fmpq


def to_flint(value: Fraction | int) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def from_flint(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def rational_text(value: Fraction | int) -> str:
    return str(to_flint(value))


def read_rational(text: str) -> Fraction:
    """The inverse of `rational_text`."""
    return from_flint(fmpq(text))
