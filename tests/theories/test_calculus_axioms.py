"""The axioms about limits and integrals, against a numerical oracle that shares no code with the kernel.

The oracle samples: it is right on the tame terms here, and proves nothing about others.
"""

import operator
import re
from functools import cache
from inspect import getmodule
from itertools import product

import mpmath
import pytest

from checkers.kernel import lemmas
from checkers.kernel.certificate import Lemma, Rejected
from checkers.kernel.lowering import lower
from checkers.language.operators import AXIOMS
from checkers.language.terms import abstracted, conjuncts, var
from tests.kernel.written import read

mp = mpmath.mp.clone()
mp.prec = 240
FAR = [mp.mpf(10) ** 20, mp.mpf(10) ** 20 + 1, mp.mpf(10) ** 40]
GRID = [mp.mpf(k) / 8 for k in range(-25, 50, 2)] + [mp.mpf(k) for k in (-100, -1, 0, 1, 2, 100)]
CLOSE = 1e-4
FUNCTIONS = {
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "neg", "abs")},
    **{name: getattr(mp, name) for name in ("sin", "cos", "atan", "floor")},
    **{"min": min, "max": max, "Gamma": mp.gamma, "lambert_w": lambda a: mp.lambertw(a).real, "pi": lambda: +mp.pi},
    **{"oo": lambda: mp.inf, "-oo": lambda: -mp.inf},
    "erf": lambda a: mp.erf(max(-50, min(a, 50))),
    "exp": lambda a: mp.exp(min(a, 2 * FAR[-1])),
    "div": lambda a, b: a / b if b else 0,
    "log": lambda a: mp.log(a) if a > 0 else 0,
    "pow": lambda a, b: a**b if a > 0 or (b == int(b) and (a or b >= 0)) else 0,
}


def value(term, at):
    if term.op == "num":
        return mp.mpf(term.value.numerator) / term.value.denominator
    if term.is_variable:
        return at[term]
    if term.op == "ite":
        return value(term.args[1 if truth(term.args[0], at) else 2], at)
    if term.op in FUNCTIONS:
        return FUNCTIONS[term.op](*(value(a, at) for a in term.args))
    return bound(term, frozenset((v, at[v]) for v in term.free)) or 0


def settled(values):
    return values[-1] if all(abs(v - values[-1]) < CLOSE for v in values) else None


@cache
def bound(term, point):
    """The value of a binder, or None if it diverges."""
    at = dict(point)
    low, *rest = (value(end, at) for end in term.args[2:])

    def f(x):
        return value(term.args[0], {**at, term.args[1]: x})

    match term.op:
        case "sum":
            return sum(f(mp.mpf(k)) for k in range(int(low), int(rest[0]) + 1))
        case "series":
            return None if abs(f(FAR[0]) * FAR[0]) > CLOSE else mpmath.fp.mpf(mpmath.nsum(f, [low, mp.inf]))
        case "sup":
            top = max((f(x) for x in (*GRID, *FAR, low, *rest) if low <= x <= rest[0] and mp.isfinite(x)), default=None)
            return top if top is not None and top < 1e9 else None
        case "diff":
            return settled([(f(low + s / t) - f(low)) * t * s for t in FAR[:2] for s in (1, -1)])
        case "limit" | "limit/4":
            return settled([f(t if low == mp.inf else low + s / t) for t in FAR for s in rest or (1, -1)])
    return integral(f, low, *rest)


def integral(f, low, high):
    if low >= high:
        return 0 if low == high else (area := integral(f, high, low)) and -area
    for end, side in ((low, 1), (high, -1)):
        if abs(f(end + side / FAR[0]) / FAR[0] if mp.isfinite(end) else f(-side * FAR[0]) * FAR[0]) > CLOSE:
            return None
    cuts = [low, *(x for x in (0, 1) if low < x < high), high]
    if any(abs(f(x + 1 / FAR[0])) > FAR[0] / 2 for x in cuts[1:-1]):
        return None
    return mpmath.quad(lambda x: f(mp.mpf(x)), cuts, maxdegree=4)


def truth(formula, at):
    op, args = formula.op, formula.args
    match op:
        case "and" | "or":
            return (all if op == "and" else any)(truth(a, at) for a in args)
        case "not":
            return not truth(args[0], at)
        case "implies":
            return not truth(args[0], at) or truth(args[1], at)
        case "converges":
            return bound(args[0], frozenset((v, at[v]) for v in formula.free)) is not None
        case "increasing":
            values = [value(args[0], {**at, args[1]: x}) for x in sorted(GRID)]
            return values == sorted(values)
        case "forall" | "forall/2" | "eventually":
            points = FAR if op == "eventually" else GRID + FAR[:1]
            if args[1].op == "int":
                low, high = (value(end, at) for end in args[2:]) if op == "forall" else (-3, 6)
                points = map(mp.mpf, range(int(low), int(high) + 1))
            return all(truth(args[0], {**at, args[1]: x}) for x in points)
        case "tends":
            values = [value(args[0], {**at, args[1]: x}) for x in FAR]
            if args[2].op == "oo":
                return min(values) > 20 and values[-1] > values[0] + 10
            return settled([*values, value(args[2], at)]) is not None
    a, b = value(args[0], at), value(args[1], at)
    is_estimate = any(word in str(formula) for word in ("integral", "limit", "diff")) if not formula.free else False
    is_tie = abs(a - b) <= (CLOSE if is_estimate else 1e-60 * max(abs(a), abs(b)))
    return is_tie if op == "eq" else (a < b or is_tie) if op == "le" else a < b and not is_tie


