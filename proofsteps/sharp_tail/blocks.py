"""A.6, larger p: the moments of a block, the Paley-Zygmund bound, and many blocks at once."""

from checkers import Premise, Step, by, facts
from proofsteps.sharp_tail import signs, tools
from proofsteps.sharp_tail.paper import A6, LARGE, proof

proof.section(A6)

_one_more = proof.step(
    "one-more-sign",
    "V(m) == ite(m >= 1, V(m - 1) + U(m), 0)",
    given=["m >= 0"],
    using=[signs.V, by.last_term("V(m)")],
)


def _expanded(power: int, expansion: str) -> list[Step | Premise]:
    """E(V(m)^power) from the binomial theorem and U(m)^2 == 1; the odd terms have mean 0."""
    odd_terms = [by.independent(f"V(m - 1)^{odd}", "U(m)").when("m >= 1") for odd in range(1, power, 2)]
    return [
        _one_more,
        by.termwise(f"E(V(m)^{power}) == E(0)").when("m == 0"),
        by.termwise(f"E(V(m)^{power}) == E({expansion})").when("m >= 1"),
        *odd_terms,
    ]


second_moment = proof.step(
    "second-moment",
    "E(V(m)^2) == m",
    given=["m >= 0"],
    using=_expanded(2, "V(m - 1)^2 + 2*V(m - 1)*U(m) + 1"),
    induction=("m", 0),
    refs=["A.6"],
)
_fourth_moment = proof.step(
    "fourth-moment",
    "E(V(m)^4) == 3*m^2 - 2*m <= 3*m^2",
    given=["m >= 0"],
    using=[
        *_expanded(4, "V(m - 1)^4 + 4*V(m - 1)^3*U(m) + 6*V(m - 1)^2 + 4*V(m - 1)*U(m) + 1"),
        second_moment.at(m="m - 1").when(),
    ],
    induction=("m", 0),
    refs=["A.6"],
)

_LEVEL = "sqrt(block_level*m)"
_two_sided = proof.step(
    "block-two-sided",
    f"P(abs(V(m)) >= {_LEVEL}) >= (1 - block_level)^2/3 >= pz_prob",
    given=["m >= 1"],
    using=[
        second_moment,
        _fourth_moment,
        facts.paley_zygmund.at(Y="V(m)^2", theta="block_level"),
        by.inclusion("V(m)^2 > block_level*E(V(m)^2)", f"abs(V(m)) >= {_LEVEL}"),
    ],
    refs=["(40)"],
)
one_block = proof.step(
    "block-one-sided",
    f"tail(m, {_LEVEL}) >= pz_prob/2 >= 1/block_odds",
    given=["m >= 1"],
    using=[
        _two_sided,
        signs.law.at(x=_LEVEL),
        signs.mirrored_law.at(x=_LEVEL),
        by.inclusion(f"abs(V(m)) >= {_LEVEL}", f"V(m) >= {_LEVEL} or -V(m) >= {_LEVEL}"),
        by.union_bound(f"V(m) >= {_LEVEL}", f"-V(m) >= {_LEVEL}"),
    ],
    refs=["A.6"],
)

_EARLIER = "tail(c + (q - 1)*m, (q - 1)*y)"
_every_block = proof.step(
    "every-block",
    "tail(c + q*m, q*y) >= x^q/2",
    given=["c >= 0", "m >= 0", "q >= 0", "tail(m, y) >= x > 0"],
    using=[
        signs.half_tail.at(m="c"),
        tools.zeroth_power.at(r="q").when(),
        tools.next_power.at(r="q").when(),
        signs.joined_blocks.at(m="c + (q - 1)*m", x="(q - 1)*y", c="m").when("q >= 1"),
        tools.positive_power.at(r="q - 1"),
        tools.two_factors.at(u="x^(q - 1)/2", v="x", x=_EARLIER, y="tail(m, y)").when("q >= 1"),
    ],
    induction=("q", 0),
    title="q blocks of m signs each reach y, and the c signs left over have a nonnegative sum",
)

_BLOCKS = [LARGE, "1 <= q <= n/2"]
BLOCK_SUM = "q*sqrt(block_level*floor(n/q))"
_partition = proof.step(
    "block-partition", "floor(n/q) >= 1 and 0 <= n - q*floor(n/q) <= q - 1", given=_BLOCKS, refs=["A.6"]
)
threshold = proof.step("block-threshold", f"{BLOCK_SUM} >= sqrt(block_level*n*q/2)", given=_BLOCKS, refs=["(41)"])
# The c signs that are left over come first, and then q blocks of m signs.
proof.let("Reaches(c, m, y)", "forall(V(c + j*m) - V(c + (j - 1)*m) >= y, j, 1, q)")
_blocks_add = proof.step(
    "blocks-add",
    "V(c + q*m) >= q*y",
    given=["c >= 0", "m >= 0", "q >= 0", "V(c) >= 0", "Reaches(c, m, y)"],
    using=[
        by.member("Reaches(c, m, y)", j="q"),
        by.member("Reaches(c, m, y)", j="j"),
        by.have("forall(V(c + j*m) - V(c + (j - 1)*m) >= y, j, 1, q - 1)"),
    ],
    induction=("q", 0),
)
_REST, _LENGTH, _REACHED = "n - q*floor(n/q)", "floor(n/q)", "sqrt(block_level*floor(n/q))"
proof.step(
    "blocks-reach",
    f"V(n) >= {BLOCK_SUM} >= sqrt(block_level*n*q/2)",
    given=[*_BLOCKS, f"V({_REST}) >= 0", f"Reaches({_REST}, {_LENGTH}, {_REACHED})"],
    using=[_partition, threshold, _blocks_add.at(c=_REST, m=_LENGTH, y=_REACHED)],
    refs=["(41)"],
    title="If each block reaches its level, and the signs left over have a nonnegative sum",
)
probability = proof.step(
    "block-probability",
    f"tail(n, {BLOCK_SUM}) >= (1/block_odds)^q/2",
    given=_BLOCKS,
    using=[
        _partition,
        one_block.at(m="floor(n/q)"),
        _every_block.at(m="floor(n/q)", c="n - q*floor(n/q)", y="sqrt(block_level*floor(n/q))", x="1/block_odds"),
    ],
    refs=["(42)"],
)
