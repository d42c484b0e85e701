"""Each fact's own statement, put to concrete quantities by `at` and evaluated over every outcome."""

from dataclasses import replace
from itertools import product

import pytest
from flint import arb, ctx, fmpq

from checkers import InputError, Proof, Step, check, facts
from checkers.kernel.derivation import expectation_in
from checkers.kernel.intervals import span
from checkers.kernel.lowering import lower
from checkers.language.terms import TRUE, call, conj, variables
from checkers.proof.instances import CHECKED_BY
from checkers.proof.outcomes import OutcomeEvaluator, World

FACTS = {name: fact for name in facts.__all__ if isinstance(fact := getattr(facts, name), Step)}


def sample_space():
    proof = Proof("Small laws")
    proof.variables(i="int", j="int", n="int")
    proof.source("X(i)", "sign")
    proof.source("B(i)", "bernoulli", "1/10")
    proof.source("J(i)", "uniform", "3")
    proof.source("M(i, j)", "sign")
    proof.source("Lone", "sign")
    proof.define("row(i, j)", "ite(i == j, 0, i)")
    proof.define("Late(i)", "J(i)", given=["i >= 2"])
    proof.function("Any(i)", random=True)
    proof.quantity("Opaque(i)", "some function of the signs", [proof.definitions[0]])
    return proof


NAMES = sample_space().names


def truncated(term):
    """The normal series, cut where the rest is far below every margin here. A hypothesis Phi == Phi then holds.

    Every mean here is finite, and the lines before a fact's own say when its terms are independent or the like.
    """
    if (
        term.op in ("converges", *CHECKED_BY)
        or expectation_in(term)
        or (term.op == "eq" and term.args[0] == term.args[1])
    ):
        return TRUE
    args = [truncated(a) for a in term.args]
    if term.op == "forall/2":  # that each term of the series is defined
        return call("forall", *args, 0, 60)
    return call("sum", *args, 60) if term.op == "series" else term.with_args(args)


def evaluator():
    return OutcomeEvaluator({}, World(NAMES.meanings_at(), 10**6))


def holds_surely(formula):
    with ctx.workprec(128):
        return all(holds == 1 for _, holds, _ in evaluator().outcomes(lambda e: e.number(truncated(formula))))


def tried(fact, values):
    """Whether the hypotheses hold at these values, and whether the claim does."""
    uses = fact.at(**values).resolve(NAMES)
    needs = conj(*(need for use in uses for need in use.conditions))
    for index in variables(needs):
        needs = call("forall", needs, index, 0, 6)
    return holds_surely(needs), holds_surely(uses[-1].fact)


def grid(**choices):
    return [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]


def across(settings, **choices):
    return [{**setting, **point} for setting in settings for point in grid(**choices)]


def at_normal(points):
    return [{**point, "Phi": facts.normal_cdf(point["x"])} for point in points]


NONNEGATIVE = ["B(1)", "J(1)*J(2)", "(X(1) + X(2))^2", "2"]
SIGNED = ["X(1)", "B(1) + B(2)", "J(1)*X(1)"]
TRIALS = [{"Y": "B(i)", "p": "1/10"}, {"Y": "(1 + X(i))/2", "p": "1/2"}, {"Y": "1", "p": 1}, {"Y": "0", "p": 0}]
UNIT_SUMS = [
    {"Y": "B(i)", "m": 6, "mu": "6/10"},
    {"Y": "J(i)/3", "m": 3, "mu": 2},
    {"Y": "1 - B(i)", "m": 1, "mu": "0.9"},
]
UNIT_SUMS += [{"Y": "B(i)", "m": 1, "mu": "1/10"}]
MOMENTS = [
    {"Y": "X(i)", "mu": 0, "sigma": 1, "rho": 1},
    {"Y": "B(i)", "mu": "1/10", "sigma": "3/10", "rho": "0.0738"},
]
SAMPLE_FUNCTIONS = [
    {"Y": "sum(X(j), j, 1, 4)", "W": "sum(X(row(j, i)), j, 1, 4)", "m": 4, "c": 2},
    {"Y": "max(J(1), J(2))", "W": "max(J(row(1, i)), J(row(2, i)))", "m": 2, "c": 2},
    {"Y": "average(abs(X(1) - B(-1)), -1)", "W": "average(abs(X(row(1, i)) - B(-1)), -1)", "m": 1, "c": "1.8"},
]

