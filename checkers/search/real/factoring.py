"""Terms as products of irreducible factors, and how hard their signs look."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from math import comb

from flint import fmpq_mpoly

from checkers.kernel.canonical import polynomial
from checkers.kernel.certificate import Lemma, require
from checkers.kernel.field import RING, Ratio
from checkers.kernel.lowering import literal_integer
from checkers.language.terms import ZERO, Term, num
from checkers.numeric.samples import Samples
from checkers.search import tuned
from checkers.search.atoms import free_subterms, function_atoms, is_root, product, size, transcendentals
from checkers.search.real.rewriting import Rewriter, factorised


def large_powers(term: Term) -> list[Term]:
    """Powers of sums that would have too many terms once expanded."""
    powers = [(t, abs(k)) for t in free_subterms(term) if t.op == "pow" and (k := literal_integer(t.args[1]))]
    return [t for t, k in powers if k > 2 and comb(len(polynomial(t.args[0])) + k - 1, k) > tuned.MAX_MONOMIALS]


@lru_cache(maxsize=1 << 14)
def weight(f: Term) -> float:
    """A guess at how hard the sign of an irreducible term is."""
    if not f.free:
        return 0
    if len(polynomial(f)) == 1 and f.op in ("exp", "pow", "real", "int"):
        return 0
    hard = transcendentals(f)
    radicals = sum(len(polynomial(atom.args[0])) for atom in function_atoms([f]) if atom.free and is_root(atom))
    length = len(polynomial(f)) + 2 * radicals + 2 * len(f.free)
    if not hard:
        return tuned.EASY_SHARE * length
    length += tuned.LOG_POWER_WEIGHT * max(
        (k - 1 for m in polynomial(f) for atom, k in m if atom.op in ("log", "atan") and atom.free), default=0
    )
    return length + sum(
        tuned.FUNCTION_WEIGHT + tuned.NESTING_WEIGHT * len(transcendentals(*a.args)) + tuned.EASY_SHARE * size(a)
        for a in hard
    )


@dataclass(frozen=True)
class Form:
    """A term is `content` times these powers, by the lemmas. Each factor that keeps its sign is made positive."""

    content: Fraction
    factors: tuple[tuple[Term, int], ...]
    lemmas: tuple[Lemma, ...]

    @cached_property
    def term(self) -> Term:
        return num(self.content) * product(dict(self.factors))

    @cached_property
    def weight(self) -> float:
        return sum(weight(f) for f, k in self.factors if k > 0 and k % 2)

    @property
    def hardest(self) -> Term:
        return max((f for f, k in self.factors if k > 0 and k % 2), key=weight, default=ZERO)


def _in_roots(normal: Rewriter, p: fmpq_mpoly) -> fmpq_mpoly:
    """Write x as a power of its root where both occur, so that x - 1 and sqrt(x) - 1 share a factor."""
    for root, index, base in normal.roots:
        if len(base) == 1 and base.total_degree() == 1 and index <= 16:
            i, j, degrees = root.degrees().index(1), base.degrees().index(1), p.degrees()
            if degrees[i] > 0 and degrees[j] > 0:
                p = p.compose(*(root**index if k == j else gen for k, gen in enumerate(RING.gens())))
    return p


def factored(term: Term, samples: Samples) -> Form:
    """Raises Rejected if the term is too large, or divides by zero."""
    require(not large_powers(term), "a power is too large to expand")
    normal = Rewriter.over([term], samples)
    written = normal.ratio(term)
    for root, index, base in normal.roots:
        highest = max(p.degrees()[root.degrees().index(1)] for p in written)
        require(len(base) == 1 or highest < 6 * index, "a root's power is too large to expand")
    value = Ratio.of(*(_in_roots(normal, normal.reduced(p)) for p in written))
    if value.top.is_zero():
        return Form(Fraction(0), (), tuple(normal.lemmas))
    (a, above), (b, below) = factorised(value.top), factorised(value.bottom)
    content, factors = a / b, []
    for p, k in [*above, *((p, -k) for p, k in below)]:
        f = normal.polynomial_term(p)
        if samples.sign(f) == -1:
            f, content = normal.polynomial_term(-p), content * (-1) ** abs(k)
        factors.append((f, k))
    return Form(content, tuple(factors), tuple(normal.lemmas))
