"""The one way in which a scan asks the prover, and remembers what it said."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import Any, NamedTuple

from checkers.language.errors import InputError
from checkers.runner.claims import read_claim
from checkers.runner.examine import Job, examine, with_grace
from checkers.runner.pool import extend
from checkers.runner.store import Record
from checkers.status import Status


class Effort(NamedTuple):
    """`share` is of the work that `prove` gives to a claim. Most questions are only after a proof."""

    share: float
    seeks_witness: bool = False

    def covers(self, other: "Effort") -> bool:
        return self.share >= other.share and self.seeks_witness >= other.seeks_witness


GLANCE, EFFORT, PERSISTENCE, SCRUTINY = Effort(0.02), Effort(0.12), Effort(0.5), Effort(0.3, seeks_witness=True)


@dataclass(frozen=True)
class Question:
    claim: str
    given: tuple[str, ...]
    sorts: tuple[tuple[str, str], ...]
    effort: Effort = EFFORT

    @property
    def key(self) -> str:
        return sha256(repr(self).encode(errors="replace")).hexdigest()[:24]


@dataclass(frozen=True)
class Answer:
    """`is_fresh` says that the kernel gave it in this run. Any other only steers the search."""

    status: Status = Status.UNKNOWN
    is_consistent: bool = False  # The hypotheses were shown to hold together.
    witness: Mapping[str, str] = field(default_factory=dict)
    sides: tuple[str, str] | None = None
    records: tuple[Record, ...] = ()
    is_fresh: bool = False

    @property
    def holds(self) -> bool:
        return self.status.proved and self.is_consistent

    @property
    def is_settled(self) -> bool:
        return self.status != Status.UNKNOWN and (self.is_consistent or not self.status.proved)

    def to_json(self) -> list[Any]:
        return [self.status, self.is_consistent, dict(self.witness), [vars(record) for record in self.records]]

    @staticmethod
    def from_json(data: list[Any]) -> "Answer":
        status, is_consistent, witness, records = data
        witness = {str(name): str(value) for name, value in witness.items()}
        return Answer(Status(status), bool(is_consistent), witness, None, tuple(Record(**r) for r in records))


class Stale(Exception):
    """A stored answer did not survive the kernel, so what was concluded from it must be worked out again."""


@dataclass(frozen=True)
class Asking:
    """A note that outlives a worker: the question that it is on, and the answer to the one before."""

    key: str
    answered: tuple[str, Answer] | None


class Oracle:
    """`answers` ends up with all that was asked, and keeps the evidence only of what a finding rests on."""

    def __init__(self, stored: Mapping[str, Answer], seconds: float) -> None:
        self.answers: dict[str, Answer] = {}
        self._stored, self._seconds = stored, seconds
        self._confirmed: set[str] = set()
        self._unsent: tuple[str, Answer] | None = None

    def ask(self, question: Question) -> Answer:
        key = question.key
        if key not in self.answers:
            self.answers[key] = self._stored.get(key) or self._examine(question, ())
        return self.answers[key]

    def confirm(self, question: Question) -> Answer:
        """The kernel's own answer, from the stored evidence if that holds up. Raises Stale if it differs."""
        before = self.ask(question)
        self._confirmed.add(question.key)
        if not before.is_fresh:
            now = self.answers[question.key] = self._examine(question, before.records)
            if (now.holds, now.status == Status.REFUTED) != (before.holds, before.status == Status.REFUTED):
                raise Stale
        return self.answers[question.key]

    def kept(self) -> dict[str, Answer]:
        return {k: a if k in self._confirmed else replace(a, records=()) for k, a in self.answers.items()}

    def _examine(self, question: Question, records: tuple[Record, ...]) -> Answer:
        extend(with_grace(self._seconds), Asking(question.key, self._unsent))
        share, seeks_witness = question.effort
        job = Job({}, self._seconds, records, is_shared=True, effort=share, is_hasty=not seeks_witness)
        try:
            finding = examine(read_claim(question.claim, question.given, dict(question.sorts)), job, {})
        except InputError:
            return Answer(is_fresh=True)
        witness, sides = (finding.failure.witness, finding.failure.sides) if finding.failure else (None, None)
        answer = Answer(finding.status, not finding.warnings, witness or {}, sides, finding.records, is_fresh=True)
        self._unsent = question.key, answer
        return answer
