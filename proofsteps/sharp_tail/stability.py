"""A.3: the learner is stable and its loss is bounded. A primed name is the copy that `replaced` derives."""

from checkers import by
from proofsteps.sharp_tail import banks, maximum, scales, tools
from proofsteps.sharp_tail import construction as learner
from proofsteps.sharp_tail.construction import C_MEM, over_coordinates
from proofsteps.sharp_tail.paper import A3, STANDING, proof
from proofsteps.sharp_tail.scales import GROUP, SCALE

proof.section(A3)

_REPLACED = "1 <= s <= n"
NORM = over_coordinates("abs(a(l, m))")
_DISTANCE = over_coordinates("abs(a(l, m) - replaced(a(l, m), s))")

_CHANGE = "X(0, k, j) - X(s, k, j)"
_score_change = proof.step(
    "score-change",
    f"abs(S(k, j) - replaced(S(k, j), s)) == abs({_CHANGE}) <= 2",
    given=[_REPLACED],
    using=[
        learner.S,
        tools.single_term.at(x=_CHANGE, m="n"),
        by.termwise(f"replaced(S(k, j), s) == sum(X(i, k, j) + ite(i == s, {_CHANGE}, 0), i, 1, n)"),
    ],
    refs=["A.3"],
)
_ramp_slope = proof.step(
    "ramp-lipschitz",
    "abs(ramp(k, x) - ramp(k, y)) <= gamma/2*abs(x - y)",
    given=GROUP,
    using=[learner.ramp],
    refs=["A.3"],
)
_one_amplitude = proof.step(
    "one-amplitude-change",
    "abs(a(k, j) - replaced(a(k, j), s)) <= gamma",
    given=[*GROUP, _REPLACED],
    using=[learner.a, "a'", _score_change, _ramp_slope.at(x="S(k, j)", y="replaced(S(k, j), s)")],
)
_amplitude_change = proof.step(
    "amplitude-change",
    f"{_DISTANCE} <= gamma",
    given=[*STANDING, _REPLACED],
    using=[_one_amplitude.at(k="l", j="m").when(), by.bounded(f"{_DISTANCE} <= gamma")],
    refs=["(27)"],
)
readout = proof.step(
    "readout",
    f"abs(H(z)) <= 2*{NORM} and abs(H(z) - replaced(H(z), s, z)) <= 2*{_DISTANCE}",
    given=[*STANDING, "K >= 0"],
    using=[
        learner.H,
        "H'",
        banks.two_coordinates.when(),
        maximum.lemma3.at(alpha="a(k, j)", beta="replaced(a(k, j), s)", epsilon="X(z, k, j)", size="d(k)", c="K"),
    ],
    title="Lemma 3 for the learner's amplitudes",
)
_ramp_change = proof.step(
    "ramp-change",
    "abs(ramp_weight*H(z) - ramp_weight*replaced(H(z), s, z)) <= 2*ramp_weight*gamma",
    given=[*STANDING, _REPLACED],
    using=[learner.H, "H'", readout.when(), _amplitude_change],
    refs=["A.3"],
)

memory_size = proof.step(
    "memory-size",
    f"0 <= c_mem == {C_MEM} and abs(b(j)) <= c_mem",
    given=STANDING,
    using=[learner.c_mem, learner.b, learner.sgn],
)
_memory_change = proof.step(
    "memory-change",
    "abs(b(j) - replaced(b(j), s)) <= 2*c_mem <= 2*memory_gamma*gamma",
    given=[*STANDING, _REPLACED],
    using=["b'", learner.sgn, memory_size],
    refs=["(28)"],
)
_memory_term = proof.step(
    "memory-term-change",
    "abs(b(J(z))*Sigma(z) - replaced(b(J(z)), s, z)*Sigma(z)) <= 2*memory_gamma*gamma",
    given=[*STANDING, _REPLACED],
    using=[_memory_change.at(j="J(z)")],
    title="A test input reads only its own cell",
)
_budget = proof.step("stability-budget", "2*ramp_weight*gamma + 2*memory_gamma*gamma <= gamma", given=["gamma >= 0"])
stable = proof.step(
    "stable",
    "abs(loss(z) - replaced(loss(z), s, z)) <= gamma",
    given=[*STANDING, _REPLACED],
    using=[learner.loss, "loss'", learner.h, "h'", _ramp_change, _memory_term, _budget],
    result=True,
    refs=["(4)", "A.3"],
    title="Uniform stability, for every sample, replacement and test input",
    notes=[
        "Adding (27) and (28) as A.3 says would give 3*gamma/2. "
        "What is added is (28) and the consequence of (27) for the term H/4, which is the step ramp-change."
    ],
)

amplitude_range = proof.step(
    "amplitude-range",
    "0 <= a(k, j) <= gamma*width(k)",
    given=GROUP,
    using=[learner.a, learner.ramp, scales.first_scale],
)
_below_last_cap = proof.step(
    "below-last-cap",
    "0 <= a(k, j) <= gamma*width(K)",
    given=SCALE,
    using=[amplitude_range, scales.first_scale.at(k="K"), scales.smaller_width.at(l="k", k="K").when()],
)
_largest_cap = proof.step(
    "largest-cap",
    f"{NORM} <= gamma*width(K) == gamma*scale(K)/scale_per_width <= L/scale_per_width",
    given=[*STANDING, "K >= 0"],
    using=[
        scales.first_scale.at(k="K"),
        scales.available.at(k="K"),
        _below_last_cap.at(k="l", j="m").when(),
        by.bounded(f"{NORM} <= gamma*width(K)"),
    ],
    refs=["(29)"],
)
_ramp_range = proof.step(
    "ramp-range",
    "abs(H(z)) <= 2*L/scale_per_width",
    given=STANDING,
    using=[learner.H, readout.when(), _largest_cap.when()],
    refs=["A.3"],
)
_offset = proof.step(
    "offset",
    "2*ramp_weight*L/scale_per_width + memory_range*L + sign_weight*L <= offset*L <= L/2",
    given=["L > 0"],
    refs=["A.3"],
)
_prediction_range = proof.step(
    "prediction-range",
    "0 <= (1/2 - offset)*L <= h(z) <= (1/2 + offset)*L <= L",
    given=STANDING,
    using=[learner.h, _ramp_range, memory_size.at(j="J(z)"), _offset],
    refs=["A.3"],
)
bounded = proof.step(
    "bounded",
    "0 <= loss(z) == h(z) <= L",
    given=STANDING,
    using=[learner.loss, _prediction_range],
    result=True,
    refs=["A.3"],
    title="The loss is the prediction, and lies in [0, L]",
)
