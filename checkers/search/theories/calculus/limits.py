"""Limits of indeterminate forms: by dominant terms, by logarithms and by l'Hôpital's rule."""

from __future__ import annotations

from contextlib import suppress
from functools import partial, reduce

from checkers.kernel.calculus import derivative
from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Rejected
from checkers.kernel.lowering import lower
from checkers.language.terms import (
    ONE,
    ZERO,
    Term,
    call,
    le,
    lt,
)
from checkers.search.atoms import factors, product
from checkers.search.real.rewriting import branches
from checkers.search.theories.calculus.laws import Laws, Limit, summands
from checkers.search.theories.calculus.workings import Known, Stuck, Workings, first_of, has_calculus, need


def limits_in(work: Workings, x: Term) -> Limits:
    return work.once(("limits", x), lambda: Limits(work, x))


class Limits(Laws):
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
