"""Rewrites logs of products, exponentials of sums, powers and roots until the atoms left are independent.

Every rewrite is a lemma, recorded so that the kernel's `algebra` rule can repeat it. Sample points say which sign a
factor has; the rule leaves that to be proved.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache, reduce

from flint import fmpq_mpoly, fmpq_mpoly_ctx, fmpz

from checkers.kernel.canonical import canonical, polynomial
from checkers.kernel.certificate import Goal, Lemma, require
from checkers.kernel.field import MAX_ATOMS, RING, Field, Ratio, is_field_operation
from checkers.kernel.lemmas import instance
from checkers.kernel.lowering import lower
from checkers.language.numbers import from_flint
from checkers.language.terms import ONE, PI, ZERO, Operand, Term, call, num
from checkers.numeric.samples import Samples
from checkers.search.atoms import lemma, product

Factors = list[tuple[fmpq_mpoly, int]]
Scales = dict[Hashable, tuple[Fraction, ...]]

_MAX_FACTORED_DEGREE = 48
_MAX_TERMS = 160
_MAX_SHIFT = 40
_MAX_MULTIPLE = {"exp": 32, "wave": 4}


def _gcd(values: Iterable[Fraction]) -> Fraction:
    return reduce(
        lambda a, b: Fraction(math.gcd(a.numerator, b.numerator), math.lcm(a.denominator, b.denominator)),
        values,
        Fraction(0),
    )


@dataclass(frozen=True)
class Keyed:
    """A polynomial that can be a key in a cache."""

    text: str
    value: fmpq_mpoly = field(compare=False)


def factorised(p: fmpq_mpoly) -> tuple[Fraction, Factors]:
    require(len(p) <= _MAX_TERMS, "the polynomial is too long")
    return _factorised(Keyed(str(p), p))


@lru_cache(maxsize=1 << 12)
def _factorised(key: Keyed) -> tuple[Fraction, Factors]:
    p = key.value
    if len(p) > 1 and p.total_degree() > _MAX_FACTORED_DEGREE:
        common = p.term_content()
        return Fraction(1), [*factorised(common)[1], (p / common, 1)]
    if len(p) <= 1:
        content, factors = p.factor()
    else:  # FLINT's time grows with the ring's variables, used or not
        used = [i for i, degree in enumerate(p.degrees()) if degree]
        content, factors = fmpq_mpoly(key.text, fmpq_mpoly_ctx.get([f"x{i}" for i in used], "lex")).factor()
        factors = [(f.compose(*map(RING.gen, used)), k) for f, k in factors]
    return from_flint(content), [(f, int(k)) for f, k in factors]


def written(p: fmpq_mpoly, atoms: Sequence[Term]) -> Term:
    """The polynomial as a term in a field's atoms."""
    return _written(Keyed(str(p), p), tuple(atoms))


@lru_cache(maxsize=1 << 12)
def _written(key: Keyed, atoms: tuple[Term, ...]) -> Term:
    total = ZERO
    for powers, coefficient in key.value.terms():
        size = from_flint(coefficient)
        parts = [atom if k == 1 else atom ** int(k) for atom, k in zip(atoms, reversed(powers), strict=False) if k]
        monomial = reduce(Term.__mul__, parts if parts and abs(size) == 1 else [num(abs(size)), *parts])
        total = total + monomial if size > 0 else total - monomial
    return lower(total)


def _constant(value: Ratio) -> Fraction | None:
    if not (value.top.is_constant() and value.bottom.is_one()):
        return None
    return Fraction(0) if value.top.is_zero() else from_flint(value.top.leading_coefficient())


def _prime_powers(value: Fraction) -> list[tuple[Term, int]]:
    parts = ((value.numerator, 1), (value.denominator, -1))
    return [(num(int(p)), sign * int(k)) for n, sign in parts for p, k in fmpz(n).factor_smooth(16)]


def _product(pieces: Iterable[tuple[Term, int]]) -> Term:
    return product(dict(pieces))


@lru_cache(maxsize=1 << 12)
def _sides(equation: Lemma) -> tuple[Term, ...]:
    return Goal.of((), instance(equation)).claim.args


