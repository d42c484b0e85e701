"""The points that satisfy some constraints, built one variable at a time, each within bounds set by earlier ones."""

import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

from flint import arb, fmpq

from checkers.kernel.canonical import canonical
from checkers.kernel.evaluate import Evaluator
from checkers.kernel.intervals import Undecided
from checkers.kernel.lowering import lower
from checkers.language.numbers import from_flint
from checkers.language.terms import Term, call, num, substitute
from checkers.numeric.evaluate import Meter, Program
from checkers.numeric.operations import MAX_BITS, ball, fraction, whole
from checkers.numeric.roots import Root
from checkers.numeric.solve import solve

Witness = dict[Term, Term]

# A coordinate beyond this means the end point itself.
EDGE = 80.0
_MAX_IMPLIED = 6


class Place(NamedTuple):
    """A variable's value. `exact` may mention earlier variables; without it, the value is the ball's centre."""

    value: arb
    exact: Term | None = None

    @staticmethod
    def at(value: Fraction | int) -> "Place":
        return Place(ball(value), num(value))


Point = list[Place]


class Extent(NamedTuple):
    """Where one variable may lie, given the earlier ones. If there are `solutions` it must be one of them."""

    is_integer: bool
    low: Place | None
    high: Place | None
    open_low: bool
    open_high: bool
    solutions: list[Place]

    def admits(self, x: arb) -> bool:
        above = self.low is None or (x > self.low.value if self.open_low else not x < self.low.value)
        return above and (self.high is None or (x < self.high.value if self.open_high else not x > self.high.value))

    def at(self, u: float) -> Place:
        """The place with the coordinate u, which runs over all reals and is logarithmic near each end."""
        low, high = self.low, self.high
        if self.solutions:
            return self.solutions[-1 if u < 0 else 0]
        if low and u <= -EDGE and not self.open_low:
            return low
        if high and u >= EDGE and not self.open_high:
            return high
        if low and high:
            x = low.value + (high.value - low.value) / (1 + arb(-u).exp())
        else:
            x = low.value + arb(u).exp() if low else high.value - arb(-u).exp() if high else arb(u).sinh()
        return Place((x + 0.5).mid().floor().mid() if self.is_integer else x.mid())

    def coordinate(self, x: arb) -> float:
        if self.solutions:
            return 1.0 if x.overlaps(self.solutions[0].value) else -1.0
        if not (self.low or self.high):
            return float(x.asinh())
        above, below = x - self.low.value if self.low else arb(1), self.high.value - x if self.high else arb(1)
        if above > 0 and below > 0:
            return float((above / below).log())
        return math.copysign(3.0 if self.is_integer else EDGE, 1 if above > 0 else -1)


