"""Identities between rational functions of atoms, modulo given equations."""

from collections.abc import Hashable
from math import comb, prod
from typing import NamedTuple

from flint import fmpq_mpoly, fmpq_mpoly_ctx

from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import require
from checkers.kernel.lowering import literal_integer
from checkers.language.numbers import to_flint
from checkers.language.terms import BINDERS, Term

MAX_ATOMS = 64
MAX_EXPONENT = 1 << 16
_MAX_TERMS = 20_000
_MAX_EXPANSION = 1_000_000  # terms that a power or a reduction could have before they are collected
_MAX_BITS = 1 << 20
RING = fmpq_mpoly_ctx.get(("x", MAX_ATOMS), "lex")


class Ratio(NamedTuple):
    """In lowest terms, with a monic denominator that is nonzero wherever the field's divisors are."""

    top: fmpq_mpoly
    bottom: fmpq_mpoly

    @staticmethod
    def of(top: fmpq_mpoly, bottom: fmpq_mpoly) -> "Ratio":
        require(not bottom.is_zero(), "division by zero")
        require(len(top) + len(bottom) <= _MAX_TERMS, "the polynomials are too large")
        if bottom.is_one():
            return Ratio(top, bottom)
        common = top.gcd(bottom)
        common *= (bottom / common).leading_coefficient()
        return Ratio(top / common, bottom / common)

    def plus(self, other: "Ratio", sign: int = 1) -> "Ratio":
        return Ratio.of(self.top * other.bottom + sign * other.top * self.bottom, self.bottom * other.bottom)

    def times(self, other: "Ratio") -> "Ratio":
        return Ratio.of(self.top * other.top, self.bottom * other.bottom)

    def power(self, k: int) -> "Ratio":
        require(abs(k) <= 1 or all(_can_raise(p, abs(k)) for p in self), "the power is too large to expand")
        top, bottom = self if k >= 0 else self[::-1]
        return Ratio.of(top ** abs(k), bottom ** abs(k))


def _can_raise(p: fmpq_mpoly, k: int) -> bool:
    """FLINT ends the process when it runs out of memory, so sizes are bounded beforehand."""
    if k * max((c.height_bits() for c in p.coeffs()), default=0) > _MAX_BITS or k * p.total_degree() > _MAX_BITS:
        return False
    if len(p) <= 1 or (k <= 64 and comb(len(p) + k - 1, k) <= _MAX_EXPANSION):
        return True
    return k <= 64 and prod(k * int(degree) + 1 for degree in p.degrees()) <= _MAX_EXPANSION


class Field:
    """Each result equals its term wherever the equations learnt hold and all `divisors` are nonzero."""

    def __init__(self) -> None:
        self.divisors: dict[Term, None] = {}
        self.atoms: list[Term] = []  # atom i is generator MAX_ATOMS - 1 - i, so later atoms are eliminated first
        self.values: dict[Hashable, Ratio] = {}
        self.relations: list[fmpq_mpoly] = []
        self.known: dict[Term, Ratio] = {}

    def learn(self, left: Term, right: Term) -> None:
        """From now on rewrite an atom `left` to `right`. Any other equation is used by `reduced`."""
        value = self.ratio(right)
        if is_field_operation(left):
            self.relations.append(self.ratio(left).plus(value, -1).top)
        else:
            self.values[self.key(left)] = value
            self.known.clear()

    def reduced(self, polynomial: fmpq_mpoly) -> fmpq_mpoly:
        for relation in sorted(
            (r for r in self.relations if not r.is_zero()), key=lambda r: r.monomial(0), reverse=True
        ):
            pairs = zip(polynomial.degrees(), relation.monomial(0), strict=True)
            rounds = max(0, min((int(degree // lead) for degree, lead in pairs if lead), default=0))
            require(comb(len(relation) + rounds - 1, rounds) <= _MAX_EXPANSION, "the reduction is too large")
            polynomial %= relation
        return polynomial

    def ratio(self, term: Term) -> Ratio:
        if term not in self.known:
            self.known[term] = self._operate(term) if is_field_operation(term) else self.atom(term)
        return self.known[term]

    def key(self, atom: Term) -> Hashable:
        if not atom.args or atom.op in BINDERS or atom.op == "ite":
            return canonical(atom)
        return (atom.op, *(str(part) for arg in atom.args for part in self.ratio(arg)))

    def atom(self, term: Term) -> Ratio:
        key = self.key(term)
        if key not in self.values:
            require(len(self.atoms) < MAX_ATOMS, "too many atoms")
            self.atoms.append(term)
            self.values[key] = Ratio(RING.gen(MAX_ATOMS - len(self.atoms)), RING.constant(1))
        return self.values[key]

    def _operate(self, term: Term) -> Ratio:
        if term.op == "num":
            return Ratio(RING.constant(to_flint(term.value)), RING.constant(1))
        u, v = self.ratio(term.args[0]), self.ratio(term.args[-1])
        match term.op:
            case "neg":
                return Ratio(-u.top, u.bottom)
            case "add" | "sub":
                return u.plus(v, 1 if term.op == "add" else -1)
            case "mul":
                return u.times(v)
            case "div":
                return u.times(self._power(term.args[1], v, -1))
        return self._power(term.args[0], u, int(term.args[1].value))

    def _power(self, base: Term, value: Ratio, k: int) -> Ratio:
        if k < 0 and not (value.top.is_constant() and value.bottom.is_one()):
            self.divisors[base] = None
        return value.power(k)


def is_field_operation(term: Term) -> bool:
    if term.op == "pow":
        return (k := literal_integer(term.args[1])) is not None and abs(k) <= MAX_EXPONENT
    return term.op in ("num", "neg", "add", "sub", "mul", "div")
