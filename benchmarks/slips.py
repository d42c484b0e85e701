"""Plants each slip in a copy of its example, and checks the step that it makes false. Fails if one passes.

python benchmarks/slips.py [--timeout SECONDS] [NAME]...

slips/NAME.toml has the slips of proofsteps/examples/NAME.py: each a `step`, and `edits`, pairs of old and new text.
"""

import sys
import tempfile
import time
import tomllib
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path

from checkers import Status, check
from checkers.report.overview import witness_text
from checkers.results import StepResult
from checkers.runner.loading import load

SLIPS = Path(__file__).parent / "slips"
EXAMPLES = Path(__file__).parent.parent / "proofsteps" / "examples"


def with_slip(name: str, step: str, edits: list[list[str]], timeout: float) -> StepResult:
    text = (EXAMPLES / f"{name}.py").read_text(encoding="utf-8")
    for old, new in edits:
        if old not in text:
            sys.exit(f"{name}.py does not hold {old!r}.")
        text = text.replace(old, new)
    with tempfile.TemporaryDirectory() as folder:
        (copy := Path(folder) / f"{name}.py").write_text(text, encoding="utf-8")
        return check(load(str(copy)).proof, only=step, timeout=timeout, jobs=1).step(step)


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=sorted(path.stem for path in SLIPS.glob("*.toml")))
    parser.add_argument("--timeout", type=float, default=30)
    arguments, statuses = parser.parse_args(), Counter[Status]()
    for name in arguments.names:
        for slip in tomllib.loads((SLIPS / f"{name}.toml").read_text(encoding="utf-8"))["slip"]:
            start = time.monotonic()
            step = with_slip(name, slip["step"], slip["edits"], arguments.timeout)
            statuses[step.status] += 1
            print(
                f"{name} {step.id}: {step.status} ({time.monotonic() - start:.1f} s) {witness_text(step)}", flush=True
            )
    failing = sum(count for status, count in statuses.items() if not status.passes)
    print(f"{statuses.total()} slips: {failing} fail, {statuses[Status.REFUTED]} refuted")
    return int(not statuses or failing < statuses.total())


if __name__ == "__main__":
    sys.exit(main())
