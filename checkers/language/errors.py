"""The one exception that means "the user's input is wrong"."""

_CONTEXT = 60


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
