"""The search for real inequalities: each move proves its kind, the kernel agrees, and false twins get no proof."""

import json
from pathlib import Path

import pytest
from flint import ctx

from checkers.encoding import read_certificate
from checkers.kernel.certificate import Goal
from checkers.kernel.lowering import lower
from checkers.kernel.obligations import assumptions
from checkers.kernel.rules import check
from checkers.language.codec import decode
from checkers.language.parser import Scope, declare, parse, parse_claim
from checkers.language.terms import eq, var
from checkers.numeric.roots import roots
from checkers.numeric.samples import PRECISION, sample
from checkers.search import strategy
from checkers.search.budget import Budget
from checkers.search.real.approximants import stored_proofs
from checkers.search.real.factoring import factored
from checkers.search.refine import candidate_points
from checkers.search.relevance import relevant

PROBLEMS = {
    problem["id"]: problem
    for path in sorted((Path(__file__).parent / "problems").glob("*.jsonl"))
    for problem in map(json.loads, path.read_text(encoding="utf-8").splitlines())
}


def goal_of(claim, *given, sorts=None):
    scope = Scope(declare(sorts or {}))
    return Goal.of(assumptions(parse_claim(g, scope) for g in given), parse_claim(claim, scope))


def budget(units=3000):
    return Budget.of(600, units)


def rules_of(goal):
    certificate = strategy.prove(goal, budget())
    assert certificate is not None
    return check(goal, certificate).rules


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("rare-term", "smt"),
        ("whole-multiple", "smt"),
        ("scale-up", "smt"),
        ("rescale", "smt"),
        ("final-odds-tight", "algebra"),
        ("final-odds-named", "algebra"),
        ("capped-scale", "split"),
        ("doubling-odd", "monotone"),
        ("bernoulli", "substitution"),
        ("log-pade-two", "monotone"),
        ("log-over-e", "split"),
        ("exp-poly-tail", "enclose"),
        ("minimax-atan", "enclose"),
        ("e-above", "instance"),
        ("cos-gauss", "monotone"),
        ("jordan", "monotone"),
        ("kl-hellinger", "monotone"),
        ("subsampling-lower", "monotone"),
        ("sample-inversion", "have"),
        ("pac-count", "algebra"),
        ("cauchy", "have"),
        ("cubed-error", "have"),
        ("ceiling-steps", "have"),
        ("sensitivity", "smt"),
    ],
)
def test_a_problem_of_each_kind_is_proved(name, rule):
    problem = PROBLEMS[name]
    assert rule in rules_of(goal_of(problem["claim"], *problem["given"], sorts=problem["vars"]))


def test_large_powers_are_not_expanded():
    assert "instance" in rules_of(goal_of("(a + b + 1)^40 < (a + 2*b + 2)^61", "a > 0", "b > 0"))


@pytest.mark.parametrize(
    "texts",
    [
        ("exp(x) > 1 + x",),
        ("log(1 + x) >= x/2", "0 <= x <= 2.513"),
        ("x^5*exp(-x) <= 21.056", "x >= 0"),
        ("log(x) <= x/e - 10^(-30)", "x > 0"),
        ("log(x)^2 <= x^(1/1000)", "x >= 10^9"),
        ("(1 - x)^d >= 1 - d*x", "0 <= x <= 1", "d >= 0"),
    ],
)
def test_a_claim_that_barely_fails_gets_no_certificate(texts):
    assert strategy.prove(goal_of(*texts), budget(500)) is None


def test_the_root_keeps_only_the_hypotheses_needed():
    goal = goal_of("a <= c", "x >= 1", "a <= b", "a <= x*c", "b <= c", "y == exp(a)")
    certificate = strategy.quick(goal, budget())
    check(goal, certificate)
    assert (certificate.rule, certificate.data) == ("keep", (1, 3))


def test_hypotheses_that_only_describe_other_quantities_are_dropped():
    goal = goal_of("exp(x) >= 2", "x >= 1", "y == sin(x)", "z >= y^2", "w > 3")
    assert relevant(goal) == goal_of("exp(x) >= 2", "x >= 1")


def test_the_same_goal_gets_the_same_certificate():
    goal = goal_of("log(1 + x) <= x/sqrt(1 + x)", "x >= 0")
    first, second = (strategy.prove(goal, budget()) for _ in range(2))
    assert first is not None
    assert first == second


def test_a_spurious_model_lies_in_the_range():
    [point, *_] = candidate_points(goal_of("x*y <= 5", "1 <= x <= 2", "1 <= y <= 3"), budget())
    x, y = point[var("x")], point[var("y")]
    assert 1 <= x <= 2 and 1 <= y <= 3 and x * y > 5


@pytest.mark.parametrize(
    "text",
    [
        "log(x*y^2/4) - log(x) - 2*log(y/2)",
        "exp(x/2)*exp(x/3) - exp(5*x/6)",
        "x^(y + 1/2) - sqrt(x)*exp(y*log(x))",
        "sqrt(8*x*y) - 2*sqrt(2*x)*sqrt(y)",
        "sin(2*x) - 2*sin(x)*cos(-x)",
        "atan(x) + atan(1/x) - pi/2",
        "cos(3*pi/2) + log(e^3) - 3",
    ],
)
def test_the_normal_form_of_an_identity_is_zero(text):
    with ctx.workprec(PRECISION):
        cloud = sample(goal_of("x == y", "x > 0", "y > 0").hypotheses)
        assert factored(lower(parse(text)), cloud).content == 0
        assert factored(lower(parse(f"{text} + x")), cloud).content != 0


@pytest.mark.parametrize(
    "text", ["2*x - y", "log(x/y) - 3", "exp(-x) - y", "x^2 - 3*x - y", "4^x - y", "y/(1 + x) - x"]
)
def test_roots_are_zeros(text):
    f, x = lower(parse(text)), var("x")
    with ctx.workprec(PRECISION):
        for root in roots(f, x):
            cloud = sample(goal_of("x == y", "y > 0").assuming(eq(x, root)).hypotheses)
            assert cloud.sign(f) == 0
    assert roots(f, x)


def test_sample_points_satisfy_the_hypotheses():
    goal = goal_of("0 < 1", "1 <= k <= n/1000", "exp(-n) <= t < 1/k", sorts={"k": "int", "n": "int"})
    with ctx.workprec(PRECISION):
        points = [{x.value: float(v) for x, v in point.items()} for point in sample(goal.hypotheses).points]
        assert not sample(goal_of("0 < 1", "exp(x) < x").hypotheses)
    assert len(points) > 10
    assert all(p["k"].is_integer() and 1 <= p["k"] <= p["n"] / 1000 and 0 <= p["t"] <= 1 / p["k"] for p in points)


def test_the_kernel_accepts_each_stored_proof_of_an_approximant():
    stored = stored_proofs()
    assert "(implies (le 0 $u) (le (sub $u (div (pow $u 3) 6)) (sin $u)))" in stored
    for formula, proof in stored.items():
        check(Goal.of((), decode(formula)), read_certificate(proof))
