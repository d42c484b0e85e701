"""Derivatives of core terms, with the conditions under which they are valid."""

from functools import lru_cache

from checkers.kernel.certificate import Rejected
from checkers.kernel.lowering import filled, integral, literal_integer
from checkers.language.operators import OPERATORS, Derivative
from checkers.language.terms import ONE, TRUE, ZERO, Term, call, conj, disj, eq, le, lt, negate, subterms

_POLYNOMIAL = frozenset({"real", "int", "add", "sub", "mul", "neg"})


def table_entry(f: Term) -> Derivative:
    if f.op not in OPERATORS or (entry := OPERATORS[f.op].derivative) is None:
        raise Rejected(f"{f} has no derivative")
    return entry


@lru_cache(maxsize=1 << 14)
def derivative(f: Term, x: Term) -> Term:
    """df/dx, wherever `regularity(f, x, smooth=True)` holds."""
    if x not in f.free:
        return ZERO
    if f == x:
        return ONE
    if f.op not in _POLYNOMIAL | {"div", "pow"}:
        return filled(table_entry(f).formula, f.args, [derivative(a, x) for a in f.args])
    u, du = f.args[0], derivative(f.args[0], x)
    v, dv = f.args[-1], derivative(f.args[-1], x)
    match f.op:
        case "add":
            return du + dv
        case "sub":
            return du - dv
        case "neg":
            return -du
        case "mul":
            return du * v + u * dv
        case "div":
            return du / v if dv == ZERO else (du * v - u * dv) / v**2
    return f * (dv * call("log", u) + v * du / u) if x in v.free else v * u ** (v - 1) * du


def regularity(f: Term, x: Term, smooth: bool) -> Term:
    """If this holds throughout an interval of x, f is continuous there; with `smooth`, differentiable."""
    return conj(*(_regular(t, x, smooth) for t in subterms(f, enter=lambda t: x in t.free) if x in t.free))


def _regular(f: Term, x: Term, smooth: bool) -> Term:
    if f.op in _POLYNOMIAL:
        return TRUE
    if f.op not in ("div", "pow"):
        where = table_entry(f).where
        return conj(filled(OPERATORS[f.op].domain, f.args), filled(where * smooth, f.args))
    u, v = f.args
    if f.op == "div":
        return negate(eq(v, 0)) if x in v.free else TRUE
    if x in v.free:
        return lt(0, u)
    if (k := literal_integer(v)) is not None:
        return TRUE if k > 0 else negate(eq(u, 0))
    if v.op == "num":
        return le(0, u) if v.value > 0 and not smooth else lt(0, u)
    cases = [lt(0, u), conj(integral(v), le(1, v))]
    return disj(*cases) if smooth else disj(*cases, conj(le(0, u), lt(0, v)))
