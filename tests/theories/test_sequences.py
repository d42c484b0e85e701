"""Each method for sums proves a true claim and leaves its false neighbour, and each axiom needs its conditions."""

import pytest

from checkers import Proof
from checkers.kernel.certificate import Certificate, Goal, Lemma, Rejected
from checkers.kernel.derivation import Outline, derive
from checkers.kernel.evaluate import truth_at
from checkers.kernel.lemmas import parts
from checkers.kernel.obligations import Kind
from checkers.kernel.rules import check
from checkers.language.parser import parse
from checkers.language.terms import abstracted, conj, substitute, var
from checkers.runner.claims import read_claim
from checkers.search.budget import Budget
from checkers.search.premises import quantified
from checkers.search.relaxation import Hints
from checkers.search.theories import descent

SORTS = {"f": "real -> real", "A": "int, int -> real", "X": "int -> random"} | dict.fromkeys("abw", "int -> real")
SORTS |= dict.fromkeys("jmn", "int") | dict.fromkeys("cxy", "real")
WEIGHTS = "forall(w(i) >= 0, i, 1, n); sum(w(i), i, 1, n) == 1"


def is_proved(statement, units, prover=descent.prove):
    """Whether search finds a proof of each link and of its definedness. The kernel must accept all that it finds."""
    for needed in derive(statement, Outline(), {}).obligations:
        if needed.kind in (Kind.DEFINED, Kind.LINK):
            if (proof := prover(needed.goal, Budget.of(600, units), needed.context)) is None:
                return False
            check(needed.goal, proof, needed.context, needed.context.ignores_null_sets)
    return True


def claim(text, given):
    return read_claim(text, ["n >= 1", *filter(None, given.split("; "))], SORTS)


@pytest.mark.parametrize(
    ("text", "given"),
    [
        ("f(y + 1) <= y + 1", "forall(f(x) <= x, x)"),
        ("c^2 <= 4*y", "forall(c*x <= x^2 + y, x)"),
        ("A(n, 1) >= 0", "forall(forall(A(i, k) >= 0, k, 1, i), i, 1, oo)"),
        ("c > 0", "exists(a(i) > 0, i, 1, n); forall(a(i) <= c, i, 1, n)"),
        ("sum(X(i), i, 1, n) >= 0", "forall(X(i) >= 0, i, 1, n)"),
        ("log(sum(exp(a(i)), i, 1, n)) >= a(j)", "1 <= j <= n"),
        ("sum(a(i), i, 1, m) <= sum(a(i), i, 1, n)", "0 <= m <= n; forall(a(i) >= 0, i, 1, n)"),
        ("sum(a(n - i), i, 0, n) == sum(a(i), i, 0, n)", ""),
        ("sum(a(i), i, 1, n) < sum(b(i), i, 1, n)", "forall(a(i) < b(i), i, 1, n)"),
        ("sum(w(i)*a(i), i, 1, n) <= maxof(a(i), i, 1, n)", WEIGHTS),
        ("sum(b(i), i, 1, n) <= a(1)", "forall(0 <= a(t + 1) <= a(t) - b(t), t, 1, n)"),
        ("sum(ite(i == j, 0, a(i)), i, 1, n) == sum(a(i), i, 1, n) - a(j)", "1 <= j <= n"),
        ("sum(sum(A(i, k), k, 1, m), i, 1, n) == sum(sum(A(i, k), i, 1, n), k, 1, m)", ""),
        ("sum(sum(A(i, k), k, 1, i), i, 1, n) == sum(sum(A(i, k), i, k, n), k, 1, n)", ""),
        ("f(sum(w(i)*a(i), i, 1, n)) <= sum(w(i)*f(a(i)), i, 1, n)", f"convex(f); {WEIGHTS}"),
        ("n*sum(w(i)^2, i, 1, n) >= sum(w(i), i, 1, n)^2", ""),
        ("prod(a(i), i, 1, n) <= exp(sum(b(i), i, 1, n))", "forall(0 <= a(i) <= exp(b(i)), i, 1, n)"),
        ("sum(a(i), i, 1, oo) <= 1/2", "forall(0 <= a(i) <= 1/3^i, i, 1, oo)"),
        ("n*a(n) <= sum(a(i), i, 1, n)", "forall(a(t + 1) <= a(t), t, 1, oo)"),
        ("a(n) <= 1", "a(1) == 1/2; forall(a(t + 1) == a(t)^2, t, 1, oo)"),
    ],
)
def test_a_true_claim_is_proved(text, given):
    assert is_proved(claim(text, given), 3000)


