"""An arbitrary learner, replacement stability, and how deletion stability converts to it."""

from checkers import by
from proofsteps.stability_lesson.lesson import CONVENTIONS, define, proof, step

proof.section(CONVENTIONS)
proof.source(
    "Z(i)",
    title="The examples, each coded as a real number",
    notes="Rows 1 to n are the sample, row 0 is the ghost that replaces an example, and row -1 is a fresh test point.",
)
proof.function("code(i, z)")
proof.function("loss(x, z)")
define(
    "A",
    "sum(code(i, Z(i)), i, 1, n)",
    title="What the learner keeps of the sample",
    notes="The functions code and loss are arbitrary, and loss(A, z) is the trained rule's loss at z. This form covers "
    "every deterministic learner, since code can give each example its own decimal places, so that A holds the whole "
    "sample.",
)
define("R", "average(loss(A, Z(-1)), -1)", title="The population risk")
define("R_S", "sum(loss(A, Z(j)), j, 1, n)/n", "n >= 1", title="The training risk")
define("g", "R - R_S", "n >= 1", title="The generalization gap")

proof.let("everywhere(u)", "forall(forall(u, j, -1, n), s, 1, n)")  # for each replaced example s and test point j
proof.let("Close", "abs(loss(replaced(A, s), Z(j)) - loss(A, Z(j))) <= beta")
proof.let("InRange", "0 <= loss(A, Z(j)) <= 1 and 0 <= loss(replaced(A, s), Z(j)) <= 1")
define(
    "Stable",
    "everywhere(Close)",
    refs="Stability",
    title="Replacement stability",
    notes="The lesson asks this of all samples and test points. The steps assume only that it holds with probability 1 "
    "at the points drawn, which follows.",
)
define("Bounded", "everywhere(InRange)", title="Losses lie in [0, 1]")

STANDING = ["n >= 1", "beta >= 0", "P(Stable) == 1", "P(Bounded) == 1"]
step(
    "stable-and-bounded",
    "Close and InRange",
    [*STANDING, "1 <= s <= n", "-1 <= j <= n"],
    [by.certain("Stable"), by.certain("Bounded")],
)
step(
    "deletion-to-replacement",
    "abs(loss(x, z) - loss(y, z)) <= 2*beta",
    ["abs(loss(x, z) - loss(w, z)) <= beta", "abs(loss(y, z) - loss(w, z)) <= beta"],
    result=True,
    refs="Stability",
    title="Deletion stability beta gives replacement stability 2*beta",
    notes="x and y are the rules trained on two neighbouring samples, and w the rule trained on what they share.",
)
proof.let("clipped(u)", "max(0, min(1, 1/2 + beta*u))")
step(
    "factor-two-is-needed",
    "abs(clipped(w + x) - clipped(w)) <= beta and clipped(1) - clipped(-1) == 2*beta",
    ["0 <= beta <= 1/2", "-1 <= x <= 1"],
    refs="Stability",
    title="The factor 2 cannot be dropped",
    notes="Let the loss be 1/2 + beta*(the sum of the labels), clipped to [0, 1], for labels in [-1, 1]. Deleting a "
    "label x moves it by at most beta. Where the other labels add to 0, replacing -1 by 1 moves it by 2*beta.",
)
