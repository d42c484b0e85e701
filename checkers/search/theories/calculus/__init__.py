"""The tactic for integrals, limits, derivatives, suprema and the special functions."""

from collections.abc import Iterator
from contextlib import suppress

from checkers.kernel.certificate import Goal, Rejected
from checkers.search.atoms import is_scalar
from checkers.search.context import Context
from checkers.search.plans import MAIN, Only, Plan
from checkers.search.theories.calculus import special, thresholds
from checkers.search.theories.calculus.claims import from_hypotheses, reason
from checkers.search.theories.calculus.workings import Workings, has_calculus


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
