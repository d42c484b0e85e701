"""A normal form that needs no side condition: a polynomial in atoms, with finite sums, E(...) and inner products
split by linearity.

It decides when two occurrences, such as exp(-p/2) and exp(-0.5*p), are one atom. Since 1/0 is 0, 1/(a*b) is
(1/a)*(1/b) everywhere, but x*(1/x) never cancels.
"""

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import count, product

from checkers.kernel.lowering import literal_integer, lower
from checkers.language.codec import encode
from checkers.language.terms import BINDERS, ONE, ORIGIN, ZERO, Term, call, num, renamed, var

Monomial = tuple[tuple[Term, int], ...]
Polynomial = dict[Monomial, Fraction]

MAX_DEGREE = 64
_MAX_PRODUCTS = 400
_MAX_WEIGHT = 1 << 14


@lru_cache(maxsize=1 << 16)
def canonical(term: Term) -> Term:
    """An equal term or an equivalent formula. The argument is in core operations."""
    if term.sort in ("number", "vector"):
        return _written(polynomial(term), term)
    if term.op in ("lt", "le", "eq"):
        difference = polynomial(term.args[1] - term.args[0])
        lead = _leading(difference)
        sides: list[Polynomial] = [{}, _scaled(difference, 1 / (lead if term.op == "eq" else abs(lead)))]
        return call(term.op, *(_written(side, term.args[0]) for side in sides))
    if term.op in ("and", "or"):
        return Term(term.op, tuple(sorted(set(map(canonical, term.args)), key=encode)))
    return _with_canonical_arguments(term)


@lru_cache(maxsize=1 << 16)
def polynomial(term: Term) -> Polynomial:
    """The term as a polynomial in canonical atoms. The result is shared: do not change it."""
    op, args = term.op, term.args
    if op in ("num", "origin"):
        return {(): term.value} if term.value else {}
    if op == "inner":
        return _by_bilinearity(*map(polynomial, args))
    if op in ("add", "sub"):
        return _sum([polynomial(args[0]), polynomial(args[1] if op == "add" else call("neg", args[1]))])
    if op == "neg":
        return {m: -c for m, c in polynomial(args[0]).items()}
    if op in ("mul", "div"):
        right = polynomial(args[1])
        return _product(polynomial(args[0]), right if op == "mul" else _inverse(right))
    if op == "pow" and (k := literal_integer(canonical(args[1]))) is not None and abs(k) <= MAX_DEGREE:
        base = polynomial(args[0]) if k >= 0 else _inverse(polynomial(args[0]))
        if len(base) ** abs(k) <= _MAX_PRODUCTS and _weight(base) * abs(k) <= _MAX_WEIGHT:
            return reduce(_product, [base] * abs(k), polynomial(ONE))
    if op in ("sum", "E", "average", "conditional"):
        return _by_linearity(_renamed(term) if op == "sum" else term)
    atom = _with_canonical_arguments(term)
    folded = lower(atom)  # such as the floor of what has turned out to be an integer
    return polynomial(folded) if folded.op != atom.op or folded in atom.args else _atom(atom)


def polynomial_term(p: Polynomial) -> Term:
    parts = [num(p[m]) * monomial_term(m) for m in sorted(p, key=_order)]
    return sum(parts, ZERO)


def _written(p: Polynomial, like: Term) -> Term:
    return ORIGIN if not p and like.sort == "vector" else polynomial_term(p)


def monomial_term(monomial: Iterable[tuple[Term, int]]) -> Term:
    return _monomial_term(tuple(monomial))


@lru_cache(maxsize=1 << 14)
def _monomial_term(monomial: Monomial) -> Term:
    return reduce(Term.__mul__, (atom**power for atom, power in monomial), ONE)


def _order(monomial: Monomial) -> list[tuple[str, int]]:
    return [(encode(atom), power) for atom, power in monomial]


def _weight(p: Polynomial) -> int:
    """The bits and the degree of the largest part, which a tower of powers multiplies at each level."""
    return max(((c.numerator * c.denominator).bit_length() + sum(n for _, n in m) for m, c in p.items()), default=0)


def _leading(p: Polynomial) -> Fraction:
    return p[max(p, key=_order)] if p else Fraction(1)


def _atom(term: Term) -> Polynomial:
    return {((term, 1),): ONE.value}


def _scaled(p: Polynomial, factor: Fraction) -> Polynomial:
    return p if factor == 1 else {m: c * factor for m, c in p.items() if factor}


def _sum(parts: Iterable[Polynomial]) -> Polynomial:
    total: Polynomial = {}
    for part in parts:
        for monomial, coefficient in part.items():
            total[monomial] = total[monomial] + coefficient if monomial in total else coefficient
    return {m: c for m, c in total.items() if c}


def _product(p: Polynomial, q: Polynomial) -> Polynomial:
    if min(len(p), len(q)) > 1 and len(p) * len(q) > _MAX_PRODUCTS:
        return _atom(call("mul", polynomial_term(p), polynomial_term(q)))
    return _sum({_merged(m, n): c * d} for m, c in p.items() for n, d in q.items())


def _merged(m: Monomial, n: Monomial) -> Monomial:
    if not m or not n:
        return m or n
    powers = dict(m)
    for atom, power in n:
        powers[atom] = powers.get(atom, 0) + power
    return tuple(sorted(powers.items(), key=lambda item: encode(item[0])))


def _inverse(p: Polynomial) -> Polynomial:
    if not p:
        return p
    lead = _leading(p)
    if len(p) > 1:
        return _scaled(_atom(call("div", 1, polynomial_term(_scaled(p, 1 / lead)))), 1 / lead)
    result = polynomial(num(1 / lead))
    for atom, power in next(iter(p)):
        inverse = polynomial(atom.args[1]) if atom.op == "div" else _atom(call("div", 1, atom))
        result = reduce(_product, [inverse] * power, result)
    return result


def _renamed(binder: Term) -> Term:
    return renamed(binder, next(v for i in count() if (v := var(f"#{i}", binder.args[1].op)) not in binder.free))


def _with_canonical_arguments(term: Term) -> Term:
    term = _renamed(term) if term.op in BINDERS else term
    return term.with_args(map(canonical, term.args))


def _by_bilinearity(p: Polynomial, q: Polynomial) -> Polynomial:
    """Each monomial of a vector holds one vector atom."""
    parts = []
    for (m, c), (n, d) in product(p.items(), q.items()):
        pair = sorted((atom for atom, _ in (*m, *n) if atom.sort == "vector"), key=encode)
        m, n = (tuple(f for f in monomial if f[0].sort != "vector") for monomial in (m, n))
        parts.append(_product({_merged(m, n): c * d}, _atom(call("inner", *pair))))
    return _sum(parts)


def _by_linearity(term: Term) -> Polynomial:
    """Take out of a finite sum what is free of its index, and out of E(...) what is not random."""

    def varies(atom: Term) -> bool:
        return term.args[1] in atom.free if term.op == "sum" else atom.random

    parts = []
    for monomial, coefficient in polynomial(term.args[0]).items():
        inside = monomial_term(f for f in monomial if varies(f[0]))
        if inside != ONE:
            total = _atom(_with_canonical_arguments(term.with_args([inside, *term.args[1:]])))
        elif term.op == "sum":
            total = polynomial(lower(call("max", call("floor", term.args[3]) - call("ceil", term.args[2]) + 1, 0)))
        else:
            total = polynomial(ONE)
        parts.append(_product({tuple(f for f in monomial if not varies(f[0])): coefficient}, total))
    return _sum(parts)
