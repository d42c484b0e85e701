"""What a proof file may say, and the message when it says something else."""

import pytest
import sympy

from checkers import InputError, Proof, Status, check


@pytest.fixture
def proof():
    proof = Proof("draft")
    proof.constant("share", "1/4")
    proof.constant("copies", 3, integer=True)
    proof.variables(x="real", n="int")
    proof.step("first", "x^2 >= 0")
    return proof


MISTAKES = {
    "Did you mean 'share'": lambda p: p.step("s", "x <= shar"),
    "uses itself": lambda p: p.step("s", "x <= x", using=["s"]),
    "No earlier step is called 'frist'. Did you mean 'first'": lambda p: p.step("s", "x <= x", using=["frist"]),
    "Two steps have the id": lambda p: p.step("first", "x <= x"),
    "no variable 'share'": lambda p: p.step("s", "x <= x", using=[p.steps["first"].at(share="1")]),
    "belongs to another proof": lambda p: p.step("s", "x <= x", using=[Proof("other").step("t", "1 < 2")]),
    "no option 'ref'. Did you mean 'refs'": lambda p: p.step("s", "x <= x", ref=["(1)"]),
    "already declared": lambda p: p.variables(share="real"),
    "Did you mean 'int'": lambda p: p.variables(k="integer"),
    "not exact": lambda p: p.constant("rate", 0.1),
    "must be an integer": lambda p: p.values({"copies": "5/2"}),
    "no constant 'shares'. Did you mean 'share'": lambda p: p.values({"shares": 1}),
    "integer variable": lambda p: p.step("s", "x <= x", induction=("x", 0)),
    "evaluated to True": lambda p: p.step("s", sympy.Integer(1) < 2),
    "The float": lambda p: p.step("s", sympy.Symbol("x") <= 0.5),
    "no counterpart": lambda p: p.step("s", sympy.erf(sympy.Symbol("x")) <= 1),
    "either instances or an audit": lambda p: p.test("s", "x <= x"),
    "gives no value for 'x'": lambda p: p.test("s", "x <= n", instances=[{"n": 1}]),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_mistake_names_its_cause(proof, message):
    with pytest.raises(InputError, match=message):
        MISTAKES[message](proof)


def test_steps_accept_sympy_expressions(proof):
    x, n, k = sympy.symbols("x n k")
    tangent = proof.step("tangent", sympy.log(x) <= x / 4 + sympy.Rational(2, 5), given=[x > 0])
    proof.step("root", sympy.log(sympy.sqrt(n)) <= sympy.sqrt(n) / 4 + 1, [n >= 1], [tangent.at(x=sympy.sqrt(n))])
    proof.step("sum", sympy.Eq(sympy.Sum(k, (k, 1, 4)), 11, evaluate=False))
    assert [step.status.passes for step in check(proof, jobs=1).steps] == [True, True, True, False]


def test_a_definition_is_checked_and_blocks_what_mentions_it(proof):
    proof.define("inverse(x)", "1/x", given=["x >= 0"])
    proof.step("trivial", "inverse(x) == inverse(x)", given=["x > 1"])
    proof.step("outside", "inverse(x) == inverse(x)")
    result = check(proof, jobs=1)
    assert result.step("define-inverse").status == Status.UNDEFINED
    assert result.step("trivial").blocked_by == ("define-inverse",)
    assert result.step("outside").status == Status.UNDEFINED


def test_substitution_reaches_the_variables_inside_a_definition(proof):
    double = proof.define("double", "2*n")
    even = proof.step("value", "double == 2*n", using=[double])
    proof.step("other-n", "double == 2*(n + 1)", using=[even.at(n="n + 1")])
    assert check(proof, jobs=1).step("other-n").status == Status.REFUTED


def test_only_a_case_may_be_empty(proof):
    proof.step("empty", "x > 5", given=["share < x < 1/8"])
    proof.step("empty-case", "x > 5", given=["share < x < 1/8"], may_be_empty=True)
    assert [step.status for step in check(proof, jobs=1).steps[1:]] == [Status.VACUOUS, Status.DISCHARGED]


def test_hypotheses_that_contradict_a_premise_are_vacuous(proof):
    proof.quantity("cost(n)", "a cost")
    bound = proof.cite("bound", "cost(n) <= n", source="a book")
    proof.step("main", "x > 5", given=["cost(n) > n + 1"], using=[bound])
    assert check(proof, jobs=1).step("main").status == Status.VACUOUS
