"""Goals in one variable: enclosures in the middle, and cuts that leave touching points and tails to calculus."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial

from flint import arb

from checkers.kernel.calculus import regularity
from checkers.kernel.certificate import Goal
from checkers.language.terms import ONE, Term, le, num
from checkers.numeric.samples import Samples, difference
from checkers.search import tuned
from checkers.search.atoms import at, atoms
from checkers.search.context import Bound, Context
from checkers.search.instances import exact_value
from checkers.search.plans import Plan, Ranked, split
from checkers.search.real.bisection import Bisection, box_of
from checkers.search.real.new_variables import reciprocals
from checkers.search.real.slopes import from_anchor, is_anchor, landmarks, quotients, slope

_SIMPLE = [num(Fraction(text)) for text in ("1/2", "-1", "2", "1/3", "1/4")]
_STEPS = [arb(2) ** (arb(k) / 3) for k in [*range(-90, -24, 6), *range(-24, 30), *range(30, 150, 4), 200, 300, 600]]


def _simple(low: arb, high: arb) -> Term:
    """A short rational between the two."""
    a, b = sorted(exact_value(end.mid()) for end in (low, high))
    step = Fraction(2) ** (1 + int(max(abs(a), abs(b))).bit_length())
    while (b // step) * step < a:
        step /= 2
    return num((b // step) * step)


class OneVariable:
    """The range of a goal's only variable. `trouble` holds the sides (1 for the low end) that enclosures cannot do."""

    def __init__(self, goal: Goal, context: Context) -> None:
        self.goal, self.context = goal, context
        [self.x] = goal.variables
        self.f = difference(goal.claim)
        self.ends = {b.side: b.value for b in context.bounds(self.x)}
        self.bisection = Bisection(goal, box_of(goal, context), context.budget.part(tuned.LINE_UNITS))
        self.trouble = [side for side in (1, -1) if self._is_hard_end(side)]
        inner = [a for a in (*landmarks(self.f, self.x, context), *_SIMPLE) if context.samples.sign(self.x - a) is None]
        self.touching = [a for a in inner if self._is_hard_point(a)]

    def _is_hard_point(self, a: Term) -> bool:
        return not abs(self.context.samples.values(at(self.f, self.x, a))[0]) > 0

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
            if self._is_hard_point(guess) and self.context.samples.sign(self.x - guess) is None:
                self.touching.append(guess)

    def _inwards(self, side: int) -> list[arb]:
        """Points of the range, from one end towards the other."""
        near, far = (self.context.samples.values(self.ends[s])[0] if s in self.ends else None for s in (side, -side))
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

    def _agreeing(self, side: int, dg: Term) -> tuple[int, Term | None]:
        """The slope's sign next to an end, and a cut short of where that sign changes, if it does."""
        self.context.budget.spend(2 * tuned.SLIDE_UNITS)
        points = self._inwards(side)
        signs = [(i, s) for i, s in enumerate(Samples([{self.x: p} for p in points]).signs(dg)) if s]
        change = next((i for i, s in signs if s != signs[0][1]), None)
        if not signs or (change is not None and change < 4):
            return 0, None
        return signs[0][1], None if change is None else _simple(points[change - 4], points[change - 2])

    def _halfway(self, side: int) -> Term:
        points = self._inwards(side)
        return _simple(points[len(points) // 2 - 4], points[len(points) // 2 - 2])

    def _is_flat(self, dg: Term, side: int) -> bool:
        return side in self.ends and not self.context.samples.sign(at(dg, self.x, self.ends[side]))

    def expansions(self) -> Iterator[Ranked]:
        """At a smooth end where the sides touch, each derivative lowers the order of contact, so this must end."""
        x, f, samples = self.x, self.f, self.context.samples
        if self.touching:
            yield Ranked(tuned.LOCAL_WEIGHT, split(le(x, self.touching[0])))
        elif len(self.ends) == 1 and self.goal.claim.op == "lt" and atoms(["sin", "cos"], f):
            # A slope that oscillates may touch zero again and again, unseen by the points.
            [(side, end)] = self.ends.items()
            if side in self.trouble:
                yield Ranked(0, split(le(x, end + side)))
        elif len(self.ends) == 2 and (df := slope(f, x)) is not None:
            for side in self.trouble:
                end = self.ends[side]
                if samples.sign(at(f, x, end)) == 0 and samples.allows(at(regularity(f, x, smooth=True), x, end)):
                    sign, cut = self._agreeing(side, df)
                    if sign == side and cut is None and not self._is_flat(df, -side):
                        yield Ranked(
                            tuned.LOCAL_WEIGHT,
                            partial(from_anchor, self.goal, self.context, f, ONE, x, Bound(end, side)),
                        )
                    elif sign == side:
                        yield Ranked(tuned.LOCAL_WEIGHT, split(le(x, cut or self._halfway(side))))

    def cuts(self) -> Iterator[Ranked]:
        """Cut off a stretch, next to a hard end, on which some quotient is monotone."""
        x, context = self.x, self.context
        for side in () if self.touching else self.trouble:
            near, far = self.ends.get(side), self.ends.get(-side)
            if near is None:
                beyond = le(x, -1) if side > 0 else le(1, x)
                is_away = far is not None and context.samples.sign(far) == -side
                yield from (
                    Ranked(m.weight + (tuned.RECIPROCAL_WEIGHT if is_away else tuned.DETOUR), m.plan)
                    for m in reciprocals(self.goal, context)
                )
                if not is_away and context.samples.divides(beyond):
                    yield Ranked(context.weight(self.f) + tuned.TAIL_WEIGHT, split(beyond))
            for g, _, dg in quotients(self.goal, context, x):
                sign, cut = self._agreeing(side, dg)
                anchor = near if sign == side else far
                can_slide = anchor is not None and is_anchor(g, x, anchor, context)
                if sign == -side or (sign and can_slide):
                    is_stuck = not can_slide or (sign == side and self._is_flat(dg, -side))
                    if cut or is_stuck:
                        yield Ranked(context.weight(dg) + tuned.CUT_WEIGHT, split(le(x, cut or self._halfway(side))))
