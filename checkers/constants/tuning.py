"""Improves one constant in floating point: solves for the points known so far, then looks for worse points."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from checkers.constants.model import Constraint, Cut, Numbers, constraints
from checkers.proof.proof import Proof

_SAFETY = 1e-4  # the relative room left where a tie would fail, or be hard to prove
_SLOP = 1e-8  # the relative error allowed to the solver
_PULL = 1e-4  # towards the starting values, so that a constant that does not matter stays put
_RADIUS, _LEAST_RADIUS, _FARTHEST = 1.0, 1e-3, math.log(1e9)
_ROUNDS, _PATIENCE, _ITERATIONS = 150, 12, 120
_NEAR_ZERO = 1e-2  # of the starting value
_NUDGE, _UNDEFINED = 1e-7, -100.0


@dataclass
class Axis:
    """One constant's coordinate: its logarithm or, if it may be zero or negative, something like that on both sides."""

    start: Fraction
    low: Fraction | None
    high: Fraction | None

    def __post_init__(self) -> None:
        self.is_signed = self.start <= 0 or (self.low is not None and self.low < 0)
        self.unit = float(abs(self.start) or 1)
        self.low = None if self.low is None else min(self.low, self.start)
        self.high = None if self.high is None else max(self.high, self.start)

    def coordinate(self, value: float | Fraction) -> float:
        ratio = float(value) / self.unit
        return math.asinh(ratio) if self.is_signed else math.log(ratio) if ratio > 0 else -_FARTHEST

    def value(self, coordinate: float) -> float:
        return self.unit * (math.sinh(coordinate) if self.is_signed else math.exp(coordinate))

    def allows(self, value: Fraction) -> bool:
        return (self.low is None or self.low <= value) and (self.high is None or value <= self.high)

    def span(self, centre: float, radius: float) -> tuple[float, float]:
        low = -_FARTHEST if self.low is None else self.coordinate(self.low)
        high = _FARTHEST if self.high is None else self.coordinate(self.high)
        centre = max(low, min(centre, high))
        return max(low, centre - radius), min(high, centre + radius)


