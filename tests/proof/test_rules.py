"""Each rule of inference proves a true claim, and fails on a false one that only a side condition keeps out."""

import pytest

from checkers import Proof, Status, by, check
from checkers.search import decide


@pytest.fixture(autouse=True)
def short_inference(monkeypatch):
    """The rules are on trial here. Once one has left a gap, a long search for another proof only costs time."""
    monkeypatch.setattr(decide, "_INFERENCE", decide._SHORT_INFERENCE)


def world():
    proof = Proof("rules")
    proof.variables(n="int", m="int", i="int", j="int", x="real", y="real")
    proof.source("X(i)", "sign")
    proof.source("Y(i)", "sign")
    proof.source("J(i)", "uniform", "6")
    proof.function("f(x)")
    return proof


SUM, MAX = "sum(f(i), i, 1, n)", "maxof(f(i), i, 1, n)"
SERIES = "sum(1/2^i, i, 0, oo)"
ALL_PLUS, SOME_PLUS = "forall(X(i) == 1, i, 1, n)", "exists(X(i) == 1, i, 1, n)"
BOTH = "P(X(1) == 1 and {0} == 1) == P(X(1) == 1)*P({0} == 1)"


def stated(rule, claim, given=()):
    return claim, given, [rule(claim)]


# For each rule: a true use, then false ones. A use is a claim, its hypotheses and its premises.
USES = {
    "termwise": [
        stated(by.termwise, f"{SUM} <= sum(abs(f(i)), i, 1, n)"),
        stated(by.termwise, f"{SUM} >= sum(abs(f(i)), i, 1, n)"),
        stated(by.termwise, f"{SUM} <= sum(abs(f(i)), i, 1, m)"),
        stated(by.termwise, f"{SUM} <= sum(0, i, 1, n)", ["f(i) <= 0"]),
        stated(by.termwise, "E(X(1)) >= E(1)", ["X(1) == 1"]),
    ],
    "bounded": [
        stated(by.bounded, "maxof(-f(i)^2, i, 1, n) <= 0"),
        stated(by.bounded, "maxof(-1 - f(i)^2, i, 1, n) <= -1"),
        stated(by.bounded, f"{MAX} <= abs(f(i))"),
    ],
    "member": [
        (f"f(1) <= {MAX}", ["n >= 1"], [by.member(MAX, i=1)]),
        (f"f(0) <= {MAX}", ["n >= 1"], [by.member(MAX, i=0)]),
        (f"f(3/2) <= {MAX}", ["n >= 2"], [by.member(MAX, i="3/2")]),
    ],
    "first_term": [
        (f"{SUM} == f(1) + sum(f(i), i, 2, n)", ["n >= 1"], [by.first_term(SUM)]),
        (f"{SUM} == f(1) + sum(f(i), i, 2, n)", ["n >= 0"], [by.first_term(SUM)]),
    ],
    "last_term": [
        (f"{SUM} == f(n) + sum(f(i), i, 1, n - 1)", ["n >= 1"], [by.last_term(SUM)]),
        (f"{SUM} == f(n) + sum(f(i), i, 1, n - 1)", ["n >= 0"], [by.last_term(SUM)]),
    ],
    "split": [
        (f"{SUM} == sum(f(i), i, 1, m) + sum(f(i), i, m + 1, n)", ["0 <= m <= n"], [by.split(SUM, "m")]),
        (f"{SUM} == sum(f(i), i, 1, m) + sum(f(i), i, m + 1, n)", ["0 <= m"], [by.split(SUM, "m")]),
    ],
    "shift": [
        (f"{SUM} == sum(f(i + m), i, 1 - m, n - m)", [], [by.shift(SUM, "m")]),
        (f"{SUM} == sum(f(i + x), i, 1 - x, n - x)", [], [by.shift(SUM, "x")]),
    ],
    "telescope": [
        ("sum(f(i) - f(i + 1), i, 1, n) == f(1) - f(n + 1)", ["n >= 0"], [by.telescope(SUM)]),
        ("sum(f(i) - f(i + 1), i, 1, n) == f(1) - f(n + 1)", ["n >= -1"], [by.telescope(SUM)]),
    ],
    "partial_sum": [
        (f"sum(1/2^i, i, 0, n) <= {SERIES}", [], [by.partial_sum(SERIES, "n")]),
        ("1 <= sum((-1/2)^i, i, 0, oo)", [], [by.partial_sum("sum((-1/2)^i, i, 0, oo)", "0")]),
    ],
    "inclusion": [
        ("P(X(1) > x + 1) <= P(X(1) > x)", [], [by.inclusion("X(1) > x + 1", "X(1) > x")]),
        ("P(X(1) > x) <= P(X(1) > x + 1)", [], [by.inclusion("X(1) > x", "X(1) > x + 1")]),
        ("P(X(2) > -2) <= P(X(1) == 1)", ["X(1) == 1"], [by.inclusion("X(2) > -2", "X(1) == 1")]),
    ],
    "equivalent": [
        ("P(X(1) > 0) == P(X(1) == 1)", [], [by.equivalent("X(1) > 0", "X(1) == 1")]),
        ("P(X(1) > 0) == P(X(1) > -2)", [], [by.equivalent("X(1) > 0", "X(1) > -2")]),
    ],
    "certain": [
        ("J(1) > x", ["P(J(1) > x) == 1"], [by.certain("J(1) > x")]),
        ("J(1) > x", ["P(J(1) > x) >= 1/2"], [by.certain("J(1) > x")]),
    ],
    "complement": [
        ("P(J(1) <= 2) + P(J(1) > 2) == 1", [], [by.complement("J(1) > 2")]),
        ("P(J(1) < 2) + P(J(1) > 2) == 1", [], [by.complement("J(1) > 2")]),
    ],
    "union_bound": [
        (f"P({SOME_PLUS}) <= sum(P(X(i) == 1), i, 1, n)", [], [by.union_bound(SOME_PLUS)]),
        (f"P({SOME_PLUS}) >= sum(P(X(i) == 1), i, 1, n)", [], [by.union_bound(SOME_PLUS)]),
    ],
    "disjoint": [
        (
            "P(exists(J(1) == i, i, 1, n)) == sum(P(J(1) == i), i, 1, n)",
            [],
            [by.disjoint("exists(J(1) == i, i, 1, n)")],
        ),
        (f"P({SOME_PLUS}) == sum(P(X(i) == 1), i, 1, n)", [], [by.disjoint(SOME_PLUS)]),
        ("P(J(1) < 3 or J(1) > 1) == P(J(1) < 3) + P(J(1) > 1)", [], [by.disjoint("J(1) < 3", "J(1) > 1")]),
    ],
    "independent": [
        (
            f"{BOTH.format('X(2)')} and {BOTH.format('Y(1)')} and P({ALL_PLUS}) == prod(P(X(i) == 1), i, 1, n)",
            [],
            [
                by.independent("X(1) == 1", "X(2) == 1"),
                by.independent("X(1) == 1", "Y(1) == 1"),
                by.independent(ALL_PLUS),
            ],
        ),
        (BOTH.format("X(n)"), [], [by.independent("X(1) == 1", "X(n) == 1")]),
        (BOTH.format("X(J(2))"), [], [by.independent("X(1) == 1", "X(J(2)) == 1")]),
        ("E(X(1)^2) == 0", [], [by.independent("X(1)", "X(1)")]),
        (
            "P(forall(X(i) <= X(0), i, 1, n)) == prod(P(X(i) <= X(0)), i, 1, n)",
            [],
            [by.independent("forall(X(i) <= X(0), i, 1, n)")],
        ),
    ],
    "uniform": [
        ("P(J(1) == J(2)) <= 1/6", [], [by.uniform("J(1)", "J(2)")]),
        ("P(J(1) == J(n)) <= 1/6", [], [by.uniform("J(1)", "J(n)")]),
    ],
    "symmetry": [
        ("average(X(1)*X(2), 1) == 0", [], [by.symmetry("average(X(1)*X(2), 1)", "X")]),
        ("average(X(1)*X(n), 1) == 0", [], [by.symmetry("average(X(1)*X(n), 1)", "X")]),
        ("average(X(1)^2, 1) == 0", [], [by.symmetry("average(X(1)^2, 1)", "X")]),
    ],
    "have": [
        stated(by.have, "forall(f(i)^2 >= 0, i, 1, n)"),
        stated(by.have, "forall(f(i) >= 0, i, 1, n)", ["f(i) >= 0"]),
    ],
}


