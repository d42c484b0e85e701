"""Views of random terms: their random names, their expectations, and their form as a linear combination."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice, product

from checkers.kernel.canonical import canonical, monomial_term, polynomial
from checkers.kernel.lowering import lower
from checkers.language.terms import BINDERS, ONE, OVER_OUTCOMES, ZERO, Term, call, num, substitute, subterms
from checkers.numeric.roots import linear_parts
from checkers.search.atoms import factors as factors_of
from checkers.search.atoms import product as product_of

Binding = Mapping[Term, Term]

_MOST_BINDINGS = 12


def mean(term: Term) -> Term:
    return call("E", term)


def finite(term: Term) -> Term:
    return call("integrable", term)


def indicator(event: Term) -> Term:
    return call("ite", event, 1, 0)


def is_name(term: Term) -> bool:
    return term.op == "app" and term.value.random


def is_leaf(term: Term) -> bool:
    return is_name(term) or (term.random and (term.op in BINDERS or term.op in OVER_OUTCOMES))


def leaves(*terms: Term) -> list[Term]:
    """The random names, sums and conditional means of which the terms are functions."""
    return [t for t in subterms(*terms, enter=lambda t: t.random and not is_leaf(t)) if is_leaf(t)]


@lru_cache(maxsize=1 << 12)
def names_in(term: Term) -> tuple[Term, ...]:
    """The random names at any depth, of which some may hold bound variables."""
    return tuple(t for t in subterms(term) if is_name(t))


@lru_cache(maxsize=1 << 12)
def combination(term: Term) -> tuple[Term, dict[Term, Term]]:
    """The part that is not random, and the coefficient of each product of random atoms. Do not change the result."""
    parts: dict[Term, Term] = {}
    for monomial, coefficient in polynomial(lower(term)).items():
        random, fixed = (monomial_term(f for f in monomial if f[0].random == side) for side in (True, False))
        parts[random] = parts[random] + num(coefficient) * fixed if random in parts else num(coefficient) * fixed
    return parts.pop(ONE, ZERO), parts


def powers(monomial: Term) -> dict[Term, int]:
    return dict(next(iter(polynomial(monomial)), ()))


def moments(formulas: Iterable[Term]) -> list[Term]:
    """The expectations of single products, and the probabilities, outside any binder."""
    found = subterms(*map(canonical, formulas), enter=lambda t: t.op not in BINDERS)
    return [t for t in found if t.op in ("E", "P", "conditional") and t.args[0].random]


def swapped(term: Term, table: Binding) -> Term:
    """With other terms for some of its random parts."""
    if term in table:
        return table[term]
    return term.with_args(swapped(arg, table) for arg in term.args) if term.random and not is_leaf(term) else term


def bindings(pattern: Term, variables: tuple[Term, ...], targets: Sequence[Term]) -> Iterator[Binding]:
    """Values of the variables at which a random name in the pattern is one of the targets."""
    values: dict[Term, dict[Term, None]] = {v: {} for v in variables if v in pattern.free}
    for own, target in product(names_in(pattern), targets):
        for mine, theirs in zip(own.args, target.args, strict=True) if own.value == target.value else ():
            open = [v for v in values if v in mine.free]
            if len(open) == 1 and not theirs.random and (line := linear_parts(mine, open[0])) and line[0].op == "num":
                values[open[0]][canonical((theirs - line[1]) / line[0])] = None
    for own, target in product((t for t in subterms(pattern) if t.op == "app"), targets):
        pairs = zip(own.args, target.args, strict=True) if own.value == target.value else ()
        for mine, theirs in ((a, b) for a, b in pairs if a in values and a.op != "int" and not b.random):
            values[mine][theirs] = None
    for choice in islice(product(*values.values()), _MOST_BINDINGS):
        yield dict(zip(values, choice, strict=True))


def is_alike(a: Term, b: Term) -> bool:
    return a.sort == b.sort and canonical(a) == canonical(b)


def at(term: Term, binding: Binding) -> Term:
    return lower(substitute(term, binding))


def slacks(relation: Term) -> list[Term]:
    """What the relation says is not negative. A bound on abs(u) or on u^2 is two bounds on u."""
    if relation.op not in ("lt", "le", "eq") or relation.args[0].sort != "number":
        return []
    small, large = relation.args
    if relation.op == "eq":
        return [large - small, small - large]
    is_square = small.op == "pow" and small.args[1] == num(2) and not large.random
    size = lower(call("sqrt", large)) if is_square else large
    return [large - small, *([size - small.args[0], size + small.args[0]] if small.op == "abs" or is_square else [])]


def exponent_of(product: Term) -> Term | None:
    """The logarithm of a product of exponentials."""
    factors = powers(product)
    is_such = factors and all(atom.op == "exp" for atom in factors)
    return sum((power * atom.args[0] for atom, power in factors.items()), ZERO) if is_such else None


@lru_cache(maxsize=1 << 12)
def names_read(term: Term) -> frozenset[Term]:
    """The random names on which the value at an outcome depends, which those inside E(...) are not."""
    return frozenset(t for t in subterms(term, enter=lambda t: t.random) if is_name(t))


def cancelled(term: Term) -> Term:
    """With x*(1/x) taken for 1."""
    total = ZERO
    for monomial, coefficient in polynomial(lower(term)).items():
        total += num(coefficient) * product_of(factors_of(monomial_term(monomial)))
    return canonical(total)
