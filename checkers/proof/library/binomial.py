"""The law of the number of successes among independent trials Y(i), by induction on the trials."""

from checkers import by
from checkers.proof.library.shelf import Shelf, axiom

_FELLER = "Feller, An Introduction to Probability Theory and Its Applications, Volume I"

shelf = Shelf("Facts about independent trials", **dict.fromkeys(["i", "j", "k", "m", "n"], "int"), t="real", p="real")
shelf.function("Y(i)", random=True)
shelf.function("F(t)")

_INDEPENDENT = "independent_terms(Y(i), i, 1, m)"
_EACH = "forall(P(Y(i) == 0 or Y(i) == 1) == 1 and E(Y(i)) == p, i, 1, m)"
_TRIALS = ["m >= 0", "0 <= p <= 1", _EACH]


def _successes(trials: str) -> str:
    return f"sum(Y(i), i, 1, {trials})"


def _term(trials: str, count: str) -> str:
    return f"binomial({trials}, {count})*p^({count})*(1 - p)^({trials} - ({count}))"


def _mass(trials: str, count: str) -> str:
    return f"ite(0 <= {count} <= {trials}, {_term(trials, count)}, 0)"


_S, _SO_FAR, _BEFORE = _successes("m"), _successes("k"), _successes("k - 1")
_MASS = "binomial(m, c)*p^c*(1 - p)^(m - c)"

_pascal = shelf.lemma(
    "pascal",
    "Pascal's rule, for the binomial masses",
    f"{_mass('k', 'j')} == (1 - p)*{_mass('k - 1', 'j')} + p*{_mass('k - 1', 'j - 1')}",
    ["k >= 1"],
    [
        by.have("binomial(k, j) == binomial(k - 1, j) + binomial(k - 1, j - 1)"),
        *(axiom("binomial_outside", "k - 1", count).when() for count in ("j", "j - 1")),
        axiom("pow_next", "p", "j - 1").when(),
        axiom("pow_next", "1 - p", "k - 1 - j").when(),
    ],
)
_FAILS, _SUCCEEDS = f"indicator({_BEFORE} == j)", f"indicator({_BEFORE} == j - 1)"
_one_more = shelf.lemma(
    "last-trial",
    "The last trial fails or succeeds, whatever came before",
    f"P({_SO_FAR} == j) == (1 - p)*P({_BEFORE} == j) + p*P({_BEFORE} == j - 1)",
    ["1 <= k <= m", _EACH, _INDEPENDENT],
    [
        by.member(_EACH, i="k"),
        by.last_term(_SO_FAR),
        by.certain("Y(k) == 0 or Y(k) == 1"),
        axiom("mean_equal", f"indicator({_SO_FAR} == j)", f"(1 - Y(k))*{_FAILS} + Y(k)*{_SUCCEEDS}"),
        *(axiom("independent_factors", "Y(k)", flag) for flag in (_FAILS, _SUCCEEDS)),
        *(axiom("mean_indicator", event) for event in (f"{_SO_FAR} == j", f"{_BEFORE} == j", f"{_BEFORE} == j - 1")),
    ],
)
_EARLIER = f"forall(P({_BEFORE} == j) == {_mass('k - 1', 'j')}, j)"
_masses = shelf.lemma(
    "binomial-masses",
    "The probability of each number of successes",
    f"forall(P({_SO_FAR} == j) == {_mass('k', 'j')}, j)",
    ["0 <= k <= m", _EACH, _INDEPENDENT],
    [
        _one_more.when("k >= 1"),
        _pascal.when("k >= 1"),
        *(by.member(_EARLIER, j=count) for count in ("j", "j - 1")),
        axiom("mean_equal", f"indicator({_SO_FAR} == j)", "indicator(j == 0)").when("k == 0"),
        axiom("mean_indicator", f"{_SO_FAR} == j"),
        by.have("binomial(k, j) == 1 and p^j == 1 and (1 - p)^(k - j) == 1").when("k == 0 and j == 0"),
        by.have(f"{_term('k', 'j')} == 1").when("k == 0 and j == 0"),
    ],
    induction=("k", "0"),
)
_count = shelf.lemma(
    "successes-are-a-count",
    "The number of successes is an integer, and at most the number of trials",
    f"floor({_SO_FAR}) == {_SO_FAR} and 0 <= {_SO_FAR} <= k",
    ["0 <= k <= m", _EACH],
    [
        by.member(_EACH, i="k"),
        by.last_term(_SO_FAR),
        by.certain("Y(k) == 0 or Y(k) == 1").when(),
        axiom("integer_sum", _BEFORE, "Y(k)").when(),
    ],
    induction=("k", "0"),
)
_picked = shelf.lemma(
    "one-term",
    "A sum with at most one term that is not 0",
    "sum(F(c)*indicator(j == c), c, k, n) == ite(k <= j <= n, F(j), 0)",
)
_WITHIN = f"ite(k <= {_S} <= n, F({_S}), 0)"
_ALL_MASSES = f"forall(P({_S} == j) == {_mass('m', 'j')}, j)"
_weighted = shelf.lemma(
    "binomial-mean",
    "The mean of a function of the number of successes, over a range of that number",
    f"E({_WITHIN}) == sum(F(c)*{_mass('m', 'c')}, c, k, n)",
    ["m >= 0", _EACH, _INDEPENDENT],
    [
        _count.at(k="m"),
        _picked.at(j=_S),
        axiom("mean_equal", _WITHIN, f"sum(F(c)*indicator({_S} == c), c, k, n)"),
        axiom("mean_sum", f"j -> F(j)*indicator({_S} == j)", "k", "n"),
        _masses.at(k="m"),
        by.member(_ALL_MASSES, j="j"),
        axiom("mean_indicator", f"{_S} == j"),
        by.termwise(f"sum(F(j)*E(indicator({_S} == j)), j, k, n) == sum(F(j)*{_mass('m', 'j')}, j, k, n)"),
    ],
)

