"""Integrals, and suprema over ranges of the reals.

The integral is the gauge integral, which takes in both Lebesgue's and the improper Riemann integral, with each end
converging by itself. It is signed, and 0 where it diverges: so it is linear only where it converges.
"""

from functools import partial, reduce
from itertools import pairwise

from flint import ctx, fmpq

from checkers.kernel import intervals
from checkers.kernel.boxes import MAX_ORDER, panel_integral
from checkers.kernel.calculus import derivative, regularity
from checkers.kernel.certificate import Rejected, is_core, require
from checkers.kernel.evaluate import PRECISIONS, Evaluator, compare
from checkers.kernel.lemmas import NUMERIC, built
from checkers.kernel.lowering import literal_integer, lower
from checkers.language.operators import AXIOMS, OPERATORS, form
from checkers.language.terms import (
    BINDERS,
    FALSE,
    INFINITY,
    TRUE,
    ZERO,
    Term,
    body_at,
    call,
    conj,
    disj,
    eq,
    extent,
    fresh,
    implies,
    in_range,
    le,
    lt,
    substitute,
)
from checkers.theories.limits import convergence, path


def below(a: Term, b: Term, op: str = "lt") -> Term:
    """a < b, where a may be -oo and b may be oo."""
    if a.sort == "oo" or b.sort == "-oo" or a.sort == "-oo" or b.sort == "oo":
        return FALSE if a.sort == "oo" or b.sort == "-oo" else TRUE
    return call(op, a, b)


def _is_forward(binder: Term, op: str = "lt") -> Term:
    return below(binder.args[2], binder.args[3], op)


def between(integral: Term, x: Term, op: str = "lt") -> Term:
    low, high = map(lower, integral.args[2:])
    ways = [conj(below(a, x, op), below(x, b, op)) for a, b in ((low, high), (high, low))]
    return ways[low.value > high.value] if low.op == high.op == "num" else disj(*ways)


def _sup_domain(body: Term, x: Term, low: Term, high: Term) -> Term:
    return conj(below(low, high, "le"), convergence("sup", body, x, low, high))


_ranged = partial(form, signature="number real number|-oo number|oo -> number", outcomes="one", enclosure=None)
_ranged(
    "integral",
    latex=r"\int_{#3}^{#4} #1 \,\mathrm{d}#2",
    binds=between,
    is_scalar=True,
    expansion=None,
    domain=partial(convergence, "integral"),
)
# A supremum "converges" if its range is not empty and its body is bounded above there.
_ranged("sup", latex=r"\sup_{#3 \le #2 \le #4} #1", binds=in_range, is_scalar=True, expansion=None, domain=_sup_domain)
_ranged(
    "inf",
    latex=r"\inf_{#3 \le #2 \le #4} #1",
    binds=in_range,
    is_scalar=False,
    expansion=lambda body, *rest: -call("sup", -body, *rest),
    domain=lambda body, *rest: _sup_domain(-body, *rest),
)

_FORWARD, _BACKWARD = "integral(f(x), x, a, b)", "integral(f(x), x, b, a)"
_EULER, _BETA = "integral(x^(a - 1)*exp(-b*x^c), x, 0, oo)", "integral(x^(a - 1)*(1 - x)^(b - 1), x, 0, 1)"
AXIOMS.update(
    {
        "integral_reversed f(x) a b": f"{_FORWARD} == -{_BACKWARD} and (converges({_BACKWARD}) or a == b implies "
        f"converges({_FORWARD})) and (a == b implies {_FORWARD} == 0)",
        "integral_monotone f(x) a b": f"increasing(f) or decreasing(f) implies converges({_FORWARD})",
        "Gamma_integral a b c": f"a > 0 and b > 0 and c > 0 implies converges({_EULER}) and "
        f"{_EULER} == Gamma(a/c)/(c*b^(a/c))",
        "beta_integral a b": f"a > 0 and b > 0 implies converges({_BETA}) and "
        f"{_BETA} == Gamma(a)*Gamma(b)/Gamma(a + b)",
    }
)
# The term of index k is compared with the body on the cell of length 1 that starts at a + k - m.
for _side, _sign in (("below", "<="), ("above", ">=")):
    for _kind, _last, _end, _sum_exists in [
        ("sum", "n", "a + n - m + 1", "m <= n + 1"),
        ("series", "oo", "oo", "converges(sum(g(k), k, m, oo))"),
    ]:
        _area = f"integral(f(x), x, a, {_end})"
        AXIOMS[f"{_kind}_{_side}_integral g(k) f(x) a m{' n' * (_kind == 'sum')}"] = (
            f"{_sum_exists} and converges({_area}) and "
            f"forall(forall(a + k - m < x < a + k - m + 1 implies g(k) {_sign} f(x), x), k, m, {_last}) implies "
            f"sum(g(k), k, m, {_last}) {_sign} {_area}"
        )


