"""Bounds on the tail of a series, by the ratio test or by comparison with a power."""

from collections.abc import Iterator
from fractions import Fraction
from functools import reduce
from math import prod
from operator import mul
from typing import NamedTuple

from flint import arb

from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Goal
from checkers.kernel.lowering import is_integer, lower
from checkers.language.terms import ZERO, Term, body_at, call, conj, eq, le, lt, num
from checkers.numeric.candidates import simplest
from checkers.numeric.evaluate import ball, fraction
from checkers.search import tuned
from checkers.search.atoms import at, atoms, factors, function_atoms, index_for, lemma, product, quotient, replaced
from checkers.search.context import Context
from checkers.search.discrete.antidifference import antiderivative
from checkers.search.discrete.enumeration import EASY, by_one_box, least
from checkers.search.discrete.finite_sums import over_cell
from checkers.search.discrete.guesses import is_defined, plausible, values
from checkers.search.discrete.neighbours import ratio
from checkers.search.inspection import by_inspection
from checkers.search.plans import MAIN, Plan, by, done, having, identity, linear, nonlinear, restate, smt

_OFFSETS = (0, 1, 2, 3, 5, 10, 30, 100, 10**4, 10**8)
_SMALLEST_RATIO, _HALF = Fraction(1, 10**12), Fraction(1, 2)


class Tail(NamedTuple):
    """From the index `start` on, `bound` is a T for the `majorant` rule, as `proof` shows."""

    start: Term
    bound: Term
    proof: Plan