binomial_expectation = shelf.fact(
    "binomial-expectation",
    "The mean of a function of the number of successes among independent trials Y(i)",
    f"E(F({_S})) == sum({_MASS}*F(c), c, 0, m)",
    _TRIALS,
    [
        _count.at(k="m"),
        _weighted.at(k=0, n="m"),
        axiom("mean_equal", f"F({_S})", f"ite(0 <= {_S} <= m, F({_S}), 0)"),
        by.termwise(f"sum(F(c)*{_mass('m', 'c')}, c, 0, m) == sum({_MASS}*F(c), c, 0, m)"),
    ],
    requires=[_INDEPENDENT],
    source=f"{_FELLER}, Chapters VI and IX",
)
_MOST = "min(m, floor(t))"
binomial_law = shelf.fact(
    "binomial-law",
    "The number of successes among independent trials Y(i) is binomial",
    f"P({_S} <= t) == sum({_MASS}, c, 0, {_MOST})",
    _TRIALS,
    [
        _count.at(k="m"),
        _weighted.at(k=0, n=_MOST, F=1),
        axiom("mean_indicator", f"0 <= {_S} <= {_MOST}"),
        by.equivalent(f"{_S} <= t", f"0 <= {_S} <= {_MOST}"),
        by.termwise(f"sum({_mass('m', 'c')}, c, 0, {_MOST}) == sum({_MASS}, c, 0, {_MOST})"),
    ],
    requires=[_INDEPENDENT],
    source=f"{_FELLER}, Chapter VI",
)

_SIGNS = "forall(P(Y(i) == 1 or Y(i) == -1) == 1 and E(Y(i)) == 0, i, 1, m)"
_PLUS, _LEAST = "(1 + Y(i))/2", "ceil((m + t)/2)"
_PLUSES = f"sum({_PLUS}, i, 1, m)"
_FAIR = "ite(0 <= {0} <= m, binomial(m, {0})*(1/2)^{0}*(1/2)^(m - {0}), 0)"
_fair = shelf.lemma(
    "fair-masses",
    "The masses of the fair binomial law",
    f"{_FAIR.format('j')} == binomial(m, j)/2^m",
    ["m >= 0"],
    [by.have("(1/2)^j*(1/2)^(m - j) == 1/2^m"), axiom("binomial_outside", "m", "j").when()],
)
sign_sum_law = shelf.fact(
    "sign-sum-law",
    "The number of plus signs among independent fair signs Y(i) is binomial",
    f"P({_S} >= t) == sum(binomial(m, c), c, {_LEAST}, m)/2^m",
    ["m >= 0", _SIGNS],
    [
        by.member(_SIGNS, i="i"),
        by.have(f"forall(P({_PLUS} == 0 or {_PLUS} == 1) == 1 and E({_PLUS}) == 1/2, i, 1, m)"),
        _count.at(Y=_PLUS, k="m", p="1/2"),
        _weighted.at(Y=_PLUS, p="1/2", k=_LEAST, n="m", F=1),
        axiom("mean_indicator", f"{_LEAST} <= {_PLUSES} <= m"),
        by.equivalent(f"{_S} >= t", f"{_LEAST} <= {_PLUSES} <= m"),
        _fair,
        by.termwise(f"sum({_FAIR.format('j')}, j, {_LEAST}, m) == sum(binomial(m, j)/2^m, j, {_LEAST}, m)"),
    ],
    requires=[_INDEPENDENT],
    source=f"{_FELLER}, Section III.2",
)
