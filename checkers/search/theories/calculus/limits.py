"""Limits as a real variable grows: by continuity, by dominant terms, by logarithms and by l'Hôpital's rule."""

from __future__ import annotations

from contextlib import suppress
from functools import partial, reduce
from typing import NamedTuple

from flint import arb

from checkers.kernel.calculus import derivative
from checkers.kernel.canonical import Monomial, Polynomial, canonical, monomial_term, polynomial, polynomial_term
from checkers.kernel.certificate import Certificate, Goal, Lemma, Rejected, Trace, is_core
from checkers.kernel.lowering import literal_integer, lower
from checkers.kernel.rules import apply
from checkers.language.terms import (
    BINDERS,
    INFINITY,
    MINUS_INFINITY,
    ONE,
    PI,
    ZERO,
    Term,
    abstracted,
    body_at,
    call,
    conj,
    conjuncts,
    eq,
    implies,
    le,
    lt,
    substitute,
    subterms,
)
from checkers.numeric.samples import Samples
from checkers.search.atoms import at, atoms, factors, lemma, named, product, replaced
from checkers.search.real.factoring import factored
from checkers.search.real.rewriting import Rewriter, branches
from checkers.search.theories.calculus.workings import Known, Stuck, Workings, first_of, has_calculus, need

_FAR, _MODERATE = arb(2) ** 64, 3
_MOST_POINTS, _MAX_DEPTH = 12, 14
# What a function tends to as its argument grows, and as it falls, by the axiom NAME_limit.
_AT_INFINITY = {
    "exp": (INFINITY, ZERO),
    "log": (INFINITY, None),
    "floor": (INFINITY, None),
    "lambert_w": (INFINITY, None),
    "atan": (PI / 2, None),
    "erf": (ONE, None),
}
_ODD = ("atan", "erf")


class Limit(NamedTuple):
    value: Term  # it may be oo or -oo
    known: Known

    @property
    def infinity(self) -> int:
        return {INFINITY: 1, MINUS_INFINITY: -1}.get(self.value, 0)


def tending(f: Term, x: Term, value: Term) -> Term:
    return lower(call("tends", -f, x, INFINITY) if value == MINUS_INFINITY else call("tends", f, x, value))


def _infinite(sign: int) -> Term:
    return INFINITY if sign > 0 else MINUS_INFINITY


def apart(f: Term, x: Term) -> list[tuple[Term, Term]]:
    """f as a sum of products, each of a coefficient that is free of x and a different monomial."""
    found: dict[Monomial, Polynomial] = {}
    for monomial, c in polynomial(f).items():
        fixed, moving = (tuple(part for part in monomial if (x in part[0].free) == varies) for varies in (False, True))
        found.setdefault(moving, {})[fixed] = c
    return [(lower(polynomial_term(c)), lower(monomial_term(moving))) for moving, c in found.items()]


def summands(f: Term, x: Term) -> list[Term]:
    return [c * monomial for c, monomial in apart(f, x)]


def is_discrete(term: Term) -> bool:
    """Whether it has a part that makes sense only at integers."""
    parts = (t for t in subterms(term) if t.free)
    return any(t.op in ("factorial", "sum", "prod", "binomial") or (t.op == "pow" and t.args[0] == -ONE) for t in parts)


def limits_in(work: Workings, x: Term) -> Limits:
    return work.once(("limits", x), lambda: Limits(work, x))


