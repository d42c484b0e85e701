"""Beside A.6: the n for which (43) holds, at the paper's values. Its argument needs more than its statement does."""

from checkers import by
from proofsteps.sharp_tail import central, signs
from proofsteps.sharp_tail.paper import A6, proof

proof.section(A6)

proof.step(
    "central-needs-6400",
    "15/32 - 3/(2*sqrt(n)) < 0.45",
    given=["1 <= n < 6400"],
    title="The argument for (43) fails at every n below 6400",
)

_row = proof.step("binomial-row", "sum(binomial(n, i), i, 0, n) == 2^n", given=["n >= 0"])
_whole = proof.step(
    "whole-row",
    "upper(n, 0) == 1 and upper(n, n + 1) == 0",
    given=["n >= 0"],
    using=[signs.upper, _row, by.first_term("sum(binomial(n, i), i, n + 1, n)")],
)
_mirror = proof.step(
    "upper-mirror",
    "upper(n, c) + upper(n, n - c + 1) == 1",
    given=["0 <= c <= n"],
    using=[
        _whole,
        signs.top_level.at(m="n", c="c - 1"),
        signs.top_level.at(m="n", c="n - c + 1").when("c >= 1"),
        signs.mass_mirror.at(m="n", c="c - 1").when("c >= 1"),
    ],
    induction=("c", 0),
)
_BETWEEN = "sum(binomial(n, i), i, n + 1 - {0}, {0} - 1)"
_OUTSIDE = f"(1 - {_BETWEEN}/2^n)/2"
_short_form = proof.step(
    "upper-short-form",
    f"upper(n, c) == {_OUTSIDE.format('c')}",
    given=["n < 2*c", "0 <= c <= n"],
    using=[signs.upper, _mirror, by.split("sum(binomial(n, i), i, n - c + 1, n)", after="c - 1")],
    title="A tail from the few central levels that it leaves out",
)
_LEVEL = "ceil((n + sqrt(n)/16)/2)"
_CENTRAL = "P(V(n) >= sqrt(n)/16)"
_level = proof.step("central-level", f"n < 2*{_LEVEL} and {_LEVEL} <= n", given=["n >= 1"])
_exactly = proof.step(
    "central-exactly",
    f"{_CENTRAL} == {_OUTSIDE.format(_LEVEL)}",
    given=["n >= 1"],
    using=[signs.tail, signs.law.at(m="n", x="sqrt(n)/16"), _level, _short_form.at(c=_LEVEL)],
)
_enumerated = proof.step("central-enumerated", f"10*{_BETWEEN.format(_LEVEL)} <= 2^n", given=["63 <= n < 6400"])
_below = proof.step(
    "central-below-6400", f"{_CENTRAL} >= 0.45", given=["63 <= n < 6400"], using=[_exactly, _enumerated]
)
_beyond = proof.step(
    "central-from-6400",
    f"{_CENTRAL} >= 0.45",
    given=["n >= 6400"],
    using=[signs.law.at(m="n", x="sqrt(n)/16"), central.window.at(x="sqrt(n)/16")],
)
proof.step(
    "central-from-63",
    f"{_CENTRAL} >= 0.45",
    given=["n >= 63"],
    using=[by.cases(_below, _beyond)],
    title="The statement of (43) holds from n = 63",
)
_EVEN = ["2 <= n <= 62", "n == 2*floor(n/2)"]
_failures = proof.step("central-even-enumerated", f"{_OUTSIDE.format(_LEVEL)} < 0.45", given=_EVEN)
proof.step(
    "central-fails-below-63",
    f"{_CENTRAL} < 0.45",
    given=_EVEN,
    using=[_exactly, _failures],
    title="The statement of (43) fails at every even n up to 62",
)