INSTANCES = {
    "markov": grid(Y=NONNEGATIVE, t=[0, "1/2", 1, 4]),
    "chebyshev": grid(Y=SIGNED, t=["1/2", 1, 3]),
    "chernoff": grid(Y=SIGNED, t=[-1, 1, 2], theta=[0, "1/2", 4]),
    "paley_zygmund": grid(Y=NONNEGATIVE, theta=[0, "1/2", 1]),
    "hoeffding": across([{"Y": "X(i)", "a": -1, "b": 1}, {"Y": "J(i)*B(i)", "a": 0, "b": 3}], m=[1, 3], t=[0, 1, 3]),
    "bernstein": across(
        [{"Y": "X(i)", "m": 4, "b": 1, "v": 4}, {"Y": "B(i)", "m": 2, "b": "0.9", "v": "0.18"}], t=[0, "0.8", "1.8", 4]
    ),
    "chernoff_upper": across(UNIT_SUMS, delta=[0, "1/2", 4, 9]),
    "chernoff_lower": across(UNIT_SUMS, delta=[0, "1/2", 1]),
    "sign_sum_law": grid(Y=["X(i)", "X(i)*M(i, 1)"], m=[0, 1, 4], t=[-9, -1, 0, "1/2", 2, 5]),
    "binomial_law": across(TRIALS, m=[0, 1, 4], t=[-1, 0, "3/2", 9]),
    "binomial_expectation": across(TRIALS, m=[0, 1, 4], F=["t^2", "abs(t - 3/2)"]),
    "total_expectation": grid(Y=["(X(1) + B(2))^2*J(1)", "max(J(1), J(2))"], r=[1, 2, 3]),
    "known_factor": grid(W=["X(1)", "J(1) + B(3)", "1"], Y=["J(2)^2", "B(2)*J(2)"], r=[2]),
    "exchangeability": [
        {"Y": "J(1)^J(2)", "W": "J(2)^J(1)"},
        {"Y": "abs(sum(J(j), j, 1, 2) - J(-1))", "W": "abs(sum(J(row(j, 2)), j, 1, 2) - J(2))"},
        {"Y": "average(abs(J(1) - J(2)), 2)^2", "W": "average(abs(J(5) - J(2)), 2)^2"},
        {"Y": "Late(2)*B(1)", "W": "Late(3)*B(2)"},
    ],
    "mcdiarmid": across(SAMPLE_FUNCTIONS, t=[0, "1/2", "0.9", 2, 4]),
    "berry_esseen": at_normal(across(MOMENTS, m=[1, 4], x=["-1", "-1/3", "0", "1/2", "2"])),
    "normal_bounds": at_normal(grid(x=["-3", "-1/2", "1", "3"], a=[-3, "-1/2", 0, 1, 2], K=[0, 1, 8])),
}

MISQUOTATIONS = [
    ("markov", "<=", "<"),
    ("markov", "t*P", "t^2*P"),
    ("chebyshev", "/t^2", "/(2*t^2)"),
    ("chernoff", "exp(-theta*t)", "exp(-2*theta*t)"),
    ("paley_zygmund", "(1 - theta)^2", "(1 + theta)^2"),
    ("hoeffding", "-2*t^2", "-4*t^2"),
    ("bernstein", "v + b*t/3", "v"),
    ("chernoff_upper", "delta - (1 + delta)*log(1 + delta)", "-delta^2/3"),
    ("chernoff_lower", "delta^2/2", "delta^2*2"),
    ("sign_sum_law", "ceil", "floor"),
    ("binomial_law", "floor", "ceil"),
    ("binomial_expectation", "F(c)", "F(m - c)"),
    ("total_expectation", "E(average(Y, r)) == E(Y)", "E(average(Y, r)^2) == E(Y^2)"),
    ("known_factor", "W*E(Y)", "E(W)*E(Y)"),
    ("exchangeability", "E(Y) == E(W)", "Y == W"),
    ("mcdiarmid", "-2*t^2", "-4*t^2"),
    ("berry_esseen", "0.4748", "0.37"),
    ("normal_bounds", "a <= x implies", "a <= x + 2 implies"),
]

