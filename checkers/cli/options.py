"""Options that several commands share."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from checkers.cli.output import progress_bar, say
from checkers.runner import opinion
from checkers.runner.settings import TIMEOUT


def add_limits(parser: ArgumentParser, timeout: float = TIMEOUT, of: str = "one obligation") -> None:
    """Pass them to `settings.check_limits` before use."""
    parser.add_argument("--jobs", type=int, metavar="N", help="workers (default: one for each core, up to 8)")
    parser.add_argument(
        "--timeout", type=float, default=timeout, metavar="S", help=f"seconds for {of} (default: {timeout:g})"
    )


def add_changes(parser: ArgumentParser) -> None:
    """Read them with `settings.changes(arguments.constants, arguments.set)`."""
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="change a constant")
    parser.add_argument("--constants", type=Path, metavar="FILE", help="change the constants that a TOML file lists")


def add_queries(parser: ArgumentParser) -> None:
    parser.add_argument("--second-opinion", action="store_true", help="put every solver query to cvc5 as well")
    parser.add_argument("--smtlib", type=Path, metavar="DIR", help="write every solver query there, as SMT-LIB")


def wants_queries(arguments: Namespace) -> bool:
    if arguments.second_opinion:
        opinion.require_cvc5()
    return bool(arguments.second_opinion or arguments.smtlib)


def use_queries(arguments: Namespace, queries: Iterable[tuple[str, str]], folder: str = "") -> opinion.Opinion | None:
    """Export the queries, each given with its step, and get a second opinion on them, as the options ask."""
    owners = opinion.by_query(queries)
    if arguments.smtlib:
        opinion.export(owners, arguments.smtlib / folder)
    if not arguments.second_opinion:
        return None
    with progress_bar("cvc5") as progress:
        return opinion.ask_cvc5(owners, arguments.timeout, arguments.jobs, progress)


def opinion_json(second: opinion.Opinion | None) -> dict[str, Any]:
    return {"second_opinion": asdict(second)} if second else {}


def say_opinion(second: opinion.Opinion | None) -> None:
    if second is None:
        return
    say(f"Second opinion (cvc5): {second.agreed} agreed, {second.unfinished} unfinished, {second.disagreed} disagreed")
    if second.unfinished_steps:
        say(f"  unfinished in: {', '.join(second.unfinished_steps)}")
    if second.disputed_steps:
        say(f"  DISAGREED in: {', '.join(second.disputed_steps)}. Do not rely on these; --smtlib exports the queries.")
