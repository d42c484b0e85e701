"""The findings as one page that follows the paper, and needs no other file and no network."""

import re
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from markupsafe import Markup, escape

from checkers.report.mathml import as_written
from checkers.report.templating import asset, fill, trusted_text
from checkers.scan import terminal
from checkers.scan.findings import MEANINGS, DisplayFinding, Outcome, Scan
from checkers.tex.formula import read_links
from checkers.tex.structure import Block, Formula, Part, Reference, Sentence

SIGNS = {Outcome.SUSPECT: "✗", Outcome.HOLDS: "✓", Outcome.CONDITIONAL: "(✓)", Outcome.UNCHECKED: "?"}
_UNSEEN = re.compile(
    r"\\(?:label|tag\*?|[vh]space\*?|numberthis) ?\{(?:[^{}]|\{[^{}]*\})*\}"
    r"|\\(?:nonumber|notag|qedhere|allowdisplaybreaks|displaybreak|numberthis|nolimits|allowbreak)(?![a-zA-Z])"
)
_REFERENCE = re.compile(r"\\(?:\w*ref|cite\w*) ?(?:\[[^\]]*\])?\{([^{}]*)\}")
_RENAMED = {"split": "aligned", "intertext": "text", "mbox": "text", "mathds": "mathbb", "mathbbm": "mathbb"}
_RELATION_COLUMN = re.compile(r"&(\s*(?:[=<>]?|\\[a-z]+|\\overset[^&]{0,40})\s*)&")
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
        wrapping=_wrapping,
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


def _wrapping(latex: str) -> Markup:
    """Browsers never break a line inside `<math>`, so each side of a relation gets an element of its own."""
    cuts = sorted({0, *(link.span[0] for link in read_links(latex))})
    return _pieces([latex[a:b] for a, b in pairwise([*cuts, len(latex)])]) or _inline(latex)


def _pieces(parts: Sequence[str]) -> Markup | None:
    typeset = [as_written(rf"\displaystyle {{}}{_plain(part)}") for part in parts]
    return Markup("<wbr>").join(filter(None, typeset)) if all(typeset) else None


def _marked(display: DisplayFinding) -> Markup:
    """The display as it is written, with each link's number over its relation."""
    latex, environment = display.formula.latex, display.formula.environment.rstrip("*")
    parts, at = [""], 0
    for number, link in enumerate(display.links, 1):
        start, end = link.span or (0, 0)
        if at <= start < end:
            parts[-1] += latex[at:start]
            parts.append(rf"\overset{{\text{{§{number}§}}}}{{{latex[start:end]}}}")
            at = end
    parts[-1] += latex[at:]

    def mark(match: re.Match[str]) -> str:
        outcome = display.links[int(match[1]) - 1].outcome if 0 < int(match[1]) <= len(display.links) else ""
        return f'<mtext class="mark {outcome}">{match[1]}</mtext>'

    def table(body: str) -> Markup | None:
        body = _RELATION_COLUMN.sub(r"&\1", body) if "eqnarray" in environment else body
        rows = "gathered" if environment in ("gather", "multline") else "aligned"
        return as_written(rf"\begin{{{rows}}}{_plain(body)}\end{{{rows}}}", is_display=True)

    is_one_row = not re.search(r"&|\\\\", latex)
    typeset = (_pieces(parts) if is_one_row else None) or table("".join(parts)) or table(latex)
    return Markup(_MARK.sub(mark, typeset)) if typeset else Markup("<pre>{}</pre>").format(display.formula.source)
