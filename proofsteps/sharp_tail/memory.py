"""(21), (44) and (45): the memory term."""

from checkers import by
from proofsteps.sharp_tail import construction as learner
from proofsteps.sharp_tail import tools
from proofsteps.sharp_tail.centering import MEMORY_MEAN
from proofsteps.sharp_tail.construction import C_MEM
from proofsteps.sharp_tail.paper import A7, LARGE, P0, SHARP_TAIL, STANDING, proof

proof.section(SHARP_TAIL)

proof.define("F", "forall(forall(J(i) != J(m), m, 1, i - 1), i, 1, n)", title="The memory cells are distinct")

_PAIRS = "sum(sum({}, m, 1, i - 1), i, 1, n)"
_enough_cells = proof.step(
    "enough-cells", "1 - n*(n - 1)/(2*x) >= distinct_prob and x > 0", given=[LARGE, "x >= cells*n^2"]
)
distinct = proof.step(
    "distinct-cells",
    "P(F) >= 1 - n*(n - 1)/(2*D) >= distinct_prob",
    given=[LARGE],
    using=[
        learner.D,
        _enough_cells.at(x="D"),
        tools.pair_count.at(m="n"),
        by.complement("F"),
        by.union_bound("not F"),
        by.uniform("J(i)", "J(m)").when("m < i"),
        by.termwise(f"{_PAIRS.format('P(J(i) == J(m))')} <= {_PAIRS.format('1/D')}"),
    ],
    refs=["(21)"],
)

proof.section(A7)

_own_sign = proof.step(
    "own-sign",
    "b(J(i)) == c_mem*Sigma(i)",
    given=["F", "1 <= i <= n"],
    using=[
        learner.b,
        learner.sgn,
        by.member("F", i="i", m="m"),
        by.member("F", i="m", m="i"),
        by.termwise("cell(J(i)) == sum(ite(m == i, Sigma(i), 0), m, 1, n)"),
        tools.single_term.at(s="i", x="Sigma(i)", m="n"),
    ],
)
mean = proof.step(
    "memory-mean",
    f"{MEMORY_MEAN} == c_mem",
    given=[LARGE, "F"],
    using=[_own_sign.when(), by.termwise("sum(b(J(i))*Sigma(i), i, 1, n) == sum(c_mem, i, 1, n)")],
    refs=["(44)"],
)

at_small_p = proof.step(
    "memory-small-p",
    f"{C_MEM} >= memory_share*min(L, gamma*p)",
    given=[*STANDING, f"1 <= p < {P0}"],
    may_be_empty=True,
    refs=["A.7"],
)
saturated = proof.step(
    "memory-saturated",
    f"{C_MEM} >= memory_share*L",
    given=[*STANDING, f"L < {P0}*gamma"],
    may_be_empty=True,
    refs=["(45)"],
    notes=[
        "Sections 1 and 3 credit the memory term with every p above L/gamma. It does that work only when there is no "
        "scale; otherwise the last ramp does. See the step memory-too-small."
    ],
)
