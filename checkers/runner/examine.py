"""What a worker does with one step: plan it, settle each obligation, and say what came of it."""

import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import takewhile

from checkers.encoding import read_certificate, read_evidence
from checkers.kernel.certificate import MALFORMED, Rejected, is_core
from checkers.kernel.derivation import challenge
from checkers.kernel.obligations import Kind, Obligation
from checkers.kernel.signature import symbols_in
from checkers.kernel.verdict import CONSTANT, Evidence, Shows, Verdict, carried, combine, conclude, judge, routed
from checkers.proof.adoption import library_in_reach
from checkers.proof.generality import generalised_citations
from checkers.proof.plan import Check, about_hypotheses, constants_of, named_steps, plan, step_links, unneeded, without
from checkers.proof.steps import Step
from checkers.results import Failure, Figure
from checkers.runner.failure import failure_of, picture, with_advice, with_open_part
from checkers.runner.formal import Basis
from checkers.runner.pool import CRASHED, OUT_OF_MEMORY, OUT_OF_TIME, Lost, extend
from checkers.runner.store import DAMAGE, Record
from checkers.search.citations import contradiction
from checkers.search.decide import decide
from checkers.search.explain import explain, method
from checkers.search.findings import findings
from checkers.search.relaxation import Hints, needed_lines, step_instances
from checkers.status import Status

CODE_ALLOWANCE = 3  # an audit, table or figure may take this many times as long as an obligation
_MOST_REMEMBERED = 20_000
_SHARED_NOTE_SECONDS = 0.1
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
    is_hasty: bool = False  # stop at the first obligation that fails, and look only briefly for counterexamples


@dataclass(frozen=True)
class Finding:
    """What is known of one step alone."""

    status: Status
    failure: Failure | None = None
    method: str = ""
    links: tuple[tuple[Status, str], ...] = ()  # the status and method of each
    warnings: tuple[str, ...] = ()
    unneeded: tuple[str, ...] = ()
    unused: tuple[str, ...] = ()  # the steps that it names, and that its proof does not even mention
    constants: tuple[str, ...] = ()  # those that can change the status
    records: tuple[Record, ...] = ()
    queries: tuple[str, ...] = ()
    figure: Figure | None = None
    basis: Basis = field(default_factory=Basis)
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
    with library_in_reach(step):
        return _Examiner(step, job, known).finding()


