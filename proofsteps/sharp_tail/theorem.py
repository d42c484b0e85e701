"""Section 6 and A.7: the three cases of Theorem 1."""

from checkers import Premise, Step, by
from proofsteps.sharp_tail import banks, centering, clean_gap, lower_tail, memory, scales, stability, tools
from proofsteps.sharp_tail.lower_tail import SAMPLING, SAMPLING_CHANCE, SMALL, THRESHOLD
from proofsteps.sharp_tail.paper import A7, CONFIDENCE, LARGE, P0, RATE, RESULT, SHARP_TAIL, STANDING, proof

LARGE_GAP = f"G >= c1*{RATE}"
_TAIL_BOUND = f"P({LARGE_GAP}) >= exp(-p)"
_SPLIT_RATE = "min(L, gamma*p) + L*sqrt(p/n)"
_SAMPLING_TERM = "sign_weight*tail_level*L*sqrt(p/n)"

_MAIN = [*CONFIDENCE, f"p >= {P0}", "K >= 0"]
_NO_SCALE = [*CONFIDENCE, f"p >= {P0}", "K < 0"]
_LOW_CONFIDENCE = [*CONFIDENCE, SMALL]

proof.section(A7)

_within_cap = proof.step(
    "confidence-range", "p <= scale_cap*n and p <= n", given=[LARGE, "1 <= p <= c0*n"], refs=["A.7"]
)
chosen = proof.define(
    "chosen(p)",
    "rung(min(p, ceiling))",
    given=CONFIDENCE,
    using=[scales.ceiling_positive],
    title="The index of the largest scale that exists and is at most p",
)
_LIMIT = "min(p, ceiling)"
_chosen_exists = proof.step(
    "chosen-scale",
    f"0 <= chosen(p) <= K and scale(chosen(p)) <= p and scale_ratio*scale(chosen(p)) > {_LIMIT}",
    given=_MAIN,
    using=[
        chosen,
        scales.K,
        scales.scale,
        scales.width,
        scales.ceiling_positive,
        scales.ladder.at(k=0, x="ceiling"),
        scales.ladder.at(k=0, x=_LIMIT),
        scales.ladder.at(k="chosen(p)", x="ceiling"),
        scales.ladder.at(k="chosen(p)", x=_LIMIT),
        scales.ladder.at(k="chosen(p) + 1", x=_LIMIT),
        scales.spacing.at(k="chosen(p)", l="chosen(p) + 1"),
    ],
    refs=["A.7"],
)
_share = proof.step("scale-share", "x/scale_ratio >= scale_share*x", given=["x >= 0"], refs=["(22)"])

proof.section(SHARP_TAIL)

_REACH = "ite(gamma*p <= L, p, L/gamma)"
_large_scale = proof.step(
    "large-scale",
    f"scale(chosen(p)) >= scale_share*{_REACH}",
    given=_MAIN,
    using=[scales.ceiling, _within_cap, _chosen_exists, _share.at(x=_REACH)],
    refs=["(22)"],
    title="p_k >= scale_share*min(p, L/gamma), where L/0 is infinite",
)

proof.section(A7)

_sampling_term = proof.step(
    "sampling-term",
    f"sign_weight*L*x/n >= {_SAMPLING_TERM}",
    given=[LARGE, "L > 0", "p >= 1", f"x >= {THRESHOLD}"],
)
_two_terms = proof.step(
    "two-terms",
    f"G >= ramp_weight*{centering.RAMP_MEAN} + c_mem + {_SAMPLING_TERM}",
    given=[*CONFIDENCE, "F", SAMPLING],
    using=[centering.gap, memory.mean, _sampling_term.at(x="V(n)")],
)
_RAMP_TERM = "ramp_weight*clean_gain/scale_per_width*gamma*{}"
_ON_INTERSECTION = [*_MAIN, "Clean(chosen(p))", "F", SAMPLING]
_three_terms = proof.step(
    "three-terms",
    f"G >= {_RAMP_TERM.format('scale(chosen(p))')} + c_mem + {_SAMPLING_TERM}",
    given=_ON_INTERSECTION,
    using=[_two_terms, _chosen_exists, clean_gap.lemma4.at(k="chosen(p)")],
    refs=["(46)"],
    notes=["(46) covers the main case only. The steps gap-from-memory and memory-constant serve the other two."],
)
_sampling_constant = proof.step(
    "sampling-constant", f"{_SAMPLING_TERM} >= c1*L*sqrt(p/n)", given=[LARGE, "L > 0", "p >= 1"], refs=["(47)"]
)
_ramp_constant = proof.step(
    "ramp-constant",
    f"{_RAMP_TERM.format('x')} >= c1*min(L, gamma*p)",
    given=["L > 0", "0 <= gamma <= L", "p >= 1", f"x >= scale_share*{_REACH}"],
    refs=["(47)"],
    notes=["At the paper's values this step fixes c1 = 3/8192. Sampling would allow 1/256, and memory 1/64."],
)
_memory_constant = proof.step("memory-constant", "memory_share*x >= c1*x", given=["x >= 0"], refs=["(47)"])
_one_minimum = proof.step(
    "one-minimum", f"c1*({_SPLIT_RATE}) >= c1*{RATE} > 0", given=[*STANDING, "p >= 1"], refs=["(48)"]
)
_main_gap = proof.step(
    "gap-from-ramp",
    f"G >= c1*({_SPLIT_RATE}) >= c1*{RATE}",
    given=_ON_INTERSECTION,
    using=[
        _three_terms,
        _chosen_exists,
        _large_scale,
        _ramp_constant.at(x="scale(chosen(p))"),
        stability.memory_size,
        _sampling_constant,
        _one_minimum,
    ],
    refs=["(23)", "(47)", "(48)"],
)
_memory_gap = proof.step(
    "gap-from-memory",
    f"G >= c1*({_SPLIT_RATE}) >= c1*{RATE}",
    given=[*CONFIDENCE, "c_mem >= memory_share*min(L, gamma*p)", "Idle or K < 0", "F", SAMPLING],
    using=[_two_terms, clean_gap.idle_mean, _memory_constant.at(x="min(L, gamma*p)"), _sampling_constant, _one_minimum],
    refs=["A.7"],
)


