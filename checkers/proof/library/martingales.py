"""Sums of martingale differences Y(i). The quantity F(i) holds all that is known at time i."""

from checkers import by
from checkers.proof.library.shelf import Shelf, axiom

shelf = Shelf(
    "Facts about martingales",
    **dict.fromkeys(["i", "k", "m"], "int"),
    **dict.fromkeys(["t", "v", "theta", "x", "b"], "real"),
)
shelf.function("Y(i)", random=True)
shelf.function("F(i)", random=True)
shelf.function("c(i)")

_ADAPTED = "forall(known(Y(i), F(i)) and known(F(i - 1), F(i)), i, 1, m)"
_FAIR = "forall(P(conditional(Y(i), F(i - 1)) == 0) == 1, i, 1, m)"
_SMALL = "forall(c(i) > 0 and P(abs(Y(i)) <= c(i)) == 1, i, 1, m)"
_S, _SO_FAR, _BEFORE = (f"sum(Y(i), i, 1, {end})" for end in ("m", "k", "k - 1"))
_PAST, _LAST = f"exp(theta*{_BEFORE})", "exp(theta*Y(k))"
_GROWTH = "exp(theta^2*c(k)^2/2)"

_adapted = shelf.lemma(
    "sums-are-known",
    "The sum so far is known",
    f"known({_SO_FAR}, F(k))",
    ["0 <= k <= m", _ADAPTED],
    [
        by.member(_ADAPTED, i="k"),
        by.last_term(_SO_FAR),
        axiom("known_equal", _SO_FAR, "0", "F(k)").when("k == 0"),
        axiom("known_equal", _SO_FAR, f"{_BEFORE} + Y(k)", "F(k)").when("k >= 1"),
    ],
    induction=("k", "0"),
)
_chord = shelf.lemma(
    "symmetric-chord",
    "On [-b, b], exp lies below a line whose value at 0 is small",
    "exp(theta*x) <= exp(theta^2*b^2/2) + x*sinh(theta*b)/b",
    ["b > 0", "abs(x) <= b"],
    [by.have("exp(theta*x) <= cosh(theta*b) + x*sinh(theta*b)/b"), by.have("cosh(theta*b) <= exp(theta^2*b^2/2)")],
)
_one_step = shelf.lemma(
    "conditional-mgf",
    "Given the past, a difference has a small moment generating function",
    f"conditional({_LAST}, F(k - 1)) <= {_GROWTH}",
    ["1 <= k <= m", _FAIR, _SMALL],
    [
        by.member(_FAIR, i="k"),
        by.member(_SMALL, i="k"),
        by.certain("conditional(Y(k), F(k - 1)) == 0"),
        by.certain("abs(Y(k)) <= c(k)"),
        _chord.at(x="Y(k)", b="c(k)"),
        axiom("conditional_order", _LAST, f"{_GROWTH} + Y(k)*sinh(theta*c(k))/c(k)", "F(k - 1)"),
    ],
)
_scaled = shelf.lemma("exp-scaled", "Exponents add", "exp(b)*x <= exp(t)", ["x <= exp(v)", "t == b + v"])
_SPREAD = "theta^2*sum(c(i)^2, i, 1, {})/2"
_mgf = shelf.lemma(
    "martingale-mgf",
    "The moment generating function of the sum, by the tower rule",
    f"E(exp(theta*{_SO_FAR})) <= exp({_SPREAD.format('k')})",
    ["0 <= k <= m", _ADAPTED, _FAIR, _SMALL],
    [
        *(by.last_term(total) for total in (_SO_FAR, "sum(c(i)^2, i, 1, k)")),
        axiom("mean_equal", f"exp(theta*{_SO_FAR})", "1").when("k == 0"),
        by.have(f"exp({_SPREAD.format('k')}) == 1").when("k == 0"),
        *(
            premise.when("k >= 1")
            for premise in (
                _adapted.at(k="k - 1"),
                _one_step,
                axiom("known_out", _PAST, _LAST, "F(k - 1)"),
                axiom("tower", f"{_PAST}*{_LAST}", "F(k - 1)"),
                axiom("mean_order", f"conditional({_PAST}*{_LAST}, F(k - 1))", f"{_GROWTH}*{_PAST}"),
                axiom("mean_equal", f"exp(theta*{_SO_FAR})", f"{_PAST}*{_LAST}"),
                _scaled.at(x=f"E({_PAST})", b="theta^2*c(k)^2/2", v=_SPREAD.format("k - 1"), t=_SPREAD.format("k")),
            )
        ),
    ],
    induction=("k", "0"),
)
azuma = shelf.fact(
    "azuma",
    "The Azuma-Hoeffding inequality, for martingale differences Y(i) on the filtration F(i)",
    f"P({_S} >= t) <= exp(-t^2/(2*v))",
    ["m >= 0", "t >= 0", "v > 0", "sum(c(i)^2, i, 1, m) <= v", _ADAPTED, _FAIR, _SMALL],
    [
        _mgf.at(k="m", theta="t/v"),
        axiom("mean_order", f"exp(t^2/v)*indicator({_S} >= t)", f"exp(t/v*{_S})"),
        axiom("mean_indicator", f"{_S} >= t"),
        by.have("(t/v)^2*sum(c(i)^2, i, 1, m)/2 - t^2/v <= -t^2/(2*v)"),
    ],
    source="Azuma, Weighted sums of certain dependent random variables, Tohoku Math. J. 19 (1967)",
)
