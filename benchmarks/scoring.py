"""Puts problems to `prove --file`, as a user would, and marks the answers against their labels."""

import json
import os
import subprocess
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parent.parent
Problem = dict[str, Any]

# For each status that decides a problem, the label that it asserts.
_ASSERTS = {"discharged": True, "verified": True, "refuted": False, "undefined": "undefined", "vacuous": "vacuous"}
_ASKED = ("vars", "given", "claim")


class Mark(NamedTuple):
    id: str
    outcome: str  # "right", "wrong" or "open"
    seconds: float


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="a further problem file, or a folder")
    parser.add_argument("--only", action="store_true", help="leave out the sets stored in this repository")
    parser.add_argument("--timeout", type=float, default=10, help="seconds for one problem")
    parser.add_argument("--jobs", type=int, default=2)


def problem_files(paths: Iterable[Path], only: bool) -> list[Path]:
    stored = [] if only else [ROOT / "benchmarks", ROOT / "tests/search/problems"]
    found = (sorted(path.glob("*.jsonl")) if path.is_dir() else [path] for path in (*stored, *paths))
    return list(dict.fromkeys(file.resolve() for files in found for file in files))


def name_of(file: Path) -> str:
    """A stored set goes by its path in the repository, and any other by its file name."""
    return file.relative_to(ROOT).as_posix() if file.is_relative_to(ROOT) else file.name


def read(file: Path) -> list[Problem]:
    return [json.loads(line) for line in file.read_text(encoding="utf-8-sig").splitlines() if line.strip()]


def scalar_problems(arguments: Namespace) -> list[Problem]:
    """Those of the chosen sets that are about numbers alone."""
    files = [file for file in problem_files(arguments.paths, arguments.only) if not file.name.startswith("beyond")]
    return [problem for file in files for problem in read(file)]


def run_prove(checkout: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-m", "checkers", "prove", *arguments]
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    return subprocess.run(command, cwd=checkout, env=environment, capture_output=True, text=True, check=False)


def marks(problems: Sequence[Problem], timeout: float, jobs: int, checkout: Path = ROOT) -> list[Mark]:
    """The prover sees no label and no id."""
    if not problems:
        return []
    with tempfile.TemporaryDirectory() as folder:
        blind = Path(folder, "problems.jsonl")
        lines = (json.dumps({field: problem.get(field) for field in _ASKED}) for problem in problems)
        blind.write_text("\n".join(lines), encoding="utf-8")
        ended = run_prove(checkout, f"--file={blind}", "--json", f"--timeout={timeout}", f"--jobs={jobs}")
    answers = [json.loads(line) for line in ended.stdout.splitlines()]
    if len(answers) != len(problems):
        sys.exit(f"{ended.stderr}\nThere are {len(answers)} answers to {len(problems)} problems.")
    return [Mark(p["id"], _outcome(p, a["status"]), a["seconds"]) for p, a in zip(problems, answers, strict=True)]


def _outcome(problem: Problem, status: str) -> str:
    return "open" if status not in _ASSERTS else "right" if _ASSERTS[status] == problem["truth"] else "wrong"


def ids(marked: Iterable[Mark], outcome: str) -> list[str]:
    return [mark.id for mark in marked if mark.outcome == outcome]