def _opened(binder: Term, op: str, *others: Term) -> tuple[Term, Term]:
    """The body, at a variable that none of the other terms can capture."""
    require(binder.op == op, f"not a term {op}(...)")
    x = fresh(binder.args[1].value, "real", [binder, *others])
    return body_at(binder, x), x


def _throughout(binder: Term, x: Term, claim: Term) -> Term:
    return call("forall/2", implies(extent(binder, x), claim), x)


def _converges(*integrals: Term) -> Term:
    return conj(*(call("converges", integral) for integral in integrals))


def _continuous(integral: Term, f: Term, x: Term) -> Term:
    """On the closed range, which must be finite."""
    require(all(end.sort == "number" for end in integral.args[2:]), "the range is infinite")
    return call("forall/2", implies(between(integral, x, "le"), regularity(f, x, smooth=False)), x)


def _is_antiderivative(integral: Term, area: Term, *others: Term) -> tuple[Term, Term]:
    require(area.op == "lambda" and area.args[1].op == "real", "not a function of a real")
    f, x = _opened(integral, "integral", area, *others)
    there = body_at(area, x)
    return _throughout(integral, x, conj(regularity(there, x, smooth=True), eq(derivative(there, x), f))), x


@built
def antiderivative_unbounded(integral: Term, area: Term) -> Term:
    """An integral diverges if an antiderivative tends to plus or minus infinity at an end."""
    (slope, x), ends = _is_antiderivative(integral, area), integral.args[2:]
    sizes = (call("abs", body_at(area, path(end, side, x))) for end, side in zip(ends, (1, -1), strict=True))
    grows = disj(*(call("tends", size, x, INFINITY) for size in sizes))
    return implies(conj(_is_forward(integral), slope, grows), call("not", _converges(integral)))


@built
def antiderivative(integral: Term, area: Term, *limits: Term) -> Term:
    """The fundamental theorem. The function `area` is continuous up to both ends, or has these limits there."""
    (slope, x), ends = _is_antiderivative(integral, area, *limits), integral.args[2:]
    if limits:
        each = zip(ends, (1, -1), limits, strict=True)
        at_ends = conj(
            _is_forward(integral), *(call("tends", body_at(area, path(e, s, x)), x, value) for e, s, value in each)
        )
    else:
        at_ends, limits = _continuous(integral, body_at(area, x), x), tuple(body_at(area, end) for end in ends)
    return implies(conj(slope, at_ends), conj(_converges(integral), eq(integral, limits[1] - limits[0])))


@built
def integral_split(integral: Term, middle: Term) -> Term:
    """An integral converges if two parts do, and is their sum. If it converges, so do its parts."""
    require(integral.op == "integral", "not an integral")
    f, x, low, high = integral.args
    left, right = call("integral", f, x, low, middle), call("integral", f, x, middle, high)
    whole = implies(_converges(left, right), conj(_converges(integral), eq(integral, left + right)))
    return conj(whole, implies(conj(in_range(integral, middle), _converges(integral)), _converges(left, right)))


@built
def integral_linear(integral: Term, *combination: Term) -> Term:
    """The rest are, in turn, a coefficient and a convergent integral over the same range."""
    f, x = _opened(integral, "integral", *combination)
    pairs = list(zip(combination[::2], combination[1::2], strict=True))
    require(all(j.op == "integral" and j.args[2:] == integral.args[2:] for _, j in pairs), "not one range")
    agree = _throughout(integral, x, eq(f, sum((c * body_at(j, x) for c, j in pairs), ZERO)))
    fact = conj(_converges(integral), eq(integral, sum((c * j for c, j in pairs), ZERO)))
    return implies(conj(_converges(*combination[1::2]), agree), fact)


@built
def integral_sign(integral: Term) -> Term:
    """Taken from left to right, an integral has the sign of its body."""
    f, x = _opened(integral, "integral")
    weak = implies(conj(_is_forward(integral, "le"), _throughout(integral, x, le(0, f))), le(0, integral))
    return conj(
        weak,
        implies(conj(_is_forward(integral), _converges(integral), _throughout(integral, x, lt(0, f))), lt(0, integral)),
    )


def arbitrary_parts(f: Term, x: Term) -> list[Term]:
    """The largest parts of f that vary with x and are not arithmetic. If they are measurable, so is f."""
    if x not in f.free or f == x:
        return []
    if f.op == "app" or f.op in BINDERS or f.op == "converges" or not OPERATORS[f.op].is_scalar:
        return [f]
    return list(dict.fromkeys(part for arg in f.args for part in arbitrary_parts(arg, x)))


