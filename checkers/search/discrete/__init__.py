"""Proofs that need integers to be integers: enumeration, induction, factorials, sums and series.

Each move reduces its goal to goals about real numbers, and hands those to the prover that it was given.

    forms, unfolding    atoms and factors; neighbouring sums, factorials and powers in terms of the least
    work                applying rules, and testing a guess numerically before proving it
    ranges, induction, factorials, rows, sums, series     the moves
    tails, antidifference     bounds on the rest of a series; Gosper's algorithm
"""

from collections.abc import Callable, Iterator
from contextvars import ContextVar

from checkers.kernel.certificate import Certificate, Goal
from checkers.language.terms import lt
from checkers.search.budget import Budget
from checkers.search.discrete import factorials, ranges, rows, sums
from checkers.search.discrete.forms import open_atoms, sign_facts
from checkers.search.discrete.induction import by_induction
from checkers.search.discrete.series import by_series
from checkers.search.discrete.work import Work
from checkers.search.witness.confirm import Prover

Move = Callable[[Work, Goal], Certificate | None]

# The moves under way. Their subgoals come back here through `prove`, and most moves would recur for ever.
_open_moves: ContextVar[tuple[Move, ...]] = ContextVar("open_moves", default=())
_MAX_DEPTH = 6


def attempt(goal: Goal, budget: Budget, prove: Prover) -> Certificate | None:
    """A certificate, or None: at once if the goal has nothing discrete about it."""
    work, outer = Work(budget, prove), _open_moves.get()
    for move, repeats, share in _moves(goal) if len(outer) < _MAX_DEPTH else ():
        if outer.count(move) < repeats and budget.left > 0:
            token = _open_moves.set((*outer, move))
            try:
                if proof := move(work.within(share * budget.left), goal):
                    return proof
            finally:
                _open_moves.reset(token)
    return None


def _moves(goal: Goal) -> Iterator[tuple[Move, int, float]]:
    """Each move that may apply, how deeply it may nest, and its share of the budget."""
    present = {t.op for t in open_atoms(goal.claim)}
    if present and goal.claim.op == "and":
        yield _by_parts, _MAX_DEPTH, 1
        return
    if present and goal.claim.op == "not" and goal.claim.args[0].op == "eq":
        yield _by_order, 3, 0.7
    if "series" in present:
        yield by_series, 3, 1
        return
    if not present and not any(v.op == "int" for v in goal.claim.free):
        return
    has_sums, has_factorials = bool(present & {"sum", "prod"}), bool(present & {"factorial", "binomial"})
    if has_sums:
        yield sums.by_writing_out, 3, 0.8
    if not present and sign_facts(*goal.terms):
        yield _by_signs, 1, 0.5
    yield _by_short_range, 3, 0.5
    if has_sums:
        yield rows.by_binomial_theorem, 2, 0.8
        yield sums.by_terms, 2, 0.5
    if has_factorials:
        yield factorials.by_polynomial, 3, 0.8
        yield factorials.by_cancelling, 2, 0.3
    if present:
        yield rows.by_tilting, 1, 0.6
    yield by_induction, 1 if present else 2, 0.5
    if has_sums:
        yield sums.by_closed_form, 2, 0.7
        yield sums.by_whole_series, 2, 0.7
        yield sums.by_integral, 2, 0.8
    elif has_factorials:
        yield factorials.by_stirling, 1, 0.6
    yield ranges.by_gaps, 1, 0.8
    yield ranges.by_range, 2, 1


def _by_parts(work: Work, goal: Goal) -> Certificate | None:
    return work.each(work.full)(goal)


def _by_order(work: Work, goal: Goal) -> Certificate | None:
    """Two sides differ because one stays below the other."""
    a, b = goal.claim.args[0].args
    strict = next((f for f in (lt(a, b), lt(b, a)) if work.plausible(goal, f)), None)
    return work.having(goal, [(strict, work.full)], work.linear()) if strict else None


def _by_signs(work: Work, goal: Goal) -> Certificate | None:
    return work.smt()(goal)


def _by_short_range(work: Work, goal: Goal) -> Certificate | None:
    """First only the ranges that cost little: those that evaluation settles, or a few cases."""
    return ranges.by_range(work, goal, *([] if len(goal.claim.free) == 1 else [8]))
