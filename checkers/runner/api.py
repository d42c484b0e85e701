"""`prove` and `check`, for Python and notebooks. The search is imported at the first call."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from checkers.language.errors import InputError
from checkers.proof.proof import Proof
from checkers.proof.reading import Written, several
from checkers.results import ClaimResult, ProofResult
from checkers.runner.settings import CLAIM_TIMEOUT, TIMEOUT, check_limits


def prove(
    claim: Written,
    given: Sequence[Written] = (),
    integers: Sequence[Written] = (),
    timeout: float = CLAIM_TIMEOUT,
    *,
    variables: Mapping[str, str] | None = None,
) -> ClaimResult:
    """Decide a claim for all values that satisfy `given`.

    A name is real unless `integers` lists it, or `variables` gives its sort, as in {"f": "vector -> real"}.
    """
    from checkers.runner.claims import decide, read_claim, sorts_of, unused_integers

    check_limits(timeout)
    if not isinstance(variables or {}, Mapping):
        raise InputError('variables is a table of names and sorts, as in {"x": "vector"}.')
    names = [str(name) for name in several(integers)]
    step = read_claim(claim, several(given), sorts_of(names, (variables or {}).items()))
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
