"""(8): the geometric scales, and which of them exist."""

from proofsteps.sharp_tail.paper import LEARNER, P0, STANDING, proof

proof.section(LEARNER)

width = proof.define(
    "width(k)",
    "first_width*scale_ratio^k",
    given=["k >= 0"],
    integer=True,
    refs=["(8)"],
    title="The paper's r_k",
    notes=["(8) does not say that k >= 0, which the integer widths need."],
)
scale = proof.define("scale(k)", "scale_per_width*width(k)", given=["k >= 0"], refs=["(8)"], title="The paper's p_k")
_RUNG = f"floor(log(x/{P0})/log(scale_ratio))"
rung = proof.define("rung(x)", _RUNG, given=["x > 0"], title="The index of the largest scale that is at most x")
ceiling = proof.define(
    "ceiling",
    "ite(gamma*scale_cap*n <= L, scale_cap*n, L/gamma)",
    given=STANDING,
    refs=["(8)"],
    title="min(scale_cap*n, L/gamma), where L/0 is infinite",
)
ceiling_positive = proof.step(
    "ceiling-range", "0 < ceiling <= scale_cap*n and gamma*ceiling <= L", given=STANDING, using=[ceiling]
)
K = proof.define(
    "K", "rung(ceiling)", given=STANDING, using=[ceiling_positive], title="The last scale's index, or negative"
)

GROUP = [*STANDING, "k >= 0"]
SCALE = [*STANDING, "0 <= k <= K"]

_POWER = f"{P0}*scale_ratio^k"
_below = proof.step("rung-below", f"{_POWER} <= x", given=["x > 0", f"k <= {_RUNG}"])
_above = proof.step("rung-above", f"{_POWER} > x", given=["x > 0", f"k > {_RUNG}"])
ladder = proof.step(
    "ladder",
    "(k <= rung(x) implies scale(k) <= x) and (k > rung(x) implies scale(k) > x)",
    given=["k >= 0", "x > 0"],
    using=[scale, width, rung, _below.when(), _above.when()],
)

_power_gap = proof.step("power-gap", "scale_ratio^l == scale_ratio^(l - k)*scale_ratio^k")
_power_grows = proof.step("power-grows", "scale_ratio^k <= scale_ratio^l", given=["k <= l"])
first_scale = proof.step(
    "first-scale",
    f"width(k) >= first_width and scale(k) == scale_per_width*width(k) >= {P0}",
    given=["k >= 0"],
    using=[scale, width, _power_grows.at(k=0, l="k")],
)
spacing = proof.step(
    "spacing",
    "scale(l) == scale_ratio^(l - k)*scale(k)",
    given=["0 <= k <= l"],
    using=[scale, width, _power_gap],
    refs=["A.4"],
)
smaller_width = proof.step(
    "smaller-width",
    "width(l) <= width(k)/scale_ratio",
    given=["0 <= l < k"],
    using=[width, _power_gap.at(l="k", k="k - 1"), _power_grows.at(k="l", l="k - 1")],
)

available = proof.step(
    "scale-available",
    "scale(k) <= scale_cap*n and gamma*scale(k) <= L",
    given=SCALE,
    using=[K, ceiling_positive, ladder.at(x="ceiling")],
    refs=["(8)"],
)
beyond = proof.step(
    "scale-unavailable",
    "scale(k) > scale_cap*n or gamma*scale(k) > L",
    given=[*GROUP, "k > K"],
    using=[K, ceiling, ceiling_positive, ladder.at(x="ceiling")],
    refs=["(8)"],
    title="No scale of (8) is left out",
)
