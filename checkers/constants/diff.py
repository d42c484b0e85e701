"""What a run means that a stored report did not.

How a step was proved is not meaning: discharged or verified, methods, witnesses, line numbers, fingerprints and
unneeded premises can all change with the solver, and are passed over.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from fractions import Fraction
from itertools import zip_longest

from checkers.constants.slack import nearest_working
from checkers.report.overview import label, listed, number
from checkers.results import (
    IS_RANDOM,
    LEMMA_PREFIX,
    NOT_BUILT_IN,
    OTHER_LETTERS,
    READS_ONLY,
    DefinitionResult,
    ProofResult,
    StepResult,
    Table,
)
from checkers.runner.checker import Checker
from checkers.runner.paper_changes import changed_displays
from checkers.status import Status

MAX_REMEDIES = 3


class Kind(StrEnum):
    """Causes come before their effects."""

    CONSTANT = "constant"
    DEFINITION = "definition"
    SOURCE = "source"
    BROKE = "broke"
    CLAIM = "claim"
    RANGE = "range"
    PREMISES = "premises"
    VANISHED = "vanished"
    ADDED = "added"
    STATUS = "status"
    HEALED = "healed"
    BLOCKED = "blocked"
    UNBLOCKED = "unblocked"
    TRUST = "trust base"
    TABLE = "table"
    WORDING = "wording"


@dataclass(frozen=True)
class Change:
    kind: Kind
    subject: str  # the id of a step, or the name of a constant, definition or table
    text: str


@dataclass(frozen=True)
class Remedy:
    """The value nearest a changed constant's own at which the steps that it broke pass."""

    constant: str
    value: Fraction
    steps: tuple[StepResult, ...]


def remedies(checker: Checker, stored: ProofResult | None, current: ProofResult) -> list[Remedy]:
    """Each moves one constant back towards its stored value or, without one, its declared value."""
    values = {c.name: c.value for c in current.constants}
    before = {c.name: c.declared for c in current.constants}
    failed_before = set()
    if stored is not None:
        before |= {c.name: c.value for c in stored.constants if c.value != values.get(c.name)}
        failed_before = {step.id for step in stored.steps if not step.status.passes}
    broken = [step for step in current.steps if not step.status.passes and step.id not in failed_before]
    suspects = {name: [s for s in broken if name in s.constants] for name in values if values[name] != before[name]}
    # Closing in on a limit that is only an `unknown` would take a full search at every try.
    decided = [name for name, steps in suspects.items() if any(s.status != Status.UNKNOWN for s in steps)]
    found = []
    for name in sorted(decided, key=lambda name: -len(suspects[name]))[:MAX_REMEDIES]:
        value = nearest_working(checker, name, values, before[name], [step.id for step in suspects[name]])
        if value is not None:
            found.append(Remedy(name, value, tuple(suspects[name])))
    return found


def compare(stored: ProofResult, current: ProofResult, is_partial: bool = False) -> list[Change]:
    """The differences, root causes first. A partial run says nothing about the steps that it left out."""
    stored, current = _without_library_proofs(stored, current)
    changes = [*_constants(stored, current), *_definitions(stored, current), *_steps(stored, current)]
    changes += (Change(Kind.SOURCE, *change) for change in changed_displays(stored, current))
    if not is_partial:
        ids = {step.id for step in current.steps}
        changes += (Change(Kind.VANISHED, s.id, label(s)) for s in stored.steps if s.id not in ids)
        changes += _worded("the proof", "the proof", stored, current, ("title", "source", "labels", "conclusions"))
    order = list(Kind)
    return sorted(changes, key=lambda change: order.index(change.kind))


def _without_library_proofs(stored: ProofResult, current: ProofResult) -> tuple[ProofResult, ProofResult]:
    """How the library proves a fact is not the author's meaning, nor that it now proves one that it once cited."""
    proved = {s.id: s for s in current.steps if s.formal.get("own_names") and s.status.proved and not s.blocked_by}
    passed = {s.id for s in stored.steps if s.status.passes} & proved.keys()

    def plain(step: StepResult) -> StepResult:
        if step.id in passed:
            return replace(step, status=proved[step.id].status, uses=(), notes=(), rests_on=())
        return replace(step, rests_on=tuple(id for id in step.rests_on if id not in passed))

    def kept(result: ProofResult) -> ProofResult:
        used = {id for s in result.steps if not s.formal.get("own_names") for id in (*s.uses, *s.blocked_by)}
        hidden = (
            s for s in result.steps if s.id.startswith(LEMMA_PREFIX) and s.formal.get("own_names") and s.established
        )
        ids = {s.id for s in hidden} - used
        return replace(result, steps=tuple(plain(step) for step in result.steps if step.id not in ids))

    return kept(stored), kept(current)


def compare_tables(stored: Sequence[Table], current: Sequence[Table]) -> Iterator[Change]:
    old, new = ({table.name: table.rows for table in tables} for tables in (stored, current))
    for name in old | new:
        if name not in old or name not in new:
            yield Change(Kind.TABLE, name, f"{name} {'is new' if name in new else 'is gone'}")
        elif rows := [str(i) for i, (a, b) in enumerate(zip_longest(old[name], new[name]), 1) if a != b]:
            yield Change(Kind.TABLE, name, f"{name} differs in row {', '.join(rows)}")


