"""Points that satisfy some hypotheses. They rule out false subgoals and pick signs; they prove nothing."""

from __future__ import annotations

import random
from collections.abc import Iterable, Sequence
from functools import cached_property

from flint import arb

from checkers.kernel.evaluate import connect
from checkers.language.terms import Term, le, variables
from checkers.numeric.evaluate import Meter, Program, is_arithmetic
from checkers.numeric.operations import NAN, NEGLIGIBLE, operation
from checkers.numeric.roots import linear_parts, roots

PRECISION = 256
_POINTS = 36
_ATTEMPTS = 7
_EXTREME = 6  # one point in so many keeps to the ends of the ranges
_ALLOWANCE = 100  # operations that a sum may take at one point
_ZERO = arb(0)
Point = dict[Term, arb]


class Samples:
    """The values of terms at each of some points, as balls. Use it at `PRECISION`."""

    def __init__(self, points: Sequence[Point]) -> None:
        self.points = points
        self.known: dict[Term, list[arb]] = {x: [p[x] for p in points] for x in (points[0] if points else ())}
        self._signs: dict[Term, list[int | None]] = {}

    @cached_property
    def tame(self) -> list[bool]:
        """Far out, rounding can hide a difference such as 1 - tanh(x), so a ball around 0 there says nothing."""
        return [all(v.is_zero() or 0.01 < abs(float(v)) <= 12 for v in p.values()) for p in self.points]

    def __len__(self) -> int:
        return len(self.points)

    def values(self, term: Term) -> list[arb]:
        found = self.known.get(term)
        if found is None:
            found = self.known[term] = self._compute(term)
        return found

    def _compute(self, term: Term) -> list[arb]:
        if not self.points:
            return []
        if term.op == "ite":
            cases = zip(self.truths(term.args[0]), *map(self.values, term.args[1:]), strict=True)
            return [NAN if holds is None else a if holds else b for holds, a, b in cases]
        if not is_arithmetic(term):
            return self._estimates(term)
        if not term.free:
            return [operation(term)(*(self.values(a)[0] for a in term.args))] * len(self)
        return list(map(operation(term), *map(self.values, term.args))) if term.args else [NAN] * len(self)

    def _estimates(self, binder: Term) -> list[arb]:
        inputs, meter = variables(binder), Meter(_ALLOWANCE)
        if binder.is_formula or not inputs:
            return [NAN if binder.is_formula else Program([binder], [], meter)([])[0]] * len(self)
        program, found = Program([binder], inputs, meter), []
        for values in zip(*map(self.values, inputs), strict=True):
            meter.read()
            found += program(values)
        return found

    def signs(self, term: Term) -> list[int | None]:
        if term not in self._signs:
            self._signs[term] = [
                1
                if v > _ZERO
                else -1
                if v < _ZERO
                else 0
                if v.is_zero() or (v.rad() < NEGLIGIBLE and self.tame[i])
                else None
                for i, v in enumerate(self.values(term))
            ]
        return self._signs[term]

    def sign(self, term: Term) -> int | None:
        """1 or -1 if the term never has the other sign, 0 if it seems to vanish, else None."""
        seen = set(self.signs(term)) - {0, None}
        if not seen:
            return 0 if any(v.rad() < NEGLIGIBLE for v in self.values(term)) else None
        return seen.pop() if len(seen) == 1 else None

    def strict_sign(self, term: Term) -> int | None:
        return None if 0 in self.signs(term) else self.sign(term) or None

    def is_finite(self, term: Term) -> bool:
        """Whether the term is defined, overflow far out aside."""
        finite = [v.is_finite() for v in self.values(term)]
        return 2 * sum(finite) > len(finite) and all(f or not t for f, t in zip(finite, self.tame, strict=True))

    def truths(self, formula: Term) -> list[bool | None]:
        op, args = formula.op, formula.args
        if op in ("lt", "le", "eq"):
            allowed = {"lt": (1,), "le": (0, 1), "eq": (0,)}[op]
            return [None if s is None else s in allowed for s in self.signs(args[1] - args[0])]
        if op == "not":
            return [None if t is None else not t for t in self.truths(args[0])]
        if op == "implies":
            return self.truths(Term("or", (Term("not", args[:1]), args[1])))
        if op in ("and", "or"):
            parts = [self.truths(a) for a in args]
            return [connect(op == "or", (part[i] for part in parts)) for i in range(len(self))]
        return [None] * len(self)

    def allows(self, formula: Term) -> bool:
        """Whether no point is a counterexample."""
        if formula.op == "lt" and self.sign(formula.args[1] - formula.args[0]) == 0:
            return False
        return False not in self.truths(formula)

    def divides(self, formula: Term) -> bool:
        return {True, False} <= set(self.truths(formula))


