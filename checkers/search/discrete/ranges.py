"""Integers that take few values, and claims that hold at the integers but not between them."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from flint import ctx, fmpq

from checkers.kernel.boxes import PLAIN, Range, evaluator_over
from checkers.kernel.certificate import Certificate, Goal
from checkers.kernel.evaluate import MAX_TERMS, truth_at
from checkers.kernel.intervals import Undecided, span
from checkers.language.numbers import rational_text
from checkers.language.terms import Term, call, conj, fresh, le, num, substitute
from checkers.numeric.candidates import simplest
from checkers.numeric.evaluate import fraction
from checkers.numeric.solve import solve
from checkers.numeric.space import closed_value
from checkers.search.discrete.forms import DISCRETE, atoms
from checkers.search.discrete.work import Solver, Work, first, only

MAX_CASES = 24
_MAX_CASES_BEFORE_ENUMERATION = 400
_SPOT_CHECKS = 200
_MAX_CUTS = 4
_BITS, _SIMPLE = 64, 10**9


def bounds(goal: Goal) -> dict[Term, Range]:
    """Bounds on each variable that the hypotheses seem to give."""
    box: dict[Term, Range] = dict.fromkeys(goal.variables, (None, None))
    solved = [(v, root) for h in goal.hypotheses for v in goal.variables for root in solve(h, v)]
    solved += [(v, root._replace(slope=-root.slope)) for v, root in solved if root.relation == "eq"]
    for v, root in solved * 3:
        with suppress(Undecided):
            evaluator = evaluator_over(box)
            value, slope = evaluator.value(root.value), span(evaluator.value(root.slope))
            side = bool(slope.lo > 0) - bool(slope.hi < 0)
            end = Fraction(int(value.p), int(value.q)) if isinstance(value, fmpq) else fraction(value[side > 0])
            if side and end is not None:
                if v.op == "int":
                    end = Fraction(
                        -side * (-side * end // 1) - side if root.relation == "lt" else side * (side * end // 1)
                    )
                low, high = box[v]
                if side > 0 and (high is None or end < high):
                    box[v] = low, end
                elif side < 0 and (low is None or end > low):
                    box[v] = end, high
    return box


def by_one_box(work: Work, goal: Goal) -> Certificate | None:
    """A single enclosure over the bounds of the variables, which settles most signs."""
    box = _box(goal)
    with ctx.workprec(_BITS):
        if not work.budget.spend(1) or not evaluator_over(box).truth(goal.claim):
            return None
    ends = ["" if end is None else rational_text(end) for sides in box.values() for end in sides]
    return work.by(goal, Certificate("enclose", tuple(box), data=(_BITS, *ends, PLAIN)), work.each(work.side))


def least(goal: Goal, term: Term) -> Fraction | None:
    """A lower bound on the term that `by_one_box` can prove."""
    with suppress(Undecided), ctx.workprec(_BITS):
        return _loosened(fraction(span(evaluator_over(_box(goal)).value(term)).lo), -1)
    return None


def _box(goal: Goal) -> dict[Term, Range]:
    return {v: (_loosened(low, -1), _loosened(high, 1)) for v, (low, high) in bounds(goal).items()}


def _loosened(end: Fraction | None, side: int) -> Fraction | None:
    """A bound that stands for an irrational number leaves room for a proof of it."""
    if end is None or end.denominator < _SIMPLE:
        return end
    return simplest(*sorted(end + side * abs(end) * times / _SIMPLE for times in (1, 2)))


def by_range(work: Work, goal: Goal, most: int = MAX_TERMS) -> Certificate | None:
    """Go through the values of an integer that the hypotheses bound on both sides."""
    box = bounds(goal)
    spans = {
        v: (int(low), int(high))
        for v, (low, high) in box.items()
        if v.op == "int" and v in goal.claim.free and low is not None and high is not None
    }
    if not spans:
        return None
    n = min(spans, key=lambda v: spans[v][1] - spans[v][0])
    low, high = spans[n]
    limit = MAX_CASES if goal.claim.free - set(spans) or len(spans) > 2 else _MAX_CASES_BEFORE_ENUMERATION
    if high - low > (most if goal.claim.free == {n} else min(most, limit)):
        return None
    inside = conj(le(low, n), le(n, high))
    return work.having(
        goal, [(inside, work.each(work.side))], lambda rest: each_value(work, rest, n, num(low), high - low)
    )


def each_value(work: Work, goal: Goal, n: Term, start: Term, more: int) -> Certificate | None:
    """Prove the goal, whose hypotheses say that n is `start` or one of the next `more` integers."""
    if goal.claim.free == {n} and start.op == "num" and (proof := _enumerated(work, goal, n, int(start.value), more)):
        return proof
    if more > _MAX_CASES_BEFORE_ENUMERATION:
        return None
    if more <= 0:
        case = first(lambda g: by_range(work, g), work.full)
        return work.by(goal, Certificate("substitution", (n, start)), work.linear(), case)
    half = more // 2
    return cut(
        work,
        goal,
        n,
        start + half,
        lambda below: each_value(work, below, n, start, half),
        lambda above: each_value(work, above, n, start + (half + 1), more - half - 1),
    )


def _enumerated(work: Work, goal: Goal, n: Term, low: int, more: int) -> Certificate | None:
    """A long range gets only a spot check here, since the kernel will go through all of it."""
    inside = conj(le(low, n), le(n, low + more))

    def solve(own: Goal) -> Certificate | None:
        for value in _spread(low, low + more):
            if not work.budget.spend(0.1) or not truth_at(own.formula, {n: fmpq(value)})[0]:
                return None
        outside = work.linear()(own.assuming(Term("not", (inside,))))
        return outside and Certificate("enumeration", (n,), (outside,), data=(low, low + more))

    return only(lambda h: h.free <= {n}, solve)(goal)


def _spread(low: int, high: int) -> Iterator[int]:
    yield from range(low, min(high, low + _SPOT_CHECKS) + 1)
    yield from range(high, low + _SPOT_CHECKS, -((high - low) // 20 | 1))


def cut(work: Work, goal: Goal, n: Term, last: Term, below: Solver, above: Solver) -> Certificate | None:
    """The cases n <= last and n >= last + 1."""
    return work.by(
        goal,
        Certificate("split", (le(n, last),)),
        below,
        lambda rest: work.having(rest, [(le(last + 1, n), work.linear())], above),
    )


def by_gaps(work: Work, goal: Goal, cuts: int = _MAX_CUTS) -> Certificate | None:
    """Cut out the stretches between integers where the claim fails."""
    integers = [v for v in goal.variables if v.op == "int"]
    if atoms(DISCRETE, goal.claim) or goal.claim.free.isdisjoint(integers):
        return None
    reals = {n: fresh(f"{n.value}_", "real", goal.terms) for n in integers}
    *hypotheses, claim = (substitute(t, reals) for t in goal.terms)
    found = work.doubt(Goal.of(hypotheses, claim), claim)
    if found is None:
        return work.full(goal) if cuts < _MAX_CUTS else None
    floors = {n: closed_value(call("floor", found[x])) for n, x in reals.items()}
    n = next((n for n, t in floors.items() if t.op == "num" and t != found[reals[n]]), None)
    if n is None or not cuts:
        return None
    side = first(lambda g: by_range(work, g), lambda g: by_gaps(work, g, cuts - 1))
    # With nothing below but a short range, it costs little to cut further out.
    low, last = bounds(goal)[n][0], floors[n].value
    if low is not None and goal.claim.free == {n} and cuts < _MAX_CUTS:
        last += min(8 * (last - low + 1), _SPOT_CHECKS)
    return cut(work, goal, n, num(last), side, side)
