"""Terms as products of irreducible factors, and what the moves need to know about a goal's range."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from math import comb
from typing import NamedTuple

from flint import fmpq_mpoly

from checkers.kernel.canonical import canonical, polynomial, polynomial_term
from checkers.kernel.certificate import Goal, Lemma, Rejected, require
from checkers.kernel.field import RING, Ratio
from checkers.kernel.lowering import literal_integer, lower
from checkers.language.terms import BINDERS, ZERO, Term, call, le, lt, num, substitute, variables
from checkers.numeric.roots import roots
from checkers.numeric.samples import Samples, difference, relations, sample
from checkers.search.budget import Budget
from checkers.search.hints import free_subterms, function_atoms
from checkers.search.real.normal import Normal, factorised, product


def at(term: Term, x: Term, value: Term) -> Term:
    return lower(substitute(term, {x: value}))


def size(term: Term) -> int:
    return len(list(free_subterms(term)))


def is_root(atom: Term) -> bool:
    return atom.op == "pow" and atom.args[1].op == "num"


def large_powers(term: Term) -> list[Term]:
    """Powers of sums that would have too many terms once expanded."""
    powers = [(t, abs(k)) for t in free_subterms(term) if t.op == "pow" and (k := literal_integer(t.args[1]))]
    return [t for t, k in powers if k > 2 and comb(len(polynomial(t.args[0])) + k - 1, k) > 60]


def transcendentals(*terms: Term) -> list[Term]:
    """The atoms that vary and are not roots."""
    return [atom for atom in function_atoms(terms) if atom.free and not is_root(atom)]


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
        return length / 4
    length += 6 * max(
        (k - 1 for m in polynomial(f) for atom, k in m if atom.op in ("log", "atan") and atom.free), default=0
    )
    return length + sum(4 + len(transcendentals(*a.args)) * 3 + size(a) / 4 for a in hard)


@dataclass(frozen=True)
class Form:
    """A term is `content` times these powers, by the lemmas. Each factor that keeps its sign is made positive."""

    content: Fraction
    factors: tuple[tuple[Term, int], ...]
    lemmas: tuple[Lemma, ...]

    @cached_property
    def term(self) -> Term:
        return num(self.content) * product(self.factors)

    @cached_property
    def weight(self) -> float:
        return sum(weight(f) for f, k in self.factors if k > 0 and k % 2)

    @property
    def hardest(self) -> Term:
        return max((f for f, k in self.factors if k > 0 and k % 2), key=weight, default=ZERO)


def _in_roots(normal: Normal, p: fmpq_mpoly) -> fmpq_mpoly:
    """Write x as a power of its root where both occur, so that x - 1 and sqrt(x) - 1 share a factor."""
    for root, index, base in normal.roots:
        if len(base) == 1 and base.total_degree() == 1 and index <= 16:
            i, j, degrees = root.degrees().index(1), base.degrees().index(1), p.degrees()
            if degrees[i] > 0 and degrees[j] > 0:
                p = p.compose(*(root**index if k == j else gen for k, gen in enumerate(RING.gens())))
    return p


def factored(term: Term, cloud: Samples, extra: Sequence[Lemma] = ()) -> Form:
    """Raises Rejected if the term is too large, or divides by zero."""
    require(not large_powers(term), "a power is too large to expand")
    normal = Normal.over([term], cloud, extra)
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
        if cloud.sign(f) == -1:
            f, content = normal.polynomial_term(-p), content * (-1) ** abs(k)
        factors.append((f, k))
    return Form(content, tuple(factors), tuple(normal.lemmas))


class Bound(NamedTuple):
    value: Term
    side: int  # 1 if the variable lies above the value, -1 if below

    def formula(self, x: Term, strict: bool = False) -> Term:
        return (lt if strict else le)(*(self.value, x)[:: self.side])


class Range:
    """Some hypotheses, with sample points and what has been worked out on them."""

    def __init__(self, hypotheses: tuple[Term, ...], cloud: Samples, atlas: Atlas) -> None:
        self.hypotheses, self.cloud, self.atlas, self.budget = hypotheses, cloud, atlas, atlas.budget
        self._forms: dict[Term, Form | None] = {}
        self._bounds: dict[Term, list[Bound]] = {}

    def form(self, term: Term) -> Form | None:
        if term not in self._forms:
            self.budget.spend(1 + size(term) / 6)
            try:
                form = self._forms[term] = factored(term, self.cloud)
                self.budget.spend(len(form.lemmas) / 4)
            except Rejected:
                self._forms[term] = None
        return self._forms[term]

    def weight(self, term: Term) -> float:
        form = self.form(term)
        return form.weight if form else 1000

    def simplified(self, term: Term) -> Term:
        form = self.form(term) if term.args else None
        return min((term, form.term), key=size) if form else term

    def zeros(self, f: Term, x: Term) -> list[Term]:
        """Values of x at which f may vanish or change sign."""
        found = list(roots(f, x))
        if not found and (form := self.form(f)):
            found = [root for factor, _ in form.factors for root in roots(factor, x) or self._log_roots(factor, x)]
        return [self.simplified(root) for root in found if any(v.is_finite() for v in self.cloud.values(root))]

    def _log_roots(self, f: Term, x: Term) -> list[Term]:
        """Two products of powers are equal where their logarithms are."""
        sides = [lower(polynomial_term({m: abs(c)})) for m, c in polynomial(f).items()]
        has_powers = any(atom.op == "exp" and x in atom.free for atom in transcendentals(f))
        if len(sides) != 2 or not has_powers or any(self.cloud.strict_sign(side) != 1 for side in sides):
            return []
        form = self.form(call("log", sides[0]) - call("log", sides[1]))
        return [root for factor, k in form.factors if k > 0 for root in roots(factor, x)] if form else []

    def marks(self, x: Term) -> list[Term]:
        """The values of x at which some hypothesis changes."""
        mentions = [r for h in self.hypotheses for r in relations(h) if x in r.free]
        return list(dict.fromkeys(root for r in mentions for root in self.zeros(difference(r), x)))

    def bounds(self, x: Term) -> list[Bound]:
        """Those that no other makes idle."""
        if x not in self._bounds:
            cloud = self.cloud
            found = [Bound(v, side) for v in self.marks(x) if cloud.is_finite(v) and (side := cloud.sign(x - v))]
            for bound in found[::-1]:
                rivals = [b for b in found if b.side == bound.side and b != bound and b.value.free <= bound.value.free]
                if any(cloud.sign(b.value - bound.value) in (0, bound.side) for b in rivals):
                    found.remove(bound)
            self._bounds[x] = found
        return self._bounds[x]

    def tight_bounds(self, x: Term) -> list[Bound]:
        """Those that are the best on their side somewhere."""
        bounds = self.bounds(x)
        return [b for b in bounds if not any(c.side == b.side == self.cloud.sign(c.value - b.value) for c in bounds)]

    def ordered(self, low: Term, high: Term) -> list[Term]:
        """The strongest of low < high and low <= high that the points allow, unless it says nothing."""
        if not (low.free or high.free) or self.cloud.sign(high - low) != 1:
            return []
        return [lt(low, high) if self.cloud.strict_sign(high - low) else le(low, high)]

    def is_strict(self, x: Term, value: Term) -> bool:
        """Whether a hypothesis keeps x away from this value."""
        strict = [h if h.op == "lt" else h.args[0] for h in self.hypotheses if x in h.free and h.op in ("lt", "not")]
        return any(value in self.zeros(difference(r), x) for r in strict if r.op in ("lt", "eq"))

    def without(self, x: Term) -> list[Term]:
        """What the hypotheses say of the other variables."""
        kept = [h for h in self.hypotheses if x not in h.free]
        lows, highs = ([b.value for b in self.bounds(x) if b.side == side] for side in (1, -1))
        pairs = [(a, b) for a in lows for b in highs if a.free or b.free]
        gaps = [(lt if self.is_strict(x, a) or self.is_strict(x, b) else le)(a, b) for a, b in pairs]
        linked = [y for y in variables(*(h for h in self.hypotheses if x in h.free)) if y != x]
        signs = [fact for y in linked if all(h.free != {y} for h in kept) for fact in self.ordered(ZERO, y)]
        return kept + [gap for gap in gaps if self.cloud.allows(gap)] + signs


class Atlas:
    """The ranges met in one search."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.ranges: dict[tuple[tuple[Term, ...], frozenset[Term]], Range] = {}

    def range(self, goal: Goal) -> Range:
        hypotheses, names = goal.hypotheses, frozenset(goal.variables)
        if (hypotheses, names) not in self.ranges:
            self.ranges[hypotheses, names] = Range(hypotheses, self._cloud(hypotheses, names), self)
        return self.ranges[hypotheses, names]

    def supports(self, goal: Goal) -> bool:
        """Whether the claim looks defined and true under these hypotheses."""
        cloud = self.range(goal).cloud
        return cloud.allows(goal.claim) and all(cloud.is_finite(difference(r)) for r in relations(goal.claim))

    def _cloud(self, hypotheses: tuple[Term, ...], names: frozenset[Term]) -> Samples:
        for count in reversed(range(len(hypotheses))):
            if (wider := self.ranges.get((hypotheses[:count], names))) is not None:
                if all(all(wider.cloud.truths(h)) for h in hypotheses[count:]):
                    return wider.cloud
                break
        cloud = sample(hypotheses, variables(*names))
        self.budget.spend((1 + len(names) + len(hypotheses) / 4) * (1 if len(cloud) else 4))
        return cloud


def replaced(term: Term, old: Term, new: Term) -> Term:
    """Put `new` for each subterm that is `old` up to rearranging."""
    target = canonical(old)
    done: dict[Term, Term] = {}
    for t in free_subterms(term):
        is_old = t.op == old.op and canonical(t) == target
        done[t] = new if is_old else t if t.op in BINDERS else t.with_args(done[a] for a in t.args)
    return lower(done[term])


def is_relation(formula: Term) -> bool:
    return formula.op in ("lt", "le")
