"""A.8: the moments of the gap, Corollary 2, and the minimax law (7)."""

from checkers import facts
from proofsteps.sharp_tail.paper import A8, INTRODUCTION, RESULT, STANDING, assuming, define, proof, step

proof.section(A8)
proof.let("moment(p)", "E(abs(G)^p)")
proof.let("upper_bound(p)", "33*p*gamma + L*sqrt(2*p/n)")
# What a theorem about all stable learners asks of this one.
proof.let(
    "Admissible",
    "P(forall(abs(loss(n + 1) - loss'(s, n + 1)) <= gamma, s, 1, n)) == 1 and P(0 <= loss(n + 1) <= L) == 1",
)
lower_root = step("lower-root", "x^(1/p) >= u/e", ["p >= 1", "u > 0", "x >= u^p*exp(-p)"], refs="A.8")
root_power = step("root-power", "x <= u^p", ["p >= 1", "x >= 0", "x^(1/p) <= u"])
step("upper-rate", "min(L, upper_bound(p)) <= 33*rate(p)", ["n >= 1", "L > 0", "gamma >= 0", "p > 0"])

with assuming(*STANDING):
    define("norm(p)", "moment(p)^(1/p)", "p >= 1", title="||G||_p")
    define("u_p(p)", "c1*rate(p)", "p >= 1", refs="A.8")
    step("total-loss", "0 <= sum(loss(i), i, 1, n) <= n*L")
    step("gap-range", "abs(G) == abs(L/2 - sum(loss(i), i, 1, n)/n) <= L", refs="A.8")
    step("power-range", "0 <= abs(G)^p <= L^p", "p >= 1")
    step("moment-range", "0 <= moment(p) <= L^p", "p >= 1")
    step("norm-range", "norm(p) == moment(p)^(1/p) <= (L^p)^(1/p) == L", "p >= 1")

    proof.section(INTRODUCTION)
    proof.cite(
        "moment-upper-bound",
        "norm(p) <= upper_bound(p)",
        ["p >= 2", "Admissible"],
        source="Nguyen-Cung and Nguyen (2026), arXiv:2608.09870, as the paper quotes it",
        refs="(1)",
        title="The upper bound for every stable learner, applied to this one",
    )
    step("upper-norm", "norm(p) <= min(L, upper_bound(p)) <= 33*rate(p)  # stable, bounded, (1)", "p >= 2")
    with assuming("p >= 1", "u > 0", "norm(p) <= u"):
        step("moment-bound", "moment(p) <= u^p", using=root_power.at(x="moment(p)"))
        step(
            "moment-tail",
            "P(abs(G) > e*u) <= P(abs(G)^p >= (e*u)^p) <= moment(p)/(e*u)^p <= u^p/(e*u)^p == exp(-p)",
            using=facts.markov.at(Y="abs(G)^p", t="(e*u)^p"),
        )
    moment_tail = proof.steps["moment-tail"].at(u="33*rate(p)")
    step("tail-at-order", "P(abs(G) > e*(33*rate(p))) <= exp(-p)  # upper-norm", "p >= 2", moment_tail)
    step(
        "tail-scale",
        "P(abs(G) > e*(33*rate(log(1/delta)))) <= delta",
        "0 < delta <= exp(-2)",
        proof.steps["tail-at-order"].at(p="log(1/delta)"),
        refs="(2)",
        title="The tail scale that (1) and Markov's inequality give, for this learner",
    )

with assuming(*STANDING, "2 <= p <= c0*n"):
    proof.section(A8)
    step("level", "u_p(p) > 0 and u_p(p)^p > 0")
    step("power-tail", "P(abs(G)^p >= u_p(p)^p) >= P(G >= u_p(p)) >= exp(-p)  # Theorem 1")
    step(
        "moment",
        "moment(p) >= u_p(p)^p*P(abs(G)^p >= u_p(p)^p) >= u_p(p)^p*exp(-p)",
        using=facts.markov.at(Y="abs(G)^p", t="u_p(p)^p"),
        refs="A.8",
    )

    proof.section(RESULT)
    step(
        "corollary2",
        "norm(p) >= u_p(p)/e == c1/e*rate(p)",
        using=["moment", lower_root.at(x="moment(p)", u="u_p(p)")],
        conclusion=True,
        refs=["Corollary 2", "(6)"],
        title="Moment sharpness, with c2 = c1/e",
    )
    step(
        "minimax-law",
        "c1/e*rate(p) <= norm(p) <= min(L, upper_bound(p)) <= 33*rate(p)",
        result=True,
        refs="(7)",
        title="The minimax law, with its constants",
        notes=[
            "(7) omits n >= n0, which its lower direction needs.",
            "Checked for this learner, which attains the supremum up to a constant. For any other, the upper direction "
            "is (1) and the range bound with the step upper-rate.",
        ],
    )
