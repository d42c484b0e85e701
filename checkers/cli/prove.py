"""`prove`: one claim, or a file of problems."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from checkers.cli import options
from checkers.cli.output import complain, emit, say
from checkers.language.errors import InputError
from checkers.report.overview import assuming, witness_text
from checkers.results import ClaimResult
from checkers.runner.claims import decide, read_claim, read_problems, sorts_of, unused_integers
from checkers.runner.settings import CLAIM_TIMEOUT, check_limits
from checkers.runner.store import Record

_INTEGER_NAMES = frozenset("ijkmn")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("claim", nargs="?", metavar="CLAIM", help='such as "log(1 + x) <= x"')
    parser.add_argument("--given", action="append", default=[], metavar="TEXT", help="a hypothesis; repeatable")
    parser.add_argument("--int", action="append", default=[], metavar="NAME", help="an integer variable; repeatable")
    parser.add_argument(
        "--var", action="append", default=[], metavar="NAMES:SORT", help='such as "x, y: vector"; repeatable'
    )
    parser.add_argument("--file", type=Path, metavar="F.jsonl", help="decide the problem on each line")
    options.add_limits(parser, CLAIM_TIMEOUT, "one claim")
    options.add_queries(parser)


def run(arguments: Namespace) -> int:
    check_limits(arguments.timeout, arguments.jobs)
    if arguments.file and (arguments.claim or arguments.given or arguments.int or arguments.var):
        raise InputError("With --file, the claims, hypotheses and sorts all come from the file.")
    if arguments.file is None and arguments.claim is None:
        raise InputError('Give a claim, as in: prove "log(1 + x) <= x" --given "x > -1"; or a file, with --file.')
    return _file(arguments) if arguments.file else _claim(arguments)


def _declared(texts: list[str]) -> Iterator[tuple[str, str]]:
    for text in texts:
        names, colon, sort = text.partition(":")
        if not colon or ":" in sort or not names.strip(", "):
            raise InputError(f'Give each --var some names and one sort, as in --var "x, y: vector", not {text!r}.')
        yield from ((name, sort.strip()) for name in names.replace(",", " ").split())


def _claim(arguments: Namespace) -> int:
    integers = [name for names in arguments.int for name in names.replace(",", " ").split()]
    step = read_claim(arguments.claim, arguments.given, sorts_of(integers, _declared(arguments.var)))
    [(result, finding)] = decide([step], arguments.timeout, wants_queries=options.wants_queries(arguments))
    result = replace(result, warnings=(*unused_integers(step, integers), *result.warnings))
    records = ((step.id, record) for record in finding.records)
    second = options.use_queries(arguments, ((step.id, query) for query in finding.queries), records)
    if arguments.json:
        emit({**_brief(result), **_details(result), **options.opinion_json(second)})
    else:
        say(str(result))
        for name, value in (result.witness or {}).items():
            if name in _INTEGER_NAMES and "/" in value:
                say(f"Here {name} is real. If it is an integer, add --int {name}.")
        options.say_opinion(second)
    return int(not result.status.passes or bool(second and second.disagreed))


def _file(arguments: Namespace) -> int:
    problems = read_problems(arguments.file)
    steps = [problem.step for problem in problems if problem.step]
    counts: Counter[str] = Counter()
    queries: list[tuple[str, str]] = []
    records: list[tuple[str, Record]] = []
    fails = False
    with closing(decide(steps, arguments.timeout, arguments.jobs, options.wants_queries(arguments))) as results:
        for problem in problems:
            if problem.step is None:
                counts["unreadable"] += 1
                complain(f"error: {arguments.file}, line {problem.line}: {problem.error}")
                if arguments.json:
                    blank = {"status": "unknown", "witness": None, "seconds": 0}
                    emit({"id": problem.id, **blank, "line": problem.line, "error": problem.error})
                continue
            result, finding = next(results)
            counts[result.status] += 1
            fails |= not result.status.passes
            queries += ((str(problem.id), query) for query in finding.queries)
            records += ((str(problem.id), record) for record in finding.records if arguments.second_opinion)
            if arguments.json:
                emit({"id": problem.id, **_brief(result)})
            else:
                say(f"{result.status:<11}{problem.id}{assuming(result)}  {witness_text(result)}".rstrip())
    second = options.use_queries(arguments, queries, records)
    if not arguments.json:
        say(", ".join(f"{count} {status}" for status, count in counts.most_common()))
        options.say_opinion(second)
    elif second:
        emit(options.opinion_json(second))
    return 2 if counts["unreadable"] else int(fails or bool(second and second.disagreed))


def _brief(result: ClaimResult) -> dict[str, Any]:
    brief = {"status": result.status, "witness": result.witness, "seconds": round(result.seconds, 4)}
    return brief | {name: texts for name in ("assumes", "warnings") if (texts := getattr(result, name))}


def _details(result: ClaimResult) -> dict[str, Any]:
    failure = result.failure
    return {
        "statement": result.statement.text,
        "given": [g.text for g in result.given],
        "integers": result.integers,
        "almost_surely": result.almost_surely,
        "method": result.method,
        "axioms": result.axioms,
        "links": [
            {"statement": link.formula.text, "status": link.status, "method": link.method, "account": account}
            for link, account in zip(result.links, result.accounts, strict=True)
        ],
        "failure": failure and {"where": failure.where, "message": failure.message, "sides": failure.sides},
    }
