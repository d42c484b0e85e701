"""Polynomial inequalities, as sums of squares that are weighted by products of the hypotheses."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations, combinations_with_replacement
from math import prod

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from checkers.kernel.canonical import canonical, polynomial, polynomial_term
from checkers.kernel.certificate import Goal
from checkers.kernel.lowering import lower
from checkers.language.numbers import from_flint, to_flint
from checkers.language.terms import ONE, ZERO, Term, conj, le, num
from checkers.numeric.roots import atoms_of
from checkers.numeric.samples import difference
from checkers.search import tuned
from checkers.search.atoms import is_inequality, lemma
from checkers.search.budget import Budget
from checkers.search.context import Context
from checkers.search.plans import SIDE, Plan, glue, have, restate

Block = tuple[tuple[Term, ...], fmpq_mpoly, list[fmpq_mpoly]]  # the factors of a weight, the weight, and a basis


class _Ring:
    def __init__(self, unknowns: list[Term]) -> None:
        self.unknowns, self.ring = unknowns, fmpq_mpoly_ctx.get(("x", len(unknowns)), "lex")

    def of(self, term: Term) -> fmpq_mpoly:
        parts = polynomial(term).items()
        return self.ring.from_dict({tuple(dict(m).get(x, 0) for x in self.unknowns): to_flint(c) for m, c in parts})

    def term(self, p: fmpq_mpoly) -> Term:
        monomials = (tuple((x, int(k)) for x, k in zip(self.unknowns, m, strict=True) if k) for m in p.monoms())
        return lower(polynomial_term(dict(zip(monomials, map(from_flint, p.coeffs()), strict=True))))

    def basis(self, f: fmpq_mpoly, weight: fmpq_mpoly, is_homogeneous: bool) -> list[fmpq_mpoly]:
        """The monomials whose squares, times the weight, stay within the degrees of f."""
        room, one = f.total_degree() - weight.total_degree(), self.ring.constant(1)
        degrees = [d for d in range(room // 2 + 1) if 2 * d == room or not is_homogeneous]
        found = (prod(xs, start=one) for d in degrees for xs in combinations_with_replacement(self.ring.gens(), d))
        return [m for m in found if all(a <= b for a, b in zip((weight * m * m).degrees(), f.degrees(), strict=True))]


def _is_homogeneous(p: fmpq_mpoly) -> bool:
    return len({sum(m) for m in p.monoms()}) == 1


def _pruned(basis: list[fmpq_mpoly], f: fmpq_mpoly) -> list[fmpq_mpoly]:
    """In a plain sum of squares, a monomial's square is a term of f or cancels against a product of two others."""
    reached = {*f.monoms(), *((p * q).monomial(0) for p, q in combinations(basis, 2))}
    kept = [m for m in basis if (m * m).monomial(0) in reached]
    return basis if len(kept) == len(basis) else _pruned(kept, f)


def _squares(f: fmpq_mpoly, blocks: list[Block], budget: Budget) -> list[tuple[tuple[Term, ...], Fraction, fmpq_mpoly]]:
    """Where f has zeros, the blocks are singular and cannot be rounded. Each basis then shrinks to their range."""
    from checkers.numeric.gram_blocks import Blocks

    for _ in range(tuned.MAX_REDUCTIONS):
        problem = Blocks([len(basis) for _, _, basis in blocks])
        columns = [(blocks[b][1] * blocks[b][2][i] * blocks[b][2][j] * (1 + (i < j))) for b, i, j in problem.entries]
        tables = [p.to_dict() for p in (*columns, f)]
        monomials = dict.fromkeys(m for table in tables for m in table)
        if not budget.spend(tuned.SQUARES_UNITS * len(monomials) * len(columns)):
            break
        exact, ranges = problem.solve([[table.get(m, 0) for table in tables] for m in monomials])
        if exact:
            pairs = zip(blocks, exact, strict=True)
            return [(fs, from_flint(d), _combined(v, basis)) for (fs, _, basis), pivots in pairs for d, v in pivots]
        if sum(map(len, ranges)) in (0, sum(problem.sizes)):
            break
        pairs_left = zip(blocks, ranges, strict=True)
        blocks = [(fs, w, [_combined(v, basis) for v in span]) for (fs, w, basis), span in pairs_left if span]
    return []


def _combined(coefficients: Sequence[fmpq], basis: list[fmpq_mpoly]) -> fmpq_mpoly:
    return sum(c * p for c, p in zip(coefficients, basis, strict=True))


def is_balanced(f: Term) -> bool:
    """Whether no unknown stands out as the one to solve for or to slide."""
    parts = polynomial(f)
    squared = {x for m in parts for x, k in m if k > 1}
    return squared == set(atoms_of(f)) or len({sum(k for _, k in m) for m in parts}) == 1


def sums_of_squares(goal: Goal, context: Context) -> Iterator[Plan]:
    unknowns = atoms_of(difference(goal.claim))
    if goal.claim.op != "le" or not 1 < len(unknowns) <= tuned.MAX_UNKNOWNS:
        return
    ring, given = _Ring(unknowns), [difference(h) for h in goal.hypotheses if is_inequality(h)]
    given += [x for x in unknowns if x.args and context.samples.sign(x) == 1]
    usable = {canonical(g): ring.of(g) for g in given if g.free and set(atoms_of(g)) <= set(unknowns)}
    f = ring.of(difference(goal.claim))
    if not 1 < f.total_degree() <= tuned.MAX_SQUARES_DEGREE:
        return
    is_homogeneous = _is_homogeneous(f) and all(map(_is_homogeneous, usable.values()))
    blocks: list[Block] = []
    for factors in (c for count in range(tuned.MAX_WEIGHT_FACTORS + 1) for c in combinations(usable, count)):
        weight = prod((usable[g] for g in factors), start=ring.ring.constant(1))
        basis = ring.basis(f, weight, is_homogeneous)
        basis = basis if usable else _pruned(basis, f)
        if basis and len(basis) + sum(len(block[2]) for block in blocks) <= tuned.MAX_BASIS:
            blocks.append((factors, weight, basis))
    if blocks and (found := _squares(f, blocks, context.budget)):
        parts = [(lower(num(d) * prod(factors, start=ONE)), ring.term(root)) for factors, d, root in found]
        products = [lower(weight * root**2) for weight, root in parts]
        lemmas = [fact for w, root in parts for fact in (lemma("square_sign", root), lemma("product_sign", w, root**2))]
        facts = conj(*(le(0, weight) for weight, _ in parts))
        hidden = [*products, *(t for weight, root in parts for t in (weight, root**2))]
        yield have(facts, SIDE, restate(le(0, sum(products, ZERO)), (), glue([facts], lemmas, hidden)))
