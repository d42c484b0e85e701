"""The tactic for integrals, limits, derivatives, suprema and the special functions."""

from collections.abc import Iterator
from contextlib import suppress

from flint import ctx

from checkers.kernel.certificate import Certificate, Goal, Rejected
from checkers.kernel.statements import Context as KernelContext
from checkers.numeric.samples import PRECISION
from checkers.search.atoms import is_scalar
from checkers.search.budget import Budget
from checkers.search.context import Context, Shared
from checkers.search.plans import MAIN, Only, Plan
from checkers.search.theories.calculus import special, thresholds
from checkers.search.theories.calculus.claims import from_hypotheses, reason
from checkers.search.theories.calculus.workings import Workings, has_calculus


def prove(goal: Goal, budget: Budget, kernel: KernelContext | None) -> Certificate | None:
    """For a goal of a proof file, whose integrals and the like may lie beneath its names."""
    work = Workings(goal.hypotheses, Shared(budget, kernel).at(goal), reason)
    with ctx.workprec(PRECISION), suppress(Rejected):
        return work.certificate(reason(work, goal.claim))
    return None


def propose(goal: Goal, context: Context) -> Iterator[Plan]:
    claim, work = goal.claim, Workings(goal.hypotheses, context, reason)
    if not any(map(has_calculus, goal.terms)):
        yield from special.propose(goal, context) if is_scalar(goal) else ()
        return
    if claim.op == "eventually":
        with suppress(Rejected):
            yield work.certificate(thresholds.eventually(work, claim, wants_threshold=True))
    elif has_calculus(claim):
        with suppress(Rejected):
            yield work.certificate(work.prove(claim))
    else:
        yield Only(work.ordinary, MAIN)
    with suppress(Rejected):
        yield work.certificate(from_hypotheses(work, claim))
