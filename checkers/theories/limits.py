"""Limits, derivatives, and what holds for all large values of a variable.

tends(f, x, L)     f tends to L, which may be oo, as x grows. Every other limit is one along a path
eventually(A, x)   A holds for all large enough x
limit(f, x, a)     from both sides. With a fourth argument, from the side of its sign
diff(f, x, a)      the derivative at a. It is written diff(f, x) where a is x itself
"""

from contextlib import suppress
from fractions import Fraction
from functools import partial

from checkers.kernel.calculus import derivative, regularity
from checkers.kernel.certificate import Rejected, require
from checkers.kernel.domain import READ_NEAR, conditions
from checkers.kernel.evaluate import truth_at
from checkers.kernel.lemmas import built
from checkers.kernel.lowering import lower
from checkers.language.numbers import to_flint
from checkers.language.operators import AXIOMS, COMPLETIONS, form
from checkers.language.terms import (
    FALSE,
    INFINITY,
    MINUS_INFINITY,
    TRUE,
    Operand,
    Term,
    as_term,
    body_at,
    call,
    conj,
    conjuncts,
    disj,
    eq,
    everywhere,
    fresh,
    implies,
    negate,
    num,
    same,
    substitute,
)

_BESIDE = Fraction(1, 2**60), Fraction(1, 2**4000)


def convergence(op: str, *args: Term) -> Term:
    return call("converges", call(op, *args))


def _limit_domain(op: str, *args: Term) -> Term:
    return conj(*(negate(eq(side, 0)) for side in args[3:]), convergence(op, *args))


def path(end: Term, side: Operand, t: Term) -> Term:
    """A point that tends to the end as t grows: from above if `side` is positive, and from below if negative."""
    return t if end == INFINITY else -t if end == MINUS_INFINITY else end + as_term(side) / t


def paths(limit: Term, t: Term) -> list[Term]:
    _, x, end, *side = limit.args
    if x.op == "int":
        return [call("floor", t)]
    return list(dict.fromkeys(path(end, s, t) for s in side or (1, -1)))


def _over_reals(claim: Term, x: Term) -> Term:
    if x.op == "real":
        return call("eventually", claim, x)
    t = fresh(x.value, "real", [call("eventually", claim, x)])
    return call("eventually", lower(substitute(claim, {x: call("floor", t)})), t)


def _along_reals(body: Term, x: Term, value: Term) -> Term:
    t = x if x.op == "real" else fresh(x.value, "real", [call("lambda", body, x)])
    return call("tends", body if t == x else lower(substitute(body, {x: call("floor", t)})), t, value)


def _near_limit(limit: Term, needs: Term, x: Term) -> Term:
    t = fresh(x.value, "real", [limit, needs])
    return conj(*(call("eventually", substitute(needs, {x: point}), t) for point in paths(limit, t)))


def _with_room(need: Term, x: Term) -> Term:
    """A condition at x under which the need holds there and close by."""
    if x not in need.free or need.op in ("and", "or"):
        return need.with_args(_with_room(part, x) for part in need.args) if x in need.free else need
    with suppress(Rejected):  # it reads what has no derivative
        if need.op == "converges" and need.args[0].op == "diff":
            f, y, point = need.args[0].args
            return conj(differentiated(need.args[0], (x,) * (x in f.free - {y}))[1], regularity(point, x, smooth=True))
        if need.op in ("lt", "le") or (need.op == "not" and need.args[0].op == "eq"):
            sides = need.args[0].args if need.op == "not" else need.args
            strict = call("lt", *sides) if need.op == "le" else need
            return conj(strict, *(regularity(side, x, smooth=True) for side in sides))
    return FALSE


def _near_slope(slope: Term, needs: Term, x: Term) -> Term:
    """At the point and on both sides of it."""
    at_point = {x: slope.args[2]}
    near = (disj(substitute(_with_room(f, x), at_point), _near_limit(slope, f, x)) for f in conjuncts(needs))
    return conj(substitute(needs, at_point), *near)


def _fails_beside(need: Term, x: Term, end: Fraction, side: int) -> bool:
    """It fails close to the end, and nothing shows that it holds closer still."""
    near, nearer = (truth_at(need, {x: to_flint(end + side * distance)})[0] for distance in _BESIDE)
    return near is False and not nearer and not truth_at(lower(_with_room(need, x)), {x: to_flint(end)})[0]


