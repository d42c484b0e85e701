"""A picture of one inequality along one variable. It is an illustration: nothing is concluded from it."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import count, pairwise
from operator import sub, truediv
from typing import NamedTuple, Self

from flint import ctx, fmpq

from checkers.kernel.certificate import Goal
from checkers.kernel.evaluate import Evaluator, add
from checkers.kernel.intervals import Undecided, Value, span
from checkers.kernel.lowering import lower
from checkers.language.numbers import to_flint
from checkers.language.printer import show
from checkers.language.terms import ZERO, Term, conj, subterms, variables
from checkers.results import Curve, Figure

_POINTS = 61
_WORK = 6000  # operations for one picture; counted rather than timed, so that every run draws the same
_BITS = 96
_MAX_VARIABLES = 4
_MAX_COUNT = 1 << 13  # factorials and binomials of more than this are slow
_MAX_EXACT_POWER = 64
_LONGEST_LABEL = 48
_NEGLIGIBLE = 1e-9
_TINY, _LARGEST_END = 1e-290, 1e100
_VISIBLE_GAP = 0.03  # of the picture's height
_WIDE = 50  # a ratio of largest to smallest that calls for a log scale
_LADDER = sorted({s * Fraction(4) ** k for k in range(-4, 13) for s in (-1, 0, 1)} | {Fraction(1, 2), Fraction(2)})

Point = dict[Term, Value]


class _OutOfWork(Exception):
    """The picture would cost more than it is worth."""


class _Metered(Evaluator):
    """Shares one allowance of work with every evaluator that is made from it."""

    allowance: Iterator[int]

    def with_values(self, values: Mapping[Term, Value]) -> Self:
        child = super().with_values(values)
        child.allowance = self.allowance
        return child

    def compute(self, term: Term) -> Value:
        if next(self.allowance, None) is None:
            raise _OutOfWork
        if term.op in ("factorial", "binomial") and abs(_float(self.value(term.args[0]))) > _MAX_COUNT:
            raise Undecided
        if term.op == "pow" and abs(_float(self.value(term.args[1]))) > _MAX_EXACT_POWER:
            # An enclosure serves as well as an exact power of a million bits.
            base = self.value(term.args[0])
            return Evaluator({term.args[0]: span(base), term.args[1]: self.value(term.args[1])}).compute(term)
        return self.partial_sum(term) if term.op == "series" else super().compute(term)

    def atomic_truth(self, formula: Term) -> bool | None:
        # A series that diverges uses up the allowance instead.
        return formula.op == "converges" or super().atomic_truth(formula)

    def partial_sum(self, series: Term) -> Value:
        """The terms up to the first that no longer shows, which is near enough for a picture."""
        body, index, low = series.args
        total: Value = fmpq(0)
        for k in count(self.whole(self.value(low))):
            term = span(self.with_values({index: fmpq(k)}).value(body))
            total = span(add(total, term))
            if 0 < max(map(abs, term)) < min(map(abs, total)) * _NEGLIGIBLE:
                break
        return total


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
    everything = variables(*goal.terms, left, right)
    if len(everything) > _MAX_VARIABLES or (not witness and (goal.claim.op == "eq" or _is_sign(left, right))):
        return None
    origin = _Metered({})
    origin.allowance = iter(range(_WORK))
    drawn = []
    for variable in sorted(filter(bends.get, bends), key=lambda v: -bends[v])[:2]:
        others = [v for v in everything if v != variable]
        with suppress(_OutOfWork, Undecided), ctx.workprec(_BITS):
            if witness:
                point: Point | None = {v: origin.value(lower(witness[v])) for v in witness}
            else:
                point = _admissible(goal.hypotheses, origin, [*others, variable])
            if point is None or not point.keys() >= set(everything):
                continue
            samples, mark = _sweep(goal, (left, right), origin.with_values(point), variable, bool(witness))
            held = ", ".join(f"{v} = {witness[v] if witness else point[v]}" for v in others)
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


def _float(value: Value) -> float:
    """The nearest float; not a number where the value is not known to several digits or is out of range."""
    low, high = map(float, span(value))
    is_lost = abs(low) < _TINY and any(end != 0 for end in span(value))
    return low if math.isfinite(low) and math.isclose(low, high, rel_tol=1e-7) and not is_lost else math.nan


def _bounds(variable: Term, hypotheses: tuple[Term, ...], at: Evaluator) -> list[Fraction]:
    """Values that the hypotheses compare the variable with."""
    others = [b for h in hypotheses if len(h.args) == 2 for a, b in (h.args, h.args[::-1]) if a == variable]
    found = []
    for other in others:
        if variable not in other.free and other.free <= at.values.keys():
            value = at.value(other)
            if isinstance(value, fmpq):
                found.append(Fraction(int(value.p), int(value.q)))
            elif math.isfinite(near := _float(value)):
                found.append(Fraction(f"{near:.4g}"))
    return found


def _candidates(variable: Term, bounds: list[Fraction]) -> list[Fraction]:
    """Values to try, the plainest positive ones first."""
    values = [*_LADDER, *bounds, *(a + (b - a) / d for a, b in pairwise(sorted(bounds)) for d in (2, 4))]
    usable = {v for v in values if variable.op == "real" or v.denominator == 1}
    return sorted(usable, key=lambda v: (v < 0, v == 0, max(abs(v.numerator), v.denominator), -v))


def _admissible(hypotheses: tuple[Term, ...], at: Evaluator, names: list[Term]) -> Point | None:
    """A plain point that satisfies the hypotheses and leaves the last variable room to move."""
    variable, known = names[0], {*at.values, names[0]}
    due = conj(*(h for h in hypotheses if variable in h.free and h.free <= known))
    trials = (at.with_values({variable: to_flint(v)}) for v in _candidates(variable, _bounds(variable, hypotheses, at)))
    allowed = (trial for trial in trials if trial.truth(due))
    if len(names) == 1:
        first, second = next(allowed, None), next(allowed, None)
        return dict(first.values) if first and second else None
    return next((point for trial in allowed if (point := _admissible(hypotheses, trial, names[1:]))), None)


def _range(goal: Goal, at: Evaluator, variable: Term, is_witness: bool) -> tuple[float, float]:
    """The admissible interval around the variable's value, with an unbounded end cut off."""
    due = conj(*(h for h in goal.hypotheses if variable in h.free))
    start = _float(at.values[variable])
    if not abs(start) < _LARGEST_END:
        raise Undecided
    bounds = [float(b) for b in _bounds(variable, goal.hypotheses, at) if abs(b) < _LARGEST_END]

    def allows(x: float) -> bool:
        return bool(at.with_values({variable: _exact(x, variable)}).truth(due))

    def end(direction: int) -> float:
        inside = start
        for outside in sorted({*map(float, _LADDER), *bounds}, key=lambda x: direction * x):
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
    reach = max(24 if variable.op == "int" else 6 if low >= 0 else 3, 8 * size, 3 * abs(start) * is_witness)
    return max(low, -reach), min(high, reach)


