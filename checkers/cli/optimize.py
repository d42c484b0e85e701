"""`optimize`: retunes the constants to improve one of them, and writes a constants file."""

import json
import os
import shlex
import time
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from pathlib import Path

from checkers.cli import options
from checkers.cli.output import complain, emit, progress_bar, say
from checkers.cli.slack import checker_for, constant_names, passing_result, shown
from checkers.constants.optimize import SECONDS, Listener, Optimizer, OutOfTime
from checkers.language.errors import InputError
from checkers.report.overview import number, one_line
from checkers.runner import files, settings
from checkers.runner.checker import Checker, Progress, Values
from checkers.runner.loading import load

_LARGEST = 1e200  # the search works in floating point
_ENDINGS = {
    "converged": "The search found nothing better.",
    "unbounded": "No limit was found, so this is merely the farthest value tried.",
    "out of time": "The time ran out. To go on, run again with --constants set to this file.",
    "interrupted": "The search was interrupted.",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("proof", metavar="PROOF", help="a bundled proof or a .py file")
    goal = parser.add_mutually_exclusive_group(required=True)
    goal.add_argument("--maximize", metavar="NAME", help="the constant to raise")
    goal.add_argument("--minimize", metavar="NAME", help="the constant to lower")
    parser.add_argument("--fix", action="append", default=[], metavar="NAME", help="keep this constant as it is")
    parser.add_argument("--write", type=Path, required=True, metavar="FILE", help="where to put the best constants")
    parser.add_argument("--seconds", type=float, default=SECONDS, metavar="S", help=f"budget (default: {SECONDS:g})")
    options.add_changes(parser)
    options.add_limits(parser)


def run(arguments: Namespace) -> int:
    settings.check_limits(arguments.timeout, arguments.jobs)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # threads only slow down matrices this small
    task = _Task(arguments)
    with checker_for(task.loaded, arguments) as checker:
        if passing_result(checker, task.start, arguments.json) is None:
            return 1
        try:
            ending = task.search(checker)
        except KeyboardInterrupt:
            task.finish("interrupted")
            raise
    task.finish(ending)
    return 0


class _Clock:
    """A line on standard error for each stage and, on a terminal, a bar of the seconds spent beneath the last."""

    def __init__(self, budget: float) -> None:
        self.budget, self.began, self.drawn = budget, time.monotonic(), -1
        self.bar = ExitStack()
        self.progress: Progress = lambda *_: None

    def note(self, text: str) -> None:
        self.bar.close()
        complain(f"{time.monotonic() - self.began:4.0f} s  {text}")
        self.progress, self.drawn = self.bar.enter_context(progress_bar("seconds")), -1

    def draw(self) -> None:
        if (spent := int(time.monotonic() - self.began)) != self.drawn:
            self.drawn = spent
            self.progress(spent, int(self.budget))


class _Task:
    """Making it checks the arguments, so bad input shows before any work."""

    def __init__(self, arguments: Namespace) -> None:
        if not 0 < arguments.seconds <= settings.MAX_TIMEOUT:
            raise InputError(
                f"--seconds must be above 0 and at most {settings.MAX_TIMEOUT}, not {arguments.seconds:g}."
            )
        self.arguments, self.clock, self.loaded = arguments, _Clock(arguments.seconds), load(arguments.proof)
        self.direction = -1 if arguments.maximize is None else 1
        (self.target,) = constant_names(self.loaded, [arguments.maximize if self.direction > 0 else arguments.minimize])
        self.fixed = constant_names(self.loaded, arguments.fix)
        if self.target in self.fixed:
            raise InputError(f"'{self.target}' cannot be both fixed and improved. Leave out --fix {self.target}.")
        _require_writable(arguments.write)
        (self.start,) = settings.values_for([self.loaded.proof], settings.changes(arguments.constants, arguments.set))
        self.best: Values = self.start
        for name, value in self.start.items():
            if value and name not in self.fixed and not 1 / _LARGEST < abs(value) < _LARGEST:
                raise InputError(f"'{name}' is too large or too small to tune. Add --fix {name}, or rescale it.")

    def search(self, checker: Checker) -> str:
        goal, deadline = (self.target, self.direction), self.clock.began + self.arguments.seconds
        listener = Listener(self.clock.note, self.keep, self.clock.draw)
        optimizer = Optimizer(checker, self.start, goal, self.fixed, deadline, listener)
        try:
            with self.clock.bar:
                optimizer.run()
        except OutOfTime:
            return "out of time"
        return "unbounded" if optimizer.is_unbounded else "converged"

    def keep(self, values: Values) -> None:
        self.write(values)
        self.best = values
        self.clock.note(f"passed with {self.target} = {shown(values[self.target])}")

    def write(self, values: Values) -> None:
        lines = [
            f"{name if _is_bare_key(name) else _quoted(name)} = {_quoted(number(x))}" for name, x in values.items()
        ]
        header = ["# The whole proof passed with these constants. They were found by:", f"# {self.command()}"]
        files.write(self.arguments.write, "\n".join([*header, *lines, ""]))

    def command(self) -> str:
        given = self.arguments
        words = [given.proof, "--maximize" if self.direction > 0 else "--minimize", self.target]
        words += [word for name in self.fixed for word in ("--fix", name)]
        words += ["--constants", str(given.constants)] if given.constants else []
        words += [word for change in given.set for word in ("--set", change)]
        words += ["--seconds", f"{given.seconds:g}"] if given.seconds != SECONDS else []
        words += ["--timeout", f"{given.timeout:g}"] if given.timeout != settings.TIMEOUT else []
        return one_line(f"python -m checkers optimize {shlex.join([*words, '--write', str(given.write)])}")

    def finish(self, ending: str) -> None:
        """A search that was cut short with nothing gained does not replace the work of an earlier one."""
        path, before, after = self.arguments.write, self.start[self.target], self.best[self.target]
        is_written = after != before or ending == "converged" or not path.exists()
        if is_written:
            self.write(self.best)
        if self.arguments.json:
            constants = {name: str(value) for name, value in self.best.items()}
            found = {"name": self.target, "start": str(before), "value": str(after), "constants": constants}
            emit(found | {"ending": ending, "written": str(path) if is_written else None})
            return
        say(f"{self.target} = {shown(after)}, {'as at the start' if after == before else f'from {shown(before)}'}")
        say(_ENDINGS[ending])
        say(f"Wrote {path}" if is_written else f"Left {path} as it was")


def _require_writable(path: Path) -> None:
    if path.is_dir() or path.suffix == ".py":
        kind = "a folder" if path.is_dir() else "a Python file"
        raise InputError(f"--write takes a constants file such as best.toml, but {path} is {kind}.")
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError(f"Cannot write {path}: {folder} is not a folder that you can write to.")


def _is_bare_key(name: str) -> bool:
    return name.isascii() and name.isidentifier()


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
