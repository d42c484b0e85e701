"""A document as sentences, each with its formulas and references, inside nested blocks."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["document", "chapter", "section", "statement", "assumption", "definition", "proof", "aside"]


@dataclass(frozen=True)
class Notice:
    """A warning about a place in the source."""

    file: str
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.file}{f':{self.line}' * bool(self.line)}: warning: {self.message}."


@dataclass(frozen=True)
class Reference:
    label: str
    is_citation: bool = False


@dataclass(frozen=True)
class Directive:
    """A comment that starts with `proofsteps:`."""

    text: str
    file: str
    line: int


@dataclass(frozen=True, eq=False)
class Formula:
    """Mathematics, inline or displayed. `latex` is its body with macros expanded; `source` has its lines as typed."""

    latex: str
    file: str
    line: int
    end_line: int
    environment: str = ""  # Empty for inline mathematics.
    labels: tuple[str, ...] = ()
    source: str = ""
    error: str = ""


Part = str | Formula | Reference | Directive


@dataclass(eq=False)
class Block:
    """A section or an environment. `name` is what the paper calls it, such as "Lemma"."""

    kind: Kind
    name: str = ""
    parent: Block | None = None
    title: list[Part] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    level: int = 0  # Of a chapter or section: deeper ones have larger levels.
    proves: Block | None = None

    @property
    def is_in_proof(self) -> bool:
        return any(block.kind == "proof" or block.proves for block in self.outward())

    def outward(self) -> Iterator[Block]:
        """This block and those around it."""
        block: Block | None = self
        while block:
            yield block
            block = block.parent


@dataclass(eq=False)
class Sentence:
    block: Block
    paragraph: int
    is_item: bool = False  # It starts an item of a list.
    parts: list[Part] = field(default_factory=list)

    @property
    def formulas(self) -> list[Formula]:
        return [part for part in self.parts if isinstance(part, Formula)]


@dataclass
class Document:
    main: str
    title: list[Part] = field(default_factory=list)
    sentences: list[Sentence] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)
    expand: Callable[[str], str] = str  # Expands the macros of the document in further LaTeX.

    @property
    def formulas(self) -> list[Formula]:
        return [formula for sentence in self.sentences for formula in sentence.formulas]

    @property
    def displays(self) -> list[Formula]:
        return [formula for formula in self.formulas if formula.environment]

    @property
    def statements(self) -> list[Block]:
        return [block for block in self.blocks if block.kind == "statement"]

    @property
    def prose(self) -> str:
        """The text, with each formula between dollar signs."""
        parts = (part for sentence in self.sentences for part in (*sentence.parts, " "))
        return "".join(p if isinstance(p, str) else f"${p.latex}$" if isinstance(p, Formula) else "" for p in parts)