def test_every_rule_has_a_false_use():
    assert {*USES, "cases"} == set(by.__all__)


@pytest.mark.parametrize("rule", USES)
def test_a_rule_proves_its_true_use_and_no_false_one(rule):
    proof = world()
    for position, (claim, given, using) in enumerate(USES[rule]):
        proof.step(f"use-{position}", claim, given, using)
    true, *false = check(proof, jobs=1).steps
    assert true.status.proved
    assert {step.status for step in false} <= {Status.GAP, Status.REFUTED}


def test_cases_must_cover_the_range():
    proof = world()
    low = proof.step("low", "abs(f(x)) >= f(x) + x", ["x < 0"])
    high = proof.step("high", "f(x) + x <= abs(f(x))", ["x == 0"])
    proof.step("covered", "f(x) + x <= abs(f(x))", ["x <= 0"], [by.cases(low, high)])
    proof.step("not-covered", "f(x) + x <= abs(f(x))", ["x <= 0"], [by.cases(low)])
    result = check(proof, jobs=1)
    assert result.step("covered").established
    assert (result.step("not-covered").status, result.step("not-covered").witness["x"]) == (Status.GAP, "0")


@pytest.mark.parametrize(("given", "passes"), [("n >= 0", True), ("n <= 0", False), ("n >= -1", False)])
def test_induction_needs_a_lower_bound_and_a_base_case(given, passes):
    proof = world()
    total = "sum(f(i) - f(i - 1), i, 1, n)"
    parts = [by.last_term("sum(f(i), i, 1, n)"), by.last_term("sum(f(i - 1), i, 1, n)")]
    proof.step("telescope", f"{total} == f(n) - f(0)", [given], parts, induction=("n", -1))
    assert check(proof, jobs=1).passes == passes


