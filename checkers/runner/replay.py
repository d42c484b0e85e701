"""Re-checks a stored report with the kernel alone. Nothing here imports the search or runs the proof's Python.

It shows that the stored goals are proved. That they say what the steps say is the work of `checkers.proof`, which
`run_all --check` repeats.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from checkers.kernel.obligations import Kind
from checkers.kernel.verdict import Evidence, Verdict, combine, judge
from checkers.results import ProofResult, StepResult, linked
from checkers.runner import store
from checkers.runner.pool import Call, Lost, Pool, extend
from checkers.runner.reports import read_report
from checkers.runner.store import Record


@dataclass(frozen=True)
class Replay:
    report: ProofResult
    accepted: int = 0  # certificates
    faults: tuple[tuple[str, str], ...] = ()  # the step, or "" for the whole report, and what is wrong
    queries: tuple[tuple[str, str], ...] = ()  # each with its step
    records: tuple[tuple[str, Record], ...] = ()  # likewise


class _Fault(Exception):
    """The certificates do not bear out the report."""


def replay(
    folder: Path, timeout: float, jobs: int | None = None, progress: Callable[[int, int], None] | None = None
) -> Replay:
    report = read_report(folder)
    try:
        stored = store.load(folder)
    except ValueError as error:
        return Replay(report, faults=(("", str(error)),))
    faults = list(_mismatches(report, stored))
    unchecked = {id for id, _ in faults}
    steps = [step for step in report.steps if step.id not in unchecked]
    outcomes = {}
    with Pool(None, jobs) as pool:
        calls = deque(Call(_replayed, (step, stored.records[step.id], timeout), timeout, step.id) for step in steps)
        for call, outcome in pool.run(calls):
            outcomes[call.key] = f"{outcome.reason}." if isinstance(outcome, Lost) else outcome
            if progress:
                progress(len(outcomes), len(steps))
    faults += ((s.id, outcomes[s.id]) for s in steps if isinstance(outcomes[s.id], str))
    sound = [step.id for step in steps if not isinstance(outcomes[step.id], str)]
    accepted = sum(record.evidence is not None for id in sound for record in stored.records[id])
    queries = tuple((id, query) for id in sound for query in outcomes[id])
    return Replay(report, accepted, tuple(faults), queries, tuple((id, r) for id in sound for r in stored.records[id]))


def _mismatches(report: ProofResult, stored: store.Store) -> Iterator[tuple[str, str]]:
    """Where the report and the store do not describe the same run."""
    if stored.constants != {c.name: str(c.value) for c in report.constants}:
        yield "", "The certificates were stored for other values of the constants."
    ids = {step.id for step in report.steps}
    yield from ((id, "It has certificates, but is not in the report.") for id in stored.records if id not in ids)
    for step in report.steps:
        if step.id not in stored.records:
            yield step.id, "Its certificates are missing."
        elif [record.fingerprint for record in stored.records[step.id]] != list(step.obligations):
            yield step.id, "Its stored obligations are not those that the report lists."
        elif stored.statements[step.id] != store.statement(step):
            yield step.id, "Its claim, range, premises or status changed after its certificates were stored."
    try:
        for step, expected in zip(report.steps, linked(report.steps), strict=True):
            if step != expected:
                yield step.id, "What it rests on, or is blocked by, does not follow from its premises."
    except (KeyError, ValueError):
        yield "", "A step is repeated, or uses one that does not come before it."


def _replayed(_: None, step: StepResult, records: Sequence[Record], timeout: float) -> tuple[str, ...] | str:
    """The solver queries that the step relies on, or else what is wrong with it."""
    try:
        verdicts = [_judged(record, timeout) for record in records]
        _compare(step, records, verdicts)
    except _Fault as fault:
        return str(fault)
    return tuple(query for verdict in verdicts for query in verdict.queries)


def _judged(record: Record, timeout: float) -> Verdict:
    extend(timeout)
    try:
        obligation = record.obligation()
        evidence = None if record.evidence is None else Evidence.from_json(record.evidence)
    except store.DAMAGE:
        raise _Fault(f"Obligation {record.fingerprint} is damaged.") from None
    if obligation.fingerprint != record.fingerprint:
        raise _Fault(f"The goal of obligation {record.fingerprint} has been altered.")
    verdict = judge(obligation, evidence)
    if evidence and not verdict.evidence:
        raise _Fault(f"The kernel rejects the certificate of obligation {record.fingerprint}: {verdict.reason}.")
    return verdict


def _compare(step: StepResult, records: Sequence[Record], verdicts: Sequence[Verdict]) -> None:
    status, links = combine(verdicts), sum(record.kind == Kind.LINK for record in records)
    # Only a definition is proved without a goal for each link.
    if step.status.proved and not step.id.startswith("define-") and links != max(1, len(step.links)):
        raise _Fault(f"The report says {step.status}, but a link has no obligation.")
    # Instances, which no certificate records, decide a cited or tested step whose obligations pass.
    rests_on_trial = status.proved and (step.status.trusted or not (step.status.proved or links))
    if status != step.status and not rests_on_trial:
        raise _Fault(f"The report says {step.status}, but the certificates show {status}.")
    if not step.warnings and any(record.kind == Kind.EMPTY and record.evidence is None for record in records):
        raise _Fault("The point that satisfies its hypotheses is missing.")