@built
def integral_dominated(integral: Term, larger: Term) -> Term:
    """The comparison test. Each arbitrary function in the body must be integrable, which makes it measurable."""
    f, x = _opened(integral, "integral", larger)
    require(larger.op == "integral" and larger.args[2:] == integral.args[2:], "not one range")
    parts = (call("integral", part, x, *integral.args[2:]) for part in arbitrary_parts(f, x))
    smaller = _throughout(integral, x, le(call("abs", f), body_at(larger, x)))
    return implies(conj(_converges(larger, *parts), smaller), _converges(integral))


def stretched(integral: Term, side: int, t: Term) -> Term:
    """The body at one end (1 for the low one), after the change of variable that takes that end to t = oo."""
    end = integral.args[2 if side > 0 else 3]
    return body_at(integral, path(end, side, t)) / (t**2 if end.sort == "number" else 1)


@built
def integral_converges(integral: Term, *powers: Term) -> Term:
    """The body is continuous up to both ends. Or it is inside, and stretched it falls faster than these powers."""
    f, x = _opened(integral, "integral", *powers)
    if not powers:
        return implies(_continuous(integral, f, x), _converges(integral))
    ends = zip((1, -1), powers, strict=True)
    falls = (conj(lt(1, p), call("tends", stretched(integral, side, x) * x**p, x, 0)) for side, p in ends)
    inside = _throughout(integral, x, regularity(f, x, smooth=False))
    return implies(conj(_is_forward(integral), inside, *falls), _converges(integral))


@built
def integral_diverges(integral: Term, factor: Term) -> Term:
    """At one end the stretched body keeps its sign, and falls no faster than 1/t."""
    _, t = _opened(integral, "integral", factor)
    slow = (call("eventually", lt(1, factor * t * stretched(integral, side, t)), t) for side in (1, -1))
    return implies(conj(_is_forward(integral), disj(*slow)), call("not", _converges(integral)))


@built
def integral_substitution(integral: Term, other: Term, change: Term) -> Term:
    """The other integral is this one at x = change(y), for a smooth and strictly increasing change."""
    require(integral.op == "integral" and change.op == "lambda" and change.args[1].op == "real", "no such change")
    g, y = _opened(other, "integral", integral, change)
    x = body_at(change, y)
    slope = derivative(x, y)
    each = conj(regularity(x, y, smooth=True), lt(0, slope), eq(g, body_at(integral, x) * slope))
    needs = [_is_forward(other), _throughout(other, y, each)]
    for old, new, side in zip(integral.args[2:], other.args[2:], (1, -1), strict=True):
        point = substitute(x, {y: path(new, side, y)})
        needs.append(
            call("tends", point, y, old) if old.sort == "number" else call("tends", -side * point, y, INFINITY)
        )
    either = disj(_converges(integral), _converges(other))
    return implies(conj(*needs, either), conj(_converges(integral, other), eq(integral, other)))


@built
def quadrature(integral: Term, least: Term, most: Term, *panels: Term) -> Term:
    """Bounds on an integral without variables. The rest are each panel's Taylor order, with the cuts between them."""
    f, x = _opened(integral, "integral")
    orders = [literal_integer(order) for order in panels[::2]]
    require(is_core(integral) and all(order in range(0, MAX_ORDER + 1, 2) for order in orders), "not even orders")
    try:
        with ctx.workprec(PRECISIONS[1]):
            value = Evaluator({}).value
            cuts = pairwise(map(value, (integral.args[2], *panels[1::2], integral.args[3])))
            areas = (panel_integral(f, x, a, b, order or 0) for (a, b), order in zip(cuts, orders, strict=True))
            total = reduce(intervals.add, areas, intervals.span(fmpq(0)))
            require(
                compare("le", value(least), total) and compare("le", total, value(most)), "the bounds are too tight"
            )
    except intervals.Undecided as error:
        raise Rejected(f"cannot enclose {integral}") from error
    return conj(_converges(integral), le(least, integral), le(integral, most))


NUMERIC.add("quadrature")


@built
def sup_bound(sup: Term, bound: Term) -> Term:
    """A supremum over a range that is not empty is at most any bound on its body."""
    f, x = _opened(sup, "sup", bound)
    needs = conj(_is_forward(sup, "le"), _throughout(sup, x, le(f, bound)))
    return implies(needs, conj(_converges(sup), le(sup, bound)))


@built
def sup_continuous(sup: Term) -> Term:
    """A continuous body is bounded on a finite range."""
    f, x = _opened(sup, "sup")
    return implies(conj(_continuous(sup, f, x), le(*sup.args[2:])), _converges(sup))


@built
def sup_member(sup: Term, point: Term) -> Term:
    """A finite supremum is at least each value of its body."""
    require(sup.op == "sup", "not a supremum")
    return implies(conj(_converges(sup), in_range(sup, point)), le(body_at(sup, point), sup))
