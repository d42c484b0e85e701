"""The lab: the sample mean's variance, and its distance from the normal law. `Phi` is the normal CDF at x."""

from checkers import by, facts
from proofsteps.stability_lesson import mean_predictor
from proofsteps.stability_lesson.lesson import LAB, proof, rounds_to
from proofsteps.stability_lesson.mean_predictor import COUNT

proof.section(LAB)

_VARIANCES = {100: "0.0025", 50: "2*0.0025", 20: "0.0125"}
proof.step(
    "lab-variances",
    " and ".join(f"E((mean({n}, 1/2) - 1/2)^2) == {value}" for n, value in _VARIANCES.items())
    + " and E(mean(20, 1/2)) == 0.5",
    using=[mean_predictor.variance.at(n=n, p="1/2") for n in _VARIANCES],
    refs=["Lab"],
)

_IS_PHI = f"Phi == {facts.normal_cdf('x')}"
_RHO = "p*(1 - p)*(p^2 + (1 - p)^2)"
_moments = proof.step(
    "label-moments",
    f"E(B(1)^2) == p and E(abs(B(1) - p)^3) == {_RHO}",
    given=["0 <= p <= 1"],
    using=[
        by.termwise("E(B(1)^2) == E(B(1))"),
        by.termwise("E(abs(B(1) - p)^3) == E(p^3 + ((1 - p)^3 - p^3)*B(1))"),
    ],
)
_BOUND = "0.4748*(p^2 + (1 - p)^2)/(sigma*sqrt(n))"
_SETTING = ["n >= 1", "0 < p < 1", "sigma > 0", "sigma^2 == p*(1 - p)"]
_simplified = proof.step("berry-esseen-bound", f"0.4748*{_RHO}/(sigma^3*sqrt(n)) == {_BOUND}", given=_SETTING)
_near_normal = proof.step(
    "near-normal",
    f"abs(P({COUNT} <= n*p + x*sigma*sqrt(n)) - Phi) <= {_BOUND}",
    given=[*_SETTING, _IS_PHI],
    using=[_moments, _simplified, facts.berry_esseen.at(Y="B(i)", m="n", mu="p", rho=_RHO, Phi="Phi")],
    refs=["Lab"],
    title="The lab's bound, at every setting",
    notes=["The lab does not state its Berry-Esseen constant. 0.4748 gives the figure that it shows."],
)

_COUNT_20 = "sum(B(i, 1/2), i, 1, 20)"
_LEVEL = "10 + x*sqrt(5)"
_CDF = f"P({_COUNT_20} <= {_LEVEL})"
proof.step(
    "lab-bound",
    f"abs({_CDF} - Phi) <= 0.4748/sqrt(20) <= 0.1062 and {rounds_to('0.4748/sqrt(20)', '0.106168507572')}",
    given=[_IS_PHI],
    using=[
        _near_normal.at(n=20, p="1/2", sigma="1/2"),
        by.equivalent(f"{_COUNT_20} <= {_LEVEL}", f"{_COUNT_20} <= 10 + x/2*sqrt(20)"),
    ],
    result=True,
    refs=["Lab"],
    title="The bound shown at n = 20 and p = 1/2",
)

_REMAINDER = "abs({y})^(2*{i} + 3)/(2^({i} + 1)*factorial({i} + 1))"
_taylor = proof.define("taylor(y, i)", facts.normal_cdf("y", "i"), title="A Taylor polynomial of the normal CDF")
_remainder = proof.define(
    "remainder(y, i)", _REMAINDER.format(y="y", i="i"), given=["i >= 0"], title="A bound on its error"
)
_BESIDE = (
    "(y <= x implies Phi >= taylor(y, i) - remainder(y, i)) and (x <= y implies Phi <= taylor(y, i) + remainder(y, i))"
)
_beside = proof.step(
    "normal-beside",
    f"0 <= Phi <= 1 and {_BESIDE}",
    given=[_IS_PHI, "i >= 0"],
    using=[_taylor, _remainder, facts.normal_bounds.at(a="y", K="i", Phi="Phi")],
)

_MASSES = "sum(binomial(20, c)*(1/2)^c*(1/2)^(20 - c), c, 0, {})"
_below = proof.define("below(k)", _MASSES.format("k"), title="The chance of at most k ones among 20 fair labels")
_DISTANCE, _JUMP, _ORDER = "binomial(20, 10)/2^21", "({} - 10)/sqrt(5)", 40
_WITHIN = f"{{0}} - {_DISTANCE} <= {{2}} - {{3}} and {{2}} + {{3}} <= {{1}} + {_DISTANCE}"
_AT_K = _JUMP.format("k")
_enclosed = proof.step(
    "distance-at-jumps",
    _WITHIN.format(
        *map(_MASSES.format, ("k", "k - 1")), facts.normal_cdf(_AT_K, str(_ORDER)), _REMAINDER.format(y=_AT_K, i=_ORDER)
    ),
    given=["0 <= k <= 20"],
    title="The distance on both sides of each jump",
)
_jumps = proof.step(
    "jumps-by-name",
    _WITHIN.format("below(k)", "below(k - 1)", f"taylor({_AT_K}, {_ORDER})", f"remainder({_AT_K}, {_ORDER})"),
    given=["0 <= k <= 20"],
    using=[_below, _taylor, _remainder, _enclosed],
)
_ends = proof.step(
    "distribution-ends",
    "(k < 0 implies below(k) == 0) and below(20) == 1",
    using=[_below, by.last_term(_MASSES.format("k"))],
)
_LAST = f"min(20, floor({_LEVEL}))"
_placed = proof.step(
    "nearest-jumps",
    f"k <= 20 and {_AT_K} <= x and (k < 20 implies x <= {_JUMP.format('k + 1')})"
    f" and (k < 0 implies x <= {_JUMP.format(0)})",
    given=[f"k == {_LAST}"],
)
_NEIGHBOURS = ("k", "k + 1", "0")
_between = proof.step(
    "between-jumps",
    f"abs(below(k) - Phi) <= {_DISTANCE}",
    given=[_IS_PHI, f"k == {_LAST}"],
    using=[
        _placed,
        _ends,
        _ends.at(k=-1),
        *(_jumps.at(k=k).when() for k in _NEIGHBOURS),
        *(_beside.at(y=_JUMP.format(k), i=_ORDER) for k in _NEIGHBOURS),
    ],
)
_law = proof.step(
    "count-law",
    f"P({_COUNT_20} <= y) == below(min(20, floor(y)))",
    using=[_below, facts.binomial_law.at(Y="B(i, 1/2)", m=20, p="1/2", t="y")],
)
_middle = proof.step(
    "distance-at-the-middle",
    f"P({_COUNT_20} <= 10) - 1/2 == {_DISTANCE} and {rounds_to(_DISTANCE, '0.088098526')}",
    using=[_below, _law.at(y=10)],
    refs=["Lab"],
    title="The distance at x = 0",
)
proof.step(
    "true-distance",
    f"abs({_CDF} - Phi) <= P({_COUNT_20} <= 10) - 1/2 == {_DISTANCE}",
    given=[_IS_PHI],
    using=[_between.at(k=_LAST), _law.at(y=_LEVEL), _middle],
    result=True,
    refs=["Lab"],
    title="The true distance at n = 20 and p = 1/2, which is largest at x = 0",
)

proof.step(
    "interval-error",
    "abs((y - x) - (v - u)) <= 1.5e-7",
    given=["abs(x - u) < 7.5e-8", "abs(y - v) < 7.5e-8"],
    refs=["Lab"],
    title="The error in a normal interval's mass, from the errors at its ends",
)
