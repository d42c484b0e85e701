import math

import pytest

from checkers.kernel.certificate import Goal
from checkers.language.parser import Scope, declare, parse
from checkers.language.terms import call
from checkers.search.illustrate import figure

SCOPE = Scope(declare({"n": "int"}))


def draw(claim, *given, **witness):
    link = parse(claim, SCOPE)
    values = {parse(name, SCOPE): parse(value) for name, value in witness.items()}
    return figure(Goal.of([parse(text, SCOPE) for text in given], link), link.args, values or None)


def test_plots_both_sides_inside_the_range_and_marks_the_tightest_point():
    drawn = draw("log(x) <= x/4 + 1", "0 < x <= 12")
    assert [curve.label for curve in drawn.curves] == ["log(x)", "x/4 + 1"]
    assert all(0 < x <= 12 and y == pytest.approx(math.log(x), abs=1e-4) for x, y in drawn.curves[0].points)
    assert drawn.marks[0][1] == pytest.approx(4, abs=0.1)


def test_marks_the_counterexample_and_states_the_other_values():
    drawn = draw("log(x) <= a*x + 1", "x > 0", a="1/10", x="10")
    assert drawn.marks == (("counterexample, x = 10", 10, 2.30259),)
    assert "a = 1/10" in drawn.caption


def test_a_narrow_failure_is_drawn_close_up():
    drawn = draw("8*exp(-3*p/8) < 0.019", "p >= 16", p="16")
    assert drawn.curves[0].points[-1][0] < 24
    assert not drawn.log_y


def test_an_integer_takes_integer_values_that_the_other_variables_allow():
    drawn = draw("(5*n/8 + 1)/(3*n/8 - r) < 2", "n >= 6400", "8 <= r <= n/1024")
    held = int(drawn.caption.rpartition("r = ")[2].rstrip("."))
    assert all(x.is_integer() and 8 <= held <= x / 1024 for x, _ in drawn.curves[0].points)


def test_varies_the_variable_along_which_the_sides_meet():
    drawn = draw("exp(-n/32) <= exp(-2*p)", "n >= 6400", "16 <= p <= n/64")
    assert (drawn.x_label, drawn.marks[0][1]) == ("p", 100)


@pytest.mark.parametrize("least", [1, 6400])
def test_a_floor_is_drawn_at_consecutive_integers(least):
    xs = [x for x, _ in draw("ceil(5*n/8)/n <= 5/8 + 1/n", f"{least} <= n <= 99999").curves[0].points]
    assert xs == list(range(least, least + 61))


def test_sides_that_nearly_coincide_give_the_margin():
    (curve,) = draw("x - x^2/2 + x^3/3 >= log(1 + x)", "1/100 <= x <= 1/10").curves
    assert curve.label == "left side − right side"
    assert all(y > 0 for _, y in curve.points)


def test_a_fast_series_is_summed():
    link = parse("sum(x^k, k, 0, oo) <= 2")
    drawn = figure(Goal.of([parse("1/100 <= x <= 1/10"), call("converges", link.args[0])], link), link.args, None)
    assert all(y == pytest.approx(1 / (1 - x), rel=1e-5) for x, y in drawn.curves[0].points)


@pytest.mark.parametrize(
    "problem",
    [
        ("x + 1 <= 2*x", "x >= 1"),
        ("exp(1) <= 3",),
        ("6*exp(-p/2) > 0", "p >= 16"),
        ("(x + 1)^2 == x^2 + 2*x + 1",),
        ("exp(x)*exp(x) <= exp(2*x)",),
        ("log(x) <= x", "x > 1", "x < 0"),
        ("sum(1/k, k, 1, n) <= n", "n >= 100000"),
        ("factorial(n) <= n^n", "n >= 1000000"),
        ("exp(exp(exp(x))) >= 1", "x >= 1e400"),
    ],
)
def test_no_picture_where_it_would_say_nothing_or_cost_too_much(problem):
    assert draw(*problem) is None
