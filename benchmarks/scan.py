"""Times `scan` on a generated paper: a first scan, a second, and a paper ten times the size.

python benchmarks/scan.py [--displays 100] [--jobs 2]
python benchmarks/scan.py --paper main.tex      a first and a second scan of a real paper
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser
from pathlib import Path
from typing import NamedTuple

GROWTH = 10
PREAMBLE = r"""\documentclass{article}
\newcommand{\E}[1]{\mathbb{E}\left[#1\right]}\newcommand{\norm}[1]{\left\|#1\right\|}
\begin{document}
"""
# A hypothesis and a display for each kind of lemma, with numbers A < B to fill in. As in real papers, about half of
# the links rest on facts that are not written down. One kind has a slip.
KINDS = (
    (r"$x > 0$", r"\log(A + B x) \le \log A + \frac{B x}{A} \le \log A + B x"),
    (r"$n \ge B$ be an integer", r"\sum_{k=1}^n \frac{A}{k(k+1)} = \frac{A n}{n+1} < A"),
    (
        r"$0 < \eta \le 1/(B L)$ and $L > 0$",
        r"\eta \norm{g}^2 - A L \eta^2 \norm{g}^2 \ge \eta (1 - A/B) \norm{g}^2 \ge 0",
    ),
    (r"$a, b \ge 0$", r"\sqrt{A a + B b} \le \sqrt{A a} + \sqrt{B b} \le \sqrt{B} (\sqrt a + \sqrt b)"),
    (r"$T \ge 1$", r"\mathrm{Regret}(T) \le A \sum_{t=1}^T \E{\ell_t(w_t)} \le B \sqrt{T \log K}"),
    (r"$\delta \in (0, 1)$", r"\Pr[\mathcal{F}] \le A \exp(-n \epsilon^2) \le \delta / B"),
    (r"$X$ be a random variable", r"\E{(X - A)^2} = \E{X^2} - 2 \cdot A \E{X} + A^2 \le B \sigma^2"),
    (r"$x, y \in \mathbb{R}^d$", r"f(x) - f(y) \le A \norm{x - y} \le \frac{B D}{\sqrt{k}}"),
    (r"$s > 0$", r"\sup_{h \in H} R(h) \le A \inf_{h \in H} R(h) + s = \frac{B}{m} + s"),
    (r"$p \in (0, 1)$", r"\frac{A}{p} + \frac{A}{1 - p} = \frac{A}{p (1 - p)} \ge 4 \cdot B"),
)


class Run(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float
    displays: int
    totals: dict[str, int]


def paper(displays: int) -> str:
    """No two lemmas have the same numbers, so no answer serves twice."""
    pairs = [(a, b) for a in range(2, 60) for b in range(a + 1, 61)]
    random.Random(0).shuffle(pairs)
    lemmas = []
    for i in range(displays):
        a, b = pairs[i // len(KINDS) % len(pairs)]
        hypothesis, chain = (text.replace("A", f"{a}").replace("B", f"{b}") for text in KINDS[i % len(KINDS)])
        lemmas.append(
            f"\\begin{{lemma}} Let {hypothesis}. Then the bound holds. \\end{{lemma}}\n"
            f"\\begin{{proof}} We have\n\\[ {chain}. \\label{{eq:{i}}} \\]\n\\end{{proof}}\n"
        )
    return PREAMBLE + "\n".join(lemmas) + "\\end{document}\n"


def scan(file: Path, folder: Path, jobs: int) -> Run:
    """The memory is that of the largest process."""
    command = [sys.executable, "-m", "checkers", "scan", file, "--out", folder, f"--jobs={jobs}", "--json"]
    with tempfile.TemporaryFile() as out:
        start = time.monotonic()
        _, _, usage = os.wait4(subprocess.Popen(list(map(str, command)), stdout=out).pid, 0)
        seconds = time.monotonic() - start
        out.seek(0)
        found = json.load(out)
    unit = 1 << 20 if sys.platform == "darwin" else 1 << 10
    return Run(
        seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / unit, len(found["displays"]), found["totals"]
    )


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--displays", type=int, default=100)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--no-growth", action="store_true", help="leave out the large paper")
    parser.add_argument("--paper", type=Path, help="scan this in place of the generated papers")
    arguments = parser.parse_args()
    count, runs = arguments.displays, {}
    print("| Scan | Displays | Seconds | CPU seconds | MB | Links |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        sizes = {"first": count, "second": count}
        sizes |= {} if arguments.no_growth or arguments.paper else {"large": GROWTH * count}
        for name, size in sizes.items():
            generated = Path(folder, f"paper{size}.tex")
            generated.write_text(paper(size), encoding="utf-8")
            run = runs[name] = scan(arguments.paper or generated, generated.with_suffix(""), arguments.jobs)
            links = ", ".join(f"{number} {outcome}" for outcome, number in run.totals.items() if number)
            print(
                f"| {name} | {run.displays} | {run.seconds:.1f} | {run.cpu:.1f} | {run.megabytes:.0f} | {links} |",
                flush=True,
            )
    first, second = runs["first"], runs["second"]
    print(f"\nSecond scan: {first.seconds / second.seconds:.1f} times as fast ({first.cpu / second.cpu:.1f} in CPU).")
    if large := runs.get("large"):
        cpu, memory = large.cpu / first.cpu, large.megabytes / first.megabytes
        print(f"{GROWTH} times the size takes {cpu:.1f} times the CPU and {memory:.1f} times the memory.")
    return int(first.totals != second.totals)


if __name__ == "__main__":
    sys.exit(main())
