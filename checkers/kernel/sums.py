"""True statements about factorials, binomials, sums and products, in the forms that `lemmas` describes."""

from collections.abc import Callable
from fractions import Fraction

from flint import fmpq

from checkers.kernel.certificate import require
from checkers.kernel.lowering import integral, literal_integer
from checkers.language.numbers import from_flint
from checkers.language.terms import PI, Term, body_at, call, conj, disj, eq, implies, le, lt

MAX_STIRLING_ORDER = 20

STATEMENTS = {
    "factorial_positive n": "n >= 0 implies factorial(n) >= 1",
    "factorial_next n": "n >= 0 implies factorial(n + 1) == (n + 1)*factorial(n)",
    "binomial_factorials n k": "0 <= k <= n implies binomial(n, k) == factorial(n)/(factorial(k)*factorial(n - k))",
    "binomial_outside n k": "n >= 0 and (k < 0 or k > n) implies binomial(n, k) == 0",
    "binomial_sign n k": "n >= 0 implies binomial(n, k) >= 0 and (0 <= k <= n implies binomial(n, k) >= 1)",
    "binomial_theorem a b n": "n >= 0 implies sum(binomial(n, k)*a^k*b^(n - k), k, 0, n) == (a + b)^n",
    "pow_add a b c": "a > 0 implies a^(b + c) == a^b*a^c",
    "pow_even a n": "a^(2*n) >= 0",
    "pow_units n": "1^n == 1 and ((-1)^n == 1 or (-1)^n == -1)",
    "series_exp a": "sum(a^k/factorial(k), k, 0, oo) == exp(a)",
    "series_basel": "sum(1/k^2, k, 1, oo) == pi^2/6",
}


def _joined(op: str, a: Term, b: Term) -> Term:
    return a * b if op == "prod" else a + b


def _empty(total: Term) -> Term:
    require(total.op in ("sum", "prod"), "not a finite sum or product")
    return implies(lt(total.args[3], total.args[2]), eq(total, int(total.op == "prod")))


def _peeled(total: Term, last: bool) -> Term:
    require(total.op in ("sum", "prod"), "not a finite sum or product")
    body, index, low, high = total.args
    rest = call(total.op, body, index, *((low, high - 1) if last else (low + 1, high)))
    end = high if last else low
    return implies(conj(integral(end), le(low, high)), eq(total, _joined(total.op, rest, body_at(total, end))))


def _split(total: Term, middle: Term) -> Term:
    """Cut after the index `middle`. A series or its tail must converge, and then both do."""
    require(total.op in ("sum", "prod", "series"), "not a sum or product")
    body, index, low, *high = total.args
    head = call("prod" if total.op == "prod" else "sum", body, index, low, middle)
    tail = call(total.op, body, index, middle + 1, *high)
    converge = [] if high else [call("converges", total), call("converges", tail)]
    inside = conj(integral(middle), le(low - 1, middle), le(middle, *high) if high else disj(*converge))
    return implies(inside, conj(eq(total, _joined(total.op, head, tail)), *converge))


def _shift(total: Term, by: Term) -> Term:
    """Lower the index by an integer."""
    require(total.op in ("sum", "prod", "series") and total.args[1] not in by.free, "cannot shift this")
    index = total.args[1]
    shifted = call(total.op, body_at(total, index + by), index, *(end - by for end in total.args[2:]))
    return implies(integral(by), eq(total, shifted))


def _telescope(total: Term, power: Term) -> Term:
    """The sum of T(k) - T(k + 1), for T the body of `total`. T tends to 0 if the series of some power converges."""
    require(total.op in ("sum", "series") and (literal_integer(power) or 0) > 0, "not a sum and a positive integer")
    body, index, low, *high = total.args
    steps = call(total.op, body - body_at(total, index + 1), index, low, *high)
    if high:
        inside = conj(integral(low), integral(*high), le(low, high[0] + 1))
        return implies(inside, eq(steps, body_at(total, low) - body_at(total, high[0] + 1)))
    vanishes = call("converges", call("series", body**power, index, low))
    return implies(conj(integral(low), vanishes), conj(eq(steps, body_at(total, low)), call("converges", steps)))


def _nonzero(series: Term) -> Term:
    """A series that diverges has the value 0, as every undefined term has."""
    require(series.op == "series", "not a series")
    return disj(eq(series, 0), call("converges", series))


def _stirling(n: Term, order: Term) -> Term:
    """log(n!) lies strictly between consecutive partial sums of Stirling's series."""
    count = literal_integer(order)
    require(count is not None and 0 <= count <= MAX_STIRLING_ORDER, "no such order")
    sums = [(n + Fraction(1, 2)) * call("log", n) - n + call("log", 2 * PI) / 2]
    for j in range(1, int(order.value) + 2):
        sums.append(sums[-1] + from_flint(fmpq.bernoulli(2 * j)) / (2 * j * (2 * j - 1)) / n ** (2 * j - 1))
    below, above = sums[-2:] if order.value % 2 == 0 else sums[:-3:-1]
    value = call("log", call("factorial", n))
    return implies(conj(integral(n), le(1, n)), conj(lt(below, value), lt(value, above)))


BUILT: dict[str, Callable[..., Term]] = {
    "sum_empty": _empty,
    "sum_first": lambda total: _peeled(total, last=False),
    "sum_last": lambda total: _peeled(total, last=True),
    "sum_split": _split,
    "sum_shift": _shift,
    "sum_telescope": _telescope,
    "series_nonzero": _nonzero,
    "stirling": _stirling,
}
