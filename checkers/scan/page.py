"""The findings as one page that follows the paper, and needs no other file and no network."""

from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from markupsafe import Markup, escape

from checkers.report.templating import asset, fill, trusted_text
from checkers.scan import terminal
from checkers.scan.findings import MEANINGS, DisplayFinding, Outcome, Scan
from checkers.scan.typesetting import inline, marked, wrapping
from checkers.tex.structure import Block, Formula, Part, Reference, Sentence

SIGNS = {Outcome.SUSPECT: "✗", Outcome.HOLDS: "✓", Outcome.CONDITIONAL: "(✓)", Outcome.UNCHECKED: "?"}


@dataclass
class Passage:
    """A run of text and displays from one block. A section's first passage carries its heading."""

    block: Block
    is_first: bool
    items: list[Markup | DisplayFinding] = field(default_factory=list)


def render(scan: Scan) -> str:
    page = fill(
        "scan.html",
        scan=scan,
        title=_text(scan.document.title) or escape(scan.document.main),
        passages=list(_passages(scan)),
        suspects=list(scan.having(Outcome.SUSPECT)),
        anchors={display.formula: f"display-{i}" for i, display in enumerate(scan.displays, 1)},
        outcomes=MEANINGS,
        signs=SIGNS,
        words=terminal,
        text=_text,
        inline=inline,
        wrapping=wrapping,
        marked=marked,
        style=trusted_text("shared.css") + trusted_text("page.css") + trusted_text("scan.css"),
        font=b64encode(asset("math.woff2")).decode(),
    )
    return page + "\n"


def _passages(scan: Scan) -> Iterator[Passage]:
    """Headings, results with their proofs, and each other paragraph that has a display or gives a hypothesis."""
    displays: dict[Part, DisplayFinding] = {display.formula: display for display in scan.displays}
    cited = {(given.file, given.line) for display in scan.displays for link in display.links for given in link.given}
    seen: set[Block] = set()

    def is_shown(sentence: Sentence) -> bool:
        is_result = sentence.block.kind in ("statement", "assumption", "definition", "proof")
        return is_result or any(f.environment or (f.file, f.line) in cited for f in sentence.formulas)

    for block, sentences in groupby(scan.document.sentences, lambda sentence: sentence.block):
        paragraphs = _paragraphs(sentences)
        items: list[Markup | DisplayFinding] = []
        for paragraph in (p for p in paragraphs if any(map(is_shown, p))):
            parts = (part for sentence in paragraph for part in sentence.parts)
            for display, run in groupby(parts, displays.get):
                items += filter(None, [display or _text(list(run))])
        if items:
            yield from (Passage(b, True) for b in reversed(list(block.outward())[1:]) if b not in seen and b.level)
            yield Passage(block, block not in seen, items)
            seen.update(block.outward())


def _paragraphs(sentences: Iterable[Sentence]) -> list[list[Sentence]]:
    return [list(run) for _, run in groupby(sentences, lambda sentence: sentence.paragraph)]


def _text(parts: Sequence[Part]) -> Markup:
    def shown(part: Part) -> Markup:
        if isinstance(part, str):
            return escape(part.replace("---", "—").replace("--", "–").replace("``", "“").replace("''", "”"))
        if isinstance(part, Reference):
            return Markup('<span class="id">[{}]</span>').format(part.label)
        return inline(part.latex) if isinstance(part, Formula) else Markup()

    return Markup(Markup().join(map(shown, parts)).strip())
