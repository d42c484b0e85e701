"""Second opinions: z3's queries as SMT-LIB files or put to cvc5, and witnesses and enclosures put to mpmath."""

import json
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path

from checkers.encoding import read_evidence
from checkers.language.errors import InputError
from checkers.runner.files import write
from checkers.runner.pool import Call, Lost, Pool
from checkers.runner.store import Record

CVC5_SECONDS = 5  # for one query, unless the run's own limit is lower

Owners = Mapping[str, Sequence[str]]  # the steps that rely on each query


@dataclass(frozen=True)
class Opinion:
    """Counts of distinct queries, or of witnesses and enclosures."""

    agreed: int
    unfinished: int
    disagreed: int
    unfinished_steps: tuple[str, ...]
    disputed_steps: tuple[str, ...]


@dataclass(frozen=True)
class Opinions:
    cvc5: Opinion
    mpmath: Opinion

    @property
    def disagreed(self) -> int:
        return self.cvc5.disagreed + self.mpmath.disagreed


def by_query(queries: Iterable[tuple[str, str]]) -> Owners:
    owners: dict[str, list[str]] = {}
    for step, query in dict.fromkeys(queries):
        owners.setdefault(query, []).append(step)
    return owners


def script(query: str) -> str:
    return f"(set-logic QF_NRA)\n{query}\n(check-sat)\n"


def export(owners: Owners, folder: Path) -> None:
    for query, steps in owners.items():
        heading = f"; Expected: unsat. Needed by {json.dumps(list(steps))}\n"
        write(folder / f"{sha256(query.encode()).hexdigest()[:16]}.smt2", heading + script(query))


def require_cvc5() -> None:
    if find_spec("cvc5") is None:
        raise InputError("--second-opinion needs cvc5, which is optional. Install it with: pip install cvc5")


def ask_cvc5(
    owners: Owners, timeout: float, jobs: int | None = None, progress: Callable[[int, int], None] | None = None
) -> Opinion:
    seconds = min(timeout, CVC5_SECONDS)
    answers: dict[str, object] = {}
    with Pool(None, jobs) as pool:
        for call, answer in pool.run(deque(Call(_cvc5, (query, seconds), seconds + 1, query) for query in owners)):
            answers[call.key] = answer
            if progress:
                progress(len(answers), len(owners))
    return _tally([(owners[query], {"unsat": True, "sat": False}.get(str(answers[query]))) for query in owners])


def ask_mpmath(records: Iterable[tuple[str, Record]], timeout: float, jobs: int | None = None) -> Opinion:
    """Each record comes with its step."""
    steps: dict[str, list[str]] = {}
    distinct: dict[str, Record] = {}
    for step, record in records:
        if record.evidence and record.goal:
            distinct[key := repr(record)] = record
            steps.setdefault(key, []).append(step)
    with Pool(None, jobs) as pool:
        found = pool.map([Call(_mpmath, (record,), timeout) for record in distinct.values()])
    answers = ([None] if isinstance(each, Lost) else each for each in found)
    return _tally([(steps[key], answer) for key, each in zip(distinct, answers, strict=True) for answer in each])


def _tally(answers: Sequence[tuple[Sequence[str], bool | None]]) -> Opinion:
    agreed, unfinished, disputed = ([steps for steps, a in answers if a is kind] for kind in (True, None, False))
    named = (tuple(dict.fromkeys(step for steps in group for step in steps)) for group in (unfinished, disputed))
    return Opinion(len(agreed), len(unfinished), len(disputed), *named)


def _mpmath(_: None, record: Record) -> list[bool | None]:
    from checkers.runner import resample

    return resample.answers(record.obligation(), read_evidence(record.evidence or {}))


def _cvc5(_: None, query: str, seconds: float) -> str:
    import cvc5

    solver = cvc5.Solver(cvc5.TermManager())
    solver.setOption("tlimit-per", str(max(1, int(1000 * seconds))))
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script(query), "query")
    answer = ""
    while not (command := parser.nextCommand()).isNull():
        answer = command.invoke(solver, parser.getSymbolManager())
    return answer.strip()
