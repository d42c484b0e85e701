"""Looks for a point where the hypotheses hold and the claim fails: simple points, random ones, then descent."""

import math
import random
from collections.abc import Iterator, Sequence
from functools import cached_property

from flint import arb

from checkers.kernel.certificate import Goal
from checkers.language.terms import FALSE, Term, eq
from checkers.numeric import candidates
from checkers.numeric.evaluate import TIE, Meter, Program, fraction
from checkers.numeric.space import EDGE, Extent, Place, Point, Space, Witness
from checkers.search.budget import Budget
from checkers.search.witness.confirm import Found, Prover, confirm
from checkers.search.witness.descent import Score, descend, sweep
from checkers.search.witness.polish import polished

_UNKNOWN: Score = (math.inf, math.inf)
_POLISH_UNITS = 40
_MAX_TIES = 6
_EXTREME = 1e40
_FAR = (9.0, 20.0, 4.0)  # coordinates, so about 10^4, 10^9 and 50
_SWEEPS_PER_VARIABLE = 3


class Hunt:
    """One goal, searched in the space that the constraints describe. Each stage goes on where it last stopped."""

    def __init__(self, goal: Goal, constraints: Sequence[Term], prove: Prover | None) -> None:
        self.goal, self.prove, self.meter = goal, prove, Meter(0)
        self.space = Space(goal.variables, constraints, self.meter)
        self.hypotheses = Program(goal.hypotheses, self.space.order, self.meter)
        self.claims: dict[bool, Program] = {}
        self.rng = random.Random(0)
        self.simple_points = self._simple_points()
        self.starts: list[tuple[Score, Point]] = []
        self.tie: Point | None = None  # a simple point at which the sides seem equal
        self.tried: set[tuple[Term, ...]] = set()
        self.descents = self.sweeps = self.ties = 0

    @staticmethod
    def over(unknowns: Sequence[Term], hypotheses: Sequence[Term]) -> "Hunt":
        """A hunt for any values of the unknowns that satisfy the hypotheses."""
        mentioned = (eq(v, v) for v in unknowns if not any(v in h.free for h in hypotheses))
        return Hunt(Goal((*hypotheses, *mentioned), FALSE), hypotheses, None)

    @cached_property
    def marks(self) -> list[Place]:
        return candidates.landmarks(self.goal, self.meter)

    def allow(self, operations: int) -> None:
        """Let sums take this much work at one point, and go back to any simple points that were too costly."""
        if self.meter.was_short and operations > self.meter.allowance:
            self.simple_points, self.meter.was_short = self._simple_points(), False
        self.meter.allowance = operations

    def score(self, point: Point, budget: Budget, relative: bool = True) -> Score:
        """How far the hypotheses are from holding, then the claim's margin."""
        budget.spend(self.meter.read() + 0.01 + 0.004 * len(self.goal.hypotheses))
        values = [place.value for place in point]
        shortfall = sum(1e3 if m != m else -m for m in self.hypotheses(values) if not m > 0)
        if shortfall:
            return shortfall, 0.0
        if relative not in self.claims:
            self.claims[relative] = Program([self.goal.claim], self.space.order, self.meter, relative)
        [margin] = self.claims[relative](values)
        budget.spend(self.meter.read())
        return _UNKNOWN if margin != margin else (0.0, margin)

    def simple(self, budget: Budget) -> Found | None:
        """End points, small integers, simple rationals and equal variables."""
        while budget.left > 0 and (point := next(self.simple_points, None)) is not None:
            if found := self._visit(point, budget, look_closely=True):
                return found
        return None

    def scattered(self, budget: Budget) -> Found | None:
        while budget.left > 0 and self.space.order:
            if found := self._visit(self._random_point(), budget, look_closely=False):
                return found
        return None

    def downhill(self, budget: Budget) -> Found | None:
        """Minimise the margin from the best points so far and from others, then look for a closed form there."""
        self.starts.sort(key=lambda start: start[0])
        while budget.left > 0 and self.starts and self.space.order:
            self.descents += 1
            reach = (1, len(self.starts) // 10, len(self.starts))[(self.descents - 1) % 3]
            _, start = self.starts.pop(self.rng.randrange(max(1, reach)))
            if found := self._descend_from(start, budget, relative=self.descents % 4 != 0):
                return found
        return None

    def along_edges(self, budget: Budget) -> Found | None:
        """Look for a corner or a face where the claim fails, with a variable held far out along an unbounded range.

        Where the margin scales with a variable, plain descent only shrinks that one and never reaches the corner.
        """
        size = len(self.space.order)
        while budget.left > 0 and self.sweeps < _SWEEPS_PER_VARIABLE * size:
            start = [self.rng.gauss(0, 1) if self.sweeps else 0.0 for _ in range(size)]
            point = self.space.at(start)
            extents = [self.space.range(point[:i]) for i in range(size)]
            unbounded = [i for i, e in enumerate(extents) if not (e.solutions or (e.low and e.high))]
            turn, which = divmod(self.sweeps, len(unbounded) + 1)
            held = unbounded[which : which + 1]
            for i in held:
                start[i] = _FAR[turn % len(_FAR)] * (-1 if extents[i].high else 1)
            self.sweeps += 1
            moving = [i for i in range(size) if i not in held]
            best, end = sweep(lambda u: self.score(self.space.at(u), budget), start, moving, EDGE, budget)
            if best < (0, -TIE) and (found := self._accept(self.space.at(end), budget)):
                return found
        return None

    def next_in_range(self, budget: Budget) -> Witness | None:
        """A further point that satisfies the hypotheses: simple and random ones by turns."""
        while budget.left > 0:
            is_simple = self.rng.random() < 0.7 or not self.tried
            point = (next(self.simple_points, None) if is_simple else None) or self._random_point()
            witness = self.space.witness(self._rounded(point)) if self.score(point, budget)[0] == 0 else None
            if witness is not None:
                self.tried.add(tuple(witness.values()))
                return witness
        return None

    def closest(self, budget: Budget) -> Point | None:
        """After a hunt that found nothing: where the ratio of the claim's sides comes nearest to 1."""
        if self.tie or not self.starts:
            return self.tie
        score, point = min(self.starts, key=lambda start: start[0])
        if score[1] > TIE and self.space.order:
            start = self.space.coordinates(point)
            best, end = descend(lambda u: self.score(self.space.at(u), budget), start, budget)
            score, point = (best, self.space.at(end)) if best < score else (score, point)
        return None if score[0] else point

    def tidied(self, found: Found, budget: Budget) -> Found:
        """The same failure at a simpler point, if there is one near."""
        if not self.goal.claim.args:
            return found
        terms = [found.witness[v] for v in self.space.order]
        point = [Place(x, t) for x, t in zip(Program(terms, [], self.meter)([]), terms, strict=True)]
        simpler = self._polished(point, Budget(_POLISH_UNITS, budget.deadline))
        return (simpler is not point and self._confirm(simpler, budget, None)) or found

    def is_moderate(self, witness: Witness) -> bool:
        values = Program(list(witness.values()), [], self.meter)([])
        return all(x.contains(0) or 1 / _EXTREME < abs(x) < _EXTREME for x in values)

    def is_beyond_reach(self, value: Term) -> bool:
        [x] = Program([value], [], self.meter)([])
        return value.op == "exp" and fraction(x) is None

    def _random_point(self) -> Point:
        return self.space.point(lambda r, earlier: candidates.at_random(r, earlier, self.marks, self.rng))

    def _rounded(self, point: Point) -> Point:
        return point if all(place.exact for place in point) else self._polished(point, Budget(2, math.inf))

    def _descend_from(self, start: Point, budget: Budget, relative: bool) -> Found | None:
        best, coordinates = descend(
            lambda u: self.score(self.space.at(u), budget, relative), self.space.coordinates(start), budget
        )
        point = self.space.at(coordinates)
        if best < (0, -TIE):
            return self._accept(point, budget)
        for tolerance in (1e-7, 1e-4) if sum(best) < 1e-7 else ():
            budget.spend(0.2 * len(point))
            snapped = self._snapped(point, coordinates, tolerance)
            if all(place.exact for place in snapped) and (found := self._visit(snapped, budget, look_closely=True)):
                return found
        return None

    def _snapped(self, point: Point, coordinates: list[float], tolerance: float) -> Point:
        """Where the margin all but vanishes, the claim may fail at one exact point nearby."""

        def choose(within: Extent, earlier: Point) -> Place:
            u, x = coordinates[len(earlier)], point[len(earlier)].value
            equal = (Place(p.value, v) for p, v in zip(earlier, self.space.order, strict=False) if _is_near(p.value, x))
            if within.solutions or abs(u) >= EDGE:
                return within.at(u)
            return next(equal, None) or candidates.recognised(x, tolerance) or candidates.rounded(x)

        return self.space.point(choose)

    def _visit(self, point: Point, budget: Budget, look_closely: bool) -> Found | None:
        score = self.score(point, budget)
        if score < (0, -TIE):
            return self._accept(point, budget)
        if score <= (0, TIE):
            # A tie breaks a strict claim. In any other it hides a failure only if the margin is minute.
            self.ties += look_closely
            self.tie = self.tie or (point if look_closely else None)
            if look_closely and (self.ties <= _MAX_TIES or (score[1] < 0 and self.ties <= 4 * _MAX_TIES)):
                return self._confirm(point, budget, self.prove if score[1] < 0 else None)
            return None
        if score != _UNKNOWN:
            self.starts.append((score, point))
        return None

    def _accept(self, point: Point, budget: Budget) -> Found | None:
        if not self.goal.claim.args:  # any point in the range will do
            return self._confirm(point, budget, self.prove)
        simpler = self._polished(point, Budget(_POLISH_UNITS, budget.deadline))
        return self._confirm(simpler, budget, self.prove) or self._confirm(point, budget, self.prove)

    def _confirm(self, point: Point, budget: Budget, prove: Prover | None) -> Found | None:
        witness = self.space.witness(point)
        return None if witness is None else self.confirmed(witness, budget, prove)

    def confirmed(self, witness: Witness, budget: Budget, prove: Prover | None) -> Found | None:
        if (key := tuple(witness.values())) in self.tried:
            return None
        self.tried.add(key)
        return confirm(self.goal, witness, budget, prove)

    def _simple_points(self) -> Iterator[Point]:
        return candidates.simple_points(self.space, lambda: self.marks)

    def _polished(self, point: Point, budget: Budget) -> Point:
        return polished(self.space, point, lambda trial: budget.left > 0 and self.score(trial, budget) < (0, -TIE))


def _is_near(a: arb, b: arb) -> bool:
    return bool(abs(a - b) < abs(a) / 1000)
