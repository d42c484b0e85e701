"""Tails of a sum of independent quantities Y(i), by Chernoff's method."""

from checkers import by
from checkers.proof.library.shelf import Shelf, axiom

_CONCENTRATION = "Boucheron, Lugosi and Massart, Concentration Inequalities (2013)"
_COMPUTING = "Mitzenmacher and Upfal, Probability and Computing (2005), Chapter 4"

shelf = Shelf(
    "Facts about sums of independent quantities",
    **dict.fromkeys(["i", "m"], "int"),
    **dict.fromkeys(["t", "a", "b", "v", "mu", "delta", "theta", "x"], "real"),
)
shelf.function("Y(i)", random=True)
shelf.function("L(i)")

_S, _INDEPENDENT = "sum(Y(i), i, 1, m)", "independent_terms(Y(i), i, 1, m)"
_POWER = "exp(theta*Y(i))"
_PRODUCT = f"prod({_POWER}, i, 1, m)"


def _each(claim: str) -> str:
    return f"forall({claim}, i, 1, m)"


_tail = shelf.lemma(
    "chernoff-method",
    "Markov's inequality for the exponential of a sum, whose mean is a product",
    f"P(theta*{_S} >= t) <= exp(sum(L(i), i, 1, m) - t)",
    [_INDEPENDENT, _each(f"E({_POWER}) <= exp(L(i))")],
    [
        axiom("independent_product", f"i -> {_POWER}", "1", "m"),
        axiom("prod_order", f"i -> E({_POWER})", "i -> exp(L(i))", "1", "m"),
        axiom("prod_exp", "i -> exp(L(i))", "i -> L(i)", "1", "m"),
        axiom("prod_exp", f"i -> {_POWER}", "i -> theta*Y(i)", "1", "m"),
        axiom("mean_order", f"exp(t)*indicator(theta*{_S} >= t)", _PRODUCT),
        axiom("mean_indicator", f"theta*{_S} >= t"),
    ],
)

_hoeffding_lemma = shelf.lemma(
    "hoeffding-lemma",
    "Hoeffding's lemma",
    f"E({_POWER}) <= exp(theta*E(Y(i)) + theta^2*(b - a)^2/8)",
    ["P(a <= Y(i) <= b) == 1"],
)
_BEST = "4*t/(m*(b - a)^2)"
hoeffding = shelf.fact(
    "hoeffding",
    "Hoeffding's inequality, for independent Y(i)",
    f"P({_S} - E({_S}) >= t) <= exp(-2*t^2/(m*(b - a)^2))",
    ["m >= 1", "a < b", "t >= 0", _each("P(a <= Y(i) <= b) == 1")],
    [
        by.member(_each("P(a <= Y(i) <= b) == 1"), i="i"),
        _hoeffding_lemma.at(theta=_BEST).when("1 <= i <= m"),
        _tail.at(theta=_BEST, L=f"{_BEST}*E(Y(i)) + ({_BEST})^2*(b - a)^2/8", t=f"{_BEST}*(E({_S}) + t)"),
        by.inclusion(f"{_S} - E({_S}) >= t", f"{_BEST}*{_S} >= {_BEST}*(E({_S}) + t)"),
        by.have(f"m*({_BEST})^2*(b - a)^2/8 - {_BEST}*t == -2*t^2/(m*(b - a)^2)"),
    ],
    requires=[_INDEPENDENT],
    source="Hoeffding, Probability inequalities for sums of bounded random variables, JASA 58 (1963), Theorem 2",
)

