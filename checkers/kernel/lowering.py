"""Rewrites the surface language with a few core operations, and recognises integer terms."""

import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache, lru_cache

from checkers.language.operators import OPERATORS, Template
from checkers.language.parser import parse
from checkers.language.terms import (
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
    same,
    substitute,
    var,
)

MAX_FOLDED_BITS = 8192
_KEEP_INTEGERS = frozenset({"add", "sub", "mul", "neg", "abs", "min", "max"})


def power(base: Term, exponent: Term) -> Term:
    if base.op == "exp" and base.args[0] == ONE:
        return call("exp", exponent)
    if base.op == "num" and (k := literal_integer(exponent)) is not None and (base.value or k >= 0):
        bits = max(base.value.numerator.bit_length(), base.value.denominator.bit_length())
        if abs(k) * bits <= MAX_FOLDED_BITS:
            return num(base.value**k)
    if base.op == "pow" and base.args[1].value == Fraction(1, 2) and (literal_integer(exponent) or 1) % 2 == 0:
        square = base.args[0]
        if square.op == "inner" and square.args[0] == square.args[1]:  # an even power of a norm
            return square ** (exponent / 2)
    return base**exponent


_CORE: dict[str, Callable[..., Term]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "neg": operator.neg,
    "pow": power,
    "e": lambda: call("exp", ONE),
    "gt": lambda a, b: lt(b, a),
    "ge": lambda a, b: le(b, a),
    "ne": lambda a, b: negate(eq(a, b)),
    "and": conj,
    "or": disj,
    "not": negate,
    "implies": implies,
    "iff": same,
}


@lru_cache(maxsize=1 << 16)
def lower(term: Term) -> Term:
    """An equal term in core operations, with arithmetic on literals done."""
    if term.op == "num":
        return num(term.value)
    args = list(map(lower, term.args))
    expansion = None if term.value is not None else _CORE.get(term.op) or OPERATORS[term.op].expansion
    return expansion(*args) if expansion else term.with_args(args)


def filled(template: Template, args: Sequence[Term], slopes: Sequence[Term] = ()) -> Term:
    """What the table of operators says of these arguments, and of their derivatives."""
    if not isinstance(template, str):
        return template(*args)
    values = {
        var(name): t
        for names, terms in (("abcd", args), (("da", "db"), slopes))
        for name, t in zip(names, terms, strict=False)
    }
    return lower(substitute(_parsed(template), values)) if template else TRUE


_parsed = cache(parse)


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
