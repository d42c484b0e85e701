"""The second half of A.4: the probability of a clean extreme."""

from checkers import by
from proofsteps.sharp_tail import banks, binomial_tail, construction, scales, tools
from proofsteps.sharp_tail.banks import ANY_SCALE, DECAY
from proofsteps.sharp_tail.paper import A4, EXTREMES, proof
from proofsteps.sharp_tail.scales import GROUP, SCALE

proof.section(EXTREMES)

_EVENT = "S(k, j) >= s_star and Quiet(k, j)"
proof.define(
    "Quiet(k, j)",
    "forall(forall((l == k and m == j) or S(l, m) < t(l), m, 1, d(l)), l, k, K)",
    given=GROUP,
    title="Every other coordinate of group k or a larger one is below its ramp",
)
proof.define("Clean(k)", f"exists({_EVENT}, j, 1, d(k))", given=GROUP, title="The paper's event E_k")

proof.section(A4)

_OWN = "(1 - q_low(width(k)))^(d(k) - 1)"
_LARGER = "prod((1 - q_low(width(l)))^d(l), l, k + 1, K)"
_SIZES = [banks.two_coordinates.at(), banks.two_coordinates.at(k="l").when()]


def _duty(l: str) -> str:
    """What coordinate m of group l must do on E_k, if the exceptional coordinate is j."""
    is_exceptional = f"({l} == k and m == j)"
    return f"({is_exceptional} implies S({l}, m) >= s_star) and ({is_exceptional} or S({l}, m) < t({l}))"


_DUTY = _duty("l")
_ALL_DUTIES = f"forall(forall({_DUTY}, m, 1, d(l)), l, k, K)"
_EXCEPTIONAL = [*SCALE, "1 <= j <= d(k)"]
_BELOW = "(1 - q_low(width(l)))"
_DUTY_CHANCE = f"ite(m == ite(l == k, j, 0), q_star, {_BELOW})"

_one_coordinate = proof.step(
    "coordinate-chance",
    f"P({_DUTY}) == {_DUTY_CHANCE}",
    given=[*GROUP, "l >= k", "m >= 1"],
    using=[
        construction.t,
        binomial_tail.q_star,
        binomial_tail.q_low,
        by.complement("S(l, m) >= t(l)"),
        banks.score_law.at(k="l", j="m", x="s_star"),
        banks.score_law.at(k="l", j="m", x="t(l)"),
        by.equivalent(_DUTY, "S(l, m) >= s_star").when("l == k and m == j"),
        by.equivalent(_DUTY, "S(l, m) < t(l)").when("l != k or m != j"),
    ],
)
_GROUP_CHANCE = f"prod(P({_DUTY}), m, 1, d(l))"
_one_group = proof.step(
    "group-chance",
    f"{_GROUP_CHANCE} == ite(l == k, q_star*{_BELOW}^(d(l) - 1), {_BELOW}^d(l))",
    given=[*_EXCEPTIONAL, "k <= l <= K"],
    using=[
        banks.two_coordinates.at(k="l"),
        _one_coordinate.when(),
        by.termwise(f"{_GROUP_CHANCE} == prod({_DUTY_CHANCE}, m, 1, d(l))"),
        *(
            case.at(s="ite(l == k, j, 0)", x="q_star", y=_BELOW, m="d(l)").when()
            for case in (tools.single_factor, tools.equal_factors)
        ),
    ],
)
_same_event = proof.step(
    "exceptional-event",
    f"({_EVENT} implies {_ALL_DUTIES}) and ({_ALL_DUTIES} implies {_EVENT})",
    given=_EXCEPTIONAL,
    using=[
        by.member("Quiet(k, j)", l="l", m="m"),
        by.member(_ALL_DUTIES, l="l", m="m"),
        by.member(_ALL_DUTIES, l="k", m="j"),
        by.have("Quiet(k, j)").when(_ALL_DUTIES),
    ],
)
_OWN_CHANCE = f"prod(P({_duty('k')}), m, 1, d(k))"
_LATER_CHANCE = f"prod({_GROUP_CHANCE}, l, k + 1, K)"
_one_choice = proof.step(
    "exceptional-chance",
    f"P({_EVENT}) == q_star*{_OWN}*{_LARGER}",
    given=_EXCEPTIONAL,
    using=[
        *_SIZES,
        _same_event,
        by.equivalent(_EVENT, _ALL_DUTIES),
        by.independent(_ALL_DUTIES),
        by.first_term(f"prod({_GROUP_CHANCE}, l, k, K)"),
        _one_group.at(l="k"),
        _one_group.when(),
        by.termwise(f"{_LATER_CHANCE} == {_LARGER}"),
        tools.equal_products.at(u=_OWN_CHANCE, v=_LATER_CHANCE, x=f"q_star*{_OWN}", y=_LARGER),
    ],
    title="The coordinates are independent",
)
exact = proof.step(
    "clean-exact",
    f"P(Clean(k)) == d(k)*q_star*{_OWN}*{_LARGER}",
    given=SCALE,
    using=[
        *_SIZES,
        construction.t,
        scales.first_scale,
        _one_choice.when(),
        by.member("Quiet(k, j)", l="k", m="j'"),
        by.disjoint("Clean(k)"),
        by.termwise(f"sum(P({_EVENT}), j, 1, d(k)) == sum(q_star*{_OWN}*{_LARGER}, j, 1, d(k))"),
    ],
    refs=["(34)"],
    title="Only one coordinate can be the exceptional one",
)

_SUM_LARGER = "sum(d(l)*q_low(width(l)), l, k + 1, K)"
_all_quiet = proof.step(
    "all-quiet",
    f"{_OWN}*{_LARGER} >= 1 - stray(k)",
    given=SCALE,
    using=[
        *_SIZES,
        binomial_tail.lowered_tail.at(r="width(k)"),
        binomial_tail.lowered_tail.at(r="width(l)"),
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
        _union,
        banks.bank,
        banks.few_strays,
        scales.first_scale,
        _factor.at(p="scale(k)"),
        tools.two_factors.at(u=f"bank_floor*{DECAY}", v="1 - stray_bound", x="d(k)*q_star", y="1 - stray(k)"),
    ],
    refs=["(36)", "(16)"],
)