class Tuner:
    """In the values that it takes and returns, a float is free to move and a Fraction is not.

    `tick` is called often, and may raise to end the work.
    """

    def __init__(
        self,
        proof: Proof,
        start: Mapping[str, Fraction],
        free: Sequence[str],
        goal: tuple[str, int],
        tick: Callable[[], None],
    ) -> None:
        declared = proof.names.constants
        self.axes = {name: Axis(start[name], declared[name].low, declared[name].high) for name in free}
        (self.target, self.direction), self.tick = goal, tick
        self.constraints: list[Constraint] = []
        self.add(constraints(proof.steps.values()), start)
        self.cuts: list[Cut] = []
        self.extra_safety: dict[str, float] = {}  # by step
        self._is_careful = True
        self._holds: set[tuple[Constraint, tuple[object, ...]]] = set()

    def add(self, more: Iterable[Constraint], passing: Numbers) -> None:
        """What seems to fail at values that are known to pass is a fault of the approximation, and is left out."""
        known = {constraint.goal for constraint in self.constraints}
        new = (c for c in more if c.goal not in known and any(name in self.axes for name in c.names))
        self.constraints += [constraint for constraint in new if not constraint.broken(passing)]

    def score(self, values: Numbers) -> float:
        """Higher is better. A small difference is a relative change of the target."""
        return self.direction * self.axes[self.target].coordinate(values[self.target])

    def best(
        self, values: Numbers, floor: float = -math.inf, is_late: Callable[[], bool] = lambda: False
    ) -> Numbers | None:
        """A local optimum near `values`, which need not be feasible, if one is found with a score above `floor`."""
        found: Numbers | None = None
        radius, stalls = _RADIUS, 0
        for _ in range(_ROUNDS):
            centre = found or values
            solved = self._solved(centre, radius)
            if found is None and (solved is None or self.score(solved) < floor):
                return None
            if solved is None or self.learns(solved):
                stalls += 1
                if found and (solved is None or stalls % _PATIENCE == 0):
                    radius /= 3
            else:
                is_inside = all(self._distance(name, centre, solved) < 0.99 * radius for name in self.axes)
                is_stuck = found is not None and self.score(solved) < self.score(found) + _SAFETY * radius
                found, stalls, radius = solved, 0, min(_RADIUS, 2 * radius)
                if is_inside or is_stuck:
                    break
            if radius < _LEAST_RADIUS or stalls > 4 * _PATIENCE or (found and is_late()):
                break
        return found

    def loosen(self, values: Numbers) -> None:
        """Drop the cuts whose range has closed, and let a constant that has come near to zero pass through it."""
        for name, axis in self.axes.items():
            axis.is_signed |= values[name] < axis.unit * _NEAR_ZERO
        self.cuts = [cut for cut in self.cuts if cut.margin(values) != math.inf]

    def give_up_safety(self) -> bool:
        """For a proof that holds only with equality. False if that has been done already."""
        was_careful, self._is_careful = self._is_careful, False
        return was_careful

    def learns(self, values: Numbers) -> bool:
        """Look for points at which a constraint fails, and keep them."""
        known = len(self.cuts)
        for constraint in self.constraints:
            own = (values[name] for name in constraint.names)
            key = constraint, tuple(f"{x:.7g}" if isinstance(x, float) else x for x in own)
            if key not in self._holds:
                self.tick()
                cut = constraint.broken(values)
                if cut and cut.margin(values) < -_SLOP * self._steepness(cut, values, _free(values, cut)):
                    self.cuts.append(cut)
                else:
                    self._holds.add(key)
        is_failing = len(self.cuts) > known
        self.cuts = list(dict.fromkeys(self.cuts))
        return is_failing

    def _distance(self, name: str, a: Numbers, b: Numbers) -> float:
        return abs(self.axes[name].coordinate(a[name]) - self.axes[name].coordinate(b[name]))

    def _slopes(self, cut: Cut, values: Numbers, names: Iterable[str]) -> dict[str, float]:
        margin, slopes = _margin(cut, values), {}
        for name in names:
            axis = self.axes[name]
            nudged = {**values, name: axis.value(axis.coordinate(values[name]) + _NUDGE)}
            slopes[name] = (_margin(cut, nudged) - margin) / _NUDGE
        return slopes

    def _steepness(self, cut: Cut, values: Numbers, names: Iterable[str]) -> float:
        """A margin over this is a relative change of the constants."""
        return math.hypot(*self._slopes(cut, values, names).values())

    def _safety(self, constraint: Constraint) -> float:
        usual = _SAFETY if self._is_careful and not constraint.can_be_tight else 0
        return self.extra_safety.get(constraint.step, usual)

    def _solved(self, centre: Numbers, radius: float) -> Numbers | None:
        """The best values within `radius` that satisfy the cuts."""
        if any(cut.fails(centre) for cut in self.cuts if not _free(centre, cut)):
            return None
        names = [name for name in self.axes if isinstance(centre[name], float)]
        if not names:
            return centre
        movable = (cut for cut in self.cuts if _free(centre, cut))
        scales = {cut: self._steepness(cut, centre, _free(centre, cut)) or 1 for cut in movable}
        return self._minimum(centre, names, radius, scales)

    def _minimum(self, centre: Numbers, names: list[str], radius: float, scales: dict[Cut, float]) -> Numbers | None:
        import numpy
        from scipy.optimize import minimize

        axes = [self.axes[name] for name in names]
        first = [axis.coordinate(centre[name]) for name, axis in zip(names, axes, strict=True)]
        origin = numpy.array([axis.coordinate(axis.start) for axis in axes])
        gain = numpy.array([self.direction * (name == self.target) for name in names])
        # With nothing to gain, the pull is all there is, and need not be weak.
        pull = numpy.where(gain, 0, _PULL if gain.any() else 1)

        def at(point: Any) -> Numbers:
            return {**centre, **{name: axis.value(x) for name, axis, x in zip(names, axes, point, strict=True)}}

        def margins(point: Any) -> list[float]:
            self.tick()
            values = at(point)
            return [_margin(cut, values) / scale - self._safety(cut.constraint) for cut, scale in scales.items()]

        def slopes(point: Any) -> list[list[float]]:
            values = at(point)
            rows = ((self._slopes(cut, values, _free(values, cut)), scale) for cut, scale in scales.items())
            return [[row.get(name, 0) / scale for name in names] for row, scale in rows]

        spans = [axis.span(x, radius) for axis, x in zip(axes, first, strict=True)]
        point = minimize(
            lambda x: (pull @ (x - origin) ** 2 - gain @ x, 2 * pull * (x - origin) - gain),
            [max(low, min(x, high)) for x, (low, high) in zip(first, spans, strict=True)],
            jac=True,
            method="SLSQP",
            bounds=spans,
            constraints=[{"type": "ineq", "fun": margins, "jac": slopes}] if scales else [],
            options={"maxiter": _ITERATIONS, "ftol": _SLOP / 10},
        ).x
        return at(point) if numpy.isfinite(point).all() and min(margins(point), default=0) >= -_SLOP else None


def _free(values: Numbers, cut: Cut) -> list[str]:
    return [name for name in cut.constraint.names if isinstance(values[name], float)]


def _margin(cut: Cut, values: Numbers) -> float:
    margin = cut.margin(values, smooth=True)
    return margin if math.isfinite(margin) else -_UNDEFINED if margin > 0 else _UNDEFINED