def difference(relation: Term) -> Term:
    """What the relation says is positive, or zero."""
    return relation.args[1] - relation.args[0]


def relations(formula: Term) -> Iterable[Term]:
    if formula.op in ("lt", "le", "eq"):
        return [formula]
    return [r for part in formula.args if part.is_formula for r in relations(part)]


def _levels(hypotheses: Sequence[Term], names: list[Term]) -> list[tuple[Term, list[Term]]]:
    """An order for drawing the variables, each with the hypotheses that it completes."""
    pool, levels = [h for h in hypotheses if h.free], []

    def difficulty(x: Term) -> tuple[bool, float, int]:
        mentions = [r for h in pool if x in h.free for r in relations(h) if x in r.free]
        linked = [r for r in mentions if len(r.free) > 1]
        is_defined = any(r.op == "eq" and linear_parts(difference(r), x) for r in linked) and x.op == "real"
        hard = sum(0 if linear_parts(difference(r), x) else 1 if roots(difference(r), x) else 3 for r in linked)
        unsolved = sum(r.op == "eq" and not linear_parts(difference(r), x) for r in linked)
        return not is_defined, hard + 9 * unsolved + (x.op == "int" and bool(linked)) / 2, len(linked)

    while names:
        x = min(reversed(names), key=difficulty)
        names = [v for v in names if v != x]
        own, pool = [h for h in pool if x in h.free], [h for h in pool if x not in h.free]
        levels.append((x, own))
        lines = [p for h in own if h.op in ("lt", "le") and (p := linear_parts(difference(h), x)) and p[0].op == "num"]
        lows, highs = ([-b / a for a, b in lines if (a.value > 0) == side] for side in (True, False))
        pool += [le(low, high) for low in lows for high in highs if low.free or high.free][:6]
    return levels[::-1]


def _offset(chance: random.Random) -> float:
    return float(10 ** chance.choice([chance.uniform(-1, 0.7), chance.uniform(-2, 2), chance.uniform(-5, 7)]))


def _draw(
    chance: random.Random, low: arb | None, high: arb | None, marks: list[arb], point: Point, is_corner: bool
) -> arb:
    roll = chance.random()
    ends = [end for end in (low, high) if end is not None]
    if marks and roll < 0.4:
        mark = chance.choice(marks)
        return (
            mark if roll < 0.1 else mark + (abs(mark) if roll < 0.2 else 1) * chance.choice([-1, 1]) * _offset(chance)
        )
    roll = chance.random()
    if is_corner and ends:
        end, side = (ends[0], 1) if high is None or (low is not None and roll < 0.5) else (ends[-1], -1)
        scale = 10 ** chance.uniform(2, 8)
        if len(ends) == 1 and chance.random() < 0.5:
            return end + side * scale * max(1, abs(end).mid())
        return end + side * chance.choice([0, min(1, abs(ends[-1] - ends[0]).mid() or 1) / arb(scale)])
    if ends and roll < 0.2:
        return chance.choice(ends)
    if roll < 0.27:
        return chance.choice([arb(0), arb(1), arb(0.5), *point.values()])
    if low is not None and high is not None:
        width = high - low
        step = width * chance.random() if roll < 0.75 else width / (1 + 30 / _offset(chance))
        if width > 100 and roll < 0.5:
            step = arb(_offset(chance))
        return low + step if chance.random() < 0.55 else high - step
    step = _offset(chance) * (max(1, abs(ends[0]).mid()) if ends and roll < 0.6 else 1)
    return low + step if low is not None else high - step if high is not None else arb(step * chance.choice([-1, 1]))