class Rewriter(Field):
    """A field that picks its own rewrites. Build one with `over`."""

    def __init__(self, samples: Samples, scales: Scales) -> None:
        super().__init__()
        self.samples, self.scales = samples, scales
        self.seen: Scales = dict(scales)
        self.lemmas: dict[Lemma, None] = {}
        self.roots: list[tuple[fmpq_mpoly, int, fmpq_mpoly]] = []
        self.written: dict[str, Term] = {}
        self.rewriting: set[Hashable] = set()

    @staticmethod
    def over(terms: Sequence[Term], samples: Samples) -> Rewriter:
        """A field in which, say, exp(x/2) and exp(x/3) among these terms are powers of one atom."""
        normal = Rewriter(samples, {})
        for _ in range(3):
            for term in terms:
                normal.ratio(term)
            if all(len(found) == 1 or found == normal.scales.get(key) for key, found in normal.seen.items()):
                break
            normal = Rewriter(samples, normal.seen)
        return normal

    def learn(self, left: Term, right: Term) -> None:
        """An atom is rewritten when first met, so nothing already worked out goes stale."""
        if is_field_operation(left):
            super().learn(left, right)
        else:
            value = self.ratio(right)
            self.values[self.key(left)] = value

    def use(self, equation: Lemma) -> None:
        if equation not in self.lemmas:
            self.learn(*_sides(equation))
            self.lemmas[equation] = None

    def _rewrite(self, name: str, *terms: Operand) -> None:
        self.use(lemma(name, *terms))

    def polynomial_term(self, p: fmpq_mpoly) -> Term:
        require(len(p) <= _MAX_TERMS, "the polynomial is too long")
        text = str(p)
        if text not in self.written:
            self.written[text] = _written(Keyed(text, p), tuple(self.atoms))
        return self.written[text]

    def term(self, value: Ratio) -> Term:
        top = self.polynomial_term(value.top)
        return top if value.bottom.is_one() else top / self.polynomial_term(value.bottom)

    def atom(self, term: Term) -> Ratio:
        if not term.args:
            return super().atom(term)
        key = self.key(term)
        if key not in self.values and key not in self.rewriting and (term.op in _REWRITES or term.op == "floor"):
            self.rewriting.add(key)
            original = term
            if term.op != "ite":
                term = term.with_args(self.term(self.ratio(a)) for a in term.args)
            if term.op == "pow" and is_field_operation(term):
                self._rewrite("pow_equal", *original.args, term.args[1])
            elif term.op == "floor":
                if (whole := lower(term)).op == "num":
                    self._rewrite("floor_value", *original.args, whole)
            else:
                _REWRITES[term.op](self, term)
        return self.values[key] if key in self.values else super().atom(term)

    def _pieces(self, argument: Term, strict: bool) -> list[tuple[Term, int]]:
        """Positive factors of a positive term. Those that change sign stay together."""
        value = self.ratio(argument)
        (a, above), (b, below) = factorised(value.top), factorised(value.bottom)
        content, pieces, mixed = a / b, [], []
        for p, k in [*above, *((p, -k) for p, k in below)]:
            f = self.polynomial_term(p)
            sign = self.samples.strict_sign(f) if strict or k < 0 else self.samples.sign(f)
            if sign:
                content *= sign ** abs(k)
                pieces.append((f if sign > 0 else self.polynomial_term(-p), k))
            else:
                mixed.append((f, k))
        if mixed:
            pieces.append((_product(mixed) if content > 0 else -_product(mixed), 1))
        elif content <= 0:
            return [(argument, 1)]
        return [*pieces, *_prime_powers(abs(content))]

    def _log(self, term: Term) -> None:
        [argument] = term.args
        if argument == ONE:
            return self._rewrite("log_one")
        if argument == ZERO:
            return None
        (f, k), *rest = self._pieces(argument, strict=True)
        if rest:
            self._rewrite("log_mul", _product([(f, k)]), _product(rest))
        elif k != 1:
            self._rewrite("log_pow", f, k)
        elif f.op == "exp":
            self._rewrite("log_exp", *f.args)
        elif f.op == "pow" and self.samples.strict_sign(f.args[0]) == 1:
            self._rewrite("log_pow", *f.args)

    def _summands(self, value: Ratio) -> list[Ratio]:
        """Monomials if the denominator is one; else the parts that share their logarithms."""
        logs = [MAX_ATOMS - 1 - i for i, atom in enumerate(self.atoms) if atom.op == "log"]
        groups: dict[Hashable, fmpq_mpoly] = {}
        for powers, coefficient in value.top.terms():
            key = powers if len(value.bottom) == 1 else tuple(powers[i] for i in logs)
            groups[key] = groups.get(key, 0) + RING.term(coefficient, powers)
        tops = list(groups.values())
        if len(tops) == 1 and len(value.bottom) > 1 and any(tops[0].degrees()[i] > 0 for i in logs):
            # So x^(p/(p - 1)) is x*x^(1/(p - 1)).
            rest = tops[0] % value.bottom
            tops = [top for top in (tops[0] - rest, rest) if not top.is_zero()]
        return [Ratio.of(top, value.bottom) for top in tops]

    def _multiple(self, kind: str, value: Ratio) -> tuple[Term, int]:
        """The argument as an integer multiple of a unit that it shares with its like."""
        size = from_flint(value.top.leading_coefficient())
        shape = Ratio(value.top / value.top.leading_coefficient(), value.bottom)
        sizes = self._noted((kind, self.term(shape)), size)
        unit = _gcd(sizes)
        if max(map(abs, sizes)) > _MAX_MULTIPLE[kind] * unit:
            unit = abs(size)
        if kind == "exp" and max(sizes) < 0:
            unit = -unit
        return self.term(self.ratio(unit * self.term(shape))), int(size / unit)

    def _noted(self, key: Hashable, size: Fraction) -> tuple[Fraction, ...]:
        self.seen[key] = tuple(sorted({*self.seen.get(key, ()), size}))
        return (*self.scales.get(key, ()), size)

    def _exp(self, term: Term) -> None:
        value = self.ratio(term.args[0])
        if value.top.is_zero():
            return self._rewrite("exp_zero")
        if self.roots and (plain := Ratio.of(*map(self.reduced, value))) != value:  # such as (x/sqrt(2))^2
            return self._rewrite("congruent", term, call("exp", self.term(plain)))
        first, *rest = self._summands(value)
        if rest:
            return self._rewrite("exp_add", self.term(first), self.term(value.plus(first, -1)))
        size = value.top.leading_coefficient()
        shape = self.term(Ratio(value.top / size, value.bottom))
        if shape.op == "log" and self.samples.strict_sign(shape.args[0]) == 1:
            return self._rewrite("exp_pow", shape.args[0], from_flint(size))
        unit, n = self._multiple("exp", value)
        if unit == ONE:  # the kernel reads exp(1)^n as exp(n)
            unit, n = ONE / 2, 2 * n
        if n != 1:
            self._rewrite("exp_times", unit, n)

    def _pow(self, term: Term) -> None:
        base, exponent = term.args
        if base == ZERO:
            if self.samples.strict_sign(exponent) == 1:
                self._rewrite("assumed", term, 0)
        elif exponent.op == "num":
            self._root(base, exponent.value)
        elif self.samples.strict_sign(base) == 1:
            self._rewrite("pow_exp", base, exponent)

    def _root(self, base: Term, c: Fraction) -> None:
        if self.samples.sign(base) != 1:
            return
        pieces = self._pieces(base, strict=c < 0)
        is_simple = len(pieces) == 1 and pieces[0][1] == 1 and pieces[0][0].op != "exp"
        if is_simple and not (base.op == "pow" and self.samples.sign(base.args[0]) == 1):
            index = math.lcm(*(size.denominator for size in self._noted(("root", base), c)))
            if c * index != 1:
                self._rewrite("root_times" if c > 0 else "pow_times", base, Fraction(1, index), c * index)
            elif index <= 1 << 14:
                root = super().atom(base**c)
                self.roots.append((root.top, index, self.ratio(base).top))
                self._rewrite("root_power", base, index)
        elif self.samples.strict_sign(base) == 1 and all(self.samples.strict_sign(f) for f, _ in pieces):
            self._rewrite("pow_exp", base, c)
        elif c > 0 and len(pieces) > 1:
            self._rewrite("pow_mul", _product(pieces[:1]), _product(pieces[1:]), c)
        elif c > 0:
            self._rewrite("pow_pow", *(base.args if is_simple else pieces[0]), c)

    def _wave(self, term: Term) -> None:
        [argument] = term.args
        value = self.ratio(argument)
        if argument == ZERO:
            return self._rewrite("exact", term, int(term.op == "cos"))
        turns = _constant(self.ratio(argument / PI)) if PI in self.atoms and not argument.free else None
        if turns is not None and turns.denominator == 1:
            return self._rewrite(f"{term.op}_turns", turns)
        if turns == Fraction(1, 2):
            return self._rewrite(f"{term.op}_quarter")
        if turns is not None and turns.denominator == 2:
            return self._rewrite(f"{term.op}_add", (turns - Fraction(1, 2)) * PI, PI / 2)
        first, *rest = self._summands(value)
        if rest and len(rest) <= 2 and (not argument.free or all(_constant(s) is None for s in (first, *rest))):
            return self._rewrite(f"{term.op}_add", self.term(first), self.term(value.plus(first, -1)))
        unit, n = self._multiple("wave", value)
        if n < 0:
            self._rewrite(f"{term.op}_negated", -argument)
        elif n > 1:
            self._rewrite(f"{term.op}_add", unit, (n - 1) * unit)
        else:
            for op in ("cos", "sin"):
                super().atom(call(op, argument))
            self._rewrite("circle", argument)

    def _atan(self, term: Term) -> None:
        [argument] = term.args
        value = self.ratio(argument)
        if argument in (ZERO, ONE):
            self._rewrite("atan_zero" if argument == ZERO else "atan_one")
        elif value.top.leading_coefficient() < 0:
            self._rewrite("atan_negated", -argument)
        elif value.top.is_constant() and argument.free and self.samples.strict_sign(argument) == 1:
            self._rewrite("atan_inverse", self.term(value.power(-1)))

    def _odd(self, term: Term) -> None:
        [argument] = term.args
        if argument == ZERO or (argument == ONE and term.op == "asin"):
            self._rewrite(f"{term.op}_{'zero' if argument == ZERO else 'one'}")
        elif term.op != "lambert_w" and self.ratio(argument).top.leading_coefficient() < 0:
            self._rewrite(f"{term.op}_negated", -argument)

    def _gamma(self, term: Term) -> None:
        """Down to the argument that differs from this one by an integer and has the least positive constant term."""
        [argument] = term.args
        if argument.op == "num" and argument.value > 0 and argument.value.denominator == 1:
            if argument.value <= _MAX_SHIFT:
                self._rewrite("exact", term, math.factorial(int(argument.value) - 1))
        elif argument == num(Fraction(1, 2)):
            self._rewrite("Gamma_half")
        elif 1 <= polynomial(argument).get((), 0) <= _MAX_SHIFT and self.samples.strict_sign(argument - 1) == 1:
            self._rewrite("Gamma_next", canonical(argument - 1))

    def _branch(self, term: Term) -> None:
        """An abs, min, max or ite that takes one branch throughout."""
        for branch, equation in zip(branches(term), branch_lemmas(term), strict=True):
            if self.samples.sign(term - branch) == 0:
                return self.use(equation)


def branches(term: Term) -> tuple[Term, ...]:
    return (term.args[0], -term.args[0]) if term.op == "abs" else term.args[-2:]


def branch_lemmas(term: Term) -> list[Lemma]:
    """For each branch, the equation that holds where it is taken."""
    if term.op == "ite":
        return [lemma("assumed", term, branch) for branch in branches(term)]
    names = ("positive", "negative") if term.op == "abs" else ("first", "second")
    return [lemma(f"{term.op}_{name}", *term.args) for name in names]


_REWRITES = {
    "log": Rewriter._log,
    "exp": Rewriter._exp,
    "pow": Rewriter._pow,
    "atan": Rewriter._atan,
    "Gamma": Rewriter._gamma,
    **dict.fromkeys(("erf", "asin", "lambert_w"), Rewriter._odd),
    **dict.fromkeys(("sin", "cos"), Rewriter._wave),
    **dict.fromkeys(("abs", "min", "max", "ite"), Rewriter._branch),
}
