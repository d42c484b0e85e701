"""A picture of one inequality along one variable. It is an illustration: nothing is concluded from it."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from operator import itemgetter, sub, truediv
from typing import NamedTuple

from flint import arb, ctx

from checkers.kernel.certificate import Goal
from checkers.kernel.lowering import lower
from checkers.language.printer import show
from checkers.language.terms import ZERO, Term, conj, subterms, variables
from checkers.numeric.candidates import simple_points
from checkers.numeric.evaluate import PRECISION, Meter, Program, ball
from checkers.numeric.solve import solve
from checkers.numeric.space import Space, Witness
from checkers.results import Curve, Figure

_POINTS, _FEWEST_POINTS = 61, 4
_WORK = 40_000  # operations for one picture; counted rather than timed, so that every run draws the same
_MAX_VARIABLES = 4
_TRIES_PER_VARIABLE = 12
_LEAST_ACCURACY = 1e-7  # a ball's radius over its size
_LONGEST_LABEL = 48
_NEGLIGIBLE = 1e-9
_TINY, _LARGEST_END = 1e-290, 1e100
_VISIBLE_GAP = 0.03  # of the picture's height
_WIDE = 50  # a ratio of largest to smallest that calls for a log scale
_LADDER = {0.0, 0.5, 2.0, *(sign * 4.0**k for k in range(-4, 13) for sign in (-1, 1))}


class _NoPicture(Exception):
    """It would cost more than it is worth, or lies beyond floating point."""


@lru_cache(maxsize=1 << 10)
def _decimal(x: float) -> arb:
    return ball(Fraction(f"{x:.9g}"))


class _Slice:
    """The hypotheses and the sides as functions of one variable, with the others held at a point."""

    def __init__(
        self, hypotheses: Sequence[Term], sides: Sequence[Term], variable: Term, point: Witness, meter: Meter
    ) -> None:
        self.variable, self.point, self.meter = variable, point, meter
        self.others = [v for v in point if v != variable]
        self.start, *self.held = Program([lower(point[v]) for v in (variable, *self.others)], [], meter)([])
        self.due = [h for h in hypotheses if variable in h.free]
        inputs = [variable, *self.others]
        self.hypotheses, self.sides = (Program(terms, inputs, meter) for terms in ([conj(*self.due)], sides))

    def bounds(self) -> list[float]:
        ends = [root.value for h in self.due for root in solve(h, self.variable)]
        return [x for x in map(_float, Program(ends, self.others, self.meter)(self.held)) if abs(x) < _LARGEST_END]

    def value(self, x: float) -> arb:
        return arb(round(x)) if self.variable.op == "int" else _decimal(x)

    def margin(self, x: arb) -> float:
        """Of the hypotheses."""
        if not self.meter.allows():
            raise _NoPicture
        return float(self.hypotheses([x, *self.held])[0])

    def sample(self, x: arb) -> "_Sample | None":
        if self.margin(x) < 0:
            return None
        found = _Sample(*map(_float, (x, *self.sides([x, *self.held]))))
        return found if all(map(math.isfinite, found)) else None


class _Sample(NamedTuple):
    x: float
    left: float
    right: float

    @property
    def relative_gap(self) -> float:
        return abs(self.right - self.left) / max(abs(self.left), abs(self.right), _TINY)


def figure(goal: Goal, sides: tuple[Term, Term], witness: Mapping[Term, Term] | None) -> Figure | None:
    """Both sides of the goal's claim, with the counterexample or the tightest point; None if that says nothing."""
    left, right = map(lower, sides)
    bends = {v: _bends(v, left, right) for v in variables(left, right)}
    everything = tuple(variables(*goal.terms, left, right))
    if len(everything) > _MAX_VARIABLES or (not witness and (goal.claim.op == "eq" or _is_sign(left, right))):
        return None
    meter, drawn = Meter(_WORK, _WORK / _POINTS), []
    for variable in sorted(filter(bends.get, bends), key=lambda v: -bends[v])[:2]:
        with suppress(_NoPicture), ctx.workprec(PRECISION):
            found = _stretch(goal.hypotheses, everything, variable, tuple(witness.items()) if witness else ())
            if not found:
                continue
            point, low, high = found
            along = _Slice(goal.hypotheses, (left, right), variable, point, meter)
            samples, mark = _sweep(along, low, high, _has_steps(variable, left, right), bool(witness))
            held = ", ".join(f"{v} = {point[v]}" for v in everything if v != variable)
            if picture := _draw(sides, goal.claim.args == (right, left), variable.value, samples, mark, held):
                drawn.append((0 if witness else round(min(s.relative_gap for s in samples), 2), picture))
    # The variable along which the sides come closest tells most.
    return min(drawn, key=lambda pair: pair[0])[1] if drawn else None


