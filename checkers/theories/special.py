"""The special functions. Each is one entry, which the parser, the typesetter, the kernel and search all read."""

from collections.abc import Callable

from flint import arb, arb_series, fmpq, fmpz

from checkers.kernel import intervals
from checkers.kernel.boxes import positive
from checkers.kernel.intervals import ABOVE, BELOW, Span, Undecided, Value, around, increasing, span
from checkers.kernel.lowering import filled
from checkers.language.operators import Derivative, abbreviation, function

_MAX_EXACT_GAMMA = 1000
_NO_POLE = "a > 0 or floor(a) != a"


def _rising(f: Callable[[arb], arb], x: Value, is_inside: Callable[[Span], object]) -> Value:
    if not is_inside(span(x)):
        raise Undecided
    return increasing(f, span(x))


def _falling(f: Callable[[arb], arb], x: Span, least: arb) -> Span:
    return intervals.neg(increasing(lambda a: -f(a), x, BELOW, -least))


def _gamma(value: Value) -> Value:
    """On the positive reals it has one minimum, of 0.8856 at 1.4616."""
    if isinstance(value, fmpq) and value.q == 1 and 0 < value <= _MAX_EXACT_GAMMA:
        return fmpq(fmpz.fac_ui(int(value.p) - 1))
    x, least = span(value), arb(fmpq(7, 8))
    if x.lo > 0 and (x.lo > fmpq(3, 2) or x.hi < fmpq(7, 5)):
        return increasing(arb.gamma, x, least) if x.lo > fmpq(3, 2) else _falling(arb.gamma, x, least)
    return Span(least, ABOVE) if x.lo > 0 and not x.hi.is_finite() else around(x.ball.gamma())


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
        "erf_limit": "tends(erf(x), x, 1)",
    },
)
function(
    "asin",
    1,
    latex=r"\arcsin",
    domain="-1 <= a <= 1",
    enclosure=lambda x: _rising(arb.asin, x, lambda s: s.lo >= -1 and s.hi <= 1),
    derivative=Derivative("da/sqrt(1 - a^2)", "-1 < a < 1", arb_series.asin),
    axioms={
        "asin_zero": "asin(0) == 0",
        "asin_one": "asin(1) == pi/2",
        "asin_negated a": "asin(-a) == -asin(a)",
        "asin_undoes a": "-1 <= a <= 1 implies sin(asin(a)) == a and -pi/2 <= asin(a) <= pi/2",
        "asin_order a b": "-1 <= a < b <= 1 implies asin(a) < asin(b)",
    },
)
function(
    "lambert_w",
    1,
    latex="W",
    domain="a >= -exp(-1)",
    enclosure=lambda x: _rising(arb.lambertw, x, lambda s: s.lo > -arb(-1).exp()),
    derivative=Derivative(
        "da/(exp(lambert_w(a))*(1 + lambert_w(a)))",
        "a > -exp(-1)",
        lambda u: positive(u + arb(-1).exp()) * 0 + u.lambertw(),
    ),
    axioms={
        "lambert_w_zero": "lambert_w(0) == 0",
        "lambert_w_undoes a": "a >= -exp(-1) implies lambert_w(a)*exp(lambert_w(a)) == a and lambert_w(a) >= -1",
        "lambert_w_inverse a b": "a >= -exp(-1) and b >= -1 implies "
        "(b*exp(b) < a iff b < lambert_w(a)) and (b*exp(b) == a iff b == lambert_w(a))",
        "lambert_w_order a b": "-exp(-1) <= a < b implies lambert_w(a) < lambert_w(b)",
        "lambert_w_limit": "tends(lambert_w(x), x, oo)",
    },
)
function(
    "Gamma",
    1,
    latex=r"\Gamma",
    domain=_NO_POLE,
    enclosure=_gamma,
    derivative=Derivative("Gamma(a)*digamma(a)*da", "", arb_series.gamma),
    axioms={
        "Gamma_half": "Gamma(1/2) == sqrt(pi)",
        "Gamma_positive a": "a > 0 implies Gamma(a) > 0",
        "Gamma_next a": f"{_NO_POLE} implies Gamma(a + 1) == a*Gamma(a)",
        "Gamma_factorial n": "n >= 1 implies Gamma(n) == factorial(n - 1)",
        "Gamma_convex a b": "a > 0 and 0 <= b <= 1 implies Gamma(a + b) <= a^b*Gamma(a)",  # its logarithm is convex
        "Gamma_stirling a": "a > 0 implies 0 < log(Gamma(a)) - (a - 1/2)*log(a) + a - log(2*pi)/2 < 1/(12*a)",
    },
)
function(
    "digamma",
    1,
    latex=r"\psi",
    domain=_NO_POLE,
    enclosure=lambda x: _rising(arb.digamma, x, lambda s: s.lo > 0),
    derivative=None,
    axioms={
        "digamma_next a": f"{_NO_POLE} implies digamma(a + 1) == digamma(a) + 1/a",
        "digamma_bounds a": "a > 0 implies log(a) - 1/a < digamma(a) < log(a) - 1/(2*a)",
        "digamma_order a b": "0 < a < b implies digamma(a) < digamma(b)",
    },
)
function(
    "zeta",
    1,
    latex=r"\zeta",
    domain="a != 1",
    enclosure=lambda x: _falling(arb.zeta, span(x), arb(1)) if span(x).lo > 1 else around(span(x).ball.zeta()),
    derivative=None,
    axioms={
        "zeta_two": "zeta(2) == pi^2/6",
        "zeta_four": "zeta(4) == pi^4/90",
        "zeta_series a": "a > 1 implies converges(sum(1/k^a, k, 1, oo)) and sum(1/k^a, k, 1, oo) == zeta(a)",
        "zeta_bounds a": "a > 1 implies 1 < zeta(a) and 1/(a - 1) < zeta(a) < a/(a - 1)",
        "zeta_order a b": "1 < a < b implies zeta(b) < zeta(a)",
    },
)


def _notation(name: str, latex: str, domain: str, meaning: str) -> None:
    abbreviation(name, "number -> number", latex=latex, domain=domain, expansion=lambda a: filled(meaning, [a]))


_notation("erfc", r"\mathrm{erfc}", "", "1 - erf(a)")
_notation("normal_cdf", r"\Phi", "", "(1 + erf(a/sqrt(2)))/2")
_notation("acos", r"\arccos", "-1 <= a <= 1", "pi/2 - asin(a)")
_notation("atanh", r"\mathrm{artanh}", "-1 < a < 1", "(log(1 + a) - log(1 - a))/2")
