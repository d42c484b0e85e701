"""Numerical tests of guesses about sums and series, whose values sample points do not give."""

from collections.abc import Sequence

from flint import arb

from checkers.kernel.certificate import Goal
from checkers.language.terms import BINDERS, Term
from checkers.numeric.samples import difference
from checkers.numeric.space import Witness
from checkers.search import tuned
from checkers.search.atoms import atoms, coefficient, is_inequality, replaced
from checkers.search.context import Context
from checkers.search.monotony import weakening
from checkers.search.witness.doubt import doubtful_point, sampled


def _without_series(context: Context) -> tuple[Term, ...]:
    return tuple(h for h in context.hypotheses if not atoms(["series"], h))


def doubt(context: Context, claim: Term) -> Witness | None:
    """A point where the claim fails."""
    return doubtful_point(Goal.of(_without_series(context), claim), context.budget.part(tuned.DOUBT_UNITS))


def plausible(context: Context, claim: Term) -> bool:
    if claim.op == "converges":  # near the edge of convergence, numbers mislead
        return sum((margin > 0) - (margin < 0) for [margin] in values(context, [claim])) >= 0
    if (
        claim.free <= context.names
        and not atoms(BINDERS, claim, *context.hypotheses)
        and not context.samples.allows(claim)
    ):
        return False
    return context.budget.left > 0 and doubt(context, claim) is None


def values(context: Context, terms: Sequence[Term]) -> list[list[arb]]:
    """The terms' values at a few points of the range, its corners among them."""
    return sampled(_without_series(context), terms, context.budget.part(tuned.DOUBT_UNITS))


def sign_of(context: Context, term: Term) -> int:
    """The sign that the term seems to keep, or 0."""
    signs = {(x > 0) - (x < 0) for [x] in values(context, [term])} - {0}
    return signs.pop() if len(signs) == 1 else 0


def is_defined(context: Context, *terms: Term) -> bool:
    return all(x.is_finite() for row in values(context, terms) for x in row)


def direction(goal: Goal, context: Context, atom: Term) -> int:
    """1 if the inequality needs an upper bound on the atom, -1 if a lower one, 0 if that is not clear."""
    if not is_inequality(goal.claim):
        return 0
    if factor := coefficient(difference(goal.claim), atom):
        return -sign_of(context, factor)
    return next((side for side in (1, -1) if weakening(goal.claim, atom, atom, side, context.samples.sign)), 0)


def suffices(goal: Goal, context: Context, atom: Term, bound: Term) -> bool:
    return plausible(context, replaced(goal.claim, {atom: bound}))
