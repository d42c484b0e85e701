"""Probabilities and expectations under any law.

E is read as a linear map on all random quantities that extends the usual one, so that it needs no condition to be
linear. Every other axiom about it asks for `integrable`. `average(X, r)` is read in the same way.
"""

from functools import partial, reduce

from checkers.kernel.certificate import require
from checkers.kernel.lemmas import ALMOST_SURE, built
from checkers.language.operators import AXIOMS, form
from checkers.language.terms import Term, call, conj, eq, implies, in_range, times

over_outcomes = partial(form, binds=None, outcomes="all", is_scalar=False, expansion=None, domain="", enclosure=None)
over_outcomes("P", "claim -> number", latex=r"\mathbb{P}")
over_outcomes("E", "number -> number; vector -> vector", latex=r"\mathbb{E}[#]")
over_outcomes("Var", "number -> number", latex=r"\mathrm{Var}", expansion=lambda x: call("E", (x - call("E", x)) ** 2))
over_outcomes("average", "number number -> number", latex=r"\mathbb{E}_{\text{row } #2}[#1]", outcomes="some")
over_outcomes("integrable", "number|vector -> claim", latex=r"\mathbb{E}[#1]\text{ is finite}")
ANY = "number|vector|claim"
over_outcomes("independent", f"{ANY} {ANY} {ANY}* -> claim", latex=r"\mathrm{independent}")  # mutually
over_outcomes(
    "independent_terms",
    f"{ANY} int number number -> claim",
    latex=r"#1\text{ are independent for }#3 \le #2 \le #4",
    binds=in_range,
)

_EXCLUSIVE = "P(forall(forall(k == k' or not A(k) or not A(k'), k', a, b), k, a, b)) == 1"
_EACH_FINITE, _SQUARES_FINITE = (f"forall(integrable({x}), k, a, b)" for x in ("X(k)", "X(k)^2"))
_BELOW = "integrable(X) and integrable(Y) and P(X <= Y) == 1"
AXIOMS.update(
    {
        "chance_bounds A": "0 <= P(A) <= 1",
        "certain A": "P(A) == 1 implies A",
        "inclusion A B": "P(A implies B) == 1 implies P(A) <= P(B)",
        "complement A": "P(not A) == 1 - P(A)",
        "union A B": "P(A or B) <= P(A) + P(B)",
        "disjoint A B": "P(not (A and B)) == 1 implies P(A or B) == P(A) + P(B)",
        "union_terms A(k) a b": "P(exists(A(k), k, a, b)) <= sum(P(A(k)), k, a, b)",
        "disjoint_terms A(k) a b": f"{_EXCLUSIVE} implies P(exists(A(k), k, a, b)) == sum(P(A(k)), k, a, b)",
        "independent_events A(k) a b": "independent_terms(A(k), k, a, b) implies "
        "P(forall(A(k), k, a, b)) == prod(P(A(k)), k, a, b)",
        "mean_order X Y": f"{_BELOW} implies E(X) <= E(Y)",
        "mean_equal X Y": "P(X == Y) == 1 implies E(X) == E(Y)",
        "average_order X Y a": f"{_BELOW} implies average(X, a) <= average(Y, a)",
        "average_equal X Y a": "P(X == Y) == 1 implies average(X, a) == average(Y, a)",
        "integrable_dominated X Y": "integrable(Y) and P(abs(X) <= abs(Y)) == 1 implies integrable(X)",
        "integrable_equal X Y": "integrable(X) and P(X == Y) == 1 implies integrable(Y)",
        "integrable_abs X": "integrable(X) implies integrable(abs(X))",
        "integrable_norm U": "integrable(U) iff integrable(norm(U))",
        "integrable_maxof X(k) a b": f"{_EACH_FINITE} implies integrable(maxof(X(k), k, a, b))",
        "integrable_square_sum X(k) a b": f"{_SQUARES_FINITE} implies integrable(sum(X(k), k, a, b)^2)",
        "mean_indicator A": "E(indicator(A)) == P(A)",
        "mean_zero X": "integrable(X) and P(X >= 0) == 1 and E(X) <= 0 implies P(X == 0) == 1",
        "mean_inner U v": "integrable(U) implies integrable(inner(U, v)) and E(inner(U, v)) == inner(E(U), v)",
        "independent_product X(k) a b": "independent_terms(X(k), k, a, b) and forall(integrable(X(k)), k, a, b) "
        "implies integrable(prod(X(k), k, a, b)) and E(prod(X(k), k, a, b)) == prod(E(X(k)), k, a, b)",
        "average_tower X n": "integrable(X) implies integrable(average(X, n)) and E(average(X, n)) == E(X)",
        "average_factor W Y n": "split_at_row(W, Y, n) and integrable(Y) implies average(W*Y, n) == W*E(Y)",
        "same_mean X Y": "same_law(X, Y) and integrable(X) implies integrable(Y) and E(X) == E(Y)",
    }
)
for _suffix, _x, _y in [("", "X", "Y"), ("_vectors", "U", "V")]:
    _total = f"sum({_x}(k), k, a, b)"
    AXIOMS[f"mean_sum{_suffix} {_x}(k) a b"] = f"E({_total}) == sum(E({_x}(k)), k, a, b)"
    AXIOMS[f"integrable_sum{_suffix} {_x}(k) a b"] = (
        f"forall(integrable({_x}(k)), k, a, b) implies integrable({_total})"
    )
    AXIOMS[f"integrable_linear{_suffix} {_x} {_y} a b"] = (
        f"integrable({_x}) and integrable({_y}) implies integrable(a*{_x} + b*{_y})"
    )
    _square = "inner({0}, {0})" if _suffix else "({0})^2"
    _spread, _own = (_square.format(f"{x} - E({x})") for x in (_total, f"{_x}(k)"))
    AXIOMS[f"variance_terms{_suffix} {_x}(k) a b"] = (
        f"independent_terms({_x}(k), k, a, b) and forall(integrable({_square.format(f'{_x}(k)')}), k, a, b) implies "
        f"integrable({_square.format(_total)}) and E({_spread}) == sum(E({_own}), k, a, b)"
    )
AXIOMS["mean_equal_vectors U V"] = "P(U == V) == 1 implies E(U) == E(V)"
ALMOST_SURE.update(["certain", "average_order", "average_equal"])


@built
def product(*parts: Term) -> Term:
    """The probabilities of independent events multiply, and so do the finite expectations of independent quantities."""
    require({part.sort for part in parts} in ({"claim"}, {"number"}), "not all events, nor all quantities")
    op, joint = ("P", conj(*parts)) if parts[0].is_formula else ("E", reduce(Term.__mul__, parts))
    finite = [call("integrable", part) for part in parts if op == "E"]
    factors = reduce(Term.__mul__, (call(op, part) for part in parts))
    return implies(conj(call("independent", *parts), *finite), eq(call(op, joint), factors))


@built
def independent_factors(a: Term, b: Term) -> Term:
    """The product of two independent numbers or vectors with finite means has the product of those as its mean."""
    finite, both = conj(call("integrable", a), call("integrable", b)), times(a, b)
    result = conj(call("integrable", both), eq(call("E", both), times(call("E", a), call("E", b))))
    return implies(conj(call("independent", a, b), finite), result)