def _is_sign(*sides: Term) -> bool:
    """Whether the claim only gives the sign of a product or the like."""
    return ZERO in sides and any(side.op in ("mul", "div", "pow", "exp", "abs") for side in sides)


def _bends(variable: Term, *sides: Term) -> int:
    """How many operations make the sides other than linear in the variable."""

    def bends(term: Term) -> bool:
        inside = [variable in arg.free for arg in term.args]
        if term.op in ("mul", "div"):
            return inside[1] and (inside[0] or term.op == "div")
        return any(inside) and term.op not in ("add", "sub", "neg")

    return sum(map(bends, subterms(*sides)))


def _has_steps(variable: Term, *sides: Term) -> bool:
    return variable.op == "int" and any(t.op == "floor" and variable in t.free for t in subterms(*sides))


def _float(value: arb) -> float:
    """The nearest float; not a number where the value is not known to several digits or is out of range."""
    x = float(value)
    is_known = value.is_zero() or (_TINY < abs(x) < math.inf and value.rad() < abs(x) * _LEAST_ACCURACY)
    return x if is_known else math.nan


@lru_cache(maxsize=1 << 8)  # many steps share their hypotheses
def _stretch(
    hypotheses: tuple[Term, ...], unknowns: tuple[Term, ...], variable: Term, witness: tuple[tuple[Term, Term], ...]
) -> tuple[Witness, float, float] | None:
    """The witness or else a plain point, and an interval around it along which there is room to draw."""
    meter, room = Meter(_WORK, _WORK / _POINTS), (_FEWEST_POINTS - 1) * (variable.op == "int")
    with suppress(_NoPicture):
        for point in [dict(witness)] if witness else _plain_points(hypotheses, unknowns, meter):
            if point.keys() >= set(unknowns):
                low, high = _range(_Slice(hypotheses, (), variable, point, meter), bool(witness))
                if high - low > room:
                    return point, low, high
    return None


def _plain_points(hypotheses: tuple[Term, ...], unknowns: tuple[Term, ...], meter: Meter) -> Iterator[Witness]:
    """Simple points that satisfy the hypotheses. Those with a zero come last, since it tends to hide a term."""
    space = Space(unknowns, hypotheses, meter)
    margin = Program([conj(*hypotheses)], space.order, meter)
    tried = islice(simple_points(space, list), _TRIES_PER_VARIABLE * len(unknowns))
    later = []
    for point in (point for point in tried if margin([place.value for place in point])[0] > 0):
        if zeros := sum(not place.value > 0 for place in point):
            later.append((zeros, point))
        else:
            yield from filter(None, [space.witness(point)])
    yield from filter(None, (space.witness(point) for _, point in sorted(later, key=itemgetter(0))))


def _range(along: _Slice, is_witness: bool) -> tuple[float, float]:
    """The admissible interval around the variable's value, with an unbounded end cut off."""
    start, bounds = _float(along.start), along.bounds()
    if not abs(start) < _LARGEST_END:
        raise _NoPicture

    def allows(x: float) -> bool:
        return along.margin(along.value(x)) > 0

    def end(direction: int) -> float:
        inside = start
        for outside in sorted({*_LADDER, *bounds}, key=lambda x: direction * x):
            if direction * (outside - inside) <= 0:
                continue
            if not allows(outside):
                for _ in range(10):
                    middle = (inside + outside) / 2
                    inside, outside = (middle, outside) if allows(middle) else (inside, middle)
                # An open end stays open: its sample is dropped, rather than drawn next to a pole.
                return outside if outside in (0, *bounds) else inside
            inside = outside
        return direction * math.inf

    low, high = end(-1), end(1)
    size = max((abs(x) for x in (low, high) if math.isfinite(x)), default=0)
    reach = max(24 if along.variable.op == "int" else 6 if low >= 0 else 3, 8 * size, 3 * abs(start) * is_witness)
    return max(low, -reach), min(high, reach)


