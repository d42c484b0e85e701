"""From evidence to a status. Nothing outside this module makes a `Verdict`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from checkers.kernel.certificate import MALFORMED, Certificate, Goal, Rejected, is_core, require
from checkers.kernel.domain import conditions
from checkers.kernel.lowering import integral
from checkers.kernel.obligations import Kind, Obligation
from checkers.kernel.rules import check
from checkers.language.codec import decode, encode
from checkers.language.terms import Term, conj, negate, substitute
from checkers.status import Status

_WORST_FIRST = (Status.VACUOUS, Status.UNDEFINED, Status.REFUTED, Status.GAP, Status.UNKNOWN, Status.VERIFIED)


class Shows(StrEnum):
    PROOF = "proof"  # the certificate proves the obligation's goal
    COUNTEREXAMPLE = "counterexample"  # it proves `point_goal(literal, witness)`
    COUNTERMODEL = "countermodel"  # it proves `point_goal(goal, witness)`


@dataclass(frozen=True)
class Evidence:
    shows: Shows
    certificate: Certificate
    witness: Mapping[Term, Term] = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        witness = {encode(v): encode(value) for v, value in self.witness.items()}
        return {"shows": self.shows.value, "witness": witness, "certificate": self.certificate.to_json()}

    @staticmethod
    def from_json(data: dict[str, Any]) -> Evidence:
        """Raises ValueError on damaged data."""
        try:
            witness = {decode(v): decode(value) for v, value in data["witness"].items()}
            return Evidence(Shows(data["shows"]), Certificate.from_json(data["certificate"]), witness)
        except MALFORMED as error:
            raise ValueError("not stored evidence") from error


@dataclass(frozen=True)
class Verdict:
    """`evidence` is what the kernel accepted, if anything. An EMPTY obligation passes unless it is proved."""

    status: Status
    evidence: Evidence | None = None
    reason: str = ""
    queries: tuple[str, ...] = ()


def point_goal(goal: Goal, witness: Mapping[Term, Term]) -> Goal:
    """The goal without variables that says that the hypotheses hold at the witness and the claim does not."""
    require(set(witness) == set(goal.variables), "the witness does not name the goal's variables")
    require(all(is_core(t) and not t.free and not t.is_formula for t in witness.values()), "a value is not a number")
    values = [c.formula for t in witness.values() for c in conditions(t)]
    integers = [integral(t) for v, t in witness.items() if v.op == "int"]
    return Goal.of((), conj(*values, *integers, substitute(conj(*goal.hypotheses, negate(goal.claim)), witness)))


def judge(obligation: Obligation, evidence: Evidence | None, reason: str = "") -> Verdict:
    """Check the evidence. Without any that holds up, the obligation is open for `reason`."""
    kind = obligation.kind
    try:
        if evidence is None:
            raise Rejected(reason)
        goal = obligation.literal if evidence.shows == Shows.COUNTEREXAMPLE else obligation.goal
        if goal is None:
            raise Rejected("the claim cannot be computed")
        trace = check(
            goal if evidence.shows == Shows.PROOF else point_goal(goal, evidence.witness), evidence.certificate
        )
    except (Rejected, *MALFORMED) as error:
        return Verdict(Status.DISCHARGED if kind == Kind.EMPTY else Status.UNKNOWN, None, str(error))
    if kind == Kind.EMPTY:
        status = Status.VACUOUS if evidence.shows == Shows.PROOF else Status.DISCHARGED
    elif evidence.shows == Shows.PROOF:
        status = Status.VERIFIED if trace.numeric else Status.DISCHARGED
    elif kind == Kind.CONDITION or goal != obligation.literal:
        status = Status.GAP
    else:
        status = Status.UNDEFINED if kind == Kind.DEFINED else Status.REFUTED
    return Verdict(status, evidence, queries=tuple(trace.queries))


def combine(verdicts: Iterable[Verdict]) -> Status:
    """The status of a claim, from the verdicts on all of its obligations."""
    statuses = {verdict.status for verdict in verdicts}
    return next((status for status in _WORST_FIRST if status in statuses), Status.DISCHARGED)
