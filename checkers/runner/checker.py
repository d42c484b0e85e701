"""Checks the steps of one proof, under any values of its constants, through long-lived workers."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, Self

from checkers.kernel.verdict import Verdict
from checkers.proof.adoption import join, library
from checkers.proof.plan import constants_of
from checkers.proof.proof import Proof
from checkers.report.overview import cell
from checkers.results import Figure, Formula, ProofResult, Table
from checkers.runner.assemble import beneath, narrowed, proof_result
from checkers.runner.examine import CODE_ALLOWANCE, Finding, Job, examine, lost_finding, retried, with_grace
from checkers.runner.library import shipped
from checkers.runner.loading import Loaded
from checkers.runner.pool import Call, Lost, Pool
from checkers.runner.settings import TIMEOUT
from checkers.runner.store import Records
from checkers.search.preload import preload

Values = Mapping[str, Fraction]
Progress = Callable[[int, int], None]  # is told how many tasks are done, and how many there are


@dataclass(frozen=True)
class Extras:
    """What to compute beyond the verdicts."""

    tables: bool = False
    figures: bool = False
    queries: bool = False


@dataclass(frozen=True)
class Run:
    result: ProofResult
    findings: Mapping[str, Finding]


@dataclass
class Workspace:
    """The context of each worker."""

    loaded: Loaded
    known: dict[str, Verdict] = field(default_factory=dict)


class Checker:
    """Use it in a `with` block, which ends the workers.

    `stored` evidence is replayed before any search. With `adapt`, so is the last proof of an obligation that a
    constant has changed since; that is faster, but may prove what a search from nothing would leave unknown.
    """

    def __init__(
        self,
        loaded: Loaded,
        *,
        jobs: int | None = None,
        timeout: float = TIMEOUT,
        stored: Records | None = None,
        adapt: bool = False,
    ) -> None:
        self.loaded, self.proof, self.timeout, self.adapt = loaded, loaded.proof, timeout, adapt
        preload()
        self.pool = Pool(Workspace(loaded), jobs)
        self._stored = dict(stored or {})
        self._reads: dict[str, tuple[str, ...]] = {}
        self._found: dict[tuple[object, ...], Finding] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.pool.close()

    def reads(self, id: str) -> tuple[str, ...]:
        """The constants that can change the step's status."""
        if id not in self._reads:
            self._reads[id] = constants_of(self.proof.steps[id])
        return self._reads[id]

    def findings(self, asked: Iterable[tuple[str, Values]]) -> Iterator[tuple[str, Values, Finding]]:
        """A finding on each step at its values, as they come; those known already come first. Stop at any time.

        The findings have no records.
        """
        queue: deque[Call] = deque()
        for id, values in asked:
            if (key := self._key(id, values)) in self._found:
                yield id, values, self._found[key]
            else:
                queue.append(self._call(id, self._job(id, values)))
        for call, _ in self._ended(queue):
            id, job = call.args
            yield id, job.values, self._found[self._key(id, job.values)]

    def map(self, function: Callable[..., Any], arguments: Iterable[Sequence[Any]]) -> list[Any]:
        """`function(proof, *args)` in the workers, for each of the arguments: its value, or a `Lost`."""
        return self.pool.map([Call(_on_proof, (function, *args), self.timeout) for args in arguments])

    def run(
        self, values: Values, only: Sequence[str] = (), extras: Extras | None = None, progress: Progress | None = None
    ) -> Run:
        """Check every step, or `only` these and what they use."""
        proof, extras = self.proof, extras or Extras()
        ids = beneath(proof, only) if only else list(proof.steps)
        # What takes longest starts first: code and instances, then steps that have no premise to lean on.
        ids.sort(key=lambda id: (proof.steps[id].kind not in ("tested", "cited"), bool(proof.steps[id].uses)))
        seconds = CODE_ALLOWANCE * self.timeout
        tables = [Call(_table, (i,), seconds) for i in range(len(proof.tables)) if extras.tables and not only]
        figures = [
            Call(_figure, (i, values), seconds) for i in range(len(proof.figures)) if extras.figures and not only
        ]
        wanted = {"wants_figure": extras.figures, "wants_queries": extras.queries, "wants_open_part": True}
        jobs = (replace(self._job(id, values), **wanted) for id in ids)  # type: ignore[arg-type]
        queue = deque([*tables, *figures, *map(self._call, ids, jobs)])
        total, ended = len(queue), {}
        for call, value in self._ended(queue):
            ended[call.function, call.args[0]] = value
            if progress:
                progress(len(ended), total)
            if call.function is _step:  # search may have found further premises
                missing = sorted(value.basis.steps.difference(ids))
                found = [id for id in beneath(proof, missing) if id not in ids] if missing else []
                ids += found
                queue += (self._call(id, replace(self._job(id, values), **wanted)) for id in found)  # type: ignore[arg-type]
                total += len(found)
        findings = {id: ended[_step, id] for id in proof.steps if (_step, id) in ended}
        result = proof_result(self.loaded, values, findings)
        drawn = [ended[_figure, i] for i in range(len(figures))]
        result = _illustrated(result, proof, [ended[_table, i] for i in range(len(tables))], drawn)
        return Run(narrowed(result, only, len(proof.steps)) if only else result, findings)

    def _key(self, id: str, values: Values) -> tuple[object, ...]:
        return id, *((name, values[name]) for name in self.reads(id))

    def _job(self, id: str, values: Values) -> Job:
        return Job(dict(values), self.timeout, shipped(self.proof.steps[id]) or self._stored.get(id, ()), self.adapt)

    def _call(self, id: str, job: Job) -> Call:
        return Call(_step, (id, job), with_grace(self.timeout))

    def _ended(self, queue: deque[Call]) -> Iterator[tuple[Call, Any]]:
        for call, value in self.pool.run(queue):
            if call.function is _step:
                id, job = call.args
                if isinstance(value, Lost) and (again := retried(job, value)):
                    queue.appendleft(self._call(id, again))
                    continue
                value = lost_finding(self.proof.steps[id], value) if isinstance(value, Lost) else value
                join(self.proof.names, value.basis.steps)
                self._reads[id] = tuple(n for n in job.values if n in value.constants or n in self.reads(id))
                self._found[self._key(id, job.values)] = replace(value, records=(), queries=(), figure=None)
                if value.status.passes:
                    self._stored[id] = value.records
            yield call, value


