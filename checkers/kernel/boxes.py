"""Decides a formula over a box of variable ranges, by plain, mean-value or Taylor enclosures."""

from collections.abc import Mapping
from fractions import Fraction
from functools import reduce

from flint import arb, arb_series, ctx, fmpq

from checkers.kernel import intervals
from checkers.kernel.calculus import derivative, regularity
from checkers.kernel.certificate import Rejected
from checkers.kernel.evaluate import Evaluator, compare
from checkers.kernel.intervals import ABOVE, BELOW, Span, Undecided, Value, around, span
from checkers.kernel.lowering import literal_integer
from checkers.language.numbers import to_flint
from checkers.language.operators import OPERATORS
from checkers.language.terms import Term, variables

Range = tuple[Fraction | None, Fraction | None]  # None is an infinite end
Box = Mapping[Term, Range]

PLAIN, MEAN_VALUE, MAX_ORDER = 0, 1, 24


class BoxEvaluator(Evaluator):
    """Where a plain enclosure does not settle a comparison, tries the form of the given order."""

    order = PLAIN

    def atomic_truth(self, formula: Term) -> bool | None:
        holds = super().atomic_truth(formula)
        if holds is not None or self.order == PLAIN or formula.op not in ("lt", "le", "eq"):
            return holds
        difference = formula.args[0] - formula.args[1]
        moving = [v for v in variables(difference) if isinstance(self.values[v], Span)]
        if self.order == MEAN_VALUE or len(moving) != 1:
            return compare(formula.op, _mean_value_form(difference, self, moving), fmpq(0))
        return compare(formula.op, _taylor_form(difference, self, moving[0], self.order), fmpq(0))


def evaluator_over(box: Box, order: int = PLAIN) -> BoxEvaluator:
    evaluator = BoxEvaluator({v: _range_value(*ends) for v, ends in box.items()})
    evaluator.order = min(order, MAX_ORDER)
    return evaluator


def halves(box: Box, variable: Term, point: Fraction) -> tuple[Box, Box]:
    """Two boxes that cover this one, wherever the point lies."""
    low, high = box[variable]
    left, right = (Fraction(point // 1), Fraction(point // 1 + 1)) if variable.op == "int" else (point, point)
    if (low is not None and left < low) or (high is not None and high < right):
        raise Rejected("a box is cut outside its range")
    return {**box, variable: (low, left)}, {**box, variable: (right, high)}


def _range_value(low: Fraction | None, high: Fraction | None) -> Value:
    if low is not None and low == high:
        return to_flint(low)
    return Span(BELOW if low is None else span(to_flint(low)).lo, ABOVE if high is None else span(to_flint(high)).hi)


def _centre(whole: Span) -> tuple[Span, Span]:
    """A point of the span, and the span less that point."""
    middle = min(max(whole.ball.mid(), whole.lo), whole.hi)
    return Span(middle, middle), intervals.add(whole, around(-middle))


def _mean_value_form(f: Term, over: Evaluator, moving: list[Term]) -> Span:
    centres = {x: _centre(span(over.values[x])) for x in moving}
    total = span(over.with_values({x: middle for x, (middle, _) in centres.items()}).value(f))
    plain = Evaluator(over.values)
    for x, (_, offset) in centres.items():
        try:
            if plain.truth(regularity(f, x, smooth=True)) is not True:
                raise Undecided
        except Rejected as error:
            raise Undecided from error
        total = intervals.add(total, intervals.mul(span(plain.value(derivative(f, x))), offset))
    return total


def _expansion(f: Term, over: Evaluator, x: Term, order: int) -> list[arb]:
    """Taylor's coefficients at the centre, and last that of Lagrange's remainder, enclosed over the whole span."""
    whole = span(over.values[x])
    cap, ctx.cap = ctx.cap, order + 1
    try:
        remainder = _coefficients(f, over, x, whole.ball, order)[order]
        return [*_coefficients(f, over, x, _centre(whole)[0].lo, order)[:order], remainder]
    finally:
        ctx.cap = cap


def _taylor_form(f: Term, over: Evaluator, x: Term, order: int) -> Span:
    coefficients, offset = _expansion(f, over, x, order), _centre(span(over.values[x]))[1]
    parts = (intervals.mul(around(c), intervals.integer_power(offset, k)) for k, c in enumerate(coefficients))
    return reduce(intervals.add, parts)


def panel_integral(f: Term, x: Term, a: Value, b: Value, order: int) -> Span:
    """The integral from a to b of Taylor's form. The order is even, so that the remainder's weight keeps its sign."""
    whole = intervals.hull(span(a), span(b))
    over, middle = Evaluator({x: whole}), _centre(whole)[0]
    coefficients = list(map(around, _expansion(f, over, x, order))) if order else [span(over.value(f))]
    start, end = (intervals.add(span(point), intervals.neg(middle)) for point in (a, b))
    total = span(fmpq(0))
    for k, c in enumerate(coefficients, 1):
        rise = intervals.add(intervals.integer_power(end, k), intervals.neg(intervals.integer_power(start, k)))
        total = intervals.add(total, intervals.mul(intervals.mul(c, span(fmpq(1, k))), rise))
    return total


def positive(s: arb_series) -> arb_series:
    if not s[0] > 0:
        raise Undecided
    return s


def _coefficients(f: Term, over: Evaluator, x: Term, at: arb, order: int) -> list[arb]:
    known = {x: arb_series([at, 1], prec=order + 1)}

    def expand(t: Term) -> arb_series:
        if t not in known:
            is_constant = x not in t.free
            known[t] = arb_series([span(over.value(t)).ball], prec=order + 1) if is_constant else operate(t)
            if known[t].prec <= order or not all(c.is_finite() for c in known[t].coeffs()):
                raise Undecided
        return known[t]

    def inverse(s: arb_series) -> arb_series:
        return -(-s).inv() if s[0] < 0 else positive(s).inv()

    def operate(t: Term) -> arb_series:
        if t.op not in ("add", "sub", "mul", "div", "pow", "neg"):
            entry = OPERATORS[t.op].derivative
            if entry is None or entry.series is None:
                raise Undecided
            return entry.series(*map(expand, t.args))
        u, v = expand(t.args[0]), expand(t.args[-1])
        match t.op:
            case "add" | "sub":
                return u + v if t.op == "add" else u - v
            case "mul" | "div":
                return u * (v if t.op == "mul" else inverse(v))
            case "pow" if (k := literal_integer(t.args[1])) and abs(k) <= 64:
                return reduce(arb_series.__mul__, [u if k > 0 else inverse(u)] * abs(k))
            case "pow":
                return (v * positive(u).log()).exp()
        return -u

    series = expand(f)
    return [series[k] for k in range(order + 1)]
