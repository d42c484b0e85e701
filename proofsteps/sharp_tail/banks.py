"""The first half of A.4: each group's size, and how many of its coordinates stray above the ramp's start."""

from checkers import by, facts
from proofsteps.sharp_tail import binomial_tail, construction, scales, signs, tools
from proofsteps.sharp_tail.paper import A4, LARGE, P0, STANDING, proof
from proofsteps.sharp_tail.scales import GROUP, SCALE

proof.section(A4)

# The steps about the real p are the arithmetic. The others apply it at p = scale(k).
ANY_SCALE = f"p >= {P0}"
_AT_SCALE = {"p": "scale(k)"}
DECAY = "exp(-bank_decay*scale(k))"

_rare_rate = proof.step(
    "rare-rate", "exp(-hoeffding_rate*n) <= exp(-rare_rate*p)", given=[LARGE, f"{P0} <= p <= scale_cap*n"]
)
_rare = proof.step(
    "rare-at-scale",
    "0 < q_star <= exp(-rare_rate*scale(k))",
    given=SCALE,
    using=[
        scales.first_scale,
        scales.available,
        binomial_tail.q_star_positive,
        binomial_tail.rare_score,
        _rare_rate.at(**_AT_SCALE),
    ],
    refs=["(30)"],
)

_floor_loss = proof.step(
    "floor-loss",
    "bank_size*exp(-bank_decay*p) - exp(-rare_rate*p) >= bank_floor*exp(-bank_decay*p) > exp(-rare_rate*p)",
    given=[ANY_SCALE],
)
bank = proof.step(
    "bank",
    f"bank_size*{DECAY} >= d(k)*q_star >= bank_size*{DECAY} - q_star >= bank_floor*{DECAY}",
    given=SCALE,
    using=[
        construction.d,
        scales.first_scale,
        _rare,
        _floor_loss.at(**_AT_SCALE),
        tools.floor_multiple.at(x="q_star", y=f"bank_size*{DECAY}"),
    ],
    refs=["(31)", "(18)"],
)
two_coordinates = proof.step(
    "two-coordinates",
    "d(k) >= 2",
    given=SCALE,
    using=[scales.first_scale, _rare, bank, _floor_loss.at(**_AT_SCALE)],
    refs=["A.4"],
)

_growth_rate = proof.step(
    "growth-rate",
    "tail_growth^r == exp(log(tail_growth)*r) < exp(growth_rate*scale_per_width*r)",
    given=["r >= first_width"],
    refs=["A.4"],
)
_stray_rate = proof.step(
    "stray-rate",
    "bank_size*exp(-bank_decay*p)*x <= bank_size*exp(-bank_decay*p + growth_rate*p) <= bank_size*exp(-stray_rate*p)",
    given=[ANY_SCALE, "x <= exp(growth_rate*p)"],
    refs=["(19)"],
)
_strays = proof.step(
    "group-strays",
    f"d(k)*q_low(width(k)) <= bank_size*{DECAY}*tail_growth^width(k) <= bank_size*exp(-stray_rate*scale(k))",
    given=SCALE,
    using=[
        scales.first_scale,
        scales.available,
        _rare,
        bank,
        two_coordinates,
        binomial_tail.tail_growth.at(r="width(k)"),
        binomial_tail.lowered_tail.at(r="width(k)"),
        tools.two_factors.at(
            u="d(k)*q_star", v="q_low(width(k))/q_star", x=f"bank_size*{DECAY}", y="tail_growth^width(k)"
        ),
        _growth_rate.at(r="width(k)"),
        _stray_rate.at(x="tail_growth^width(k)", **_AT_SCALE),
    ],
    refs=["(32)", "(19)"],
)

stray = proof.define(
    "stray(k)",
    "sum(d(l)*q_low(width(l)), l, k, K)",
    given=GROUP,
    title="The expected number of coordinates on a ramp, from group k upwards",
)
_SERIES = "sum(exp(-stray_rate*scale_ratio^j*{}), j, 0, oo)"
_stray_series = proof.step(
    "stray-sum", f"bank_size*{_SERIES.format('p')} < stray_bound", given=[ANY_SCALE], refs=["(33)"]
)
_LATER = "exp(-stray_rate*scale_ratio^(l - k)*scale(k))"
_later_strays = proof.step(
    "later-strays",
    f"d(l)*q_low(width(l)) <= bank_size*{_LATER}",
    given=[*GROUP, "k <= l <= K"],
    using=[_strays.at(k="l"), scales.spacing],
)
few_strays = proof.step(
    "few-strays",
    f"stray(k) <= bank_size*{_SERIES.format('scale(k)')} < stray_bound",
    given=GROUP,
    using=[
        scales.first_scale,
        _stray_series.at(**_AT_SCALE),
        _later_strays.when(),
        by.termwise(f"stray(k) <= sum(bank_size*{_LATER}, l, k, K)"),
        by.shift(f"sum({_LATER}, l, k, K)", down="k"),
        by.partial_sum(_SERIES.format("scale(k)"), up_to="K - k"),
    ],
    refs=["(33)"],
)

score_law = proof.step(
    "score-law",
    "P(S(k, j) >= x) == tail(n, x)",
    given=["n >= 0"],
    using=[
        construction.S,
        signs.tail,
        signs.upper,
        facts.sign_sum_law.at(Y="X(i, k, j)", m="n", t="x"),
    ],
)
_ON_RAMP = "sum(P(S(l, m) >= t(l)), m, 1, d(l))"
_group_risk = proof.step(
    "group-risk",
    f"{_ON_RAMP} == d(l)*q_low(width(l))",
    given=[*STANDING, "0 <= l <= K"],
    using=[
        construction.t,
        binomial_tail.q_low,
        two_coordinates.at(k="l"),
        score_law.at(k="l", j="m", x="t(l)"),
        by.termwise(f"{_ON_RAMP} == sum(q_low(width(l)), m, 1, d(l))"),
    ],
)
proof.define("Idle", "forall(forall(S(l, m) < t(l), m, 1, d(l)), l, 0, K)", given=STANDING, title="No ramp is active")
idle_probability = proof.step(
    "idle-probability",
    "P(Idle) >= 1 - stray(0) > 1 - stray_bound",
    given=STANDING,
    using=[
        few_strays.at(k=0),
        _group_risk.when(),
        by.complement("Idle"),
        by.union_bound("not Idle"),
        by.termwise(f"sum({_ON_RAMP}, l, 0, K) == stray(0)"),
    ],
    refs=["A.7"],
)
