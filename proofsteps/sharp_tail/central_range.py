"""Beside A.6: the n for which (43) holds, at the paper's values. Its argument needs more than its statement does."""

from checkers import by
from proofsteps.sharp_tail.paper import A6, proof, step

proof.section(A6)
proof.let("between(c)", "sum(binomial(n, i), i, n + 1 - c, c - 1)")
proof.let("first", "ceil((n + sqrt(n)/16)/2)")
proof.let("central_chance", "P(V(n) >= sqrt(n)/16)")
proof.let("SmallEven", "2 <= n <= 62 and n == 2*floor(n/2)")

step("central-needs-6400", "15/32 - 3/(2*sqrt(n)) < 0.45", "1 <= n < 6400", title="The argument for (43) needs 6400")
step("whole-row", "upper(n, 0) == sum(binomial(n, i), i, 0, n)/2^n == 1 and upper(n, n + 1) == 0", "n >= 0")
proof.let("both_tails(c)", "upper(n, c) + upper(n, n - c + 1)")
claim = "both_tails(c - 1) - both_tails(c) == mass(n, c - 1) - mass(n, n - c + 1) == 0"
shift = step("one-level", claim, "1 <= c <= n")
step("upper-mirror", "both_tails(c) == 1  # whole-row", "0 <= c <= n", shift.when(), induction=("c", 0))
split = by.split("sum(binomial(n, i), i, n - c + 1, n)", after="c - 1")
short = step("upper-short-form", "upper(n, c) == (1 - between(c)/2^n)/2", "n/2 < c <= n", ["upper-mirror", split])
step(
    "central-exactly", "central_chance == upper(n, first) == (1 - between(first)/2^n)/2", "n >= 1", short.at(c="first")
)
step("central-enumerated", "10*between(first) <= 2^n", "63 <= n < 6400")
below = step("central-below-6400", "central_chance >= 0.45  # central-exactly, central-enumerated", "63 <= n < 6400")
window = proof.steps["central-window"].at(x="sqrt(n)/16")
beyond = step("central-from-6400", "central_chance == tail(n, sqrt(n)/16) >= 0.45", "n >= 6400", window)
step("central-from-63", "central_chance >= 0.45", "n >= 63", by.cases(below, beyond), title="(43) holds from n = 63")
claim = "central_chance == (1 - between(first)/2^n)/2 < 0.45"
step("central-fails-below-63", claim, "SmallEven", title="The statement of (43) fails at every even n up to 62")
