"""Re-checks a stored report with the kernel alone. Nothing here imports the search or runs the proof's Python.

The statements and definitions are read from the report's own text. Certificates of format 1 do not say enough for
that, so only their arithmetic goals can be confirmed.
"""

import json
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from checkers.encoding import Symbols, read_outline
from checkers.kernel.certificate import MALFORMED, Rejected
from checkers.kernel.derivation import Outline, challenge, derive, statement_links
from checkers.kernel.obligations import Kind, Obligation
from checkers.kernel.signature import Signature
from checkers.kernel.verdict import Verdict, combine, conclude, judge
from checkers.report.overview import Overview
from checkers.results import ProofResult, StepResult, linked
from checkers.runner import store
from checkers.runner.files import read_text
from checkers.runner.formal import Basis, read_signature, with_assumptions
from checkers.runner.pool import Call, Lost, Pool, extend
from checkers.runner.reports import REPORT, read_report
from checkers.runner.store import OUTLINE, Record
from checkers.status import Status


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
    try:
        names = read_signature(report) if report.formal else None
    except (Rejected, *MALFORMED) as error:
        return Replay(report, faults=(("", f"The report's statements cannot be read: {error}"),))
    faults = list(_mismatches(report, stored))
    unchecked = {id for id, _ in faults}
    steps = [step for step in report.steps if step.id not in unchecked]
    outcomes = {}
    with Pool(_Reading(report, names), jobs) as pool:
        calls = deque(Call(_replayed, (step.id, stored.records[step.id], timeout), timeout, step.id) for step in steps)
        for call, outcome in pool.run(calls):
            outcomes[call.key] = f"{outcome.reason}." if isinstance(outcome, Lost) else outcome
            if progress:
                progress(len(outcomes), len(steps))
    faults += ((s.id, outcomes[s.id]) for s in steps if isinstance(outcomes[s.id], str))
    faults += _wrong_summaries(report, folder)
    sound = [step.id for step in steps if not isinstance(outcomes[step.id], str)]
    accepted = sum(
        record.evidence is not None and record.kind != OUTLINE for id in sound for record in stored.records[id]
    )
    queries = tuple((id, query) for id in sound for query in outcomes[id])
    return Replay(report, accepted, tuple(faults), queries, tuple((id, r) for id in sound for r in stored.records[id]))


def _mismatches(report: ProofResult, stored: store.Store) -> Iterator[tuple[str, str]]:
    """Where the report and the store do not describe the same run."""
    if stored.constants != {c.name: str(c.value) for c in report.constants}:
        yield "", "The certificates were stored for other values of the constants."
    if (stored.format > 1) != bool(report.formal):
        yield "", "The report and the certificates have different formats."
    ids = {step.id for step in report.steps}
    yield from ((id, "It has certificates, but is not in the report.") for id in stored.records if id not in ids)
    for step in report.steps:
        if step.id not in stored.records:
            yield step.id, "Its certificates are missing."
        elif [record.fingerprint for record in stored.records[step.id] if record.kind != OUTLINE] != list(
            step.obligations
        ):
            yield step.id, "Its stored obligations are not those that the report lists."
        elif stored.statements[step.id] != store.statement(step):
            yield step.id, "Its claim, range, premises or status changed after its certificates were stored."
    try:
        for step, expected in zip(report.steps, with_assumptions(linked(report.steps)), strict=True):
            if step != expected:
                yield step.id, "What it rests on, is blocked by or assumes does not follow from its premises."
    except (KeyError, ValueError):
        yield "", "A step is repeated, or uses one that does not come before it."


def _wrong_summaries(report: ProofResult, folder: Path) -> Iterator[tuple[str, str]]:
    """A script may read no more than these fields, which `read_report` passes over."""
    shown = json.loads(read_text(folder / REPORT).removeprefix("\ufeff"))
    totals = {status.value: sum(step.status == status for step in report.steps) for status in Status}
    if (shown.get("passes"), shown.get("totals")) != (report.passes, totals):
        yield "", "Its totals, or whether it passes, do not follow from its steps."
    pairs = zip(shown["steps"], report.steps, strict=True)
    if any(data.get("established", step.established) != step.established for data, step in pairs):
        yield "", "Which steps are established does not follow from their statuses."
    if not report.left_out and not set(report.conclusions) <= {step.id for step in report.steps}:
        yield "", "A conclusion is none of its steps."
    headlines = () if report.left_out else Overview(report).conclusions
    if any(step.formal.get("own_names") and step.formal.get("presumed") for step in headlines):
        yield "", "A conclusion is marked as a fact from another proof, so what it assumes is not listed."


@dataclass(frozen=True)
class _Reading:
    report: ProofResult
    names: Signature | None  # None for format 1


def _replayed(reading: _Reading, id: str, records: Sequence[Record], timeout: float) -> tuple[str, ...] | str:
    """The solver queries that the step relies on, or else what is wrong with it."""
    step = reading.report.step(id)
    try:
        if reading.names is None:
            verdicts = _arithmetic_alone(step, records, timeout)
        else:
            verdicts = _from_statement(step, reading.names, reading.report, records, timeout)
        _compare(step, verdicts)
    except _Fault as fault:
        return str(fault)
    except (Rejected, *store.DAMAGE) as error:
        return f"Its certificates are damaged, or do not fit it: {error}."
    return tuple(query for verdict in verdicts for query in verdict.trace.queries)


