"""How many steps are still proved when every `using` list of a proof is deleted and `auto=True`.

    python benchmarks/inference.py PATH [STEP ...] [--keep-names] [--jobs N] [--seconds S]

With --keep-names, each list is cut down to the bare steps that it names, and `auto` stays off.
A step counts if it is proved within the given seconds of processor time, all its obligations together.
"""

import argparse
import signal
import time
from collections import deque
from unittest.mock import patch

from checkers.kernel.signature import well_defined
from checkers.proof.ledger import Ledger, Using
from checkers.proof.proof import Proof
from checkers.proof.reading import several
from checkers.proof.steps import Premise, Step
from checkers.runner.examine import Job, examine
from checkers.runner.loading import load
from checkers.runner.pool import Call, Lost, Pool
from checkers.search.preload import preload

_WALL_FACTOR = 20  # on a busy machine


def stripped(path: str, keeps_names: bool) -> tuple[Proof, list[str]]:
    """The proof without its hints, and the steps that had some."""
    hinted: list[str] = []
    add = Ledger.add

    def without_hints(ledger: Ledger, step: Step, using: Using) -> Step:
        if ledger.names.is_library:
            return add(ledger, step, using)
        if several(using) and step.kind in ("claim", "definition"):
            hinted.append(step.id)
        ledger.names.is_auto = not keeps_names
        return add(ledger, step, _named(ledger, step, using) if keeps_names else ())

    with patch.object(Ledger, "add", without_hints):
        return load(path).proof, hinted


def _named(ledger: Ledger, step: Step, using: Using) -> list[Step]:
    items = [ledger.steps.get(item) if isinstance(item, str) else item for item in several(using)]
    hints = (use for item in items if isinstance(item, Premise) for use in item.resolve(ledger.names, step.written))
    return list(dict.fromkeys([*(s for s in items if isinstance(s, Step)), *(use.step for use in hints if use.step)]))


class _TooSlow(BaseException):
    """No handler in the search catches this."""


def _stop(*_: object) -> None:
    raise _TooSlow


def _tried(proof: Proof, id: str, seconds: float) -> tuple[str, float, list[str]]:
    start = time.process_time()
    signal.signal(signal.SIGPROF, _stop)
    signal.setitimer(signal.ITIMER_PROF, seconds, 1)
    try:
        finding = examine(proof.steps[id], Job(proof.values(), _WALL_FACTOR * seconds), {})
    except _TooSlow:
        return "too slow", seconds, []
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    used = sorted(finding.basis.steps.difference(map(well_defined, proof.names.checked)))
    return "proved" if finding.status.proved else finding.status.value, time.process_time() - start, used


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("path")
    parser.add_argument("steps", nargs="*")
    parser.add_argument("--keep-names", action="store_true")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=10)
    arguments = parser.parse_args()
    proof, hinted = stripped(arguments.path, arguments.keep_names)
    ids, proved = arguments.steps or hinted, 0
    preload()
    with Pool(proof, arguments.jobs) as pool:
        limit = _WALL_FACTOR * arguments.seconds
        for call, value in pool.run(deque(Call(_tried, (id, arguments.seconds), limit) for id in ids)):
            status, seconds, used = (value.reason, value.seconds, []) if isinstance(value, Lost) else value
            proved += status == "proved" and seconds <= arguments.seconds
            print(f"{status:8} {seconds:5.1f} s  {call.args[0]}  {' '.join(used)}", flush=True)
    print(f"{proved} of {len(ids)} proved ({proved / max(1, len(ids)):.0%})")


if __name__ == "__main__":
    main()
