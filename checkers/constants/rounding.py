"""Turns the tuner's floats into integers and simple rationals, one at a time, and retunes the rest after each."""

import math
from collections.abc import Sequence
from fractions import Fraction

from checkers.constants.model import Numbers
from checkers.constants.rationals import between, height, near
from checkers.constants.tuning import Tuner

LOSS = 0.002  # the share of the target that simple values may cost
_TOLERANCES = (5e-2, 1e-2, 2e-3, 3e-4, 3e-5, 1e-6, 1e-7)
_LARGE = 50  # for an integer beyond this, the choice of neighbour hardly matters


def with_integers(tuner: Tuner, values: Numbers, integers: Sequence[str]) -> Numbers | None:
    """Each integer takes the better of its two neighbours, the smallest first. The target comes last."""
    for name in sorted(integers, key=lambda name: (name == tuner.target, abs(values[name]))):
        found = []
        for whole in _neighbours(values[name], tuner.direction * (name == tuner.target)):
            if tuner.axes[name].allows(whole) and (retuned := tuner.best({**values, name: whole})):
                found.append(retuned)
                if abs(whole) > _LARGE or tuner.score(retuned) > tuner.score(values) - LOSS / 10:
                    break
        if not found:
            return None
        values = max(found, key=tuner.score)
    return values


def _neighbours(value: float | Fraction, direction: int) -> list[Fraction]:
    """Nearest first, or in the order of merit for the target, which safety may have kept from its best."""
    low = math.floor(value)
    if direction:
        return sorted(map(Fraction, range(low - 1, low + 3)), key=lambda whole: -direction * whole)
    return sorted(map(Fraction, (low, low + 1)), key=lambda whole: abs(whole - Fraction(value)))


def with_rationals(tuner: Tuner, values: Numbers) -> dict[str, Fraction] | None:
    """Each takes the simplest value nearby that costs no more than its share of the loss."""
    names = sorted((name for name, x in values.items() if isinstance(x, float)), key=lambda name: name == tuner.target)
    optimum = tuner.score(values)
    for count, name in enumerate(names, 1):
        floor, axis = optimum - LOSS * count / len(names), tuner.axes[name]
        tries = ({**values, name: x} for x in _simple_values(values[name], axis.start) if axis.allows(x))
        if not (retuned := next(filter(None, (tuner.best(trial, floor) for trial in tries)), None)):
            return None
        values = retuned
    return {name: Fraction(x) for name, x in values.items()}


def _simple_values(value: float | Fraction, start: Fraction) -> list[Fraction]:
    """The starting value if it is near, and then the simplest first."""
    exact = Fraction(value)
    if abs(exact) < (abs(start) or 1) * _TOLERANCES[-1] ** 2:
        return [Fraction(0), exact]
    found = [near(exact, tolerance) for tolerance in _TOLERANCES]
    found += [between(exact, exact * Fraction(1 + side * tolerance)) for tolerance in _TOLERANCES for side in (-1, 1)]
    kept = [start] if abs(start - exact) <= abs(exact) * _TOLERANCES[0] else []
    return list(dict.fromkeys(kept + sorted(found, key=height)))
