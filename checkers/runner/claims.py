"""Single claims, alone or in a file of problems."""

import json
import re
from collections import deque
from collections.abc import Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path

from checkers.language.errors import InputError
from checkers.language.parser import declare, parse_claim
from checkers.language.terms import subterms, variables
from checkers.messages import suggestion
from checkers.proof.names import Names
from checkers.proof.reading import Written, text_of
from checkers.proof.steps import Step
from checkers.results import ClaimResult
from checkers.runner.assemble import step_result
from checkers.runner.examine import Finding, Job, examine, lost_finding, retried, told, with_grace
from checkers.runner.files import read_text
from checkers.runner.pool import Call, Lost, Pool
from checkers.search.preload import preload
from checkers.tex.marks import is_latex

_FIELDS = {"claim": (str, "text"), "given": (list, "a list of texts"), "vars": (dict, 'an object, as in {"n": "int"}')}


@dataclass(frozen=True)
class Problem:
    """A line of a problem file: a claim, or what is wrong with the line."""

    id: object
    line: int
    step: Step | None = None
    error: str = ""


def read_claim(claim: Written, given: Iterable[Written], sorts: Mapping[str, str], is_open: bool = True) -> Step:
    """In an open claim, names that `sorts` leaves out are real."""
    claim, *given = texts = [text_of(written) for written in (claim, *given)]
    if any(map(is_latex, texts)):
        from checkers.tex.formula.typed import plain_problem  # slow to import

        (claim, *given), shown = plain_problem(texts, sorts)
        sorts = shown if is_open else sorts
    names = Names()
    for meant in declare(sorts).values():
        names.declare_sorted(meant)
    scope = replace(names.scope(), is_open=is_open)
    term, hypotheses = parse_claim(claim, scope), tuple(parse_claim(g, scope) for g in given)
    return Step("claim", "claim", term, hypotheses, names, almost_surely=any(t.random for t in (term, *hypotheses)))


def sorts_of(integers: Iterable[str], declared: Iterable[tuple[str, str]]) -> dict[str, str]:
    sorts = dict.fromkeys(integers, "int")
    for name, sort in declared:
        if sorts.setdefault(name, sort) != sort:
            raise InputError(f"'{name}' is declared as both '{sorts[name]}' and '{sort}'.")
    return sorts


def unused_integers(step: Step, integers: Iterable[str]) -> tuple[str, ...]:
    """A warning for each name that was declared an integer and never used, which is likely a slip."""
    large = (t.args[1] for t in subterms(step.claim, *step.given) if t.op in ("eventually", "limit", "tends"))
    used = [v.value for v in variables(step.claim, *step.given, *large)]
    names = declare(dict.fromkeys(integers, "int"))
    return tuple(f"The integer '{n}' does not occur.{suggestion(n, used)}" for n in names if n not in used)


def read_problems(path: Path) -> list[Problem]:
    text = read_text(path)
    if re.match(r"\s*(\[\s*\{|\{\s*\n)", text):
        raise InputError(f"{path} is one JSON document. Write each problem on a line of its own, with no list around.")
    lines = enumerate(text.split("\n"), 1)
    problems = [_problem(number, line.strip().lstrip("\ufeff")) for number, line in lines if line.strip()]
    if not problems:
        raise InputError(f"{path} holds no problems.")
    return problems


def _problem(number: int, line: str) -> Problem:
    id: object = str(number)
    try:
        data = json.loads(line)
        if not isinstance(data, dict):
            raise InputError('Each line must be one JSON object, such as {"id": "a", "claim": "x^2 >= 0"}.')
        id = data.get("id", id)
        return Problem(id, number, _step_of({name: value for name, value in data.items() if value is not None}))
    except InputError as error:
        return Problem(id, number, error=str(error))
    except json.JSONDecodeError as error:
        return Problem(id, number, error=f"Not valid JSON: {error.msg}, at column {error.colno}.")
    except (ValueError, RecursionError):
        return Problem(id, number, error="The JSON nests too deeply, or holds too long a number.")


def _step_of(data: dict[str, Written]) -> Step:
    for name in data:
        # A misspelt "given" must not drop the hypotheses unseen.
        for field in get_close_matches(name.strip().lower(), _FIELDS.keys() - data.keys(), cutoff=0.75):
            raise InputError(f"There is no field '{name}'. Did you mean '{field}'?")
    if "claim" not in data:
        raise InputError("The field 'claim' is missing.")
    if isinstance(data.get("given"), str):
        data["given"] = [data["given"]]
    for name, (kind, description) in _FIELDS.items():
        if not isinstance(data.get(name, kind()), kind):
            raise InputError(f"The field '{name}' must be {description}.")
    return read_claim(data["claim"], data.get("given", ()), data.get("vars", {}), is_open=not data.get("vars"))


def decide(
    steps: Sequence[Step], timeout: float, jobs: int | None = None, wants_queries: bool = False
) -> Generator[tuple[ClaimResult, Finding], None, None]:
    """The result on each claim, in order, as soon as it and those before it are known."""
    job = Job({}, timeout, is_shared=True, wants_open_part=len(steps) == 1, wants_queries=wants_queries)
    queue = deque(Call(_decide, (i, job), with_grace(timeout)) for i in range(len(steps)))
    ended: dict[int, tuple[Finding, tuple[tuple[str, ...], ...]]] = {}
    given_out = 0
    if len(steps) > 1:
        preload()
    with Pool(steps, jobs) as pool:
        for call, value in pool.run(queue):
            index, job = call.args
            if not isinstance(value, Lost):
                ended[index] = value
            elif again := retried(job, value):
                queue.appendleft(call._replace(args=(index, again)))
            else:
                ended[index] = replace(lost_finding(steps[index], value), seconds=job.spent + value.seconds), ()
            while given_out in ended:
                finding, accounts = ended.pop(given_out)
                result = step_result(steps[given_out], finding)
                accounts = accounts or ((),) * len(result.links)
                yield ClaimResult(**vars(result), accounts=accounts, seconds=finding.seconds), finding
                given_out += 1


def _decide(steps: Sequence[Step], index: int, job: Job) -> tuple[Finding, tuple[tuple[str, ...], ...]]:
    finding = examine(steps[index], job, {})
    return finding, told(finding) if len(steps) == 1 else ()  # a file's answers have no room for them
