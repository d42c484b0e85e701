"""Remarks beside the argument. They reproduce printed numbers, so they keep the paper's values under `--set`."""

from proofsteps.sharp_tail import paper
from proofsteps.sharp_tail.paper import STANDING, assuming, proof, step

proof.section(paper.INTRODUCTION)
proof.cite(
    "expected-gap",
    "abs(E(G)) <= gamma",
    [*STANDING, "Admissible"],
    source="Bousquet and Elisseeff, Stability and generalization, JMLR 2 (2002), as the paper quotes it",
    refs="Section 1",
    title="The guarantee in expectation. The argument does not use it",
)
with assuming("n >= 1", "L > 0", "gamma > 0", "p > 0"):
    step(
        "quadratic-scale",
        "gamma*x^2/n == gamma*p and gamma*x == gamma*sqrt(n*p)",
        "x == sqrt(n*p)",
        refs="Section 1",
        title="The quadratic construction's gap and amplitude at T = sqrt(n*p)",
    )
    step(
        "clipping",
        "(gamma*sqrt(n*p) >= L iff p >= L^2/(gamma^2*n)) and (p >= L^2/(gamma^2*n) iff gamma*p >= L*sqrt(p/n))",
        refs="Section 1",
        title="Clipping starts exactly where gamma*p starts to dominate",
    )

proof.section(paper.CENTERING)
step("printed-offset", "L/32 + L/8 + L/4 == 13*L/32 and L/2 - 13*L/32 == 3*L/32 and L/2 + 13*L/32 == 29*L/32")
proof.section(paper.EXTREMES)
step("printed-gain", "x*(1/4 - (1 + 1/4)/8) == 3*x/32 and 3/32*(p/16) == 3/512*p")
proof.section(paper.SHARP_TAIL)
step("printed-idle", "1 - 0.021 == 0.979 > 0.97")

proof.section(paper.DISCUSSION)
proof.let("Crosses", "exists(S(k, j) >= n/4, j, 1, c)")
with assuming("n >= 1"):
    step("chaos-centered", "E(gamma*(V(n)^2 - n)) == 0", refs="Section 7", title="The quadratic chaos is centered")
    step(
        "exponentially-rare",
        "2^(-n) == tail(n, n) <= tail(n, n/4) <= exp(-(n/4)^2/(2*n)) == exp(-n/32)",
        refs="Section 7",
        title="q_star = exp(-Theta(n))",
    )
    step("bank-union", "P(Crosses) <= sum(P(S(k, j) >= n/4), j, 1, c) == c*tail(n, n/4)", "c >= 1")
    step(
        "exponential-dimension",
        "c >= exp(-p)/tail(n, n/4) >= exp(-p)/exp(-n/32) >= exp(n/64)",
        ["c >= 1", "p <= n/64", "P(Crosses) >= exp(-p)"],
        refs="Section 7",
        title="A bank of c coordinates that crosses with probability exp(-p) is exponentially large",
    )

proof.section(paper.A1)
step(
    "level-ratio-threshold",
    "n >= 9 iff (5*n/8 + 1)/(3*n/8 - x) < 2",
    ["n >= 1", "0 <= x <= n/1024"],
    title="The level ratio is below 2 exactly from n = 9",
)
step("half-width", "(1/2 + 1)*2^(1/2) > 4^(1/2)", title="The last link of (26) fails at r = 1/2")

proof.section(paper.A7)
step(
    "memory-too-small",
    "min(gamma/4, L/8) == 1/4096 < 3/8192*L",
    ["L == 1", "gamma == 1/1024"],
    title="Memory alone does not reach c1*L where a scale exists",
)
