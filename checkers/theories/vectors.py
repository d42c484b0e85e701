"""Vectors of any real inner-product space. The normal form makes `inner` symmetric and bilinear."""

from fractions import Fraction

from checkers.language.operators import AXIOMS, abbreviation, form
from checkers.language.terms import call

form(
    "inner",
    "vector vector -> number",
    latex=r"\langle #1, #2\rangle",
    binds=None,
    outcomes="one",
    is_scalar=False,
    expansion=None,
    domain="",
    enclosure=None,
)
abbreviation(
    "norm",
    "vector -> number",
    latex=r"\lVert #\rVert",
    domain="",
    expansion=lambda v: call("inner", v, v) ** Fraction(1, 2),
)

AXIOMS["inner_positive v"] = "inner(v, v) >= 0 and (inner(v, v) == 0 implies v == 0)"