class _Examiner:
    def __init__(self, step: Step, job: Job, known: dict[str, Verdict]) -> None:
        self.step, self.job, self.known = step, job, known
        self.start = time.monotonic() - job.spent
        self.records: list[Record] = []
        self.unsent: tuple[Record, str] | None = None
        self.replaying_until = 0.0
        names = step.names
        self.named = named_steps(step)
        earlier = takewhile(lambda id: id != step.id, names.statements) if names.is_auto else self.named
        self.permitted = frozenset(earlier)
        bare = {use.bare for use in step.uses}
        self.loose = [id for record in job.stored for id in record.loose if id and id in bare]

    @property
    def spent(self) -> float:
        return time.monotonic() - self.start

    def begin(self, task: str, seconds: float, is_replay: bool = False) -> None:
        """Replays are quick, and a run of them shares one note, since each note wakes the parent."""
        if not is_replay or time.monotonic() > self.replaying_until:
            extend(with_grace(seconds), _Stage(task, is_replay, self.unsent))
            self.replaying_until = (time.monotonic() + _SHARED_NOTE_SECONDS) * is_replay
        self.unsent = None

    def finding(self) -> Finding:
        verdicts = None
        while verdicts is None:
            step = self.step = without(self.step, self.loose)
            try:
                derivation, checks = plan(step, self.job.values)
            except (Rejected, *MALFORMED) as error:
                failure = Failure(str(step.claim), f"The kernel refuses the step's outline: {error}.")
                return Finding(Status.UNKNOWN, failure, constants=constants_of(step))
            verdicts = self.settled(checks)
        if combine(verdicts).passes:
            self.without_presuming(derivation.presumptions.values(), checks, verdicts)
            self.against_each_other(derivation.absurdity(), checks, verdicts)
        self.begin("report", self.job.seconds)
        theorem = conclude(derivation, verdicts)
        finding = _summed_up(self.step, theorem.status, checks, verdicts)
        if finding.status.passes and step.kind in ("cited", "tested"):
            finding = self.tried(finding)
        elif "extras" not in self.job.abandoned and not step.names.is_library:
            self.begin("extras", self.job.seconds)
            finding = self.with_extras(finding, list(zip(checks, verdicts, strict=True)))
        queries = tuple(q for verdict in verdicts for q in verdict.trace.queries) if self.job.wants_queries else ()
        records = (*Record.of_outline(step.outline, self.loose), *self.records)
        basis = Basis.of(theorem)
        finding = replace(finding, records=records, queries=queries, basis=basis, seconds=self.spent)
        if finding.status in (Status.GAP, Status.UNKNOWN):  # other values may let any premise serve
            return replace(finding, constants=constants_of(step, self.permitted))
        unused = [id for id in self.named if id not in basis.steps] if finding.status.passes else []
        return replace(finding, constants=constants_of(step, basis.steps), unused=tuple(unused))

    def settled(self, checks: Sequence[Check]) -> list[Verdict] | None:
        """A verdict on each, or None if some bare premise does not apply as it is written."""
        self.records, before = [], len(self.loose)
        verdicts: list[Verdict] = []
        for position, check in enumerate(checks, 1):
            if len(self.loose) > before and check.obligation.line is None:
                break
            if self.job.is_hasty and (check.obligation.kind == Kind.FINITE or not combine(verdicts).passes):
                verdicts.append(judge(check.obligation, None, "It was not tried"))
            elif check.bare not in self.loose and (len(self.loose) == before or check.bare):
                verdicts.append(self.decided(check, later=len(checks) - position))
                is_unmet = check.bare and check.obligation.kind == Kind.CONDITION and not verdicts[-1].status.proved
                self.loose += [check.bare] * bool(is_unmet)
        return verdicts if len(self.loose) == before else None

    def decided(self, check: Check, later: int = 0, hints: Hints | None = None) -> Verdict:
        job, obligation, key = self.job, check.obligation, check.obligation.fingerprint
        hints = hints or self.hints(check)
        # Only what does not depend on the premises in reach is shared, so the order of the steps cannot matter.
        is_shared = obligation.kind in (Kind.DEFINED, Kind.EMPTY) or not (hints.steps or hints.is_auto)
        verdict = carried(self.known[key], obligation) if is_shared and key in self.known else None
        if key in job.abandoned:
            verdict = judge(obligation, None, job.abandoned[key])
        elif not verdict or not (verdict.evidence or not obligation.context or obligation.goal == obligation.literal):
            seconds, stored = self.allowance(obligation, later), self.stored(obligation)
            self.begin(key, seconds, is_replay=stored is not None)
            favoured = tuple(dict(step_instances(stored))) if stored and job.adapt else ()
            verdict = decide(obligation, seconds, stored, job.effort, replace(hints, favoured=favoured))
            if is_shared and (obligation.kind == Kind.EMPTY or _needs_no_premise(verdict)):
                self.known[key] = verdict
        if verdict.obligation is not obligation:  # search is not trusted to answer the question that was asked
            verdict = judge(obligation, None, verdict.reason)
        self.records.append(Record.of(verdict))
        self.unsent = self.records[-1], verdict.reason
        return verdict

    def hints(self, check: Check) -> Hints:
        is_range = check.obligation.kind == Kind.EMPTY and check.obligation.literal is None
        return Hints(
            check.lines,
            self.step.unfolds,
            tuple(use.line.lemma for use in about_hypotheses(self.step)) if is_range else (),
            steps=self.named,
            is_auto=self.step.names.is_auto,
            is_optional=bool(check.bare) and check.obligation.kind == Kind.CONDITION,
            has_premises=self.step.id in self.step.names.statements,
            is_hasty=self.job.is_hasty,
        )

    def without_presuming(self, means: Iterable[Obligation], checks: list[Check], verdicts: list[Verdict]) -> None:
        """Add a verdict for each mean that need not be finite by hypothesis, since the written ones make it so."""
        step = self.step
        is_wanted = step.kind == "claim" and step.id in step.names.statements and not step.names.is_library
        for obligation in means if is_wanted else ():
            check = Check(obligation, "", obligation.goal.claim)
            if (verdict := self.decided(check, hints=Hints(is_optional=True))).evidence:
                checks.append(check)
                verdicts.append(verdict)
            else:
                self.records.pop()

    def against_each_other(self, obligation: Obligation, checks: list[Check], verdicts: list[Verdict]) -> None:
        """Add a verdict if the citations that meet at this step contradict each other."""
        step = self.step
        proofs = (v.evidence for v in verdicts if v.evidence and v.obligation.kind != Kind.EMPTY)
        instances = [pair for proof in proofs for pair in step_instances(proof)]
        found = [(id, fact) for id, fact in instances if self.is_cited(id)]
        general, functions = generalised_citations(step, (fact for _, fact in instances))
        if ids := tuple(sorted({*step.citations, *general, *(id for id, _ in found)})):
            self.step = step = replace(step, citations=ids, generalised=tuple(s.name for s in functions))
        if ids and obligation.fingerprint not in self.job.abandoned:
            self.begin(obligation.fingerprint, self.job.seconds)
            # What is put for a cited function may reach it through any premise.
            used = [use.line.lemma for use in step.uses if use.step and (general or use.step.id in ids)]
            used += (fact for _, fact in (instances if general else found))
            if (verdict := contradiction(obligation, ids, used, functions, self.job.seconds)).evidence:
                checks.append(Check(obligation, "", step.claim))
                verdicts.append(verdict)
                self.records.append(Record.of(verdict))

    def is_cited(self, id: str) -> bool:
        """By the author, about the proof's own names."""
        cited = self.step.names.statements[id]
        return cited.kind == "cited" and cited.names is self.step.names and bool(symbols_in(*cited.written))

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
                evidence = record.read(self.step.names.symbols)
                if obligation.kind != Kind.EMPTY and not self.permitted.issuperset(dict(step_instances(evidence))):
                    continue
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
            finding = replace(
                finding, failure=with_open_part(finding.failure, decisive[0][0], seconds, self.hints(decisive[0][0]))
            )
        if job.wants_open_part and finding.status in (Status.GAP, Status.UNKNOWN) and finding.failure:
            check = next(c for c, v in pairs if v.status == finding.status)
            if (hints := self.hints(check)).has_premises and (check.obligation.literal != check.obligation.goal):
                finding = replace(finding, failure=with_advice(finding.failure, check, job.seconds / 2, hints))
        return finding

    def tried(self, finding: Finding) -> Finding:
        """A cited or tested step whose obligations pass takes its status from instances and a search."""
        from checkers.proof.trials import trial

        step, job = self.step, self.job
        if "trial" in job.abandoned:
            return _uniform(finding, Status.UNKNOWN, Failure(str(step.claim), job.abandoned["trial"]))
        self.begin("trial", CODE_ALLOWANCE * job.seconds)
        outcome = trial(step, job.values)
        if not outcome.status.passes:
            return _uniform(finding, outcome.status, Failure(str(step.claim), outcome.detail, outcome.witness))
        if obligation := challenge(step, job.values):
            verdict = self.decided(check := Check(obligation, "", step.claim))
            self.begin("report", job.seconds)
            if verdict.status == Status.REFUTED:
                failure = failure_of(step, check, verdict)
                return _uniform(finding, verdict.status, replace(failure, where=str(step.claim)))
            if verdict.evidence is None:
                self.records.pop()
        return replace(_uniform(finding, outcome.status, None), method=outcome.detail)


