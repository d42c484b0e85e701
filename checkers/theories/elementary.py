"""Integers, powers, and the elementary functions."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial

from flint import arb_series, fmpq

from checkers.kernel import evaluate, intervals
from checkers.kernel.boxes import positive
from checkers.kernel.certificate import require
from checkers.kernel.intervals import Span, Value, span
from checkers.kernel.lemmas import NUMERIC, built
from checkers.kernel.lowering import is_integer, power
from checkers.language.operators import AXIOMS, Derivative, Operator, abbreviation, declare, function
from checkers.language.terms import Term, call, conj, eq, le, num

AXIOMS.update(
    {
        "assumed a b": "a == b implies a == b",
        "integer_gap n": "n <= 0 or n >= 1",
        "integer_sum m n": "floor(m + n) == m + n and floor(m*n) == m*n",
        "product_sign a b": "(a >= 0 and b >= 0 implies a*b >= 0) and (a > 0 and b > 0 implies a*b > 0)",
        "square_sign a": "a^2 >= 0 and (a != 0 implies a^2 > 0)",
        "pow_exp a b": "a > 0 implies a^b == exp(b*log(a))",
        "pow_sign a b": "(a > 0 implies a^b > 0) and (a == 0 and b > 0 implies a^b == 0) and (b == 0 implies a^b == 1)",
        "pow_beside_one a b": "b >= 0 implies (0 <= a <= 1 implies a^b <= 1) and (a >= 1 implies a^b >= 1)",
        "pow_equal a b c": "b == c implies a^b == a^c",
        "pow_next a n": "n >= 0 or a != 0 implies a^(n + 1) == a*a^n",
        "pow_order a b c": "0 <= a < b and c > 0 implies a^c < b^c",
        "pow_base_order a b c": "a <= b implies (a >= 0 and c >= 0 implies a^c <= b^c) and "
        "(a > 0 and c <= 0 implies b^c <= a^c)",
        "pow_abs a n": "abs(a^n) == abs(a)^n",
        "pow_exponent_order a b c": "b <= c implies (a >= 1 implies a^b <= a^c) and (0 < a <= 1 implies a^c <= a^b)",
        "pow_times a b n": "a > 0 implies a^(n*b) == (a^b)^n",
        "root_times a b n": "a >= 0 and b > 0 and n >= 1 implies a^(n*b) == (a^b)^n",
        "pow_mul a b c": "a >= 0 and b >= 0 and c > 0 implies (a*b)^c == a^c*b^c",
        "pow_pow a b c": "a >= 0 and b > 0 and c > 0 implies (a^b)^c == a^(b*c)",
        "pow_integer m n": "n >= 0 implies floor(m^n) == m^n",
        "root_sign a b": "a >= 0 and b > 0 implies a^b >= 0",
        "root_subadditive a b c": "a >= 0 and b >= 0 and 0 < c <= 1 implies (a + b)^c <= a^c + b^c",
        "root_power a n": "a >= 0 and n >= 1 implies (a^(1/n))^n == a",
    }
)


def _through(point: int, image: int, enclose: Callable[[Span], Span]) -> Callable[[Value], Value]:
    """An enclosure that is exact at the one rational point where the function's value is rational."""
    return lambda x: fmpq(image) if isinstance(x, fmpq) and x == point else enclose(span(x))