class Tails:
    def __init__(self, goal: Goal, context: Context, series: Term) -> None:
        self.goal, self.context, self.series = goal, context, series
        self.k = index_for(*goal.terms, series)
        self.low, self.term = series.args[2], lower(body_at(series, self.k))

    def rest(self, start: Term) -> Term:
        return self.series.with_args([*self.series.args[:2], start])

    def head(self, start: Term) -> Term:
        return ZERO if start == self.low else call("sum", *self.series.args, start - 1)

    def starts(self) -> list[Term]:
        # Exact partial sums of powers or factorials grow too long for many terms.
        is_long = any(self.k in t.args[-1].free for t in atoms(["pow", "factorial", "binomial"], self.term))
        limit = tuned.MAX_WRITTEN_TERMS if self.series.free else tuned.FIRST_TERMS[-3 if is_long else -1]
        low = self.low if is_integer(self.low) else lower(call("ceil", self.low))
        return [low + count for count in tuned.FIRST_TERMS if count <= limit]

    def beyond(self, start: Term) -> Context:
        return self.context.assuming(le(start, self.k))

    def sampled(self, term: Term, start: Term) -> list[arb]:
        rows = values(self.context, [at(term, self.k, start + offset) for offset in _OFFSETS])
        return [x for row in rows for x in row if x.is_finite()]

    def tails(self, start: Term, is_tight: bool = True) -> Iterator[Tail]:
        yield from self._geometric(start, is_tight)
        yield from self._power_law(start, is_tight)
        yield from self._integral(start)

    def _integral(self, start: Term) -> Iterator[Tail]:
        """For a power whose exponent is a variable, and for terms with a logarithm."""
        k, area = self.k, antiderivative(self.term, self.k)
        if area is None or not any(t.op == "log" or t.args[1].free for t in atoms(["pow", "log"], self.term)):
            return
        bound = -at(area, k, k - 1)
        needs = [le(0, bound), le(0, self.term), le(self.term, bound - at(bound, k, k + 1))]
        if is_defined(self.context, at(bound, k, start)) and plausible(self.beyond(start), conj(*needs)):
            yield Tail(
                start,
                bound,
                having(
                    list(zip(needs, (MAIN, MAIN, over_cell(self.term, area, k, Fraction(1), 1)), strict=True)), linear()
                ),
            )

    def _geometric(self, start: Term, is_tight: bool) -> Iterator[Tail]:
        """The ratio test."""
        k, term = self.k, self.term
        growth, lemmas = ratio(term, k)
        for parts, limits in self._ratio_bounds(growth, start, is_tight):
            rho = reduce(mul, limits)
            each = [le(call("abs", part), limit) for part, limit in zip(parts, limits, strict=True)]
            if plausible(self.beyond(start), conj(*each, lt(rho, 1))) and is_defined(self.context, rho):
                following = at(term, k, k + 1)
                magnitude = self._size(term, self.beyond(start)) if is_tight else call("abs", term)
                facts: list[tuple[Term, Plan]] = [
                    (eq(following, reduce(mul, parts) * term), identity(lemmas)),
                    (lt(rho, 1), EASY),
                    (le(0, magnitude), linear() if magnitude.op == "abs" else EASY),
                    *((fact, by(self.without_abs)) for fact in each),
                ]
                finish = nonlinear([fact for fact, _ in facts], [term, following, *parts, rho])
                yield Tail(start, magnitude / (1 - rho), having(facts, finish))
                return

    def _ratio_bounds(self, growth: Term, start: Term, is_tight: bool) -> Iterator[tuple[list[Term], list[Term]]]:
        """Factors of the ratio and a bound for each: a number, its value at the start, or its constant part."""
        k = self.k
        fast = product({t: n for t, n in factors(growth).items() if t.op in ("exp", "pow") and k in t.args[-1].free})
        slow = quotient(growth, fast)
        parts = [fast, slow] if k in fast.free and k in slow.free else [growth]
        largest = [rounded_up(self.sampled(call("abs", part), start)) or Fraction(1) for part in parts]
        largest[1:] = [bound * Fraction(51, 50) for bound in largest[1:]]  # room for rough bounds on constants
        if not is_tight and prod(largest) <= _HALF:
            yield parts, [num(bound) for bound in (_HALF / prod(largest[1:], start=Fraction(1)), *largest[1:])]
        if k in growth.free:
            yield parts, [num(bound) for bound in largest]
        for guess in dict.fromkeys([at(growth, k, start), self._constant_part(growth)]):
            yield [growth], [self._size(guess.with_args(map(canonical, guess.args)), self.beyond(start))]

    def _power_law(self, start: Term, is_tight: bool) -> Iterator[Tail]:
        """Terms that fall like k^-s, against the differences of k^(1 - s)."""
        k = self.k
        constant = self._constant_part(self.term)
        moving, far = quotient(self.term, constant), num(10**12)
        slopes = values(self.context, [call("log", call("abs", at(moving, k, far) / at(moving, k, far * 2)))])
        decay = min((float(x) / float(arb(2).log()) for [x] in slopes if x.is_finite()), default=0.0)
        if not 1.04 < decay < tuned.MAX_WRITTEN_TERMS:
            return
        power = Fraction(int(2 * decay + 0.01), 2) - 1 if decay > 1.49 else Fraction(1, int(1.5 / (decay - 1)))
        for shift in (Fraction(1, 2), 1, -1):
            shape = 1 / (k - shift) ** power
            step = shape - at(shape, k, k + 1)
            factor = rounded_up(self.sampled((1 if is_tight else 2) * call("abs", moving) / step, start))
            if factor is None or not plausible(self.beyond(start), lt(shift, k)):
                continue
            scale, each = self._size(constant, self.beyond(start)) * factor, le(call("abs", moving), factor * step)
            if plausible(self.beyond(start), each):
                facts: list[tuple[Term, Plan]] = [
                    (le(0, shape), EASY),
                    (le(0, scale), EASY),
                    (eq(self.term, constant * moving), identity(())),
                    (each, by(self.without_abs)),
                ]
                hidden = [self.term, constant, moving, shape, at(shape, k, k + 1)]
                finish = nonlinear([fact for fact, _ in facts], [lower(t) for t in hidden])
                yield Tail(start, scale * shape, having(facts, finish))
                return

    def _constant_part(self, term: Term) -> Term:
        return product({base: power for base, power in factors(term).items() if self.k not in base.free})

    def _size(self, term: Term, context: Context) -> Term:
        """The absolute value, without abs() if the sign seems fixed."""
        return next((t for t in (term, -term) if plausible(context, le(0, t))), call("abs", term))

    def without_abs(self, goal: Goal, context: Context) -> Iterator[Plan]:
        """Prove the claim by an enclosure or z3, or else by way of the sign of what stands inside each abs()."""
        yield from done(by_inspection(goal))
        yield from by_one_box(goal, context)
        constants = [t for t in function_atoms([goal.claim]) if self.k not in t.free]
        yield having([(le(low, t), EASY) for t in constants if t.free and (low := least(goal, t)) is not None], smt())
        signs = {t: self._size(t.args[0], context) for t in atoms(["abs"], goal.claim)}
        lemmas = [
            lemma(f"abs_{'positive' if t == s.args[0] else 'negative'}", *s.args) for s, t in signs.items() if t != s
        ]
        yield restate(replaced(goal.claim, signs), lemmas, MAIN)


def rounded_up(values: list[arb]) -> Fraction | None:
    """A simple rational no smaller than any of the values, and within a thousandth of the largest."""
    if not values:
        return None
    largest = max(x.mid() for x in values)
    if largest < ball(_SMALLEST_RATIO):
        return _SMALLEST_RATIO
    near = fraction(largest)
    return near and simplest(near * (1 - Fraction(1, 10**15)), near * Fraction(1001, 1000))
