"""The paper's labels, variables and constants. No step of the argument repeats a constant's value."""

from checkers import Proof

INTRODUCTION = "1 Introduction"
RESULT = "2 Setup and result"
LEARNER = "3 The multiscale learner"
CENTERING = "4 Stability and centering"
EXTREMES = "5 Rare extremes create the linear tail"
SHARP_TAIL = "6 Proof of the sharp tail"
DISCUSSION = "7 Discussion"
A1 = "A.1 Notation and elementary bounds"
A2 = "A.2 The symmetrized maximum"
A3 = "A.3 The learner is stable and bounded"
A4 = "A.4 Probability of a clean extreme"
A5 = "A.5 Gap on the clean extreme event"
A6 = "A.6 Rademacher anti-concentration"
A7 = "A.7 Small scales, saturation, and simultaneity"
A8 = "A.8 Moment consequence"
AUDITS = "Appendix C: Audits"

proof = Proof(
    "The Sharp Tail of Uniform Stability",
    source="arXiv:2608.24098",
    labels=[
        *(f"({number})" for number in range(1, 49)),
        *["Theorem 1", "Corollary 2", "Lemma 3", "Lemma 4", "Lemma 5", "Section 1", "Section 7"],
        *(f"A.{number}" for number in range(1, 9)),
        *["Table 1", "Appendix C"],
    ],
    sections=[
        *[INTRODUCTION, RESULT, LEARNER, CENTERING, EXTREMES, SHARP_TAIL, DISCUSSION],
        *[A1, A2, A3, A4, A5, A6, A7, A8, AUDITS],
    ],
    auto=True,
)

step, define, assuming = proof.step, proof.define, proof.assuming

# The learner may depend on these and on nothing else, so one learner serves every p.
proof.fix("n: int", "L, gamma: real")
proof.variables("c, i, j, j', k, l, m, q, r, s, z: int", "p, u, v, w, x, y, delta: real")

# The construction.
proof.constant("first_width", 1, "r_0, the width of the first ramp", integer=True, low=1)
proof.constant("scale_ratio", 4, "r_k = first_width * scale_ratio^k", integer=True, low=2)
proof.constant("scale_per_width", 16, "p_k / r_k")
proof.constant("scale_cap", "1/64", "the largest p_k / n")
proof.constant("score_level", "1/4", "the least s_star / n", high=1)
proof.constant("bank_size", 8, "the factor in d_k")
proof.constant("bank_decay", "1/2", "the rate in d_k")
proof.constant("cells", 8, "D / n^2")
proof.constant("memory_gamma", "1/4", "the cap on c_mem / gamma")
proof.constant("memory_range", "1/8", "the cap on c_mem / L")
proof.constant("ramp_weight", "1/4", "the weight of H in (12)")
proof.constant("sign_weight", "1/4", "the weight of L*U in (12)")
proof.constant("block_level", "1/2", "a block's sum must reach sqrt(block_level*m)", high=1)
proof.constant("block_length", 16, "q = floor(p / (block_length*log(block_odds)))")
proof.constant("central_level", "1/16", "the threshold in (43), over sqrt(n)")

# The claimed bounds.
proof.constant("hoeffding_rate", "1/32", "the rate in (25)")
proof.constant("rare_rate", 2, "the rate in (30)")
proof.constant("level_ratio", 2, "the ratio of neighbouring binomial levels, in (26)")
proof.constant("tail_growth", 4, "the base on the right of (26)")
proof.constant("bank_floor", 7, "the lower factor in (31)")
proof.constant("growth_rate", "1/8", "tail_growth^r_k < exp(growth_rate*p_k), for (32)")
proof.constant("stray_rate", "3/8", "the rate in (32)")
proof.constant("stray_bound", "0.021", "the bound in (33)", high=1)
proof.constant("clean_prob", 6, "the factor in (16) and (36)")
proof.constant("agree_gain", "3/4", "the factor in (37)", high=1)
proof.constant("clean_gain", "3/32", "the factor in (17) and (39)")
proof.constant("offset", "13/32", "the largest |h_S - L/2| / L")
proof.constant("distinct_prob", "15/16", "the bound in (21)", high=1)
proof.constant("pz_prob", "1/12", "the bound in (40)", high=1)
proof.constant("block_odds", 24, "a block succeeds with probability at least 1/block_odds", low=1)
proof.constant("tail_level", "1/64", "the threshold in (20), over sqrt(n*p)")
proof.constant("tail_prob", "1/8", "the factor in (20)")
proof.constant("tail_rate", "1/8", "the rate in (20)")
proof.constant("central_prob", "0.45", "the bound in (43)", high=1)
proof.constant("scale_share", "1/4", "the factor in (22)")
proof.constant("memory_share", "1/64", "the factor in (45), and for p < p_0")
proof.constant("c0", "1/64", "Theorem 1 covers p <= c0*n")
proof.constant("c1", "3/8192", "the factor in Theorem 1; Corollary 2 has c1/e")
proof.constant("n0", 6400, "Theorem 1 covers n >= n0", integer=True, low=1)

STANDING = ["n >= n0", "L > 0", "0 <= gamma <= L"]
proof.let("p0", "scale_per_width*first_width")
proof.let("rate(p)", "min(L, gamma*p + L*sqrt(p/n))")
