"""Each operator on Arb balls, which neither overflow nor hide cancellation. What is undefined is NaN."""

import operator
from collections.abc import Callable
from fractions import Fraction

from flint import arb, fmpq

from checkers.kernel.evaluate import Evaluator
from checkers.kernel.intervals import Undecided, Value, around, span
from checkers.kernel.lowering import literal_integer
from checkers.language.numbers import to_flint
from checkers.language.terms import Term

NAN = arb.nan()
NEGLIGIBLE = arb(2) ** -100
MAX_BITS = 1 << 14
_LARGEST = arb(2) ** MAX_BITS


def operation(term: Term) -> Callable[..., arb]:
    """The function from the values of the term's arguments, all of them numbers, to its own."""
    if term.op == "num":
        return lambda: ball(term.value)
    if term.op == "pow" and (k := literal_integer(term.args[1])) is not None:
        return (lambda a, _: a * a) if k == 2 else lambda a, _: a**k if a.is_finite() else NAN
    return _FAST.get(term.op) or (lambda *values: _by_kernel(term, values))


def _by_kernel(term: Term, values: tuple[arb, ...]) -> arb:
    """An operator with no fast path takes the value that the kernel gives it."""
    if not all(x.is_finite() for x in values):
        return NAN
    try:
        return span(Evaluator(dict(zip(term.args, map(_kernel_value, values), strict=True))).compute(term)).ball
    except Undecided:
        return NAN


def _kernel_value(x: arb) -> Value:
    return fmpq(x.unique_fmpz()) if x.is_integer() and abs(x) < _LARGEST else around(x)


def ball(value: Fraction | int) -> arb:
    return arb(to_flint(value))


def fraction(x: arb) -> Fraction | None:
    """The centre of the ball, unless it is too large or too small to write down."""
    if not x.is_finite():
        return None
    mantissa, exponent = map(int, x.mid().man_exp())
    if abs(exponent) > MAX_BITS:
        return None
    return Fraction(mantissa << exponent) if exponent >= 0 else Fraction(mantissa, 1 << -exponent)


def whole(x: arb, sign: int = 1) -> int | None:
    """`sign` times the floor. A ball that holds an integer is taken to be that integer."""
    if not abs(x) < _LARGEST:
        return None
    return sign * int(x.upper().floor().mid().unique_fmpz())


def _power(a: arb, b: arb) -> arb:
    if a > 0:
        return a**b if b.is_finite() else NAN
    if a == 0:
        return arb(1) if b == 0 else arb(0) if b > 0 else NAN
    if a < 0 and b.is_integer():
        return (-a) ** b if (b / 2).is_integer() else -((-a) ** b)
    return a**b if a.is_finite() and b.is_finite() else NAN


def _floor(a: arb) -> arb:
    return a.upper().floor() if a.rad() < NEGLIGIBLE else a.floor()


def _binomial(n: arb, k: arb) -> arb:
    if not n >= 0:
        return NAN
    if k < 0 or k > n:
        return arb(0)
    return (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma()


def _bounded(function: Callable[[arb], arb]) -> Callable[[arb], arb]:
    """Arb gives such a function its whole range at NaN."""
    return lambda a: function(a) if a.is_finite() else NAN


_FAST: dict[str, Callable[..., arb]] = {
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "neg", "abs")},
    **{name: getattr(arb, name) for name in ("pi", "exp", "log", "min", "max")},
    **{name: _bounded(getattr(arb, name)) for name in ("sin", "cos", "atan")},
    "oo": arb.pos_inf,
    "-oo": arb.neg_inf,
    "div": operator.truediv,
    "pow": _power,
    "floor": _floor,
    "factorial": lambda a: (a + 1).gamma(),
    "binomial": _binomial,
}
