"""An author's formulas as MathML, with what the converter does not know put in terms that it does."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from markupsafe import Markup

from checkers.report.mathml import as_written
from checkers.scan.findings import DisplayFinding
from checkers.tex.formula import read_links
from checkers.tex.tokens import TexError, Token, group, optional, source, tokenize

_DEEPEST = 40
_UNSEEN = re.compile(r"\\(nonumber|notag|qedhere|allowdisplaybreaks|displaybreak|numberthis|(no)?limits|allowbreak)|\$")
_UNSEEN_WITH_ARGUMENT = re.compile(r"\\(label|[vh]space|footnote)")
_REFERENCE = re.compile(r"\\(\w*ref|cite\w*)")
_TEXT = re.compile(r"\\((short)?intertext|text(up|normal|rm)?|[mh]box|tag)")
_RENAMED = {
    r"\mathds": r"\mathbb",
    r"\mathbbm": r"\mathbb",
    r"\dotsc": r"\dots",
    r"\dotsb": r"\cdots",
    r"\Vec": r"\vec",
    r"\mathclap": "",
    r"\mathrlap": "",
    r"\mathllap": "",
}
_RELATION_COLUMN = re.compile(r"&(\s*(?:[=<>]?|\\[a-z]+|\\overset[^&]{0,40})\s*)&")
_MARK = re.compile(r"<mtext>§(\d+)§</mtext>")


def _plain(latex: str) -> str:
    try:
        plain = "".join(_simplified(tokenize(latex)))
    except TexError:
        return latex
    return re.sub(
        r"(\\left) ?<|(\\right) ?>", lambda m: r"\left\langle " if m[1] else r"\right\rangle ", plain
    ).replace("{split}", "{aligned}")


def _simplified(tokens: Sequence[Token], depth: int = 0) -> Iterator[str]:
    if depth > _DEEPEST:
        raise TexError("the formula is nested too deeply")
    at = 0
    while at < len(tokens):
        text, at = tokens[at].text, at + 1
        patterns = (_UNSEEN_WITH_ARGUMENT, _REFERENCE, _TEXT)
        if text not in (r"\operatorname", r"\substack") and not any(p.fullmatch(text) for p in patterns):
            yield "" if _UNSEEN.fullmatch(text) else _RENAMED.get(text, text) + " " * tokens[at - 1].is_word
            continue
        is_starred = source(tokens[at : at + 1]) == "*"
        inside, at = group(tokens, optional(tokens, at + is_starred)[1])
        if text == r"\operatorname" and source(inside).startswith((r"\mathbb", r"\mathcal")):
            yield f"{{{''.join(_simplified(inside, depth + 1))}}}"
        elif text == r"\operatorname":
            yield rf"\operatorname{'*' * is_starred}{{{_words(inside).strip()}}}"
        elif text == r"\substack":
            yield rf"\begin{{subarray}}{{c}}{''.join(_simplified(inside, depth + 1))}\end{{subarray}}"
        elif _REFERENCE.fullmatch(text):
            yield rf"\text{{[{_words(inside)}]}}"
        elif _TEXT.fullmatch(text):
            runs = source([Token("{"), *inside, Token("}")])[1:-1].split("$")
            parts = (
                "".join(_simplified(tokenize(run), depth + 1)) if i % 2 else rf"\text{{{_words(tokenize(run))}}}"
                for i, run in enumerate(runs)
            )
            body = "".join(parts)
            yield rf"\quad({body})" if text == r"\tag" else rf"\\&{body}\\" if "inter" in text else f"{{{body}}}"


def _words(tokens: Sequence[Token]) -> str:
    """Text with no markup in it."""
    spaces = (" " if token.text in ("~", r"\ ", r"\,") else token.text for token in tokens)
    return "".join(
        "-" if text in ("_", r"\_") else text for text in spaces if text == r"\_" or text[0] not in "\\{}$^&#%"
    )


def inline(latex: str) -> Markup:
    return as_written(_plain(re.sub(r"&|\\\\", " ", latex) if r"\begin" not in latex else latex)) or Markup(
        "<code>{}</code>"
    ).format(latex)


def wrapping(latex: str) -> Markup:
    """Browsers never break a line inside `<math>`, so each side of a relation gets an element of its own."""
    cuts = sorted({0, *(link.span[0] for link in read_links(latex))})
    return _pieces([latex[a:b] for a, b in pairwise([*cuts, len(latex)])]) or inline(latex)


def _pieces(parts: Sequence[str]) -> Markup | None:
    typeset = [as_written(rf"\displaystyle {{}}{_plain(part)}") for part in parts]
    return Markup("<wbr>").join(filter(None, typeset)) if all(typeset) else None


def marked(display: DisplayFinding) -> Markup:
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

    is_one_row = not re.search(r"&|\\\\|intertext", latex)
    typeset = (_pieces(parts) if is_one_row else None) or table("".join(parts)) or table(latex)
    return Markup(_MARK.sub(mark, typeset)) if typeset else Markup("<pre>{}</pre>").format(display.formula.source)
