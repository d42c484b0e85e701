"""A.8: the moments of the gap, Corollary 2, and the minimax law (7)."""

from checkers import by, facts
from proofsteps.sharp_tail import centering, stability, theorem, tools
from proofsteps.sharp_tail import construction as learner
from proofsteps.sharp_tail.paper import A8, INTRODUCTION, RATE, RESULT, STANDING, proof

proof.section(A8)

_ORDERS = [*STANDING, "2 <= p <= c0*n"]
_MOMENT = "E(abs(G)^p)"

_power_order = proof.step("power-order", "0 <= x^p <= y^p", given=["0 <= x <= y", "p >= 1"])
_NONNEGATIVE = [_power_order.at(x="abs(G)", y="abs(G)"), by.termwise(f"{_MOMENT} >= E(0)")]
norm = proof.define("norm(p)", f"{_MOMENT}^(1/p)", given=[*STANDING, "p >= 1"], using=_NONNEGATIVE, title="||G||_p")
u_p = proof.define("u_p(p)", f"c1*{RATE}", given=[*STANDING, "p >= 1"], refs=["A.8"])

_moment = proof.step(
    "moment",
    f"{_MOMENT} >= u_p(p)^p*exp(-p) and u_p(p) > 0",
    given=_ORDERS,
    using=[
        u_p,
        theorem.theorem1,
        _power_order.at(x="abs(G)", y="abs(G)"),
        _power_order.at(x="u_p(p)", y="u_p(p)"),
        _power_order.at(x="u_p(p)", y="abs(G)").when(),
        by.inclusion(theorem.LARGE_GAP, "abs(G)^p >= u_p(p)^p"),
        facts.markov.at(Y="abs(G)^p", t="u_p(p)^p"),
        tools.two_factors.at(u="u_p(p)^p", x="u_p(p)^p", v="exp(-p)", y="P(abs(G)^p >= u_p(p)^p)"),
    ],
    refs=["A.8"],
)
_lower_root = proof.step("lower-root", "x^(1/p) >= u/e", given=["p >= 1", "u > 0", "x >= u^p*exp(-p)"], refs=["A.8"])

proof.section(RESULT)

corollary2 = proof.step(
    "corollary2",
    f"norm(p) >= c1/e*{RATE}",
    given=_ORDERS,
    using=[norm, u_p, _moment, _lower_root.at(x=_MOMENT, u="u_p(p)")],
    conclusion=True,
    refs=["Corollary 2", "(6)"],
    title="Moment sharpness, with c2 = c1/e",
)

proof.section(INTRODUCTION)

# What a theorem about all stable learners asks of this one.
STABLE_AND_BOUNDED = [
    "P(forall(abs(loss(n + 1) - loss'(s, n + 1)) <= gamma, s, 1, n)) == 1",
    "P(0 <= loss(n + 1) <= L) == 1",
]
UPPER = "33*p*gamma + L*sqrt(2*p/n)"
_upper_bound = proof.cite(
    "moment-upper-bound",
    f"norm(p) <= {UPPER}",
    given=[*STANDING, "p >= 2", *STABLE_AND_BOUNDED],
    source="Nguyen-Cung and Nguyen (2026), arXiv:2608.09870, as the paper quotes it",
    refs=["(1)"],
    title="The upper bound for every stable learner, applied to this one",
)

proof.section(A8)

_gap_range = proof.step(
    "gap-range",
    "abs(G) <= L",
    given=STANDING,
    using=[
        learner.G,
        learner.R_S,
        centering.risk,
        stability.bounded.at(z="i"),
        by.termwise("sum(loss(i), i, 1, n) >= sum(0, i, 1, n)"),
        by.termwise("sum(loss(i), i, 1, n) <= sum(L, i, 1, n)"),
    ],
    refs=["A.8"],
)
_upper_root = proof.step("upper-root", "x^(1/p) <= u", given=["p >= 1", "u > 0", "0 <= x <= u^p"])
_norm_range = proof.step(
    "norm-range",
    "norm(p) <= L",
    given=[*STANDING, "p >= 1"],
    using=[
        norm,
        *_NONNEGATIVE,
        _gap_range,
        _power_order.at(x="abs(G)", y="L"),
        by.termwise(f"{_MOMENT} <= E(L^p)"),
        _upper_root.at(x=_MOMENT, u="L"),
    ],
)
_ANY_ORDER = ["n >= 1", "L > 0", "gamma >= 0", "p > 0"]
_upper_terms = proof.step("upper-terms", f"{UPPER} <= 33*(gamma*p + L*sqrt(p/n))", given=_ANY_ORDER)
upper_rate = proof.step("upper-rate", f"min(L, {UPPER}) <= 33*{RATE}", given=_ANY_ORDER, using=[_upper_terms])

proof.section(INTRODUCTION)

_root_power = proof.step("root-power", "x <= u^p", given=["p >= 1", "x >= 0", "x^(1/p) <= u"])
_markov_ratio = proof.step(
    "markov-ratio", "x/(e*u)^p <= u^p/(e*u)^p == exp(-p) and (e*u)^p > 0", given=["p >= 1", "u > 0", "x <= u^p"]
)
_moment_tail = proof.step(
    "moment-tail",
    "P(abs(G) > e*u) <= exp(-p)",
    given=[*STANDING, "p >= 1", "u > 0", "norm(p) <= u"],
    using=[
        norm,
        *_NONNEGATIVE,
        _root_power.at(x=_MOMENT),
        _markov_ratio.at(x=_MOMENT),
        _power_order.at(x="e*u", y="abs(G)").when(),
        by.inclusion("abs(G) > e*u", "abs(G)^p >= (e*u)^p"),
        facts.markov.at(Y="abs(G)^p", t="(e*u)^p"),
    ],
)
_rate_positive = proof.step("rate-positive", f"{RATE} > 0", given=_ANY_ORDER)
_tail_at_order = proof.step(
    "tail-at-order",
    f"P(abs(G) > e*(33*{RATE})) <= exp(-p)",
    given=[*STANDING, "p >= 2"],
    using=[
        stability.stable.at(z="n + 1").when(),
        stability.bounded.at(z="n + 1"),
        _upper_bound,
        _norm_range,
        upper_rate,
        _rate_positive,
        _moment_tail.at(u=f"33*{RATE}"),
    ],
)
_order = proof.step(
    "confidence-order", "log(1/delta) >= 2 and exp(-log(1/delta)) == delta", given=["0 < delta <= exp(-2)"]
)
proof.step(
    "tail-scale",
    f"P(abs(G) > e*(33*{RATE.replace('p', 'log(1/delta)')})) <= delta",
    given=[*STANDING, "0 < delta <= exp(-2)"],
    using=[_order, _tail_at_order.at(p="log(1/delta)")],
    refs=["(2)"],
    title="The tail scale that (1) and Markov's inequality give, for this learner",
)

proof.section(RESULT)

proof.step(
    "minimax-law",
    f"c1/e*{RATE} <= norm(p) <= min(L, {UPPER}) <= 33*{RATE}",
    given=_ORDERS,
    using=[
        corollary2,
        _norm_range,
        upper_rate,
        stability.stable.at(z="n + 1").when(),
        stability.bounded.at(z="n + 1"),
        _upper_bound,
    ],
    result=True,
    refs=["(7)"],
    title="The minimax law, with its constants",
    notes=[
        "(7) omits n >= n0, which its lower direction needs.",
        "Checked for this learner, which attains the supremum up to a constant. For any other, the upper direction "
        "is (1) and the range bound with the step upper-rate.",
    ],
)