def _needs_no_premise(verdict: Verdict) -> bool:
    """Whether arithmetic settled it, before any search for premises."""
    evidence = verdict.evidence
    if evidence is None or verdict.status == Status.GAP or any(step_instances(evidence)):
        return False
    return all(map(is_core, routed(verdict.obligation, evidence.route)[0].terms))


def _uniform(finding: Finding, status: Status, failure: Failure | None) -> Finding:
    return Finding(status, failure, links=((status, ""),) * len(finding.links), warnings=finding.warnings)


def _summed_up(step: Step, status: Status, checks: Sequence[Check], verdicts: Sequence[Verdict]) -> Finding:
    pairs = list(zip(checks, verdicts, strict=True))
    parts = [[(c, v) for c, v in pairs if c.link in (None, i)] for i in range(len(step_links(step)))]
    links = tuple((combine(v for _, v in part), _method(part)) for part in parts)
    warnings = tuple(
        "No point that satisfies the hypotheses was found, so the step may be vacuous."
        for check, verdict in pairs
        if check.obligation.kind == Kind.EMPTY and verdict.evidence is None
    )
    if not status.passes:
        failure = next(failure_of(step, check, verdict) for check, verdict in pairs if verdict.status == status)
        if step.kind in ("cited", "tested"):
            links = ((status, ""),) * len(links)
        return Finding(status, failure, links=links, warnings=warnings)
    proofs = [(c.obligation, v.evidence) for c, v in pairs if v.evidence and c.obligation.kind != Kind.EMPTY]
    is_named = step.kind == "claim" and any(use.step for use in step.uses)
    spare = unneeded(step, [line for proof in proofs for line in needed_lines(*proof)]) if is_named else ()
    found = {id for _, evidence in proofs for id, _ in step_instances(evidence)}
    spare = tuple(id for id in spare if id not in found)
    rules = dict.fromkeys(
        use.line.lemma.name for use in step.uses if not use.step and use.line.lemma.name != "restated"
    )
    how = ", ".join(filter(None, ["induction" * bool(step.induction), *rules, _method(pairs)]))
    return Finding(status, None, how, links, warnings, spare)


