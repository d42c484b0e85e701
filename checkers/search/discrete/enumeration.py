"""Integers that take few values, and claims that hold at the integers but not between them."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain

from flint import ctx, fmpq

from checkers.kernel.boxes import PLAIN, Range, evaluator_over
from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Certificate, Goal
from checkers.kernel.evaluate import MAX_TERMS, truth_at
from checkers.kernel.intervals import Undecided, span
from checkers.kernel.lowering import is_integer
from checkers.language.numbers import rational_text
from checkers.language.terms import ZERO, Term, call, conj, fresh, le, lt, negate, num, substitute, variables
from checkers.numeric.candidates import simplest
from checkers.numeric.evaluate import fraction
from checkers.numeric.roots import linear_parts
from checkers.numeric.solve import solve
from checkers.numeric.space import closed_value
from checkers.search import tuned
from checkers.search.atoms import DISCRETE, atoms, floors_of, named
from checkers.search.context import Context
from checkers.search.discrete.guesses import doubt
from checkers.search.inspection import by_inspection
from checkers.search.plans import MAIN, SIDE, USE, Apply, Plan, Turn, by, done, generalise, having, linear, only, split
from checkers.search.refine import confirm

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


def by_one_box(goal: Goal, context: Context) -> Iterator[Plan]:
    """A single enclosure over the bounds of the variables, which settles most signs."""
    box = _box(goal)
    with ctx.workprec(_BITS):
        if not context.budget.spend(1) or not evaluator_over(box).truth(goal.claim):
            return
    ends = ["" if end is None else rational_text(end) for sides in box.values() for end in sides]
    yield Apply("enclose", tuple(box), (SIDE,), data=(_BITS, *ends, PLAIN))


EASY = by(lambda goal, context: chain(done(by_inspection(goal)), by_one_box(goal, context), [USE]), Turn.SIDE)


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


def by_short_range(goal: Goal, context: Context) -> Iterator[Plan]:
    """Only the ranges that cost little: those that evaluation settles, or a few cases."""
    return by_range(goal, context, MAX_TERMS if len(goal.claim.free) == 1 else tuned.FEW_CASES)


def by_range(goal: Goal, context: Context, most: int = MAX_TERMS) -> Iterator[Plan]:
    """Go through the values of an integer that the hypotheses bound on both sides."""
    spans = {
        v: (int(low), int(high))
        for v, (low, high) in bounds(goal).items()
        if v.op == "int" and v in goal.claim.free and low is not None and high is not None
    }
    if spans:
        n = min(spans, key=lambda v: spans[v][1] - spans[v][0])
        low, high = spans[n]
        limit = tuned.MAX_CASES if goal.claim.free - set(spans) or len(spans) > 2 else tuned.MAX_ENUMERATED_CASES
        if high - low <= (most if goal.claim.free == {n} else min(most, limit)):
            yield having([(conj(le(low, n), le(n, high)), SIDE)], each_value(n, num(low), high - low))


def each_value(n: Term, start: Term, more: int) -> Plan:
    """For a goal whose hypotheses say that n is `start` or one of the next `more` integers."""

    def propose(goal: Goal, context: Context) -> Iterator[Plan]:
        if goal.claim.free == {n} and start.op == "num":
            yield from _enumerated(goal, context, n, int(start.value), more)
        if more <= 0:
            yield Apply("substitution", (n, start), (linear(), by(lambda g, c: chain(by_range(g, c), [MAIN]))))
        elif more <= tuned.MAX_ENUMERATED_CASES:
            half = more // 2
            yield cut(n, start + half, each_value(n, start, half), each_value(n, start + (half + 1), more - half - 1))

    return by(propose)


def _enumerated(goal: Goal, context: Context, n: Term, low: int, more: int) -> Iterator[Plan]:
    """A long range gets only a spot check here, since the kernel will go through all of it."""
    own = Goal(tuple(h for h in goal.hypotheses if h.free <= {n}), goal.claim)
    formula, inside = own.formula, conj(le(low, n), le(n, low + more))
    is_true = all(
        context.budget.spend(tuned.SMALL_UNITS) and truth_at(formula, {n: fmpq(v)})[0] for v in _spread(low, low + more)
    )
    if is_true and (outside := confirm(own.assuming(negate(inside)), context.budget)):
        yield only(own.hypotheses, Certificate("enumeration", (n,), (outside,), data=(low, low + more)))


def _spread(low: int, high: int) -> Iterator[int]:
    yield from range(low, min(high, low + tuned.SPOT_CHECKS) + 1)
    yield from range(high, low + tuned.SPOT_CHECKS, -((high - low) // 20 | 1))


def cut(n: Term, last: Term, below: Plan, above: Plan) -> Plan:
    """The cases n <= last and n >= last + 1."""
    return split(le(n, last), below, having([(le(last + 1, n), linear())], above))


def _as_reals(goal: Goal) -> tuple[Goal, dict[Term, Term]]:
    reals = {n: fresh(f"{n.value}_", "real", goal.terms) for n in goal.variables if n.op == "int"}
    *hypotheses, claim = (substitute(t, reals) for t in goal.terms)
    return Goal.of(hypotheses, claim), reals


def by_gaps(goal: Goal, context: Context, cuts: int = tuned.MAX_GAPS) -> Iterator[Plan]:
    """Cut out the stretches between integers where the claim fails."""
    relaxed, reals = _as_reals(goal)
    if atoms(DISCRETE, goal.claim) or goal.claim.free.isdisjoint(reals):
        return
    found = doubt(context.at(relaxed), relaxed.claim)
    if found is None:
        yield from [MAIN] * (cuts < tuned.MAX_GAPS)
        return
    floors = {n: closed_value(call("floor", found[x])) for n, x in reals.items()}
    n = next((n for n, t in floors.items() if t.op == "num" and t != found[reals[n]]), None)
    if n is not None and cuts:
        side = by(lambda g, c: chain(by_range(g, c), by_gaps(g, c, cuts - 1)))
        # With nothing below but a short range, it costs little to cut further out.
        low, last = bounds(goal)[n][0], floors[n].value
        if low is not None and goal.claim.free == {n} and cuts < tuned.MAX_GAPS:
            last += min(8 * (last - low + 1), tuned.SPOT_CHECKS)
        yield cut(n, num(last), side, side)


def as_reals(goal: Goal, context: Context) -> Iterator[Plan]:
    """Forget that the variables are integers."""
    relaxed, reals = _as_reals(goal)
    if context.supports(relaxed):
        yield generalise(relaxed, {x: n for n, x in reals.items()}, USE)


def by_residues(goal: Goal, context: Context) -> Iterator[Plan]:
    """Name floor(n/c) as q, and take n = c*q + r for each remainder r."""
    for atom in floors_of(goal.claim):
        for n in (n for n in variables(atom) if n.op == "int"):
            slope, rest = linear_parts(atom.args[0], n) or (ZERO, ZERO)
            if slope.op == rest.op == "num" and abs(slope.value.numerator) == 1:
                c = slope.value.denominator
                if c <= tuned.MAX_MODULUS and is_integer(c * rest):
                    q = fresh("q", "int", goal.terms)
                    remainder = canonical(c * (atom.args[0] - q))
                    *hypotheses, claim = (named(t, {atom: q}) for t in goal.terms)
                    values = [canonical((c * (q - rest) + r) * slope.value.numerator) for r in range(c)]
                    cases: list[Plan] = [Apply("substitution", (n, value), (linear(), MAIN)) for value in values]
                    *earlier, proof = cases
                    for r in reversed(range(c - 1)):
                        proof = cut(remainder, num(r), earlier[r], proof)
                    general = Goal.of([*hypotheses, le(0, remainder), lt(remainder, c)], claim)
                    yield generalise(general, {q: atom}, USE, proof)
                    return
