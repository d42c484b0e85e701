"""A.5 and Lemma 4: on a clean extreme, the ramp term is large."""

from checkers import by
from proofsteps.sharp_tail import banks, binomial_tail, clean_probability, scales, stability
from proofsteps.sharp_tail import construction as learner
from proofsteps.sharp_tail.banks import DECAY
from proofsteps.sharp_tail.centering import RAMP_MEAN
from proofsteps.sharp_tail.construction import over_coordinates
from proofsteps.sharp_tail.paper import A5, EXTREMES, STANDING, proof
from proofsteps.sharp_tail.scales import GROUP, SCALE

proof.section(A5)

# Coordinate j of group k is the exceptional one, and coordinate m of group l is any other.
_CROSSING = [*SCALE, "1 <= j <= d(k)", "S(k, j) >= s_star", "Quiet(k, j)"]
_OTHER = ["1 <= m <= d(l)", "not (l == k and m == j)"]
_CAP = "gamma*width(k)"
_FIRST, _SECOND = over_coordinates("a(l, m)*X(i, l, m)"), over_coordinates("-a(l, m)*X(i, l, m)")

_at_cap = proof.step(
    "reaches-cap",
    f"a(k, j) == {_CAP} >= 0",
    given=[*GROUP, "S(k, j) >= s_star"],
    using=[learner.a, learner.ramp, learner.t, scales.first_scale],
    refs=["A.5"],
)
_off_ramp = proof.step(
    "off-ramp",
    "a(k, j) == 0",
    given=[*GROUP, "S(k, j) < t(k)"],
    using=[learner.a, learner.ramp, scales.first_scale],
)
_silent = proof.step(
    "larger-groups-silent",
    "a(l, m) == 0",
    given=[*_CROSSING, "k <= l <= K", *_OTHER],
    using=[by.member("Quiet(k, j)", l="l", m="m"), _off_ramp.at(k="l", j="m")],
    refs=["A.5"],
)
_weak = proof.step(
    "others-weak",
    f"0 <= a(l, m) <= {_CAP}/scale_ratio",
    given=[*_CROSSING, "0 <= l <= K", *_OTHER],
    using=[_silent.when(), _at_cap, stability.amplitude_range.at(k="l", j="m"), scales.smaller_width.when()],
    refs=["A.5"],
)

_agree_gain = proof.step("agree-gain", "x - x/scale_ratio >= agree_gain*x", given=["x >= 0"])
_agrees = proof.step(
    "sign-agrees",
    f"H(i) >= agree_gain*{_CAP}",
    given=[*_CROSSING, "X(i, k, j) == 1"],
    using=[
        learner.H,
        _at_cap,
        _weak.when(),
        _agree_gain.at(x=_CAP),
        by.member(_FIRST, l="k", m="j"),
        by.bounded(f"{_SECOND} <= {_CAP}/scale_ratio"),
    ],
    refs=["(37)"],
)
_NEIGHBOUR = "ite(j == 1, 2, 1)"
_disagrees = proof.step(
    "sign-disagrees",
    f"H(i) >= -{_CAP}",
    given=[*_CROSSING, "X(i, k, j) == -1"],
    using=[
        learner.H,
        _at_cap,
        _weak.when(),
        by.bounded(f"{_SECOND} <= {_CAP}"),
        banks.two_coordinates,
        _silent.at(l="k", m=_NEIGHBOUR),
        by.member(_FIRST, l="k", m=_NEIGHBOUR),
    ],
    refs=["(38)"],
)

rho = proof.define("rho(k, j)", "S(k, j)/n", given=["n >= 1"], title="(n_+ - n_-)/n")
_MIX = f"agree_gain*{_CAP}*(1 + {{0}})/2 - {_CAP}*(1 - {{0}})/2"
_SLOPE = "((1 + agree_gain)/2*{} - (1 - agree_gain)/2)"
_TOTAL = f"{_CAP}*((1 + agree_gain)/2*S(k, j) - (1 - agree_gain)/2*n)"
_total = proof.step(
    "ramp-total",
    f"sum(H(i), i, 1, n) >= {_TOTAL}",
    given=_CROSSING,
    using=[
        learner.S,
        _agrees.when(),
        _disagrees.when(),
        by.termwise(f"sum(H(i), i, 1, n) >= sum({_MIX.format('X(i, k, j)')}, i, 1, n)"),
    ],
)
_mean = proof.step(
    "ramp-mean",
    f"{RAMP_MEAN} >= {_MIX.format('rho(k, j)')} == {_CAP}*{_SLOPE.format('rho(k, j)')}",
    given=_CROSSING,
    using=[rho, _total],
    refs=["(39)"],
)
_clean_gain = proof.step(
    "clean-gain",
    f"x*{_SLOPE.format('y')} >= clean_gain*x",
    given=["x >= 0", "y >= score_level"],
    refs=["(39)", "A.5"],
)
_GAIN = f"clean_gain*{_CAP}"
_crossing_gap = proof.step(
    "crossing-gap",
    f"{RAMP_MEAN} >= {_GAIN}",
    given=_CROSSING,
    using=[rho, _at_cap, binomial_tail.score_range, _clean_gain.at(x=_CAP, y="rho(k, j)"), _mean],
)

proof.section(EXTREMES)

_SCALED_GAIN = "clean_gain/scale_per_width*gamma*scale(k)"
_clean_gap = proof.step(
    "clean-gap",
    f"{RAMP_MEAN} >= {_GAIN} == {_SCALED_GAIN}",
    given=[*SCALE, "Clean(k)"],
    using=[scales.scale, _crossing_gap.when(), by.have("not Clean(k)").when(f"{RAMP_MEAN} < {_GAIN}")],
    refs=["(17)"],
)
lemma4 = proof.step(
    "lemma4",
    f"P(Clean(k)) >= clean_prob*{DECAY} and (Clean(k) implies {RAMP_MEAN} >= {_SCALED_GAIN})",
    given=SCALE,
    using=[clean_probability.probability, _clean_gap.when()],
    result=True,
    refs=["Lemma 4", "(16)", "(17)"],
    title="Clean extreme",
)

proof.section(A5)

_idle_readout = proof.step(
    "idle-readout",
    "H(i) == 0",
    given=[*STANDING, "Idle or K < 0"],
    using=[
        learner.H,
        stability.readout.at(z="i").when(),
        _off_ramp.at(k="l", j="m").when(),
        by.member("Idle", l="l", m="m"),
        by.bounded(f"{stability.NORM} <= 0"),
    ],
)
idle_mean = proof.step(
    "idle-mean",
    f"{RAMP_MEAN} == 0",
    given=[*STANDING, "Idle or K < 0"],
    using=[_idle_readout, by.termwise("sum(H(i), i, 1, n) == sum(0, i, 1, n)")],
    title="With no active ramp, the ramp term vanishes",
)
