"""Remarks beside the argument. They reproduce printed numbers, so they keep the paper's values under `--set`."""

from checkers import by
from proofsteps.sharp_tail import banks, blocks, signs
from proofsteps.sharp_tail.corollary import STABLE_AND_BOUNDED
from proofsteps.sharp_tail.paper import (
    A1,
    A7,
    CENTERING,
    DISCUSSION,
    EXTREMES,
    INTRODUCTION,
    SHARP_TAIL,
    STANDING,
    proof,
)

proof.section(INTRODUCTION)

_POSITIVE = ["n >= 1", "L > 0", "gamma > 0", "p > 0"]
proof.cite(
    "expected-gap",
    "abs(E(G)) <= gamma",
    given=[*STANDING, *STABLE_AND_BOUNDED],
    source="Bousquet and Elisseeff, Stability and generalization, JMLR 2 (2002), as the paper quotes it",
    refs=["Section 1"],
    title="The guarantee in expectation. The argument does not use it",
)
proof.step(
    "quadratic-scale",
    "gamma*x^2/n == gamma*p and gamma*x == gamma*sqrt(n*p)",
    given=[*_POSITIVE, "x == sqrt(n*p)"],
    refs=["Section 1"],
    title="The quadratic construction's gap and amplitude at T = sqrt(n*p)",
)
_CLIPS = "p >= L^2/(gamma^2*n)"
proof.step(
    "clipping",
    f"(gamma*sqrt(n*p) >= L implies {_CLIPS}) and ({_CLIPS} implies gamma*p >= L*sqrt(p/n))"
    " and (gamma*p >= L*sqrt(p/n) implies gamma*sqrt(n*p) >= L)",
    given=_POSITIVE,
    refs=["Section 1"],
    title="Clipping starts exactly where gamma*p starts to dominate",
)

proof.section(CENTERING)
proof.step("printed-offset", "L/32 + L/8 + L/4 == 13*L/32 and L/2 - 13*L/32 == 3*L/32 and L/2 + 13*L/32 == 29*L/32")

proof.section(EXTREMES)
proof.step("printed-gain", "x*(1/4 - (1 + 1/4)/8) == 3*x/32 and 3/32*(p/16) == 3/512*p")

proof.section(SHARP_TAIL)
proof.step("printed-idle", "1 - 0.021 == 0.979 > 0.97")

proof.section(DISCUSSION)

proof.step(
    "chaos-centered",
    "E(gamma*(V(n)^2 - n)) == 0",
    given=["n >= 1"],
    using=[blocks.second_moment.at(m="n")],
    refs=["Section 7"],
    title="The quadratic chaos is centered",
)
_QUARTER = "tail(n, n/4)"
_last_level = proof.step("last-level", "binomial(n, n)/2^n == 2^(-n)", given=["n >= 0"])
_exponential = proof.step(
    "exponentially-rare",
    f"2^(-n) <= {_QUARTER} <= exp(-(n/4)^2/(2*n)) == exp(-n/32)",
    given=["n >= 1"],
    using=[
        signs.mass,
        signs.hoeffding.at(m="n", x="n/4"),
        signs.tail_decreases.at(m="n", x="n/4", y="n"),
        signs.tail_at_level.at(m="n", c="n"),
        signs.tail_at_level.at(m="n", c="n + 1"),
        signs.top_level.at(m="n", c="n"),
        _last_level,
    ],
    refs=["Section 7"],
    title="q_star = exp(-Theta(n))",
)
_CROSSES = "exists(S(k, j) >= n/4, j, 1, c)"
_bank_union = proof.step(
    "bank-union",
    f"P({_CROSSES}) <= c*{_QUARTER}",
    given=["n >= 1", "c >= 1"],
    using=[
        by.union_bound(_CROSSES),
        banks.score_law.at(x="n/4"),
        by.termwise(f"sum(P(S(k, j) >= n/4), j, 1, c) == sum({_QUARTER}, j, 1, c)"),
    ],
)
_dimension = proof.step("dimension-rate", "exp(-p)/x >= exp(n/64)", given=["p <= n/64", "0 < x <= exp(-n/32)"])
proof.step(
    "exponential-dimension",
    f"c >= exp(-p)/{_QUARTER} >= exp(n/64)",
    given=["n >= 1", "c >= 1", "p <= n/64", f"P({_CROSSES}) >= exp(-p)"],
    using=[_exponential, _bank_union, _dimension.at(x=_QUARTER)],
    refs=["Section 7"],
    title="A bank of c coordinates that crosses with probability exp(-p) is exponentially large",
)

proof.section(A1)

_RATIO = "(5*n/8 + 1)/(3*n/8 - x)"
proof.step(
    "level-ratio-threshold",
    f"(n >= 9 implies {_RATIO} < 2) and (n <= 8 implies {_RATIO} >= 2)",
    given=["n >= 1", "0 <= x <= n/1024"],
    title="The level ratio is below 2 exactly from n = 9",
)
proof.step("half-width", "(1/2 + 1)*2^(1/2) > 4^(1/2)", title="The last link of (26) fails at r = 1/2")

proof.section(A7)

proof.step(
    "memory-too-small",
    "min(gamma/4, L/8) == 1/4096 < 3/8192*L",
    given=["L == 1", "gamma == 1/1024"],
    title="Memory alone does not reach c1*L where a scale exists",
)
