"""Picks the command, and turns bad input and Ctrl-C into a message and an exit status."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from io import TextIOWrapper
from typing import NoReturn

from checkers.cli.output import complain, emit
from checkers.language.errors import InputError, suggestion

# Each is a module of this package, which is imported only when it is asked for.
COMMANDS = {
    "run_all": "check proofs and write their reports",
    "prove": "decide one claim, or a file of problems",
    "slack": "find how far each constant can move alone",
    "optimize": "retune the constants to improve one of them",
    "replay": "re-check a report's stored certificates with the kernel alone",
    "new": "write a small working proof to start from",
}
BAD_INPUT, INTERRUPTED, CLOSED_PIPE = 2, 130, 141


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        stray = message.partition("unrecognized arguments: ")[2].split()
        hint = suggestion(stray[0], self._option_string_actions) if stray and stray[0].startswith("--") else ""
        raise InputError(f"{message[0].upper()}{message[1:]}.{hint}\n{self.format_usage().rstrip()}")

    def _parse_optional(self, text: str) -> None:
        """A formula such as -x<=0 is not an option."""
        is_option = text == "-h" or text.startswith("--")
        return super()._parse_optional(text) if is_option else None  # type: ignore[return-value]


def main(argv: Sequence[str] | None = None) -> int:
    name, *rest = (sys.argv[1:] if argv is None else argv) or [""]
    if name in COMMANDS:
        return _guarded(name, f"python -m checkers {name}", rest)
    listing = "".join(f"\n  {command:<10}{summary}" for command, summary in COMMANDS.items())
    usage = f"usage: python -m checkers COMMAND [--help] ...\n{listing}"
    if name in ("-h", "--help"):
        print(usage)
        return 0
    complain(f"There is no command '{name}'.{suggestion(name, COMMANDS)}\n{usage}" if name else usage)
    return BAD_INPUT


def run_all(argv: Sequence[str] | None = None) -> int:
    return _guarded("run_all", "python -m checkers.run_all", sys.argv[1:] if argv is None else argv)


def _guarded(name: str, program: str, argv: Sequence[str]) -> int:
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        try:
            command = import_module(f"checkers.cli.{name}")
            parser = _Parser(prog=program, description=f"{COMMANDS[name].capitalize()}.", allow_abbrev=False)
            command.add_arguments(parser)
            parser.add_argument("--json", action="store_true", help="print JSON, and nothing else, on standard output")
            return int(command.run(parser.parse_intermixed_args(argv)))
        except InputError as error:
            complain(f"error: {error}")
            if "--json" in argv:
                emit({"error": str(error)})
            return BAD_INPUT
    except KeyboardInterrupt:
        complain("Interrupted.")
        return INTERRUPTED
    except BrokenPipeError:
        # Python would complain again when it flushes on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return CLOSED_PIPE
    finally:
        signal.signal(signal.SIGTERM, before)