# Values at which the claim is false, so a hypothesis has to stand in the way.
MISUSES = [
    ("markov", {"Y": "X(1)", "t": 1}),
    ("chernoff", {"Y": "X(1)", "t": -3, "theta": -1}),
    ("paley_zygmund", {"Y": "B(1)", "theta": 20}),
    ("hoeffding", {"Y": "X(1)", "m": 4, "t": 4, "a": -1, "b": 1}),
    ("hoeffding", {"Y": "4*X(i)", "m": 1, "t": 4, "a": -1, "b": 1}),
    ("bernstein", {"Y": "X(1)", "m": 4, "t": 4, "b": 1, "v": 4}),
    ("bernstein", {"Y": "B(i)", "m": 1, "t": "0.9", "b": 0, "v": "0.09"}),
    ("chernoff_upper", {"Y": "B(1)", "m": 4, "mu": "0.4", "delta": 9}),
    ("chernoff_lower", {"Y": "B(1)", "m": 4, "mu": "0.4", "delta": 1}),
    ("sign_sum_law", {"Y": "2*B(i) - 1", "m": 2, "t": 1}),
    ("binomial_law", {"Y": "B(1)", "m": 2, "p": "1/10", "t": 1}),
    ("binomial_expectation", {"Y": "(J(i) - 1)/2", "m": 2, "p": "1/2", "F": "t^2"}),
    ("known_factor", {"W": "J(2)", "Y": "J(2)", "r": 2}),
    ("known_factor", {"W": "1", "Y": "J(1)", "r": 2}),
    ("known_factor", {"W": "J(J(1))", "Y": "J(2)", "r": 2}),
    ("known_factor", {"W": "1", "Y": "Lone", "r": 2}),
    ("exchangeability", {"Y": "X(1)*X(2)", "W": "X(1)*X(1)"}),
    ("exchangeability", {"Y": "X(1)*X(1)", "W": "X(1)*X(2)"}),
    ("exchangeability", {"Y": "sum(X(j), j, 1, 2)^2", "W": "sum(X(1), j, 1, 2)^2"}),
    ("exchangeability", {"Y": "sum(J(j), j, 1, 2)", "W": "sum(J(j), j, 1, 3)"}),
    ("exchangeability", {"Y": "M(1, 1)*M(1, 2)", "W": "M(2, 1)*M(2, 1)"}),
    ("exchangeability", {"Y": "2*J(1)", "W": "3*J(1)"}),
    ("exchangeability", {"Y": "average(X(1), 1)^2", "W": "average(X(2), 1)^2"}),
    ("exchangeability", {"Y": "average(X(1), 1)^2", "W": "average(X(1), 2)^2"}),
    ("mcdiarmid", {"Y": "X(1)", "W": "X(1)", "m": 1, "c": "1/10", "t": 1}),
    ("mcdiarmid", {"Y": "X(2)", "W": "X(row(2, i))", "m": 1, "c": "1/10", "t": 1}),
    ("mcdiarmid", {"Y": "X(0)", "W": "X(row(0, i))", "m": 1, "c": "1/10", "t": 1}),
    ("mcdiarmid", {"Y": "X(3/2)", "W": "X(ite(3/2 == i, 0, 3/2))", "m": 2, "c": "1/10", "t": 1}),
    ("berry_esseen", {**MOMENTS[0], "Y": "X(1)", "m": 4, "x": "-2", "Phi": facts.normal_cdf("-2")}),
    (
        "berry_esseen",
        {"Y": "X(i)*max(i^4, 2)", "mu": 0, "sigma": 2, "rho": 8, "m": 4, "x": "-2", "Phi": facts.normal_cdf("-2")},
    ),
    ("normal_bounds", {"x": 0, "a": 0, "K": 0, "Phi": "0.6"}),
]


