"""Programs, samples and mpmath agree with the kernel, also on an operator that has no fast path."""

import math
from fractions import Fraction

import pytest
from flint import arb, ctx, fmpq

from checkers.kernel.evaluate import Evaluator
from checkers.kernel.intervals import span
from checkers.kernel.lowering import lower
from checkers.language.parser import parse
from checkers.language.terms import var
from checkers.numeric import binders, operations, precise
from checkers.numeric.evaluate import PRECISION, Meter, Program
from checkers.numeric.samples import Samples
from checkers.status import Status
from tests.search.claims import SCOPE, verdict

X, N = var("x"), var("n", "int")
TERMS = [
    "x^3 - 2/x + sqrt(x) + x^x + (-2)^n",
    "exp(-x)*log(x) + sin(x)*cos(pi + x)/atan(x)",
    "min(x, n) - max(x, 1) + abs(1 - x) + floor(7*x) + ceil(x)",
    "factorial(n) + binomial(n, 2) + binomial(n, n + 1)",
    "sum(x^k/k, k, 1, n) + prod(x + k, k, x, n)",
]


def estimates(text, x):
    term = lower(parse(text, SCOPE))
    with ctx.workprec(PRECISION):
        by_program = Program([term], [X, N], Meter(1000))([arb(x), arb(5)])
        return [float(v) for v in by_program + Samples([{X: arb(x), N: arb(5)}]).values(term)]


@pytest.mark.parametrize("is_fast", [True, False])
@pytest.mark.parametrize("text", TERMS)
def test_every_evaluator_gives_the_value_that_the_kernel_does(text, is_fast, monkeypatch):
    term = lower(parse(text, SCOPE))
    expected = float(span(Evaluator({X: fmpq(3, 2), N: fmpq(5)}).value(term)).lo)
    if not is_fast:
        monkeypatch.setattr(operations, "_FAST", {})
    by_mpmath = float(precise.value(term, {X: Fraction(3, 2), N: Fraction(5)}))
    assert [*estimates(text, 1.5), by_mpmath] == pytest.approx([expected] * 3)


def test_an_operator_without_a_fast_path_has_its_domain_and_its_counterexamples(monkeypatch):
    monkeypatch.delitem(operations._FAST, "log")
    assert all(map(math.isnan, estimates("sin(log(x))", -1)))
    assert verdict("x > 0; log(x) <= x/2.72").status == Status.REFUTED


def test_a_binder_has_a_value_only_if_it_has_an_estimate(monkeypatch):
    monkeypatch.delitem(binders.ESTIMATES, "prod")
    assert all(map(math.isnan, estimates("prod(x, k, 1, n)", 2)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("exp(2^(-52)) <= 1 + 2^(-52)", False),
        ("0.1 + 0.2 == 0.3", True),
        ("sqrt(2)^2 < 2", None),
        ("floor(log2(8)) == 2", None),
        ("exp(-10^9) + 1 - 1 < exp(-2*10^9)", None),
        ("exp(exp(exp(50))) > 1", None),
        ("log(-1) < 0 or 1/0 > 0", None),
    ],
)
def test_mpmath_does_not_take_rounding_for_an_answer(text, expected):
    assert precise.truth(lower(parse(text)), {}) is expected
