"""Coordinates for the points that satisfy some hypotheses, measured from the ends of each variable's range.

A point that is kept in coordinates moves with the constants: the left end of p >= 2*c stays the left end.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from flint import arb

from checkers.kernel.lowering import is_integer
from checkers.language.terms import Term, conj, conjuncts, le
from checkers.numeric.evaluate import Meter, Program
from checkers.numeric.operations import NAN, whole
from checkers.numeric.roots import linear_parts

# A coordinate runs from -inf at the lower end to +inf at the upper. Where there is no end, it stops here.
FARTHEST = 21.0
_INSIDE = arb(2) ** -70  # how far, relatively, a point keeps from an end that is excluded


@dataclass(frozen=True)
class _Bound:
    """The hypothesis slope*variable + rest >= 0."""

    program: Program  # computes slope and rest
    is_strict: bool
    moves: bool  # with the constants
    is_whole: bool


class Chart:
    """Each variable's range follows from the constants and the variables before it.

    `others` joins the hypotheses that do not solve for their last variable.
    """

    def __init__(self, hypotheses: Sequence[Term], constants: Sequence[Term], order: Sequence[Term], meter: Meter):
        self.order = order
        self.bounds: list[list[_Bound]] = [[] for _ in order]
        others = []
        for hypothesis in conjuncts(*map(_two_sided, hypotheses)):
            place = max((i for i, v in enumerate(order) if v in hypothesis.free), default=None)
            parts = None
            if place is not None and hypothesis.op in ("lt", "le"):
                parts = linear_parts(hypothesis.args[1] - hypothesis.args[0], order[place])
            if place is None or parts is None:
                others.append(hypothesis)
                continue
            program = Program(parts, [*constants, *order[:place]], meter)
            moves, is_whole = not hypothesis.free.isdisjoint(constants), all(map(is_integer, hypothesis.args))
            self.bounds[place].append(_Bound(program, hypothesis.op == "lt", moves, is_whole))
        self.others = conj(*others)

    def point(self, constants: Sequence[arb], coordinates: Sequence[float], smooth: bool = False) -> list[arb] | None:
        """The constants and then the variables, or None if a range is empty.

        A `smooth` point has no jumps as the constants move: it exists where a range is empty, and may not be whole.
        """
        values = list(constants)
        for place, coordinate in enumerate(coordinates):
            low, high = self._ends(place, values, smooth)
            if low is not None and high is not None and low > high and not smooth:
                return None
            values.append(_placed(low, high, coordinate, self.order[place].op == "int"))
        return values

    def coordinates(self, constants: Sequence[arb], point: Sequence[arb]) -> tuple[float, ...]:
        """The inverse of `point`."""
        found = []
        for place, x in enumerate(point):
            low, high = self._ends(place, [*constants, *point[:place]], smooth=False)
            above, below = (1.0 if d is None else float(d) for d in (_less(x, low), _less(high, x)))
            if low is None and high is None:
                found.append(math.asinh(float(x)))
            else:
                found.append(math.log(above) - math.log(below) if min(above, below) > 0 else (above - below) * math.inf)
        return tuple(x if x == x else 0.0 for x in found)

    def _ends(self, place: int, values: Sequence[arb], smooth: bool) -> tuple[arb | None, arb | None]:
        ends: dict[int, arb] = {}
        for bound in self.bounds[place]:
            slope, rest = bound.program(values)
            side = 1 if slope > 0 else -1 if slope < 0 else 0
            if not side:
                if rest < 0 and not smooth:
                    return arb(1), arb(0)
                continue
            end = -rest / slope
            if self.order[place].op == "int" and not (smooth and bound.moves):
                inner = whole(side * end, side) if bound.is_strict else whole(-side * end, -side)
                end = NAN if inner is None else arb(inner + side * bound.is_strict)
            elif bound.is_strict and bound.is_whole:
                end += 1 / slope
            elif bound.is_strict:
                end += side * _INSIDE * (1 if end == 0 else abs(end))
            if side not in ends or side * end > side * ends[side]:
                ends[side] = end
        return ends.get(1), ends.get(-1)


def _less(a: arb | None, b: arb | None) -> arb | None:
    return None if a is None or b is None else a - b


def _placed(low: arb | None, high: arb | None, coordinate: float, is_whole: bool) -> arb:
    def step(size: arb) -> arb:
        return (size + 0.5).mid().floor() if is_whole else size

    if low is not None and high is not None:
        share = step((high - low) * (1 / (1 + math.exp(min(abs(coordinate), 700)))) * math.isfinite(coordinate))
        return low + share if coordinate < 0 else high - share
    if low is not None:
        return low + step(arb(math.exp(min(coordinate, FARTHEST))))
    if high is not None:
        return high - step(arb(math.exp(min(-coordinate, FARTHEST))))
    return step(arb(math.sinh(max(-FARTHEST, min(coordinate, FARTHEST)))))


def _two_sided(hypothesis: Term) -> Term:
    if hypothesis.op != "eq":
        return hypothesis
    return conj(le(*hypothesis.args), le(*reversed(hypothesis.args)))
