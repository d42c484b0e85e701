"""True statements about factorials, binomials, sums and products, in the forms that `lemmas` describes."""

from collections.abc import Callable

from checkers.kernel.certificate import require
from checkers.kernel.lowering import integral
from checkers.language.terms import Term, body_at, call, conj, eq, implies, le, lt

STATEMENTS = {
    "factorial_positive n": "n >= 0 implies factorial(n) >= 1",
    "factorial_next n": "n >= 0 implies factorial(n + 1) == (n + 1)*factorial(n)",
    "binomial_factorials n k": "0 <= k <= n implies binomial(n, k) == factorial(n)/(factorial(k)*factorial(n - k))",
    "binomial_outside n k": "n >= 0 and (k < 0 or k > n) implies binomial(n, k) == 0",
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
    """Cut after the index `middle`. A series must converge, and then so does its tail."""
    require(total.op in ("sum", "prod", "series"), "not a sum or product")
    body, index, low, *high = total.args
    head = call("prod" if total.op == "prod" else "sum", body, index, low, middle)
    tail = call(total.op, body, index, middle + 1, *high)
    inside = conj(integral(middle), le(low - 1, middle), le(middle, *high) if high else call("converges", total))
    parts = eq(total, _joined(total.op, head, tail))
    return implies(inside, parts if high else conj(parts, call("converges", tail)))


def _shift(total: Term, by: Term) -> Term:
    """Lower the index by an integer."""
    require(total.op in ("sum", "prod", "series") and total.args[1] not in by.free, "cannot shift this")
    index = total.args[1]
    shifted = call(total.op, body_at(total, index + by), index, *(end - by for end in total.args[2:]))
    return implies(integral(by), eq(total, shifted))


BUILT: dict[str, Callable[..., Term]] = {
    "sum_empty": _empty,
    "sum_first": lambda total: _peeled(total, last=False),
    "sum_last": lambda total: _peeled(total, last=True),
    "sum_split": _split,
    "sum_shift": _shift,
}
