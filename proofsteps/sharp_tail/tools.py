"""Elementary facts about products, powers and sums, each proved once for all values."""

from checkers import by
from proofsteps.sharp_tail.paper import TOOLS, proof

proof.section(TOOLS)

two_factors = proof.step("two-factors", "u*v <= x*y", given=["0 <= u <= x", "0 <= v <= y"])
equal_products = proof.step("equal-products", "u*v == x*y", given=["u == x", "v == y"])
three_factors = proof.step("three-factors", "u*v*w <= x*y*xi", given=["0 <= u <= x", "0 <= v <= y", "0 <= w <= xi"])
floor_multiple = proof.step("floor-multiple", "y - x < floor(y/x)*x <= y", given=["x > 0"])
next_power = proof.step("next-power", "x^r == x*x^(r - 1)", given=["r >= 1"])
zeroth_power = proof.step("zeroth-power", "x^r == 1", given=["r == 0"])
positive_power = proof.step("positive-power", "x^r > 0", given=["x > 0"])

near_one = proof.step(
    "factors-near-one",
    "u*v >= 1 - x - y",
    given=["0 <= u <= 1", "u >= 1 - x", "v >= 1 - y", "y >= 0"],
)
bernoulli = proof.step(
    "bernoulli",
    "1 - r*x <= (1 - x)^r and 0 <= (1 - x)^r <= 1",
    given=["0 <= x <= 1", "r >= 0"],
    using=[next_power.at(x="1 - x").when(), zeroth_power.at(x="1 - x").when()],
    induction=("r", 0),
    title="Bernoulli's inequality",
)

proof.function("chance(l)")
proof.function("copies(l)", integer=True)
_ADMISSIBLE = "forall(0 <= chance(l) <= 1 and copies(l) >= 0, l, k, {})"
_PRODUCT = "prod((1 - chance(l))^copies(l), l, k, {})"
_SUM = "sum(copies(l)*chance(l), l, k, {})"
product_inequality = proof.step(
    "product-inequality",
    f"{_PRODUCT.format('m')} >= 1 - {_SUM.format('m')} and {_SUM.format('m')} >= 0",
    given=["m >= k - 1", _ADMISSIBLE.format("m")],
    using=[
        by.member(_ADMISSIBLE.format("m"), l="l"),
        by.member(_ADMISSIBLE.format("m"), l="m"),
        by.have(_ADMISSIBLE.format("m - 1")),
        by.last_term(_PRODUCT.format("m")),
        by.last_term(_SUM.format("m")),
        bernoulli.at(x="chance(m)", r="copies(m)").when("m >= k"),
        near_one.at(
            u="(1 - chance(m))^copies(m)", v=_PRODUCT.format("m - 1"), x="copies(m)*chance(m)", y=_SUM.format("m - 1")
        ).when("m >= k"),
    ],
    induction=("m", "k - 1"),
    title="The product inequality behind (35), for any number of factors",
)

single_term = proof.step(
    "single-term",
    "sum(ite(i == s, x, 0), i, 1, m) == ite(1 <= s <= m, x, 0)",
    given=["m >= 0"],
    using=[by.last_term("sum(ite(i == s, x, 0), i, 1, m)")],
    induction=("m", 0),
)
_FACTORS = "prod(ite(i == s, x, y), i, 1, m)"
equal_factors = proof.step(
    "equal-factors",
    f"{_FACTORS} == y^m",
    given=["m >= 0", "s < 1 or s > m"],
    using=[by.last_term(_FACTORS), zeroth_power.at(x="y", r="m").when(), next_power.at(x="y", r="m").when()],
    induction=("m", 0),
)
single_factor = proof.step(
    "single-factor",
    f"{_FACTORS} == x*y^(m - 1)",
    given=["1 <= s <= m"],
    using=[by.last_term(_FACTORS), equal_factors.at(m="m - 1").when(), next_power.at(x="y", r="m - 1").when()],
    induction=("m", "s"),
)
pair_count = proof.step(
    "pair-count",
    "sum(sum(1, j, 1, i - 1), i, 1, m) == m*(m - 1)/2",
    given=["m >= 0"],
    using=[by.last_term("sum(sum(1, j, 1, i - 1), i, 1, m)")],
    induction=("m", 0),
)
