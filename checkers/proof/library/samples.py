"""Facts about functions of a sample. Each has a condition on the rows that are read, which its title puts in words."""

from checkers.proof.proof import Proof

_DURRETT = "Durrett, Probability: Theory and Examples"


_pair = Proof("Facts about two functions of a sample")
_pair.section("Textbook facts")
_pair.variables(r="int")
_pair.function("Y", random=True)
_pair.function("W", random=True)

total_expectation = _pair.cite(
    "total-expectation",
    "E(average(Y, r)) == E(Y)",
    title="The law of total expectation",
    source=f"{_DURRETT}, on conditional expectation",
)
known_factor = _pair.cite(
    "known-factor",
    "average(W*Y, r) == W*E(Y)",
    title="Taking out what is known, where W does not read row r and Y reads no other",
    source=f"{_DURRETT}, on conditional expectation",
    requires=["split_at_row(W, Y, r)"],
)
exchangeability = _pair.cite(
    "exchangeability",
    "E(Y) == E(W)",
    title="Independent draws from one law are exchangeable, where W is Y with its rows renumbered one to one",
    source=f"{_DURRETT}, on independence: the joint law is the product of the laws",
    requires=["same_law(Y, W)"],
)

_changes = Proof("Facts about a function of a sample with one row drawn again")
_changes.section("Textbook facts")
_changes.variables(i="int", m="int", t="real", c="real")
_changes.function("Y", random=True)
_changes.function("W(i)", random=True)

mcdiarmid = _changes.cite(
    "mcdiarmid",
    "P(Y - E(Y) >= t) <= exp(-2*t^2/(m*c^2))",
    given=["m >= 1", "c > 0", "t >= 0", "forall(P(abs(W(i) - Y) <= c) == 1, i, 1, m)"],
    title="McDiarmid's inequality, where Y reads only rows 1 to m and W(i) is Y with row 0 in place of row i",
    source="McDiarmid, On the method of bounded differences, Surveys in Combinatorics (1989)",
    requires=["forall(redrawn(Y, W(i), i, m), i, 1, m)"],
)
