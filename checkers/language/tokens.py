"""Splits a formula into tokens, reading Unicode operators as their ASCII twins."""

import re
import unicodedata
from typing import Literal, NamedTuple

from checkers import messages
from checkers.language.errors import InputError, pointing_at

MAX_LENGTH = 20_000

_SPELLINGS = {
    "**": "^", "=": "==", "≤": "<=", "⩽": "<=", "≦": "<=", "≥": ">=", "⩾": ">=", "≧": ">=", "≠": "!=",
    "−": "-", "–": "-", "‐": "-", "‑": "-", "·": "*", "⋅": "*", "∙": "*", "×": "*", "∗": "*", "÷": "/", "∕": "/",
    "∧": "and", "∨": "or", "¬": "not", "⇒": "implies", "⟹": "implies", "⇔": "iff", "⟺": "iff",
    "∞": "oo", "π": "pi", "ln": "log",
}  # fmt: skip
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_LETTER = rf"[^\W{_RAISED}¼-¾\u2070-\u207f\u2150-\u218f\u02b0-\u02ff\u1d2c-\u1d61\u1d9b-\u1dbf]"
NAME = re.compile(rf"(?=[^\W\d])(?:{_LETTER}|[\u0300-\u036f])+['′]*")
_TOKEN = re.compile(
    r"(?P<space>[\s\u200b-\u200d\u2060\ufeff]+)"
    r"|(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?)"
    rf"|(?P<raised>⁻?[{_RAISED}]+)"
    rf"|(?P<name>{NAME.pattern})"
    r"|(?P<rounding>[⌈⌉⌊⌋])"
    r"|(?P<foreign>=[<>]|<>|/[/=])"
    rf"|(?P<symbol>\*\*|[<>=!]=|[-+*/^(),<>]|[{''.join(s for s in _SPELLINGS if len(s) == 1)}])"
)
# LaTeX in a Python string: "\nu" arrives as a line break and u, which would be read as another variable.
_ESCAPED_LATEX = re.compile(
    r"[\a\b]|[\f\v](?=[a-z])|(?:\t(?:heta|au|imes|frac|ext)|\n(?:u|eq|eg)|\r(?:ho|ight))(?![a-z])"
)
KEYWORDS = frozenset({"and", "or", "not", "implies"})


class Token(NamedTuple):
    kind: Literal["number", "name", "symbol", "end"]
    text: str
    position: int


def normal_name(name: str) -> str:
    """Look-alike letters (µ and μ, ϵ and ε) are one name, as in Python."""
    return unicodedata.normalize("NFKC", name).replace("′", "'")


def is_name(text: str) -> bool:
    """Some characters, such as ①, count as letters but stand for digits or punctuation."""
    return bool(NAME.fullmatch(text) and NAME.fullmatch(normal_name(text)))


def tokenize(text: str) -> list[Token]:
    if len(text) > MAX_LENGTH:
        raise InputError(f"The formula has {len(text)} characters; the limit is {MAX_LENGTH}.")
    if escaped := _ESCAPED_LATEX.search(text):
        raise pointing_at(messages.UNESCAPED, text, escaped.start())
    tokens: list[Token] = []
    closers: list[str] = []
    position, after_raised = 0, False
    while position < len(text):
        match = _TOKEN.match(text, position)
        if match is None or match.lastgroup == "foreign" or (match.lastgroup == "name" and not is_name(match.group())):
            found = match.group() if match else text[position]
            raise pointing_at(messages.unexpected(found), text, position)
        word = normal_name(match.group()).replace("−", "-")
        word = _SPELLINGS.get(word, word)
        if after_raised and (word == "^" or match.lastgroup == "raised"):
            raise pointing_at("A power of a raised power has two readings. Write (x^2)^3 or x^(2^3).", text, position)
        after_raised = match.lastgroup == "raised" or (after_raised and match.lastgroup == "space")
        if match.lastgroup == "raised":
            sign = [Token("symbol", "-", position)] if word.startswith("-") else []
            tokens += [Token("symbol", "^", position), *sign, Token("number", word.lstrip("-"), position)]
        elif match.lastgroup == "rounding":
            opening = {"⌈": "ceil", "⌊": "floor"}.get(word)
            if opening:
                closers.append(chr(ord(word) + 1))
            elif not closers or closers.pop() != word:
                raise pointing_at("This bracket does not match the one that it closes.", text, position)
            tokens += [Token("name", opening, position)] if opening else []
            tokens.append(Token("symbol", "(" if opening else ")", position))
        elif match.lastgroup == "number":
            tokens.append(Token("number", word, position))
        elif match.lastgroup != "space":
            is_word = word == "oo" or (match.lastgroup == "name" and word not in KEYWORDS)
            tokens.append(Token("name" if is_word else "symbol", word, position))
        position = match.end()
    return [*tokens, Token("end", "", len(text))]
