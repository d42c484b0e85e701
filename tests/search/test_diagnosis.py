"""What is said of a claim that stays open."""

from checkers.search import tuned
from checkers.search.budget import Budget
from checkers.search.diagnosis import diagnosis
from tests.search.claims import AMPLE, goal


def said(text, units=1000):
    return " ".join(diagnosis(goal(text), Budget.of(AMPLE, units)))


def test_it_names_the_tight_point_the_open_part_and_the_hard_term():
    text = said("x >= 0; atan(x) <= pi*x/(1 + 2*sqrt(1 + x^2))", 800)
    assert "looks tight" in text and "x = 0" in text
    assert "proved where x <= 1. Still open: 1 < x." in text
    assert "bound is atan(x)" in text


def test_it_measures_the_margin():
    assert "within 1% of each other, where x = 2" in said("1 <= x <= 2; x <= 2.02", tuned.CLOSEST_UNITS)
    assert "a factor of 5 or more" in said("1 <= x <= 2; x <= 10", tuned.CLOSEST_UNITS)


def test_it_offers_a_middle_term_only_if_one_link_is_proved():
    text = "0 < x < 1; log(1 + x) <= x + x^3"
    assert "1 + x - 1 as a middle term" in said(text)
    assert "middle term" not in said(text, 0)


def test_it_names_a_sum_that_has_no_bound():
    assert "bound was found for sum(exp(-k^2/n), k, 1, n)" in said("n >= 1; sum(exp(-k^2/n), k, 1, n) <= sqrt(n)", 50)


def test_the_clock_ends_it_quietly():
    assert diagnosis(goal("x > 0; log(x) <= x"), Budget.of(0)) == []
