"""Printing. Results go to standard output; progress, warnings and errors to standard error."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from checkers.language.errors import InputError
from checkers.report.overview import one_line


def say(text: str = "") -> None:
    _answer(_harmless(text))


def complain(text: str) -> None:
    if sys.stderr:  # without one, `print` would use standard output
        with suppress(OSError):
            _print(_harmless(text), sys.stderr)


def emit(data: object) -> None:
    """One line of JSON."""
    _answer(json.dumps(data))


def _answer(text: str) -> None:
    try:
        _print(text, sys.stdout)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"Cannot write to standard output: {error.strerror}.") from None


def _print(text: str, stream: TextIO) -> None:
    try:
        print(text, file=stream, flush=True)
    except OSError:
        # Python would fail again when it flushes on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise


def _harmless(text: str) -> str:
    return "\n".join(map(one_line, text.split("\n")))


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None]]:
    """A function to call with the work done and the total. It draws only on a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    columns = (TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    # No thread refreshes the bar, because workers are forked while it shows.
    options = {"auto_refresh": False, "transient": True, "redirect_stdout": False, "redirect_stderr": False}
    with Progress(*columns, console=Console(stderr=True), **options) as bar:  # type: ignore[arg-type]
        task = bar.add_task(one_line(title), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total, refresh=True)
