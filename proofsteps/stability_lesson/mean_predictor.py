"""Predicting the sample mean under squared loss: stable for any labels in [0, 1], and exact for Bernoulli labels."""

from checkers import by, facts
from proofsteps.stability_lesson import conventions, high_probability, tools
from proofsteps.stability_lesson.conventions import SIZE, everywhere
from proofsteps.stability_lesson.high_probability import CONFIDENCE, ROOT
from proofsteps.stability_lesson.lesson import MEAN_PREDICTOR, proof

proof.section(MEAN_PREDICTOR)

_UNIT = ["0 <= x <= 1", "0 <= y <= 1", "0 <= z <= 1"]
_lipschitz = proof.step(
    "squared-loss",
    "abs((x - z)^2 - (y - z)^2) <= 2*abs(x - y) and 0 <= (x - z)^2 <= 1",
    given=_UNIT,
    refs=["Mean predictor"],
    title="Squared loss is 2-Lipschitz on [0, 1]",
)
sharp = proof.step(
    "sharp-stability",
    "abs((x - z)^2 - (y - z)^2) <= (2*n - 1)/n^2 == 1^2 - (1 - 1/n)^2",
    given=[*SIZE, *_UNIT, "abs(x - y) <= 1/n"],
    refs=["Mean predictor"],
    title="The best constant is a little below 2/n",
    notes=["It is reached at the test label 0, when one label in a sample of ones becomes 0."],
)

_LABELS = "forall(0 <= Z(i) <= 1, i, -1, n)"
_ANY_LABELS = [*SIZE, f"P({_LABELS}) == 1"]
_label = proof.step(
    "label-range",
    "0 <= Z(i) <= 1",
    given=[*_ANY_LABELS, "-1 <= i <= n"],
    using=[by.certain(_LABELS), by.member(_LABELS, i="i")],
)
_TOTAL, _TOTAL2 = "sum(Z(i), i, 1, n)", "sum(Z(row(s, i)), i, 1, n)"
_MEAN, _MEAN2 = f"{_TOTAL}/n", f"{_TOTAL2}/n"
_mean_change = proof.step(
    "mean-change",
    f"abs({_MEAN2} - {_MEAN}) <= 1/n and 0 <= {_MEAN} <= 1 and 0 <= {_MEAN2} <= 1",
    given=[*_ANY_LABELS, "1 <= s <= n"],
    using=[
        conventions.row,
        _label.when(),
        _label.at(i=0),
        _label.at(i="j").when(),
        tools.one_larger.at(change="Z(row(s, j)) - Z(j)", x=0, y=1),
        *(by.termwise(f"{t} {side}, i, 1, n)") for t in (_TOTAL, _TOTAL2) for side in (">= sum(0", "<= sum(1")),
    ],
    refs=["Mean predictor", "Lab"],
    title="One label moves the mean by at most 1/n",
)
_LOSS, _LOSS2 = f"({_MEAN} - Z(j))^2", f"({_MEAN2} - Z(j))^2"
_STABLE, _BOUNDED = f"abs({_LOSS2} - {_LOSS}) <= 2/n", f"0 <= {_LOSS} <= 1 and 0 <= {_LOSS2} <= 1"
_stable = proof.step(
    "mean-stability",
    f"{_STABLE} and {_BOUNDED}",
    given=[*_ANY_LABELS, "1 <= s <= n", "-1 <= j <= n"],
    using=[
        _mean_change,
        _label.at(i="j"),
        _lipschitz.at(x=_MEAN, y=_MEAN2, z="Z(j)"),
        _lipschitz.at(x=_MEAN2, y=_MEAN, z="Z(j)"),
    ],
    result=True,
    refs=["Mean predictor"],
    title="The mean predictor has replacement stability 2/n",
)
proof.step(
    "mean-high-probability",
    f"P(average(({_MEAN} - Z(-1))^2, -1) - sum({_LOSS}, j, 1, n)/n <= 2/n + 5/n*{ROOT}) >= 1 - delta",
    given=[*_ANY_LABELS, CONFIDENCE],
    using=[
        _stable.when(),
        *(by.have(f"P({everywhere(claim)}) == 1") for claim in (_STABLE, _BOUNDED)),
        high_probability.bound.at(code="z/n", loss="(x - z)^2", beta="2/n"),
    ],
    result=True,
    refs=["Mean predictor"],
    title="The general bound, for the mean predictor",
)

