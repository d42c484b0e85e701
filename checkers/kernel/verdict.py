"""From evidence to a status. Nothing outside this module makes a `Verdict`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from checkers.kernel.certificate import (
    COUNTABLE,
    MALFORMED,
    Certificate,
    Goal,
    Rejected,
    Trace,
    is_core,
    require,
)
from checkers.kernel.derivation import Derivation, expectation_in
from checkers.kernel.domain import conditions
from checkers.kernel.lowering import integral
from checkers.kernel.models import Model
from checkers.kernel.obligations import Kind, Obligation
from checkers.kernel.orders import GIVEN, HIDDEN
from checkers.kernel.refutation import is_particular, model_goal
from checkers.kernel.rules import apply_within, check
from checkers.language.terms import ONE, Term, call, conj, le, negate, substitute, subterms, variables
from checkers.status import Status

# The first step of a route may choose the hidden constant. It is no rule: beneath an induction, that would be unsound.
CONSTANT = "constant"
_WORST_FIRST = (Status.VACUOUS, Status.UNDEFINED, Status.REFUTED, Status.GAP, Status.UNKNOWN, Status.VERIFIED)


class Shows(StrEnum):
    PROOF = "proof"  # the certificate proves the goal that the route leaves
    COUNTEREXAMPLE = "counterexample"  # it proves `point_goal(literal, witness)`
    COUNTERMODEL = "countermodel"  # it proves `point_goal` for the goal that the route leaves
    MODEL = "model"  # it proves `model_goal(obligation, model)`


@dataclass(frozen=True)
class Evidence:
    shows: Shows
    certificate: Certificate
    witness: Mapping[Term, Term] = field(default_factory=dict)
    route: tuple[Certificate, ...] = ()  # rules that leave one goal each, such as those that lead down to arithmetic
    model: Model | None = None


@dataclass(frozen=True)
class Verdict:
    """`evidence` is what the kernel accepted, if anything, and `trace` what that relied on."""

    obligation: Obligation
    status: Status
    evidence: Evidence | None = None
    reason: str = ""
    trace: Trace = field(default_factory=Trace)


@dataclass(frozen=True)
class Theorem:
    """What the kernel makes of a statement, given the `steps` that it relies on."""

    status: Status
    steps: frozenset[str]
    axioms: frozenset[str]
    assumed: tuple[Term, ...]  # quantities whose expectation is taken to be finite, here and in what uses the step
    presumed: tuple[Term, ...]  # the same, where each use has to show it afresh
    differentiable: tuple[str, ...] = ()  # the functions that are so only because their gradients are written
    replaced: tuple[tuple[str, str], ...] = ()  # each earlier step and function for which it puts another


def point_goal(goal: Goal, witness: Mapping[Term, Term]) -> Goal:
    """The goal without variables that says that the hypotheses hold at the witness and the claim does not.

    Against a hidden constant the witness is a family in one variable, far enough along which any constant fails.
    """
    require(set(witness) == set(goal.variables) - {HIDDEN}, "the witness does not name the goal's variables")
    has_constant, family = HIDDEN in goal.variables, variables(*witness.values())
    require(len(family) <= has_constant and HIDDEN not in family and not witness.get(GIVEN, ONE).free, "a value varies")
    require(all(is_core(t) and t.sort == "number" for t in witness.values()), "a value is not a number")
    values = [c.formula for t in witness.values() for c in conditions(t)]
    integers = [integral(t) for v, t in witness.items() if v.op == "int"]
    fails = conj(*values, *integers, substitute(conj(*goal.hypotheses, negate(goal.claim)), witness))
    return Goal.of([le(1, HIDDEN)] * has_constant, call("eventually", fails, *family) if family else fails)


def with_constant(goal: Goal, value: Term) -> Goal:
    """The goal with a value for its hidden constant. That may depend on no variable, no name and no outcome."""
    parts = subterms(value)
    require(value.free <= {GIVEN} and not any(t.op == "app" for t in parts), "the hidden constant is not constant")
    require(all(HIDDEN not in h.free for h in goal.hypotheses), "a hypothesis speaks of the hidden constant")
    return goal.showing(conj(le(1, value), substitute(goal.claim, {HIDDEN: value})))


def routed(obligation: Obligation, route: tuple[Certificate, ...]) -> tuple[Goal, Trace]:
    """The goal that the route leaves, and what it relied on."""
    if route not in obligation.routes:
        goal, trace = obligation.goal, Trace(obligation.context)
        if [step.rule for step in route] == [CONSTANT]:
            require(obligation.kind == Kind.LINK, "a line's fact is recalled for every constant")
            goal = with_constant(goal, *route[0].terms)
        elif route:
            goal, before = routed(obligation, route[:-1])
            [goal], _ = apply_within(goal, route[-1], trace, _may_ignore(obligation, before), 1)
            trace.include(before)
        obligation.routes[route] = goal, trace
    return obligation.routes[route]


def _may_ignore(obligation: Obligation, so_far: Trace) -> bool:
    return bool(obligation.context and obligation.context.ignores_null_sets) and so_far.rules <= COUNTABLE


def _checked(obligation: Obligation, evidence: Evidence) -> tuple[Goal, Trace]:
    goal, before = routed(obligation, evidence.route)
    if evidence.shows == Shows.PROOF:
        trace = check(goal, evidence.certificate, obligation.context, _may_ignore(obligation, before))
    elif evidence.shows == Shows.MODEL:
        trace = check(model_goal(obligation, evidence.model or Model()), evidence.certificate)
        trace.uses_context = True
    else:
        if evidence.shows == Shows.COUNTEREXAMPLE:
            require(obligation.literal, "the claim cannot be computed")
            goal = obligation.literal or goal
        require(all(map(is_core, goal.terms)), "a witness is for arithmetic alone")
        trace = check(point_goal(goal, evidence.witness), evidence.certificate)
    trace.include(before)
    return goal, trace


def judge(obligation: Obligation, evidence: Evidence | None, reason: str = "") -> Verdict:
    """Check the evidence. Without any that holds up, the obligation is open for `reason`."""
    kind = obligation.kind
    try:
        if evidence is None:
            raise Rejected(reason)
        goal, trace = _checked(obligation, evidence)
        require(evidence.shows == Shows.PROOF or kind not in (Kind.FINITE, Kind.ABSURD), "a witness settles nothing")
    except (Rejected, *MALFORMED) as error:
        passes = kind in (Kind.FINITE, Kind.EMPTY, Kind.ABSURD)
        return Verdict(obligation, Status.DISCHARGED if passes else Status.UNKNOWN, None, str(error))
    if kind in (Kind.EMPTY, Kind.ABSURD):
        status = Status.VACUOUS if evidence.shows == Shows.PROOF else Status.DISCHARGED
    elif evidence.shows == Shows.PROOF:
        status = Status.VERIFIED if trace.numeric else Status.DISCHARGED
    elif kind == Kind.CONDITION or (
        is_particular(obligation) if evidence.shows == Shows.MODEL else goal != obligation.literal
    ):
        status = Status.GAP
    else:
        status = Status.UNDEFINED if kind == Kind.DEFINED else Status.REFUTED
    return Verdict(obligation, status, evidence, "", trace)


def carried(verdict: Verdict, obligation: Obligation) -> Verdict:
    """The verdict on another obligation that reads the same. Only evidence that used its context is checked again."""
    old = verdict.obligation
    is_alike = (old.kind, old.goal, old.literal) == (obligation.kind, obligation.goal, obligation.literal)
    if not is_alike or verdict.trace.uses_context or verdict.trace.almost_sure_facts:
        return judge(obligation, verdict.evidence, verdict.reason)
    return Verdict(obligation, verdict.status, verdict.evidence, verdict.reason, verdict.trace)


def combine(verdicts: Iterable[Verdict]) -> Status:
    """The status of a claim, from the verdicts on all of its obligations."""
    statuses = {verdict.status for verdict in verdicts}
    return next((status for status in _WORST_FIRST if status in statuses), Status.DISCHARGED)


def conclude(derivation: Derivation, verdicts: Sequence[Verdict]) -> Theorem:
    """From a verdict on each obligation, in order. Any further ones can make it fail, or prove its `presumptions`."""
    pairs = list(zip(derivation.obligations, verdicts[: len(derivation.obligations)], strict=True))
    require(all(verdict.obligation is obligation for obligation, verdict in pairs), "a verdict is on something else")
    traces = [derivation.trace, *(v.trace for o, v in pairs if o.kind != Kind.EMPTY and v.status.proved)]
    assumed = (o.goal.claim for o, v in pairs if o.kind == Kind.FINITE and v.evidence is None)
    shown = {f: v for v in verdicts for f, o in derivation.presumptions.items() if v.obligation is o and v.evidence}
    presumed = (f for f in derivation.presumptions if f not in shown)
    traces += (verdict.trace for verdict in shown.values())
    kept, afresh = (tuple(dict.fromkeys(expectation_in(f) or f for f in formulas)) for formulas in (assumed, presumed))
    steps, axioms = frozenset().union(*(t.steps for t in traces)), frozenset().union(*(t.axioms for t in traces))
    replaced = tuple(sorted({pair for trace in traces for pair in trace.replaced}))
    return Theorem(combine(verdicts), steps, axioms, kept, afresh, derivation.context.statement.unsaid, replaced)
