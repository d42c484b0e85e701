"""Claims about random quantities: what search proves, and what a missing hypothesis stops."""

import pytest

from checkers import InputError, Proof, check
from checkers.kernel.certificate import Lemma, Rejected
from checkers.kernel.lemmas import instance
from checkers.runner.claims import read_claim
from checkers.runner.examine import Job, examine

SORTS = {**dict.fromkeys("XYZ", "random"), "W": "int -> random", "n": "int", **dict.fromkeys("abt", "real")}


def finding(step, effort=1):
    return examine(step, Job({}, 120, effort=effort), {})


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("P(X >= 2) <= E(X^2)/4", []),
        ("E(X*Y)^2 <= E(X^2)*E(Y^2)", []),
        ("E(sin(X)*Y^2) == E(sin(X))*E(Y^2)", ["independent(X, Y)"]),
        ("E(X*Y) == 0", ["known(X, Z)", "conditional(Y, Z) == 0"]),
        ("P(X >= t) <= exp(-t^2/8)", ["normal(X, 0, 4)", "t >= 0"]),
        ("P(X > 3) == exp(-3*a)", ["exponential(X, a)"]),
        (
            "Var(sum(W(i), i, 1, n)) == n",
            ["n >= 0", "independent_terms(W(i), i, 1, n)", "forall(Var(W(i)) == 1, i, 1, n)"],
        ),
    ],
)
def test_search_finds_the_pointwise_inequality(claim, given):
    found = finding(read_claim(claim, given, SORTS))
    assert found.status.proved and not found.basis.assumed


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("E(X*Y) == 0", ["conditional(Y, Z) == 0"]),
        ("independent(X + Y, Z)", ["independent(X, Z)", "independent(Y, Z)"]),
        ("independent(W(1) + W(2), W(2))", ["independent_terms(W(i), i, 1, 3)"]),
    ],
)
def test_a_missing_hypothesis_stops_the_proof(claim, given):
    assert not finding(read_claim(claim, given, SORTS), effort=0.1).status.proved


@pytest.mark.parametrize(
    ("claim", "given", "holds"),
    [
        ("P(J(i) != k) == 1 - 1/n", "1 <= k <= n", True),
        ("P(J(i) == J(k)) == 1/n", "i != k", True),
        ("E(sum(indicator(J(i) == k), i, 1, n)) == 1", "1 <= k <= n", True),
        ("P(forall(J(i) != 1, i, 1, k)) == (1 - 1/n)^k", "k >= 1", True),
        ("P(J(i) != k) == 1 - 1/n", "0 <= k <= n", False),
        ("P(J(i) == J(k)) == 1/n", "i <= k", False),
    ],
)
def test_a_uniform_entry_takes_each_of_its_values_with_one_chance(claim, given, holds):
    proof = Proof("Uniform")
    proof.variables("i, k, n: int")
    proof.source("J(i)", "uniform", "n")
    assert finding(proof.step("chance", claim, ["n >= 1", given]), effort=1 if holds else 0.1).status.proved == holds


def real_source():
    proof = Proof("Finite means")
    proof.variables(i="int", n="int", b="real")
    proof.source("X(i)")
    proof.source("G(i)", "geometric", "1/2")
    return proof


@pytest.mark.parametrize(
    ("quantity", "given", "assumed"),
    [
        ("sin(X(1))*indicator(X(2) > 0)", [], ()),
        ("exp(sum(X(i), i, 1, n))", ["forall(P(abs(X(i)) <= b) == 1, i, 1, n)"], ()),
        ("X(1)*X(2)", ["E(X(1)^2) <= 1", "E(X(2)^2) <= 1"], ()),
        ("G(1)", [], ()),
        ("2*X(1) + b", [], ("E(X(1)) is finite",)),
        ("3^G(1)", [], ("E(3^G(1)) is finite",)),
    ],
)
def test_a_finite_mean_is_proved_or_listed(quantity, given, assumed):
    found = finding(real_source().step("mean", f"E({quantity}) <= E({quantity}) + 1", given), effort=0.5)
    assert found.status.proved and found.basis.assumed == assumed


@pytest.mark.parametrize(
    ("name", "terms"),
    [
        ("independent_groups", ["independent(X(1), X(2))", "X(1)", "joint(X(1))", "X(1)", "joint(X(1))"]),
        ("known_member", ["history(X(i), i, 1, n)", "G(1)"]),
        ("independent_ranges", ["independent_terms(X(i), i, 1, n)", "1", "1", "G(1)", "n"]),
    ],
)
def test_overlapping_groups_and_random_indices_are_refused(name, terms):
    with pytest.raises((Rejected, InputError)):
        instance(Lemma(name, tuple(map(real_source().names.read, terms))))


@pytest.mark.parametrize(
    ("quantity", "given", "is_finite"),
    [
        ("x(n)^2", "forall(forall(abs(g(b, c)) <= 1, b), c)", True),
        ("x(n)^2", "forall(abs(g(b, 0)) <= 1, b)", False),
        ("h(G(1))", "lipschitz(h, b)", True),
        ("h(X(1))", "lipschitz(h, b)", False),
    ],
)
def test_a_mean_is_finite_along_a_recurrence_or_a_slope(quantity, given, is_finite):
    proof = real_source()
    proof.variables(c="real", g="real, real -> real", h="real -> real")
    proof.recurrence("x(0) == 1", "x(n + 1) == x(n)/2 + g(X(n), x(n))")
    step = proof.step("mean", f"E({quantity}) <= E({quantity}) + 1", ["n >= 0", given])
    found = finding(step, effort=1 if is_finite else 0.1)
    assert found.status.proved and is_finite != bool(found.basis.assumed)


def test_a_mean_that_the_hypotheses_bound_is_not_listed_as_finite_by_hypothesis():
    proof = Proof("Presumed")
    proof.variables(X="random", Y="random")
    proof.step("means", "E(X^2) <= E(X^2 + Y^2)", ["abs(X) <= 1"])
    assert check(proof, jobs=1, timeout=60).step("means").assumes == ("E(X^2 + Y^2) is finite",)
