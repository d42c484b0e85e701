"""LaTeX text as tokens that remember their file and line."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

SPACE, PARAGRAPH = " ", r"\par"
DIRECTIVE, END_DIRECTIVE = r"\proofsteps", r"\endproofsteps"  # Around the text of a comment that is meant for us.
_VERBATIM = r"[vV]erbatim\*?|lstlisting|minted|comment|alltt|filecontents\*?"
_TOKEN = re.compile(
    rf"""%+[ \t]*(?i:proofsteps)[ \t]*:(?P<directive>[^\n%]*)
      | (?P<skipped>%[^\n]*(?:\n[ \t]*(?![ \t]*\n))?
        | \\begin\s*\{{(?P<name>{_VERBATIM})\}}(?s:.*?)(?:\\end\s*\{{(?P=name)\}}|\Z)
        | \\(?:verb\*?|lstinline)(?P<mark>[^\w\s{{\[])[^\n]*?(?P=mark)
        | \\(?:url|href)\{{[^{{}}\n]*\}}
        | [\ufeff\u200b])
      | (?P<space>\s+)
      | \\[a-zA-Z@]+ | \\(?s:.) | .""",
    re.VERBOSE,
)


class TexError(ValueError):
    """LaTeX that cannot be read. The message names the cause."""


class Token(NamedTuple):
    """A command with its backslash, one character, `SPACE` for white space, or `PARAGRAPH` for a blank line."""

    text: str
    file: str = ""
    line: int = 1

    @property
    def is_word(self) -> bool:
        """Whether this is a command made of letters."""
        return self.text[0] == "\\" and self.text[-1].isalpha()


def tokenize(text: str, file: str = "") -> list[Token]:
    """The tokens of the text, without its comments and verbatim passages."""
    tokens, line = [], 1
    for match in _TOKEN.finditer(text.replace("\r\n", "\n").replace("\r", "\n")):
        found = match.group()
        breaks = found.count("\n")
        if match["space"]:
            tokens.append(Token(PARAGRAPH if breaks > 1 else SPACE, file, line))
        elif match["directive"] is not None:
            inside = [DIRECTIVE, *(token.text for token in tokenize(match["directive"])), END_DIRECTIVE]
            tokens.extend(Token(part, file, line) for part in inside)
        elif not match["skipped"]:
            tokens.append(Token("\\ " if found[1:].isspace() else found, file, line))
        line += breaks
    return tokens


def source(tokens: Iterable[Token]) -> str:
    """The tokens as LaTeX text."""
    parts, after_word = [], False
    for token in tokens:
        parts.append(" " + token.text if after_word and token.text.isalpha() else token.text)
        after_word = token.is_word
    text = re.sub("  +", " ", "".join(parts)).strip()
    return text + " " if (len(text) - len(text.rstrip("\\"))) % 2 else text


def skip_space(tokens: Sequence[Token], at: int) -> int:
    while at < len(tokens) and tokens[at].text == SPACE:
        at += 1
    return at


def group(tokens: Sequence[Token], at: int) -> tuple[list[Token], int]:
    """The argument that starts here, without its braces, and the index after it."""
    at = skip_space(tokens, at)
    if at >= len(tokens):
        return [], at
    if tokens[at].text != "{":
        return [tokens[at]], at + 1
    depth = 0
    for end in range(at, len(tokens)):
        depth += (tokens[end].text == "{") - (tokens[end].text == "}")
        if not depth:
            return list(tokens[at + 1 : end]), end + 1
    raise TexError("a { is never closed")


def optional(tokens: Sequence[Token], at: int) -> tuple[list[Token] | None, int]:
    """The argument in square brackets that starts here, if there is one, and the index after it."""
    start = skip_space(tokens, at)
    if start < len(tokens) and tokens[start].text == "[":
        depth = 0
        for end in range(start, len(tokens)):
            depth += (tokens[end].text == "{") - (tokens[end].text == "}")
            if tokens[end].text == "]" and not depth:
                return list(tokens[start + 1 : end]), end + 1
            if depth < 0 or tokens[end].text == PARAGRAPH:
                break
    return None, at
