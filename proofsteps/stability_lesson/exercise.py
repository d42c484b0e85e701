"""The exercise: both certificates at n = 1000, beta = 0.0001 and delta = 0.05."""

from checkers import by
from proofsteps.stability_lesson.lesson import EXERCISE, assuming, proof, rounds_to, step

proof.section(EXERCISE)
proof.let("answer", "0.0001 + 0.0012*sqrt(500*log(20))")

step(
    "exercise-decimals",
    " and ".join(rounds_to("answer", printed) for printed in ("0.0465", "0.0465427", "0.0465427307225")),
    refs="Exercise",
)
with assuming("n == 1000", "beta == 0.0001", "delta == 0.05"):
    step("exercise-numbers", "swing == 0.0012 and beta + penalty == answer", refs="Exercise")
    step(
        "exercise",
        "P(g <= answer) >= 0.95 and abs(E(g)) <= 0.0001",
        ["P(Stable) == 1", "P(Bounded) == 1"],
        ["exercise-numbers", "high-probability", "expected-gap", by.inclusion("g <= beta + penalty", "g <= answer")],
        result=True,
        refs="Exercise",
        title="The two certificates",
    )
