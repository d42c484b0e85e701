"""Bounded differences: the gap's sensitivity, and the one-sided bound that holds with probability 1 - delta."""

from checkers import by, facts
from proofsteps.stability_lesson.conventions import STANDING
from proofsteps.stability_lesson.lesson import HIGH_PROBABILITY, assuming, proof, step

proof.section(HIGH_PROBABILITY)
proof.let("change(u)", "replaced(u, s) - u")
proof.let("swing", "2*beta + 1/n")
proof.let("root", "sqrt(n/2*log(1/delta))")
proof.let("penalty", "swing*root")
stable = proof.steps["stable-and-bounded"]

one_larger = step(
    "one-larger-term",
    "sum(ite(j == s, y, x), j, 1, n) == n*x + ite(1 <= s <= n, y - x, 0)",
    "n >= 0",
    by.last_term("sum(ite(j == s, y, x), j, 1, n)"),
    induction=("n", 0),
)
with assuming(*STANDING, "1 <= s <= n"):
    step(
        "risk-change",
        "abs(change(R)) <= beta",
        using=[
            stable.at(j=-1),
            by.termwise("replaced(R, s) <= average(loss(A, Z(-1)) + beta, -1)"),
            by.termwise("replaced(R, s) >= average(loss(A, Z(-1)) - beta, -1)"),
        ],
        refs="High probability",
    )
    proof.let("allowance", "ite(j == s, 1, beta)")
    term = step("term-change", "abs(change(loss(A, Z(j)))) <= allowance", "1 <= j <= n", [stable, stable.at(j=0)])
    step(
        "training-change",
        """abs(change(R_S)) == abs(sum(change(loss(A, Z(j))), j, 1, n))/n
           <= sum(allowance, j, 1, n)/n
           == ((n - 1)*beta + 1)/n
           <= beta + 1/n""",
        using=[
            "R_S",
            one_larger.at(x="beta", y=1),
            term.when(),
            by.termwise("sum(change(loss(A, Z(j))), j, 1, n) <= sum(allowance, j, 1, n)"),
            by.termwise("sum(-change(loss(A, Z(j))), j, 1, n) <= sum(allowance, j, 1, n)"),
        ],
        refs="High probability",
        title="The n - 1 kept terms move by at most beta each, and the replaced one by at most 1",
    )
    step(
        "sensitivity",
        "abs(change(g)) <= swing  # risk-change, training-change",
        result=True,
        refs="High probability",
        title="The gap's sensitivity to one example",
    )

with assuming("0 < delta <= 1"):
    step("confidence-penalty", "exp(-2*(x*root)^2/(n*x^2)) == delta and x*root >= 0", ["n >= 1", "x > 0"])
    step(
        "high-probability",
        "P(g <= beta + penalty) >= 1 - P(g - E(g) >= penalty) >= 1 - delta",
        STANDING,
        [
            "expected-gap",
            proof.steps["sensitivity"].at(s="i").when(),
            proof.steps["confidence-penalty"].at(x="swing"),
            facts.mcdiarmid.at(Y="g", W="replaced(g, i)", m="n", c="swing", t="penalty"),
            by.complement("g - E(g) >= penalty"),
            by.inclusion("not g - E(g) >= penalty", "g <= beta + penalty"),
        ],
        conclusion=True,
        refs="High probability",
        title="The high-probability bound",
    )
