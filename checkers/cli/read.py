"""`read`: how a LaTeX formula is read."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from checkers.cli.output import complain, emit, say
from checkers.language.errors import InputError
from checkers.runner.files import read_text
from checkers.tex.formula import Reading, read_expression
from checkers.tex.formula.typed import expanded, only_reading


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("latex", nargs="?", metavar="LATEX", help=r"such as '\log(1 + x) \le x'")
    parser.add_argument("--preamble", default="", metavar="TEXT", help="definitions of the macros that it uses")
    parser.add_argument("--file", type=Path, metavar="F.jsonl", help="read the formula on each line")


def run(arguments: Namespace) -> int:
    if (arguments.file is None) == (arguments.latex is None):
        raise InputError(r"Give one formula, as in: read '\log(1 + x) \le x'; or a file, with --file.")
    if arguments.file:
        return _file(arguments.file, arguments.preamble, arguments.json)
    answer = _answer(None, arguments.latex, arguments.preamble)
    if arguments.json:
        emit(answer)
    elif answer["error"]:
        complain(answer["error"])
    else:
        say(answer["reading"])
        for name, sort in answer["sorts"].items():
            if sort != "real":
                say(f"  {name}: {sort}")
    return int(answer["reading"] is None)


def _file(path: Path, preamble: str, as_json: bool) -> int:
    lines = [(number, line.strip().lstrip("\ufeff")) for number, line in enumerate(read_text(path).split("\n"), 1)]
    if not any(line for _, line in lines):
        raise InputError(f"{path} holds no formulas.")
    status = 0
    for number, line in (pair for pair in lines if pair[1]):
        try:
            data = _entry(line)
            answer = _answer(data.get("id", str(number)), data["latex"], f"{preamble}\n{data.get('preamble') or ''}")
            status = max(status, int(answer["reading"] is None))
        except InputError as error:
            complain(f"error: {path}, line {number}: {error}")
            answer, status = {"id": str(number), "reading": None, "error": str(error)}, 2
        if as_json:
            emit(answer)
        else:
            say(f"{answer['id']}  {answer['reading'] or 'not read: ' + answer['error']}")
    return status


def _entry(line: str) -> dict[str, Any]:
    try:
        data = json.loads(line)
    except (ValueError, RecursionError) as error:
        hint = "Write each backslash twice." if "escape" in str(error) else "Write one JSON object on each line."
        raise InputError(f"Not valid JSON: {getattr(error, 'msg', error)}. {hint}") from None
    if not isinstance(data, dict) or not isinstance(data.get("latex"), str):
        raise InputError('Each line must be one JSON object with the text "latex", as in {"id": "a", "latex": "x^2"}.')
    if not isinstance(data.get("preamble") or "", str):
        raise InputError("The field 'preamble' must be text.")
    return data


def _answer(id: object, latex: str, preamble: str) -> dict[str, Any]:
    readings: tuple[Reading, ...] = ()
    try:
        readings = read_expression(expanded(latex, preamble))
        reading = only_reading(readings)
    except InputError as error:
        candidates = [{"reading": r.text, "opaque": r.opaque, "choices": r.choices} for r in readings]
        return {"id": id, "reading": None, "error": str(error), "candidates": candidates}
    return {"id": id, "reading": reading.text, "error": None, "sorts": reading.sorts}