def argument(text):
    """`x: body` is a function of x."""
    name, colon, body = text.partition(":")
    return lower(abstracted(read(body), var(name.strip(), "int" if "k" in name else "real"))) if colon else read(text)


def instance(name, arguments):
    found = lemmas.parts(Lemma(name, tuple(map(argument, filter(None, arguments.split(";"))))), None)
    return conjuncts(*found.conditions), found.fact


def area(body, low, high):
    return f"integral({body}, x, {low}, {high})"


# For each axiom, arguments that meet its conditions. Then others at which its conclusion is false.
CASES = {
    "antiderivative": [
        f"{area('1/x^2', 1, 'oo')}; x: -1/x; -1; 0",
        f"{area('1/x^2', -1, 1)}; x: -1/x",
        f"{area('1/x^2', -1, 1)}; x: -1/x; 1; -1",
        f"{area('1/x^2', 1, 'oo')}; x: -1/x; -1; 1",
        f"{area('x', 0, 1)}; x: x^2",
        f"{area('1', 1, 0)}; x: x; 0; 1",
    ],
    "antiderivative_unbounded": [
        f"{area('1/x', 1, 'oo')}; x: log(x)",
        f"{area('1/x^2', 1, 'oo')}; x: -1/x",
        f"{area('1/x^2', 1, 'oo')}; x: x",
    ],
    "integral_linear": [
        f"{area('2*x + 1', 0, 1)}; 2; {area('x', 0, 1)}; 1; {area('1', 0, 1)}",
        f"{area('1', 0, 1)}; 1; {area('1/x + 1', 0, 1)}; -1; {area('1/x', 0, 1)}",
        f"{area('x', 0, 1)}; 1; {area('x^2', 0, 1)}",
    ],
    "integral_dominated": [
        f"{area('exp(-x)*sin(x)', 0, 'oo')}; {area('exp(-x)', 0, 'oo')}",
        f"{area('-1/x', 1, 'oo')}; {area('1/x^2', 1, 'oo')}",
        f"{area('1/x', 1, 'oo')}; {area('2/x', 1, 'oo')}",
    ],
    "integral_converges": [
        f"{area('1/sqrt(x)', 0, 1)}; 5/4; 5/4",
        area("1/x", 0, 1),
        f"{area('1/x', 1, 'oo')}; 3/2; 1/2",
        f"{area('1/x', 1, 'oo')}; 3/2; 3/2",
        f"{area('1/x^2', -1, 1)}; 3/2; 3/2",
    ],
    "integral_diverges": [f"{area('1/x', 0, 1)}; 2", f"{area('1/sqrt(x)', 0, 1)}; 2", f"{area('1/x', 0, 0)}; 2"],
    "integral_substitution": [
        f"{area('x', 0, 4)}; {area('2*x^3', 0, 2)}; x: x^2",
        f"{area('x', 0, 4)}; {area('x^2', 0, 2)}; x: x^2",
        f"{area('x', 0, 4)}; {area('2*x^3', 0, 1)}; x: x^2",
        f"{area('1/x', 0, 2)}; {area('1/x', 0, 1)}; x: 2*x",
    ],
    "integral_monotone": ["x: x^3; 0; 2", "x: 1/x; 0; 1"],
    "Gamma_integral": ["3; 2; 2", "0; 1; 1", "1; 0; 1", "1; 1; -1"],
    "beta_integral": ["2; 3/2", "-1/2; 1", "1; -1/2"],
    "sum_below_integral": [
        "k: 1/k; x: 1/x; 1; 2; 4",
        "k: 1/k; x: 1/x; 1; 1; 4",
        "k: 0; x: 1; 0; 4; 1",
        "k: 1/k; x: 1/x; 0; 1; 2",
    ],
    "sum_above_integral": ["k: 1/k; x: 1/x; 1; 1; 4", "k: 1/k; x: 1/x; 1; 2; 4", "k: 0; x: -1; 0; 4; 1"],
    "series_below_integral": ["k: 1/2^k; x: 1/2^x; 0; 1", "k: 1/2^k; x: 1/2^x; 1; 1", "k: 1/2^k; x: 1; 0; 1"],
    "series_above_integral": ["k: 1/2^k; x: 1/2^x; 1; 1", "k: 1/2^k; x: 1/2^x; 0; 1", "k: 1; x: 1/2^x; 1; 1"],
    "sup_bound": ["sup(x*(1 - x), x, 0, 1); 1/4", "sup(x, x, 0, 2); 1", "sup(x, x, 1, 0); 1"],
    "sup_member": ["sup(x, x, 0, 1); 1", "sup(x, x, 0, 1); 2", "sup(x, x, 0, oo); 1"],
    "sup_continuous": ["sup(x^2, x, 0, 1)", "sup(x, x, 1, 0)"],
    "diff_formula": ["diff(diff(x^3, x), x, 2)", "diff(abs(x), x, 0)"],
    "lhopital": ["log(x); x; x; 0", "1 + 1/x; 2 + 1/x; x; 1", "x; x; x; 2"],
    "tends_continuous": ["sqrt(1/x); x; 0", "1/(1/x); x; 0", "exp(1/x); x; 1"],
    "tends_composed": ["tends(1/x, x, 0); x^2", "tends(1/x, x, 0); 1 + 1/x", "tends(1/x, x, 1); x"],
    "tends_equal": ["tends(abs(x)/x, x, 1); 1", "tends(abs(x)/x, x, 2); 2", "tends(abs(x)/x, x, 2); 1"],
}
# These carry their conditions inside.
WHOLE = {
    "integral_split": [f"{area(f, -1, 2)}; {c}" for f in ("x^2", "1/x^2", "1/(x + 1)") for c in (1, -3)],
    "integral_sign": [area(f, *ends) for f in ("x", "-x", "1/x", "0") for ends in ((0, 1), (1, 0), (1, 1))],
    "integral_reversed": [f"x: {f}; {a}; 1" for f in ("x", "1/x") for a in (0, 1, 2)],
    "limit_value": [f"limit({f}, x, {a}); {v}" for f in ("abs(x)/x", "1/x") for a in (0, "0, 1", "oo") for v in (0, 1)],
    "diff_quotient": ["diff(x^2, x, 1)", "diff(abs(x), x, 0)"],
    "quadrature": [f"{area('exp(x)', 0, 1)}; 1.718; 1.719; 6; 1/2; 6", f"{area('x^3', 1, -2)}; 3.7; 3.8; 4"],
}
POOLS = {"f": ["x: 1/x", "x: x", "x: -x", "x: 1 - 1/x", "x: sin(x)"], "a": ["0", "1", "-1"]}
POOLS |= {"A": ["x: x > 1/2", "x: x < 2", "x: floor(x/2) == x/2"], "g": POOLS["f"], "b": POOLS["a"]}
POOLS |= {"B": POOLS["A"], "C": POOLS["A"]}
OF_LIMITS = [head for head, text in AXIOMS.items() if re.search("tends|eventually", text)]