def _constants(stored: ProofResult, current: ProofResult) -> Iterator[Change]:
    old, new = ({c.name: number(c.value) for c in result.constants} for result in (stored, current))
    for name in old | new:
        if old.get(name) != new.get(name):
            yield Change(Kind.CONSTANT, name, f"{name}: {old.get(name, 'absent')} -> {new.get(name, 'absent')}")


def _definitions(stored: ProofResult, current: ProofResult) -> Iterator[Change]:
    old, new = ({d.id: d for d in result.definitions} for result in (stored, current))
    for name in old | new:
        before, after = (_defined(side.get(name)) for side in (old, new))
        if before != after:
            yield Change(Kind.DEFINITION, name, f"{name}: {before} -> {after}")
        else:
            yield from _worded(name, name, old[name], new[name], ("refs", "title", "notes"))


def _defined(definition: DefinitionResult | None) -> str:
    if definition is None:
        return "absent"
    domain = " and ".join(sorted(g.text for g in definition.given))
    return f"{definition.statement.text} {definition.description}".rstrip() + (f" where {domain}" if domain else "")


def _steps(stored: ProofResult, current: ProofResult) -> Iterator[Change]:
    old, new = ({step.id: step for step in result.steps} for result in (stored, current))
    # A failure with nothing failing beneath it comes before those that may only follow from it.
    for step in sorted(current.steps, key=lambda step: bool(step.blocked_by)):
        if step.id not in old:
            yield Change(Kind.ADDED, step.id, f"{label(step)}: {step.status}")
        else:
            yield from _step(old[step.id], step)
    kept = [(old[step.id], step) for step in current.steps if step.id in old]
    for before, step in kept:
        if not (step.is_result or step.id in current.conclusions or step is current.steps[-1]):
            continue
        if step.status.passes and set(step.blocked_by) - set(before.blocked_by):
            yield Change(Kind.BLOCKED, step.id, f"{label(step)}, by {listed([new[id] for id in step.blocked_by])}")
        elif before.status.passes and before.blocked_by and step.established:
            yield Change(Kind.UNBLOCKED, step.id, label(step))
        if before.formal and (assumed := [text for text in step.assumes if text not in before.assumes]):
            yield Change(Kind.TRUST, step.id, f"{label(step)} now also assumes that {' and '.join(assumed)}")
        if more := [new[id] for id in step.rests_on if id not in before.rests_on]:
            yield Change(Kind.TRUST, step.id, f"{label(step)} now also rests on {listed(more)}")
        if fewer := [old[id] for id in before.rests_on if id in old and id not in (*step.rests_on, *step.blocked_by)]:
            yield Change(Kind.TRUST, step.id, f"{label(step)} no longer rests on {listed(fewer)}")


def _step(before: StepResult, step: StepResult) -> Iterator[Change]:
    name = label(step)
    if before.status != step.status and not (before.status.proved and step.status.proved):
        is_same_side = before.status.passes == step.status.passes
        kind = Kind.STATUS if is_same_side else Kind.HEALED if step.status.passes else Kind.BROKE
        yield Change(kind, step.id, f"{name}: {before.status} -> {step.status}")
    if before.statement.text != step.statement.text:
        yield Change(Kind.CLAIM, step.id, f"{name}: {before.statement.text} -> {step.statement.text}")
    if _range(before) != _range(step):
        yield Change(Kind.RANGE, step.id, f"{name}: {_range(before)} -> {_range(step)}")
    if before.formal and before.almost_surely != step.almost_surely and step.almost_surely:
        yield Change(Kind.CLAIM, step.id, f"{name} now holds only almost surely")
    more = [f"now uses {id}" for id in step.uses if id not in before.uses]
    fewer = [f"no longer uses {id}" for id in before.uses if id not in step.uses]
    if more or fewer:
        yield Change(Kind.PREMISES, step.id, f"{name} {', '.join(more + fewer)}")
    yield from _worded(step.id, name, before, step, ("refs", "title", "notes", "source", "is_result"))


def _range(step: StepResult) -> str:
    parts = [*sorted(g.text for g in step.given), *(f"{name} an integer" for name in step.integers)]
    return ", ".join(parts) or "all values"


def _written(item: object, field: str) -> object:
    """The notes that the engine adds are not the author's wording, and older reports lack them."""
    value = getattr(item, field)
    return (
        [n for n in value if not n.endswith(NOT_BUILT_IN) and not n.startswith((READS_ONLY, IS_RANDOM, OTHER_LETTERS))]
        if field == "notes"
        else value
    )


def _worded(subject: str, name: str, before: object, after: object, fields: Sequence[str]) -> Iterator[Change]:
    if changed := [field for field in fields if _written(before, field) != _written(after, field)]:
        yield Change(Kind.WORDING, subject, f"{name}: {', '.join(changed)} changed")