class Limits:
    """The hypotheses do not mention x."""

    def __init__(self, work: Workings, x: Term) -> None:
        self.work, self.x, self.depth = work, x, 0
        self.found: dict[Term, Limit] = {}
        self._far: dict[frozenset[Term], Samples] = {}

    def far(self, term: Term) -> Samples:
        """Moderate values of the parameters, and a huge x."""
        if (names := term.free - {self.x}) not in self._far:
            near = self.work.samples(*names)
            points = sorted(zip(near.tame, near.points, strict=True), key=lambda pair: not pair[0])
            kept = points[: max(3, min(_MOST_POINTS, sum(near.tame)))]
            self._far[names] = Samples([{**point, self.x: _FAR} for _, point in kept])
        return self._far[names]

    def simple(self, f: Term) -> Term:
        """Cancelled. A logarithm or a power of moderate size stays whole, since its parts may be huge."""
        self.work.context.budget.spend(2)
        if not is_core(f := lower(f)):
            return f
        far, names = self.far(f), dict[Term, Term]()
        for t in (t for t in atoms(["log", "exp", "pow"], f) if self.x in t.args[-1].free and far):
            if abs(far.values(t if t.op == "log" else call("log", t))[0]) < _MODERATE:
                names[t] = self.work.fresh(self.x, f, *names.values())
        points = [{**p, **{y: far.values(t)[i] for t, y in names.items()}} for i, p in enumerate(far.points)]
        form = factored(replaced(f, names), Samples(points))
        return lower(substitute(form.term, {y: t for t, y in names.items()}))

    def function(self, f: Term) -> Term:
        return abstracted(f, self.x)

    def eventually(self, formula: Term) -> Known:
        return self.work.prove(call("eventually", formula, self.x))

    def following(self, formula: Term, *premises: Term, link: Known | None = None) -> Known:
        """Eventually the formula, since it follows from premises that eventually hold."""
        both = (conj(*premises[:1]), conj(*premises[1:] or premises))
        parts = [self.eventually(part) for part in both]
        rule = lemma("eventually_both", *map(self.function, (*both, formula)))
        general = lower(call("forall/2", implies(conj(*both), formula), self.x))
        each = self.work.everywhere(general, lambda f, _: self.work.derive(f, link) if link else self.work.prove(f))
        return self.work.derive(call("eventually", formula, self.x), rule, each, *parts)

    def of(self, f: Term) -> Limit:
        f = lower(f)
        if (key := canonical(f)) not in self.found:
            need(self.depth < _MAX_DEPTH)
            self.found[key] = self.work.once(("limit", f, self.x), partial(self._limit, f))
        return self.found[key]

    def _limit(self, f: Term) -> Limit:
        x = self.x
        if x not in f.free or f == x:
            fact = self.work.axiom("tends_variable") if f == x else self.work.axiom("tends_constant", f)
            return self._tidy(f, INFINITY if f == x else f, fact)
        if (known := self.work.known.get(canonical(tending(f, x, INFINITY)))) is not None:
            return Limit(INFINITY, known)
        given = (h for h in self.work.hypotheses if h.op == "tends" and canonical(body_at(h, x)) == canonical(f))
        if (hypothesis := next(given, None)) is not None:
            return Limit(hypothesis.args[2], self.work.prove(hypothesis))
        return first_of(*(partial(way, f) for way in (self._through_floor, self._by_parts, self._indeterminate)))

    def _through_floor(self, f: Term) -> Limit:
        """A sequence has the limit of the function of a real that it samples."""
        whole, y = call("floor", self.x), self.work.fresh(self.x, f)
        need(f != whole and self.x not in (pattern := named(f, {whole: y})).free)
        need(is_core(pattern) and not is_discrete(pattern))
        smooth = at(pattern, y, self.x)
        limit = self.of(smooth)
        self.of(whole)
        return self._tidy(
            f, limit.value, self.work.axiom("tends_composed", tending(smooth, self.x, limit.value), whole)
        )

    def _tidy(self, f: Term, value: Term, *facts: Known) -> Limit:
        """A value that vanishes is written 0."""
        work = self.work
        value = canonical(lower(value)) if value.sort == "number" else value
        if value.sort == "number" and value.args and is_core(value) and work.samples(value).sign(value) == 0:
            same = lemma("tends_unique", self.function(f), value, 0)
            return Limit(ZERO, work.derive(tending(f, self.x, ZERO), same, work.prove(eq(value, 0)), *facts))
        claim = tending(f, self.x, value)
        is_same = len(facts) == 1 and canonical(facts[0].formula) == canonical(claim)
        return Limit(value, facts[0] if is_same else work.derive(claim, *facts))

    def scaled(self, f: Term, sign: int) -> Limit:
        """Of f or -f."""
        limit = self.of(f)
        if self.x not in f.free:
            return self.of(sign * f)
        if sign > 0 or limit.infinity:
            return Limit(_infinite(sign * limit.infinity), limit.known) if sign < 0 else limit
        return self._by_continuity(call("neg", f), [limit]) if f.op != "neg" else self.of(f.args[0])

    def _by_continuity(self, f: Term, limits: list[Limit]) -> Limit:
        values = [limit.value for a, limit in zip(f.args, limits, strict=True) if self.x in a.free]
        fact = self.work.axiom("tends_continuous", f, self.x, *values)
        return self._tidy(f, fact.formula.args[2], fact)

    def _by_parts(self, f: Term) -> Limit:
        """From the limits of the arguments, unless the form is indeterminate."""
        need(f.op not in BINDERS and f.op not in ("ite", "app"))
        limits = [self.of(a) for a in f.args]
        (a, b), (first, last) = (f.args[0], f.args[-1]), (limits[0], limits[-1])
        is_pole = (f.op == "div" and last.value == ZERO) or (f.op in ("log", "pow") and first.value == ZERO)
        if f.op == "pow" and self.x not in b.free and is_pole:
            is_pole = self.work.sign(b) < 0
        if not (is_pole or first.infinity or last.infinity):
            return self._by_continuity(f, limits)
        match f.op:
            case "neg":
                return Limit(_infinite(-first.infinity), first.known)
            case "add" | "sub":
                return self._of_sum(a, b if f.op == "add" else lower(-b))
            case "mul":
                return self._of_product(a, b)
            case "div":
                self.found[canonical(lower(1 / b))] = inverse = self._of_inverse(b)
                return inverse if a == ONE else self._by_parts(call("mul", a, 1 / b))
            case "pow" if self.x not in b.free:
                return self._of_power(f, first)
            case "log" if is_pole:
                need(self._of_inverse(a).infinity > 0)
                return self._composed(f, -call("log", 1 / self.x), 1 / a, INFINITY, [lemma("log_limit")], -1)
        need(f.op in _AT_INFINITY)
        if first.infinity < 0 and f.op in _ODD:
            return self._as(f, -call(f.op, -a))
        if (value := _AT_INFINITY[f.op][first.infinity < 0]) is None:
            raise Stuck
        sign = first.infinity
        return self._composed(f, call(f.op, sign * self.x), sign * a, value, [lemma(f"{f.op}_limit")])

    def _composed(
        self, f: Term, outer: Term, inner: Term, value: Term, reasons: list[Known | Lemma], sign: int = 1
    ) -> Limit:
        claim = self.work.derive(tending(outer, self.x, value), *reasons)
        fact = self.work.axiom("tends_composed", claim.formula, inner)
        return self._tidy(f, value if sign > 0 else MINUS_INFINITY, fact)

    def _of_sum(self, a: Term, b: Term) -> Limit:
        a, b = (a, b) if self.of(a).infinity else (b, a)
        sign = self.of(a).infinity
        rest = self.scaled(b, sign)
        need(rest.infinity >= 0)
        value = ZERO if rest.infinity else rest.value
        fact = self.work.axiom("tends_sum", self.function(sign * a), self.function(sign * b), value)
        return self._tidy(a + b, _infinite(sign), fact)

    def _of_product(self, a: Term, b: Term) -> Limit:
        a, b = (a, b) if self.of(a).infinity else (b, a)
        sign, other = self.of(a).infinity, self.of(b).infinity or self.work.sign(self.of(b).value)
        need(other)
        rest = self.scaled(b, other)
        value = ONE if rest.infinity else rest.value
        fact = self.work.axiom("tends_product", self.function(sign * a), self.function(other * b), value)
        return self._tidy(a * b, _infinite(sign * other), fact)

    def _of_inverse(self, b: Term) -> Limit:
        limit, work = self.of(b), self.work
        if self.x not in b.free:
            return self.of(1 / b)
        if sign := limit.infinity:
            rule = lemma("tends_inverse", self.function(sign * b))
            small = Limit(ZERO, work.derive(tending(1 / (sign * b), self.x, ZERO), rule, limit.known))
            return small if sign > 0 else self._by_continuity(call("neg", 1 / (sign * b)), [small])
        if limit.value != ZERO:
            return self._by_continuity(call("div", 1, b), [self.of(ONE), limit])
        if not (side := self.far(b).strict_sign(b)):
            raise Stuck
        large = 1 / (side * b)
        facts = self.scaled(b, side).known, self.eventually(lt(0, large))
        rule = lemma("tends_inverse", self.function(large))
        return Limit(_infinite(side), work.derive(tending(large, self.x, INFINITY), rule, *facts))

    def _of_power(self, f: Term, base: Limit) -> Limit:
        a, b = f.args
        if (k := literal_integer(b)) is not None and (k < 0 or base.infinity < 0):
            return self._as(f, 1 / a**-k if k < 0 else (-1) ** k * (-a) ** k)
        if not base.infinity:
            return self._as(f, (1 / a) ** -b)
        need(base.infinity > 0 and (sign := self.work.sign(b)))
        reasons: list[Known | Lemma] = [lemma("pow_limit", b), self.work.prove(lt(0, sign * b))]
        return self._composed(f, self.x**b, a, INFINITY if sign > 0 else ZERO, reasons)

    def _as(self, f: Term, g: Term, by_parts: bool = False) -> Limit:
        """The limit of another form of f."""
        g = lower(g)
        return self.sharing(f, g, self._by_parts(g) if by_parts else self.of(g))

    def sharing(self, f: Term, g: Term, limit: Limit) -> Limit:
        if canonical(f) == canonical(g):
            return limit
        f_, g_ = (lower(-t) if limit.infinity < 0 else t for t in (f, g))
        if canonical(call("eventually", eq(f_, g_), self.x)) not in self.work.known:
            self._equal(f_, g_)
        return Limit(limit.value, self.work.axiom("tends_equal", tending(f, self.x, limit.value), g_))

    def _equal(self, f: Term, g: Term) -> Known:
        """Eventually, by the laws of the elementary functions."""
        if has_calculus(f) or not is_core(f - g):
            return self.eventually(eq(f, g))
        self.work.context.budget.spend(3)
        laws = tuple(Rewriter.over([f, g], self.far(f - g + self.x)).lemmas)
        needs = apply(Goal.of((), eq(f, g)), Certificate("algebra", (eq(0, 0),), lemmas=laws), Trace())[0].claim
        proof = Certificate("algebra", (eq(0, 0),), (Certificate("assumption"),) * 2, laws)
        link = Known(lower(implies(needs, eq(f, g))), Goal.of(conjuncts(needs), eq(f, g)), proof)
        return self.following(eq(f, g), needs, link=link)

    def _indeterminate(self, f: Term) -> Limit:
        self.depth += 1
        try:
            return self._resolved(f)
        finally:
            self.depth -= 1

    def _resolved(self, f: Term) -> Limit:
        from checkers.search.theories.calculus.claims import resolved

        x = self.x
        if has_calculus(f):
            return self._as(f, resolved(self.work.assuming(lt(1, x)), f)[0])
        if f.op in ("abs", "min", "max"):
            taken = [branch for branch in branches(f) if self.far(f).sign(f - branch) == 0]
            need(taken)
            return self._as(f, taken[0])
        if f.op == "pow" and x in f.args[1].free and f.args[0] != -ONE:
            return self._as(f, call("exp", f.args[1] * call("log", f.args[0])))
        need(f.op in ("add", "sub", "mul", "div", "neg", "pow"))
        if f.op in ("add", "sub") and len(parts := summands(f, self.x)) == 1:
            return self._as(f, parts[0], by_parts=True)
        if f.op in ("add", "sub"):
            return first_of(lambda: self._of_difference(f, parts), lambda: self._as(f, self.simple(f)))
        return first_of(lambda: self._of_factors(f), lambda: self._as(f, self.simple(f)), lambda: self._termwise(f))

    def _termwise(self, f: Term) -> Limit:
        need(len(parts := summands(f, self.x)) > 1)
        return self._as(f, reduce(Term.__add__, parts), by_parts=True)

    def _dominant(self, parts: list[Term]) -> tuple[Term, Term]:
        """The scale of the largest part, and the sum of the parts in that unit, whose limit is finite."""
        sizes = {t: abs(self.far(t).values(t)[0]) for t in parts}
        for largest in sorted(parts, key=lambda t: -float(sizes[t].log()) if sizes[t] > 0 else 0)[:3]:
            with suppress(Rejected):
                unit = self.scale(largest)
                ratios = [self.over(t, unit) for t in parts]
                if not any(self.of(ratio).infinity for ratio in ratios):
                    return unit, lower(reduce(Term.__add__, ratios))
        raise Stuck

    def over(self, f: Term, unit: Term) -> Term:
        return product(factors(unit, -1, factors(f)))

    def _of_difference(self, f: Term, parts: list[Term]) -> Limit:
        with suppress(Rejected):
            return self._termwise(f)
        unit, rest = self._dominant(parts)
        need(unit != ONE)
        g = call("mul", unit, rest)
        return self.sharing(f, g, self._by_parts(g) if self.of(rest).value != ZERO else self._of_factors(g))

    def _of_factors(self, f: Term) -> Limit:
        """Each factor is its scale times something with a finite limit."""
        parts = {base: k for base, k in factors(f).items() if k}
        if waves := [b for b, k in parts.items() if k > 0 and self._is_wave(b)]:
            small = call("abs", product({b: k for b, k in parts.items() if b not in waves}))
            return Limit(ZERO, self.work.axiom("tends_squeezed", self.function(f), self.function(small), 0))
        need(len(parts) > 1)
        if len(powers := [b for b in parts if b.op == "exp" and self.x in b.free]) > 1:
            merged = call("exp", canonical(sum((parts[b] * b.args[0] for b in powers), ZERO)))
            return self._as(f, merged * product({b: k for b, k in parts.items() if b not in powers}))
        scales = {base: self.scale(base) for base in parts}
        unit = self._monomial(product(reduce(lambda all_, b: factors(scales[b], parts[b], all_), parts, {})))
        rest = reduce(Term.__mul__, (self._ratio(b, scales[b]) ** k for b, k in parts.items()))
        self.found[canonical(unit)] = self.work.once(("monomial", unit, self.x), lambda: self._of_monomial(unit))
        return self._as(f, rest * unit, by_parts=rest != ONE and unit != ONE)

    def _is_wave(self, f: Term) -> bool:
        if f.op in ("sin", "cos"):
            return bool(self.of(f.args[0]).infinity)
        return f.op == "pow" and f.args[0] == -ONE

    def _ratio(self, f: Term, unit: Term) -> Term:
        return ONE if f == unit else lower(f / unit)

    def _monomial(self, f: Term) -> Term:
        """With the powers of each base collected, and one exponential."""
        powers: dict[Term, Term] = {}
        for base, k in factors(f).items():
            root, c = (
                base.args if base.op == "pow" else (call("exp", 1), *base.args) if base.op == "exp" else (base, ONE)
            )
            powers[root] = canonical(powers.get(root, ZERO) + k * c)
        return lower(reduce(Term.__mul__, (root**c for root, c in powers.items()), ONE))

    def _of_monomial(self, f: Term) -> Limit:
        if len(parts := {base: k for base, k in factors(f).items() if base != ONE}) < 2:
            return self._by_parts(f) if f.args else self.of(f)
        with suppress(Stuck):
            return self._by_parts(f)
        if logs := [base for base, k in parts.items() if base.op == "log" and k == 1 and len(parts) == 2]:
            with suppress(Stuck):
                return self.sharing(
                    f, logs[0] / (bottom := self._monomial(logs[0] / f)), self._lhopital(logs[0], bottom)
                )
        return self._as(f, call("exp", self._logarithm(f)), by_parts=True)

    def _logarithm(self, f: Term) -> Term:
        def of(base: Term) -> Term:
            if base.op in ("exp", "pow"):
                return base.args[0] if base.op == "exp" else base.args[1] * of(base.args[0])
            return call("log", base)

        return lower(canonical(lower(sum((k * of(base) for base, k in factors(f).items() if base != ONE), ZERO))))

    def _lhopital(self, top: Term, bottom: Term) -> Limit:
        x = self.x
        slopes = lower(derivative(top, x) / derivative(bottom, x))
        limit = self._as(slopes, self.simple(slopes))
        need(limit.infinity >= 0)
        self.of(top), self.of(bottom)
        return self._tidy(top / bottom, limit.value, self.work.axiom("lhopital", top, bottom, x, limit.value))

    def scale(self, f: Term) -> Term:
        """A product of powers of x, its logarithms and exponentials, over which f has a finite limit, seldom 0."""
        return self.work.once(("scale", f, self.x), partial(self._scale, f))

    def _scale(self, f: Term) -> Term:
        x = self.x
        if x not in f.free:
            return ONE
        if len(parts := factors(f)) > 1 or f not in parts:
            return self._monomial(product(reduce(lambda m, b: factors(self.scale(b), parts[b], m), parts, {})))
        if self.of(f).value != ZERO and not self.of(f).infinity:
            return ONE
        if f in (x, call("log", x), call("log", call("log", x))) or (
            f.op == "pow" and f.args[0] == x != f.args[1] and x not in f.args[1].free
        ):
            return f
        unit, ratio = first_of(lambda: self._scale_by_form(f), lambda: self._scale_by_slope(f))
        self.found[canonical(self._ratio(f, unit))] = ratio
        return unit

    def _scale_by_form(self, f: Term) -> tuple[Term, Limit]:
        a, b = f.args[0], f.args[-1]
        if f.op == "exp":
            parts = summands(a, self.x)
            large = [t for t in parts if self.of(t).infinity]
            unit = call("exp", sum(large, ZERO)) if len(large) < len(parts) else f
            rest = call("exp", sum((t for t in parts if t not in large), ZERO)) if unit != f else ONE
        elif f.op == "pow" and self.x in b.free:
            unit = self.scale(same := call("exp", b * call("log", a)))
            rest = self._ratio(same, unit)
        elif f.op == "pow":
            inner = self.scale(a)
            powers = (
                base.args[0] ** (k * b * base.args[1])
                if base.op == "pow"
                else call("exp", k * b * base.args[0])
                if base.op == "exp"
                else base ** (k * b)
                for base, k in factors(inner).items()
            )
            unit, rest = self._monomial(lower(reduce(Term.__mul__, powers))), self._ratio(a, inner) ** b
        else:
            need(f.op in ("add", "sub"))
            unit, rest = self._dominant(summands(f, self.x))
            need(self.of(rest).value != ZERO)
        return unit, self._as(self._ratio(f, unit), rest)

    def _scale_by_slope(self, f: Term) -> tuple[Term, Limit]:
        """What tends to 0 or to infinity is as large as the integral of its slope's scale."""
        x = self.x
        slope = self.scale(self.simple(derivative(f, x)))
        if any(base.op == "exp" for base in factors(slope)):
            unit = self._monomial(slope / self.scale(self.simple(derivative(self._logarithm(slope), x))))
        elif (unit := self._monomial(slope * x)) == ONE:
            unit = call("log", x)
        elif self._monomial(unit * call("log", x)) == ONE:
            unit = call("log", call("log", x))
        return unit, self._lhopital(f, unit)

    def above(self, f: Term, bound: Term = ZERO) -> Known:
        """Eventually bound < f, by its limit."""
        limit = self.of(f)
        return self.work.axiom("tends_above", self.function(f), bound if limit.infinity else limit.value, bound)

    def at_least(self, f: Term, bound: Term) -> Known:
        """bound <= the limit of f, since that eventually holds of f."""
        self.eventually(le(bound, f))
        return self.work.axiom("tends_order", self.function(f), self.of(f).value, bound)
