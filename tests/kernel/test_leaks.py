"""A step passes on no more than was checked of it, and says what that assumes."""

from dataclasses import replace
from fractions import Fraction

import pytest

from checkers import InputError, check
from checkers.kernel.certificate import Goal, Lemma, Rejected
from checkers.kernel.lemmas import parts
from checkers.kernel.logic import abstraction
from checkers.kernel.lowering import lower
from checkers.kernel.signature import Declaration
from checkers.language.terms import subterms, var
from checkers.runner.formal import read_signature
from tests.kernel.world import HEAVY, status_of, world


def test_a_mean_that_a_constant_cancels_is_not_finite_for_free():
    proof = world()
    proof.step("finite", f"integrable({HEAVY})", using=[proof.step("zero", f"c*E({HEAVY}) == 0")])
    assert check(proof, jobs=1, timeout=60).step("finite").assumes == (f"E({HEAVY}) is finite",)


def test_the_check_of_a_definition_does_not_make_its_means_finite():
    proof = world()
    proof.define("m(x)", "E(X)/(x^2 + 1)")
    fact = parts(Lemma("step:define-m", (var("X"), proof.names.read(HEAVY))), proof.names.meanings_at()).fact
    assert {"E", "integrable"} & {t.op for t in subterms(fact)} == {"E"}


def test_an_assumption_about_an_arbitrary_function_covers_what_replaces_it():
    proof = world()
    square = proof.step("square", "E(f(N)^2) >= 0")
    proof.step("finite", f"integrable({HEAVY}^2)", using=[square.at(f="exp(x^2)")])
    found = check(proof, jobs=1, timeout=60)
    assert found.step("square").assumes == ("E(f(N)^2) is finite",)
    assert found.step("finite").assumes == ("E(f(N)^2) is finite, also with what 'finite' puts for f",)


def test_a_hidden_constant_cannot_be_asked_to_exceed_itself():
    with pytest.raises(InputError, match="hidden constant"):
        world().step("own", "hidden_constant(0, 1) + 1 <= O(1)")
    with pytest.raises(InputError, match="hidden constant"):
        world().define("own", "hidden_constant(0, 1)")


def test_a_mean_that_only_the_reading_of_an_order_holds_is_not_finite_for_free():
    proof = world()
    proof.step("finite", f"integrable({HEAVY})", using=[proof.step("zero", f"E(N) <= 0*O(E({HEAVY})^2)")])
    found = check(proof, jobs=1, timeout=60).step("finite")
    assert found.assumes or not found.status.passes


def test_reals_do_not_stand_in_for_vectors_in_an_equation_for_each_real():
    def operators(claim):
        return {t.op for t in subterms(abstraction(Goal.of((), world().names.read(claim)))[0].claim)}

    assert "sup" not in operators("u != 0 implies sup(indicator(x*u == v), x, -oo, oo) >= 1")
    assert "sum" in operators("sum(k*u, k, 1, n) == v")


@pytest.mark.parametrize("name", ["Twice", "X", "Later"])
def test_a_quantity_reads_only_sources(name):
    proof = world()
    proof.define("Twice", "2*N")
    with pytest.raises(InputError, match="only sources"):
        proof.names.declare(Declaration("quantity", "Q", (), "real", True, reads=(name,)))


def test_a_bound_variable_does_not_capture_a_constant_in_a_formula():
    proof = world()
    proof.define("Scaled", "E(c*X)")
    proof.define("whole(x)", "integral(c*x, c, 0, 1)")
    names, meanings = proof.names, proof.names.meanings_at()
    [need] = meanings.finiteness(names.read("integral(Scaled, c, 0, 1)"))
    assert var("c") in need.free
    assert meanings.body(names.read("whole(Scaled)")).args[1] != var("c")


@pytest.mark.parametrize("claim", ["sup(same(c), c, 0, 1) >= 1", "integral(same(c), c, 0, 1) == 1/2"])
def test_a_bound_variable_does_not_take_the_value_of_a_constant(claim):
    proof = world()
    proof.define("same(x)", "x")
    proof.step("true", claim)
    assert check(proof, jobs=1, timeout=60).step("true").status.proved


