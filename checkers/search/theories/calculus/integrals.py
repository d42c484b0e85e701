"""The value of an integral in closed form, and whether it converges."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import permutations

from checkers.kernel.calculus import regularity
from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Rejected, is_core
from checkers.kernel.lowering import lower
from checkers.language.terms import (
    INFINITY,
    ONE,
    ZERO,
    Term,
    abstracted,
    body_at,
    call,
    conj,
    eq,
    extent,
    fresh,
    le,
    lt,
    num,
    substitute,
)
from checkers.numeric.roots import coefficients
from checkers.numeric.samples import difference, relations
from checkers.search.atoms import at, atoms, factors, free_subterms, lemma, replaced
from checkers.search.real.rewriting import branches
from checkers.search.theories.calculus.antiderivatives import antiderivative, normal_shape
from checkers.search.theories.calculus.laws import apart
from checkers.search.theories.calculus.limits import limits_in
from checkers.search.theories.calculus.workings import (
    MAIN_UNITS,
    SIDE_UNITS,
    Known,
    Stuck,
    Workings,
    first_of,
    has_calculus,
    need,
)
from checkers.theories.calculus import arbitrary_parts, stretched
from checkers.theories.limits import path

Value = tuple[Term, Known]  # a term, and that the atom converges and equals it
IDENTITY_UNITS = 3 * SIDE_UNITS


def converging(atom: Term) -> Term:
    return call("converges", atom)


def valued(work: Workings, atom: Term, value: Term, *reasons: Known) -> Value:
    return lower(value), work.derive(conj(converging(atom), eq(atom, value)), *reasons)


class Integral:
    """One integral, with its body `f` at a variable `x` that the hypotheses do not mention."""

    def __init__(self, work: Workings, atom: Term) -> None:
        self.work, self.atom, self.x = work, atom, work.fresh(atom.args[1], atom)
        self.f, (self.low, self.high) = lower(body_at(atom, self.x)), atom.args[2:]
        self.is_finite = self.low.sort == self.high.sort == "number"
        self.inside = work.assuming(extent(atom, self.x))

    def of(self, body: Term, *ends: Term) -> Term:
        return lower(call("integral", body, self.x, *ends or (self.low, self.high)))

    def value(self) -> Value:
        return self.work.once(("value", self.atom), self._value)

    def unfolded(self) -> Term:
        """The body, with a formula for each name that has one."""
        f, kernel = self.f, self.work.context.kernel
        while kernel and (names := [t for t in atoms(["app"], f) if kernel.meanings.is_defined(t)]):
            f = replaced(f, {t: kernel.meanings.body(t) for t in names[-1:]})
        return f

    def _value(self) -> Value:
        if (f := self.unfolded()) != self.f:
            return self._as_multiple(ONE, self.of(f))
        if has_calculus(self.f):
            from checkers.search.theories.calculus.claims import resolved

            return self._as_multiple(ONE, self.of(resolved(self.inside, self.f)[0]))
        need(not arbitrary_parts(self.f, self.x) or (self.is_finite and self.low == self.high))
        if (
            self.is_finite
            and is_core(width := lower(self.high - self.low))
            and self.work.samples(width).sign(width) == 0
        ):
            return self._reversed()
        if any(self.x in t.free for t in atoms(["abs", "min", "max", "ite"], self.f)):
            return self._in_pieces()
        return first_of(self._eulerian, self._by_antiderivative)

    def _as_multiple(self, factor: Term, other: Term) -> Value:
        value, known = Integral(self.work, other).value()
        same = self.work.axiom("integral_linear", self.atom, factor, other, units=IDENTITY_UNITS)
        return valued(
            self.work, self.atom, factor * value, same, self.work.replacing(factor * other, other, value, known)[1]
        )

    def _reversed(self) -> Value:
        work, rule = self.work, lemma("integral_reversed", abstracted(self.f, self.x), self.low, self.high)
        if work.sign(self.high - self.low) == 0:
            return ZERO, work.derive(
                conj(converging(self.atom), eq(self.atom, 0)), rule, work.prove(eq(self.low, self.high))
            )
        value, known = Integral(work, self.of(self.f, self.high, self.low)).value()
        return lower(-value), work.derive(conj(converging(self.atom), eq(self.atom, -value)), rule, known)

    def _in_pieces(self) -> Value:
        work, x, samples = self.work, self.x, self.inside.samples(self.f)
        choice = next(t for t in atoms(["abs", "min", "max", "ite"], self.f) if x in t.free)
        for branch in branches(choice):
            if samples.sign(choice - branch) == 0:
                return self._as_multiple(ONE, self.of(replaced(self.f, {choice: branch})))
        middle = self.cut(choice)
        parts = [Integral(work, self.of(self.f, *ends)).value() for ends in ((self.low, middle), (middle, self.high))]
        total, whole = parts[0][0] + parts[1][0], lemma("integral_split", self.atom, middle)
        return lower(total), work.derive(
            conj(converging(self.atom), eq(self.atom, total)), whole, *(k for _, k in parts)
        )

    def cut(self, choice: Term) -> Term:
        """A point inside the range at which the choice changes."""
        first, second = branches(choice)
        gaps = map(difference, relations(choice.args[0])) if choice.op == "ite" else [first - second]
        context, is_at_most = self.inside.about(self.f), self.work.is_at_most
        for zero in (z for gap in gaps for z in context.zeros(lower(gap), self.x)):
            is_end = any(e.sort == "number" and context.samples.sign(zero - e) == 0 for e in (self.low, self.high))
            if not is_end and is_at_most(self.low, zero) and is_at_most(zero, self.high):
                return zero
        raise Stuck

    def _eulerian(self) -> Value:
        """Gamma's integral or the beta integral."""
        x, f = self.x, self.f
        need(self.low == ZERO and self.high in (INFINITY, ONE))
        if self.high == ONE:
            rest = [t for t in atoms(["pow"], f) if canonical(t.args[0]) == canonical(1 - x) and t.args[1].free]
            rest += [t for t in atoms(["pow"], f) if canonical(t.args[0]) == canonical(1 - x)]
            q = rest[0].args[1] if rest else ONE
            factor, p, exponent = normal_shape(replaced(f, {rest[0] if rest else 1 - x: ONE}), x, x)
            need(exponent == ZERO and (rest or lower(1 - x) in factors(f)) and x not in q.free)
            if lower(1 - x) not in factors(f) and factors(f).get(rest[0], 1) < 0:
                q = -q
            fact = self.work.axiom("beta_integral", canonical(p + 1), canonical(lower(q + 1)))
        else:
            factor, p, exponent = normal_shape(f, x, x)
            b, c, inner = normal_shape(exponent, x, x)
            need(inner == ZERO and c != ZERO)
            fact = self.work.axiom("Gamma_integral", canonical(p + 1), canonical(-b), c)
        other, value = fact.formula.args[1].args
        self.work.results["value", other] = value, fact
        return self._as_multiple(factor, other)

    def is_continuous(self, f: Term) -> bool:
        """Whether it seems so up to both ends."""
        if not self.is_finite:
            return False
        needs = regularity(f, self.x, smooth=False)
        there = conj(*(at(needs, self.x, end) for end in (self.low, self.high)))
        return not is_core(there) or self.work.samples(there).allows(there)

    def _by_antiderivative(self) -> Value:
        if self.x not in self.f.free:
            return self.by_area(self.f * self.x)
        need(is_core(self.f))
        return self.by_area(antiderivative(self.f, self.x, self.work.sign, self.inside.samples(self.f, self.x)))

    def by_area(self, area: Term) -> Value:
        work, x, ends = self.work, self.x, (self.low, self.high)
        if self.is_continuous(area):
            values = [at(area, x, end) for end in ends]
        elif self.is_finite and work.sign(self.high - self.low) < 0:
            return self._reversed()
        else:
            limits = [limits_in(work, x).of(at(area, x, path(end, s, x))) for end, s in zip(ends, (1, -1), strict=True)]
            need(not any(limit.infinity for limit in limits))
            values = [limit.value for limit in limits]
        told = [] if self.is_continuous(area) else values
        fact = work.axiom("antiderivative", self.atom, abstracted(area, x), *told, units=IDENTITY_UNITS)
        return valued(work, self.atom, values[1] - values[0], fact)

    def convergence(self) -> Known:
        ways: list[Callable[[], Known]]
        if (f := self.unfolded()) != self.f:
            ways = [partial(self.work.axiom, "integral_linear", self.atom, ONE, self.of(f), units=IDENTITY_UNITS)]
        elif arbitrary_parts(self.f, self.x) and not has_calculus(self.f):
            ways = [self._as_combination, self._as_part, self._as_monotone, self._by_domination]
        else:
            ways = [self._by_continuity, self._as_gaussian, self._by_decay, lambda: self.value()[1], self._as_bounded]
        return self.work.derive(converging(self.atom), first_of(*ways))

    def _by_continuity(self) -> Known:
        need(self.is_continuous(self.f))
        return self.work.axiom("integral_converges", self.atom)

    def _as_gaussian(self) -> Known:
        """Its value costs less than its rate of decay."""
        need(is_core(self.f) and self.x in (parts := normal_shape(self.f, self.x, self.x)).exponent.free)
        need(parts.power == ZERO and coefficients(parts.exponent, self.x).keys() & {1, 2})
        return self.value()[1]

    def _by_decay(self) -> Known:
        work = self.work
        if self.is_finite and (sign := work.sign(self.high - self.low)) <= 0:
            rule = lemma("integral_reversed", abstracted(self.f, self.x), self.low, self.high)
            reason = converging(self.of(self.f, self.high, self.low)) if sign else eq(self.low, self.high)
            return work.derive(converging(self.atom), rule, work.prove(reason))
        regularity(self.f, self.x, smooth=False)
        return work.axiom("integral_converges", self.atom, *(self._decay(side) for side in (1, -1)))

    def _decay(self, side: int) -> Term:
        """A power above 1 that the stretched body falls faster than."""
        x, limits = self.x, limits_in(self.work, self.x)
        body, powers = lower(stretched(self.atom, side, x)), [num(Fraction(5, 4))]
        with suppress(Rejected):
            parts = factors(limits.scale(body))
            if not any(base.op == "exp" for base in parts):
                rate = sum(
                    (
                        k * (b.args[1] if b.op == "pow" else ONE)
                        for b, k in parts.items()
                        if x in (b, *b.args[: b.op == "pow"])
                    ),
                    ZERO,
                )
                powers = [canonical(lower((1 - rate) / 2))]
        for p in powers:
            self.work.prove(lt(1, p))
            need(limits.of(body * x**p).value == ZERO)
        return powers[0]

    def _as_bounded(self) -> Known:
        """A body with jumps, under a continuous one."""
        steps = atoms(["floor", "ite"], self.f)
        need(self.is_finite and steps)
        sizes = [abs(v) for v in self.inside.samples(self.f).values(self.f) if v.is_finite()]
        need(sizes and not self.atom.free)
        bound = num(2 * int(max(sizes).upper().ceil().unique_fmpz()) + 1)
        return self.work.axiom("integral_dominated", self.atom, self.of(bound), units=MAIN_UNITS)

    def divergence(self) -> Known:
        work, x, limits = self.work, self.x, limits_in(self.work, self.x)

        def at_end(side: int) -> Known:
            size = lower(x * stretched(self.atom, side, x))
            limit = limits.of(size)
            need(limit.value != ZERO)
            factor = num(limit.infinity) if limit.infinity else 2 / limit.value
            limits.above(lower(factor * size), ONE)
            return work.axiom("integral_diverges", self.atom, factor)

        def by_area() -> Known:
            area = antiderivative(self.f, x, work.sign, self.inside.samples(self.f, x))
            return work.axiom("antiderivative_unbounded", self.atom, abstracted(area, x), units=IDENTITY_UNITS)

        return first_of(partial(at_end, 1), partial(at_end, -1), by_area)

    def given(self) -> list[Term]:
        """The integrals that are known to converge."""
        facts = (fact for fact in self.work.hypotheses if fact.op == "converges")
        return [fact.args[0] for fact in facts if fact.args[0].op == "integral" and fact.args[0] != self.atom]

    def beside(self) -> list[Term]:
        return [other for other in self.given() if other.args[2:] == self.atom.args[2:]]

    def simplified(self, f: Term) -> Term:
        """As if each arbitrary function were positive."""
        names: dict[Term, Term] = {}
        for part in (t for t in free_subterms(f) if t.op == "app"):
            names[part] = fresh("y", "real", [*self.inside.hypotheses, f, *names.values()])
        if not is_core(pattern := replaced(f, names)):
            return f
        context = self.inside.assuming(*(lt(0, y) for y in names.values())).about(pattern)
        form = context.form(pattern)
        return lower(substitute(form.term, {y: part for part, y in names.items()})) if form else f

    def _combinations(self, normal: bool) -> Iterator[Term]:
        """Each monomial of the body in turn, as a coefficient and an integral."""
        x, tidy = self.x, self.simplified if normal else lower
        known: dict[Term, tuple[Term, Term]] = {}
        for other in self.beside():
            if len(parts := apart(tidy(body_at(other, x)), x)) == 1:
                known.setdefault(parts[0][1], (parts[0][0], other))
        for factor, rest in apart(tidy(self.f), x):
            scale, other = known.get(rest, (ONE, self.of(rest)))
            need(canonical(other) != canonical(self.atom))
            need(rest in known or not normal or not arbitrary_parts(rest, x))
            yield from (factor / scale, other)

    def _as_combination(self) -> Known:
        def attempt(normal: bool) -> Known:
            return self.work.axiom("integral_linear", self.atom, *self._combinations(normal), units=IDENTITY_UNITS)

        return first_of(partial(attempt, True), partial(attempt, False))

    def _as_part(self) -> Known:
        """Of an integral of the same body, or made of two."""
        work, f = self.work, canonical(self.f)
        alike = [other for other in self.given() if canonical(lower(body_at(other, self.x))) == f]
        need(alike)
        ends = list(dict.fromkeys(end for t in (self.atom, *alike) for end in t.args[2:]))[:4]
        rules = [
            lemma("integral_split", self.of(self.f, a, b), middle)
            for a, middle, b in permutations(ends, 3)
            if a.sort != "oo" and b.sort != "-oo" and middle.sort == "number"
        ]
        orders = []
        for a, b in permutations((end for end in ends if end.sort == "number"), 2):
            rules.append(lemma("integral_reversed", abstracted(self.f, self.x), a, b))
            with suppress(Rejected):
                orders.append(work.prove(le(a, b)))
        return work.derive(converging(self.atom), *rules, *orders, *(work.prove(converging(t)) for t in alike))

    def _as_monotone(self) -> Known:
        need(self.is_finite and any(h.op == "increasing" for h in self.work.hypotheses))
        return self.work.axiom("integral_monotone", abstracted(self.f, self.x), self.low, self.high)

    def _by_domination(self) -> Known:
        others, x = self.beside(), self.x
        bodies = [lower(body_at(other, x)) for other in others]
        larger = [*bodies, *[sum(bodies, ZERO)] * (len(bodies) > 1)]
        factor = call("abs", parts[0][0]) if len(parts := apart(self.f, x)) == 1 else ONE
        larger += [factor * body for body in bodies if factor.free]
        attempts = (partial(self.work.axiom, "integral_dominated", self.atom, self.of(g)) for g in larger)
        return first_of(*attempts)
