"""Facts about functions of a sample. Each has a condition on the rows that are read, which its title puts in words."""

from checkers.proof.library.shelf import Shelf, axiom
from checkers.proof.proof import Proof

_DURRETT = "Durrett, Probability: Theory and Examples"


_pair = Shelf("Facts about two functions of a sample", r="int")
_pair.function("Y", random=True)
_pair.function("W", random=True)

total_expectation = _pair.fact(
    "total-expectation",
    "The law of total expectation",
    "E(average(Y, r)) == E(Y)",
    using=[axiom("average_tower", "Y", "r")],
    source=f"{_DURRETT}, on conditional expectation",
)
known_factor = _pair.fact(
    "known-factor",
    "Taking out what is known, where W does not read row r and Y reads no other",
    "average(W*Y, r) == W*E(Y)",
    using=[axiom("average_factor", "W", "Y", "r")],
    requires=["split_at_row(W, Y, r)"],
    source=f"{_DURRETT}, on conditional expectation",
)
exchangeability = _pair.fact(
    "exchangeability",
    "Independent draws from one law are exchangeable, where W is Y with its rows renumbered one to one",
    "E(Y) == E(W)",
    using=[axiom("same_mean", "Y", "W")],
    requires=["same_law(Y, W)"],
    source=f"{_DURRETT}, on independence: the joint law is the product of the laws",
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
