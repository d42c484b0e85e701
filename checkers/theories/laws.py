"""The normal, exponential, Laplace and geometric laws, and subgaussian quantities.

normal(X, mean, variance), exponential(X, rate), laplace(X, mean, scale) and geometric(X, p), which counts the trials up
to the first success. Each is false if a parameter is random or out of range. A normal variance may be 0.
"""

from checkers.kernel.certificate import Lemma, require
from checkers.kernel.lemmas import built, checker, instance
from checkers.kernel.signature import Meanings
from checkers.language.operators import AXIOMS
from checkers.language.terms import Term, call, conj, fresh, implies, le, lt
from checkers.theories.definitions import law_of
from checkers.theories.probability import over_outcomes

over_outcomes("normal", "number number number -> claim", latex=r"#1 \sim \mathcal{N}(#2, #3)")
over_outcomes("laplace", "number number number -> claim", latex=r"#1 \sim \mathrm{Laplace}(#2, #3)")
over_outcomes("exponential", "number number -> claim", latex=r"#1 \sim \mathrm{Exp}(#2)")
over_outcomes("geometric", "number number -> claim", latex=r"#1 \sim \mathrm{Geom}(#2)")
over_outcomes("subgaussian", "number number -> claim", latex=r"#1\text{ is }#2\text{-subgaussian}")


def _mean(quantity: str, value: str) -> str:
    return f"integrable({quantity}) and E({quantity}) == {value}"


_NORMAL, _LAPLACE = "normal(X, a, b)", "laplace(X, a, b)"
_EXPONENTIAL, _GEOMETRIC = "exponential(X, r)", "geometric(X, p)"
_LIGHT = "integrable(exp(t*(X - E(X)))) and E(exp(t*(X - E(X)))) <= exp(t^2*s^2/2)"
AXIOMS.update(
    {
        "subgaussian_mgf X s t": f"subgaussian(X, s) implies integrable(X) and {_LIGHT}",
        "subgaussian_variance X s": "subgaussian(X, s) implies integrable(X^2) and Var(X) <= s^2",
        "normal_moments X a b n": f"{_NORMAL} and n >= 0 implies b >= 0 and integrable(X^(n + 1)) and "
        "E(X^(n + 1)) == a*E(X^n) + n*b*E(X^(n - 1))",
        "normal_mgf X a b s t": f"{_NORMAL} and 2*s*b < 1 implies "
        + _mean("exp(s*X^2 + t*X)", "exp((a*t + s*a^2 + b*t^2/2)/(1 - 2*s*b))/sqrt(1 - 2*s*b)"),
        "normal_deviation X a b": f"{_NORMAL} implies E(abs(X - a)) == sqrt(2*b/pi)",
        "normal_tail X a b t": f"{_NORMAL} and b > 0 implies P(X != t) == 1 and "
        "P(X > t) == normal_cdf((a - t)/sqrt(b))",
        "normal_affine X a b c d p q": f"{_NORMAL} and p == c*a + d and q == c^2*b implies normal(c*X + d, p, q)",
        "normal_pair X Y a b c d": f"{_NORMAL} and normal(Y, c, d) and independent(X, Y) implies "
        "normal(X + Y, a + c, b + d)",
        "normal_terms X(k) f(k) g(k) a b": "independent_terms(X(k), k, a, b) and "
        "forall(normal(X(k), f(k), g(k)), k, a, b) implies "
        "normal(sum(X(k), k, a, b), sum(f(k), k, a, b), sum(g(k), k, a, b))",
        "exponential_moments X r n": f"{_EXPONENTIAL} and n >= 0 implies r > 0 and {_mean('X^n', 'factorial(n)/r^n')}",
        "exponential_mgf X r t": f"{_EXPONENTIAL} and t < r implies {_mean('exp(t*X)', 'r/(r - t)')}",
        "exponential_tail X r t": f"{_EXPONENTIAL} implies P(X != t) == 1 and P(X > t) == exp(-r*max(t, 0))",
        "laplace_moments X a b n": f"{_LAPLACE} and n >= 0 implies b > 0 and "
        + _mean("(X - a)^n", "factorial(n)*b^n*(1 + (-1)^n)/2"),
        "laplace_deviation X a b": f"{_LAPLACE} implies exponential(abs(X - a), 1/b)",
        "laplace_mgf X a b t": f"{_LAPLACE} and abs(t)*b < 1 implies {_mean('exp(t*X)', 'exp(a*t)/(1 - b^2*t^2)')}",
        "laplace_tail X a b t": f"{_LAPLACE} implies P(X != t) == 1 and "
        "P(X > t) == ite(t >= a, exp((a - t)/b)/2, 1 - exp((t - a)/b)/2)",
        "geometric_moments X p": f"{_GEOMETRIC} implies 0 < p <= 1 and P(X >= 1 and floor(X) == X) == 1 and "
        f"{_mean('X', '1/p')} and {_mean('X^2', '(2 - p)/p^2')}",
        "geometric_mgf X p t": f"{_GEOMETRIC} and (1 - p)*exp(t) < 1 implies "
        + _mean("exp(t*X)", "p*exp(t)/(1 - (1 - p)*exp(t))"),
        "geometric_tail X p t": f"{_GEOMETRIC} implies P(X > t) == (1 - p)^max(floor(t), 0)",
    }
)


@built
def subgaussian_by_mgf(x: Term, sigma: Term) -> Term:
    """A quantity is subgaussian if it has a finite mean, and the bound on its moment generating function at each t."""
    t = fresh("t", "real", [x, sigma])
    bounded = instance(Lemma("subgaussian_mgf", (x, sigma, t))).args[1]
    return implies(call("forall/2", bounded, t), call("subgaussian", x, sigma))


@checker
def law_of_entry(meanings: Meanings, entry: Term) -> Term:
    """A fixed entry of a normal, Laplace, exponential or geometric source has that law, where that exists."""
    law = law_of(entry, meanings)
    require(law in ("normal", "laplace", "exponential", "geometric"), "not an entry with such a law")
    require(not any(arg.random for arg in entry.args), "not a fixed entry")
    x = meanings.body(entry)
    in_range = conj(lt(0, x), *[le(x, 1)] * (law == "geometric"))
    return implies(in_range, call(law, entry, *[0] * (law in ("normal", "laplace")), x))
