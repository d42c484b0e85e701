"""Tokens that wait to be read, as TeX's input stack holds them."""

from collections.abc import Sequence

from checkers.tex.tokens import PARAGRAPH, SPACE, TexError, Token, source

LONGEST_ARGUMENT = 50_000


class Stream:
    def __init__(self, tokens: Sequence[Token] = ()) -> None:
        self.waiting = list(reversed(tokens))

    def push(self, tokens: Sequence[Token]) -> None:
        self.waiting.extend(reversed(tokens))

    def peek(self) -> str:
        """The text of the next token that is not a space."""
        return next((token.text for token in reversed(self.waiting) if token.text != SPACE), "")

    def next(self) -> Token:
        """Takes the next token that is not a space."""
        while self.waiting:
            if (token := self.waiting.pop()).text != SPACE:
                return token
        raise TexError("an argument is missing")

    def take(self, text: str) -> bool:
        """Takes the next token if it has this text."""
        return self.peek() == text and bool(self.next())

    def until(self, *ending: str) -> list[Token]:
        """Takes the tokens up to the ending, outside braces, and drops the ending. On failure, takes nothing."""
        taken: list[Token] = []
        depth, size = 0, len(ending)
        while self.waiting and len(taken) < LONGEST_ARGUMENT and depth >= 0:
            taken.append(self.waiting.pop())
            text = taken[-1].text
            if not depth and text == ending[-1] and tuple(token.text for token in taken[-size:]) == ending:
                return taken[:-size]
            depth += (text == "{") - (text == "}")
        self.push(taken)
        raise TexError(f"a closing {''.join(ending)} is missing")

    def argument(self) -> list[Token]:
        if self.peek() in ("}", PARAGRAPH):
            raise TexError("an argument is missing")
        first = self.next()
        return self.until("}") if first.text == "{" else [first]

    def optional(self) -> list[Token] | None:
        return self.until("]") if self.take("[") else None

    def name(self) -> str:
        return source(self.argument())
