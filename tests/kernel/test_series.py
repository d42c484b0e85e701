"""The lemmas on factorials and series are true where they can be computed, and refuse what they do not cover."""

from math import factorial

import mpmath
import pytest

from checkers.kernel.certificate import Rejected
from checkers.kernel.evaluate import truth_at
from checkers.kernel.lemmas import instance
from checkers.kernel.rules import check
from checkers.theories.sums import MAX_STIRLING_ORDER
from tests.kernel.written import goal, lemma, read, z3


@pytest.mark.parametrize("order", range(MAX_STIRLING_ORDER + 1))
def test_stirlings_bounds_hold_at_every_order(order):
    assert all(truth_at(instance(lemma(f"stirling;{n};{order}")), {})[0] for n in (1, 2, 3, 10, 1000))


def test_the_known_series_have_the_values_stated():
    assert instance(lemma("series_basel")) == read("sum(1/k^2, k, 1, oo) == pi^2/6")
    assert instance(lemma("series_exp;-3")) == read("sum((-3)^k/factorial(k), k, 0, oo) == exp(-3)")
    assert mpmath.almosteq(mpmath.fsum(mpmath.mpf(-3) ** k / factorial(k) for k in range(60)), mpmath.exp(-3), 1e-12)


@pytest.mark.parametrize(
    ("claim", "fact"),
    [
        ("log(factorial(0)) < log(2*pi)/2 + log(0)/2", "stirling;0;0"),
        ("log(factorial(2)) > 5/2*log(2) - 2 + log(2*pi)/2 + 1/24", "stirling;2;1"),
        ("log(factorial(x)) > (x + 1/2)*log(x) - x + log(2*pi)/2", "stirling;x;0"),
        ("0 < 1 and log(factorial(2)) < 0", "stirling;2;-1"),
        ("sum(binomial(n, k)*x^k*y^(n - k), k, 0, n) == (x + y)^n", "binomial_theorem;x;y;n"),
        ("sum(binomial(2, k)*k^k*y^(2 - k), k, 0, 2) == (k + y)^2", "binomial_theorem;k;y;2"),
        ("n >= 0 implies binomial(n, k) >= 1", "binomial_sign;n;k"),
        ("x^(y + z) == x^y*x^z", "pow_add;x;y;z"),
        ("x^(2*y) >= 0", "pow_even;x;y"),
        ("(-1)^x == 1 or (-1)^x == -1", "pow_units;x"),
        ("sum(1 + 2^(-k) - (1 + 2^(-(k + 1))), k, 0, oo) == 2", "sum_telescope;sum(1 + 2^(-k), k, 0, oo);1"),
        ("sum(k - (k + 1), k, 1, oo) == 1", "sum_telescope;sum(k, k, 1, oo);-2"),
        ("sum(k - (k + 1), k, 1/2, 3) == 1/2 - 4", "sum_telescope;sum(k, k, 1/2, 3);1"),
        ("sum(1, k, 0, oo) == 1 + sum(1, k, 1, oo)", "sum_split;sum(1, k, 0, oo);0"),
        ("sum(k, k, 1, 3) == 0", "series_nonzero;sum(k, k, 1, 3)"),
    ],
)
def test_a_lemma_used_outside_its_conditions_proves_nothing(claim, fact):
    with pytest.raises(Rejected):
        check(goal(claim), z3(fact))
