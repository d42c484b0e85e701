"""The report's pictures: the proved lower tail beside the upper bound (1), and Table 1."""

from collections.abc import Mapping
from fractions import Fraction
from math import e, sqrt

from checkers import Curve, Figure
from proofsteps.sharp_tail.audit.clean_event import SIZES, clean_events
from proofsteps.sharp_tail.audit.learner import exact
from proofsteps.sharp_tail.paper import proof

_SAMPLES, _STABILITY, _POINTS = 10**8, 1e-5, 60


def tails(constants: Mapping[str, Fraction]) -> Figure:
    n = max(_SAMPLES, int(constants["n0"]))
    largest = max(float(constants["c0"]) * n, 4)
    orders = [2 * (largest / 2) ** (i / _POINTS) for i in range(_POINTS + 1)]
    upper = ((p, min(1, e * (33 * p * _STABILITY + sqrt(2 * p / n)))) for p in orders)
    lower = ((p, float(constants["c1"]) * min(1, _STABILITY * p + sqrt(p / n))) for p in orders)
    return Figure(
        "The proved lower tail beside the upper bound",
        "p, where the confidence level is exp(-p)",
        "gap / L",
        (Curve("upper bound, from (1)", tuple(upper)), Curve("lower bound, Theorem 1", tuple(lower))),
        log_x=True,
        log_y=True,
        caption=f"At n = {n:,} and gamma = L/{1 / _STABILITY:,.0f}. The gap reaches the lower curve with probability "
        "at least exp(-p). By Markov's inequality it exceeds the upper one with probability at most exp(-p).",
    )


def clean_event(_: Mapping[str, Fraction]) -> Figure:
    printed = proof.values()
    union = tuple((float(row.scale.level), float(row.union)) for row in clean_events(exact(printed), SIZES[-1]))
    claimed = tuple((level, float(printed["clean_prob"])) for level, _ in union)
    return Figure(
        "Table 1: the clean event against Lemma 4",
        "p_k",
        "probability / exp(-p_k/2)",
        (Curve("the union bound (35)", union), Curve("the claim (16)", claimed)),
        log_x=True,
        caption=f"The rows at n = {SIZES[-1]:,}, at the paper's values. The other sizes differ too little to see.",
    )


proof.figure(tails)
proof.figure(clean_event)