@pytest.mark.parametrize("form", ["sum(f(k), k, 1, oo)", "integral(f(x), x, 0, 1)", "limit(f(x), x, 0)"])
def test_to_ask_whether_something_converges_is_not_to_say_so(form):
    proof = world()
    asked = proof.step("asked", "1 > 0", [f"converges({form}) or n == 1"])
    assert asked.hypotheses(proof.names.meanings_at()) == (lower(asked.given[0]),)
    proof.step("either", f"not converges({form}) or {form} < {form} + 1")
    assert check(proof, jobs=1, timeout=60).step("either").status.proved


def test_a_mean_is_finite_throughout_the_range_of_a_variable_named_like_a_constant():
    names = world().names
    [need] = names.meanings_at({"c": Fraction(0)}).finiteness(names.read("integral(E(exp(c*X)), c, 1, 2)"))
    assert names.read("integrable(exp(c*X))") in subterms(need) and not need.free


@pytest.mark.parametrize("part", ["g(x, 1)", "g(x, 0)", "g(1, x)", "g(0*x, 1)", "g(x, x)"])
def test_a_hypothesis_on_part_of_a_function_does_not_say_that_it_is_differentiable(part):
    proof = world()
    proof.variables(g="real, real -> real")
    proof.step("slope", "grad(g(x, 1), x, 0)^2 >= 0 and differentiable(g(x, 2), x)", [f"differentiable({part}, x)"])
    assert check(proof, jobs=1, timeout=60).step("slope").assumes == ("g is differentiable",)


@pytest.mark.parametrize(
    "claim", ["sup(n^2, n, 0, 1) < 0", "inf(n, n, 0, 1) < 0", "increasing(n^2 - n, n)", "limit(n, n, 0, 1) == 0"]
)
def test_an_integer_is_not_taken_for_a_real(claim):
    with pytest.raises(InputError, match="ranges over the reals"):
        world().step("over", claim)


def test_a_sequence_tends_to_its_limit_along_the_integers():
    proof = world()
    proof.step("whole", "tends(n - floor(n), n, 0) and tends(1/n, n, 0)")
    proof.step("more", "limit(f(x), x, oo) == 0", ["tends(f(n), n, 0)"])
    report = check(proof, jobs=1, timeout=60)
    assert report.step("whole").status.proved and report.step("whole").integers == ("n",)
    assert not report.step("more").status.passes


@pytest.mark.parametrize("name", ["h", "g", "S", "a"])
def test_a_report_shows_the_sorts_of_a_name_s_parameters(name):
    proof = world()
    proof.define("h(k)", "k^2 - k")
    proof.function("g(u)")
    proof.source("S(k)", "sign")
    proof.recurrence("a(0, k) == k", "a(n + 1, k) == 2*a(n, k)")
    report = check(proof, jobs=1, timeout=60)
    read_signature(report)
    [shown] = (d for d in report.definitions if d.id == name)
    assert shown.sorts == ({"g": "u vector", "a": "n, k integer"}.get(name, "k integer"),)
    forged = tuple(replace(d, sorts=()) if d is shown else d for d in report.definitions)
    with pytest.raises(Rejected, match=f"parameters of {name}"):
        read_signature(replace(report, definitions=forged))


def test_a_report_tells_the_user_s_function_from_the_built_in_one():
    proof = world()
    proof.step("before", "P(N > 0) <= 1")
    proof.define("P(x)", "x + 1")
    proof.step("after", "P(1) == 2 and Pr(N > 0) <= 1")
    report = check(proof, jobs=1, timeout=60)
    before, after = report.steps
    assert after.statement.text == "P(1) == 2 and Pr(N > 0) <= 1"
    assert not before.notes and "not the built-in" in after.notes[0]
    assert read_signature(report).statements["after"].claim.args[1].args[0].op == "P"
    for forged in [(before, replace(after, notes=())), (replace(before, notes=after.notes), after)]:
        with pytest.raises(Rejected, match="built in"):
            read_signature(replace(report, steps=forged))