function(
    "exp",
    1,
    latex=r"\exp",
    domain="",
    enclosure=_through(0, 1, intervals.exp),
    derivative=Derivative("exp(a)*da", "", arb_series.exp),
    axioms={
        "exp_positive a": "exp(a) > 0",
        "exp_zero": "exp(0) == 1",
        "exp_add a b": "exp(a + b) == exp(a)*exp(b)",
        "exp_times a n": "exp(n*a) == exp(a)^n",
        "exp_log a": "a > 0 implies exp(log(a)) == a",
        "exp_order a b": "(a < b implies exp(a) < exp(b)) and (b <= a implies exp(b) <= exp(a))",
        "exp_tangent a b": "a != b implies exp(a) > exp(b)*(1 + a - b)",
        "exp_pow a b": "a > 0 implies exp(b*log(a)) == a^b",
    },
)
function(
    "log",
    1,
    latex=r"\log",
    domain="a > 0",
    enclosure=_through(1, 0, intervals.log),
    derivative=Derivative("da/a", "", lambda u: positive(u).log()),
    axioms={
        "log_one": "log(1) == 0",
        "log_exp a": "log(exp(a)) == a",
        "log_mul a b": "a > 0 and b > 0 implies log(a*b) == log(a) + log(b)",
        "log_pow a b": "a > 0 implies log(a^b) == b*log(a)",
        "log_order a b": "(0 < a < b implies log(a) < log(b)) and (0 < b <= a implies log(b) <= log(a))",
        "log_tangent a b": "a > 0 and b > 0 and a != b implies b*(log(a) - log(b)) < a - b",
    },
)
function(
    "sin",
    1,
    latex=r"\sin",
    domain="",
    enclosure=_through(0, 0, intervals.sin),
    derivative=Derivative("cos(a)*da", "", arb_series.sin),
    axioms={
        "circle a": "sin(a)^2 == 1 - cos(a)^2",
        "wave_bounds a": "-1 <= sin(a) <= 1 and -1 <= cos(a) <= 1",
        "sin_sign a": "(0 < a < pi implies sin(a) > 0) and (0 <= a <= pi implies sin(a) >= 0)",
        "sin_slope a b": "abs(sin(a) - sin(b)) <= abs(a - b)",
        "sin_add a b": "sin(a + b) == sin(a)*cos(b) + cos(a)*sin(b)",
        "sin_negated a": "sin(-a) == -sin(a)",
        "sin_turns n": "sin(n*pi) == 0",
        "sin_quarter": "sin(pi/2) == 1",
    },
)
function(
    "cos",
    1,
    latex=r"\cos",
    domain="",
    enclosure=_through(0, 1, intervals.cos),
    derivative=Derivative("-sin(a)*da", "", arb_series.cos),
    axioms={
        "cos_sign a": "(-pi/2 < a < pi/2 implies cos(a) > 0) and (-pi/2 <= a <= pi/2 implies cos(a) >= 0)",
        "cos_slope a b": "abs(cos(a) - cos(b)) <= abs(a - b)",
        "cos_add a b": "cos(a + b) == cos(a)*cos(b) - sin(a)*sin(b)",
        "cos_negated a": "cos(-a) == cos(a)",
        "cos_turns n": "cos(n*pi) == (-1)^n",
        "cos_quarter": "cos(pi/2) == 0",
    },
)
function(
    "atan",
    1,
    latex=r"\arctan",
    domain="",
    enclosure=_through(0, 0, intervals.atan),
    derivative=Derivative("da/(1 + a^2)", "", arb_series.atan),
    axioms={
        "atan_zero": "atan(0) == 0",
        "atan_one": "atan(1) == pi/4",
        "atan_negated a": "atan(-a) == -atan(a)",
        "atan_inverse a": "a > 0 implies atan(1/a) == pi/2 - atan(a)",
        "atan_bounds a": "-pi/2 < atan(a) < pi/2",
        "atan_slope a b": "(a < b implies 0 < atan(b) - atan(a) < b - a) and (a == b implies atan(a) == atan(b))",
    },
)
function(
    "abs",
    1,
    latex=r"\lvert #\rvert",
    domain="",
    enclosure=lambda x: intervals.absolute(x) if isinstance(x, Span) else abs(x),
    derivative=Derivative("ite(0 < a, da, -da)", "a != 0", lambda u: -u if u[0] < 0 else positive(u)),
    axioms={
        "abs_positive a": "a >= 0 implies abs(a) == a",
        "abs_negative a": "a <= 0 implies abs(a) == -a",
    },
)


