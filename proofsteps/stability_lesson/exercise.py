"""The exercise: both certificates at n = 1000, beta = 0.0001 and delta = 0.05."""

from checkers import by
from proofsteps.stability_lesson import high_probability
from proofsteps.stability_lesson.conventions import STANDING
from proofsteps.stability_lesson.expected_gap import expected_gap
from proofsteps.stability_lesson.high_probability import PENALTY, SENSITIVITY
from proofsteps.stability_lesson.lesson import EXERCISE, proof, rounds_to

proof.section(EXERCISE)

_VALUES = ["n == 1000", "beta == 0.0001", "delta == 0.05"]
_BOUND = "0.0001 + 0.0012*sqrt(500*log(20))"
_numbers = proof.step(
    "exercise-numbers",
    f"{SENSITIVITY} == 0.0012 and beta + {PENALTY} == {_BOUND}",
    given=_VALUES,
    refs=["Exercise"],
)
proof.step(
    "exercise-decimals",
    " and ".join(rounds_to(_BOUND, printed) for printed in ("0.0465", "0.0465427", "0.0465427307225")),
    refs=["Exercise"],
)
proof.step(
    "exercise",
    f"P(g <= {_BOUND}) >= 0.95 and abs(E(g)) <= 0.0001",
    given=[*_VALUES, *STANDING[-2:]],
    using=[_numbers, high_probability.bound, by.inclusion(f"g <= beta + {PENALTY}", f"g <= {_BOUND}"), expected_gap],
    result=True,
    refs=["Exercise"],
    title="The two certificates",
)
