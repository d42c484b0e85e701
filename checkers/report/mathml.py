"""LaTeX as MathML that wraps.

Browsers never break a line inside `<math>`. So a long formula is cut at its loosest operators into nested boxes,
and the browser breaks between the outermost boxes that do not fit.
"""

import re
from functools import cache, lru_cache
from itertools import accumulate

from markupsafe import Markup
from math_core import LatexError, LatexToMathML

from checkers.results import Formula

_UNBROKEN_WIDTH = 26  # about what a phone shows, in symbols
_MOST_UNCLOSED = 12  # the converter's work doubles with each bracket that is left open

# Loosest first. A line ends with a colon or a comma, and starts with any other operator.
_BREAKS = (
    r" \\implies | :?\\iff | := | : ",
    r" \\;\\text\{ (?:and|or) \}\\; ",
    ", ",
    r" (?:[<>=]|\\[lgn]e) ",
    " [-+] ",
    r" \\cdot ",
)
_TOKEN = re.compile(
    "".join(f"(?P<break{i}>{pattern})|" for i, pattern in enumerate(_BREAKS))
    + r"(?P<group>\{|\\left|\\begin)|(?P<ungroup>\}|\\right|\\end)"
    + r"|(?P<open>[(\[]|\\\{|\\l(?:vert|floor|ceil))|(?P<close>[)\]]|\\\}|\\r(?:vert|floor|ceil))|\\."
)


@lru_cache(maxsize=1 << 10)  # most hypotheses are shown many times
def typeset(formula: Formula) -> Markup:
    """The formula as HTML; its plain text where it has no LaTeX that can be read."""
    try:
        if formula.latex and _unclosed(formula.latex) <= _MOST_UNCLOSED:
            return Markup(_boxes(formula.latex, _cuts(formula.latex), 0, len(formula.latex)))
    except LatexError:
        pass
    return Markup("<code>{}</code>").format(formula.text)


def as_written(latex: str, is_display: bool = False) -> Markup | None:
    """An author's own LaTeX, unbroken. A command that is not known shows as its name."""
    if _unclosed(latex) > _MOST_UNCLOSED:
        return None
    try:
        return Markup(_lenient_converter().convert_with_local_state(latex, displaystyle=is_display))
    except LatexError:
        return None


def _unclosed(latex: str) -> int:
    """The most brackets that are open at once."""
    kinds = (token.lastgroup for token in _TOKEN.finditer(latex))
    return max(
        accumulate(((kind == "open") - (kind == "close") for kind in kinds), lambda n, d: max(n + d, 0)), default=0
    )


@cache
def _lenient_converter() -> LatexToMathML:
    return LatexToMathML(fancy_error=False, ignore_unknown_commands=True, allow_unreliable_rendering=True)


def _cuts(latex: str) -> dict[int, tuple[int, int]]:
    """The places where a line may break, each with its depth in brackets and its operator's tightness."""
    cuts, groups, brackets = {}, 0, 0
    for token in _TOKEN.finditer(latex):
        kind = token.lastgroup or ""
        groups += (kind == "group") - (kind == "ungroup")
        brackets += (kind == "open") - (kind == "close")
        if kind.startswith("break") and not groups:
            cuts[token.end() if token[0] in (", ", " : ") else token.start()] = (brackets, int(kind[-1]))
    return cuts


def _width(latex: str) -> int:
    return len(re.sub(r"\\[a-zA-Z]+", "x", re.sub(r"\\(mathrm|text|left|right|bigg[lr]|[,;_])|[{}^_]", "", latex)))


def _boxes(latex: str, cuts: dict[int, tuple[int, int]], start: int, end: int) -> str:
    inside = {at: rank for at, rank in cuts.items() if start < at < end}
    piece = latex[start:end]
    if not inside or _width(piece) <= _UNBROKEN_WIDTH:
        # An empty operand keeps the spacing of an operator at either end.
        return _math("{}" * piece.startswith(" ") + piece + "{}" * piece.endswith(" "))
    loosest = min(inside.values())
    ends = [at for at, rank in inside.items() if rank == loosest]
    parts = (_boxes(latex, inside, a, b) for a, b in zip([start, *ends], [*ends, end], strict=True))
    return f"<span>{'<wbr>'.join(parts)}</span>"


@cache
def _converter() -> LatexToMathML:
    return LatexToMathML(fancy_error=False)


@lru_cache(maxsize=1 << 12)
def _math(latex: str) -> str:
    # Spaced as a display, but set in the line.
    return _converter().convert_with_local_state(latex, displaystyle=True).replace(' display="block"', "", 1)
