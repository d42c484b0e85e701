"""The ghost example: the expected signed gap of any stable learner is at most beta in size."""

from checkers import by, facts
from proofsteps.stability_lesson import conventions as learner
from proofsteps.stability_lesson.conventions import STANDING
from proofsteps.stability_lesson.lesson import EXPECTED_GAP, proof

proof.section(EXPECTED_GAP)

_TESTED, _TRAINED, _REMOVED = "loss(A, Z(-1))", "loss(A, Z(j))", "loss(A'(j), Z(j))"
_ghost = proof.step(
    "ghost",
    f"E({_REMOVED}) == E({_TESTED}) == E(R)",
    given=["1 <= j <= n"],
    using=[
        learner.row,
        facts.exchangeability.at(Y=_REMOVED, W=_TESTED),
        learner.R,
        by.termwise(f"E(R) == E(average({_TESTED}, -1))"),
        facts.total_expectation.at(Y=_TESTED, r=-1),
    ],
    refs=["Expected gap"],
    title="To the rule trained without it, a removed example is a fresh test point",
)
_restored = proof.step(
    "restored",
    f"E(R) - beta <= E({_TRAINED}) <= E(R) + beta",
    given=[*STANDING, "1 <= j <= n"],
    using=[
        _ghost,
        learner.stable.at(s="j"),
        by.termwise(f"E({_TRAINED}) <= E({_REMOVED} + beta)"),
        by.termwise(f"E({_TRAINED}) >= E({_REMOVED} - beta)"),
    ],
    refs=["Expected gap"],
    title="Putting the example back costs at most beta",
)
_TOTAL = f"sum(E({_TRAINED}), j, 1, n)"
expected_gap = proof.step(
    "expected-gap",
    "abs(E(g)) <= beta",
    given=STANDING,
    using=[
        learner.g,
        learner.R_S,
        by.termwise(f"E(g) == E(R - sum({_TRAINED}, j, 1, n)/n)"),
        _restored.when(),
        by.termwise(f"{_TOTAL} <= sum(E(R) + beta, j, 1, n)"),
        by.termwise(f"{_TOTAL} >= sum(E(R) - beta, j, 1, n)"),
    ],
    conclusion=True,
    refs=["Expected gap"],
    title="The expected signed gap",
)
