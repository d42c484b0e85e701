"""Infinite series: convergence, divergence, exact values, and bounds by first terms plus a tail."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import islice
from itertools import product as pairs
from typing import NamedTuple

from flint import arb

from checkers.kernel.certificate import Certificate, Goal, Lemma
from checkers.kernel.lemmas import instance
from checkers.kernel.lowering import is_integer, lower
from checkers.language.terms import ONE, ZERO, Term, body_at, call, conj, eq, fresh, implies, le, lt, num
from checkers.search.discrete.antidifference import tail_of
from checkers.search.discrete.forms import RELATIONS, at, atoms, factors, index_for, product, quotient, replaced
from checkers.search.discrete.sums import by_value, signed_terms, telescoping
from checkers.search.discrete.unfolding import MAX_STEPS, ratio, short_sums, unfolded
from checkers.search.discrete.work import Solver, Work, first
from checkers.search.hints import first_lemmas, lemma
from checkers.search.trivial import by_inspection
from checkers.search.witness.candidates import simplest
from checkers.search.witness.numeric import ball, fraction

_FIRST_TERMS = (0, 1, 2, 4, 8, 16, 32, 128, 1024, 8192)
_OFFSETS = (0, 1, 2, 3, 5, 10, 30, 100, 10**4, 10**8)
_SMALLEST_RATIO, _HALF = Fraction(1, 10**12), Fraction(1, 2)


class Tail(NamedTuple):
    """From the index `start` on, `bound` is a T for the `majorant` rule, as `solver` shows."""

    start: Term
    bound: Term
    solver: Solver


class Series:
    def __init__(self, work: Work, goal: Goal, series: Term) -> None:
        self.work, self.goal, self.series = work, goal, series
        self.k = index_for(*goal.terms, series)
        self.low, self.term = series.args[2], lower(body_at(series, self.k))

    def rest(self, start: Term) -> Term:
        return self.series.with_args([*self.series.args[:2], start])

    def head(self, start: Term) -> Term:
        return ZERO if start == self.low else call("sum", *self.series.args, start - 1)

    def starts(self) -> list[Term]:
        limit = MAX_STEPS if self.series.free else _FIRST_TERMS[-1]
        low = self.low if is_integer(self.low) else lower(call("ceil", self.low))
        return [low + count for count in _FIRST_TERMS if count <= limit]

    def beyond(self, start: Term) -> Goal:
        return self.goal.assuming(le(start, self.k))

    def sampled(self, term: Term, start: Term) -> list[arb]:
        rows = self.work.values(self.goal, [at(term, self.k, start + offset) for offset in _OFFSETS])
        return [x for row in rows for x in row if x.is_finite()]

    def tails(self, start: Term, is_tight: bool = True) -> Iterator[Tail]:
        yield from self._geometric(start, is_tight)
        yield from self._power_law(start)

    def _geometric(self, start: Term, is_tight: bool) -> Iterator[Tail]:
        """The ratio test, against a number or against the ratio's value at the start or its constant part."""
        work, k, term = self.work, self.k, self.term
        growth, lemmas = ratio(term, k)
        size = call("abs", growth)
        largest = _rounded_up(self.sampled(size, start))
        guesses = [at(growth, k, start), self._constant_part(growth)]
        if largest is not None and largest < 1:
            guesses.insert(k not in growth.free, num(largest))
        if largest is not None and largest <= _HALF and not is_tight:
            guesses.insert(0, num(_HALF))
        for guess in dict.fromkeys(guesses):
            rho = self._size(guess, start)
            if work.plausible(self.beyond(start), conj(le(size, rho), lt(rho, 1))):
                following = at(term, k, k + 1)
                facts: list[tuple[Term, Solver]] = [
                    (eq(following, growth * term), work.identity(lemmas)),
                    (lt(rho, 1), work.side),
                    (le(size, rho), self._without_abs),
                    (le(0, magnitude := self._size(term, start)), work.side),
                ]
                finish = work.polynomial([fact for fact, _ in facts], [term, following, growth, rho])
                yield Tail(start, magnitude / (1 - rho), partial(work.having, facts=facts, finish=finish))
                return

    def _power_law(self, start: Term) -> Iterator[Tail]:
        """Terms that fall like k^-s, against the differences of k^(1 - s)."""
        work, k = self.work, self.k
        constant = self._constant_part(self.term)
        moving, far = quotient(self.term, constant), num(10**12)
        slopes = work.values(self.goal, [call("log", call("abs", at(moving, k, far) / at(moving, k, far * 2)))])
        decay = min((float(x) / float(arb(2).log()) for [x] in slopes if x.is_finite()), default=0.0)
        if not 1.04 < decay < MAX_STEPS:
            return
        power = Fraction(int(2 * decay + 0.01), 2) - 1 if decay > 1.49 else Fraction(1, int(1.5 / (decay - 1)))
        for shift in (Fraction(1, 2), 1, -1):
            shape = 1 / (k - shift) ** power
            step = shape - at(shape, k, k + 1)
            factor = _rounded_up(self.sampled(call("abs", moving) / step, start))
            if factor is None or not work.plausible(self.beyond(start), lt(shift, k)):
                continue
            scale, each = self._size(constant, start) * factor, le(call("abs", moving), factor * step)
            if work.plausible(self.beyond(start), each):
                facts: list[tuple[Term, Solver]] = [
                    (le(0, shape), work.side),
                    (le(0, scale), work.side),
                    (eq(self.term, constant * moving), work.identity(())),
                    (each, self._without_abs),
                ]
                hidden = [self.term, constant, moving, shape, at(shape, k, k + 1)]
                finish = work.polynomial([fact for fact, _ in facts], [lower(t) for t in hidden])
                yield Tail(start, scale * shape, partial(work.having, facts=facts, finish=finish))
                return

    def _constant_part(self, term: Term) -> Term:
        return product({base: power for base, power in factors(term).items() if self.k not in base.free})

    def _size(self, term: Term, start: Term) -> Term:
        """The absolute value, without abs() if the sign seems fixed."""
        signed = (t for t in (term, -term) if self.work.plausible(self.beyond(start), le(0, t)))
        return next(signed, call("abs", term))

    def _without_abs(self, goal: Goal) -> Certificate | None:
        """Prove the claim by way of the sign of what stands inside each abs()."""
        work, signs = self.work, {}
        for size in atoms(["abs"], goal.claim):
            inner = size.args[0]
            signs[size] = next((t for t in (inner, -inner) if work.plausible(goal, le(0, t))), size)
        known = [(le(0, t), work.side) for size, t in signs.items() if t != size]
        if not known or not goal.claim.free:
            return work.full(goal)
        lemmas = [
            lemma("abs_positive" if t == s.args[0] else "abs_negative", *s.args) for s, t in signs.items() if t != s
        ]
        plain = replaced(goal.claim, signs)
        return work.smt()(goal) or work.rewriting(goal, lemmas, plain, work.full)

    def with_tail(self, tail: Tail, *lemmas: Lemma) -> Solver:
        """Solves a goal that follows from the series being its first terms plus something within the tail's bound."""
        split = lemma("sum_split", self.series, tail.start - 1)
        step = Certificate("majorant", (self.rest(tail.start), tail.bound, self.k))
        lemmas += () if tail.start == self.low else (split,)
        return self.work.step(step, tail.solver, self.work.linear(*lemmas, *first_lemmas(atoms(["floor"], tail.start))))

    def convergence(self, goal: Goal) -> Certificate | None:
        starts = self.starts()[:7]
        if (scale := self._constant_part(ratio(self.term, self.k)[0])).free:
            # As for x^k/k!, the terms may start to fall only at an index that depends on the variables.
            starts.insert(2, starts[1] + call("floor", 4 * call("abs", scale)))
        for start in starts:
            for tail in self.tails(start, is_tight=False):
                if proof := self.with_tail(tail)(goal):
                    return proof
        if known := self._known():
            return known[1](goal)
        exact = tail_of(self.term, self.k)
        if exact is None or not self.work.plausible(self.beyond(self.low), conj(le(0, exact), le(0, self.term))):
            return None
        facts = [
            (eq(self.term, exact - at(exact, self.k, self.k + 1)), telescoping(self.work, self.term, self.k)),
            (le(0, exact), self.work.side),
            (le(0, self.term), self.work.side),
        ]
        return self.with_tail(Tail(self.low, exact, lambda g: self.work.having(g, facts, self.work.linear())))(goal)

    def divergence(self, goal: Goal) -> Certificate | None:
        for is_harmonic, start in pairs((0, 1), self.starts()[1:7:2]):
            size = self.k * self.term if is_harmonic else call("abs", self.term)
            values = self.sampled(1 / size, start)
            sign = -1 if values and values[0] < 0 else 1
            factor = _rounded_up([2 * sign * x for x in values])
            if (
                factor is not None
                and factor < 10**6
                and self.work.plausible(self.beyond(start), le(1, sign * factor * size))
            ):
                step = Certificate("divergence", (self.series, start, num(sign * factor), self.k), data=(is_harmonic,))
                if proof := self.work.by(goal, step, self._without_abs, self.work.linear()):
                    return proof
        return None

    def _known(self) -> tuple[Term, Solver] | None:
        """The value of a multiple of the exponential series or of 1/k^2, less some first terms."""
        work, k = self.work, self.k
        base = product({t.args[0]: power for t, power in factors(self.term).items() if t.args[1:] == (k,)})
        for fact in (lemma("series_exp", base), lemma("series_basel")):
            whole, value = instance(fact).args
            multiple, dropped = quotient(self.term, lower(body_at(whole, k))), self.low - whole.args[2]
            units = [lemma("pow_units", k)] if base == ONE else []
            multiple = replaced(multiple, {ONE**k: ONE})
            if k in multiple.free or dropped.op != "num" or not 0 <= dropped.value <= MAX_STEPS:
                continue
            rest = whole.with_args([*whole.args[:2], self.low])
            [head], lemmas = unfolded([call("sum", *whole.args, self.low - 1)], [short_sums])
            lemmas += [fact, lemma("series_nonzero", whole), lemma("sum_split", whole, self.low - 1)]
            step = Certificate("termwise", (self.series, rest, multiple, k), data=("eq",))
            each = first(work.identity(()), work.smt(*units), work.side)
            return multiple * (value - head), work.step(step, each, work.smt(*lemmas))
        return None

    def _telescoped(self) -> tuple[Term, Solver] | None:
        work, k = self.work, self.k
        tail = tail_of(self.term, k)
        if tail is None or not is_integer(self.low):
            return None
        tails = call("series", tail, k, self.low)
        power = 1 if work.plausible(self.goal, call("converges", tails)) else 2
        steps = call("series", tail - at(tail, k, k + 1), k, self.low)
        vanishes = call("converges", call("series", tail**power, k, self.low))
        step = Certificate("termwise", (self.series, steps, ONE, k), data=("eq",))

        def solve(goal: Goal) -> Certificate | None:
            finish = work.linear(lemma("sum_telescope", tails, power))
            equal = work.step(step, telescoping(work, self.term, k), finish)
            return work.having(goal, [(vanishes, lambda g: by_series(work, g))], equal)

        return at(tail, k, self.low), solve

    def exact(self) -> Certificate | None:
        known = self._known() or self._telescoped()
        return known and by_value(self.work, self.goal, self.series, *known)

    def bounded(self) -> Certificate | None:
        """Replace the series by its first terms, plus or minus a bound on the rest."""
        work, side = self.work, self.work.direction(self.goal, self.series)
        if not side:
            return self._enclosed()
        good = ((b, solver) for b, solver in self._bounds(side) if work.suffices(self.goal, self.series, b))
        attempts = (work.bounding(self.goal, self.series, b, side, solver) for b, solver in islice(good, 2))
        return next(filter(None, attempts), None)

    def _bounds(self, side: int) -> Iterator[tuple[Term, Solver]]:
        work = self.work
        can_drop_rest = work.plausible(self.beyond(self.low), le(side * self.term, 0))
        for start in self.starts():
            [head], lemmas = unfolded([self.head(start)], [short_sums])
            if can_drop_rest:
                split = lemma("sum_split", self.series, start - 1)
                rest = signed_terms(work, self.rest(start), -side, work.linear(split, *lemmas))
                yield (
                    head,
                    partial(
                        work.having,
                        facts=[(call("converges", self.series), first(by_inspection, self.convergence))],
                        finish=rest,
                    ),
                )
            elif work.suffices(self.goal, self.series, head):
                for tail in self.tails(start):
                    yield head + side * at(tail.bound, self.k, start), self.with_tail(tail, *lemmas)

    def _enclosed(self) -> Certificate | None:
        """For a claim that is not linear in the series: prove it of any number within the bounds."""
        work, y = self.work, fresh("y", "real", self.goal.terms)
        for tail in (tail for start in self.starts()[1::2] for tail in self.tails(start)):
            [head], lemmas = unfolded([self.head(tail.start)], [short_sums])
            error = at(tail.bound, self.k, tail.start)
            inside = conj(le(head - error, y), le(y, head + error))
            general = implies(inside, replaced(self.goal.claim, {self.series: y}))
            if work.plausible(self.goal, general):
                step = Certificate("instance", (general, y, self.series))
                return work.by(self.goal, step, work.full, self.with_tail(tail, *lemmas))
        return None


def by_series(work: Work, goal: Goal) -> Certificate | None:
    claim = goal.claim
    series = Series(work, goal, atoms(["series"], claim)[0])
    if claim.op == "converges":
        return series.convergence(goal) if work.plausible(goal, claim) else None
    if claim.op == "not" and claim.args[0].op == "converges":
        return series.divergence(goal)
    if claim.op == "not" and claim.args[0].op == "eq":
        a, b = claim.args[0].args
        strict = next((f for f in (lt(a, b), lt(b, a)) if work.plausible(goal, f)), None)
        return work.having(goal, [(strict, work.full)], work.linear()) if strict else None
    if claim.op == "eq":
        return series.exact()
    return series.bounded() or series.exact() if claim.op in RELATIONS else None


def _rounded_up(values: list[arb]) -> Fraction | None:
    """A simple rational no smaller than any of the values, and within a thousandth of the largest."""
    if not values:
        return None
    largest = max(x.mid() for x in values)
    if largest < ball(_SMALLEST_RATIO):
        return _SMALLEST_RATIO
    near = fraction(largest)
    return near and simplest(near * (1 - Fraction(1, 10**15)), near * Fraction(1001, 1000))
