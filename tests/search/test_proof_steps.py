"""The kinds of step that real proofs are made of. Each is proved, and the kernel agrees; a false twin is not."""

import pytest

from checkers.kernel.rules import check
from checkers.search import strategy
from checkers.search.budget import Budget
from tests.search.claims import AMPLE, goal

# The claim with {} for a constant, a value that makes it true, and one that makes it false.
TWINS = {
    "bound in place": ("t > 0; 0 < d < 1; s >= {}*log(1/d)/t^2; sqrt(2*log(1/d)/s) <= t", "2", "1.9"),
    "linking variables": ("p > 0; q > 0; p <= q*exp(s); q <= r*exp(t); log(p/r) <= s + t + {}", "0", "-0.01"),
    "shares": ("t > 0; a > 0; b > 0; x >= 4*a/t^2; y >= {}*b^3/t^3; sqrt(a/x) + b/y^(1/3) <= t", "8", "7"),
    "named part": ("x > 1; y > 0; 1 - exp(-y*log(x)/(1 + y)) <= {}*y*log(x)/(1 + y)", "1", "0.99"),
    "floors": ("1 <= m; {}*m <= n; floor(log2(m)) + 2 <= floor(log2(n))", "4", "3"),
    "idle hypothesis": ("a > 2; z == w + log(a - 2); w >= 0; exp(z) == (a - {})*exp(w)", "2", "1"),
    "open end": ("x > 0; sin(2*x) < {}*x", "2", "1.99"),
    "empty sum": ("n >= 1; sum(1/k, k, 1, n - 1) <= {} + log(n)", "1", "0.5"),
    "exponent": ("n >= 1; p >= 0; sum(k^p, k, 1, n) >= n^(p + 1)/(p + {})", "1", "0.99"),
    "telescoping": ("2 <= m <= n; prod(1 - 2/(n - k + 1), k, 1, n - m) == m*(m - {})/(n*(n - 1))", "1", "0"),
    "product by sum": ("n >= 1; prod(1 + k/n^2, k, 1, n) <= {}", "e", "1.9"),
    "part of a row": ("0 <= m <= n; 0 <= p <= 1; sum(binomial(n, k)*p^k*(1 - p)^(n - k), k, m, n) <= {}", "1", "0.99"),
    "shifted row": ("n >= 0; sum(binomial(n, k - 1), k, 1, n + 1) == {}^n", "2", "3"),
    "middle binomial": ("n >= 1; binomial(n, floor(n/2)) >= {}*2^n/(n + 1)", "1", "1.01"),
    "factorial and power": ("m >= 0; y >= 0; y^m/factorial(m) <= {}*exp(y)", "1", "0.99"),
    "squares": ("(a^2 + b^2 + d^2 + f^2)*(x^2 + y^2 + z^2 + w^2) >= {}*(a*x + b*y + d*z + f*w)^2", "1", "1.001"),
    "weighted squares": (
        "a >= 0; b >= 0; d >= 0; f >= 0; (a + b + d + f)^3 >= {}*(a*b*(d + f) + d*f*(a + b))",
        "16",
        "16.1",
    ),
}


@pytest.mark.parametrize("kind", TWINS)
def test_a_true_step_is_proved(kind):
    text, true, _ = TWINS[kind]
    task = goal(text.format(true))
    certificate = strategy.prove(task, Budget.of(AMPLE, 5000))
    assert certificate is not None
    assert check(task, certificate).rules


@pytest.mark.parametrize("kind", TWINS)
def test_its_false_twin_is_not(kind):
    text, _, false = TWINS[kind]
    assert strategy.prove(goal(text.format(false)), Budget.of(AMPLE, 100)) is None
