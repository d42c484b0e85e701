"""One proof's part in `run_all`: checking it, comparing it with its stored report, and writing a new one."""

import json
from argparse import Namespace
from collections.abc import Mapping
from dataclasses import asdict, replace
from fractions import Fraction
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
from checkers.runner.assemble import beneath
from checkers.runner.checker import Checker, Extras
from checkers.runner.loading import Loaded
from checkers.runner.reports import REPORT, read_report, write_reports


class Task:
    """Making it reads the stored report, so bad input shows before any work."""

    result: ProofResult  # these three are there once it has been checked
    records: store.Records
    queries: list[tuple[str, str]]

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

    def checker(self, records: store.Records | None = None) -> Checker:
        cache, arguments = records or store.cached(self.folder, self.home), self.arguments
        return Checker(self.loaded, jobs=arguments.jobs, timeout=arguments.timeout, stored=cache, adapt=self.adapts)

    def check(self, checker: Checker) -> ProofResult:
        with progress_bar(self.loaded.name) as progress:
            run = checker.run(self.values, self.only, self.extras, progress)
        self.result, self.records = run.result, {id: finding.records for id, finding in run.findings.items()}
        self.queries = [(id, query) for id, finding in run.findings.items() for query in finding.queries]
        if self.writes:
            slack = stored_slack(self.folder, run.result) or stored_slack(self.home, run.result)
            write_reports(self.folder, replace(run.result, slack=slack), self.records)
        for warning in run.result.warnings:
            complain(f"warning: {warning}")
        return run.result

    def run(self, checker: Checker) -> bool:
        """Check it and say all that came of it. True if the run is to count as a success."""
        arguments, result = self.arguments, self.check(checker)
        changes = self._changes(result)
        if not arguments.json:
            self._say(result, changes)
        found = remedies(checker, self.stored, result)
        checker.pool.close()
        records = ((id, record) for id, own in self.records.items() for record in own)
        second = options.use_queries(arguments, self.queries, records, self.loaded.name)
        if arguments.json:
            emit(self._json(result, changes, found) | options.opinion_json(second))
        else:
            self._say_remedies(found)
            options.say_opinion(second)
            if self.writes:
                say(f"\nWrote {self.folder / 'report'}.json, .md and .html")
        return result.passes and not (arguments.check and changes) and not (second and second.disagreed)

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
            say_changes(changes)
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


def say_changes(changes: list[Change]) -> None:
    for change in changes:
        say(f"  {change.kind:<12}{change.text}")
