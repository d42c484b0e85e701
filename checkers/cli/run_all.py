"""`run_all`: checks proofs, compares them with their stored reports, and writes new ones."""

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from pathlib import Path

from checkers.cli import options
from checkers.cli.output import say
from checkers.cli.task import Task
from checkers.language.errors import InputError
from checkers.runner import settings
from checkers.runner.assemble import no_such_step
from checkers.runner.loading import Loaded, bundled, find, load


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "proofs", nargs="*", metavar="PROOF", help="a bundled proof or a .py file (default: all bundled)"
    )
    parser.add_argument("--out", type=Path, metavar="DIR", help="write DIR/<proof>/ rather than reports/<proof>/")
    options.add_changes(parser)
    parser.add_argument("--check", action="store_true", help="write nothing; exit 1 if the stored report differs")
    parser.add_argument("--only", action="append", default=[], metavar="ID", help="check this step and what it uses")
    parser.add_argument("--watch", action="store_true", help="check again at each save, and print what changed")
    options.add_queries(parser)
    options.add_limits(parser)


def run(arguments: Namespace) -> int:
    settings.check_limits(arguments.timeout, arguments.jobs)
    changed = settings.changes(arguments.constants, arguments.set)
    if arguments.watch:
        from checkers.cli.watch import watch

        watch(arguments, _watched(arguments, changed))
    proofs = _chosen(arguments, changed)
    all_values = settings.values_for((loaded.proof for loaded in proofs), changed)
    tasks = [Task(arguments, *pair, bool(changed)) for pair in zip(proofs, all_values, strict=True)]
    fails = False
    for position, task in enumerate(tasks):
        if position and not arguments.json:
            say()
        with task.checker() as checker:
            fails |= not task.run(checker)
    return int(fails)


def _watched(arguments: Namespace, changed: Mapping[str, str]) -> list[Path]:
    """A single proof need not load yet: mending it is what the user is about to do."""
    if arguments.check or arguments.second_opinion or arguments.smtlib:
        raise InputError("--watch cannot be combined with --check, --second-opinion or --smtlib.")
    if len(arguments.proofs) == 1 and not arguments.only:
        return [find(arguments.proofs[0])]
    proofs = _chosen(arguments, changed)
    settings.values_for((loaded.proof for loaded in proofs), changed)
    return [Path(loaded.target) for loaded in proofs]


def _chosen(arguments: Namespace, changed: Mapping[str, str]) -> list[Loaded]:
    """The proofs named; failing that, the bundled ones that the other options bear on."""
    proofs = [load(target) for target in dict.fromkeys(arguments.proofs or map(str, bundled().values()))]
    names = [loaded.name for loaded in proofs]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"Two proofs are called '{name}', and would share a folder of reports. Rename one.")
    for id in arguments.only:
        if not any(id in loaded.proof.steps for loaded in proofs):
            raise no_such_step(id, [loaded.proof for loaded in proofs])
    if arguments.only:
        return [loaded for loaded in proofs if loaded.proof.steps.keys() & arguments.only]
    affected = [loaded for loaded in proofs if loaded.proof.names.constants.keys() & changed.keys()]
    return proofs if arguments.proofs else affected or proofs
