"""Moves a counterexample to the simplest point nearby that is still one."""

import math
from collections.abc import Callable, Iterator
from itertools import islice

from checkers.language.codec import encode
from checkers.language.terms import ZERO
from checkers.numeric import candidates
from checkers.numeric.evaluate import whole
from checkers.numeric.space import Extent, Place, Point, Space

Move = Callable[[Place], Point | None]

_SHORT = 5


def polished(space: Space, point: Point, fails: Callable[[Point], bool]) -> Point:
    for _ in range(min(2, len(point))):
        for position in range(len(point)):
            within, move = space.range(point[:position]), _mover(space, point, position, fails)
            if not within.solutions:
                simplify = _least_integer if within.is_integer else _simplest_real
                point = simplify(within, point[position], move) or point
    return point


def _mover(space: Space, point: Point, position: int, fails: Callable[[Point], bool]) -> Move:
    """Changes one variable. The later ones stay if they can, and else keep their place in their ranges."""
    coordinates = space.coordinates(point)

    def move(place: Place) -> Point | None:
        def choose(within: Extent, earlier: Point) -> Place:
            i = len(earlier)
            if i <= position:
                return point[i] if i < position else place
            is_free = not within.solutions and not (point[i].exact or ZERO).free
            return point[i] if is_free and within.admits(point[i].value) else within.at(coordinates[i])

        trial = space.point(choose)
        return trial if fails(trial) else None

    return move


def _least_integer(within: Extent, place: Place, move: Move) -> Point | None:
    """Bisect towards 0, or the end of the range that lies before it."""
    x, best = place.value, None
    good = whole(x)
    bad = whole(next((end.value for end in (within.low, within.high) if end and end.value * x > 0), x * 0))
    if good is None or bad is None:
        return None
    if first := move(Place.at(bad)):
        return first
    while abs(good - bad) > 1:
        middle = math.isqrt(good * (bad + 1)) if 0 <= 4 * bad < good else (good + bad) // 2
        trial = move(Place.at(middle))
        best, good, bad = (trial, middle, bad) if trial else (best, good, middle)
    return best


def _simplest_real(within: Extent, place: Place, move: Move) -> Point | None:
    def simpler() -> Iterator[Place]:
        yield from (p for p in islice(candidates.in_order(within, [], list), 12) if p.exact and p.exact.op == "num")
        yield from candidates.round_numbers(within, place.value)
        yield from candidates.roundings(place.value)

    # A value given by other variables is worth replacing even by a rational of some length.
    length = math.inf if place.exact is None else len(encode(place.exact)) + 8 * bool(place.exact.free)
    if length <= _SHORT:
        return None
    shorter = (p for p in simpler() if len(encode(p.exact or ZERO)) < length and within.admits(p.value))
    return next(filter(None, map(move, shorter)), None)
