"""Facts about the standard normal law, whose distribution function is written as a series."""

from checkers.proof.library.shelf import Shelf


def normal_cdf(x: str, terms: str = "oo") -> str:
    """The text of Taylor's series for Phi(x), up to the index `terms`; x must not use c."""
    return f"1/2 + sum((-1)^c*({x})^(2*c + 1)/(2^c*factorial(c)*(2*c + 1)), c, 0, {terms})/sqrt(2*pi)"


_normal = Shelf("Facts about the normal law")
_normal.variables("i, m, K: int", "x, a, mu, sigma, rho: real")
_normal.function("Phi(x)")
_normal.function("Y(i)", random=True)
_SUM = "sum(Y(i), i, 1, m)"
_IS_PHI = f"Phi(x) == {normal_cdf('x')}"
_REMAINDER = "abs(a)^(2*K + 3)/(2^(K + 1)*factorial(K + 1))"

berry_esseen = _normal.cite(
    "berry-esseen",
    f"abs(P({_SUM} <= m*mu + x*sigma*sqrt(m)) - Phi(x)) <= 0.4748*rho/(sigma^3*sqrt(m))",
    given=[
        *("m >= 1", "sigma > 0", _IS_PHI),
        *("E(Y(1)) == mu", "E(Y(1)^2) == mu^2 + sigma^2", "E(abs(Y(1) - mu)^3) <= rho"),
    ],
    independent=_SUM,
    title="The Berry-Esseen theorem, for independent Y(i) of one law",
    source="Shevtsova, On the absolute constants in the Berry-Esseen type inequalities for identically "
    "distributed summands (2011)",
    requires=["forall(same_law(Y(1), Y(i)), i, 1, m)"],
)
normal_bounds = _normal.cite(
    "normal-bounds",
    f"0 <= Phi(x) <= 1 and (a <= x implies Phi(x) >= {normal_cdf('a', 'K')} - {_REMAINDER})"
    f" and (x <= a implies Phi(x) <= {normal_cdf('a', 'K')} + {_REMAINDER})",
    given=["K >= 0", _IS_PHI],
    title="The normal distribution function increases, and is near its Taylor polynomials",
    source="Abramowitz and Stegun, Handbook of Mathematical Functions, Section 26.2, with Taylor's remainder for exp",
)