def _exact(x: float, variable: Term) -> Value:
    return fmpq(round(x)) if variable.op == "int" else to_flint(Fraction(f"{x:.9g}"))


def _sweep(
    goal: Goal, sides: tuple[Term, Term], at: Evaluator, variable: Term, is_witness: bool
) -> tuple[list[_Sample], _Sample | None]:
    """The sides along the variable's range, and at the witness."""
    due = conj(*(h for h in goal.hypotheses if variable in h.free))

    def sample(value: Value) -> _Sample | None:
        here = at.with_values({variable: value})
        try:
            found = _Sample(_float(value), *(_float(here.value(side)) for side in sides))
        except Undecided:
            return None
        return found if all(map(math.isfinite, found)) and here.truth(due) is not False else None

    def across(low: float, high: float) -> list[_Sample]:
        shares = [i / (_POINTS - 1) for i in range(_POINTS)]
        grid = [
            low * (high / low) ** s if _is_wide(low, high, 1) and high - low > _POINTS else low + (high - low) * s
            for s in shares
        ]
        return [found for value in dict.fromkeys(_exact(x, variable) for x in grid) if (found := sample(value))]

    low, high = _range(goal, at, variable, is_witness)
    if variable.op == "int" and any(t.op == "floor" and variable in t.free for t in subterms(*sides)):
        # Skipping integers would draw a pattern that the rounding does not have.
        low = max(low, _float(at.values[variable]) - _POINTS // 2)
        high = min(high, low + _POINTS - 1)
    samples = across(low, high)
    if 1 < len(samples) < _POINTS // 3:
        # Most of the range may have been beyond floating point.
        samples = across(samples[0].x, samples[-1].x)
    mark = sample(at.values[variable]) if is_witness else None
    if is_witness and mark is None:
        raise Undecided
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
    if len(samples) < 4 or len({s[1:] for s in samples}) == 1 or all(s.relative_gap < _NEGLIGIBLE for s in samples):
        return None
    values = [y for s in samples for y in s[1:]]
    log_y = _is_wide(min(values), max(values), _TINY)
    scale = math.log if log_y else float

    def gap(s: _Sample) -> float:
        return float(f"{abs(scale(s.right) - scale(s.left)) / (scale(max(values)) - scale(min(values))):.6g}")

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
