"""Turns a promising point into a certificate that the goal fails there."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from checkers.kernel.certificate import Certificate, Goal, Rejected
from checkers.kernel.evaluate import truth_at
from checkers.kernel.verdict import point_goal
from checkers.language.terms import Term, conj, conjuncts
from checkers.numeric.solve import ways_to_hold
from checkers.search.atoms import ANALYTIC, atoms
from checkers.search.budget import Budget
from checkers.search.inspection import by_inspection
from checkers.search.relevance import keeping

Prover = Callable[[Goal, Budget], Certificate | None]

_EVALUATE = Certificate("evaluate")
_PROOF_UNITS = 600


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
    truths: dict[Term, bool | None] = {}
    for part in parts:
        if (holds := truth_at(part, {})[0]) is False:
            return None
        # Where evaluation leaves a disjunction open, take a branch that it does not rule out.
        branches = [] if holds or part.free or atoms(ANALYTIC, part) else ways_to_hold(part)
        ways = ({f: truth_at(f, {})[0] for f in way} for way in branches if way != (part,))
        truths |= next((way for way in ways if False not in way.values()), {part: holds})
    if all(truths.values()):
        return Found(witness, _EVALUATE)
    facts = (conj(*(f for f in truths if truths[f])), *(f for f in truths if not truths[f]))
    proofs = [_EVALUATE]
    for i, part in enumerate(facts[1:], 1):
        budget.spend(1)
        # Of the parts proved so far, only convergence helps with the rest.
        own = Goal.of((f for f in facts[:i] if f.op == "converges"), part)
        proof = by_inspection(own) or (prove and prove(own, Budget(_PROOF_UNITS, budget.deadline)))
        if not proof:
            return None
        proofs.append(keeping(Goal.of(facts[:i], part), own.hypotheses, proof))
    from checkers.search import refine  # which loads z3

    finish = refine.confirm(at_point.assuming(*facts), budget)
    return Found(witness, Certificate("have", facts, (*proofs, finish))) if finish else None
