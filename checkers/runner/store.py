"""The certificates beside a report: gzipped JSON that holds each step's goals and the evidence on them."""

import gzip
import json
import zlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from checkers.encoding import Symbols, certificate_data, evidence_data, outline_data, read_evidence
from checkers.kernel.certificate import Goal, is_core
from checkers.kernel.derivation import Outline
from checkers.kernel.obligations import Kind, Obligation
from checkers.kernel.verdict import Evidence, Verdict, routed
from checkers.results import ProofResult, StepResult

FORMAT = 2  # format 1 has no outlines or routes, and its fingerprints are those of the arithmetic goals
OUTLINE = "outline"  # the kind of the record that holds a step's outline
FILE_NAME = "certificates.json.gz"
# What reading well-formed JSON of the wrong shape can raise.
DAMAGE = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)


@dataclass(frozen=True)
class Record:
    """An obligation and the evidence on it, still as JSON data. Nothing in it is believed."""

    fingerprint: str
    kind: str
    goal: list[str]  # what the route leaves, if that is arithmetic
    literal: list[str] | bool  # True if it is the goal, False if there is none
    evidence: dict[str, Any] | None
    route: list[dict[str, Any]] = field(default_factory=list)

    @staticmethod
    def of(verdict: Verdict) -> "Record":
        obligation, evidence = verdict.obligation, verdict.evidence
        route = evidence.route if evidence else ()
        goal, literal = routed(obligation, route)[0], obligation.literal
        written = literal.to_json() if literal and literal != goal else literal is not None
        is_arithmetic = all(map(is_core, goal.terms))
        found = evidence_data(replace(evidence, route=())) if evidence else None
        steps = [certificate_data(step) for step in route]
        return Record(
            obligation.fingerprint, obligation.kind.value, goal.to_json() * is_arithmetic, written, found, steps
        )

    @staticmethod
    def of_outline(outline: Outline, loose: Sequence[str] = ()) -> list["Record"]:
        data = {**outline_data(outline), **({"loose": list(loose)} if loose else {})}
        return [Record("", OUTLINE, [], False, data)] if loose or outline != Outline() else []

    @property
    def loose(self) -> list[str]:
        """For an outline, the bare premises that did not apply as they are written."""
        found = self.evidence.get("loose") if self.kind == OUTLINE and isinstance(self.evidence, dict) else None
        return list(map(str, found)) if isinstance(found, list) else []

    def read(self, symbols: Symbols) -> Evidence:
        return read_evidence({**(self.evidence or {}), "route": self.route}, symbols)

    def obligation(self) -> Obligation:
        goal = Goal.from_json(self.goal)
        literal = (goal if self.literal else None) if isinstance(self.literal, bool) else Goal.from_json(self.literal)
        return Obligation(Kind(self.kind), goal, literal)


Records = Mapping[str, Sequence[Record]]  # by step


@dataclass(frozen=True)
class Store:
    constants: Mapping[str, str]
    statements: Mapping[str, list[Any]]
    records: Records
    format: int


def statement(step: StepResult) -> list[Any]:
    """What the report said of the step when its certificates were stored."""
    statuses = [step.status.value, *(link.status.value for link in step.links)]
    return [step.statement.text, [g.text for g in step.given], list(step.integers), list(step.uses), statuses]


def render(result: ProofResult, records: Records) -> bytes:
    steps = {s.id: {"statement": statement(s), "obligations": [vars(r) for r in records[s.id]]} for s in result.steps}
    data = {"format": FORMAT, "constants": {c.name: str(c.value) for c in result.constants}, "steps": steps}
    return gzip.compress(json.dumps(data, separators=(",", ":")).encode(), compresslevel=6, mtime=0)


def load(folder: Path) -> Store:
    """Raises ValueError, naming the cause."""
    path = folder / FILE_NAME
    try:
        data = json.loads(gzip.decompress(path.read_bytes()))
        if (found := data["format"]) in (1, FORMAT):
            steps = data["steps"].items()
            records = {id: [Record(**record) for record in step["obligations"]] for id, step in steps}
            return Store(data["constants"], {id: step["statement"] for id, step in steps}, records, found)
    except FileNotFoundError:
        raise ValueError(f"{path} is missing.") from None
    except (*DAMAGE, OSError, EOFError, zlib.error) as error:
        raise ValueError(f"{path} is damaged: {error}.") from None
    raise ValueError(f"{path} has format {found}, but this version of proofsteps reads only formats 1 and {FORMAT}.")


def cached(*folders: Path) -> Records:
    """The records in the first of the folders that has any. They only save time, so damage is passed over."""
    for folder in folders:
        with suppress(ValueError):
            return load(folder).records
    return {}
