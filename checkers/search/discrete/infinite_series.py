"""Infinite series: convergence, divergence, exact values, and bounds by first terms plus a tail."""

from collections.abc import Iterator
from itertools import islice
from itertools import product as pairs

from checkers.kernel.certificate import Goal, Lemma
from checkers.kernel.lemmas import instance
from checkers.kernel.lowering import is_integer, lower
from checkers.language.terms import ONE, Term, body_at, call, conj, eq, fresh, implies, le, num
from checkers.search import tuned
from checkers.search.atoms import RELATIONS, at, atoms, factors, lemma, product, quotient, replaced
from checkers.search.context import Context
from checkers.search.discrete.antidifference import tail_of
from checkers.search.discrete.bounding import by_bound, by_value, signed_terms
from checkers.search.discrete.finite_sums import telescoping
from checkers.search.discrete.guesses import direction, plausible, suffices
from checkers.search.discrete.neighbours import ratio, short_sums, unfolded
from checkers.search.discrete.tails import Tail, Tails, rounded_up
from checkers.search.instances import first_lemmas
from checkers.search.plans import MAIN, SIDE, Apply, Plan, by, first, having, identity, linear, smt


class Series(Tails):
    def with_tail(self, tail: Tail, *lemmas: Lemma) -> Plan:
        """For a goal that follows from the series being its first terms plus something within the tail's bound."""
        lemmas += () if tail.start == self.low else (lemma("sum_split", self.series, tail.start - 1),)
        finish = linear(*lemmas, *first_lemmas(atoms(["floor"], tail.start)))
        return Apply("majorant", (self.rest(tail.start), tail.bound, self.k), (tail.proof, finish))

    def convergence(self) -> Iterator[Plan]:
        if known := self.known():
            yield known[1]
        starts = self.starts()[:7]
        if (scale := self._constant_part(ratio(self.term, self.k)[0])).free:
            # As for x^k/k!, the terms may start to fall only at an index that depends on the variables.
            starts.insert(2, starts[1] + call("floor", 4 * call("abs", scale)))
        for start in starts:
            yield from map(self.with_tail, self.tails(start, is_tight=False))
        exact = tail_of(self.term, self.k)
        if exact is None or not plausible(self.beyond(self.low), conj(le(0, exact), le(0, self.term))):
            return
        facts = [
            (eq(self.term, exact - at(exact, self.k, self.k + 1)), telescoping(self.term, self.k)),
            (le(0, exact), SIDE),
            (le(0, self.term), SIDE),
        ]
        yield self.with_tail(Tail(self.low, exact, having(facts, linear())))

    def divergence(self) -> Iterator[Plan]:
        for is_harmonic, start in pairs((0, 1), self.starts()[1:7:2]):
            size = self.k * self.term if is_harmonic else call("abs", self.term)
            found = self.sampled(1 / size, start)
            sign = -1 if found and found[0] < 0 else 1
            factor = rounded_up([2 * sign * x for x in found])
            if factor is not None and factor < 10**6 and plausible(self.beyond(start), le(1, sign * factor * size)):
                terms = (self.series, start, num(sign * factor), self.k)
                yield Apply("divergence", terms, (by(self.without_abs), linear()), data=(is_harmonic,))

    def known(self) -> tuple[Term, Plan] | None:
        """The value of a multiple of the exponential series or of 1/k^2, less some first terms."""
        k = self.k
        base = product({t.args[0]: power for t, power in factors(self.term).items() if t.args[1:] == (k,)})
        for fact in (lemma("series_exp", base), lemma("series_basel")):
            whole, value = instance(fact).args
            multiple, dropped = quotient(self.term, lower(body_at(whole, k))), self.low - whole.args[2]
            units = [lemma("pow_units", k)] if base == ONE else []
            multiple = replaced(multiple, {ONE**k: ONE})
            if k in multiple.free or dropped.op != "num" or not 0 <= dropped.value <= tuned.MAX_WRITTEN_TERMS:
                continue
            rest = whole.with_args([*whole.args[:2], self.low])
            [head], lemmas = unfolded([call("sum", *whole.args, self.low - 1)], [short_sums])
            lemmas += [fact, lemma("series_nonzero", whole), lemma("sum_split", whole, self.low - 1)]
            each = first(identity(()), smt(*units), SIDE)
            return multiple * (value - head), Apply(
                "termwise", (self.series, rest, multiple, k), (each, smt(*lemmas)), data=("eq",)
            )
        return None

    def telescoped(self) -> tuple[Term, Plan] | None:
        k = self.k
        tail = tail_of(self.term, k)
        if tail is None or not is_integer(self.low):
            return None
        tails = call("series", tail, k, self.low)
        power = 1 if plausible(self.context, call("converges", tails)) else 2
        steps = call("series", tail - at(tail, k, k + 1), k, self.low)
        vanishes = call("converges", call("series", tail**power, k, self.low))
        children = (telescoping(self.term, k), linear(lemma("sum_telescope", tails, power)))
        equal = Apply("termwise", (self.series, steps, ONE, k), children, data=("eq",))
        return at(tail, k, self.low), having([(vanishes, by(by_series))], equal)

    def evaluated(self, exact: tuple[Term, Plan] | None) -> list[Plan]:
        return [by_value(self.goal, self.series, *exact)] if exact else []

    def bounded(self) -> Iterator[Plan]:
        """Replace the series by its first terms, plus or minus a bound on the rest."""
        goal, side = self.goal, direction(self.goal, self.context, self.series)
        if not side:
            return self._enclosed()
        good = ((b, proof) for b, proof in self._bounds(side) if suffices(goal, self.context, self.series, b))
        return (by_bound(goal, self.context, self.series, b, side, proof) for b, proof in islice(good, 2))

    def _bounds(self, side: int) -> Iterator[tuple[Term, Plan]]:
        can_drop_rest = plausible(self.beyond(self.low), le(side * self.term, 0))
        for start in self.starts():
            [head], lemmas = unfolded([self.head(start)], [short_sums])
            if can_drop_rest:
                finish = linear(lemma("sum_split", self.series, start - 1), *lemmas)
                yield (
                    head,
                    having([(call("converges", self.series), MAIN)], signed_terms(self.rest(start), -side, finish)),
                )
            elif suffices(self.goal, self.context, self.series, head):
                for tail in self.tails(start):
                    yield head + side * at(tail.bound, self.k, start), self.with_tail(tail, *lemmas)

    def _enclosed(self) -> Iterator[Plan]:
        """For a claim that is not linear in the series: prove it of any number within the bounds."""
        y = fresh("y", "real", self.goal.terms)
        for tail in (tail for start in self.starts()[1::2] for tail in self.tails(start)):
            [head], lemmas = unfolded([self.head(tail.start)], [short_sums])
            error = at(tail.bound, self.k, tail.start)
            inside = conj(le(head - error, y), le(y, head + error))
            general = implies(inside, replaced(self.goal.claim, {self.series: y}))
            if plausible(self.context, general):
                yield Apply("instance", (general, y, self.series), (MAIN, self.with_tail(tail, *lemmas)))
                return


def by_series(goal: Goal, context: Context) -> Iterator[Plan]:
    claim = goal.claim
    series = Series(goal, context, atoms(["series"], claim)[0])
    if claim.op == "converges" and plausible(context, claim):
        yield by(lambda g, c: series.convergence())
    elif claim.op == "not" and claim.args[0].op == "converges":
        yield by(lambda g, c: series.divergence())
    elif claim.op in RELATIONS:
        yield from series.evaluated(series.known())
        yield from () if claim.op == "eq" else series.bounded()
        yield from series.evaluated(series.telescoped())
