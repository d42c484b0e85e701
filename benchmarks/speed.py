"""Times the prover against another checkout of this repository, in one run, and fails if it is not fast enough.

git worktree add /tmp/released 90c3f8e
python benchmarks/speed.py /tmp/released [PATH]...

Only true problems that both prove are compared. The two take turns, so that a change in load falls on both.
"""

import os
import resource
import statistics
import sys
import tempfile
from argparse import ArgumentParser
from pathlib import Path

import scoring

LIMITS = {"Median proof": 1 / 3, "All proofs": 1 / 2, "Start-up": 1 / 2}  # this checkout's time over the other's
_BATCH = 60
_STARTS = 11


def _start_up(checkout: Path) -> float:
    """CPU seconds, which a busy machine disturbs less than the clock."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    scoring.run_prove(checkout, "x^2 >= 0").check_returncode()
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="the checkout to compare with")
    scoring.add_arguments(parser)
    parser.set_defaults(jobs=1)
    arguments = parser.parse_intermixed_args()
    checkouts = (scoring.ROOT, arguments.other.resolve())
    problems = [problem for problem in scoring.scalar_problems(arguments) if problem["truth"] is True]
    for checkout in checkouts:
        scoring.run_prove(checkout, "log(1 + x^2) <= x^2")
    pairs: list[tuple[scoring.Mark, scoring.Mark]] = []
    for first in range(0, len(problems), _BATCH):
        batch = problems[first : first + _BATCH]
        ours, theirs = (scoring.marks(batch, arguments.timeout, arguments.jobs, checkout) for checkout in checkouts)
        pairs += zip(ours, theirs, strict=True)
    proved, unproved = (
        [(a.seconds, b.seconds) for a, b in pairs if a.outcome == b.outcome == o] for o in ("right", "open")
    )
    starts = [[_start_up(checkout) for checkout in checkouts] for _ in range(_STARTS)]
    rows = {
        "Median proof": [statistics.median(times) for times in zip(*proved, strict=True)],
        "All proofs": [sum(times) for times in zip(*proved, strict=True)],
        "Median time to give up": [statistics.median(times) for times in zip(*unproved, strict=True)],
        "Start-up": [statistics.median(times) for times in zip(*starts, strict=True)],
    }
    print(f"Both prove {len(proved)} of {len(pairs)} true problems, and neither proves {len(unproved)}.\n")
    print("| Seconds | This checkout | The other | Ratio | Limit |\n|---|---|---|---|---|")
    fails = False
    for name, (this, other) in ((name, times) for name, times in rows.items() if times):
        limit = LIMITS.get(name)
        print(f"| {name} | {this:.3f} | {other:.3f} | {this / other:.2f} | {f'{limit:.2f}' if limit else ''} |")
        fails |= limit is not None and this > limit * other
    return int(fails)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        # An installed package has its bytecode, so both checkouts get theirs.
        os.environ |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": folder}
        sys.exit(main())
