"""Compares the claim term by term: multiplies bounds and hypotheses by monomials, and leaves the rest to z3."""

from collections.abc import Iterator
from fractions import Fraction

from checkers.kernel.canonical import Monomial, monomial_term, polynomial
from checkers.kernel.certificate import Goal, Lemma
from checkers.kernel.lowering import lower
from checkers.language.terms import Term, conj, le, lt, num
from checkers.numeric.roots import atoms_of
from checkers.numeric.samples import difference
from checkers.search import tuned
from checkers.search.atoms import is_inequality, lemma
from checkers.search.context import Context
from checkers.search.plans import SIDE, Plan, done, have, only
from checkers.search.positivity import monomial_lemmas
from checkers.search.real.bisection import box_of, end_of
from checkers.search.refine import by_linear

_SLACK = Fraction(1, 1 << 24)


def _atom_bounds(goal: Goal, context: Context, atoms: list[Term]) -> Iterator[Term]:
    """Each atom's sign, its place beside 1, and its enclosure over the range."""
    box, samples = box_of(goal, context), context.samples
    for atom in atoms:
        signs = [lt(0, atom), le(0, atom), lt(atom, 0), le(atom, 0)]
        yield from [fact for fact in signs if samples.allows(fact)][:1]
        for side in (1, -1):
            end = end_of(atom, side, box)
            if end is not None and atom.args:
                whole = round(end)
                end = Fraction(whole) if abs(end - whole) < _SLACK else end - side * _SLACK * abs(end)
            for value in (end, Fraction(side), Fraction(1)):
                if value and samples.sign(atom - value) == side and (value == end or not atom.is_variable):
                    yield le(*(num(value), atom)[::side])
                    break


def _quotient(m: Monomial, n: Monomial) -> Monomial | None:
    powers, divisor = dict(m), dict(n)
    if any(powers.get(atom, 0) < k for atom, k in n):
        return None
    return tuple((atom, k - divisor.get(atom, 0)) for atom, k in m if k > divisor.get(atom, 0))


def _constant_part(m: Monomial) -> Monomial:
    return tuple(factor for factor in m if not factor[0].free)


def _products(claim: Term, facts: list[Term]) -> Iterator[Lemma]:
    """Each fact times a monomial, where that bounds a term of the claim, or a term that this brings in, usefully."""
    terms = [(m, c > 0) for m, c in polynomial(difference(claim)).items()]
    for m, is_gain in terms:
        yield from monomial_lemmas(m)
        for gap in map(difference, facts):
            for n, c in polynomial(gap).items():
                rest = _quotient(m, n) if n and (c > 0) == is_gain and _constant_part(n) == _constant_part(m) else None
                if rest:
                    factor = lower(monomial_term(rest))
                    yield from (lemma("product_sign", gap, factor), *monomial_lemmas(rest))
                    new = [(k, d < 0) for k, d in polynomial(gap * factor).items() if k != m]
                    if len(terms) < tuned.MAX_MONOMIALS:
                        terms += [term for term in new if term not in terms]


def termwise(goal: Goal, context: Context) -> Iterator[Plan]:
    f = difference(goal.claim)
    atoms = atoms_of(f)
    constants = dict.fromkeys(lower(monomial_term(part)) for m in polynomial(f) if (part := _constant_part(m)))
    bounds = list(dict.fromkeys(map(lower, _atom_bounds(goal, context, [*(a for a in atoms if a.free), *constants]))))
    links = [h for h in goal.hypotheses if is_inequality(h) and len(h.free) > 1]
    links = [h for h in links if set(atoms_of(difference(h))) <= set(atoms)]
    lemmas = list(dict.fromkeys(_products(goal.claim, bounds + links)))
    if 0 < len(lemmas) <= 4 * tuned.MAX_MONOMIALS:
        known = Goal.of([*bounds, *links], goal.claim)
        if proof := by_linear(known, context.budget, lemmas, lean=True):
            used = list(known.hypotheses)
            if proof.rule == "keep":
                used, proof = [used[int(i)] for i in proof.data], proof.children[0]
            yield have(
                conj(*(h for h in used if h.free)),
                SIDE,
                have(conj(*(h for h in used if not h.free)), SIDE, only(used, *done(proof))),
            )
