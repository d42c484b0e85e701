"""Proves the general bounds behind the tactic of approximants and stores the proofs, which saves each run that search.

Run it after a change to the table of approximants.
"""

import gzip
import json

from flint import ctx

from checkers.encoding import certificate_data
from checkers.kernel.certificate import Goal
from checkers.language.codec import encode
from checkers.numeric.samples import PRECISION, sample
from checkers.search.real.approximants import STORE, general_goals, searched_proof


def looks_true(goal: Goal) -> bool:
    with ctx.workprec(PRECISION):
        samples = sample(goal.hypotheses, goal.variables)
        return bool(samples) and samples.allows(goal.claim)


if __name__ == "__main__":
    proofs = {goal: searched_proof(goal) for goal in filter(looks_true, general_goals())}
    data = {encode(goal.formula): certificate_data(proof) for goal, proof in proofs.items() if proof}
    STORE.write_bytes(gzip.compress(json.dumps(data, separators=(",", ":")).encode(), mtime=0))
    print(f"Stored the proofs of {len(data)} of {len(proofs)} bounds that look true.")
