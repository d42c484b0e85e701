"""Null sets, infinite expectations, undeclared randomness and contradictory citations."""

import pytest

from checkers import InputError, Proof, Status, by, check, facts
from checkers.proof.adoption import library_in_reach
from checkers.proof.generality import generalised_citations


def world():
    proof = Proof("Chance")
    proof.variables("x, y, t: real", "i, n: int")
    proof.source("Sign(i)", "sign")
    proof.source("G(i)")
    return proof


def result(proof):
    return check(proof, jobs=1, timeout=60)


@pytest.mark.parametrize(
    "atomless", ["G(1)", "Mixed", "Anything", "sum(Sign(i)/2^i, i, 1, oo)", "average(G(1)*Sign(2), 2) + G(3)"]
)
def test_what_holds_almost_surely_for_each_value_is_not_used_at_a_random_one(atomless):
    proof = world()
    proof.quantity("Mixed", "a function of all the signs", [proof.definitions[0]])
    proof.quantity("Anything", "some random number", random=True)
    law = proof.cite("law", f"P({atomless} != x) == 1", source="it has a density")
    never = proof.step("never", f"{atomless} != x", using=[law, by.certain(f"{atomless} != x")])
    passed_on = proof.step("passed-on", f"{atomless} != y", using=[never.at(x="y")])
    proof.step("at-an-integer", f"{atomless} != 3", using=[passed_on.at(y=3)])
    with pytest.raises(InputError, match="almost surely for each fixed y"):
        proof.step("false", "0 > 1", using=[passed_on.at(y=atomless)])


def test_the_report_says_in_what_sense_a_step_holds():
    proof = world()
    proof.step("plain", "x^2 >= 0")
    proof.step("always", "G(1)^2 >= 0")
    proof.step("finitely-many-outcomes", "Sign(1) > x", ["P(Sign(1) > x) == 1"], [by.certain("Sign(1) > x")])
    proof.step("almost", "G(1) > x", ["P(G(1) > x) == 1"], [by.certain("G(1) > x")])
    steps = result(proof).steps
    assert [(s.status.proved, s.almost_surely) for s in steps] == [(True, x) for x in (None, False, False, True)]


def test_an_expectation_that_is_not_shown_finite_is_assumed_by_all_that_rests_on_it():
    proof = world()
    proof.define("moment(t)", "E(exp(t*G(1)))")
    cancels = proof.step("cancels", "moment(2) - moment(2) == 0")
    proof.step("above", "x <= x", using=[cancels])
    proof.step("tilted", "1 > 0", using=[facts.chernoff.at(Y="G(2)", theta=3, t=1)])
    proof.step("bounded", "E(exp(t*Sign(1))) - E(exp(t*Sign(1))) == 0")
    found = result(proof)
    assert found.passes
    assert found.step("cancels").assumes == found.step("above").assumes == ("E(exp(2*G(1))) is finite",)
    assert (found.step("tilted").assumes, found.step("bounded").assumes) == (("E(exp(3*G(2))) is finite",), ())


@pytest.mark.parametrize(
    "claim", ["Var(T(n)) == 0", "P(T(n) > 1) != 1/2", "E(twice) == twice", "average(T(n), 1) == T(n)"]
)
def test_a_quantity_inside_a_probability_has_to_be_declared_random_or_not(claim):
    for random in (None, False):
        proof = world()
        proof.quantity("T(n)", "a running time", random=random)
        proof.define("twice", "2*T(n)")
        if random is None:
            with pytest.raises(InputError, match="random=True"):
                proof.step("claim", claim)
        else:
            assert proof.step("claim", claim).claim.is_formula


@pytest.mark.parametrize(
    ("claim", "given", "is_absurd"),
    [
        ("m(n) == x", [], True),
        ("m(n) >= x + 1 and m(n) <= x + 2", ["n >= 5000", "x >= 0"], True),
        ("m(n + 1) == m(n) + Sign(n)", ["n >= 0"], True),
        ("m(1) <= f(1) and m(1) >= f(1) + 1", [], True),
        ("m(n) <= x", ["x >= n"], False),
        ("m(n + 1) == m(n) + 1", ["n >= 0"], False),
    ],
)
def test_a_citation_that_contradicts_itself_fails(claim, given, is_absurd):
    proof = world()
    proof.quantity("m(n)", "a mean", random=False)
    proof.function("f(x)")
    proof.cite("cited", claim, given, source="a book")
    [step] = result(proof).steps
    assert step.status == (Status.VACUOUS if is_absurd else Status.CITED)
    assert not is_absurd or "proof.fix" in step.failure.message


