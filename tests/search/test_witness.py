"""The search for counterexamples: each kind of failure is found, at a simple point."""

import math
from fractions import Fraction

import pytest
from flint import arb, ctx

from checkers.kernel.lowering import lower
from checkers.kernel.obligations import Kind
from checkers.language.parser import parse
from checkers.language.terms import var
from checkers.numeric.candidates import recognised, simple_points, simplest
from checkers.numeric.evaluate import PRECISION, Meter, Program
from checkers.numeric.space import Space
from checkers.search.budget import Budget
from checkers.search.witness.doubt import doubtful_point
from checkers.search.witness.finder import Finder
from checkers.search.witness.models import Models
from checkers.status import Status
from tests.search.claims import AMPLE, SCOPE, goal, verdict, witness


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0 <= x <= 7/5; exp(x) <= 4.05", {"x": "7/5"}),
        ("n >= 1; n^2 < 2^n + 1/2", {"n": "3"}),
        ("n >= 1; n^3 <= 1000000*n", {"n": "1001"}),
        ("x > 0; y > 0; x/y + y/x > 2", {"x": "1", "y": "1"}),
        ("0 < x < 1; x^3*(1 - x) < 27/256", {"x": "3/4"}),
        ("x > 0; log(x)/x < 1/e", {"x": "exp(1)"}),
        ("x > 0; x^2 != 3", {"x": "sqrt(3)"}),
        ("exp(x) != 5", {"x": "log(5)"}),
        ("exp(x) >= 1 + x + 10^(-90)", {"x": "0"}),
        ("x >= 20; log(log(log(x))) <= 50", {"x": "exp(exp(exp(51)))"}),
        ("p >= 4; sum(exp(-2^j*p), j, 0, oo) < 0.01865", {"p": "4"}),
    ],
)
def test_the_simplest_witness_is_found(text, expected):
    found = verdict(text)
    assert (found.status, witness(found)) == (Status.REFUTED, expected)


@pytest.mark.parametrize(
    "text",
    [
        "a > 0; x > 0; x >= 1.57*a*log(a); x >= a*log(x)",  # only near the edge of a hypothesis
        "x^2 + y^2 == 1; 3*x + y <= 3.162",
        "0 < p < 1; 0 < q < 1; p*log(p/q) + (1 - p)*log((1 - p)/(1 - q)) >= 2.001*(p - q)^2",
        "(x - 2/7)*(x - 2/7 - 10^(-15)) >= 0",
        "x >= 100; x^(1/500) <= log(x)^3",  # beyond any number that can be written out
        "0 < x < 1/2; -x*log(x) <= 200*x",
        "1 <= n <= 400; abs(sin(n)) > 0.0001",
        "0 < x < 1; sum(x^k, k, 1, oo) == 1/(1 - x)",
        "sum(1/k^2, k, 1, oo) >= 1.645",
        # In one corner, and on one face, of a range along which the margin only grows.
        "n >= 1; 0.77*n <= m; 1/10 <= x <= 1/3; 0 <= y <= x/50; (1 - y)^n*(2 - x)^m >= exp(0.38665*n)",
        "n >= 1; 0.77*n <= m; 0 <= x <= 1/3; 0 <= y <= 1; exp(n*(y - 0.3)^2)*(2 - x)^m >= exp(0.3934*n)",
        "exp(x) + exp(-x) != 3",  # only at roots that sympy proposes
    ],
)
def test_a_narrow_or_distant_failure_is_found(text):
    assert verdict(text).status == Status.REFUTED


@pytest.mark.parametrize(
    ("text", "name", "value"),
    [
        ("1 <= x <= 2; 1/(x^2 - 3)^2 > 0", "x", "sqrt(3)"),
        ("0 <= x <= 2; tan(x)^2 >= 0", "x", "1/2*pi"),
        ("x >= 0; (-2)^x <= 2^x", "x", "1/2"),
        ("0 <= x <= 1; sum(x^k, k, 0, oo) >= 1", "x", "1"),
        ("s >= 1; sum(k^(-s), k, 1, oo) >= 1", "s", "1"),
    ],
)
def test_a_point_outside_the_domain_is_found(text, name, value):
    found = verdict(text, Kind.DEFINED)
    assert (found.status, witness(found)[name]) == (Status.UNDEFINED, value)


@pytest.mark.parametrize(
    "text", ["sum(k*x^k, k, 0, oo) == x/(1 - x)^2", "sum((1000*x)^k/factorial(k), k, 0, oo) == exp(1000*x)"]
)
def test_rounding_in_a_series_is_not_taken_for_a_failure(text):
    assert doubtful_point(goal(f"0 < x < 1; {text}"), Budget.of(AMPLE, 150)) is None


def test_a_polynomial_of_high_degree_is_not_given_to_z3():
    budget = Budget.of(AMPLE, 100)
    assert Models(goal("0 < u < v; (u + v)^33 < (2*v + 1)^55")).completed({}, budget) is None
    assert budget.left > 98


def test_a_sum_beyond_the_allowance_has_no_value():
    total = lower(parse("sum(k, k, 1, n)", SCOPE))
    program = Program([total], [var("n", "int")], Meter(1000))
    assert program([arb(100)])[0] == 5050
    assert math.isnan(float(program([arb(10**9)])[0]))


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [("3.14", "3.15", "22/7"), ("-1", "1", "0"), ("1", "2", "3/2"), ("-0.35", "-0.3", "-1/3")],
)
def test_the_simplest_rational_lies_strictly_inside(low, high, expected):
    assert simplest(Fraction(low), Fraction(high)) == Fraction(expected)


def test_simple_points_run_out_among_integers_too_large_to_tell_apart():
    huge = goal("2^300 <= n <= 2^300 + 5; n > 0")
    with ctx.workprec(PRECISION):
        assert 0 < len(list(simple_points(Space(huge.variables, huge.hypotheses, Meter(0)), list))) <= 6


def test_no_proof_is_tried_at_a_point_that_ties_only_because_it_is_far_out():
    asked = []
    finder = Finder(goal("x > 0; atan(x) < pi*x/(1 + 2*sqrt(1 + x^2))"), lambda *question: asked.append(question))
    assert not any(finder.search(Budget.of(AMPLE, units)) for units in (16, 120, 500)) and not asked


def test_a_huge_number_has_no_short_form():
    with ctx.workprec(PRECISION):
        assert recognised(arb(10) ** 400, 1e-7) is None
