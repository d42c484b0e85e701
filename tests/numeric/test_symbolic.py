"""Statements as sympy expressions, and what sympy proposes."""

import pytest
import sympy

from checkers import InputError, Proof, to_sympy
from checkers.kernel.lowering import lower
from checkers.language.parser import parse
from checkers.language.terms import var
from checkers.numeric.symbolic import Converter, antiderivative
from tests.search.claims import goal

x, y = sympy.symbols("x y", real=True)
n, k = sympy.symbols("n k", integer=True)


@pytest.fixture
def proof():
    proof = Proof("Draft")
    proof.variables(x="real", y="real", n="int")
    return proof


def test_a_step_is_its_hypotheses_implying_its_claim(proof):
    step = proof.step("s", "log(1 + x) <= x/2 + e", given=["0 < x <= 1"])
    assert to_sympy(step) == sympy.Implies(sympy.Lt(0, x) & (x <= 1), sympy.log(1 + x) <= x / 2 + sympy.E)


def test_sympy_does_not_decide_a_relation():
    assert to_sympy(goal("x^2 >= 0")) == sympy.Le(0, x**2, evaluate=False)


def test_a_sum_with_reversed_limits_stays_empty(proof):
    total = to_sympy(proof.step("s", "sum(k, k, 5, n) >= 0")).lhs
    assert [total.subs(n, value).doit() for value in (1, 6)] == [0, 11]


def test_names_and_probability_become_undefined_functions(proof):
    proof.define("h(x)", "x^2")
    proof.source("X")
    found = to_sympy(proof.step("s", "P(X > h(y)) <= E(X) + maxof(x*k, k, 1, n)"))
    assert {f.name for f in found.atoms(sympy.core.function.AppliedUndef)} == {"h", "P", "E", "maxof"}


@pytest.mark.parametrize("text", ["x^2 >= 0", None])
def test_anything_else_is_refused(text):
    with pytest.raises(InputError, match="takes a step"):
        to_sympy(text)


def test_what_the_kernel_does_not_know_does_not_come_back():
    assert Converter().term(sympy.I) is None
    assert Converter().term(sympy.besselj(1, 2)) is None


@pytest.mark.parametrize("text", ["log(x)/x^2", "y/(x*log(x)^2)"])
def test_an_antiderivative_has_the_term_as_its_derivative(text):
    term, out = lower(parse(text)), Converter().expression
    assert sympy.simplify(out(antiderivative(term, var("x"))).diff(x) - out(term)) == 0
