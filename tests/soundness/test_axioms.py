"""Every axiom, built lemma and checker holds on small models, and fails on one without each of its side conditions.

New ones are picked up by name. If one cannot be exercised, give `specimens` terms for it, or `worlds` its operator.
"""

import re
from functools import cache, wraps

import pytest

import checkers.theories  # noqa: F401
from checkers.kernel import lemmas
from checkers.kernel.statements import Instance
from checkers.language.operators import AXIOMS
from checkers.language.terms import Term
from tests.soundness.cases import SCALE, count
from tests.soundness.fuzzer import Fuzzer
from tests.theories import test_calculus_axioms as calculus

INSTANCES = max(1, round(4 * SCALE))
BUILDERS = lemmas.BUILT | lemmas.CHECKERS
NAMES = [*(head.split()[0] for head in AXIOMS), *BUILDERS]
# These need limits and integrals, which the oracle of tests/theories/test_calculus_axioms.py has.
OF_CALCULUS = {head.split()[0] for head, text in AXIOMS.items() if re.search("tends|integral|eventually", text)}
OF_CALCULUS |= {name for name, builder in BUILDERS.items() if re.search("calculus|limits", builder.__module__)}

# Conditions that only keep a term within its domain. The axiom stays true without one, as the term is then 0.
IN_DOMAIN = {
    "root_times": {"b > 0", "n >= 1"},
    "pow_mul": {"a >= 0", "b >= 0", "c > 0"},
    "pow_pow": {"b > 0", "c > 0"},
    "root_sign": {"b > 0"},
    "root_subadditive": {"a >= 0", "b >= 0", "0 < c"},
    "Gamma_factorial": {"n >= 1"},
    "binomial_factorials": {"0 <= k", "k <= n"},
    "binomial_outside": {"n >= 0"},
    "binomial_sign": {"n >= 0"},
    **{
        name: {"differentiable(f)"}
        for name in ("gradient_size", "gradient_size_real", "minimum_in_set", "increasing_slope")
    },
}
# Conditions without which there is no such law, and so no model to try.
LAW_EXISTS = {name: {"its conditions"} for name in ("support", "law_of_entry")}


@cache
def findings(name):
    return Fuzzer(name).run(INSTANCES, (IN_DOMAIN | LAW_EXISTS).get(name, set()))


@pytest.mark.parametrize("name", [name for name in NAMES if name not in OF_CALCULUS])
def test_it_holds_and_needs_its_conditions(name):
    found = findings(name)
    assert not found.false
    assert found.applied and all(found.applied.values()), "no instance met its conditions"
    assert not found.conditions - found.needed - (IN_DOMAIN | LAW_EXISTS).get(name, set()), "a condition was not needed"
    count("axioms tried", 1, 1)
    count("axiom instances", sum(found.applied.values()), 1)
    count("side conditions shown to be needed", len(found.needed), 0)


def test_the_axioms_of_calculus_are_tried_with_its_own_oracle():
    tried = {*calculus.CASES, *calculus.WHOLE, *(head.split()[0] for head in calculus.OF_LIMITS)}
    assert tried >= OF_CALCULUS


def test_each_excuse_is_for_a_condition_that_exists():
    assert all(excused <= findings(name).conditions for name, excused in (IN_DOMAIN | LAW_EXISTS).items())


def test_each_axiom_about_any_law_meets_laws_with_no_atoms_and_no_mean():
    for name in (name for name in NAMES if name not in OF_CALCULUS and Fuzzer(name).is_about_any_law):
        assert {"cauchy", "flat"} <= findings(name).laws, name


@pytest.fixture
def planted(monkeypatch):
    """Adds an axiom called "planted" for the length of a test."""
    yield monkeypatch
    lemmas.schema.cache_clear()
    lemmas.parts.cache_clear()


@pytest.mark.parametrize(
    ("parameters", "statement"),
    [
        ("a", "a >= 0 implies exp(log(a)) == a"),
        ("a b", "exp(a) > exp(b)*(1 + a - b)"),
        ("a b", "a*b > 0 implies log(a*b) == log(a) + log(b)"),
        ("n", "factorial(n + 1) == (n + 1)*factorial(n)"),
        ("a b", "hidden_constant(a, b) > 1"),
        ("a b", "hidden_constant(a, b) >= b"),
        ("u v", "abs(inner(u, v)) == norm(u)*norm(v)"),
        ("f(v) a", "lipschitz(f, a) implies a >= 0"),
        ("f(v) a u v", "smooth(f, a) implies f(v) - f(u) - inner(grad(f, u), v - u) <= a/4*norm(v - u)^2"),
        ("f(k) a b", "sum(f(k), k, a, b) <= maxof(f(k), k, a, b)*(b - a + 1)"),
        ("X", "E(X^2) >= 0"),  # false only without a mean
        ("X", "integrable(X) implies bounded(X)"),
        ("A", "P(A) == 1 implies A"),  # false only on a null set
        ("X a b", "normal(X, a, b) implies E(X^2) == a^2 + b^2"),
        ("X Y", "integrable(X) implies conditional(X, Y) == E(X)"),
    ],
)
def test_a_false_statement_would_be_caught(planted, parameters, statement):
    planted.setitem(AXIOMS, f"planted {parameters}", statement)
    assert Fuzzer("planted").run(300).false


@pytest.mark.parametrize("name", ["sum_split", "known_through", "separate", "renumbered"])
def test_a_builder_that_forgets_its_conditions_would_be_caught(planted, name):
    @wraps(BUILDERS[name])
    def careless(*terms):
        found = BUILDERS[name](*terms)
        return Instance((), found.args[-1] if isinstance(found, Term) and found.op == "implies" else found.fact)

    planted.setitem(lemmas.BUILT if name in lemmas.BUILT else lemmas.CHECKERS, name, careless)
    assert Fuzzer(name).run(300).false


def test_an_axiom_whose_conditions_never_hold_is_not_passed_over(planted):
    planted.setitem(AXIOMS, "planted a", "a > a implies a == 0")
    assert list(Fuzzer("planted").run(1).applied.values()) == [0]
