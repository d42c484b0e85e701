"""How far each constant can move alone, and the file that keeps the answer for the report."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from hashlib import sha256
from pathlib import Path
from typing import Any

from checkers.constants.ends import End, Question, ends
from checkers.results import ProofResult, Slack
from checkers.runner.checker import Checker, Progress, Values
from checkers.runner.files import write
from checkers.runner.store import DAMAGE
from checkers.status import Status

FORMAT = 1
FILE_NAME = "slack.json"

Range = tuple[End, End]


def slack(checker: Checker, values: Values, names: Sequence[str], progress: Progress) -> dict[str, Range]:
    """The lower and upper end for each constant named. The proof must pass at `values`."""
    ids = list(checker.proof.steps)
    found = ends(checker, [Question(name, side, values, ids) for name in names for side in (-1, 1)], progress)
    return {name: (found[2 * i], found[2 * i + 1]) for i, name in enumerate(names)}


def nearest_working(checker: Checker, name: str, values: Values, good: Fraction, ids: Sequence[str]) -> Fraction | None:
    """The value nearest the constant's own, on the way to `good`, at which these steps pass. None if `good` fails."""
    start = {**values, name: good}
    if good == values[name] or not all(f.status.passes for _, _, f in checker.findings((id, start) for id in ids)):
        return None
    return ends(checker, [Question(name, 1 if good < values[name] else -1, start, ids, values[name])])[0].value


def as_json(found: Range) -> dict[str, str | None]:
    entry: dict[str, str | None] = {}
    for side, end in zip(("low", "high"), found, strict=True):
        limit = end.limit
        entry |= {
            side: str(end.value) if limit else None,
            f"{side}_step": limit.step if limit else None,
            f"{side}_status": limit.status.value if limit else None,
            f"{side}_fails_at": str(limit.value) if limit else None,
            f"{side}_passes_at": str(end.value),
        }
    return entry


def store_slack(folder: Path, result: ProofResult, found: Mapping[str, Range]) -> None:
    """Add to what is stored for the same proof and constants, or else replace it."""
    entries = _stored(folder, result) | {name: as_json(ends) for name, ends in found.items()}
    ordered = {c.name: entries[c.name] for c in result.constants if c.name in entries}
    data = {"format": FORMAT, "proof": _digest(result), "slack": ordered}
    write(folder / FILE_NAME, json.dumps(data, indent=1) + "\n")


def stored_slack(folder: Path, result: ProofResult) -> dict[str, Slack]:
    """Nothing if the file is absent or damaged, or was made for another proof or other constants."""
    return {name: _read(entry) for name, entry in _stored(folder, result).items()} if result.passes else {}


def _stored(folder: Path, result: ProofResult) -> dict[str, Any]:
    with suppress(OSError, *DAMAGE):
        data = json.loads((folder / FILE_NAME).read_text(encoding="utf-8-sig"))
        if (data["format"], data["proof"]) == (FORMAT, _digest(result)):
            return {name: entry for name, entry in data["slack"].items() if _read(entry)}
    return {}


def _read(entry: Mapping[str, Any]) -> Slack:
    low, high = (None if entry[side] is None else Fraction(entry[side]) for side in ("low", "high"))
    below, above = (Status(entry[f"{side}_status"]) if entry[side] else None for side in ("low", "high"))
    return Slack(low, high, str(entry["low_step"] or ""), str(entry["high_step"] or ""), below, above)


def _digest(result: ProofResult) -> str:
    """Of what the proof says, and not of how it was checked or how the library proves its facts."""
    uses = {s.id: s.uses for s in result.steps if not s.formal.get("own_names")}
    named = set(uses).union(*uses.values())
    meaning = [
        [(c.name, str(c.value)) for c in result.constants],
        [(d.statement.text, [g.text for g in d.given]) for d in result.definitions],
        [
            (s.id, s.statement.text, [g.text for g in s.given], s.integers, uses.get(s.id, ()), s.constants)
            for s in result.steps
            if s.id in named
        ],
    ]
    return sha256(json.dumps(meaning).encode()).hexdigest()[:20]
