"""`prove` and `check`, for Python and notebooks. The search is imported at the first call."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from checkers.language.errors import InputError
from checkers.proof.proof import Proof
from checkers.proof.reading import Written, several
from checkers.results import ClaimResult, ProofResult
from checkers.runner.settings import CLAIM_TIMEOUT, TIMEOUT, check_limits


def prove(
    claim: Written, given: Sequence[Written] = (), integers: Sequence[Written] = (), timeout: float = CLAIM_TIMEOUT
) -> ClaimResult:
    """Decide a claim for all values that satisfy `given`. Variables are real unless `integers` names them."""
    from checkers.runner.claims import decide, read_claim, unused_integers

    check_limits(timeout)
    names = [str(name) for name in several(integers)]
    step = read_claim(claim, several(given), dict.fromkeys(names, "int"))
    [(result, _)] = decide([step], timeout)
    return replace(result, warnings=(*unused_integers(step, names), *result.warnings))


def check(
    proof: Proof,
    constants: Mapping[str, Written] | None = None,
    only: str | Sequence[str] | None = None,
    *,
    timeout: float = TIMEOUT,
    jobs: int | None = None,
) -> ProofResult:
    """Check every step, or `only` some and what they use, with these changes to the constants. Writes nothing."""
    from checkers.runner.checker import Checker, Extras
    from checkers.runner.loading import Loaded

    if not isinstance(proof, Proof):
        raise InputError(f"check takes a Proof, not {type(proof).__name__}. For a single claim, use prove.")
    check_limits(timeout, jobs)
    values = proof.values(constants)
    with Checker(Loaded(proof), jobs=jobs, timeout=timeout) as checker:
        return checker.run(values, several(only or ()), Extras(tables=True, figures=True)).result