def _with_side(args: list[Term]) -> list[Term]:
    """Where the body is plainly undefined on just one side of a number, the limit is from the other, and says so."""
    if len(args) != 3 or args[0].sort != "number" or args[1].op != "real" or (end := lower(args[2])).op != "num":
        return args
    needs = conjuncts(*(c.formula for c in conditions(args[0]) if c.formula.free == {args[1]}))
    fails = [side for side in (1, -1) if any(_fails_beside(need, args[1], end.value, side) for need in needs)]
    return [*args, num(-fails[0])] if len(fails) == 1 else args


_binder = partial(form, binds=everywhere, outcomes="one", is_scalar=True, enclosure=None)
_TENDS = r"\lim_{#2 \to \infty} #1 = #3"
_binder("tends", "number int|real number|oo -> claim", latex=_TENDS, expansion=_along_reals, domain="")
_binder("eventually", "claim int|real -> claim", latex=r"\text{for large }#2 : #1", expansion=_over_reals, domain="")
for _name, _signature, _latex in [
    ("limit", "number real number|oo|-oo -> number; number int oo -> number", r"\lim_{#2 \to #3} #1"),
    ("limit/4", "number real number number -> number", r"\lim_{#2 \to {#3}^{#s}} #1"),
    ("diff", "number real number -> number", r"\frac{\mathrm{d}}{\mathrm{d}#2} #1"),
]:
    _binder(_name, _signature, latex=_latex, expansion=None, domain=partial(_limit_domain, _name))
READ_NEAR.update(dict.fromkeys(["limit", "limit/4"], _near_limit))
READ_NEAR.update(dict.fromkeys(["tends", "eventually"], lambda _, needs, x: call("eventually", needs, x)))
READ_NEAR["diff"] = _near_slope
COMPLETIONS["limit"] = _with_side

AXIOMS.update(
    {
        "eventually_from A(x) a": "forall(a < x implies A(x), x) implies eventually(A(x), x)",
        "eventually_both A(x) B(x) C(x)": "eventually(A(x), x) and eventually(B(x), x) and "
        "forall(A(x) and B(x) implies C(x), x) implies eventually(C(x), x)",
        "eventually_once A(x)": "eventually(not A(x), x) implies not eventually(A(x), x)",
        "eventually_composed A(x) f(x)": "eventually(A(x), x) and tends(f(x), x, oo) implies eventually(A(f(x)), x)",
        "tends_constant a": "tends(a, x, a)",
        "tends_variable": "tends(x, x, oo)",
        "tends_unique f(x) a b": "tends(f(x), x, a) implies "
        "(tends(f(x), x, b) iff a == b) and not tends(f(x), x, oo) and not tends(-f(x), x, oo)",
        "tends_above f(x) a b": "tends(f(x), x, a) and b < a or tends(f(x), x, oo) implies eventually(b < f(x), x)",
        "tends_order f(x) a b": "tends(f(x), x, a) and eventually(b <= f(x), x) implies b <= a",
        "tends_squeezed f(x) g(x) a": "tends(g(x), x, 0) and eventually(abs(f(x) - a) <= g(x), x) implies "
        "tends(f(x), x, a)",
        "tends_sum f(x) g(x) a": "tends(f(x), x, oo) and (tends(g(x), x, a) or tends(g(x), x, oo)) implies "
        "tends(f(x) + g(x), x, oo)",
        "tends_product f(x) g(x) a": "tends(f(x), x, oo) and (tends(g(x), x, a) and a > 0 or tends(g(x), x, oo)) "
        "implies tends(f(x)*g(x), x, oo)",
        "tends_inverse f(x)": "tends(f(x), x, oo) iff tends(1/f(x), x, 0) and eventually(0 < f(x), x)",
        "exp_limit": "tends(exp(x), x, oo) and tends(exp(-x), x, 0)",
        "log_limit": "tends(log(x), x, oo) and tends(-log(1/x), x, oo)",
        "pow_limit a": "(a > 0 implies tends(x^a, x, oo)) and (a < 0 implies tends(x^a, x, 0))",
        "atan_limit": "tends(atan(x), x, pi/2)",
        "floor_limit": "tends(floor(x), x, oo)",
    }
)


def _parts(claim: Term) -> tuple[Term, ...]:
    require(claim.op == "tends", "not a claim about a limit")
    return claim.args


