"""Lemma 5, from the three ranges of p in A.6."""

from checkers import by
from proofsteps.sharp_tail import blocks, central, signs
from proofsteps.sharp_tail.paper import A6, LARGE, P0, SHARP_TAIL, proof

proof.section(A6)

THRESHOLD = "tail_level*sqrt(n*p)"
SAMPLING = f"V(n) >= {THRESHOLD}"
SAMPLING_CHANCE = "tail_prob*exp(-tail_rate*p)"
_TAIL = f"tail(n, {THRESHOLD})"
_BLOCK = "block_length*log(block_odds)"

# Other constants can empty the first two ranges, which does no harm.
SMALL = f"1 <= p < {P0}"
_MIDDLE = f"{P0} <= p < 2*{_BLOCK}"
_HIGH = f"2*{_BLOCK} <= p <= n"

_small_arithmetic = proof.step(
    "small-p-arithmetic",
    f"central_level*sqrt(n) >= {THRESHOLD} and central_prob >= {SAMPLING_CHANCE}",
    given=[LARGE, SMALL],
    may_be_empty=True,
    refs=["A.6"],
)
_small = proof.step(
    "small-p",
    f"{_TAIL} >= central_prob >= {SAMPLING_CHANCE}",
    given=[LARGE, SMALL],
    using=[
        _small_arithmetic,
        central.probability,
        signs.law.at(m="n", x="central_level*sqrt(n)"),
        signs.tail_decreases.at(m="n", x=THRESHOLD, y="central_level*sqrt(n)"),
    ],
    may_be_empty=True,
    refs=["A.6"],
)

_middle_arithmetic = proof.step(
    "middle-p-arithmetic",
    f"sqrt(block_level*n) >= {THRESHOLD} and 1/block_odds >= {SAMPLING_CHANCE}",
    given=[LARGE, _MIDDLE],
    may_be_empty=True,
    refs=["A.6"],
)
_middle = proof.step(
    "middle-p",
    f"{_TAIL} >= 1/block_odds >= {SAMPLING_CHANCE}",
    given=[LARGE, _MIDDLE],
    using=[
        _middle_arithmetic,
        blocks.one_block.at(m="n"),
        signs.tail_decreases.at(m="n", x=THRESHOLD, y="sqrt(block_level*n)"),
    ],
    may_be_empty=True,
    refs=["A.6"],
)

_Q = f"floor(p/({_BLOCK}))"
_block_count = proof.step(
    "block-count", f"1 <= p/(2*{_BLOCK}) <= {_Q} <= p/({_BLOCK}) <= n/2", given=[LARGE, _HIGH], refs=["A.6"]
)
_high_threshold = proof.step(
    "large-p-threshold",
    f"sqrt(block_level*n*q/2) >= sqrt(block_level/(4*{_BLOCK}))*sqrt(n*p) >= {THRESHOLD}",
    given=[LARGE, _HIGH, f"q >= p/(2*{_BLOCK})"],
    refs=["A.6"],
)
_high_chance = proof.step(
    "large-p-chance",
    f"(1/block_odds)^q/2 >= exp(-p/block_length)/2 >= {SAMPLING_CHANCE}",
    given=[f"p >= 2*{_BLOCK}", f"1 <= q <= p/({_BLOCK})"],
    refs=["A.6"],
)
_high = proof.step(
    "large-p",
    f"{_TAIL} >= {SAMPLING_CHANCE}",
    given=[LARGE, _HIGH],
    using=[
        _block_count,
        *(step.at(q=_Q) for step in (blocks.threshold, blocks.probability, _high_threshold, _high_chance)),
        signs.tail_decreases.at(m="n", x=THRESHOLD, y=f"{_Q}*sqrt(block_level*floor(n/{_Q}))"),
    ],
    refs=["A.6"],
)

proof.section(SHARP_TAIL)

lemma5 = proof.step(
    "lemma5",
    f"P({SAMPLING}) >= {SAMPLING_CHANCE} and (p < {P0} implies P({SAMPLING}) >= central_prob)",
    given=[LARGE, "1 <= p <= n"],
    using=[signs.law.at(m="n", x=THRESHOLD), by.cases(_small, _middle, _high)],
    result=True,
    refs=["Lemma 5", "(20)"],
    title="Rademacher lower tail",
)
