"""Goals in one variable: enclosures in the middle, and cuts that leave touching points and tails to calculus."""

from collections.abc import Iterator
from fractions import Fraction

from flint import arb

from checkers.kernel.certificate import Goal
from checkers.language.terms import Term, le, num
from checkers.search.hints import exact_value
from checkers.search.real.bisection import Bisection, box_of
from checkers.search.real.changes import reciprocals
from checkers.search.real.forms import Range, at
from checkers.search.real.plans import Plan, Ranked, split
from checkers.search.real.samples import Cloud, difference
from checkers.search.real.slopes import is_anchor, landmarks, quotients

_STEPS = [arb(2) ** (arb(k) / 3) for k in [*range(-90, -24, 6), *range(-24, 30), *range(30, 150, 4), 200, 300, 600]]


def _simple(low: arb, high: arb) -> Term:
    """A short rational between the two."""
    a, b = sorted(exact_value(end.mid()) for end in (low, high))
    step = Fraction(2) ** (1 + int(max(abs(a), abs(b))).bit_length())
    while (b // step) * step < a:
        step /= 2
    return num((b // step) * step)


class Line:
    """The range of a goal's only variable. `trouble` holds the sides (1 for the low end) that enclosures cannot do."""

    def __init__(self, goal: Goal, over: Range, units: float) -> None:
        self.goal, self.over = goal, over
        [self.x] = goal.variables
        self.f = difference(goal.claim)
        self.ends = {b.side: b.value for b in over.bounds(self.x)}
        self.bisection = Bisection(goal, box_of(goal, over), over.budget.part(units))
        self.trouble = [side for side in (1, -1) if self._is_hard_end(side)]
        inner = [a for a in landmarks(self.f, self.x, over) if over.cloud.sign(self.x - a) is None]
        self.touching = [a for a in inner if self._is_hard_point(a)]

    def _is_hard_point(self, a: Term) -> bool:
        return not abs(self.over.cloud.values(at(self.f, self.x, a))[0]) > 0

    def _is_hard_end(self, side: int) -> bool:
        if side in self.ends:
            return self._is_hard_point(self.ends[side])
        return not self.bisection.settles_tail(self.x, -side)

    def enclosure(self) -> Iterator[Plan]:
        if (self.trouble or self.touching) and not self.bisection.settles(self.bisection.box):
            return
        if plan := self.bisection.plan():
            yield plan
        elif self.bisection.stuck and (low := self.bisection.stuck[self.x][0]) is not None:
            guess = num(low.limit_denominator(1000))
            if self._is_hard_point(guess) and self.over.cloud.sign(self.x - guess) is None:
                self.touching.append(guess)

    def _inwards(self, side: int) -> list[arb]:
        """Points of the range, from one end towards the other."""
        near, far = (self.over.cloud.values(self.ends[s])[0] if s in self.ends else None for s in (side, -side))
        if near is not None and far is not None:
            width = abs(far - near)
            steps = [s * min(width.mid(), arb(64)) / 64 for s in _STEPS]
            close = [s for s in steps if 2 * s < width]
            return [near + side * s for s in close] + [far - side * s for s in close[::-1]]
        if near is not None:
            return [near + side * s for s in _STEPS]
        if far is not None:
            return [far - side * s for s in _STEPS[::-1]]
        return [-side * s for s in _STEPS[::-1]] + [side * s for s in _STEPS]

    def cuts(self) -> Iterator[Ranked]:
        x, over = self.x, self.over
        if self.touching:
            yield Ranked(over.weight(self.f), split(le(x, self.touching[0])))
            return
        for side in self.trouble:
            if side not in self.ends:
                beyond = le(x, -1) if side > 0 else le(1, x)
                is_away = over.cloud.strict_sign(x) and -side in self.ends and over.cloud.sign(self.ends[-side])
                moves = reciprocals(self.goal, over)
                yield from (Ranked(move.weight + (4 if is_away else 10), move.plan) for move in moves)
                if not is_away and over.cloud.divides(beyond):
                    yield Ranked(over.weight(self.f) + 6, split(beyond))
            points = self._inwards(side)
            grid = Cloud([{x: p} for p in points])
            for g, _, dg in quotients(self.goal, over, x):
                over.budget.spend(2)
                signs = [(i, s) for i, s in enumerate(grid.signs(dg)) if s]
                if not signs:
                    continue
                rises = signs[0][1] == side
                if rises and not (side in self.ends and is_anchor(g, x, self.ends[side], over)):
                    continue
                last = next((i for i, s in signs if s != signs[0][1]), None)
                far = self.ends.get(-side)
                can_slide = rises or (far is not None and is_anchor(g, x, far, over))
                if last is None and can_slide and (far is None or over.cloud.sign(at(dg, x, far)) != 0):
                    continue
                last = len(points) // 2 if last is None else last
                if last >= 4:
                    yield Ranked(over.weight(dg) + 2, split(le(x, _simple(points[last - 4], points[last - 2]))))
