"""`new`: writes a small working proof to start from."""

import os
import shlex
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from checkers.cli.output import complain, emit, progress_bar, say
from checkers.language.errors import InputError

STARTER = '''"""A proof to start from. This file is Python, and checking it runs it."""

from checkers import Proof

# With auto=True, each step may use any earlier one.
proof = Proof("How many tries are enough", source="Lemma 1 of my draft", auto=True)

# Declare each constant once. To see what another value breaks: --set factor=1/2
proof.constant("factor", "1", "tries for each unit of log(1/delta)/p")
proof.variables("x, p, delta: real", "n: int")

# A step is proved for all values of its variables that satisfy its hypotheses.
proof.step("tangent", "1 - x <= exp(-x)", refs="(1)")

# These are hypotheses of every step from here on.
proof.assume("0 < p < 1", "0 < delta < 1", "n >= 1")
proof.define("failure", "(1 - p)^n", title="The chance that every try fails")

# Each link of a chain gets its own verdict, and shows the reason beside it.
proof.step(
    "enough-tries",
    """failure <= exp(-p*n)    # by (1)
               <= delta        # by the choice of n""",
    given="p*n >= factor*log(1/delta)",
    refs="Lemma 1",
    conclusion=True,
)
'''


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="such as draft.py; it must not exist yet")
    parser.add_argument("--from", dest="paper", type=Path, metavar="PAPER", help="make a step of each link of a paper")


def run(arguments: Namespace) -> int:
    path: Path = arguments.file
    if path.suffix.lower() != ".py":
        raise InputError(f"A proof file is Python, so its name must end in .py, as in {path.stem or 'draft'}.py.")
    if path.stem in {*sys.stdlib_module_names, "checkers", "proofsteps"}:
        raise InputError(f"{path.name} would hide the Python module '{path.stem}'. Try {path.stem}_proof.py.")
    text = _from_paper(arguments.paper, path) if arguments.paper and not path.exists() else STARTER
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        cause = "it exists already, and is left as it is" if path.exists() else error.strerror
        raise InputError(f"Cannot write {path}: {cause}.") from None
    if arguments.json:
        emit({"file": str(path)})
    else:
        say(f"Wrote {path}. Check it with: python -m checkers.run_all {shlex.quote(str(path))}")
    return 0


def _from_paper(paper: Path, file: Path) -> str:
    from checkers.scan import stored
    from checkers.scan.run import TIMEOUT, scan_document
    from checkers.scan.starter import starter
    from checkers.tex.document import read_document

    with progress_bar(paper.name) as progress:
        answers = stored.answers(stored.folder_for(paper), TIMEOUT)
        scan, _ = scan_document(read_document(paper), (), answers, progress=progress)
    for warning in scan.warnings:
        complain(str(warning))
    if not any(link.reading for display in scan.displays for link in display.links):
        raise InputError(f"{paper} has no displayed relation that can be read.")
    return starter(scan, Path(os.path.relpath(paper, file.parent)).as_posix())
