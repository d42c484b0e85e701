"""The one exception that means "the user's input is wrong"."""

from collections.abc import Iterable
from difflib import get_close_matches

_CONTEXT = 60
_LISTED = 10


class InputError(ValueError):
    """Bad input. The message names the cause; commands print it and exit with status 2."""


class Misplaced(InputError):
    """A term stands where it has no meaning. The parser points at it."""

    def __init__(self, message: str, term: object = None) -> None:
        super().__init__(message)
        self.term = term


def pointing_at(message: str, text: str, position: int) -> InputError:
    """An error that shows the formula with a caret under `position`."""
    start = max(0, position - _CONTEXT)
    shown = "".join(c if c.isprintable() else " " for c in text[start : position + _CONTEXT])
    return InputError(f"{message}\n    {shown}\n    {' ' * (position - start)}^")


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence to append to a message: the nearest of `known`, or all if they are few and none is close."""
    names = sorted(known)
    if close := get_close_matches(name, names, n=1, cutoff=0.5):
        return f" Did you mean '{close[0]}'?"
    if len(names) > _LISTED:
        return f" The nearest valid name is '{get_close_matches(name, names, n=1, cutoff=0)[0]}'."
    return f" Valid here: {', '.join(map(repr, names))}." if names else ""