def _extended(points: list[Point], x: Term, own: list[Term], chance: random.Random, corners: bool) -> list[Point]:
    """Give each point a value of x that satisfies these hypotheses, or drop it. Some go to `corners` of the range."""
    base = Samples(points)
    lows: list[arb | None] = [None] * len(points)
    highs = list(lows)
    marks: list[list[arb]] = []
    fixed = None
    for h in own:
        parts = linear_parts(difference(h), x) if h.op in ("lt", "le", "eq") else None
        if parts is None:
            marks += [base.values(root) for r in relations(h) for root in roots(difference(r), x)]
        elif h.op == "eq":
            fixed = base.values(-parts[1] / parts[0])
        else:
            for i, (sign, end) in enumerate(zip(base.signs(parts[0]), base.values(-parts[1] / parts[0]), strict=True)):
                if sign == 1 and end.is_finite() and (lows[i] is None or end > lows[i]):
                    lows[i] = end
                elif sign == -1 and end.is_finite() and (highs[i] is None or end < highs[i]):
                    highs[i] = end
    strict = [difference(h) for h in own if h.op == "lt"] + [
        difference(h.args[0]) for h in own if h.op == "not" and h.args[0].op == "eq"
    ]
    done: dict[int, Point] = {}
    pending = list(range(len(points)))
    for attempt in range(1 if fixed else _ATTEMPTS):
        trial = []
        for i in pending:
            near = [m[i] for m in marks if m[i].is_finite()]
            value = fixed[i] if fixed else _draw(chance, lows[i], highs[i], near, points[i], corners and i % 3 == 0)
            if i < 2 and attempt < 2 and not fixed and (end := (lows, highs)[i][i]) is not None:
                # The first two points take every low end and every high end, or else a value just inside.
                other = (highs, lows)[i][i]
                room = arb(1) if other is None else abs(other - end).min(arb(1))
                value = end + attempt * (1 - 2 * i) * room.mid() / 64
            elif i % _EXTREME == 2 and not attempt and not fixed and chance.random() < 0.7:
                # Some points meet many bounds at once, as the worst case often does.
                ends: list[arb] = [end for end in (lows[i], highs[i], *near) if end is not None]
                value = chance.choice(ends or [value])
                if x.op == "int" and lows[i] is not None:
                    value = value.max(ends[0].mid().ceil())
            if x.op == "int":
                value = (value + 0.5).mid().floor() if fixed else (value + chance.random()).mid().floor()
            trial.append({**points[i], x: value})
        cloud = Samples(trial)
        tests = [[t is not False for t in cloud.truths(h)] for h in own]
        tests += [
            [bool(s) or not v.is_finite() for s, v in zip(cloud.signs(f), cloud.values(f), strict=True)] for f in strict
        ]
        tests += [[v.is_finite() for v in cloud.values(difference(h))] for h in own if h.op in ("lt", "le", "eq")]
        passed = [all(column) for column in zip([p[x].is_finite() for p in trial], *tests, strict=True)]
        done |= {i: p for i, p, ok in zip(pending, trial, passed, strict=True) if ok}
        pending = [i for i, ok in zip(pending, passed, strict=True) if not ok]
        if 8 * len(pending) <= len(points):
            break
    return [done[i] for i in sorted(done)]


def sample(hypotheses: Sequence[Term], names: Sequence[Term] = ()) -> Samples:
    """The same points on every run. There are none if the hypotheses seem to contradict each other."""
    levels = _levels(hypotheses, variables(*hypotheses, *names))
    if not all(Samples([{}]).allows(h) for h in hypotheses if not h.free):
        return Samples([])
    chance = random.Random(0)
    found: list[Point] = []
    wanted = _POINTS if len(levels) <= 2 else 2 * _POINTS
    for size in (wanted, 2 * _POINTS, 4 * _POINTS):
        points: list[Point] = [{}]
        for x, own in levels:
            if points:
                points = _extended([points[i % len(points)] for i in range(size)], x, own, chance, len(levels) > 2)
        found += points
        if 2 * len(found) >= _POINTS or not levels:
            break
    return Samples(found[: 2 * _POINTS])