@pytest.mark.parametrize("auto", [False, True])
@pytest.mark.parametrize(
    ("cited", "consequence", "other"),
    [("f(x) <= 1", "f(0) <= 2", "3"), ("f(x) <= f(x + 1)", "f(0) <= f(1) + 1", "-2*x")],
)
def test_a_citation_is_about_one_function_until_that_is_replaced(cited, consequence, other, auto):
    proof = Proof("One function", auto=auto)
    proof.variables(x="real")
    proof.function("f(x)")
    proof.quantity("anything", "a number", random=False)
    general = proof.step("general", "f(0)^2 >= 0")
    book = proof.cite("book", cited, source="a book")
    follows = proof.step("follows", consequence, using=[] if auto else [book.at(x=0)])
    proof.step("kept", f"{consequence} and f(1)^2 >= 0", using=[follows.at(f="f(x)"), general.at(f="f(x + 1)")])
    proof.step("direct", "anything == 7", using=[book.at(f=other, x=0)])
    proof.step("indirect", "anything == 7", using=[follows.at(f=other)])
    steps = result(proof).steps
    assert [step.status for step in steps] == ["discharged", "cited", *["discharged"] * 2, *["vacuous"] * 2]
    assert "puts something else for f" in steps[-1].failure.message
    assert not any(step.assumes for step in steps[:4])


def test_what_replaces_a_cited_function_assumes_the_citation_of_every_function():
    proof = Proof("Two functions")
    proof.variables(x="real", f="real -> real", h="real -> real")
    proof.quantity("anything", "a number", random=False)
    book = proof.cite("book", "f(x) <= f(x + 1)", source="a book")
    renamed = proof.step("renamed", "h(0) <= h(1)", using=[book.at(f="h(x)", x=0)])
    proof.step("above", "h(0) <= h(1) + 1", using=[renamed])
    proof.step("false", "anything == 7", using=[renamed.at(h="-x")])
    found = result(proof)
    assert [step.assumes for step in found.steps] == [(), *[("'book' holds for every f",)] * 3]
    assert found.step("false").status == Status.VACUOUS


def test_a_citation_from_another_proof_is_about_every_function():
    shelf, proof = Proof("Shelf"), world()
    shelf.variables(x="real")
    proof.quantity("anything", "a number", random=False)
    shelf.function("f(x)")
    proof.step("false", "anything == 7", using=[shelf.cite("book", "f(x) <= 1", source="a book").at(f=2, x=0)])
    assert result(proof).step("false").status == Status.VACUOUS


def test_citations_that_contradict_each_other_fail_where_they_meet():
    proof = world()
    proof.quantity("m(n)", "a mean")
    low = proof.cite("low", "m(n) >= n", ["n >= 1"], source="a book")
    high = proof.cite("high", "m(i) <= 50", source="another")
    first = proof.step("first", "m(1) >= 1", using=[low.at(n=1)])
    proof.step("both", "1 <= m(1) <= 50", using=[first, high.at(i=1)])
    assert [step.status for step in result(proof).steps] == [Status.CITED] * 2 + [Status.DISCHARGED, Status.VACUOUS]


def test_a_true_citation_is_not_refuted_on_instances_that_it_does_not_cover():
    proof = world()
    proof.source("J", "uniform", "n")
    proof.cite("rowless", "average(J, i) == J", ["n >= 1"], source="J is in no row")
    total = "sum(Sign(n*i), i, 1, 2)"
    proof.cite("apart", f"E({total}^2) == 2", independent=total, source="variances add")
    assert result(proof).passes


def test_deeply_shared_definitions_are_read_once():
    proof = world()
    proof.define("d0", "Sign(0)")
    for k in range(1, 41):
        proof.define(f"d{k}", f"d{k - 1}*(d{k - 1} + Sign({k}))")
    proof.step("apart", "E(d40*Sign(41)) == 0", using=[by.independent("d40", "Sign(41)")])
    assert result(proof).passes


def test_using_a_library_fact_generalises_no_citation():
    proof = Proof("A library fact", auto=True)
    proof.variables("i, m: int", "t: real")
    proof.source("U(i)", "sign")
    step = proof.step("tail", "P(sum(U(i), i, 1, m) >= m + 1) == 0", "m >= 1", facts.sign_sum_law.at(Y="U(i)"))
    with library_in_reach(step):
        assert generalised_citations(step, ()) == (set(), {})
