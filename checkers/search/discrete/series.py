"""Infinite series: convergence, divergence, exact values, and bounds by first terms plus a tail."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from itertools import product as pairs

from checkers.kernel.certificate import Certificate, Goal, Lemma
from checkers.kernel.lemmas import instance
from checkers.kernel.lowering import is_integer, lower
from checkers.language.terms import ONE, Term, body_at, call, conj, eq, fresh, implies, le, num
from checkers.search.discrete.antidifference import tail_of
from checkers.search.discrete.forms import RELATIONS, at, atoms, factors, product, quotient, replaced
from checkers.search.discrete.sums import by_value, signed_terms, telescoping
from checkers.search.discrete.tails import Tail, Tails, rounded_up
from checkers.search.discrete.unfolding import MAX_STEPS, ratio, short_sums, unfolded
from checkers.search.discrete.work import Solver, Work, first
from checkers.search.hints import first_lemmas, lemma
from checkers.search.trivial import by_inspection


class Series(Tails):
    def with_tail(self, tail: Tail, *lemmas: Lemma) -> Solver:
        """Solves a goal that follows from the series being its first terms plus something within the tail's bound."""
        split = lemma("sum_split", self.series, tail.start - 1)
        step = Certificate("majorant", (self.rest(tail.start), tail.bound, self.k))
        lemmas += () if tail.start == self.low else (split,)
        return self.work.step(step, tail.solver, self.work.linear(*lemmas, *first_lemmas(atoms(["floor"], tail.start))))

    def convergence(self, goal: Goal) -> Certificate | None:
        if known := self.known():
            return known[1](goal)
        starts = self.starts()[:7]
        if (scale := self._constant_part(ratio(self.term, self.k)[0])).free:
            # As for x^k/k!, the terms may start to fall only at an index that depends on the variables.
            starts.insert(2, starts[1] + call("floor", 4 * call("abs", scale)))
        for start in starts:
            for tail in self.tails(start, is_tight=False):
                if proof := self.with_tail(tail)(goal):
                    return proof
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
            factor = rounded_up([2 * sign * x for x in values])
            if (
                factor is not None
                and factor < 10**6
                and self.work.plausible(self.beyond(start), le(1, sign * factor * size))
            ):
                step = Certificate("divergence", (self.series, start, num(sign * factor), self.k), data=(is_harmonic,))
                if proof := self.work.by(goal, step, self._without_abs, self.work.linear()):
                    return proof
        return None

    def known(self) -> tuple[Term, Solver] | None:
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

    def telescoped(self) -> tuple[Term, Solver] | None:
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

    def by_value(self, exact: tuple[Term, Solver] | None) -> Certificate | None:
        return by_value(self.work, self.goal, self.series, *exact) if exact else None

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
    if claim.op not in RELATIONS:
        return None
    proof = series.by_value(series.known()) or (None if claim.op == "eq" else series.bounded())
    return proof or series.by_value(series.telescoped())
