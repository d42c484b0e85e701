"""The ghost example: the expected signed gap of any stable learner is at most beta in size."""

from checkers import by, facts
from proofsteps.stability_lesson.conventions import STANDING
from proofsteps.stability_lesson.lesson import EXPECTED_GAP, assuming, proof, step

proof.section(EXPECTED_GAP)
proof.let("tested", "loss(A, Z(-1))")
proof.let("trained", "loss(A, Z(j))")
proof.let("removed", "loss(replaced(A, j), Z(j))")

step(
    "ghost",
    "E(removed) == E(tested) == E(average(tested, -1)) == E(R)",
    ["1 <= j <= n", "P(Bounded) == 1"],
    [facts.exchangeability.at(Y="removed", W="tested"), facts.total_expectation.at(Y="tested", r=-1)],
    refs="Expected gap",
    title="To the rule trained without it, a removed example is a fresh test point",
)
with assuming(*STANDING):
    restored = step(
        "restored",
        "E(R) - beta == E(removed - beta) <= E(trained) <= E(removed + beta) == E(R) + beta  # ghost",
        "1 <= j <= n",
        proof.steps["stable-and-bounded"].at(s="j"),
        refs="Expected gap",
        title="Putting the example back costs at most beta",
    )
    step(
        "expected-gap",
        "abs(E(g)) <= beta",
        using=[
            "g",
            "R_S",
            by.termwise("E(g) == E(R - sum(trained, j, 1, n)/n)"),
            restored.when(),
            by.termwise("sum(E(trained), j, 1, n) <= sum(E(R) + beta, j, 1, n)"),
            by.termwise("sum(E(trained), j, 1, n) >= sum(E(R) - beta, j, 1, n)"),
        ],
        conclusion=True,
        refs="Expected gap",
        title="The expected signed gap",
    )
