"""Facts about functions of a sample. Each has a condition from `rows`, which its title puts in words."""

from collections.abc import Callable
from dataclasses import replace

from checkers.language.terms import Term
from checkers.proof import rows
from checkers.proof.names import Names
from checkers.proof.proof import Proof
from checkers.proof.steps import Step

_DURRETT = "Durrett, Probability: Theory and Examples"


def shaped(fact: Step, condition: Callable[[Term, Names], Term], about: str) -> Step:
    """The fact, with a condition that is worked out from what the formula `about` becomes at each use."""
    return replace(fact, shape=(condition, fact.names.read(about)))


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
known_factor = shaped(
    _pair.cite(
        "known-factor",
        "average(W*Y, r) == W*E(Y)",
        title="Taking out what is known, where W does not read row r and Y reads no other",
        source=f"{_DURRETT}, on conditional expectation",
    ),
    rows.apart_from_row,
    "average(W, r) == Y",
)
exchangeability = shaped(
    _pair.cite(
        "exchangeability",
        "E(Y) == E(W)",
        title="Independent draws from one law are exchangeable, where W is Y with its rows renumbered one to one",
        source=f"{_DURRETT}, on independence: the joint law is the product of the laws",
    ),
    rows.renumbered,
    "Y == W",
)

_changes = Proof("Facts about a function of a sample with one row drawn again")
_changes.section("Textbook facts")
_changes.variables(i="int", m="int", t="real", c="real")
_changes.function("Y", random=True)
_changes.function("W(i)", random=True)

mcdiarmid = shaped(
    _changes.cite(
        "mcdiarmid",
        "P(Y - E(Y) >= t) <= exp(-2*t^2/(m*c^2))",
        given=["m >= 1", "c > 0", "t >= 0", "forall(P(abs(W(i) - Y) <= c) == 1, i, 1, m)"],
        title="McDiarmid's inequality, where Y reads only rows 1 to m and W(i) is Y with row 0 in place of row i",
        source="McDiarmid, On the method of bounded differences, Surveys in Combinatorics (1989)",
    ),
    rows.resampled,
    "forall(Y == W(i), i, 1, m)",
)
