"""Options that several commands share."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from checkers.cli.output import progress_bar, say
from checkers.runner.settings import TIMEOUT
from checkers.runner.store import Record

if TYPE_CHECKING:
    from checkers.runner import opinion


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
    parser.add_argument("--second-opinion", action="store_true", help="re-check with cvc5 and mpmath")
    parser.add_argument("--smtlib", type=Path, metavar="DIR", help="write every solver query there, as SMT-LIB")


def wants_queries(arguments: Namespace) -> bool:
    if arguments.second_opinion:
        from checkers.runner.opinion import require_cvc5

        require_cvc5()
    return bool(arguments.second_opinion or arguments.smtlib)


def use_queries(
    arguments: Namespace, queries: Iterable[tuple[str, str]], records: Iterable[tuple[str, Record]], folder: str = ""
) -> opinion.Opinions | None:
    """Export the queries, and get a second opinion on them and on the records, as asked. Each comes with its step."""
    if not (arguments.smtlib or arguments.second_opinion):
        return None
    from checkers.runner import opinion

    owners = opinion.by_query(queries)
    if arguments.smtlib:
        opinion.export(owners, arguments.smtlib / folder)
    if not arguments.second_opinion:
        return None
    with progress_bar("cvc5") as progress:
        by_cvc5 = opinion.ask_cvc5(owners, arguments.timeout, arguments.jobs, progress)
    return opinion.Opinions(by_cvc5, opinion.ask_mpmath(records, arguments.timeout, arguments.jobs))


def opinion_json(second: opinion.Opinions | None) -> dict[str, Any]:
    return {"second_opinion": asdict(second.cvc5) | {"mpmath": asdict(second.mpmath)}} if second else {}


def say_opinion(second: opinion.Opinions | None) -> None:
    if second:
        _say_counts("cvc5", second.cvc5, "; --smtlib exports the queries")
        _say_counts("mpmath", second.mpmath)


def _say_counts(by: str, found: opinion.Opinion, advice: str = "") -> None:
    say(f"Second opinion ({by}): {found.agreed} agreed, {found.unfinished} unfinished, {found.disagreed} disagreed")
    if found.unfinished_steps:
        say(f"  unfinished in: {', '.join(found.unfinished_steps)}")
    if found.disputed_steps:
        say(f"  DISAGREED in: {', '.join(found.disputed_steps)}. Do not rely on these{advice}.")
