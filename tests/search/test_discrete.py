"""Each discrete move proves its kind of claim, the kernel agrees, and a false twin gets no proof."""

import pytest
from flint import fmpq

from checkers.kernel.certificate import Rejected
from checkers.kernel.evaluate import Evaluator
from checkers.kernel.lowering import lower
from checkers.kernel.obligations import Kind
from checkers.kernel.rules import check
from checkers.language.parser import Scope, parse
from checkers.language.terms import var
from checkers.search import strategy
from checkers.search.budget import Budget
from checkers.search.discrete.antidifference import tail_of
from tests.search.claims import AMPLE, goal

# The claim with {} for a constant; a value that makes it true and one that makes it false; a rule that its proof uses.
TWINS = [
    ("n >= {}; factorial(n) >= n^2", "4", "3", "induction"),
    ("n >= 0; sum(k^2, k, 1, n) == n*(n + 1)*(2*n + {})/6", "1", "2", "induction"),
    ("m >= 0; binomial(2*m, m)/4^m <= 1/sqrt({}*m + 1)", "3", "3.1", "induction"),
    ("n >= 1; prod(1 + 1/k, k, 1, n) == n + {}", "1", "2", "induction"),
    ("n >= 1; prod(k - {}, k, 1, n) != 0", "1/2", "3", "induction"),
    ("1 <= c <= n; binomial(n, c - 1)*(n - c + {}) == binomial(n, c)*c", "1", "0", "algebra"),
    ("n >= 0; k >= 0; binomial(n + 1, k + 1) == binomial(n, k) + binomial(n, k + {})", "1", "2", "split"),
    ("n >= 0; binomial(n, 2) <= n^2/{}", "2", "2.01", "algebra"),
    ("n >= 1; factorial(n) >= sqrt({}*pi*n)*(n/e)^n", "2", "2.01", "smt"),
    ("n >= {}; factorial(2^n) >= 2^(2^n)", "2", "1", "smt"),
    ("n >= 0; sum(binomial(n, k)*2^k, k, 0, n) == {}^n", "3", "4", "termwise"),
    ("0 <= k <= n; sum(binomial(n, j), j, 0, k) <= {}^n", "2", "1.99", "termwise"),
    ("n >= 1; sum(1/(n + k), k, 1, n) >= {}", "1/2", "0.51", "termwise"),
    ("n >= 1; sum(3^(-k), k, 1, n) < {}", "1/2", "0.4999", "termwise"),
    ("1 <= n <= 1000; abs(sin(n)) > {}", "0.00003", "0.0001", "enumeration"),
    ("n >= 1; exp(-n)*n^(5/2) <= {}", "0.777", "0.776", "split"),
    ("p >= 16; 8*sum(exp(-3/8*4^j*p), j, 0, oo) < {}", "0.019831", "0.01983", "majorant"),
    ("sum(1/k^3, k, 1, oo) < {}", "1.2021", "1.202", "majorant"),
    ("sum(1/k^3, k, 1, oo) > {}", "1.202", "1.2021", "termwise"),
    ("sum(1/(k*(k + 1)), k, 2, oo) == {}", "1/2", "1", "termwise"),
    ("d > 0; sum({}*d/(pi^2*k^2), k, 1, oo) <= d", "6", "6.01", "termwise"),
]


def discrete_proof(task, units):
    return strategy.prove(task, Budget.of(AMPLE, units))


@pytest.mark.parametrize(("text", "true", "rule"), [(text, true, rule) for text, true, _, rule in TWINS])
def test_a_true_claim_is_proved(text, true, rule):
    task = goal(text.format(true))
    assert rule in check(task, discrete_proof(task, 3000)).rules


@pytest.mark.parametrize(("text", "false"), [(text, false) for text, _, false, _ in TWINS])
def test_its_false_twin_is_not(text, false):
    task = goal(text.format(false))
    # Long enumerations are left for the kernel to check.
    if certificate := discrete_proof(task, 150):
        with pytest.raises(Rejected):
            check(task, certificate)


@pytest.mark.parametrize("text", ["-1 < x < 1; sum(x^k, k, 0, oo) > 0", "sum(x^(2*k)/factorial(2*k), k, 0, oo) > 0"])
def test_convergence_is_proved_for_all_values(text):
    task = goal(text, Kind.DEFINED)
    assert "majorant" in check(task, discrete_proof(task, 3000)).rules


@pytest.mark.parametrize(
    "text", ["k^5", "k^2*q^k", "1/(k*(k + 3))", "k*factorial(k)", "1/((k + q)*(k + q + 1))", "binomial(2*k, k)/4^k"]
)
def test_gospers_algorithm_gives_a_term_with_these_differences(text):
    k, q = var("k", "int"), var("q")
    term = lower(parse(text, Scope({"k": k, "q": q})))
    tail = tail_of(term, k)
    for n in range(1, 9):
        here, there = (Evaluator({k: fmpq(at), q: fmpq(2, 7)}) for at in (n, n + 1))
        assert here.value(tail) - there.value(tail) == here.value(term)


@pytest.mark.parametrize("text", ["1/k", "1/k^2", "1/factorial(k)"])
def test_gospers_algorithm_finds_nothing_where_there_is_no_closed_form(text):
    k = var("k", "int")
    assert tail_of(lower(parse(text, Scope({"k": k}))), k) is None