class Space:
    def __init__(self, unknowns: Sequence[Term], constraints: Iterable[Term], meter: Meter) -> None:
        plan = _plan(list(unknowns), list(constraints), meter)
        self.order = [v for v, _ in plan]
        self.roots = [found for _, found in plan]
        self.programs = [
            Program([t for root in found for t in root[:2]], self.order[:i], meter) for i, (_, found) in enumerate(plan)
        ]
        self.meter = meter
        self.fixed = [
            None if any(r.value.free or r.slope.free for r in found) else self._range(i, [])
            for i, found in enumerate(self.roots)
        ]

    def range(self, earlier: Point) -> Extent:
        self.meter.count += 8
        return self.fixed[len(earlier)] or self._range(len(earlier), earlier)

    def point(self, choose: Callable[[Extent, Point], Place]) -> Point:
        point: Point = []
        for _ in self.order:
            point.append(choose(self.range(point), point))
        return point

    def at(self, coordinates: Sequence[float]) -> Point:
        return self.point(lambda within, earlier: within.at(coordinates[len(earlier)]))

    def coordinates(self, point: Point) -> list[float]:
        return [self.range(point[:i]).coordinate(place.value) for i, place in enumerate(point)]

    def witness(self, point: Point) -> Witness | None:
        """The exact values, or a power nearby for one that is too long to write down."""
        witness: Witness = {}
        for v, place in zip(self.order, point, strict=True):
            if place.exact is not None:
                witness[v] = closed_value(substitute(place.exact, witness))
            elif (value := fraction(place.value)) is not None:
                witness[v] = num(value)
            elif (scale := whole(abs(place.value).log())) is not None:
                size = call("exp", scale) if v.op == "real" else call("pow", 2, scale * 10 // 7)
                witness[v] = size if place.value > 0 else -size
            else:
                return None
        return witness

    def _range(self, position: int, earlier: Point) -> Extent:
        values = self.programs[position]([place.value for place in earlier])
        self.meter.count += 4 * len(values)
        is_integer = self.order[position].op == "int"
        ends: dict[int, tuple[Place | None, bool]] = {1: (None, False), -1: (None, False)}
        solutions = []
        for root, value, slope in zip(self.roots[position], values[::2], values[1::2], strict=True):
            if not value.is_finite():
                continue
            side, place, is_open = (slope > 0) - (slope < 0), Place(value, root.value), root.relation == "lt"
            if root.relation == "eq":
                solutions.append(_last_integer(value, 1, False) if is_integer else place)
            elif side:
                place, is_open = (_last_integer(value, side, is_open), False) if is_integer else (place, is_open)
                known = ends[side][0]
                room = side * (known.value - place.value) if known else arb(1)
                if room > 0 or (is_open and not room < 0):
                    ends[side] = place, is_open
        (low, open_low), (high, open_high) = ends[-1], ends[1]
        return Extent(is_integer, low, high, open_low, open_high, solutions)


def _last_integer(bound: arb, side: int, is_open: bool) -> Place:
    n = whole(-side * bound, -side) if is_open else whole(side * bound, side)
    return Place(bound.mid()) if n is None else Place.at(n - side * is_open)


def closed_value(term: Term) -> Term:
    """A term without variables, as a rational if it is one."""
    term = lower(term)
    try:
        value = term.op != "num" and Evaluator({}).value(term)
    except Undecided:
        return term
    if isinstance(value, fmpq) and value.height_bits() <= MAX_BITS:
        return num(from_flint(value))
    return min(term, canonical(term), key=lambda t: len(str(t))) if value else term


def _plan(left: list[Term], constraints: list[Term], meter: Meter) -> list[tuple[Term, list[Root]]]:
    """Choose the last variable first: the one for which its constraints are best solved."""

    def awkwardness(v: Term) -> tuple[object, ...]:
        shared = [c for c in constraints if v in c.free and len(c.free) > 1]
        unsolved = sum(not solve(c, v) for c in shared)
        equations = sum(c.op == "eq" and bool(solve(c, v)) for c in shared)
        meter.count += 3 + 3 * len(shared)
        return v.op == "int" or equations != 1, unsolved, v.op == "int", sum(v not in c.args for c in shared)

    plan = []
    while left:
        v = min(reversed(left), key=awkwardness)
        left.remove(v)
        own = [c for c in constraints if v in c.free]
        found = [root for c in own for root in solve(c, v)]
        constraints = [c for c in constraints if v not in c.free] + _implied(v, own, found)
        plan.append((v, found))
        meter.count += 30 * len(own)
    return plan[::-1]


def _implied(v: Term, own: list[Term], found: list[Root]) -> list[Term]:
    """What the earlier variables must satisfy if this one is to have room."""
    if len(solutions := [root for root in found if root.relation == "eq"]) == 1:
        return [lower(substitute(c, {v: solutions[0].value})) for c in own if c.op != "eq" or not solve(c, v)]
    bounds = [root for root in found if root.slope.op == "num" and root.relation != "eq"]
    return [
        call("lt" if "lt" in (low.relation, high.relation) else "le", low.value, high.value)
        for low in bounds
        for high in bounds
        if low.slope.value < 0 < high.slope.value and (low.value.free or high.value.free)
    ][:_MAX_IMPLIED]
