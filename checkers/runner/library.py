"""The stored proofs of the library's steps. The kernel replays them in each run, so nothing in them is believed.

python -m checkers.runner.library           proves each step whose stored proof no longer fits, and stores them all
python -m checkers.runner.library --check   only says which those are
"""

import argparse
import gzip
import json
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from checkers.kernel.certificate import MALFORMED, Rejected
from checkers.kernel.derivation import derive
from checkers.kernel.obligations import Kind
from checkers.kernel.verdict import judge
from checkers.proof.adoption import library
from checkers.proof.steps import Step
from checkers.runner.store import OUTLINE, Record

PATH = Path(__file__).parents[1] / "proof" / "library" / "certificates.json.gz"
_SECONDS = 300  # for one obligation


@cache
def _stored() -> dict[str, list[Record]]:
    data = json.loads(gzip.decompress(PATH.read_bytes()))
    return {id: [Record(**record) for record in records] for id, records in data.items()}


def shipped(step: Step) -> Sequence[Record]:
    """What is stored for the step, if it is the library's."""
    return _stored().get(step.id, ()) if step.names.is_library else ()


def library_steps() -> dict[str, Step]:
    """Those that are proved, premises first."""
    return {id: step for id, step in library().items() if step.kind == "claim"}


def faults(step: Step, records: Sequence[Record]) -> Iterator[str]:
    """Where the kernel alone does not get from these records to a proof that assumes nothing."""
    by_goal = {record.fingerprint: record for record in records if record.kind != OUTLINE and record.evidence}
    try:
        for obligation in derive(step, step.outline, {}).obligations:
            record = by_goal.get(obligation.fingerprint)
            verdict = judge(obligation, record.read(step.names.symbols) if record else None)
            if not verdict.evidence or not verdict.status.proved:
                wanted = "a point in its range" if obligation.kind == Kind.EMPTY else obligation.goal.claim
                yield f"{step.id}: nothing shows {wanted}"
    except (Rejected, *MALFORMED) as error:
        yield f"{step.id}: {error}"


def regenerate(is_afresh: bool = False) -> None:
    from checkers.runner.examine import Job, examine

    found = {
        id: examine(step, Job({}, _SECONDS, () if is_afresh else shipped(step)), {}).records
        for id, step in library_steps().items()
    }
    data = {id: [vars(record) for record in records] for id, records in found.items()}
    PATH.write_bytes(gzip.compress(json.dumps(data, separators=(",", ":")).encode(), mtime=0))
    _stored.cache_clear()


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser("python -m checkers.runner.library", description="Store the library's proofs.")
    parser.add_argument("--check", action="store_true", help="only replay the stored proofs")
    parser.add_argument("--afresh", action="store_true", help="search again even where the stored proof fits")
    options = parser.parse_args(arguments)
    if not options.check:
        regenerate(options.afresh)
    steps = library_steps()
    found = [fault for step in steps.values() for fault in faults(step, shipped(step))]
    print("\n".join(found) or f"The kernel confirms all {len(steps)} steps of the library.")
    return int(bool(found))


if __name__ == "__main__":
    sys.exit(main())
