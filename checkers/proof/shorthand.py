"""What a proof file may add to the claim language: reasons beside the links of a chain, and abbreviations."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from checkers.language.errors import InputError, pointing_at
from checkers.language.tokens import MAX_LENGTH, Token, tokenize

_REASON = re.compile(r"#(.*)")


class Abbreviation(NamedTuple):
    parameters: tuple[str, ...]
    text: str  # with any earlier abbreviations written out


def without_reasons(text: str) -> str:
    return _REASON.sub("", text)


def reasons_in(text: str) -> Iterator[tuple[str, str]]:
    """Each reason, after the part of the claim that comes before it."""
    for match in _REASON.finditer(text):
        if reason := match[1].strip():
            yield without_reasons(text[: match.start()]), reason


def written_out(text: str, abbreviations: Mapping[str, Abbreviation]) -> str:
    """An abbreviation is text, in brackets. So an argument can use an index that the abbreviation binds."""
    if not abbreviations or not any(name in text or not text.isascii() for name in abbreviations):
        return text
    tokens, parts, position, at = tokenize(text), [], 0, 0
    while at < len(tokens):
        token, at = tokens[at], at + 1
        if token.kind == "name" and (meant := abbreviations.get(token.text)):
            arguments, at = _arguments(text, tokens, at) if meant.parameters else ([], at)
            if len(arguments) != len(meant.parameters):
                raise pointing_at(f"'{token.text}' takes {len(meant.parameters)} argument(s).", text, token.position)
            values = (Abbreviation((), written_out(argument, abbreviations)) for argument in arguments)
            parts += [
                text[position : token.position],
                _bracketed(written_out(meant.text, dict(zip(meant.parameters, values, strict=True)))),
                " ",
            ]
            position = tokens[at].position
            if sum(map(len, parts)) > MAX_LENGTH:
                raise InputError(f"Written out, the formula has more than {MAX_LENGTH} characters, the limit.")
    return "".join(parts) + text[position:]


def _bracketed(text: str) -> str:
    """One word needs no brackets, and may then be the name of an index or a function."""
    with suppress(InputError):
        if len(tokenize(text)) == 2:
            return text.strip()
    return f"({text})"


def _arguments(text: str, tokens: list[Token], at: int) -> tuple[list[str], int]:
    """The texts in the brackets that open here, and the place after them."""
    found, depth, start = [], 0, tokens[at].position + 1
    for place in range(at, len(tokens)) if tokens[at].text == "(" else ():
        token = tokens[place]
        depth += (token.text == "(") - (token.text == ")")
        if depth == 0 or (depth == 1 and token.text == ","):
            found.append(text[start : token.position])
            start = token.position + 1
        if depth == 0:
            return found, place + 1
    return [], at