def test_a_premise_that_plays_no_part_is_flagged():
    proof = world()
    square = proof.define("square(x)", "x^2")
    sign = proof.step("sign", "square(x) >= 0", using=[square])
    spare = proof.step("spare", "exp(y) > 0")
    proof.step("main", "square(x) > -1", using=[sign, spare])
    assert check(proof, jobs=1).step("main").unneeded == ("spare",)


def test_a_false_statement_differs_from_an_argument_that_does_not_reach_it():
    proof = world()
    proof.define("square(x)", "x^2")
    proof.quantity("mass", "a quantity of which nothing is said", random=False)
    proof.step("true-but-unsupported", "mass >= 0")
    proof.step("false", "square(x) >= x")
    assert [step.status for step in check(proof, jobs=1).steps] == [Status.GAP, Status.REFUTED]


def test_a_tested_step_is_refuted_by_an_outcome_and_joins_the_trust_base_otherwise():
    proof = world()
    instances = [{"n": 2}, {"n": 3}]
    moment = proof.test("moment", "E(sum(X(i), i, 1, n)^2) == n", ["n >= 0"], instances=instances)
    proof.test("wrong", "abs(sum(X(i), i, 1, n)) <= 2", ["n >= 0"], instances=instances)
    proof.step("main", "E(sum(X(i), i, 1, n)^2) >= 0", ["n >= 0"], [moment])
    result = check(proof, jobs=1)
    assert [step.status for step in result.steps] == [Status.TESTED, Status.REFUTED, Status.DISCHARGED]
    assert result.step("wrong").witness["n"] == "3"
    assert result.step("main").rests_on == ("moment",)


KNOWN = {
    "P(X(1) == 1) == 1/2 and P(J(1) <= 2) == 1/3 and E(J(2)) == 7/2": True,
    "E(sum(B(i), i, 1, n)) == n*x": True,
    "E(exp(y*B(n))) == 1 - x + x*exp(y)": True,
    "P(centered >= y) == P(sum(B(i), i, 1, n) >= y + n*x)": True,
    "sum(f(i), i, n + 1, n) == 0": True,
    "P(X(1) == 1 and X(2) == 1) == 1/2": False,
    "E(X(1)*sum(X(i), i, 1, n)) == sum(E(X(i)), i, 1, n)": False,
    "E(B(1)^2) == x^2": False,
    "sum(f(i), i, n, n) == 0": False,
}


@pytest.mark.parametrize("claim", KNOWN)
def test_laws_and_definitions_reach_inside_probabilities_and_sums(claim):
    proof = world()
    proof.source("B(i)", "bernoulli", "x")
    centered = proof.define("centered", "sum(B(i), i, 1, n) - n*x", given=["n >= 0"])
    proof.step("claim", claim, ["n >= 0", "0 <= x <= 1"], [centered])
    assert check(proof, jobs=1).passes == KNOWN[claim]
