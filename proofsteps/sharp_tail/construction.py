"""Sections 2 and 3: the scales and the learner."""

from proofsteps.sharp_tail.paper import LEARNER, RESULT, STANDING, assuming, define, proof, step

proof.section(LEARNER)
define(
    "width(k)",
    "first_width*scale_ratio^k",
    "k >= 0",
    integer=True,
    refs="(8)",
    title="The paper's r_k",
    notes="(8) does not say that k >= 0, which the integer widths need.",
)
define("scale(k)", "scale_per_width*width(k)", "k >= 0", refs="(8)", title="The paper's p_k")
define("rung(x)", "floor(log(x/p0)/log(scale_ratio))", "x > 0", title="The index of the largest scale up to x")
with assuming("k >= 0", "x > 0"):
    step("ladder", "(k <= rung(x) implies scale(k) <= x) and (k > rung(x) implies scale(k) > x)")
step("first-scale", "width(k) >= first_width and scale(k) == scale_per_width*width(k) >= p0", "k >= 0")
step("spacing", "scale(l) == scale_ratio^(l - k)*scale(k)", "0 <= k <= l", refs="A.4")
step("smaller-width", "width(l) <= width(k)/scale_ratio", "0 <= l < k")

proof.source("X(i, k, j)", "sign", title="Coordinate j of group k")
proof.source("Sigma(i)", "sign", title="The sign to memorize")
define("D", "ceil(cells*n^2)", "n >= n0", title="The number of memory cells")
proof.source("J(i)", "uniform", "D", title="The memory cell")
proof.let("top(u)", "maxof(maxof(u, m, 1, d(l)), l, 0, K)")  # over coordinate m of group l

with assuming(*STANDING):
    define(
        "ceiling",
        "ite(gamma*scale_cap*n <= L, scale_cap*n, L/gamma)",
        STANDING,
        refs="(8)",
        title="min(scale_cap*n, L/gamma), where L/0 is infinite",
    )
    step("ceiling-range", "0 < ceiling <= scale_cap*n and gamma*ceiling <= L")
    define("K", "rung(ceiling)", title="The last scale's index, or negative")
    last = proof.steps["ladder"].at(x="ceiling")
    step("scale-available", "scale(k) <= scale_cap*n and gamma*scale(k) <= L", "0 <= k <= K", last, refs="(8)")
    step("scale-unavailable", "scale(k) > scale_cap*n or gamma*scale(k) > L", ["k >= 0", "k > K"], last, refs="(8)")

    define("d(k)", "floor(bank_size*exp(-bank_decay*scale(k))/q_star)", "k >= 0", refs="(9)", title="Group k's size")
    define("t(k)", "s_star - 2*width(k)", "k >= 0", refs="(9)", title="Where ramp k starts")
    define("S(k, j)", "sum(X(i, k, j), i, 1, n)", title="A coordinate's score")
    define("ramp(k, x)", "min(gamma*width(k), gamma/2*max(x - t(k), 0))", "k >= 0", refs="(10)")
    define("a(k, j)", "ramp(k, S(k, j))", "k >= 0", refs="(10)", title="A coordinate's amplitude")
    define(
        "H(z)",
        "ite(K >= 0, top(a(l, m)*X(z, l, m)) - top(-a(l, m)*X(z, l, m)), 0)",
        refs="(3)",
        title="The symmetrized maximum at input z",
        notes="With no scale, the paper's dummy coordinate of amplitude zero gives H = 0.",
    )

    define("c_mem", "min(memory_gamma*gamma, memory_range*L)", refs="(11)")
    define("sgn(x)", "ite(x > 0, 1, ite(x < 0, -1, 0))")
    define("cell(j)", "sum(ite(J(m) == j, Sigma(m), 0), m, 1, n)", title="The signs stored in cell j")
    define("b(j)", "c_mem*sgn(cell(j))", refs="(11)")
    proof.let("predictor(z)", "L/2 - ramp_weight*H(z) - b(J(z))*Sigma(z) - sign_weight*L*U(z)")
    define("h(z)", "predictor(z)", refs="(12)", title="The prediction at input z")

    proof.section(RESULT)
    define(
        "loss(z)",
        "abs(h(z) - 0)",
        title="Absolute loss against the label 0",
        notes="Rows 1 to n of the sources are the sample, and any other row is an arbitrary input: row 0 replaces an "
        "observation in the neighbouring sample, and row n + 1 is the fresh test point.",
    )
    define("R", "average(loss(n + 1), n + 1)", title="The risk, over a fresh input")
    define("R_S", "sum(loss(i), i, 1, n)/n", title="The empirical risk")
    define("G", "R - R_S", title="The generalization gap")
