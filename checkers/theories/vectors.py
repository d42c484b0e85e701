"""Vectors of a Euclidean space of any dimension, 0 included. The normal form makes `inner` symmetric and bilinear."""

from fractions import Fraction
from functools import partial

from checkers.language.operators import AXIOMS, abbreviation, form
from checkers.language.terms import call, everywhere

_opaque = partial(form, outcomes="one", is_scalar=False, expansion=None, enclosure=None)
_opaque("inner", "vector vector -> number", latex=r"\langle #1, #2\rangle", binds=None, domain="")
abbreviation(
    "norm",
    "vector -> number",
    latex=r"\lVert #\rVert",
    domain="",
    expansion=lambda v: call("inner", v, v) ** Fraction(1, 2),
)
# A set is a claim about a vector. This says that it is closed, convex and not empty.
_opaque("closed_convex", "claim vector -> claim", latex=r"#f\text{ is closed and convex}", binds=everywhere, domain="")
_opaque(
    "proj",
    "claim vector vector -> vector",
    latex=r"\Pi_{#f}(#3)",
    binds=everywhere,
    domain=lambda body, x, _point: call("closed_convex", body, x),
)

AXIOMS.update(
    {
        "inner_positive v": "inner(v, v) >= 0 and (inner(v, v) == 0 implies v == 0)",
        "cauchy_schwarz u v": "abs(inner(u, v)) <= norm(u)*norm(v)",
        "triangle a u b v": "norm(a*u + b*v) <= abs(a)*norm(u) + abs(b)*norm(v)",
        "projection A(v) u w": "closed_convex(A) implies "
        "A(proj(A, u)) and (A(w) implies inner(u - proj(A, u), w - proj(A, u)) <= 0)",
        "set_ball w a": "a >= 0 implies closed_convex(norm(v - w) <= a, v)",
        "set_half_space w a": "a >= 0 or w != 0 implies closed_convex(inner(w, v) <= a, v)",
    }
)
