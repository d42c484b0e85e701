"""A.1: sums of fair signs, the rare score s_star, and how the tail grows below it."""

from checkers import facts
from proofsteps.sharp_tail.paper import A1, LEARNER, assuming, define, proof, step

proof.section(LEARNER)
proof.source("U(i)", "sign", title="The sampling signs. Row i of each source belongs to observation i")

proof.section(A1)
define("V(m)", "sum(U(i), i, 1, m)", "m >= 0", title="A sum of m signs: B_m, T_m and V_m alike")
define("mass(m, c)", "binomial(m, c)/2^m", "m >= 0", title="The chance of c plus signs")
define("upper(m, c)", "sum(binomial(m, i), i, c, m)/2^m", "m >= 0", title="The chance of c or more plus signs")
define("tail(m, x)", "upper(m, ceil((m + x)/2))", "m >= 0", title="The chance that V(m) >= x")

with assuming("m >= 0"):
    step("law", "P(V(m) >= x) == tail(m, x)", using=facts.sign_sum_law.at(Y="U(i)", t="x"))
    step("law-mirrored", "P(-V(m) >= x) == tail(m, x)", using=facts.sign_sum_law.at(Y="-U(i)", t="x"))
    step("tail-decreases", "0 <= tail(m, y) == P(V(m) >= y) <= P(V(m) >= x) == tail(m, x) <= 1", "x <= y")
    step("half-tail", "1 <= P(V(m) >= 0) + P(-V(m) >= 0) == 2*tail(m, 0)")
    step("tail-at-level", "0 <= tail(m, 2*c - m) == upper(m, c) <= 1")
    step("top-level", "upper(m, c) == mass(m, c) + upper(m, c + 1)", "c <= m")
step("mass-positive", "0 < mass(m, c) == mass(m, m - c)", "0 <= c <= m")
step("mass-neighbours", "mass(m, c - 1)*(m - c + 1) == mass(m, c)*c", "1 <= c <= m")
step(
    "sign-hoeffding",
    "tail(m, x) == P(V(m) >= x) <= exp(-x^2/(2*m))",
    ["m >= 1", "x >= 0"],
    facts.hoeffding.at(Y="U(i)", a=-1, b=1, t="x"),
)

proof.let("widest", "scale_cap*n/scale_per_width")
proof.let("worst_ratio", "((1 + score_level)*n/2 + 1)/((1 - score_level)*n/2 - x)")

with assuming("n >= n0"):
    define("k_star", "ceil((1 + score_level)*n/2)", refs="A.1")
    define("s_star", "2*k_star - n", refs="A.1", title="The first attainable rare score")
    define("q_star", "tail(n, s_star)", refs=["(9)", "A.1"])
    define("q_low(r)", "tail(n, s_star - 2*r)", refs="A.1", title="The paper's q(r)")

    step("score-range", "score_level <= s_star/n <= score_level + 2/n", refs="(24)")
    step("hoeffding-exponent", "exp(-x^2/(2*n)) <= exp(-hoeffding_rate*n)", "x >= score_level*n", refs="(25)")
    step("rare-score", "q_star <= exp(-s_star^2/(2*n)) <= exp(-hoeffding_rate*n)", refs="(25)")
    step("lowered-tail", "0 <= q_low(r) == upper(n, k_star - r) <= 1")
    step("q-star-positive", "q_low(0) == q_star == mass(n, k_star) + q_low(-1) >= mass(n, k_star) > 0")

    step(
        "level-ratio-bound",
        "0 < worst_ratio < level_ratio",
        "0 <= x <= widest",
        refs="A.1",
        notes='"For all sufficiently large n" means n >= 9 at the paper\'s values: see the step level-ratio-threshold.',
    )
    step(
        "level-ratio",
        "c/(n - c + 1) <= worst_ratio < level_ratio",
        ["0 <= x <= widest", "0 <= c <= k_star"],
        refs="A.1",
    )
    step(
        "one-level-down",
        "mass(n, c - 1) == mass(n, c)*(c/(n - c + 1)) <= level_ratio*mass(n, c)",
        "1 <= c <= k_star",
        proof.steps["level-ratio"].at(x=0),
    )
    with assuming("0 <= r <= widest"):
        step("levels-down", "mass(n, k_star - r) <= level_ratio^r*mass(n, k_star)", induction=("r", 0))
        step("level-mass", "mass(n, k_star - r) <= level_ratio^r*mass(n, k_star) <= level_ratio^r*q_star")
        step(
            "tail-gains-level", "q_low(r) == q_low(r - 1) + mass(n, k_star - r) <= q_low(r - 1) + level_ratio^r*q_star"
        )
        step("tail-down", "q_low(r) <= (r + 1)*level_ratio^r*q_star", induction=("r", 0))

step(
    "tail-growth-base",
    "(r + 1)*level_ratio^r <= tail_growth^r",
    "r >= first_width",
    refs="(26)",
    notes="This needs r to be an integer, as it is in the paper. It fails at r = 1/2: see the step half-width.",
)
step(
    "tail-growth",
    "q_low(r)/q_star <= (r + 1)*level_ratio^r <= tail_growth^r  # tail-down",
    ["n >= n0", "first_width <= r <= widest"],
    refs="(26)",
)
