"""Times the commands as a user runs them. Run it on a quiet machine: python benchmarks/run.py

Memory is the peak of the proportional set size, summed over the command and its workers, so it needs Linux.
"""

import argparse
import os
import platform
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from checkers.report import html
from checkers.runner import store
from checkers.runner.checker import Checker, Extras
from checkers.runner.loading import load

PAPER = "sharp_tail"
CHANGES = ("stray_bound=0.02", "stray_bound=0.019", "n0=6000")

# Each round has its own numbers, so that no obligation repeats, and leans on the round before.
GENERATED = """
from checkers import Proof

proof = Proof("Generated")
proof.constant("c", 1)
proof.variables(x="real", n="int")
last = proof.step("start", "x^2 + 1 >= 2*c*x")
for i in range(1, {steps} // 4 + 1):
    tangent = proof.step(f"tangent-{{i}}", f"log({{i}}*x) <= {{i}}*x - 1 < {{i}}*x", given=["x > 0"])
    proof.step(f"use-{{i}}", f"log({{i}}*n) < {{i}}*n + c", given=["n >= 1"], using=[tangent.at(x="n")])
    proof.step(f"decay-{{i}}", f"0 < exp(-{{i}}*x) <= c", given=[f"x >= 1/{{i}}"])
    last = proof.step(f"square-{{i}}", f"x^2 + {{i}} + 1 >= 2*c*x", using=[last])
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    status: int


def megabytes(pid: int) -> float:
    total = 0.0
    with suppress(OSError):
        lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
        total += sum(int(line.split()[1]) for line in lines if line.startswith("Pss:")) / 1024
        total += sum(megabytes(int(child)) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split())
    return total


def cost(folder: Path, *argv: str) -> Cost:
    start, cpu, peak = time.perf_counter(), sum(os.times()[2:4]), 0.0
    with subprocess.Popen([sys.executable, "-m", "checkers", *argv], cwd=folder, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, megabytes(process.pid))
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.25)
    return Cost(time.perf_counter() - start, sum(os.times()[2:4]) - cpu, peak, process.returncode)


def show(name: str, costs: list[Cost]) -> None:
    seconds, cpu, memory, statuses = zip(*costs, strict=True)
    figures = f"{statistics.median(seconds):.1f} | {statistics.median(cpu):.1f} | {max(memory):.0f} | {max(statuses)}"
    print(f"| {name} | {figures} |", flush=True)


def cold(folder: Path, *argv: str) -> Cost:
    shutil.rmtree(folder / "reports", ignore_errors=True)
    return cost(folder, "run_all", *argv)


def page_cost(folder: Path, jobs: int) -> str:
    """What the pictures add to a warm check, and then the page itself."""
    loaded, seconds = load(PAPER), []
    for figures in (False, True):
        start = time.perf_counter()
        with Checker(loaded, jobs=jobs, stored=store.cached(folder / "reports" / PAPER)) as checker:
            result = checker.run(loaded.proof.values(), extras=Extras(figures=figures)).result
        seconds.append(time.perf_counter() - start)
    start = time.perf_counter()
    size = len(html.render(result).encode()) / 1e6
    page = time.perf_counter() - start
    return f"report.html: {size:.2f} MB; its pictures add {seconds[1] - seconds[0]:.1f} s and the page {page:.1f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeat", type=int, default=3, help="runs on the bundled proofs; times are medians")
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()
    rounds, jobs = range(arguments.repeat), f"--jobs={arguments.jobs}"
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}, {jobs}\n")
    print("| Run | Seconds | CPU seconds | Peak MB | Exit status |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder, size = Path(name), len(load(PAPER).proof.steps)
        for steps in (size, 10 * size):
            (folder / "generated.py").write_text(GENERATED.format(steps=steps))
            show(f"Generated proof of about {steps} steps, cold", [cold(folder, "generated.py", jobs)])
            again = ("run_all", "generated.py", "--set", "c=1", jobs)
            show("The same, re-checked", [cost(folder, *again)])
        show("Both bundled proofs, cold", [cold(folder, jobs) for _ in rounds])
        show(f"{PAPER} ({size} steps), cold", [cold(folder, PAPER, jobs) for _ in rounds])
        for change in CHANGES:
            show(f"Re-check, --set {change}", [cost(folder, "run_all", PAPER, "--set", change, jobs) for _ in rounds])
        show("replay", [cost(folder, "replay", f"reports/{PAPER}", jobs) for _ in rounds])
        print(f"\n{page_cost(folder, arguments.jobs)}")


if __name__ == "__main__":
    main()
