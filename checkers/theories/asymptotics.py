"""O, Omega and Theta. They are no functions: `kernel.orders` reads them out of a statement before any rule sees it."""

from functools import partial

from checkers.kernel.orders import HIDDEN, ORDERS, read
from checkers.language.operators import AXIOMS, PLACEMENTS, form

_opaque = partial(form, binds=None, outcomes="one", is_scalar=False, expansion=None, domain="", enclosure=None)
for _name, _latex in zip(ORDERS, ("O", r"\Omega", r"\Theta"), strict=True):
    _opaque(_name, "number -> number", latex=_latex)
    PLACEMENTS[_name] = partial(read, constant=HIDDEN)

# The constant that the step at a position hides, for a given constant in its hypotheses.
_opaque("hidden_constant", "number number -> number", latex="C")
AXIOMS["hidden_constant_size a b"] = "hidden_constant(a, b) >= 1"
