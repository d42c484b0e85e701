"""A.1: the rare score s_star, and how the tail grows below it."""

from proofsteps.sharp_tail import signs, tools
from proofsteps.sharp_tail.paper import A1, LARGE, proof

proof.section(A1)

k_star = proof.define("k_star", "ceil((1 + score_level)*n/2)", given=[LARGE], refs=["A.1"])
s_star = proof.define("s_star", "2*k_star - n", given=[LARGE], refs=["A.1"], title="The first attainable rare score")
q_star = proof.define("q_star", "tail(n, s_star)", given=[LARGE], refs=["(9)", "A.1"])
q_low = proof.define("q_low(r)", "tail(n, s_star - 2*r)", given=[LARGE], refs=["A.1"], title="The paper's q(r)")

score_range = proof.step(
    "score-range",
    "score_level <= s_star/n <= score_level + 2/n",
    given=[LARGE],
    using=[s_star, k_star],
    refs=["(24)"],
)

_exponent = proof.step(
    "hoeffding-exponent",
    "exp(-x^2/(2*n)) <= exp(-hoeffding_rate*n)",
    given=[LARGE, "x >= score_level*n"],
)
rare_score = proof.step(
    "rare-score",
    "q_star <= exp(-s_star^2/(2*n)) <= exp(-hoeffding_rate*n)",
    given=[LARGE],
    using=[q_star, score_range, signs.hoeffding.at(m="n", x="s_star"), _exponent.at(x="s_star")],
    refs=["(25)"],
)

lowered_tail = proof.step(
    "lowered-tail",
    "q_low(r) == upper(n, k_star - r) and 0 <= q_low(r) <= 1",
    given=[LARGE],
    using=[q_low, s_star, signs.tail_at_level.at(m="n", c="k_star - r")],
)
_top = proof.step("top-score", "0 <= k_star <= n", given=[LARGE], using=[k_star])
q_star_positive = proof.step(
    "q-star-positive",
    "q_low(0) == q_star >= mass(n, k_star) > 0",
    given=[LARGE],
    using=[
        q_star,
        q_low,
        _top,
        lowered_tail.at(r=0),
        lowered_tail.at(r=-1),
        signs.top_level.at(m="n", c="k_star"),
        signs.mass_positive.at(m="n", c="k_star"),
    ],
)

_WIDEST = "scale_cap*n/scale_per_width"
_WORST_RATIO = "((1 + score_level)*n/2 + 1)/((1 - score_level)*n/2 - x)"
_ratio_bound = proof.step(
    "level-ratio-bound",
    f"0 < {_WORST_RATIO} < level_ratio",
    given=[LARGE, f"0 <= x <= {_WIDEST}"],
    refs=["A.1"],
    notes=['"For all sufficiently large n" means n >= 9 at the paper\'s values: see the step level-ratio-threshold.'],
)
level_ratio = proof.step(
    "level-ratio",
    f"c/(n - c + 1) <= {_WORST_RATIO} < level_ratio",
    given=[LARGE, f"0 <= x <= {_WIDEST}", "0 <= c <= k_star"],
    using=[k_star, _top, _ratio_bound],
    refs=["A.1"],
)
_one_level = proof.step(
    "one-level-down",
    "mass(n, c - 1) <= level_ratio*mass(n, c)",
    given=[LARGE, "1 <= c <= k_star"],
    using=[_top, level_ratio.at(x=0), signs.neighbours.at(m="n"), signs.mass_positive.at(m="n")],
)

_LEVELS = [LARGE, f"0 <= r <= {_WIDEST}"]
_POWERS = [tools.next_power.at(x="level_ratio").when(), tools.zeroth_power.at(x="level_ratio").when()]
_room = proof.step("levels-exist", "r <= k_star", given=_LEVELS, using=[k_star])
_masses = proof.step(
    "levels-down",
    "mass(n, k_star - r) <= level_ratio^r*mass(n, k_star)",
    given=_LEVELS,
    using=[*_POWERS, _room, _one_level.at(c="k_star - r + 1").when("r >= 1")],
    induction=("r", 0),
)
_adds_level = proof.step(
    "tail-gains-level",
    "q_low(r) <= q_low(r - 1) + level_ratio^r*q_star",
    given=_LEVELS,
    using=[
        _top,
        _masses,
        q_star_positive,
        lowered_tail,
        lowered_tail.at(r="r - 1"),
        signs.top_level.at(m="n", c="k_star - r"),
        tools.positive_power.at(x="level_ratio"),
    ],
)
_tails = proof.step(
    "tail-down",
    "q_low(r) <= (r + 1)*level_ratio^r*q_star",
    given=_LEVELS,
    using=[*_POWERS, _adds_level, q_star_positive, tools.positive_power.at(x="level_ratio")],
    induction=("r", 0),
)
_growth = proof.step(
    "tail-growth-base",
    "(r + 1)*level_ratio^r <= tail_growth^r",
    given=["r >= first_width"],
    refs=["(26)"],
    notes=["This needs r to be an integer, as it is in the paper. It fails at r = 1/2: see the step half-width."],
)
tail_growth = proof.step(
    "tail-growth",
    "q_low(r)/q_star <= (r + 1)*level_ratio^r <= tail_growth^r",
    given=[LARGE, f"first_width <= r <= {_WIDEST}"],
    using=[q_star_positive, _tails, _growth],
    refs=["(26)"],
)