def _illustrated(result: ProofResult, proof: Proof, tables: Sequence[Any], figures: Sequence[Any]) -> ProofResult:
    pairs = list(zip(proof.tables, tables, strict=False))
    warnings = [f"Table '{spec.name}' is left out. {rows.reason}." for spec, rows in pairs if isinstance(rows, Lost)]
    warnings += [f"A figure is left out. {figure.reason}." for figure in figures if isinstance(figure, Lost)]
    made = (
        Table(
            spec.name,
            spec.label.title or spec.name,
            rows,
            spec.label.refs,
            " ".join(spec.label.notes),
            {name: Formula(name, latex) for name, latex in spec.headings.items()},
        )
        for spec, rows in pairs
        if not isinstance(rows, Lost)
    )
    drawn = tuple(figure for figure in figures if not isinstance(figure, Lost))
    return replace(result, tables=tuple(made), figures=drawn, warnings=tuple(warnings))


def _step(workspace: Workspace, id: str, job: Job) -> Finding:
    return examine(workspace.loaded.proof.steps.get(id) or library()[id], job, workspace.known)


def _table(workspace: Workspace, index: int) -> tuple[dict[str, int | str], ...]:
    rows = workspace.loaded.proof.tables[index].rows()
    return tuple({str(name): cell(x) for name, x in row.items()} for row in rows)


def _figure(workspace: Workspace, index: int, values: Values) -> Figure:
    figure = workspace.loaded.proof.figures[index](values)
    if not isinstance(figure, Figure):
        raise TypeError(f"the function returned {type(figure).__name__}, not a Figure")
    return figure


def _on_proof(workspace: Workspace, function: Callable[..., Any], *args: Any) -> Any:
    return function(workspace.loaded.proof, *args)