def test_every_fact_is_exported_cross_tested_and_misquoted():
    stated = {id for fact in FACTS.values() for id in fact.names.statements if not id.startswith("library/")}
    assert stated == {fact.id for fact in FACTS.values()}
    assert set(FACTS) - {"azuma"} == set(INSTANCES) == {name for name, *_ in MISQUOTATIONS}
    assert all(fact.source and fact.label.title for fact in FACTS.values())


@pytest.mark.parametrize("name", INSTANCES)
def test_the_fact_holds_on_instances_that_meet_its_hypotheses(name):
    assert len(INSTANCES[name]) >= 4
    for values in INSTANCES[name]:
        assert tried(FACTS[name], values) == (True, True), values


@pytest.mark.parametrize(("name", "right", "wrong"), MISQUOTATIONS)
def test_the_same_instances_catch_a_misquotation(name, right, wrong):
    fact = FACTS[name]
    assert right in str(fact.claim)
    misquoted = replace(fact, id=f"{name} with {wrong}", claim=fact.names.claim(str(fact.claim).replace(right, wrong)))
    assert any(tried(misquoted, values) == (True, False) for values in INSTANCES[name])


@pytest.mark.parametrize(("name", "values"), MISUSES)
def test_a_false_instance_breaks_a_hypothesis(name, values):
    assert tried(FACTS[name], values) == (False, False)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("X(1)", "J(1)"),
        ("X(1) + X(2)", "X(1)*X(2)"),
        ("J(1)", "2"),
        ("X(1)", "16*X(2)"),
        ("Any(1)", "Any(2)"),
        ("Opaque(1)", "Opaque(2)"),
        ("Lone", "Lone"),
        ("X(J(1))", "X(J(2))"),
        ("M(1, J(1))", "M(2, J(2))"),
        ("sum(X(j), j, 1, J(1))", "sum(X(j), j, 1, J(2))"),
        ("sum(X(j)/2^j, j, 1, oo)", "sum(X(j + 1)/2^j, j, 1, oo)"),
    ],
)
def test_quantities_whose_rows_cannot_be_matched_are_refused(first, second):
    with pytest.raises(InputError):
        facts.exchangeability.at(Y=first, W=second).resolve(NAMES)


@pytest.mark.parametrize(("last", "is_proved"), [("n + 1", True), ("n", False)])
def test_rows_are_compared_for_every_sample_size(last, is_proved):
    proof = sample_space()
    first, second = (f"abs(sum(X(j), j, 1, n) - X({row}))" for row in ("0", last))
    proof.step("swap", f"E({first}) == E({second})", ["n >= 1"], [facts.exchangeability.at(Y=first, W=second)])
    assert check(proof, jobs=1, timeout=60 if is_proved else 1).step("swap").status.proved == is_proved


def test_a_name_is_not_exchanged_across_the_edge_of_its_domain():
    rows, _ = facts.exchangeability.at(Y="Late(2)", W="Late(1)").resolve(NAMES)
    assert not holds_surely(conj(*rows.conditions))


@pytest.mark.parametrize("x", [-4, -1, 0, 2])
def test_the_series_is_the_normal_distribution_function(x):
    with ctx.workprec(128):
        value = span(evaluator().value(truncated(lower(NAMES.expression(facts.normal_cdf(str(x)))))))
        exact = (1 + (x / arb(2).sqrt()).erf()) / 2
        assert abs(value.lo - exact) < fmpq(1, 10**20) > abs(value.hi - exact)
