"""Facts about random quantities. `Y` is any random quantity, and `Y(i)` any family of them."""

from checkers.proof.proof import Proof

_single = Proof("Facts about one random quantity")
_single.section("Textbook facts")
_single.variables(t="real", theta="real")
_single.function("Y", random=True)

markov = _single.cite(
    "markov",
    "t*P(Y >= t) <= E(Y)",
    given=["P(Y >= 0) == 1", "t >= 0"],
    title="Markov's inequality",
    source="Boucheron, Lugosi and Massart, Concentration Inequalities (2013), Section 2.1",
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
_family.variables(i="int", m="int", t="real", a="real", b="real")
_family.function("Y(i)", random=True)
_SUM = "sum(Y(i), i, 1, m)"

hoeffding = _family.cite(
    "hoeffding",
    f"P({_SUM} - E({_SUM}) >= t) <= exp(-2*t^2/(m*(b - a)^2))",
    given=["m >= 1", "a < b", "t >= 0", "forall(P(a <= Y(i) <= b) == 1, i, 1, m)"],
    independent=_SUM,
    title="Hoeffding's inequality, for independent Y(i)",
    source="Hoeffding, Probability inequalities for sums of bounded random variables, JASA 58 (1963), Theorem 2",
)
sign_sum_law = _family.cite(
    "sign-sum-law",
    f"P({_SUM} >= t) == sum(binomial(m, c), c, ceil((m + t)/2), m)/2^m",
    given=["m >= 0", "forall(P(Y(i) == 1 or Y(i) == -1) == 1 and E(Y(i)) == 0, i, 1, m)"],
    independent=_SUM,
    title="The number of plus signs among independent fair signs Y(i) is binomial",
    source="Feller, An Introduction to Probability Theory and Its Applications, Volume I, Section III.2",
)
