"""`run_all`: checks proofs, compares them with their stored reports, and writes new ones."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from dataclasses import asdict, replace
from fractions import Fraction
from pathlib import Path
from typing import Any

from checkers.cli import options
from checkers.cli.output import complain, emit, progress_bar, say
from checkers.constants.diff import Change, Remedy, compare, compare_tables, remedies
from checkers.constants.slack import stored_slack
from checkers.language.errors import InputError
from checkers.report import json_report, terminal
from checkers.report.overview import decimal, listed, number
from checkers.results import ProofResult
from checkers.runner import settings, store
from checkers.runner.assemble import beneath, no_such_step
from checkers.runner.checker import Checker, Extras, Run
from checkers.runner.loading import Loaded, bundled, load
from checkers.runner.reports import REPORT, read_report, write_reports


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "proofs", nargs="*", metavar="PROOF", help="a bundled proof or a .py file (default: all bundled)"
    )
    parser.add_argument("--out", type=Path, metavar="DIR", help="write DIR/<proof>/ rather than reports/<proof>/")
    options.add_changes(parser)
    parser.add_argument("--check", action="store_true", help="write nothing; exit 1 if the stored report differs")
    parser.add_argument("--only", action="append", default=[], metavar="ID", help="check this step and what it uses")
    options.add_queries(parser)
    options.add_limits(parser)


def run(arguments: Namespace) -> int:
    settings.check_limits(arguments.timeout, arguments.jobs)
    changed = settings.changes(arguments.constants, arguments.set)
    proofs = _chosen(arguments, changed)
    all_values = settings.values_for((loaded.proof for loaded in proofs), changed)
    tasks = [_Task(arguments, *pair, bool(changed)) for pair in zip(proofs, all_values, strict=True)]
    fails = False
    for position, task in enumerate(tasks):
        if position and not arguments.json:
            say()
        fails |= not task.run()
    return int(fails)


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


class _Task:
    """One proof's part in the run. Making it reads the stored report, so bad input shows before any work."""

    def __init__(self, arguments: Namespace, loaded: Loaded, values: Mapping[str, Fraction], is_what_if: bool) -> None:
        self.arguments, self.loaded, self.values = arguments, loaded, values
        self.only = [id for id in arguments.only if id in loaded.proof.steps]
        self.home = settings.REPORTS / loaded.name
        self.folder = arguments.out / loaded.name if arguments.out else self.home
        self.writes = not arguments.check and (arguments.out is not None or not (is_what_if or self.only))
        self.baseline = self.home if is_what_if and not arguments.check else self.folder
        self.stored = self._stored_report()
        self.adapts = is_what_if and not self.writes
        if self.writes and self.only and self._would_lose_steps():
            complain(f"warning: {self.folder} holds a fuller report than --only makes, so it is left as it is.")
            self.writes = False
        wants_tables = not self.only and (self.writes or arguments.check or arguments.json)
        self.extras = Extras(wants_tables, self.writes, options.wants_queries(arguments))

    def _stored_report(self) -> ProofResult | None:
        if not (self.baseline / REPORT).exists():
            if self.arguments.check:
                raise InputError(f"There is no stored report {self.baseline / REPORT}. Run once without --check.")
            return None
        try:
            return read_report(self.baseline)
        except InputError as error:
            if self.arguments.check:
                raise InputError(f"{error} A run without --check writes a new one.") from None
            complain(f"warning: {error} This run is not compared with it.")
            return None

    def _would_lose_steps(self) -> bool:
        try:
            return not {s.id for s in read_report(self.folder).steps} <= set(beneath(self.loaded.proof, self.only))
        except InputError:
            return False

    def run(self) -> bool:
        arguments = self.arguments
        cache = store.cached(self.folder, self.home)
        checker = Checker(self.loaded, jobs=arguments.jobs, timeout=arguments.timeout, stored=cache, adapt=self.adapts)
        with checker:
            with progress_bar(self.loaded.name) as progress:
                run = checker.run(self.values, self.only, self.extras, progress)
            result = self._written(run) if self.writes else run.result
            changes = self._changes(result)
            for warning in result.warnings:
                complain(f"warning: {warning}")
            if not arguments.json:
                self._say(result, changes)
            found = remedies(checker, self.stored, result)
        queries = ((id, query) for id, finding in run.findings.items() for query in finding.queries)
        second = options.use_queries(arguments, queries, self.loaded.name)
        if arguments.json:
            emit(self._json(result, changes, found) | options.opinion_json(second))
        else:
            self._say_remedies(found)
            options.say_opinion(second)
            if self.writes:
                say(f"\nWrote {self.folder / 'report'}.json, .md and .html")
        return result.passes and not (arguments.check and changes) and not (second and second.disagreed)

    def _written(self, run: Run) -> ProofResult:
        result = replace(run.result, slack=stored_slack(self.folder, run.result) or stored_slack(self.home, run.result))
        write_reports(self.folder, result, {id: finding.records for id, finding in run.findings.items()})
        return result

    def _changes(self, result: ProofResult) -> list[Change]:
        if self.stored is None:
            return []
        tables = compare_tables(self.stored.tables, result.tables) if self.extras.tables else ()
        return [*compare(self.stored, result, is_partial=bool(self.only)), *tables]

    def _json(self, result: ProofResult, changes: list[Change], found: list[Remedy]) -> dict[str, Any]:
        return {
            **json.loads(json_report.render(result)),
            "changes": None if self.stored is None else [asdict(change) for change in changes],
            "nearest_working": {r.constant: {"value": str(r.value), "steps": [s.id for s in r.steps]} for r in found},
            "written": str(self.folder) if self.writes else None,
        }

    def _say(self, result: ProofResult, changes: list[Change]) -> None:
        say(terminal.summary(result, self.stored if changes or self.arguments.check else None))
        if changes:
            say(f"\nChanged since {self.baseline / REPORT}:")
            for change in changes:
                say(f"  {change.kind:<12}{change.text}")
        elif self.arguments.check:
            say(f"\nNothing differs from {self.baseline / REPORT}.")

    @staticmethod
    def _say_remedies(found: list[Remedy]) -> None:
        if found:
            say("\nNearest value that still works:")
        for remedy in found:
            exact, digits = number(remedy.value), decimal(remedy.value)
            rounded = f" ({digits.replace('≈', 'about').removeprefix('= ')})" if digits else ""
            say(f"  {remedy.constant} = {exact}{rounded}, for {listed(list(remedy.steps))}")