_CENTRED = "(Y(i) - E(Y(i)))"
_SPREAD = "theta^2/(2*(1 - theta*b/3))"
_parabola = shelf.lemma(
    "exp-below-parabola",
    "Up to theta*b, exp lies below a parabola",
    f"exp(theta*x) <= 1 + theta*x + {_SPREAD}*x^2",
    ["x <= b", "b >= 0", "theta >= 0", "theta*b < 3"],
    [by.have("exp(theta*x) <= 1 + theta*x + (theta*x)^2/(2*(1 - theta*x/3))")],
)
_bernstein_lemma = shelf.lemma(
    "bernstein-lemma",
    "The moment generating function of a bounded quantity, by its variance",
    f"E({_POWER}) <= exp(theta*E(Y(i)) + {_SPREAD}*E({_CENTRED}^2))",
    [f"P(abs({_CENTRED}) <= b) == 1", "b >= 0", "theta >= 0", "theta*b < 3"],
    [
        _parabola.at(x=_CENTRED).when(),
        by.termwise(f"E({_POWER}) <= E(exp(theta*E(Y(i)))*(1 + theta*{_CENTRED} + {_SPREAD}*{_CENTRED}^2))"),
    ],
)
_RATE = "t/(v + b*t/3)"
_WEIGHT = _SPREAD.replace("theta", f"({_RATE})")
_VARIANCES = f"sum(E({_CENTRED}^2), i, 1, m)"
bernstein = shelf.fact(
    "bernstein",
    "Bernstein's inequality, for independent Y(i)",
    f"P({_S} - E({_S}) >= t) <= exp(-t^2/(2*(v + b*t/3)))",
    [
        "m >= 1",
        "b >= 0",
        "v > 0",
        "t >= 0",
        _each("P(abs(Y(i) - E(Y(i))) <= b) == 1"),
        "sum(E((Y(i) - E(Y(i)))^2), i, 1, m) <= v",
    ],
    [
        by.member(_each("P(abs(Y(i) - E(Y(i))) <= b) == 1"), i="i"),
        _bernstein_lemma.at(theta=_RATE).when("1 <= i <= m"),
        _tail.at(theta=_RATE, L=f"{_RATE}*E(Y(i)) + {_WEIGHT}*E({_CENTRED}^2)", t=f"{_RATE}*(E({_S}) + t)"),
        by.inclusion(f"{_S} - E({_S}) >= t", f"{_RATE}*{_S} >= {_RATE}*(E({_S}) + t)"),
        by.have(f"{_WEIGHT} >= 0 and {_WEIGHT}*v - {_RATE}*t == -t^2/(2*(v + b*t/3))"),
        by.have(f"{_WEIGHT}*{_VARIANCES} <= {_WEIGHT}*v"),
    ],
    requires=[_INDEPENDENT],
    source=f"{_CONCENTRATION}, Chapter 2",
)

_UNIT = "P(0 <= Y(i) <= 1) == 1"
_UNIT_TERMS = ["m >= 0", _each(_UNIT), f"E({_S}) == mu"]
_unit_lemma = shelf.lemma(
    "unit-mgf",
    "The moment generating function of a quantity between 0 and 1",
    f"E({_POWER}) <= exp((exp(theta) - 1)*E(Y(i)))",
    [_UNIT],
)
_unit_tail = shelf.lemma(
    "unit-tail",
    "Chernoff's method for terms between 0 and 1",
    f"P(theta*{_S} >= t) <= exp((exp(theta) - 1)*mu - t) and mu >= 0",
    [*_UNIT_TERMS, _INDEPENDENT],
    [
        by.member(_each(_UNIT), i="i"),
        _unit_lemma.when("1 <= i <= m"),
        _tail.at(L="(exp(theta) - 1)*E(Y(i))"),
        by.have(f"P({_S} >= 0) == 1"),
        axiom("mean_order", "0", _S),
    ],
)
chernoff_upper = shelf.fact(
    "chernoff-upper",
    "The multiplicative Chernoff bound above the mean, for independent Y(i)",
    f"P({_S} >= (1 + delta)*mu) <= exp(mu*(delta - (1 + delta)*log(1 + delta)))",
    [*_UNIT_TERMS, "delta >= 0"],
    [
        _unit_tail.at(theta="log(1 + delta)", t="log(1 + delta)*(1 + delta)*mu"),
        by.inclusion(f"{_S} >= (1 + delta)*mu", f"log(1 + delta)*{_S} >= log(1 + delta)*(1 + delta)*mu"),
    ],
    requires=[_INDEPENDENT],
    source=_COMPUTING,
)
chernoff_lower = shelf.fact(
    "chernoff-lower",
    "The multiplicative Chernoff bound below the mean, for independent Y(i)",
    f"P({_S} <= (1 - delta)*mu) <= exp(-mu*delta^2/2)",
    [*_UNIT_TERMS, "0 <= delta <= 1"],
    [
        _unit_tail.at(theta="-delta", t="-delta*(1 - delta)*mu"),
        by.inclusion(f"{_S} <= (1 - delta)*mu", f"-delta*{_S} >= -delta*(1 - delta)*mu"),
        by.have("exp(-delta) <= 1 - delta + delta^2/2"),
        by.have("(exp(-delta) - 1)*mu + delta*(1 - delta)*mu <= -mu*delta^2/2"),
    ],
    requires=[_INDEPENDENT],
    source=_COMPUTING,
)
