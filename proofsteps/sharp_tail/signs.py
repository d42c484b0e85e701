"""Sums of fair signs: their law, and the facts about its tail that A.1 and A.6 share."""

from checkers import by, facts
from proofsteps.sharp_tail.paper import A1, LEARNER, proof

proof.section(LEARNER)
proof.source("U(i)", "sign", title="The sampling signs. Row i of each source belongs to observation i")

proof.section(A1)
V = proof.define("V(m)", "sum(U(i), i, 1, m)", given=["m >= 0"], title="A sum of m signs: B_m, T_m and V_m alike")
mass = proof.define("mass(m, c)", "binomial(m, c)/2^m", given=["m >= 0"], title="The chance of c plus signs")
upper = proof.define(
    "upper(m, c)", "sum(binomial(m, i), i, c, m)/2^m", given=["m >= 0"], title="The chance of c or more plus signs"
)
tail = proof.define("tail(m, x)", "upper(m, ceil((m + x)/2))", given=["m >= 0"], title="The chance that V(m) >= x")

law = proof.step(
    "law",
    "P(V(m) >= x) == tail(m, x)",
    given=["m >= 0"],
    using=[
        V,
        tail,
        upper,
        facts.sign_sum_law.at(Y="U(i)", t="x"),
    ],
)
mirrored_law = proof.step(
    "law-mirrored",
    "P(-V(m) >= x) == tail(m, x)",
    given=["m >= 0"],
    using=[
        V,
        tail,
        upper,
        facts.sign_sum_law.at(Y="-U(i)", t="x"),
    ],
    title="Symmetry",
)
tail_decreases = proof.step(
    "tail-decreases",
    "0 <= tail(m, y) <= tail(m, x) <= 1",
    given=["m >= 0", "x <= y"],
    using=[law, law.at(x="y"), by.inclusion("V(m) >= y", "V(m) >= x")],
)
half_tail = proof.step(
    "half-tail",
    "tail(m, 0) >= 1/2",
    given=["m >= 0"],
    using=[
        law.at(x=0),
        mirrored_law.at(x=0),
        by.complement("V(m) >= 0"),
        by.inclusion("V(m) < 0", "-V(m) >= 0"),
    ],
)
tail_at_level = proof.step(
    "tail-at-level",
    "tail(m, 2*c - m) == upper(m, c) and 0 <= upper(m, c) <= 1",
    given=["m >= 0"],
    using=[tail, law.at(x="2*c - m")],
)
top_level = proof.step(
    "top-level",
    "upper(m, c) == mass(m, c) + upper(m, c + 1)",
    given=["m >= 0", "c <= m"],
    using=[upper, mass, by.first_term("sum(binomial(m, i), i, c, m)")],
)
_positive = proof.step("binomial-positive", "binomial(m, c)/2^m > 0", given=["0 <= c <= m"])
mass_positive = proof.step("mass-positive", "mass(m, c) > 0", given=["0 <= c <= m"], using=[mass, _positive])

_neighbours = proof.step(
    "binomial-neighbours", "binomial(m, c - 1)*(m - c + 1) == binomial(m, c)*c", given=["1 <= c <= m"]
)
neighbours = proof.step(
    "mass-neighbours",
    "mass(m, c - 1)*(m - c + 1) == mass(m, c)*c",
    given=["1 <= c <= m"],
    using=[mass, _neighbours],
)
_mirror = proof.step("binomial-mirror", "binomial(m, m - c) == binomial(m, c)", given=["0 <= c <= m"])
mass_mirror = proof.step("mass-mirror", "mass(m, m - c) == mass(m, c)", given=["0 <= c <= m"], using=[mass, _mirror])

hoeffding = proof.step(
    "sign-hoeffding",
    "tail(m, x) <= exp(-x^2/(2*m))",
    given=["m >= 1", "x >= 0"],
    using=[
        V,
        law,
        facts.hoeffding.at(Y="U(i)", a=-1, b=1, t="x"),
    ],
    title="Hoeffding's inequality for signs",
)

_LATER = "sum(U(i + m), i, 1, c)"
joined_blocks = proof.step(
    "joined-blocks",
    "tail(m + c, x + y) >= tail(m, x)*tail(c, y)",
    given=["m >= 0", "c >= 0"],
    using=[
        V,
        tail,
        upper,
        law,
        law.at(m="m + c", x="x + y"),
        facts.sign_sum_law.at(Y="U(i + m)", m="c", t="y"),
        by.split("V(m + c)", after="m"),
        by.shift("sum(U(i), i, m + 1, m + c)", down="m"),
        by.inclusion(f"V(m) >= x and {_LATER} >= y", "V(m + c) >= x + y"),
        by.independent("V(m) >= x", f"{_LATER} >= y"),
    ],
    title="Two blocks of signs reach their thresholds independently",
)
