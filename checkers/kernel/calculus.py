"""Derivatives of core terms, with the conditions under which they are valid."""

from functools import lru_cache

from checkers.kernel.certificate import Rejected
from checkers.kernel.lowering import integral, literal_integer
from checkers.language.terms import ONE, TRUE, ZERO, Term, call, conj, disj, eq, le, lt, negate, subterms

_ALWAYS_SMOOTH = frozenset({"real", "int", "add", "sub", "mul", "neg", "exp", "sin", "cos", "atan"})


@lru_cache(maxsize=1 << 14)
def derivative(f: Term, x: Term) -> Term:
    """df/dx, wherever `regularity(f, x, smooth=True)` holds."""
    if x not in f.free:
        return ZERO
    if f == x:
        return ONE
    if f.op not in _ALWAYS_SMOOTH | {"div", "pow", "log", "abs", "min", "max"}:
        raise Rejected(f"{f} has no derivative")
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
        case "pow":
            return f * (dv * call("log", u) + v * du / u) if x in v.free else v * u ** (v - 1) * du
        case "exp":
            return f * du
        case "log":
            return du / u
        case "sin":
            return call("cos", u) * du
        case "cos":
            return -call("sin", u) * du
        case "atan":
            return du / (1 + u**2)
        case "abs":
            return call("ite", lt(0, u), du, -du)
    return call("ite", lt(u, v) if f.op == "min" else lt(v, u), du, dv)


def regularity(f: Term, x: Term, smooth: bool) -> Term:
    """If this holds throughout an interval of x, f is continuous there; with `smooth`, differentiable."""
    return conj(*(_regular(t, x, smooth) for t in subterms(f, enter=lambda t: x in t.free) if x in t.free))


def _regular(f: Term, x: Term, smooth: bool) -> Term:
    if f.op in _ALWAYS_SMOOTH:
        return TRUE
    u, v = f.args[0], f.args[-1]
    match f.op:
        case "div":
            return negate(eq(v, 0)) if x in v.free else TRUE
        case "log":
            return lt(0, u)
        case "abs" | "min" | "max":
            return negate(eq(u, 0 if f.op == "abs" else v)) if smooth else TRUE
        case "pow" if x in v.free:
            return lt(0, u)
        case "pow" if (k := literal_integer(v)) is not None:
            return TRUE if k > 0 else negate(eq(u, 0))
        case "pow" if v.op == "num":
            return le(0, u) if v.value > 0 and not smooth else lt(0, u)
        case "pow":
            cases = [lt(0, u), conj(integral(v), le(1, v))]
            return disj(*cases) if smooth else disj(*cases, conj(le(0, u), lt(0, v)))
    raise Rejected(f"{f} need not be continuous")