def _intersection(*events: str, gap: str = LARGE_GAP) -> list[Step | Premise]:
    """These events, F and the sampling event are independent, and together they force a large gap."""
    parts = [*events, "F", SAMPLING]
    both = [by.inclusion(" and ".join(parts), gap), by.independent(*parts)]
    return [*both, memory.distinct, _within_cap, lower_tail.lemma5]


_OTHER_TWO = {"v": "distinct_prob", "y": "P(F)", "xi": f"P({SAMPLING})"}

proof.section(SHARP_TAIL)

_main_chance = proof.step(
    "main-chance",
    f"clean_prob*exp(-bank_decay*x)*distinct_prob*{SAMPLING_CHANCE} >= exp(-p)",
    given=[f"{P0} <= x <= p"],
    refs=["(23)"],
)
_EVENTS = f"Clean(chosen(p)) and F and {SAMPLING}"
_split_chance = proof.step(
    "split-rate-chance",
    f"P(G >= c1*({_SPLIT_RATE})) >= P({_EVENTS}) >= exp(-p)",
    given=_MAIN,
    using=[
        _chosen_exists,
        _main_gap.when(),
        *_intersection("Clean(chosen(p))", gap=f"G >= c1*({_SPLIT_RATE})"),
        clean_gap.lemma4.at(k="chosen(p)"),
        scales.first_scale.at(k="chosen(p)"),
        tools.three_factors.at(
            u="clean_prob*exp(-bank_decay*scale(chosen(p)))", x="P(Clean(chosen(p)))", w=SAMPLING_CHANCE, **_OTHER_TWO
        ),
        _main_chance.at(x="scale(chosen(p))"),
    ],
    refs=["(23)"],
)
main_case = proof.step(
    "case-main",
    _TAIL_BOUND,
    given=_MAIN,
    using=[_split_chance, _one_minimum, by.inclusion(f"G >= c1*({_SPLIT_RATE})", LARGE_GAP)],
    result=True,
    title="The case p >= p_0, with a scale",
    refs=["A.7"],
)

proof.section(A7)

_saturation = proof.step(
    "no-scale-saturates",
    f"L < {P0}*gamma",
    given=_NO_SCALE,
    using=[scales.scale, scales.width, _within_cap, scales.beyond.at(k=0)],
    may_be_empty=True,
    refs=["A.7"],
    notes=['"No scale means L/gamma < 16" needs n >= 1024 at the paper\'s values, which 16 <= p <= n/64 supplies.'],
)
_no_scale_chance = proof.step(
    "no-scale-chance",
    f"distinct_prob*{SAMPLING_CHANCE} >= exp(-p)",
    given=[f"p >= {P0}"],
    refs=["A.7"],
    notes=["The paper never checks this case's probability. It holds."],
)
no_scale_case = proof.step(
    "case-no-scale",
    _TAIL_BOUND,
    given=_NO_SCALE,
    using=[
        _saturation,
        memory.saturated,
        stability.memory_size,
        _memory_gap.when(),
        *_intersection(),
        tools.three_factors.at(u=1, x=1, w=SAMPLING_CHANCE, **_OTHER_TWO),
        _no_scale_chance,
    ],
    may_be_empty=True,
    result=True,
    title="The case p >= p_0, with no scale",
    refs=["A.7"],
)

_small_chance = proof.step(
    "small-p-chance",
    "(1 - stray_bound)*distinct_prob*central_prob > exp(-1) >= exp(-p)",
    given=["p >= 1"],
    refs=["A.7"],
)
small_case = proof.step(
    "case-small-p",
    _TAIL_BOUND,
    given=_LOW_CONFIDENCE,
    using=[
        memory.at_small_p,
        stability.memory_size,
        _memory_gap.when(),
        *_intersection("Idle"),
        banks.idle_probability,
        _small_chance,
        tools.three_factors.at(u="1 - stray_bound", x="P(Idle)", w="central_prob", **_OTHER_TWO),
    ],
    may_be_empty=True,
    result=True,
    title="The case p < p_0",
    refs=["A.7"],
)

proof.section(RESULT)

STABLE = "forall(abs(loss(z) - replaced(loss(z), s, z)) <= gamma, s, 1, n)"
theorem1 = proof.step(
    "theorem1",
    f"{STABLE} and 0 <= loss(z) <= L and {_TAIL_BOUND} and c1*{RATE} > 0",
    given=CONFIDENCE,
    using=[stability.stable.when(), stability.bounded, by.cases(main_case, no_scale_case, small_case), _one_minimum],
    conclusion=True,
    refs=["Theorem 1", "(5)"],
    title="Sharp lower tail",
    notes=[
        "The abstract promises every n and every stability level. The proof needs n >= n0 and gamma <= L.",
        "The paper leaves c0, c1 and n0 unstated. The learner may depend on n, L and gamma alone: one serves every p.",
    ],
)