def _method(pairs: Sequence[tuple[Check, Verdict]]) -> str:
    """How the links were proved or, for a definition, its conditions."""
    if not combine(verdict for _, verdict in pairs).proved:
        return ""
    proofs = [(c.obligation.kind, v.evidence) for c, v in pairs if v.evidence and v.evidence.shows == Shows.PROOF]
    main = [e for kind, e in proofs if kind == Kind.LINK] or [e for _, e in proofs]
    found = (f for c, v in pairs if v.evidence and c.obligation.kind == Kind.LINK for f in _found(c.obligation, v))
    return ", ".join(dict.fromkeys([*found, *(word for e in main for word in method(e.certificate).split(", "))]))


def _found(obligation: Obligation, verdict: Verdict) -> list[str]:
    return list(findings(obligation.goal.claim, verdict.evidence)) if verdict.evidence else []


def told(finding: Finding) -> tuple[tuple[str, ...], ...]:
    """For each link that was proved, how."""
    return tuple(_account(record) for record in finding.records if record.kind == Kind.LINK)


def _account(record: Record) -> tuple[str, ...]:
    evidence = read_evidence(record.evidence) if record.evidence and record.goal else None
    is_proof = evidence and evidence.shows == Shows.PROOF
    if not (evidence and is_proof):
        return ()
    goal = record.obligation().goal
    chosen = tuple(read_certificate(step) for step in record.route if step["rule"] == CONSTANT)
    found = (f"Found: {phrase}." for phrase in findings(goal.claim, replace(evidence, route=chosen)))
    return (*found, *(line.replace("K#", "K") for line in explain(goal, evidence.certificate)))
