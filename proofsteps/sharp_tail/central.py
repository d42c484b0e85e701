"""A.6, small p: a sum of signs has small atoms, so nearly half of its law lies above a low threshold."""

from proofsteps.sharp_tail import signs
from proofsteps.sharp_tail.paper import A6, LARGE, proof

proof.section(A6)

_even = proof.step(
    "central-recurrence",
    "2*m*binomial(2*m, m)/2^(2*m) == (2*m - 1)*binomial(2*m - 2, m - 1)/2^(2*m - 2)",
    given=["m >= 1"],
)
_odd = proof.step("central-odd", "binomial(2*m - 1, m)/2^(2*m - 1) == binomial(2*m, m)/2^(2*m)", given=["m >= 1"])
_recurrence = proof.step(
    "central-masses",
    "2*m*mass(2*m, m) == (2*m - 1)*mass(2*m - 2, m - 1) and mass(2*m - 1, m) == mass(2*m, m)",
    given=["m >= 1"],
    using=[signs.mass, _even, _odd],
)
_no_signs = proof.step("no-signs", "mass(0, 0) == 1", using=[signs.mass])
_central = proof.step(
    "central-binomial",
    "mass(2*m, m)^2*(2*m + 1) <= 1",
    given=["m >= 0"],
    using=[_no_signs, _recurrence.when()],
    induction=("m", 0),
    title="The central binomial bound",
)
_root = proof.step("atom-root", "x <= 1/sqrt(n)", given=["1 <= n <= m", "x^2*m <= 1"])
_peak = proof.step(
    "peak-atom",
    "mass(n, c) <= 1/sqrt(n)",
    given=["n >= 1", "n <= 2*c <= n + 1"],
    using=[_central.at(m="c"), _recurrence.at(m="c"), _root.at(x="mass(2*c, c)", m="2*c + 1")],
)
_falls = proof.step(
    "atoms-fall",
    "mass(n, c) <= mass(n, c - 1)",
    given=["n + 1 <= 2*c", "1 <= c <= n"],
    using=[signs.neighbours.at(m="n"), signs.mass_positive.at(m="n", c="c - 1")],
)
_upper_atoms = proof.step(
    "upper-atoms",
    "mass(n, c) <= 1/sqrt(n)",
    given=["n >= 1", "n <= 2*c", "c <= n"],
    using=[_peak.when(), _falls.when()],
    induction=("c", 0),
)
proof.step(
    "largest-atom",
    "mass(n, c) <= 1/sqrt(n)",
    given=["n >= 1", "0 <= c <= n"],
    using=[_upper_atoms.when(), _upper_atoms.at(c="n - c").when(), signs.mass_mirror.at(m="n")],
    refs=["A.6"],
)

_levels = proof.step(
    "central-levels",
    "upper(n, c) >= upper(n, m) - (c - m)/sqrt(n)",
    given=["n >= 1", "n <= 2*m", "m <= c <= n"],
    using=[_upper_atoms.at(c="c - 1").when("c > m"), signs.top_level.at(m="n", c="c - 1")],
    induction=("c", "m"),
)
_LOW, _HIGH = "ceil(n/2)", "ceil((n + x)/2)"
_count = proof.step(
    "attainable-values",
    f"n <= 2*{_LOW} and {_LOW} <= {_HIGH} <= n and ({_HIGH} - {_LOW})/sqrt(n) <= (x/2 + 1)/sqrt(n)",
    given=["n >= 1", "0 <= x <= n"],
    refs=["A.6"],
    title="At most x/2 + 1 attainable values lie in [0, x)",
)
window = proof.step(
    "central-window",
    "tail(n, x) >= 1/2 - (x/2 + 1)/sqrt(n)",
    given=["n >= 1", "0 <= x <= n"],
    using=[signs.tail, signs.half_tail.at(m="n"), _count, _levels.at(m=_LOW, c=_HIGH)],
)

_BOUND = "(1 - central_level)/2 - 3/(2*sqrt(n))"
_large_enough = proof.step(
    "central-threshold",
    f"{_BOUND} >= central_prob",
    given=[LARGE],
    refs=["(43)"],
    notes=[
        '"For all sufficiently large n" means n >= 6400 at the paper\'s values, with equality there. This fixes n0. '
        "The statement of (43) holds from n = 63: see the steps central-needs-6400 and central-from-63."
    ],
)
probability = proof.step(
    "central-probability",
    "P(V(n) >= central_level*sqrt(n)) >= 1/2 - 1/(2*sqrt(n)) - (central_level/2 + 1/sqrt(n))"
    f" == {_BOUND} >= central_prob",
    given=[LARGE],
    using=[signs.law.at(m="n", x="central_level*sqrt(n)"), window.at(x="central_level*sqrt(n)"), _large_enough],
    refs=["(43)"],
)
