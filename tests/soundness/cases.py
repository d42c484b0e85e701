"""Seeded random cases. SOUNDNESS_SCALE multiplies how many of them each test draws."""

import os
import random
from collections import Counter
from fractions import Fraction

from checkers.language.terms import PI, Term, call, num, var

SCALE = float(os.environ.get("SOUNDNESS_SCALE", "1"))
CHECKED = Counter()  # the cases that each property was really compared on, printed at the end of a run

X, Y, N, M, K, J = var("x"), var("y"), var("n", "int"), var("m", "int"), var("k", "int"), var("j", "int")
LEAVES = (X, X, Y, N, M)
FIELD = ("add", "sub", "mul", "div", "neg", "power")
SMOOTH = (*FIELD, "add", "mul", "pow", "exp", "log", "sqrt", "sin", "cos", "atan", "tanh", "abs", "min", "max")
EVERYTHING = (
    *SMOOTH,
    *("floor", "ceil", "log2", "log10", "tan", "sinh", "cosh", "factorial", "binomial", "sum", "sum", "prod", "ite"),
)
RELATIONS = ("lt", "le", "gt", "ge", "eq", "ne")
_BINARY = ("add", "sub", "mul", "div", "pow", "min", "max", "binomial")
_EDGES = [Fraction(x) for x in (0, 0, 1, 1, -1, 2, -2, 3, 4, "1/2", "-1/2", "3/2", "1/3", "1/4")]


def seeds(name, quick):
    """One generator for each case, so that a case is the same at every scale."""
    return (random.Random(f"{name} {i}") for i in range(max(1, round(quick * SCALE))))


def count(name, checked, least):
    """Record the cases compared, and fail if so many were skipped that the test says little."""
    CHECKED[name] += checked
    assert checked >= least, f"only {checked} cases of {name} could be compared"


def number(rng, sort="real"):
    """Half of all values are where domains end and cases meet."""
    if sort == "int":
        return Fraction(rng.choice([0, 1, -1, 2, rng.randint(-6, 9), rng.randint(0, 6)]))
    return rng.choice(_EDGES) if rng.random() < 0.5 else Fraction(rng.randint(-40, 60), rng.randint(1, 12))


def point(rng, variables=(X, Y, N, M, K, J)):
    return {v: number(rng, v.op) for v in variables}


def term(rng, depth=3, ops=EVERYTHING, leaves=LEAVES):
    if depth <= 0 or rng.random() < 0.12:
        choice = rng.random()
        return rng.choice(leaves) if leaves and choice < 0.65 else PI if choice > 0.97 else num(number(rng))
    op = rng.choice(ops)
    if op in ("sum", "prod"):
        return binder(rng, op, depth, ops, leaves)
    if op == "ite":
        return call(op, formula(rng, depth - 1, ops, leaves), *(term(rng, depth - 1, ops, leaves) for _ in range(2)))
    if op == "power":
        return call("pow", term(rng, depth - 1, ops, leaves), rng.choice([-3, -2, -1, 0, 1, 2, 2, 3, 4]))
    return call(op, *(term(rng, depth - 1, ops, leaves) for _ in range(2 if op in _BINARY else 1)))


def binder(rng, op, depth=2, ops=EVERYTHING, leaves=LEAVES):
    """Its ends need not be integers, and its index may hide a free variable or an outer index."""
    index = rng.choice([K, K, J, N])
    low, high = (term(rng, rng.randint(0, 1), ("add", "sub"), leaves) for _ in range(2))
    return call(op, term(rng, depth - 1, ops, (*leaves, index, index)), index, low, high)


def formula(rng, depth=3, ops=EVERYTHING, leaves=LEAVES):
    if depth > 1 and rng.random() < 0.3:
        op = rng.choice(["and", "or", "not", "implies"])
        return Term(op, tuple(formula(rng, depth - 1, ops, leaves) for _ in range(1 if op == "not" else 2)))
    return call(rng.choice(RELATIONS), term(rng, depth, ops, leaves), term(rng, depth - 1, ops, leaves))
