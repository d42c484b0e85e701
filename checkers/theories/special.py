"""The special functions. Each is one entry, which the parser, the typesetter, the kernel and search all read."""

from flint import arb, arb_series

from checkers.kernel.intervals import increasing, span
from checkers.language.operators import Derivative, function

function(
    "erf",
    1,
    latex=r"\mathrm{erf}",
    domain="",
    enclosure=lambda x: increasing(arb.erf, span(x), arb(-1), arb(1)),
    derivative=Derivative("2*exp(-a^2)*da/sqrt(pi)", "", arb_series.erf),
    axioms={
        "erf_zero": "erf(0) == 0",
        "erf_bounds a": "-1 < erf(a) < 1",
        "erf_negated a": "erf(-a) == -erf(a)",
        "erf_order a b": "a < b implies erf(a) < erf(b)",
    },
)
