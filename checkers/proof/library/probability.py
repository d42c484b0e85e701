"""Facts about random quantities. `Y` is any random quantity, and `Y(i)` any family of them."""

from checkers.proof.proof import Proof

_CONCENTRATION = "Boucheron, Lugosi and Massart, Concentration Inequalities (2013)"
_COMPUTING = "Mitzenmacher and Upfal, Probability and Computing (2005), Chapter 4"
_FELLER = "Feller, An Introduction to Probability Theory and Its Applications, Volume I"

_single = Proof("Facts about one random quantity")
_single.section("Textbook facts")
_single.variables(t="real", theta="real")
_single.function("Y", random=True)

markov = _single.cite(
    "markov",
    "t*P(Y >= t) <= E(Y)",
    given=["P(Y >= 0) == 1", "t >= 0"],
    title="Markov's inequality",
    source=f"{_CONCENTRATION}, Section 2.1",
)
chebyshev = _single.cite(
    "chebyshev",
    "P(abs(Y - E(Y)) >= t) <= E((Y - E(Y))^2)/t^2",
    given=["t > 0"],
    title="Chebyshev's inequality",
    source=f"{_CONCENTRATION}, Section 2.1",
)
chernoff = _single.cite(
    "chernoff",
    "P(Y >= t) <= exp(-theta*t)*E(exp(theta*Y))",
    given=["theta >= 0"],
    title="Chernoff's bound",
    source=f"{_CONCENTRATION}, Section 2.2",
)
paley_zygmund = _single.cite(
    "paley-zygmund",
    "P(Y > theta*E(Y))*E(Y^2) >= (1 - theta)^2*E(Y)^2",
    given=["P(Y >= 0) == 1", "0 <= theta <= 1"],
    title="The Paley-Zygmund inequality",
    source="Paley and Zygmund, On some series of functions (3), Proc. Cambridge Philos. Soc. 28 (1932)",
)

_family = Proof("Facts about sums of independent quantities")
_family.section("Textbook facts")
_family.variables(i="int", m="int", t="real", a="real", b="real", v="real", p="real", mu="real", delta="real")
_family.function("Y(i)", random=True)
_family.function("F(t)")
_SUM = "sum(Y(i), i, 1, m)"
_UNIT_TERMS = ["m >= 0", "forall(P(0 <= Y(i) <= 1) == 1, i, 1, m)", f"E({_SUM}) == mu"]
_TRIALS = ["m >= 0", "0 <= p <= 1", "forall(P(Y(i) == 0 or Y(i) == 1) == 1 and E(Y(i)) == p, i, 1, m)"]
_MASS = "binomial(m, c)*p^c*(1 - p)^(m - c)"

hoeffding = _family.cite(
    "hoeffding",
    f"P({_SUM} - E({_SUM}) >= t) <= exp(-2*t^2/(m*(b - a)^2))",
    given=["m >= 1", "a < b", "t >= 0", "forall(P(a <= Y(i) <= b) == 1, i, 1, m)"],
    independent=_SUM,
    title="Hoeffding's inequality, for independent Y(i)",
    source="Hoeffding, Probability inequalities for sums of bounded random variables, JASA 58 (1963), Theorem 2",
)
bernstein = _family.cite(
    "bernstein",
    f"P({_SUM} - E({_SUM}) >= t) <= exp(-t^2/(2*(v + b*t/3)))",
    given=[
        *("m >= 1", "b >= 0", "v > 0", "t >= 0"),
        "forall(P(abs(Y(i) - E(Y(i))) <= b) == 1, i, 1, m)",
        "sum(E((Y(i) - E(Y(i)))^2), i, 1, m) <= v",
    ],
    independent=_SUM,
    title="Bernstein's inequality, for independent Y(i)",
    source=f"{_CONCENTRATION}, Chapter 2",
)
chernoff_upper = _family.cite(
    "chernoff-upper",
    f"P({_SUM} >= (1 + delta)*mu) <= exp(mu*(delta - (1 + delta)*log(1 + delta)))",
    given=[*_UNIT_TERMS, "delta >= 0"],
    independent=_SUM,
    title="The multiplicative Chernoff bound above the mean, for independent Y(i)",
    source=_COMPUTING,
)
chernoff_lower = _family.cite(
    "chernoff-lower",
    f"P({_SUM} <= (1 - delta)*mu) <= exp(-mu*delta^2/2)",
    given=[*_UNIT_TERMS, "0 <= delta <= 1"],
    independent=_SUM,
    title="The multiplicative Chernoff bound below the mean, for independent Y(i)",
    source=_COMPUTING,
)
sign_sum_law = _family.cite(
    "sign-sum-law",
    f"P({_SUM} >= t) == sum(binomial(m, c), c, ceil((m + t)/2), m)/2^m",
    given=["m >= 0", "forall(P(Y(i) == 1 or Y(i) == -1) == 1 and E(Y(i)) == 0, i, 1, m)"],
    independent=_SUM,
    title="The number of plus signs among independent fair signs Y(i) is binomial",
    source=f"{_FELLER}, Section III.2",
)
binomial_law = _family.cite(
    "binomial-law",
    f"P({_SUM} <= t) == sum({_MASS}, c, 0, min(m, floor(t)))",
    given=_TRIALS,
    independent=_SUM,
    title="The number of successes among independent trials Y(i) is binomial",
    source=f"{_FELLER}, Chapter VI",
)
binomial_expectation = _family.cite(
    "binomial-expectation",
    f"E(F({_SUM})) == sum({_MASS}*F(c), c, 0, m)",
    given=_TRIALS,
    independent=_SUM,
    title="The mean of a function of the number of successes among independent trials Y(i)",
    source=f"{_FELLER}, Chapters VI and IX",
)
