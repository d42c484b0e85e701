"""The queries that z3 found unsatisfiable, for other solvers: as SMT-LIB files, or put to cvc5."""

import json
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path

from checkers.language.errors import InputError
from checkers.runner.files import write
from checkers.runner.pool import Call, Pool

CVC5_SECONDS = 5  # for one query, unless the run's own limit is lower

Owners = Mapping[str, Sequence[str]]  # the steps that rely on each query


@dataclass(frozen=True)
class Opinion:
    """Counts of distinct queries."""

    agreed: int
    unfinished: int
    disagreed: int
    unfinished_steps: tuple[str, ...]
    disputed_steps: tuple[str, ...]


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
    disputed = [query for query in owners if answers[query] == "sat"]
    unfinished = [query for query in owners if answers[query] not in ("sat", "unsat")]
    steps = (tuple(dict.fromkeys(step for q in queries for step in owners[q])) for queries in (unfinished, disputed))
    return Opinion(len(owners) - len(unfinished) - len(disputed), len(unfinished), len(disputed), *steps)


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
