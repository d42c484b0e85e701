"""`run_all --watch`: answers each save, with the edited steps first."""

import time
from argparse import Namespace
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import NoReturn

from checkers.cli.output import complain, emit, say
from checkers.cli.task import Task, say_changes
from checkers.constants.diff import compare, compare_tables
from checkers.language.errors import InputError
from checkers.report import terminal
from checkers.report.json_report import step_json
from checkers.report.overview import Overview, assuming, label, standing
from checkers.results import ProofResult, StepResult, linked
from checkers.runner import edits, loading, settings, store
from checkers.runner.assemble import beneath, proof_result, step_result
from checkers.runner.checker import Checker
from checkers.runner.pool import PULSE_SECONDS
from checkers.runner.sources import Sources


class _SavedAgain(Exception):
    """The work in hand is about a text that is gone."""


def watch(arguments: Namespace, files: Sequence[Path]) -> NoReturn:
    proofs = [_Watched(arguments, file) for file in files]

    def give_way() -> None:
        if any(proof.is_edited() for proof in proofs):
            raise _SavedAgain

    is_announced = False
    while True:
        # The proof that was just saved comes before one whose check was cut short.
        proof = next((p for p in proofs if p.is_edited()), None) or next((p for p in proofs if p.is_due), None)
        if proof:
            with suppress(_SavedAgain):
                proof.answer(give_way)
            continue
        if not is_announced:
            complain("\nWatching for changes. Ctrl-C ends it.")
            is_announced = True
        time.sleep(PULSE_SECONDS)


def _read(paths: Iterable[str]) -> dict[str, bytes]:
    texts = {}
    for path in paths:
        try:
            texts[path] = Path(path).read_bytes()
        except OSError:  # some editors save by removing the file and putting another in its place
            texts[path] = b""
    return texts


class _Watched:
    def __init__(self, arguments: Namespace, file: Path) -> None:
        self.arguments, self.file, self.is_due = arguments, file, True
        self.texts: Mapping[str, bytes] = {}
        self.shown: ProofResult | None = None  # what the user has been told, about these steps:
        self.steps: edits.Steps = {}
        self.records: store.Records = {}

    def is_edited(self) -> bool:
        return _read(self.texts) != self.texts

    def answer(self, give_way: Callable[[], None]) -> None:
        self.is_due = True
        # An editor may empty the file before it writes it.
        while (texts := _read(self.texts)) != self.texts:
            self.texts = texts
            time.sleep(PULSE_SECONDS / 2)
        try:
            task = self._load()
            with task.checker(self.records) as checker:
                checker.pool.pulse = give_way
                if self.shown is None:
                    task.run(checker)
                else:
                    self._recheck_edited(task, checker, self.shown)
                    self._confirm(task, checker, self.shown)
            self.shown, self.steps, self.records = task.result, checker.proof.steps, task.records
        except InputError as error:
            complain(f"\nerror: {error}")
            if self.arguments.json:
                emit({"error": str(error)})
        self.is_due = False

    def _load(self) -> Task:
        arguments, sources = self.arguments, Sources(self.file)
        self.texts = {**self.texts, **_read(str(file) for file in (self.file, arguments.constants) if file)}
        try:
            loaded = loading.run(sources)
        finally:
            self.texts = {**self.texts, **sources.texts}
        changed = settings.changes(arguments.constants, arguments.set)
        own = {name: value for name, value in changed.items() if name in loaded.proof.names.constants}
        [values] = settings.values_for([loaded.proof], own if len(arguments.proofs) != 1 else changed)
        return Task(arguments, loaded, values, bool(changed))

    def _recheck_edited(self, task: Task, checker: Checker, before: ProofResult) -> None:
        """The quick answer, from the steps that the edit bears on."""
        loaded, steps = task.loaded, task.loaded.proof.steps
        wanted = beneath(loaded.proof, task.only) if task.only else list(steps)
        results = {step.id: step for step in before.steps}
        frame = proof_result(loaded, task.values, {})
        overview, restated = Overview(before), edits.restated(self.steps, steps)
        first = [id for id in wanted if id in restated or id not in results]
        then = [id for id in edits.affected(self.steps, steps, before, frame) if id in wanted and id not in first]
        self._say(f"\n{time.strftime('%H:%M:%S')}  {loaded.name}")
        for ids in (first, then):
            for id, _, finding in checker.findings((id, task.values) for id in ids):
                own = steps[id].names is loaded.proof.names
                results[id] = step_result(steps[id], finding, loaded.root, own)
                if id in first or _outcome(results[id]) != _outcome(overview.steps[id]):
                    so_far = Overview(replace(before, steps=_relinked(results, wanted)))
                    self._tell(so_far, so_far.steps[id], loaded.name)
        now = replace(
            before, constants=frame.constants, definitions=frame.definitions, steps=_relinked(results, wanted)
        )
        self._tell_changes(before, now)
        self.shown, self.steps = now, steps

    def _confirm(self, task: Task, checker: Checker, before: ProofResult) -> None:
        """An ordinary run, for the reports and for what no statement shows, such as an edit to an audit's code."""
        result = task.check(checker)
        overview, told = Overview(result), {step.id: _outcome(step) for step in before.steps}
        for step in overview.failures:
            if _outcome(step) != told.get(step.id):
                self._tell(overview, step, result.name)
        self._tell_changes(before, result)
        self._say(f"{overview.headline}: {overview.tally}")
        if self.arguments.json:
            emit({"proof": result.name, "passes": result.passes})

    def _tell(self, overview: Overview, step: StepResult, name: str) -> None:
        if self.arguments.json:
            emit({"proof": name, "step": step_json(step)})
        elif step.status.passes:
            say(f"{standing(step)}  {label(step)}{assuming(step)}")
        else:
            say("\n".join(terminal.failure_lines(overview, step)))
        for warning in step.warnings:
            self._say(f"Warning: {label(step)}: {warning}")

    def _tell_changes(self, before: ProofResult, now: ProofResult) -> None:
        changes = [*compare(before, now), *compare_tables(before.tables, now.tables)]
        if not self.arguments.json:
            say_changes(changes)
        elif changes:
            emit({"proof": now.name, "changes": [asdict(change) for change in changes]})

    def _say(self, text: str) -> None:
        if not self.arguments.json:
            say(text)


def _relinked(results: Mapping[str, StepResult], order: Sequence[str]) -> tuple[StepResult, ...]:
    """Old and new results together. An old one may still name a premise that has gone, or now comes later."""
    steps: dict[str, StepResult] = {}
    for step in (results[id] for id in order if id in results):
        steps[step.id] = replace(step, uses=tuple(use for use in step.uses if use in steps))
    return linked(steps.values())


def _outcome(step: StepResult) -> tuple[object, ...]:
    """How it was proved is no news."""
    return step.status.proved or step.status, step.failure, step.warnings
