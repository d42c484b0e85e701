"""Interval branch and bound, written down for the kernel's `enclose` rule."""

from __future__ import annotations

from fractions import Fraction

from flint import ctx

from checkers.kernel.boxes import MEAN_VALUE, PLAIN, Box, Range, evaluator_over, halves
from checkers.kernel.certificate import Goal
from checkers.kernel.evaluate import Evaluator
from checkers.kernel.intervals import Span, Undecided
from checkers.language.numbers import from_flint, rational_text, to_flint
from checkers.language.terms import Term
from checkers.search import tuned
from checkers.search.atoms import size
from checkers.search.budget import Budget
from checkers.search.context import Context
from checkers.search.instances import exact_value
from checkers.search.plans import SIDE, Apply, Plan

_FAR = 2**200


def end_of(value: Term, side: int, box: Box) -> Fraction | None:
    """A rational at or just beyond the term's least (side 1) or greatest value over the box."""
    try:
        with ctx.workprec(40):
            found = evaluator_over(box).value(value)
    except Undecided:
        return None
    if not isinstance(found, Span):
        return from_flint(found)
    end = found.lo if side > 0 else found.hi
    return exact_value(end) if end.is_finite() and (end.is_zero() or 2.0**-900 < abs(end) < 2.0**900) else None


def box_of(goal: Goal, context: Context) -> dict[Term, Range]:
    box: dict[Term, Range] = dict.fromkeys(goal.variables, (None, None))
    for _ in range(min(3, len(box))):
        for x in box:
            lows, highs = (
                [end for b in context.bounds(x) if b.side == side and (end := end_of(b.value, side, box)) is not None]
                for side in (1, -1)
            )
            low, high = max(lows, default=None), min(highs, default=None)
            if x.op == "int":
                low, high = low and Fraction(-(-low // 1)), high and Fraction(high // 1)
            box[x] = (low, high)
    return box


def _cut(low: Fraction | None, high: Fraction | None) -> Fraction | None:
    """Wide ranges are cut by order of magnitude."""
    if low is None or (high is not None and high <= 0 and low < 0):
        if high is None:
            return Fraction(0)
        mirrored = _cut(-high, None if low is None else -low)
        return mirrored and -mirrored
    if high is None:
        return Fraction(0) if low < 0 else None if low > _FAR else max(Fraction(1), 4 * low, Fraction(low * low // 16))
    if low > 0 and high > 64 * low:
        return low * (1 << int(high / low).bit_length() // 2)
    return (low + high) / 2 if low < high else None


def _inner(low: Fraction | None, high: Fraction | None) -> Fraction:
    middle = _cut(low, high)
    return middle if middle is not None else low or high or Fraction(0)


class Bisection:
    """After a failure, `stuck` is a box that could not be settled."""

    def __init__(self, goal: Goal, box: Box, budget: Budget) -> None:
        self.goal, self.box, self.budget = goal, box, budget
        self.formula = goal.formula
        self.cost = tuned.BOX_UNITS_PER_PART * size(self.formula)
        self.stuck: Box | None = None

    def _order(self, box: Box, depth: int) -> int | None:
        """The cheapest kind of enclosure that settles the box."""
        is_finite = all(None not in ends for ends in box.values())
        orders = [
            PLAIN,
            *(
                []
                if not is_finite
                else [MEAN_VALUE]
                if len(box) > 1
                else [tuned.TAYLOR_ORDERS[depth >= tuned.TAYLOR_DEPTH]]
            ),
        ]
        for order in orders:
            self.budget.spend(self.cost * (1 if order == PLAIN else 4))
            if evaluator_over(box, order).truth(self.formula):
                return order
        return None

    def _widest(self, box: Box) -> Term:
        def share(x: Term) -> Fraction:
            (low, high), (first, last) = box[x], self.box[x]
            if low is None or high is None:
                return 1 / (1 + abs(low or high or Fraction(0)))
            whole = abs(high) + abs(low) + 1 if first is None or last is None else last - first
            return (high - low) / whole if whole else whole

        return max(box, key=share)

    def _is_false_inside(self, box: Box) -> bool:
        point = {x: _inner(*ends) for x, ends in box.items()}
        values = {x: to_flint(v // 1 if x.op == "int" else v) for x, v in point.items()}
        return Evaluator(values).truth(self.formula) is False

    def plan(self) -> Plan | None:
        names = list(self.box)
        ends = ["" if end is None else rational_text(end) for x in names for end in self.box[x]]
        nodes: list[int | str] = []
        pending = [(self.box, 0)]
        with ctx.workprec(tuned.BOX_BITS):
            while pending:
                box, depth = pending.pop()
                if (order := self._order(box, depth)) is not None:
                    nodes.append(order)
                    continue
                x = self._widest(box)
                point = _cut(*box[x])
                is_spent = depth > tuned.MAX_BOX_DEPTH + 8 * len(box) or self.budget.left <= 0
                if point is None or is_spent or (depth % 4 == 3 and self._is_false_inside(box)):
                    self.stuck = box
                    return None
                nodes.append(f"{names.index(x)}@{rational_text(point)}")
                pending += [(half, depth + 1) for half in reversed(halves(box, x, point))]
        return Apply("enclose", tuple(names), (SIDE,), data=(tuned.BOX_BITS, *ends, *nodes))

    def settles_tail(self, x: Term, side: int) -> bool:
        """Whether a plain enclosure is enough far out, in the direction `side`."""
        ends = (Fraction(_FAR), None) if side > 0 else (None, Fraction(-_FAR))
        return self.settles({**self.box, x: ends})

    def settles(self, box: Box) -> bool:
        with ctx.workprec(tuned.BOX_BITS):
            return bool(evaluator_over(box).truth(self.formula))
