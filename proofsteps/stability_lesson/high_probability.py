"""Bounded differences: the gap's sensitivity, and the one-sided bound that holds with probability 1 - delta."""

from checkers import by, facts
from proofsteps.stability_lesson import conventions as learner
from proofsteps.stability_lesson import tools
from proofsteps.stability_lesson.conventions import STANDING
from proofsteps.stability_lesson.expected_gap import expected_gap
from proofsteps.stability_lesson.lesson import HIGH_PROBABILITY, proof

proof.section(HIGH_PROBABILITY)

_REPLACED = [*STANDING, "1 <= s <= n"]
_risk_change = proof.step(
    "risk-change",
    "abs(R'(s) - R) <= beta",
    given=_REPLACED,
    using=[
        learner.R,
        learner.stable.at(j=-1),
        by.termwise("R'(s) <= average(loss(A, Z(-1)) + beta, -1)"),
        by.termwise("R'(s) >= average(loss(A, Z(-1)) - beta, -1)"),
    ],
    refs=["High probability"],
)
_CHANGE = "loss(A'(s), Z(row(s, j))) - loss(A, Z(j))"
_training_change = proof.step(
    "training-change",
    "abs(R_S'(s) - R_S) <= ((n - 1)*beta + 1)/n <= beta + 1/n",
    given=_REPLACED,
    using=[
        learner.R_S,
        learner.R_S2,
        learner.row,
        learner.stable.when(),
        learner.stable.at(j=0),
        tools.one_larger.at(change=_CHANGE, x="beta", y=1),
    ],
    refs=["High probability"],
    title="The n - 1 kept terms move by at most beta each, and the replaced one by at most 1",
)
SENSITIVITY = "(2*beta + 1/n)"
sensitivity = proof.step(
    "sensitivity",
    f"abs(g'(s) - g) <= {SENSITIVITY}",
    given=_REPLACED,
    using=[learner.g, learner.g2, _risk_change, _training_change],
    result=True,
    refs=["High probability"],
    title="The gap's sensitivity to one example",
)

CONFIDENCE = "0 < delta <= 1"
ROOT = "sqrt(n/2*log(1/delta))"
PENALTY = f"{SENSITIVITY}*{ROOT}"
_inversion = proof.step(
    "confidence-penalty",
    f"exp(-2*(x*{ROOT})^2/(n*x^2)) == delta and x*{ROOT} >= 0",
    given=["n >= 1", "x > 0", CONFIDENCE],
)
_DEVIATES = f"g - E(g) >= {PENALTY}"
bound = proof.step(
    "high-probability",
    f"P(g <= beta + {PENALTY}) >= 1 - delta",
    given=[*STANDING, CONFIDENCE],
    using=[
        learner.row,
        sensitivity.at(s="i").when(),
        _inversion.at(x=SENSITIVITY),
        facts.mcdiarmid.at(Y="g", W="g'(i)", m="n", c=SENSITIVITY, t=PENALTY),
        expected_gap,
        by.complement(_DEVIATES),
        by.inclusion(f"not {_DEVIATES}", f"g <= beta + {PENALTY}"),
    ],
    conclusion=True,
    refs=["High probability"],
    title="The high-probability bound",
)