def _floor(x: Term) -> Term:
    return x if is_integer(x) else num(x.value // 1) if x.op == "num" else call("floor", x)


def _in_pairs(op: str, *xs: Term) -> Term:
    """A balanced tree, so that a long list of arguments is not a deep term."""
    if all(x.op == "num" for x in xs):
        return num((min if op == "min" else max)(x.value for x in xs))
    half = (len(xs) + 1) // 2
    return xs[0] if len(xs) == 1 else call(op, _in_pairs(op, *xs[:half]), _in_pairs(op, *xs[half:]))


_folded = partial(Operator, binds=None, outcomes="one", is_scalar=True, domain="")
declare(
    _folded(
        name="floor",
        signature="number -> number",
        latex=r"\lfloor #\rfloor",
        expansion=_floor,
        enclosure=evaluate.floor,
        derivative=None,
        axioms={
            "floor_bounds a": "floor(a) <= a < floor(a) + 1",
            "floor_value a n": "n <= a < n + 1 implies floor(a) == n",
        },
    )
)
declare(
    _folded(
        name="min",
        signature="number number number* -> number",
        latex=r"\min\{#\}",
        expansion=partial(_in_pairs, "min"),
        enclosure=evaluate.minimum,
        derivative=Derivative("ite(a < b, da, db)", "a != b", None),
        axioms={
            "min_first a b": "a <= b implies min(a, b) == a",
            "min_second a b": "b <= a implies min(a, b) == b",
        },
    )
)
declare(
    _folded(
        name="max",
        signature="number number number* -> number",
        latex=r"\max\{#\}",
        expansion=partial(_in_pairs, "max"),
        enclosure=evaluate.maximum,
        derivative=Derivative("ite(b < a, da, db)", "a != b", None),
        axioms={
            "max_first a b": "b <= a implies max(a, b) == a",
            "max_second a b": "a <= b implies max(a, b) == b",
        },
    )
)

_NOTATION: list[tuple[str, str, str, Callable[[Term], Term]]] = [
    ("sqrt", "", "a >= 0", lambda x: power(x, num(Fraction(1, 2)))),
    ("log2", r"\log_{2}", "a > 0", lambda x: call("log", x) / call("log", 2)),
    ("log10", r"\log_{10}", "a > 0", lambda x: call("log", x) / call("log", 10)),
    ("tan", r"\tan", "cos(a) != 0", lambda x: call("sin", x) / call("cos", x)),
    ("sinh", r"\sinh", "", lambda x: (call("exp", x) - call("exp", -x)) / 2),
    ("cosh", r"\cosh", "", lambda x: (call("exp", x) + call("exp", -x)) / 2),
    ("tanh", r"\tanh", "", lambda x: 1 - 2 / (call("exp", 2 * x) + 1)),
    ("ceil", r"\lceil #\rceil", "", lambda x: -_floor(-x)),
]
for _name, _latex, _domain, _expansion in _NOTATION:
    abbreviation(_name, "number -> number", latex=_latex, domain=_domain, expansion=_expansion)
abbreviation(
    "mod",
    "number number -> number",
    latex=r"\mathrm{mod}",
    domain="b != 0",
    expansion=lambda a, b: a - b * _floor(a / b),
)


@built
def enclosure(term: Term, low: Term, high: Term) -> Term:
    """Bounds on a term without variables, checked by evaluation."""
    formula = conj(le(low, term), le(term, high))
    require(evaluate.truth_at(formula, {})[0], f"cannot confirm {formula}")
    return formula


@built
def exact(term: Term, value: Term) -> Term:
    """The exact value of a term without variables, such as binomial(6, 3) or 8^(1/3)."""
    require(evaluate.truth_at(eq(term, value), {}) == (True, False), f"cannot confirm that {term} is {value}")
    return eq(term, value)


NUMERIC.add("enclosure")
