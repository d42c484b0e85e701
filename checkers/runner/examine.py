"""What a worker does with one step: plan it, settle each obligation, and say what came of it."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction

from checkers.kernel.obligations import Kind, Obligation
from checkers.kernel.verdict import Evidence, Shows, Verdict, combine, judge
from checkers.proof.plan import Check, constants_of, plan, step_links, unneeded
from checkers.proof.steps import Step
from checkers.results import Failure, Figure
from checkers.runner.failure import explain, picture, with_open_part
from checkers.runner.pool import CRASHED, OUT_OF_MEMORY, OUT_OF_TIME, Lost, extend
from checkers.runner.store import DAMAGE, Record
from checkers.search.account import account, method
from checkers.search.settle import settle
from checkers.status import Status

CODE_ALLOWANCE = 3  # an audit, table or figure may take this many times as long as an obligation
_MOST_REMEMBERED = 20_000
_ADVICE = {
    OUT_OF_TIME: "Try a longer --timeout, or split the step into simpler ones.",
    **dict.fromkeys([OUT_OF_MEMORY, CRASHED], "Try smaller numbers and exponents, or split the step."),
}


@dataclass(frozen=True)
class Job:
    values: Mapping[str, Fraction]
    seconds: float
    stored: Sequence[Record] = ()
    adapt: bool = False  # try the stored proof of an obligation even if the obligation has changed
    is_shared: bool = False  # `seconds` is for the whole step, not for each obligation
    spent: float = 0  # by earlier attempts, whose workers were lost
    abandoned: Mapping[str, str] = field(default_factory=dict)  # why not to try these fingerprints again
    wants_figure: bool = False
    wants_open_part: bool = False
    wants_queries: bool = False
    effort: float = 1  # the share of the usual work that each search gets


@dataclass(frozen=True)
class Finding:
    """What is known of one step alone."""

    status: Status
    failure: Failure | None = None
    method: str = ""
    links: tuple[tuple[Status, str], ...] = ()  # the status and method of each
    warnings: tuple[str, ...] = ()
    unneeded: tuple[str, ...] = ()
    constants: tuple[str, ...] = ()  # those that can change the status
    records: tuple[Record, ...] = ()
    queries: tuple[str, ...] = ()
    figure: Figure | None = None
    seconds: float = 0


@dataclass(frozen=True)
class _Stage:
    """A note for the parent: what the worker is about to do, and what it has just settled."""

    task: str  # a fingerprint, "trial", "extras" or "report"
    is_replay: bool
    settled: tuple[Record, str] | None  # with the reason, if it stayed open


def with_grace(seconds: float) -> float:
    """The search watches the clock itself, and gets a little longer to stop before it is killed."""
    return 1.1 * seconds + 0.5


def retried(job: Job, lost: Lost) -> Job | None:
    """The job again, less whatever ended its worker, or None if that cannot be left out."""
    if not lost.notes or (last := lost.notes[-1]).task == "report":
        return None
    settled = [stage.settled for stage in lost.notes if stage.settled]
    abandoned = {**job.abandoned, **{record.fingerprint: reason for record, reason in settled if not record.evidence}}
    found = [record for record, _ in settled if record.fingerprint != last.task]
    if last.is_replay:
        # Stored evidence may be to blame, and must not cost a verdict.
        return replace(job, stored=found, adapt=False, abandoned=abandoned)
    abandoned[last.task] = _reason(lost)
    return replace(job, stored=[*job.stored, *found], spent=job.spent + lost.seconds, abandoned=abandoned)


def lost_finding(step: Step, lost: Lost) -> Finding:
    return Finding(Status.UNKNOWN, Failure(str(step.claim), _reason(lost)), constants=constants_of(step))


def _reason(lost: Lost) -> str:
    return f"{lost.reason}. {_ADVICE.get(lost.reason, '')}".rstrip()


def examine(step: Step, job: Job, known: dict[str, Verdict]) -> Finding:
    """`known` holds the verdicts that this worker has reached, since many steps share an obligation."""
    if len(known) > _MOST_REMEMBERED:
        known.clear()
    return _Examiner(step, job, known).finding()


class _Examiner:
    def __init__(self, step: Step, job: Job, known: dict[str, Verdict]) -> None:
        self.step, self.job, self.known = step, job, known
        self.start = time.monotonic() - job.spent
        self.records: list[Record] = []
        self.unsent: tuple[Record, str] | None = None

    @property
    def spent(self) -> float:
        return time.monotonic() - self.start

    def begin(self, task: str, seconds: float, is_replay: bool = False) -> None:
        extend(with_grace(seconds), _Stage(task, is_replay, self.unsent))
        self.unsent = None

    def finding(self) -> Finding:
        step, checks = self.step, plan(self.step, self.job.values)
        verdicts = [self.settled(check.obligation, later=len(checks) - i) for i, check in enumerate(checks, 1)]
        self.begin("report", self.job.seconds)
        finding = _summed_up(step, checks, verdicts)
        if finding.status.passes and step.kind in ("cited", "tested"):
            finding = self.tried(finding)
        elif "extras" not in self.job.abandoned:
            self.begin("extras", self.job.seconds)
            finding = self.with_extras(finding, list(zip(checks, verdicts, strict=True)))
        queries = tuple(q for verdict in verdicts for q in verdict.queries) if self.job.wants_queries else ()
        records = tuple(self.records)
        return replace(finding, constants=constants_of(step), records=records, queries=queries, seconds=self.spent)

    def settled(self, obligation: Obligation, later: int = 0) -> Verdict:
        job, key = self.job, obligation.fingerprint
        if key in job.abandoned:
            verdict = judge(obligation, None, job.abandoned[key])
        elif key in self.known:
            verdict = self.known[key]
        else:
            seconds, stored = self.allowance(obligation, later), self.stored(obligation)
            self.begin(key, seconds, is_replay=stored is not None)
            verdict = self.known[key] = settle(obligation, seconds, stored, job.effort)
        self.records.append(Record.of(obligation, verdict.evidence))
        self.unsent = self.records[-1], verdict.reason
        return verdict

    def allowance(self, obligation: Obligation, later: int) -> float:
        """Under a shared limit, a hard obligation leaves some time for the rest, and vacuity is always looked for."""
        if not self.job.is_shared:
            return self.job.seconds
        share = (self.job.seconds - self.spent) * max(0.5, 1 - 0.05 * later)
        return round(max(share, self.job.seconds / 5 if obligation.kind == Kind.EMPTY else 0), 2)

    def stored(self, obligation: Obligation) -> Evidence | None:
        """The evidence on this very obligation or, if the job allows, on the one that stood in its place."""
        alike = [record for record in self.job.stored if record.kind == obligation.kind]
        place = sum(record.kind == obligation.kind for record in self.records)
        same = [record for record in alike if record.fingerprint == obligation.fingerprint and record.evidence]
        for record in same[-1:] or alike[place : place + self.job.adapt]:
            with suppress(*DAMAGE):
                evidence = Evidence.from_json(record.evidence or {})
                # An old counterexample may still be one, but not the simplest.
                if same or (evidence.shows == Shows.PROOF) != (obligation.kind == Kind.EMPTY):
                    return evidence
        return None

    def with_extras(self, finding: Finding, pairs: Sequence[tuple[Check, Verdict]]) -> Finding:
        """Add a picture of the link that decides the step, and the part of its range that stays open."""
        job = self.job
        links = [(c, v) for c, v in pairs if c.obligation.kind == Kind.LINK]
        decisive = links if finding.status.proved else [(c, v) for c, v in links if v.status == finding.status][:1]
        if job.wants_figure:
            pictures = (picture(self.step, job.values, *pair) for pair in reversed(decisive))
            finding = replace(finding, figure=next(filter(None, pictures), None))
        if job.wants_open_part and finding.status == Status.UNKNOWN and finding.failure and decisive:
            seconds = job.seconds - self.spent if job.is_shared else job.seconds
            finding = replace(finding, failure=with_open_part(finding.failure, decisive[0][0], seconds))
        return finding

    def tried(self, finding: Finding) -> Finding:
        """A cited or tested step whose obligations pass takes its status from instances and a search."""
        from checkers.proof.trials import challenge, trial

        step, job = self.step, self.job
        if "trial" in job.abandoned:
            return _uniform(finding, Status.UNKNOWN, Failure(str(step.claim), job.abandoned["trial"]))
        self.begin("trial", CODE_ALLOWANCE * job.seconds)
        outcome = trial(step, job.values)
        if not outcome.status.passes:
            return _uniform(finding, outcome.status, Failure(str(step.claim), outcome.detail, outcome.witness))
        if obligation := challenge(step, job.values):
            verdict = self.settled(obligation)
            self.begin("report", job.seconds)
            if verdict.status == Status.REFUTED:
                failure = explain(step, Check(obligation, "", step.claim, 0), verdict)
                return _uniform(finding, verdict.status, replace(failure, where=str(step.claim)))
            if verdict.evidence is None:
                self.records.pop()
        return replace(_uniform(finding, outcome.status, None), method=outcome.detail)


def _uniform(finding: Finding, status: Status, failure: Failure | None) -> Finding:
    return Finding(status, failure, links=((status, ""),) * len(finding.links), warnings=finding.warnings)


def _summed_up(step: Step, checks: Sequence[Check], verdicts: Sequence[Verdict]) -> Finding:
    pairs, status = list(zip(checks, verdicts, strict=True)), combine(verdicts)
    parts = [[(c, v) for c, v in pairs if c.link in (None, i)] for i in range(len(step_links(step)))]
    links = tuple((combine(v for _, v in part), _method(part)) for part in parts)
    warnings = tuple(
        "No point that satisfies the hypotheses was found, so the step may be vacuous."
        for check, verdict in pairs
        if check.obligation.kind == Kind.EMPTY and verdict.evidence is None
    )
    if not status.passes:
        failure = next(explain(step, check, verdict) for check, verdict in pairs if verdict.status == status)
        if step.kind in ("cited", "tested"):
            links = ((status, ""),) * len(links)
        return Finding(status, failure, links=links, warnings=warnings)
    spare = unneeded(step, checks, verdicts) if step.kind == "claim" else ()
    return Finding(status, None, _method(pairs), links, warnings, spare)


def _method(pairs: Sequence[tuple[Check, Verdict]]) -> str:
    """How the links were proved or, for a definition, its conditions."""
    if not combine(verdict for _, verdict in pairs).proved:
        return ""
    proofs = [(c.obligation.kind, v.evidence) for c, v in pairs if v.evidence and v.evidence.shows == Shows.PROOF]
    main = [e for kind, e in proofs if kind == Kind.LINK] or [e for _, e in proofs]
    return ", ".join(dict.fromkeys(word for e in main for word in method(e.certificate).split(", ")))


def told(finding: Finding) -> tuple[tuple[str, ...], ...]:
    """For each link that was proved, how."""
    links = [r for r in finding.records if r.kind == Kind.LINK]
    proofs = [(r.obligation().goal, r.evidence and Evidence.from_json(r.evidence)) for r in links]
    return tuple(tuple(account(goal, e.certificate)) if e and e.shows == Shows.PROOF else () for goal, e in proofs)
