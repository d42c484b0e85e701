"""Replacing a function beneath definitions, and the rule for events of probability 1."""

import pytest

from checkers import InputError, Proof, Status, by, check


def general():
    proof = Proof("Definitions on an arbitrary function")
    proof.variables(x="real", i="int", n="int")
    proof.function("f(x)")
    square = proof.define("square(x)", "f(x)^2")
    scaled = proof.define("scaled(x)", "square(x)/x", given=["x > 0"])
    return proof, proof.step("general", "scaled(x) >= 0", given=["x > 0"], using=[square, scaled])


def status(proof, id):
    return check(proof, only=id, jobs=1).step(id).status


def test_definitions_are_written_out_around_the_new_function():
    proof, step = general()
    [use] = step.at(f="x + 1", x="n").resolve(proof.names)
    assert str(use.fact) == "0 <= (n + 1)^2/n"


def test_a_name_keeps_its_old_meaning_outside_the_instance():
    proof, _ = general()
    copy = proof.define("copy(x)", "f(x)")
    step = proof.step("same", "copy(x) == f(x)", using=[copy])
    proof.step("wrong", "copy(1) == 7", using=[step.at(f="7", x=1)])
    assert status(proof, "wrong") == Status.REFUTED


def test_a_name_is_written_out_only_inside_its_domain():
    proof, _ = general()
    guarded = proof.step("guarded", "x <= 0 or scaled(x) >= 0", using=[proof.steps["general"].when()])
    proof.step("outside", "1 > 0", using=[guarded.at(f="1", x=-1)])
    assert not status(proof, "outside").passes


@pytest.mark.parametrize("claim", ["sum(scaled(i), i, 1, n) >= 0", "E(Coin(1)) >= 0", "E(scaled(2 + Sign(1))) >= 0"])
def test_a_function_is_not_replaced_beneath_a_law_or_a_varying_domain(claim):
    proof, _ = general()
    proof.source("Coin(i)", "bernoulli", "f(0)")
    proof.source("Sign(i)", "sign")
    with pytest.raises(InputError, match="cannot be replaced"):
        proof.step("stated", claim).at(f="x").resolve(proof.names)


@pytest.mark.parametrize(("chance", "expected"), [("== 1", Status.DISCHARGED), (">= 0.99", Status.GAP)])
def test_only_an_event_of_probability_one_is_certain(chance, expected):
    proof = Proof("Almost surely")
    proof.variables(i="int")
    proof.source("Z(i)")
    proof.step("holds", "Z(1) >= -1", given=[f"P(Z(1) >= 0) {chance}"], using=[by.certain("Z(1) >= 0")])
    assert status(proof, "holds") == expected


def test_a_claim_about_defined_numbers_is_proved_with_their_formulas_in_place():
    proof = Proof("Masses")
    proof.variables("m, c: int")
    proof.define("mass(m, c)", "binomial(m, c)/2^m", "m >= 0")
    proof.step("true", "mass(m, c - 1)*(m - c + 1) == mass(m, c)*c", "1 <= c <= m")
    proof.step("false", "mass(m, c - 1)*(m - c) == mass(m, c)*c", "1 <= c <= m")
    result = check(proof, jobs=1)
    assert result.step("true").status.proved
    assert result.step("false").status == Status.REFUTED
