"""Scores every problem set, and fails if an answer is wrong or a score is below its floor in floor.toml.

python benchmarks/floor.py [PATH]...
"""

import sys
import tomllib
from argparse import ArgumentParser
from pathlib import Path

import scoring

FLOORS = Path(__file__).with_suffix(".toml")


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    scoring.add_arguments(parser)
    parser.add_argument("--floors", type=Path, default=FLOORS, help="a TOML file with the least score of each set")
    arguments = parser.parse_intermixed_args()
    floors = tomllib.loads(arguments.floors.read_text(encoding="utf-8"))
    faults = []
    print("| Set | Decided | Of | Floor | Open |\n|---|---|---|---|---|")
    for file in scoring.problem_files(arguments.paths, arguments.only):
        name, marked = scoring.name_of(file), scoring.marks(scoring.read(file), arguments.timeout, arguments.jobs)
        score, floor = len(scoring.ids(marked, "right")), floors.get(name)
        print(f"| {name} | {score} | {len(marked)} | {floor} | {' '.join(scoring.ids(marked, 'open'))} |", flush=True)
        faults += [f"{name}: the answer to {wrong} is wrong." for wrong in scoring.ids(marked, "wrong")]
        if floor is None:
            faults.append(f'{name} has no floor. Add to {arguments.floors.name}: "{name}" = {score}')
        elif score < floor:
            faults.append(f"{name}: the score has fallen from {floor} to {score}.")
    print("", *faults or ["No score has fallen, and no answer is wrong."], sep="\n")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
