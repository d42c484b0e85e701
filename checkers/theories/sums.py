"""Sums, products and maxima over a range of integers; factorials and binomial coefficients."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial, reduce

from flint import arb, fmpq, fmpz

from checkers.kernel import intervals
from checkers.kernel.certificate import require
from checkers.kernel.evaluate import MAX_EXACT_BITS, Evaluator, add, maximum, mul
from checkers.kernel.intervals import Undecided, Value, around
from checkers.kernel.lemmas import built
from checkers.kernel.lowering import integral, literal_integer
from checkers.language.numbers import from_flint
from checkers.language.operators import AXIOMS, form, function
from checkers.language.terms import INFINITY, PI, TRUE, Term, body_at, call, conj, disj, eq, implies, in_range, le, lt

MAX_STIRLING_ORDER = 20


def _factorial(a: Value) -> Value:
    n = Evaluator.whole(a)
    if n < 0:
        raise Undecided
    return fmpq(fmpz.fac_ui(n)) if n * n.bit_length() <= MAX_EXACT_BITS else around(arb(n + 1).gamma())


def _binomial(a: Value, b: Value) -> Value:
    n, k = Evaluator.whole(a), Evaluator.whole(b)
    if n < 0:
        raise Undecided
    if not 0 <= k <= n:
        return fmpq(0)
    if n <= MAX_EXACT_BITS:
        return fmpq(fmpz.bin_uiui(n, k))
    if (short := min(k, n - k)) <= 64:
        return fmpq(fmpz(n - short + 1).rising(short), fmpz.fac_ui(short))
    return intervals.exp(around(arb(n + 1).lgamma() - arb(k + 1).lgamma() - arb(n - k + 1).lgamma()))


def _whole(n: Term, *others: Term) -> Term:
    return conj(*map(integral, (n, *others)), le(0, n))


function(
    "factorial",
    1,
    latex="",
    domain=_whole,
    enclosure=_factorial,
    derivative=None,
    axioms={
        "factorial_positive n": "n >= 0 implies factorial(n) >= 1",
        "factorial_next n": "n >= 0 implies factorial(n + 1) == (n + 1)*factorial(n)",
    },
)
function(
    "binomial",
    2,
    latex=r"\binom{#1}{#2}",
    domain=_whole,
    enclosure=_binomial,
    derivative=None,
    axioms={
        "binomial_factorials n k": "0 <= k <= n implies binomial(n, k) == factorial(n)/(factorial(k)*factorial(n - k))",
        "binomial_outside n k": "n >= 0 and (k < 0 or k > n) implies binomial(n, k) == 0",
        "binomial_sign n k": "n >= 0 implies binomial(n, k) >= 0 and (0 <= k <= n implies binomial(n, k) >= 1)",
    },
)


def _folded(join: Callable[[Value, Value], Value], empty: int, over: Evaluator, total: Term) -> Value:
    terms = (inner.value(total.args[0]) for inner in over.indices(total))
    return reduce(join, terms, next(terms, fmpq(empty)))


def _total(finite: str, endless: str, *args: Term) -> Term:
    return call(endless, *args[:3]) if args[3:] in ((), (INFINITY,)) else call(finite, *args)


def _convergence(finite: str, endless: str, *args: Term) -> Term:
    return call("converges", total) if (total := _total(finite, endless, *args)).op == endless else TRUE


_indexed = partial(form, latex="", binds=in_range, outcomes="one")
for _finite, _endless, _fold, _vectors in [
    ("sum", "series", partial(_folded, add, 0), "; vector int number number -> vector"),
    ("prod", "infprod", partial(_folded, mul, 1), ""),
]:
    _need = partial(_convergence, _finite, _endless)
    _indexed(
        _finite,
        "number int number number|oo -> number" + _vectors,
        is_scalar=True,
        expansion=partial(_total, _finite, _endless),
        domain=_need,
        enclosure=_fold,
    )
    _indexed(_endless, "number int number -> number", is_scalar=True, expansion=None, domain=_need, enclosure=None)
# The maximum of no terms is 0.
_indexed(
    "maxof",
    "number int number number -> number",
    is_scalar=False,
    expansion=None,
    domain="",
    enclosure=partial(_folded, maximum, 0),
)
form(
    "minof",
    "number int number number -> number",
    latex=r"\min_{#3 \le #2 \le #4} #1",
    binds=in_range,
    outcomes="one",
    is_scalar=False,
    expansion=lambda body, *rest: -call("maxof", -body, *rest),
    domain="",
    enclosure=None,
)
form(
    "converges",
    "number -> claim",
    latex=r"#1\text{ converges}",
    binds=None,
    outcomes="one",
    is_scalar=True,
    expansion=None,
    domain="",
    enclosure=None,
)

_BELOW = "a == c and b == d and forall(f(k) <= g(k), k, a, b)"
AXIOMS.update(
    {
        "sum_order f(k) g(k) a b c d": f"{_BELOW} implies sum(f(k), k, a, b) <= sum(g(k), k, c, d)",
        "sum_member f(k) a b n": "a <= n <= b and forall(0 <= f(k), k, a, b) implies f(n) <= sum(f(k), k, a, b)",
        "sum_single a b n": "a <= n <= b implies sum(ite(k == n, 1, 0), k, a, b) == 1",
        "sum_reverse f(k) a b n": "sum(f(k), k, a, b) == sum(f(n - k), k, n - b, n - a)",
        "sum_exchange f(i,j) a b c d": "sum(sum(f(i, j), j, c, d), i, a, b) == sum(sum(f(i, j), i, a, b), j, c, d)",
        "sum_triangle f(i,j) a b c n": "a + n <= c implies "
        "sum(sum(f(i, j), j, c, i + n), i, a, b) == sum(sum(f(i, j), i, j - n, b), j, c, b + n)",
        "sum_inner u(k) a b v": "inner(sum(u(k), k, a, b), v) == sum(inner(u(k), v), k, a, b)",
        "sum_cauchy f(k) g(k) h(k) a b": "forall(0 <= f(k) and 0 <= g(k) and h(k)^2 <= f(k)*g(k), k, a, b) implies "
        "sum(h(k), k, a, b)^2 <= sum(f(k), k, a, b)*sum(g(k), k, a, b)",
        "prod_order f(k) g(k) a b": "forall(0 <= f(k) <= g(k), k, a, b) implies "
        "0 <= prod(f(k), k, a, b) <= prod(g(k), k, a, b)",
        "prod_exp f(k) g(k) a b": "forall(f(k) == exp(g(k)), k, a, b) implies "
        "prod(f(k), k, a, b) == exp(sum(g(k), k, a, b))",
        "maxof_attained f(k) a b": "a <= floor(b) implies exists(f(k) == maxof(f(j), j, a, b), k, a, b)",
        "maxof_order f(k) g(k) a b c d": f"{_BELOW} implies maxof(f(k), k, a, b) <= maxof(g(k), k, c, d)",
        "maxof_member f(k) a b n": "a <= n <= b implies f(n) <= maxof(f(k), k, a, b)",
        "maxof_bound f(k) a b c": "(a <= floor(b) or 0 <= c) and forall(f(k) <= c, k, a, b) implies "
        "maxof(f(k), k, a, b) <= c",
        "partial_sum f(k) a b": "converges(sum(f(k), k, a, oo)) and forall(0 <= f(k), k, a, oo) implies "
        "sum(f(k), k, a, b) <= sum(f(k), k, a, oo)",
        "series_compare f(k) g(k) a": "converges(sum(g(k), k, a, oo)) and forall(abs(f(k)) <= g(k), k, a, oo) implies "
        "converges(sum(f(k), k, a, oo))",
        "binomial_theorem a b n": "n >= 0 implies sum(binomial(n, k)*a^k*b^(n - k), k, 0, n) == (a + b)^n",
        "pow_add a b c": "a > 0 implies a^(b + c) == a^b*a^c",
        "pow_even a n": "a^(2*n) >= 0",
        "pow_units n": "1^n == 1 and ((-1)^n == 1 or (-1)^n == -1)",
        "series_exp a": "sum(a^k/factorial(k), k, 0, oo) == exp(a)",
        "series_basel": "sum(1/k^2, k, 1, oo) == pi^2/6",
    }
)


def _joined(op: str, a: Term, b: Term) -> Term:
    return a * b if op == "prod" else a + b


@built
def sum_empty(total: Term) -> Term:
    """Over an empty range a sum or a maximum is 0, and a product 1."""
    require(total.op in ("sum", "prod", "maxof"), "not a finite sum or product")
    return implies(lt(total.args[3], total.args[2]), eq(total, 1 if total.op == "prod" else 0 * total))


def _peeled(total: Term, last: bool) -> Term:
    require(total.op in ("sum", "prod"), "not a finite sum or product")
    body, index, low, high = total.args
    rest = call(total.op, body, index, *((low, high - 1) if last else (low + 1, high)))
    end = high if last else low
    return implies(conj(integral(end), le(low, high)), eq(total, _joined(total.op, rest, body_at(total, end))))


@built
def sum_split(total: Term, middle: Term) -> Term:
    """Cut after the index `middle`. A series or its tail must converge, and then both do."""
    require(total.op in ("sum", "prod", "series"), "not a sum or product")
    body, index, low, *high = total.args
    head = call("prod" if total.op == "prod" else "sum", body, index, low, middle)
    tail = call(total.op, body, index, middle + 1, *high)
    converge = [] if high else [call("converges", total), call("converges", tail)]
    inside = conj(integral(middle), le(low - 1, middle), le(middle, *high) if high else disj(*converge))
    return implies(inside, conj(eq(total, _joined(total.op, head, tail)), *converge))


@built
def sum_shift(total: Term, by: Term) -> Term:
    """Lower the index by an integer."""
    require(total.op in ("sum", "prod", "series") and total.args[1] not in by.free, "cannot shift this")
    index = total.args[1]
    shifted = call(total.op, body_at(total, index + by), index, *(end - by for end in total.args[2:]))
    return implies(integral(by), eq(total, shifted))


@built
def sum_telescope(total: Term, power: Term) -> Term:
    """The sum of T(k) - T(k + 1), for T the body of `total`. T tends to 0 if the series of some power converges."""
    require(total.op in ("sum", "series") and (literal_integer(power) or 0) > 0, "not a sum and a positive integer")
    body, index, low, *high = total.args
    steps = call(total.op, body - body_at(total, index + 1), index, low, *high)
    if high:
        inside = conj(integral(low), integral(*high), le(low, high[0] + 1))
        return implies(inside, eq(steps, body_at(total, low) - body_at(total, high[0] + 1)))
    vanishes = call("converges", call("series", body**power, index, low))
    return implies(conj(integral(low), vanishes), conj(eq(steps, body_at(total, low)), call("converges", steps)))


@built
def series_nonzero(series: Term) -> Term:
    """A series that diverges has the value 0, as every undefined term has."""
    require(series.op == "series", "not a series")
    return disj(eq(series, 0), call("converges", series))


@built
def stirling(n: Term, order: Term) -> Term:
    """log(n!) lies strictly between consecutive partial sums of Stirling's series."""
    count = literal_integer(order)
    require(count is not None and 0 <= count <= MAX_STIRLING_ORDER, "no such order")
    sums = [(n + Fraction(1, 2)) * call("log", n) - n + call("log", 2 * PI) / 2]
    for j in range(1, int(order.value) + 2):
        sums.append(sums[-1] + from_flint(fmpq.bernoulli(2 * j)) / (2 * j * (2 * j - 1)) / n ** (2 * j - 1))
    below, above = sums[-2:] if order.value % 2 == 0 else sums[:-3:-1]
    value = call("log", call("factorial", n))
    return implies(conj(integral(n), le(1, n)), conj(lt(below, value), lt(value, above)))


@built
def sum_first(total: Term) -> Term:
    """A sum or product that is not empty is its first term with the rest."""
    return _peeled(total, last=False)


@built
def sum_last(total: Term) -> Term:
    """A sum or product that is not empty is its last term with the rest."""
    return _peeled(total, last=True)
