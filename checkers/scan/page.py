"""The findings as one page that follows the paper, and needs no other file and no network."""

import re
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from markupsafe import Markup, escape

from checkers.report.mathml import as_written
from checkers.report.templating import asset, fill, trusted_text
from checkers.scan import terminal
from checkers.scan.findings import MEANINGS, DisplayFinding, Outcome, Scan
from checkers.tex.structure import Block, Formula, Part, Reference, Sentence

SIGNS = {Outcome.SUSPECT: "✗", Outcome.HOLDS: "✓", Outcome.CONDITIONAL: "(✓)", Outcome.UNCHECKED: "?"}
_UNSEEN = re.compile(
    r"\\(?:label|tag\*?|[vh]space\*?|numberthis) ?\{(?:[^{}]|\{[^{}]*\})*\}"
    r"|\\(?:nonumber|notag|qedhere|allowdisplaybreaks|displaybreak|numberthis|nolimits|allowbreak)(?![a-zA-Z])"
)
_REFERENCE = re.compile(r"\\(?:\w*ref|cite\w*) ?(?:\[[^\]]*\])?\{([^{}]*)\}")
_RENAMED = {"split": "aligned", "intertext": "text", "mbox": "text", "mathds": "mathbb", "mathbbm": "mathbb"}
_MARK = re.compile(r"<mtext>§(\d+)§</mtext>")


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
        inline=_inline,
        marked=_marked,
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
        return _inline(part.latex) if isinstance(part, Formula) else Markup()

    return Markup(Markup().join(map(shown, parts)).strip())


def _plain(latex: str) -> str:
    """Without what only LaTeX's page layout needs."""
    latex = _REFERENCE.sub(
        lambda match: rf"\text{{[{re.sub(r'[^A-Za-z0-9:.,-]', '-', match[1])}]}}", _UNSEEN.sub("", latex)
    )
    return re.sub(
        rf"(?:(?<=\\)|(?<=\\begin\{{)|(?<=\\end\{{))({'|'.join(_RENAMED)})\b", lambda m: _RENAMED[m[1]], latex
    )


def _inline(latex: str) -> Markup:
    return as_written(_plain(re.sub(r"&|\\\\", " ", latex) if r"\begin" not in latex else latex)) or Markup(
        "<code>{}</code>"
    ).format(latex)


def _marked(display: DisplayFinding) -> Markup:
    """The display as it is written, with each link's number over its relation."""
    latex = formula = display.formula.latex
    for number, link in reversed(list(enumerate(display.links, 1))):
        if link.span and link.span[1] <= len(formula):
            start, end = link.span
            latex, formula = (
                rf"{latex[:start]}\overset{{\text{{§{number}§}}}}{{{latex[start:end]}}}{latex[end:]}",
                formula[:start],
            )

    def mark(match: re.Match[str]) -> str:
        outcome = display.links[int(match[1]) - 1].outcome if 0 < int(match[1]) <= len(display.links) else ""
        return f'<mtext class="mark {outcome}">{match[1]}</mtext>'

    environment = display.formula.environment.rstrip("*")
    for body in (latex, display.formula.latex):
        body = _plain(
            re.sub(r"&([^&\\]*|\s*\\[a-z]+\s*|\s*\\overset[^&]*)&", r"&\1", body) if "eqnarray" in environment else body
        )
        rows = "gathered" if environment in ("gather", "multline") else "aligned"
        if typeset := as_written(rf"\begin{{{rows}}}{body}\end{{{rows}}}", is_display=True):
            return Markup(_MARK.sub(mark, typeset))
    return Markup("<pre>{}</pre>").format(display.formula.source)
