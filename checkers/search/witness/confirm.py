"""Turns a promising point into a certificate that the goal fails there."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from checkers.kernel.canonical import canonical
from checkers.kernel.certificate import Certificate, Goal, Rejected
from checkers.kernel.evaluate import truth_at
from checkers.kernel.verdict import point_goal
from checkers.language.terms import Term, conj, conjuncts
from checkers.search.budget import Budget

Prover = Callable[[Goal, Budget], Certificate | None]

_EVALUATE = Certificate("evaluate")
_PROOF_UNITS = 400


class Found(NamedTuple):
    witness: Mapping[Term, Term]
    certificate: Certificate


def confirm(goal: Goal, witness: Mapping[Term, Term], budget: Budget, prove: Prover | None) -> Found | None:
    """Evaluation settles most points. Exact ties between irrationals, and series, need `prove`."""
    witness = {v: witness[v] for v in goal.variables}
    try:
        at_point = point_goal(goal, witness)
    except Rejected:
        return None
    parts = conjuncts(at_point.claim)
    budget.spend(0.2 + 0.1 * len(parts))
    truths = {}
    for part in parts:
        truths[part] = truth_at(part, {})[0]
        if truths[part] is False:
            return None
    if all(truths.values()):
        return Found(witness, _EVALUATE)
    hard = [part for part in parts if not truths[part]]
    proofs = []
    for part in hard:
        budget.spend(1)
        if truth_at(canonical(part), {}) == (True, False):
            proofs.append(Certificate("assumption"))
        elif prove and (proof := prove(Goal.of((), part), Budget(_PROOF_UNITS, budget.deadline))):
            proofs.append(_alone(part, proof))
        else:
            return None
    easy = conj(*(part for part in parts if truths[part]))
    return Found(witness, Certificate("have", (easy, *hard), (_EVALUATE, *proofs, Certificate("assumption"))))


def _alone(part: Term, proof: Certificate) -> Certificate:
    """Forget the parts proved so far, since the proof was found without them."""
    own = len(Goal.of((), part).hypotheses)
    return Certificate("keep", children=(proof,), data=tuple(range(-own, 0)))
