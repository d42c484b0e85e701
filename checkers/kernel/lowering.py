"""Rewrites the surface language with a few core operations, and recognises integer terms."""

import operator
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, partial

from checkers.language.terms import (
    INFINITY,
    ONE,
    TRUE,
    Term,
    call,
    conj,
    disj,
    eq,
    implies,
    le,
    lt,
    negate,
    num,
)

MAX_FOLDED_BITS = 8192
_E = call("exp", ONE)
_KEEP_INTEGERS = frozenset({"add", "sub", "mul", "neg", "abs", "min", "max"})


def _power(base: Term, exponent: Term) -> Term:
    if base == _E:
        return call("exp", exponent)
    if base.op == "num" and (k := literal_integer(exponent)) is not None and (base.value or k >= 0):
        bits = max(base.value.numerator.bit_length(), base.value.denominator.bit_length())
        if abs(k) * bits <= MAX_FOLDED_BITS:
            return num(base.value**k)
    return base**exponent


def _floor(x: Term) -> Term:
    return x if is_integer(x) else num(x.value // 1) if x.op == "num" else call("floor", x)


def _in_pairs(op: str, *xs: Term) -> Term:
    """A balanced tree, so that a long list of arguments is not a deep term."""
    if all(x.op == "num" for x in xs):
        return num((min if op == "min" else max)(x.value for x in xs))
    half = (len(xs) + 1) // 2
    return xs[0] if len(xs) == 1 else call(op, _in_pairs(op, *xs[:half]), _in_pairs(op, *xs[half:]))


_CORE: dict[str, Callable[..., Term]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "neg": operator.neg,
    "pow": _power,
    "e": lambda: _E,
    "sqrt": lambda x: _power(x, num(Fraction(1, 2))),
    "log2": lambda x: call("log", x) / call("log", 2),
    "log10": lambda x: call("log", x) / call("log", 10),
    "tan": lambda x: call("sin", x) / call("cos", x),
    "sinh": lambda x: (call("exp", x) - call("exp", -x)) / 2,
    "cosh": lambda x: (call("exp", x) + call("exp", -x)) / 2,
    "tanh": lambda x: 1 - 2 / (call("exp", 2 * x) + 1),
    "floor": _floor,
    "ceil": lambda x: -_floor(-x),
    "min": partial(_in_pairs, "min"),
    "max": partial(_in_pairs, "max"),
    "sum": lambda *a: call("series", *a[:3]) if a[3] == INFINITY else call("sum", *a),
    "prod": lambda *a: call("infprod", *a[:3]) if a[3] == INFINITY else call("prod", *a),
    "exists": lambda body, *rest: negate(call("forall", negate(body), *rest)),
    "gt": lambda a, b: lt(b, a),
    "ge": lambda a, b: le(b, a),
    "ne": lambda a, b: negate(eq(a, b)),
    "and": conj,
    "or": disj,
    "not": negate,
    "implies": implies,
}


@lru_cache(maxsize=1 << 16)
def lower(term: Term) -> Term:
    """An equal term in core operations, with arithmetic on literals done."""
    if term.op == "num":
        return num(term.value)
    args = [lower(a) for a in term.args]
    return _CORE[term.op](*args) if term.op in _CORE else term.with_args(args)


def literal_integer(term: Term) -> int | None:
    return term.value.numerator if term.op == "num" and term.value.denominator == 1 else None


@lru_cache(maxsize=1 << 16)
def is_integer(term: Term) -> bool:
    """Whether the term's form alone shows that it is an integer."""
    op, args = term.op, term.args
    if op in _KEEP_INTEGERS:
        return all(map(is_integer, args))
    if op in ("sum", "prod", "maxof"):
        return is_integer(args[0])
    if op == "ite":
        return is_integer(args[1]) and is_integer(args[2])
    if op == "pow":
        return is_integer(args[0]) and (literal_integer(args[1]) or -1) > 0
    if op == "app":
        return bool(term.value.sort == "int")
    return op in ("int", "floor", "ceil", "factorial", "binomial") or literal_integer(term) is not None


def integral(term: Term) -> Term:
    """The formula that says that the term's value is an integer."""
    return TRUE if is_integer(term) else eq(call("floor", term), term)
