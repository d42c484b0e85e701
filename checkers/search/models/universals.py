"""Conditions on a template's unknowns that make a claim about all reals hold, or at least likely."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations, product

from flint import fmpq_mpoly, fmpq_mpoly_ctx

from checkers.kernel.canonical import canonical, monomial_term, polynomial
from checkers.kernel.models import folded, refolded
from checkers.kernel.refutation import unquantified
from checkers.language.numbers import from_flint, to_flint
from checkers.language.terms import FALSE, ZERO, Term, conj, disj, eq, le, num, subterms

_SAMPLES = tuple(map(num, (0, 1, -1, 1000, -1000)))
_MOST_MONOMIALS = 400
_ELEMENTARY = frozenset({"exp", "log", "cosh"})


@lru_cache(maxsize=1 << 10)
def without_forall(formula: Term, is_asserted: bool) -> Term:
    """One that is to fail does so at further unknowns."""
    if not is_asserted:
        return unquantified(formula.args[0], without_forall, is_asserted)
    is_transcendental = any(t.op in _ELEMENTARY and formula.args[1] in t.free for t in subterms(formula.args[0]))
    # A bound on a moment generating function would pass at a few points and then not be proved.
    is_bound = is_transcendental and formula.args[0].op == "le" and formula.args[0].args[1].op == "exp"
    return FALSE if is_bound else _for_all(formula, ())


def _for_all(formula: Term, bound: tuple[Term, ...]) -> Term:
    if formula.op == "forall/2":
        return _for_all(formula.args[0], (*bound, formula.args[1]))
    if not (bound := tuple(x for x in bound if x in formula.free)):
        return unquantified(formula, without_forall)
    if formula.op == "and":
        return conj(*(_for_all(part, bound) for part in formula.args))
    if formula.op == "implies" and formula.args[0].free.isdisjoint(bound):
        return folded("implies", formula.args[0], _for_all(formula.args[1], bound))
    if formula.op in ("le", "eq") and (exact := _of_polynomial(formula, bound)):
        return exact
    instances = (refolded(formula, point) for point in _points(bound))
    return conj(*(canonical(unquantified(instance, without_forall)) for instance in instances))


def _points(bound: Sequence[Term]) -> Iterator[dict[Term, Term]]:
    """A grid in each plane of two variables."""
    for pair in combinations(bound, min(2, len(bound))):
        for values in product(_SAMPLES if len(bound) <= 2 else _SAMPLES[::2], repeat=len(pair)):
            yield dict.fromkeys(bound, ZERO) | dict(zip(pair, values, strict=True))


def _of_polynomial(relation: Term, bound: Sequence[Term]) -> Term | None:
    """The exact condition, for an identity of polynomials or an inequality of degree at most 2."""
    p = polynomial(relation.args[1] - relation.args[0])
    others = list(dict.fromkeys(atom for monomial in p for atom, _ in monomial if atom not in bound))
    if len(p) > _MOST_MONOMIALS or any(not atom.free.isdisjoint(bound) for atom in others):
        return None
    atoms = [*bound, *others]
    ring = fmpq_mpoly_ctx.get(("x", len(atoms)), "lex")
    q = ring.from_dict({tuple(dict(m).get(atom, 0) for atom in atoms): to_flint(c) for m, c in p.items()})
    conditions = _Conditions(atoms, len(bound))
    if relation.op == "eq":
        return conditions.vanishes(q)
    return None if any(sum(powers[: len(bound)]) > 2 for powers in q.monoms()) else conditions.is_nonnegative(q)


class _Conditions:
    """On polynomials in these atoms, of which the first few are to take every value."""

    def __init__(self, atoms: Sequence[Term], count: int) -> None:
        self.atoms, self.count = atoms, count

    def term(self, p: fmpq_mpoly) -> Term:
        monomials = ((zip(self.atoms, map(int, powers), strict=True), c) for powers, c in p.terms())
        return sum((num(from_flint(c)) * monomial_term(m) for m, c in monomials), ZERO)

    def vanishes(self, p: fmpq_mpoly) -> Term:
        for i in (i for i in range(self.count) if p.degrees()[i] > 0):
            return conj(self.vanishes(p.subs({i: 0})), self.vanishes(p.derivative(i)))
        if p.is_constant():
            return folded("eq", self.term(p), ZERO)
        return disj(*(eq(self.term(factor), 0) for factor, _ in p.factor()[1]))

    def is_nonnegative(self, p: fmpq_mpoly) -> Term:
        if p.is_constant():
            return folded("le", ZERO, self.term(p))
        scale, factors = p.factor_squarefree()
        if any(power > 1 for _, power in factors):
            rest = p.context().constant(scale)
            for factor in (factor for factor, power in factors if power % 2):
                rest *= factor
            return disj(self.is_nonnegative(rest), *(self.vanishes(factor) for factor, power in factors if power > 1))
        for i in (i for i in range(self.count) if p.degrees()[i] > 0):
            a, b, c = p.derivative(i).derivative(i) / 2, p.derivative(i).subs({i: 0}), p.subs({i: 0})
            if b.is_zero() or a.is_zero():
                return conj(self.is_nonnegative(a), self.vanishes(b), self.is_nonnegative(c))
            return conj(*map(self.is_nonnegative, (a, 4 * a * c - b * b, c)))
        return le(0, self.term(p / abs(p.leading_coefficient())))