@pytest.mark.parametrize(
    ("text", "given"),
    [
        ("a(n + 1) >= 0", "forall(a(i) >= 0, i, 1, n)"),
        ("a(j) <= sum(a(i), i, 1, n)", "1 <= j <= n"),
        ("sum(a(i), i, 1, m) < sum(b(i), i, 1, m)", "forall(a(i) < b(i), i, 1, m)"),
        ("sum(w(i)*a(i), i, 1, n) <= c", "sum(w(i), i, 1, n) == 1; forall(a(i) <= c, i, 1, n)"),
        ("sum(a(i), i, 1, oo) >= 0", "forall(0 <= a(i) <= 1/i, i, 1, oo)"),
    ],
)
def test_a_false_claim_is_not(text, given):
    assert not is_proved(claim(text, given), 250)


def test_named_steps_and_definitions_are_used_under_sums():
    proof = Proof("Normalised weights")
    proof.fix("n: int")
    proof.variables("i, t: int", "a: int, int -> real")
    proof.assume("n >= 1")
    proof.define("Z(t)", "sum(a(t, i)^2 + 1, i, 1, n)")
    proof.define("w(t, i)", "(a(t, i)^2 + 1)/Z(t)")
    bound = proof.cite("bound", "a(t, i) <= t", ["1 <= i <= n"], source="an assumption")
    mean = proof.step("mean", "sum(w(t, i)*a(t, i), i, 1, n) <= t")

    def naming(*steps):
        return lambda goal, budget, kernel: quantified.prove(goal, kernel, Hints(steps=steps), budget)

    assert is_proved(mean, 3000, naming(bound.id))
    assert not is_proved(mean, 150, naming())


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("sum_member", ["k -> 3 - 2*k", "1", "2", "1"]),
        ("sum_member", ["k -> k", "1", "2", "4"]),
        ("sum_single", ["1", "2", "3"]),
        ("sum_single", ["1", "2", "3/2"]),
        ("sum_reverse", ["k -> k", "1", "2", "1/2"]),
        ("sum_triangle", ["k j -> 1", "2", "2", "1", "0"]),
        ("sum_cauchy", ["k -> 1", "k -> 1", "k -> 2", "1", "2"]),
        ("sum_cauchy", ["k -> 3 - 2*k", "k -> 3 - 2*k", "k -> 1", "1", "2"]),
        ("prod_order", ["k -> -2", "k -> 1", "1", "2"]),
        ("prod_exp", ["k -> 2", "k -> 0", "1", "2"]),
        ("maxof_attained", ["k -> k", "2", "1"]),
    ],
)
def test_an_axiom_fails_without_its_conditions_and_is_refused_there(name, arguments):
    def read(text):
        names, _, body = text.rpartition("->")
        indices = [var(letter, "int") for letter in names.split()]
        return abstracted(substitute(parse(body), {var(k.value): k for k in indices}), *indices)

    fact = Lemma(name, tuple(map(read, arguments)))
    instance = parts(fact, None)
    assert (truth_at(conj(*instance.conditions), {})[0], truth_at(instance.fact, {})[0]) == (False, False)
    with pytest.raises(Rejected):
        check(Goal.of((), instance.fact), Certificate("smt", lemmas=(fact,), data=("linear", 10_000)))