proof.source("B(i)", "bernoulli", "p", title="Bernoulli labels")
TRIALS = [*SIZE, "0 <= p <= 1"]
COUNT, _EARLIER = "sum(B(i), i, 1, n)", "sum(B(i), i, 1, n - 1)"
mean = proof.define("mean(n, p)", f"{COUNT}/n", given=SIZE, title="The prediction")
proof.define("risk(n, p)", "average((mean(n, p) - B(-1))^2, -1)", given=SIZE, title="Its population risk")
_training = proof.define(
    "training(n, p)", "sum((mean(n, p) - B(j))^2, j, 1, n)/n", given=SIZE, title="Its training risk"
)
_gap = proof.define("gap(n, p)", "risk(n, p) - training(n, p)", given=SIZE, title="Its gap")

_count_moments = proof.step(
    "count-moments",
    f"E({COUNT}) == n*p and E({COUNT}^2) == n*p*(1 - p) + n^2*p^2",
    given=["n >= 0", "0 <= p <= 1"],
    using=[
        by.last_term(COUNT),
        by.termwise(f"E({COUNT}) == E(0)").when("n == 0"),
        by.termwise(f"E({COUNT}^2) == E(0)").when("n == 0"),
        by.termwise(f"E({COUNT}) == E({_EARLIER} + B(n))").when("n >= 1"),
        by.termwise(f"E({COUNT}^2) == E({_EARLIER}^2 + 2*{_EARLIER}*B(n) + B(n))").when("n >= 1"),
        by.independent(_EARLIER, "B(n)"),
    ],
    induction=("n", 0),
)
_M = "mean(n, p)"
variance = proof.step(
    "mean-variance",
    f"E({_M}) == p and E(({_M} - p)^2) == p*(1 - p)/n",
    given=TRIALS,
    using=[
        mean,
        _count_moments,
        by.termwise(f"E({_M}) == E({COUNT}/n)"),
        by.termwise(f"E({_M}^2) == E({COUNT}^2/n^2)"),
    ],
    refs=["Example", "Lab"],
    title="The sample mean's variance",
)
_risks = proof.step(
    "bernoulli-risks",
    f"risk(n, p) == ({_M} - p)^2 + p*(1 - p) and training(n, p) == {_M}*(1 - {_M})",
    given=TRIALS,
    using=[
        by.termwise(f"risk(n, p) == average({_M}^2 - 2*{_M}*B(-1) + B(-1), -1)"),
        *(facts.known_factor.at(W=W, Y=Y, r=-1) for W, Y in ((f"{_M}^2", 1), (_M, "B(-1)"), (1, "B(-1)"))),
        mean,
        _training,
        by.termwise(f"sum(({_M} - B(j))^2, j, 1, n) == sum({_M}^2 - 2*{_M}*B(j) + B(j), j, 1, n)"),
    ],
    title="Both risks, for each sample",
)
expectations = proof.step(
    "bernoulli-expectations",
    "E(risk(n, p)) == p*(1 - p)*(1 + 1/n) and E(training(n, p)) == p*(1 - p)*(1 - 1/n)"
    " and E(gap(n, p)) == 2*p*(1 - p)/n <= (2/n)/4",
    given=TRIALS,
    using=[
        _risks,
        variance,
        _gap,
        by.termwise(f"E(risk(n, p)) == E(({_M} - p)^2 + p*(1 - p))"),
        by.termwise(f"E(training(n, p)) == E({_M}*(1 - {_M}))"),
        by.termwise("E(gap(n, p)) == E(risk(n, p) - training(n, p))"),
    ],
    result=True,
    refs=["Mean predictor"],
    title="For Bernoulli labels the expected gap is at most a quarter of its certificate",
)
_GAP_AT = "abs(({0}/n - p)*(2*{0}/n - 1))"
absolute_gap = proof.step(
    "bernoulli-absolute-gap",
    f"E(abs(gap(n, p))) == sum(binomial(n, k)*p^k*(1 - p)^(n - k)*{_GAP_AT.format('k')}, k, 0, n)",
    given=TRIALS,
    using=[
        _risks,
        _gap,
        mean,
        by.termwise(f"E(abs(gap(n, p))) == E({_GAP_AT.format(COUNT)})"),
        facts.binomial_expectation.at(Y="B(i)", m="n", F=_GAP_AT.format("t")),
    ],
    title="The expected absolute gap",
)
