"""Turns a promising point into a certificate that the goal fails there."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from checkers.kernel.certificate import Certificate, Goal, Rejected
from checkers.kernel.evaluate import MAX_TERMS, Evaluator, truth_at
from checkers.kernel.intervals import Undecided
from checkers.kernel.verdict import point_goal
from checkers.language.terms import Term, binds, conj, conjuncts, subterms
from checkers.numeric.solve import ways_to_hold
from checkers.search.atoms import ANALYTIC, atoms
from checkers.search.budget import Budget
from checkers.search.inspection import by_inspection
from checkers.search.relevance import keeping

Prover = Callable[[Goal, Budget], Certificate | None]

_EVALUATE = Certificate("evaluate")
_PROOF_UNITS = 600
_RANGED = ("sum", "prod", "maxof")


class Found(NamedTuple):
    witness: Mapping[Term, Term]
    certificate: Certificate


def _is_nested(formula: Term) -> bool:
    return any(t.op in _RANGED for outer in subterms(formula) if binds(outer) for t in subterms(outer.args[0]))


def _terms_in(term: Term, at: Evaluator) -> int:
    """About how many terms evaluation would visit. The kernel limits each sum, but not a sum of sums."""
    if not binds(term):
        return sum(_terms_in(part, at) for part in set(term.args))
    try:
        inside = list(at.indices(term)) if len(term.args) == 4 else []
    except Undecided:
        return 0
    return len(inside) and len(inside) * max(1, _terms_in(term.args[0], inside[len(inside) // 2]))


def confirm(goal: Goal, witness: Mapping[Term, Term], budget: Budget, prove: Prover | None) -> Found | None:
    """Evaluation settles most points. Exact ties between irrationals, and series, need `prove`."""
    witness = {v: witness[v] for v in goal.variables}
    try:
        at_point = point_goal(goal, witness)
    except Rejected:
        return None
    parts = conjuncts(at_point.claim)
    budget.spend(0.2 + 0.1 * len(parts))
    if any(_terms_in(part, Evaluator({})) > MAX_TERMS for part in parts if _is_nested(part)):
        return None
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
