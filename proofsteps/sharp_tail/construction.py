"""Sections 2 and 3: the learner.

Rows 1 to n of the sources are the sample. Every step holds for every outcome, so any other row is an arbitrary
input: row 0 replaces observation s in the neighbouring sample, and row n + 1 is the fresh test point.
"""

from proofsteps.sharp_tail import binomial_tail
from proofsteps.sharp_tail.paper import LARGE, LEARNER, RESULT, STANDING, proof
from proofsteps.sharp_tail.scales import GROUP


def over_coordinates(term: str) -> str:
    """The maximum over coordinate m of group l."""
    return f"maxof(maxof({term}, m, 1, d(l)), l, 0, K)"


proof.section(LEARNER)

proof.source("X(i, k, j)", "sign", title="Coordinate j of group k")
proof.source("Sigma(i)", "sign", title="The sign to memorize")
D = proof.define("D", "ceil(cells*n^2)", given=[LARGE], title="The number of memory cells")
proof.source("J(i)", "uniform", "D", title="The memory cell")

d = proof.define(
    "d(k)",
    "floor(bank_size*exp(-bank_decay*scale(k))/q_star)",
    given=[LARGE, "k >= 0"],
    using=[binomial_tail.q_star_positive],
    refs=["(9)"],
    title="The size of group k",
)
t = proof.define("t(k)", "s_star - 2*width(k)", given=[LARGE, "k >= 0"], refs=["(9)"], title="Where ramp k starts")
S = proof.define("S(k, j)", "sum(X(i, k, j), i, 1, n)", title="A coordinate's score")
ramp = proof.define("ramp(k, x)", "min(gamma*width(k), gamma/2*max(x - t(k), 0))", given=GROUP, refs=["(10)"])
a = proof.define("a(k, j)", "ramp(k, S(k, j))", given=GROUP, refs=["(10)"], title="A coordinate's amplitude")
H = proof.define(
    "H(z)",
    f"ite(K >= 0, {over_coordinates('a(l, m)*X(z, l, m)')} - {over_coordinates('-a(l, m)*X(z, l, m)')}, 0)",
    given=STANDING,
    refs=["(3)"],
    title="The symmetrized maximum at input z",
    notes=["With no scale, the paper's dummy coordinate of amplitude zero gives H = 0."],
)

C_MEM = "min(memory_gamma*gamma, memory_range*L)"
c_mem = proof.define("c_mem", C_MEM, refs=["(11)"])
sgn = proof.define("sgn(x)", "ite(x > 0, 1, ite(x < 0, -1, 0))")
cell = proof.define("cell(j)", "sum(ite(J(m) == j, Sigma(m), 0), m, 1, n)", title="The signs stored in cell j")
b = proof.define("b(j)", "c_mem*sgn(cell(j))", refs=["(11)"])

PREDICTOR = "L/2 - ramp_weight*H({z}) - b(J({z}))*Sigma({z}) - sign_weight*L*U({z})"
h = proof.define("h(z)", PREDICTOR.format(z="z"), given=STANDING, refs=["(12)"], title="The prediction at input z")

proof.section(RESULT)

loss = proof.define(
    "loss(z)",
    "abs(h(z) - 0)",
    given=STANDING,
    title="Absolute loss against the label 0",
    notes=[
        "Rows 1 to n of the sources are the sample. Any other row is an arbitrary input: row 0 replaces observation s "
        "in the neighbouring sample, and row n + 1 is the fresh test point."
    ],
)
R = proof.define("R", "average(loss(n + 1), n + 1)", given=STANDING, title="The risk, over a fresh input")
R_S = proof.define("R_S", "sum(loss(i), i, 1, n)/n", given=STANDING, title="The empirical risk")
G = proof.define("G", "R - R_S", given=STANDING, title="The generalization gap")