@pytest.mark.parametrize("name", CASES)
def test_it_holds_and_its_conditions_rule_out_what_is_false(name):
    good, *bad = CASES[name]
    conditions, fact = instance(name, good)
    assert all(truth(f, {}) for f in (*conditions, fact))
    for arguments in bad:
        conditions, fact = instance(name, arguments)
        assert not truth(fact, {}), arguments
        assert not all(truth(f, {}) for f in conditions), arguments


@pytest.mark.parametrize("name", WHOLE)
def test_it_holds_where_things_diverge_too(name):
    for conditions, fact in (instance(name, arguments) for arguments in WHOLE[name]):
        assert truth(fact, {}) or not all(truth(f, {}) for f in conditions)


@pytest.mark.parametrize("head", OF_LIMITS)
def test_a_law_of_limits_holds_and_needs_its_conditions(head):
    name, *parameters = head.split()
    found = [instance(name, ";".join(choice)) for choice in product(*(POOLS[p[0]] for p in parameters))]
    outcomes = {(all(truth(f, {}) for f in conditions), truth(fact, {})) for conditions, fact in found}
    assert (True, True) in outcomes and (True, False) not in outcomes
    assert (False, False) in outcomes or not found[0][0]


def test_every_axiom_is_tried():
    built = {name for name, f in lemmas.BUILT.items() if getmodule(f).__name__.endswith(("calculus", "limits"))}
    stated = {head.split()[0] for head, text in AXIOMS.items() if re.search("tends|eventually|integral", text)}
    assert built | stated == {*CASES, *WHOLE, *(head.split()[0] for head in OF_LIMITS)}


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("quadrature", f"{area('exp(x)', 0, 1)}; 1.719; 1.72; 6"),
        ("quadrature", f"{area('1/x^2', -1, 1)}; -3; 100; 0"),
        ("quadrature", f"{area('x', -1, 1)}; -1; 1; 1"),
        ("quadrature", f"{area('exp(-x)', 0, 'oo')}; 0; 2; 0"),
        ("antiderivative", f"{area('1', 0, 'oo')}; x: x"),
        ("antiderivative", f"{area('0', 0, 2)}; x: floor(x)"),
        ("integral_linear", f"{area('x', 0, 1)}; 1; {area('x', 0, 2)}"),
        ("integral_dominated", f"{area('1', 0, 'oo')}; {area('1', 0, 1)}"),
        ("tends_continuous", "floor(-1/x); x; 0"),
        ("diff_formula", "diff(floor(x), x, 0)"),
        ("lhopital", "sin(2*pi*n); n; n; 2*pi"),
    ],
)
def test_what_does_not_fit_is_refused(name, arguments):
    with pytest.raises(Rejected):
        instance(name, arguments)
