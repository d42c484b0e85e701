"""The second half of A.4: the probability of a clean extreme."""

from checkers import by
from proofsteps.sharp_tail import banks, binomial_tail, scales, tools
from proofsteps.sharp_tail.banks import ANY_SCALE, DECAY
from proofsteps.sharp_tail.paper import A4, EXTREMES, proof
from proofsteps.sharp_tail.scales import GROUP, SCALE

proof.section(EXTREMES)

proof.define(
    "Quiet(k, j)",
    "forall(forall((l == k and m == j) or S(l, m) < t(l), m, 1, d(l)), l, k, K)",
    given=GROUP,
    title="Every other coordinate of group k or a larger one is below its ramp",
)
proof.define(
    "Clean(k)", "exists(S(k, j) >= s_star and Quiet(k, j), j, 1, d(k))", given=GROUP, title="The paper's event E_k"
)

proof.section(A4)

_OWN = "(1 - q_low(width(k)))^(d(k) - 1)"
_LARGER = "prod((1 - q_low(width(l)))^d(l), l, k + 1, K)"
_SIZES = [banks.two_coordinates, banks.two_coordinates.at(k="l").when()]

# Complete enumeration needs groups of a few coordinates, so the instances shrink the construction's constants.
_TOY = {"first_width": 1, "scale_ratio": 2, "scale_per_width": 1, "bank_decay": "1/2", "n0": 1, "L": 1}
_TWO_GROUPS = {**_TOY, "n": 3, "gamma": 0, "scale_cap": 1, "score_level": 1, "bank_size": "1/2"}
_ONE_GROUP = {**_TOY, "n": 4, "gamma": "2/3", "scale_cap": 1, "score_level": "1/2", "bank_size": "3/2"}
exact = proof.test(
    "clean-exact",
    f"P(Clean(k)) == d(k)*q_star*{_OWN}*{_LARGER}",
    given=SCALE,
    using=_SIZES,
    instances=[{**_TWO_GROUPS, "k": 0}, {**_TWO_GROUPS, "k": 1}, {**_ONE_GROUP, "k": 0}],
    refs=["(34)"],
    title="E_k is a disjoint union over the exceptional coordinate, and the coordinates are independent",
)

_SUM_LARGER = "sum(d(l)*q_low(width(l)), l, k + 1, K)"
_all_quiet = proof.step(
    "all-quiet",
    f"{_OWN}*{_LARGER} >= 1 - stray(k)",
    given=SCALE,
    using=[
        *[*_SIZES, binomial_tail.lowered_tail.at(r="width(k)"), binomial_tail.lowered_tail.at(r="width(l)")],
        tools.product_inequality.at(chance="q_low(width(l))", copies="d(l)", k="k + 1", m="K"),
        tools.bernoulli.at(x="q_low(width(k))", r="d(k) - 1"),
        tools.near_one.at(u=_OWN, v=_LARGER, x="(d(k) - 1)*q_low(width(k))", y=_SUM_LARGER),
        by.first_term("stray(k)"),
    ],
)
_union = proof.step(
    "clean-union",
    "P(Clean(k)) >= d(k)*q_star*(1 - stray(k))",
    given=SCALE,
    using=[exact, _all_quiet, banks.two_coordinates, binomial_tail.q_star_positive],
    refs=["(35)"],
)
_factor = proof.step(
    "clean-factor",
    "bank_floor*exp(-bank_decay*p)*(1 - stray_bound) >= clean_prob*exp(-bank_decay*p) > 0",
    given=[ANY_SCALE],
    refs=["(36)"],
)
probability = proof.step(
    "clean-probability",
    f"P(Clean(k)) >= bank_floor*{DECAY}*(1 - stray_bound) >= clean_prob*{DECAY}",
    given=SCALE,
    using=[
        *[_union, banks.bank, banks.few_strays, scales.first_scale, _factor.at(p="scale(k)")],
        tools.two_factors.at(u=f"bank_floor*{DECAY}", v="1 - stray_bound", x="d(k)*q_star", y="1 - stray(k)"),
    ],
    refs=["(36)", "(16)"],
)