@built
def tends_equal(claim: Term, other: Term) -> Term:
    """A term has the limit of any other that it eventually equals."""
    f, x, value = _parts(claim)
    return implies(conj(call("tends", other, x, value), call("eventually", eq(f, other), x)), claim)


@built
def tends_composed(claim: Term, inner: Term) -> Term:
    """A limit stays the same along any path that tends to infinity."""
    _, x, value = _parts(claim)
    return implies(conj(claim, call("tends", inner, x, INFINITY)), call("tends", body_at(claim, inner), x, value))


@built
def tends_continuous(f: Term, x: Term, *values: Term) -> Term:
    """One operation passes to the limit where it is continuous. The values are its varying arguments' limits."""
    moving = [i for i, arg in enumerate(f.args) if x in arg.free]
    places: list[Term] = []
    for _ in values:
        places.append(fresh("y", "real", [f, *places]))
    shape = f.with_args(dict(zip(moving, places, strict=True)).get(i, arg) for i, arg in enumerate(f.args))
    require(moving and x not in shape.free, "nothing varies")
    smooth, unbroken = (conj(*(regularity(shape, y, is_smooth) for y in places)) for is_smooth in (True, False))
    at_limit, on_the_way = (dict(zip(places, terms, strict=True)) for terms in (values, [f.args[i] for i in moving]))
    # At an end of the domain the arguments must come from inside it.
    stays = TRUE if unbroken == TRUE else call("eventually", substitute(unbroken, on_the_way), x)
    allowed = disj(substitute(smooth, at_limit), conj(substitute(unbroken, at_limit), stays))
    each = (call("tends", on_the_way[y], x, at_limit[y]) for y in places)
    return implies(conj(*each, allowed), call("tends", f, x, substitute(shape, at_limit)))


@built
def lhopital(top: Term, bottom: Term, x: Term, value: Term) -> Term:
    """A quotient of the form 0/0, or anything/oo, has the limit of the quotient of the derivatives."""
    require(x.op == "real", "slopes at the integers say nothing of what lies between them")
    slopes = derivative(top, x), derivative(bottom, x)
    smooth = conj(regularity(top, x, smooth=True), regularity(bottom, x, smooth=True), negate(eq(slopes[1], 0)))
    vanish = conj(call("tends", top, x, 0), call("tends", bottom, x, 0))
    is_indeterminate = disj(vanish, call("tends", bottom, x, INFINITY), call("tends", -bottom, x, INFINITY))
    needs = conj(is_indeterminate, call("eventually", smooth, x), call("tends", slopes[0] / slopes[1], x, value))
    return implies(needs, call("tends", top / bottom, x, value))


@built
def limit_value(limit: Term, value: Term) -> Term:
    """A limit exists and has a value just if the body tends to that along each path to the point."""
    require(limit.op in ("limit", "limit/4"), "not a limit")
    t = fresh(limit.args[1].value, "real", [limit, value])
    each = (call("tends", body_at(limit, point), t, value) for point in paths(limit, t))
    return same(conj(*each), conj(call("converges", limit), eq(limit, value)))


@built
def diff_quotient(slope: Term) -> Term:
    """A derivative is the limit of the difference quotient."""
    require(slope.op == "diff", "not a derivative")
    h, point = fresh("h", "real", [slope]), slope.args[2]
    limit = call("limit", (body_at(slope, point + h) - body_at(slope, point)) / h, h, 0)
    return conj(eq(slope, limit), same(call("converges", slope), call("converges", limit)))


def differentiated(slope: Term, outer: tuple[Term, ...] = ()) -> tuple[Term, Term]:
    """The formula for a derivative of any order, and a condition under which it holds there and close by."""
    (f, x, point), needs = slope.args, TRUE
    require(not outer or point == x, "an inner derivative is not taken at its own variable")
    if f.op == "diff":
        f, needs = differentiated(f, (*outer, x))
    needs = conj(needs, *(regularity(f, y, smooth=True) for y in (*outer, x)))
    return substitute(derivative(f, x), {x: point}), substitute(needs, {x: point})


@built
def diff_formula(slope: Term) -> Term:
    """Where a formula is smooth, it has the derivative that the usual rules give."""
    require(slope.op == "diff", "not a derivative")
    value, needs = differentiated(slope)
    return implies(needs, conj(call("converges", slope), eq(slope, value)))
