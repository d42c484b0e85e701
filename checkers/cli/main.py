"""Picks the command, and turns bad input and Ctrl-C into a message and an exit status."""

import argparse
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from io import TextIOWrapper
from typing import NoReturn

import checkers
from checkers.cli import BAD_INPUT, CLOSED_PIPE, INTERRUPTED
from checkers.cli.output import complain, emit, say
from checkers.language.errors import InputError
from checkers.messages import suggestion

# Each is a module of this package, which is imported only when it is asked for.
COMMANDS = {
    "run_all": "check proofs and write their reports",
    "prove": "decide one claim, or a file of problems",
    "scan": "check the displays of a paper, with nothing encoded by hand",
    "read": "show how a LaTeX formula is read",
    "slack": "find how far each constant can move alone",
    "optimize": "retune the constants to improve one of them",
    "replay": "re-check a report's stored certificates with the kernel alone",
    "new": "write a small working proof to start from",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        stray = message.partition("unrecognized arguments: ")[2].split()
        hint = suggestion(stray[0], self._option_string_actions) if stray and stray[0].startswith("--") else ""
        raise InputError(f"{_sentence(message)}.{hint}\n{self.format_usage().rstrip()}")

    def print_help(self, file: object = None) -> None:
        say(self.format_help().rstrip())

    def _parse_optional(self, text: str) -> None:
        """A formula such as -x<=0 is not an option."""
        is_option = text == "-h" or text.startswith("--")
        return super()._parse_optional(text) if is_option else None  # type: ignore[return-value]


def main(argv: Sequence[str] | None = None, program: str = "python -m checkers") -> int:
    argv = sys.argv[1:] if argv is None else argv
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        try:
            return _dispatch(program, *(argv or [""]))
        except InputError as error:
            complain(f"error: {error}")
            if "--json" in argv:
                with suppress(InputError):
                    emit({"error": str(error)})
            return BAD_INPUT
    except KeyboardInterrupt:
        complain("Interrupted.")
        return INTERRUPTED
    except BrokenPipeError:
        return CLOSED_PIPE
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _dispatch(program: str, name: str, *argv: str) -> int:
    if name in COMMANDS:
        command = import_module(f"checkers.cli.{name}")
        # From here on there may be workers to end, and a file to finish.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        parser = _Parser(prog=f"{program} {name}", description=f"{_sentence(COMMANDS[name])}.", allow_abbrev=False)
        command.add_arguments(parser)
        parser.add_argument("--json", action="store_true", help="print JSON, and nothing else, on standard output")
        return int(command.run(parser.parse_intermixed_args(argv)))
    listing = "".join(f"\n  {command:<10}{summary}" for command, summary in COMMANDS.items())
    usage = f"usage: {program} COMMAND [--help] ...\n       {program} --version\n{listing}"
    if name in ("-h", "--help", "--version"):
        say(f"proofsteps {checkers.__version__}" if name == "--version" else usage)
        return 0
    complain(f"There is no command '{name}'.{suggestion(name, COMMANDS)}\n{usage}" if name else usage)
    return BAD_INPUT


def _sentence(text: str) -> str:
    return text[0].upper() + text[1:]
