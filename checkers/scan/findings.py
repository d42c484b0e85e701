"""What a scan found, as frozen data."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from checkers.tex.structure import Document, Formula, Notice

FORMAT = 1


class Outcome(StrEnum):
    SUSPECT = "suspect"
    HOLDS = "holds"
    CONDITIONAL = "conditional"
    ASSUMED = "assumed"
    UNCHECKED = "unchecked"
    UNREAD = "unread"


MEANINGS = {
    Outcome.SUSPECT: "false at a point that meets every hypothesis found",
    Outcome.HOLDS: "proved, as it was read, from the hypotheses and formulas shown",
    Outcome.CONDITIONAL: "proved, given simple conditions that were not found in the text",
    Outcome.ASSUMED: "a definition or an assumption",
    Outcome.UNCHECKED: "neither proved nor found false, which is no fault of the paper",
    Outcome.UNREAD: "in notation that could not be read",
}


@dataclass(frozen=True)
class Given:
    """A hypothesis or an earlier formula. `number` is its place among the document's relations."""

    claim: str
    latex: str
    file: str
    line: int
    number: int
    label: str = ""
    rests_on: tuple[int, ...] = ()  # The numbers of the claimed relations that it is, or that it joins.

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


@dataclass(frozen=True)
class LinkFinding:
    latex: str
    reading: str | None
    outcome: Outcome
    reason: str = ""
    given: tuple[Given, ...] = ()
    provided: tuple[str, ...] = ()
    witness: Mapping[str, str] | None = None
    sides: tuple[str, str] | None = None  # Rounded, at the witness.
    repair: str = ""
    hint: str = ""  # A comment that may let the link be checked.
    rests_on: tuple[tuple[Given, Outcome], ...] = ()  # Formulas beneath it that are not established.
    sorts: Mapping[str, str] = field(default_factory=dict)
    opaque: Mapping[str, str] = field(default_factory=dict)  # The LaTeX that each such name stands for.
    laws: tuple[str, ...] = ()  # What is plain about those, as that a norm is not negative.
    number: int = 0  # Its place among the document's relations.
    span: tuple[int, int] | None = None  # Of its relation sign, in the LaTeX of the display.

    @property
    def integers(self) -> list[str]:
        """The names that are read as integers, such as the end of a sum, though no hypothesis says so."""
        said = {*self.provided, *(given.claim for given in self.given)}
        return [name for name, sort in self.sorts.items() if sort == "int" and f"{name} == floor({name})" not in said]

    @property
    def uses(self) -> list[str]:
        return list(dict.fromkeys(given.label for given in self.given if given.label))


@dataclass(frozen=True)
class DisplayFinding:
    formula: Formula
    links: tuple[LinkFinding, ...]


@dataclass(frozen=True)
class Scan:
    document: Document
    displays: tuple[DisplayFinding, ...]
    warnings: tuple[Notice, ...]

    @property
    def totals(self) -> dict[Outcome, int]:
        counts = Counter(link.outcome for display in self.displays for link in display.links)
        return {outcome: counts[outcome] for outcome in Outcome}

    def having(self, outcome: Outcome) -> Iterator[tuple[DisplayFinding, int, LinkFinding]]:
        """The links with this outcome, each with its display and its number there, from 1."""
        for display in self.displays:
            yield from ((display, i, link) for i, link in enumerate(display.links, 1) if link.outcome == outcome)

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "totals": self.totals,
            "warnings": [vars(warning) for warning in self.warnings],
            "displays": [_display_json(display) for display in self.displays],
        }


def _display_json(display: DisplayFinding) -> dict[str, Any]:
    formula = display.formula
    place = {"file": formula.file, "line": formula.line, "end_line": formula.end_line, "labels": list(formula.labels)}
    return place | {"links": [_link_json(link) for link in display.links]}


def _link_json(link: LinkFinding) -> dict[str, Any]:
    def given_json(given: Given) -> dict[str, Any]:
        return {"claim": given.claim, "file": given.file, "line": given.line}

    return {
        "latex": link.latex,
        "reading": link.reading,
        "outcome": link.outcome,
        "given": [given_json(given) for given in link.given],
        "uses": link.uses,
        "provided": list(link.provided),
        "witness": link.witness and dict(link.witness),
        "reason": link.reason,
        "sides": link.sides and list(link.sides),
        "repair": link.repair,
        "hint": link.hint,
        "rests_on": [given_json(given) | {"outcome": outcome} for given, outcome in link.rests_on],
        "vars": dict(link.sorts),
        "opaque": dict(link.opaque),
        "laws": list(link.laws),
    }
