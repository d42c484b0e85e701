"""An arbitrary learner, replacement stability, and how deletion stability converts to it.

Rows 1 to n of Z are the sample, row 0 is the ghost that replaces an example, and row -1 is a fresh test point.
"""

from checkers import by
from proofsteps.stability_lesson.lesson import CONVENTIONS, proof

proof.section(CONVENTIONS)

proof.source("Z(i)", title="The examples, each coded as a real number")
proof.function("code(i, z)")
proof.function("loss(x, z)")

row = proof.define("row(s, i)", "ite(i == s, 0, i)", title="Example i of the sample with example s replaced")
proof.define(
    "A",
    "sum(code(i, Z(i)), i, 1, n)",
    title="What the learner keeps of the sample",
    notes=[
        "The functions code and loss are arbitrary, and loss(A, z) is the trained rule's loss at z. This form covers "
        "every deterministic learner, since code can give each example its own decimal places, so that A holds the "
        "whole sample."
    ],
)
proof.define("A'(s)", "sum(code(i, Z(row(s, i))), i, 1, n)", title="The same, after example s is replaced")

SIZE = ["n >= 1"]
R = proof.define("R", "average(loss(A, Z(-1)), -1)", title="The population risk")
R_S = proof.define("R_S", "sum(loss(A, Z(j)), j, 1, n)/n", given=SIZE, title="The training risk")
g = proof.define("g", "R - R_S", given=SIZE, title="The generalization gap")
R2 = proof.define("R'(s)", "average(loss(A'(s), Z(-1)), -1)")
R_S2 = proof.define("R_S'(s)", "sum(loss(A'(s), Z(row(s, j))), j, 1, n)/n", given=SIZE)
g2 = proof.define("g'(s)", "R'(s) - R_S'(s)", given=SIZE, title="The gap after example s is replaced")


def everywhere(claim: str) -> str:
    """For each replaced example s and each test point j."""
    return f"forall(forall({claim}, j, -1, n), s, 1, n)"


_STABLE = "abs(loss(A'(s), Z(j)) - loss(A, Z(j))) <= beta"
_BOUNDED = "0 <= loss(A, Z(j)) <= 1 and 0 <= loss(A'(s), Z(j)) <= 1"
proof.define(
    "Stable",
    everywhere(_STABLE),
    refs=["Stability"],
    title="Replacement stability",
    notes=[
        "The lesson asks this of all samples and test points. The steps assume only that it holds with probability 1 "
        "at the points drawn, which follows."
    ],
)
proof.define("Bounded", everywhere(_BOUNDED), title="Losses lie in [0, 1]")

STANDING = [*SIZE, "beta >= 0", "P(Stable) == 1", "P(Bounded) == 1"]
stable = proof.step(
    "stable-and-bounded",
    f"{_STABLE} and {_BOUNDED}",
    given=[*STANDING, "1 <= s <= n", "-1 <= j <= n"],
    using=[use for event in ("Stable", "Bounded") for use in (by.certain(event), by.member(event, s="s", j="j"))],
)

proof.step(
    "deletion-to-replacement",
    "abs(loss(x, z) - loss(y, z)) <= 2*beta",
    given=["abs(loss(x, z) - loss(w, z)) <= beta", "abs(loss(y, z) - loss(w, z)) <= beta"],
    result=True,
    refs=["Stability"],
    title="Deletion stability beta gives replacement stability 2*beta",
    notes=["x and y are the rules trained on two neighbouring samples, and w the rule trained on what they share."],
)
_CLIPPED = "max(0, min(1, 1/2 + beta*({})))"
proof.step(
    "factor-two-is-needed",
    f"abs({_CLIPPED.format('w + x')} - {_CLIPPED.format('w')}) <= beta"
    f" and {_CLIPPED.format('1')} - {_CLIPPED.format('-1')} == 2*beta",
    given=["0 <= beta <= 1/2", "-1 <= x <= 1"],
    refs=["Stability"],
    title="The factor 2 cannot be dropped",
    notes=[
        "Let the loss be 1/2 + beta*(the sum of the labels), clipped to [0, 1], for labels in [-1, 1]. Deleting a "
        "label x moves it by at most beta. Where the other labels add to 0, replacing -1 by 1 moves it by 2*beta."
    ],
)
