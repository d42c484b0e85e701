"""Probabilities and expectations under any law.

E is read as a linear map on all random quantities that extends the usual one, so that it needs no condition to be
linear. Every other axiom about it asks for `integrable`. `average(X, r)` is read in the same way.
"""

from functools import partial, reduce

from checkers.kernel.certificate import require
from checkers.kernel.lemmas import ALMOST_SURE, built
from checkers.language.operators import AXIOMS, form
from checkers.language.terms import Term, call, conj, eq, implies, in_range

over_outcomes = partial(form, binds=None, outcomes="all", is_scalar=False, expansion=None, domain="", enclosure=None)
over_outcomes("P", "claim -> number", latex=r"\mathbb{P}")
over_outcomes("E", "number -> number; vector -> vector", latex=r"\mathbb{E}[#]")
over_outcomes("Var", "number -> number", latex=r"\mathrm{Var}", expansion=lambda x: call("E", (x - call("E", x)) ** 2))
over_outcomes("average", "number number -> number", latex=r"\mathbb{E}_{\text{row } #2}[#1]", outcomes="some")
over_outcomes("integrable", "number|vector -> claim", latex=r"\mathbb{E}[#1]\text{ is finite}")
_ANY = "number|vector|claim"
over_outcomes("independent", f"{_ANY} {_ANY} {_ANY}* -> claim", latex=r"\mathrm{independent}")  # mutually
over_outcomes(
    "independent_terms",
    f"{_ANY} int number number -> claim",
    latex=r"#1\text{ are independent for }#3 \le #2 \le #4",
    binds=in_range,
)

_EXCLUSIVE = "P(forall(forall(k == k' or not A(k) or not A(k'), k', a, b), k, a, b)) == 1"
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
        "integrable_bounded X a": "P(abs(X) <= a) == 1 implies integrable(X)",
    }
)
ALMOST_SURE.update(["certain", "average_order", "average_equal"])


@built
def product(*parts: Term) -> Term:
    """The probabilities of independent events multiply, and so do the finite expectations of independent quantities."""
    require({part.sort for part in parts} in ({"claim"}, {"number"}), "not all events, nor all quantities")
    op, joint = ("P", conj(*parts)) if parts[0].is_formula else ("E", reduce(Term.__mul__, parts))
    finite = [call("integrable", part) for part in parts if op == "E"]
    factors = reduce(Term.__mul__, (call(op, part) for part in parts))
    return implies(conj(call("independent", *parts), *finite), eq(call(op, joint), factors))