@pytest.mark.parametrize("claim", ["forall(n^2 >= n, n)", "Grows"])
def test_a_report_shows_that_a_bound_variable_is_an_integer(claim):
    proof = world()
    proof.define("Grows", "forall(n^2 >= n, n)")
    proof.step("square", claim)
    report = check(proof, jobs=1, timeout=60)
    assert report.step("square").integers == ("n",)
    read_signature(report)
    with pytest.raises(Rejected, match="integers"):
        read_signature(replace(report, steps=tuple(replace(step, integers=()) for step in report.steps)))


def test_a_report_shows_which_sources_a_quantity_reads():
    proof = world()
    proof.quantity("Q", "the output", [proof.source("S", "sign")])
    proof.step("same", "Q == Q")
    report = check(proof, jobs=1, timeout=60)
    read_signature(report)
    *others, quantity = report.definitions
    forged = replace(quantity, formal={**quantity.formal, "reads": ["N"]})
    with pytest.raises(Rejected, match="what Q reads"):
        read_signature(replace(report, definitions=(*others, forged)))


@pytest.mark.parametrize(
    "claim",
    ["exp(-Omega(n)) <= 0", "2^(-Omega(n)) <= 1/2^(n^2)", "1 - exp(-Omega(n)) >= 1", "-2*n*exp(-Omega(n)) >= 0"],
)
def test_an_exponential_of_a_lower_bound_is_no_definite_bound(claim):
    with pytest.raises(InputError, match="no bound in this direction"):
        world().step("small", claim, ["n >= 1"])


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        ("replaced(average(S(1), 1), 1) == S(0)", "refuted"),
        ("replaced(Mean, 1) == S(0)", "refuted"),
        ("replaced(average(S(2), 1), 2) == S(0)", "discharged"),
    ],
)
def test_a_row_that_is_averaged_over_is_not_replaced(claim, status):
    proof = world()
    proof.source("S(k)", "sign")
    proof.define("Mean", "average(S(1), 1)")
    proof.step("row", claim)
    assert check(proof, jobs=1, timeout=60).step("row").status == status
    with pytest.raises(InputError, match="spare row"):
        proof.step("spare", "replaced(average(S(1), 0), 1) == 0")


def test_a_test_point_that_is_averaged_over_is_not_replaced():
    proof = world()
    proof.source("S(k)", "sign")
    proof.define("Risk", "average(S(-1), -1)")
    with pytest.raises(InputError, match="test point"):
        proof.step("row", "replaced(Risk, -1) == S(0)")


@pytest.mark.parametrize(
    ("claim", "given", "status"),
    [
        ("0 <= x*exp(-Omega(n))", "x < 0", "refuted"),
        ("1 <= 1 + log(x)*exp(-Omega(n))", "0 < x < 1", "refuted"),
        ("0 == exp(-Omega(n))", "x == x", "refuted"),
        ("1 == exp(exp(-Omega(n)))", "x == x", "refuted"),
        ("0 <= x*exp(-Omega(n))", "x >= 0", "discharged"),
        ("x > 0", "x == exp(-Omega(n))", "discharged"),
        ("exp(-Omega(n)) == exp(-Omega(n))", "x == x", "discharged"),
    ],
)
def test_an_exponential_of_an_order_is_never_zero(claim, given, status):
    assert status_of(world(), claim, ["n >= 1", given]) == status


@pytest.mark.parametrize(
    ("claim", "given", "status"),
    [
        ("replaced(Risk, n) == S(0)", "n == -1", "gap"),
        ("Other(n) == S(0)", "n == -1", "gap"),
        ("replaced(Other(n), 5) == S(0)", "n == -1", "gap"),
        ("replaced(average(S(-1), -1), n) == S(0)", "n == -1", "refuted"),
        ("replaced(average(S(1), n), 1, n) == S(0)", "n == 1", "refuted"),
        ("sum(replaced(Risk, k), k, 1, n) == sum(Other(k), k, 1, n)", "n >= 1", "discharged"),
    ],
)
def test_a_variable_row_is_not_one_that_is_averaged_over(claim, given, status):
    proof = world()
    proof.source("S(k)", "sign")
    proof.define("Risk", "average(S(-1), -1)")
    proof.define("Other(k)", "replaced(Risk, k)")
    assert status_of(proof, claim, [given]) == status