def _from_statement(
    step: StepResult, names: Signature, report: ProofResult, records: Sequence[Record], timeout: float
) -> list[Verdict]:
    statement, values = names.statements[step.id], {c.name: c.value for c in report.constants}
    symbols = statement.names.symbols
    outline = next((read_outline(r.evidence or {}, symbols) for r in records if r.kind == OUTLINE), Outline())
    records = [record for record in records if record.kind != OUTLINE]
    if not records and step.status == Status.UNKNOWN:  # its worker was lost, and it claims nothing
        return []
    derivation = derive(statement, outline, values)
    further = (
        {
            o.fingerprint: o
            for o in (derivation.absurdity(), challenge(statement, values), *derivation.presumptions.values())
            if o
        }
        if len(records) > len(derivation.obligations)
        else {}
    )
    obligations = [
        *derivation.obligations,
        *(further.get(r.fingerprint) for r in records[len(derivation.obligations) :]),
    ]
    if [o and o.fingerprint for o in obligations] != [record.fingerprint for record in records]:
        raise _Fault("Its certificates are not for the statement and the definitions that the report shows.")
    verdicts = [_judged(o, record, symbols, timeout) for o, record in zip(obligations, records, strict=True) if o]
    if list(map(Record.of, verdicts)) != records:
        raise _Fault("A stored goal has been altered.")
    basis = Basis.of(conclude(derivation, verdicts))
    if [link.formula.text for link in step.links] != list(map(str, statement_links(statement, outline))):
        raise _Fault("Its links are not those of its claim.")
    if step.status.passes and statement.kind not in (
        [step.status.value] if step.status.trusted else ["claim", "definition"]
    ):
        raise _Fault(f"The report says {step.status}, but the step is of the kind {statement.kind}.")
    shown = (step.axioms, *(tuple(step.formal.get(name, ())) for name in ("assumed", "presumed")))
    replaced = tuple(map(tuple, step.formal.get("replaced_in", ())))
    if (*shown, replaced) != (basis.axioms, basis.assumed, basis.presumed, basis.replaced):
        raise _Fault("The report does not list the axioms that its proof uses, or what that assumes.")
    if missing := basis.steps - _beneath(step, report):
        raise _Fault(f"Its proof uses {', '.join(sorted(missing))}, which the report does not say.")
    return verdicts


def _beneath(step: StepResult, report: ProofResult) -> set[str]:
    found = set(step.uses)
    for earlier in reversed(report.steps):
        found.update(earlier.uses if earlier.id in found else ())
    return found


def _arithmetic_alone(step: StepResult, records: Sequence[Record], timeout: float) -> list[Verdict]:
    for record in records:
        if record.obligation().fingerprint != record.fingerprint:
            raise _Fault(f"The goal of obligation {record.fingerprint} has been altered.")
    # Only a definition is proved without a goal for each link.
    links = sum(record.kind == Kind.LINK for record in records)
    if step.status.proved and not step.id.startswith("define-") and links != max(1, len(step.links)):
        raise _Fault(f"The report says {step.status}, but a link has no obligation.")
    return [_judged(record.obligation(), record, None, timeout) for record in records]


def _judged(obligation: Obligation, record: Record, symbols: Symbols, timeout: float) -> Verdict:
    extend(timeout)
    verdict = judge(obligation, None if record.evidence is None else record.read(symbols))
    if record.evidence and not verdict.evidence:
        raise _Fault(f"The kernel rejects the certificate of obligation {record.fingerprint}: {verdict.reason}.")
    return verdict


def _compare(step: StepResult, verdicts: Sequence[Verdict]) -> None:
    status, has_links = combine(verdicts), any(v.obligation.kind == Kind.LINK for v in verdicts)
    # Instances, which no certificate records, decide a cited or tested step whose obligations pass.
    rests_on_trial = status.proved and (step.status.trusted or not (step.status.proved or has_links))
    if status != step.status and not rests_on_trial:
        raise _Fault(f"The report says {step.status}, but the certificates show {status}.")
    for position, link in enumerate(step.links):
        own = [v for v in verdicts if v.obligation.link in (None, position)]
        is_shown = combine(own).proved and (step.status.proved or any(v.obligation.kind == Kind.LINK for v in own))
        if link.status.proved and step.formal and not is_shown:
            raise _Fault(f"The report says that {link.formula.text} is proved, but the certificates do not.")
        is_verdict = link.status.trusted or link.status in (Status.REFUTED, Status.UNDEFINED)
        if is_verdict and step.formal.get("kind") in ("claim", "definition") and link.status != combine(own):
            raise _Fault(f"The report says that {link.formula.text} is {link.status}, but the certificates do not.")
    if not step.warnings and any(v.obligation.kind == Kind.EMPTY and v.evidence is None for v in verdicts):
        raise _Fault("The point that satisfies its hypotheses is missing.")
