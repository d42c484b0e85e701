"""Limits as a real variable grows, from those of a term's parts."""

from __future__ import annotations

from abc import ABC, abstractmethod
from functools import partial
from typing import NamedTuple

from flint import arb

from checkers.kernel.canonical import Monomial, Polynomial, canonical, monomial_term, polynomial, polynomial_term
from checkers.kernel.certificate import Certificate, Goal, Lemma, Trace, is_core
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
    lt,
    substitute,
    subterms,
)
from checkers.numeric.samples import Samples
from checkers.search.atoms import at, atoms, lemma, named, replaced
from checkers.search.real.factoring import factored
from checkers.search.real.rewriting import Rewriter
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


class Laws(ABC):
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

    @abstractmethod
    def _indeterminate(self, f: Term) -> Limit:
        """The limit where those of the parts do not settle it."""
