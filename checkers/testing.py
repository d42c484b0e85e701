"""Makes each step of a proof one pytest test: `test_step = step_tests(proof)`."""

from collections.abc import Callable, Mapping

import pytest

from checkers.proof.proof import Proof
from checkers.proof.reading import Written
from checkers.report.terminal import summary
from checkers.results import ProofResult
from checkers.runner.assemble import step_result
from checkers.runner.checker import Checker
from checkers.runner.loading import Loaded
from checkers.runner.settings import TIMEOUT, check_limits


def step_tests(
    proof: Proof, constants: Mapping[str, Written] | None = None, timeout: float = TIMEOUT
) -> Callable[..., None]:
    """A test with a case for each step, which fails if that step does, whatever lies beneath it."""
    check_limits(timeout)
    values, checker = proof.values(constants), Checker(Loaded(proof), timeout=timeout)

    @pytest.mark.parametrize("step", list(proof.steps))
    def test_step(step: str, request: pytest.FixtureRequest) -> None:
        request.config.add_cleanup(checker.pool.close)
        [(_, _, finding)] = checker.findings([(step, values)])
        if not finding.status.passes:
            result = ProofResult(step, proof.title, (step_result(proof.steps[step], finding),))
            pytest.fail(summary(result), pytrace=False)

    return test_step