def _sweep(
    along: _Slice, low: float, high: float, has_steps: bool, is_witness: bool
) -> tuple[list[_Sample], _Sample | None]:
    """The sides along the variable's range, and at the witness."""

    def across(low: float, high: float) -> list[_Sample]:
        shares = [i / (_POINTS - 1) for i in range(_POINTS)]
        grid = [
            low * (high / low) ** s if _is_wide(low, high, 1) and high - low > _POINTS else low + (high - low) * s
            for s in shares
        ]
        places = dict.fromkeys(map(round, grid)) if along.variable.op == "int" else grid
        return [found for x in places if (found := along.sample(along.value(x)))]

    if has_steps:
        # Skipping integers would draw a pattern that the rounding does not have.
        low = max(low, _float(along.start) - _POINTS // 2)
        high = min(high, low + _POINTS - 1)
    samples = across(low, high)
    if 1 < len(samples) < _POINTS // 3:
        # Most of the range may have been beyond floating point.
        samples = across(samples[0].x, samples[-1].x)
    mark = along.sample(along.start) if is_witness else None
    if is_witness and mark is None:
        raise _NoPicture
    if mark and samples and sum((s.left < s.right) == (mark.left < mark.right) for s in samples) <= 2:
        # The claim fails on a sliver of the range, so look closely.
        near = [s.x for s in sorted([mark, *samples], key=lambda s: abs(s.x - mark.x))[:5]]
        samples = across(min(near), max(near))
    return sorted({s.x: s for s in (*samples, mark) if s}.values()), mark


def _is_wide(low: float, high: float, least: float) -> bool:
    return low >= least and high > _WIDE * low


def _draw(
    sides: tuple[Term, Term], is_reversed: bool, name: str, samples: list[_Sample], witness: _Sample | None, held: str
) -> Figure | None:
    """`is_reversed` says that the claim has its larger side on the left."""
    if (
        len(samples) < _FEWEST_POINTS
        or len({s[1:] for s in samples}) == 1
        or all(s.relative_gap < _NEGLIGIBLE for s in samples)
    ):
        return None
    values = [y for s in samples for y in s[1:]]
    log_y = _is_wide(min(values), max(values), _TINY)
    scale = math.log if log_y else float
    height = scale(max(values)) - scale(min(values))

    def gap(s: _Sample) -> float:
        return float(f"{abs(scale(s.right) - scale(s.left)) / height:.6g}")

    heights: dict[str, Callable[[_Sample], float]]
    if max(map(gap, samples)) > _VISIBLE_GAP:
        title, y_label = "Both sides", "value"
        heights = {_label(sides[0], "left side"): lambda s: s.left, _label(sides[1], "right side"): lambda s: s.right}
    else:
        # Sides that would be drawn on top of each other say less than their ratio or difference.
        title, y_label, sign = ("The ratio", "ratio", "/") if log_y else ("The margin", "margin", "−")
        compare, order = truediv if log_y else sub, 1 if is_reversed else -1
        heights = {f" {sign} ".join(("left side", "right side")[::order]): lambda s: compare(*s[1:][::order])}
    mark = witness or min(samples, key=gap)
    remark = f"{'counterexample' if witness else 'tightest point shown'}, {name} = {mark.x:.5g}"
    return Figure(
        f"{title} as {name} varies",
        name,
        y_label,
        tuple(Curve(label, tuple(_rounded(s.x, y(s)) for s in samples)) for label, y in heights.items()),
        ((remark, *_rounded(mark.x, next(iter(heights.values()))(mark))),),
        log_x=_is_wide(samples[0].x, samples[-1].x, 1) and samples[-1].x > _POINTS,
        log_y=log_y and len(heights) == 2,
        caption=f"There the sides are {mark.left:.6g} and {mark.right:.6g}."
        + (f" Held fixed: {held}." if held else ""),
    )


def _label(side: Term, otherwise: str) -> str:
    text = show(side)
    return text if len(text) <= _LONGEST_LABEL else otherwise


def _rounded(x: float, y: float) -> tuple[float, float]:
    return float(f"{x:.6g}"), float(f"{y:.6g}")
