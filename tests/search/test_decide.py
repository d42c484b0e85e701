"""One obligation from start to finish: which evidence wins, and what an open verdict says."""

import pytest

from checkers.kernel.certificate import Certificate
from checkers.kernel.obligations import Kind, Obligation
from checkers.kernel.verdict import Evidence, Shows
from checkers.search.decide import decide
from checkers.search.explain import MAX_LINES, explain, method
from checkers.status import Status
from tests.search.claims import AMPLE, goal, obligation, verdict, with_premises, witness


def test_stored_evidence_that_holds_is_returned_without_a_search():
    stored = verdict("x >= 0; exp(x) >= 1 + x + x^2/2").evidence
    assert decide(obligation("x >= 0; exp(x) >= 1 + x + x^2/2"), 0, stored).evidence == stored


def test_stale_evidence_changes_no_verdict():
    stale = Evidence(Shows.PROOF, Certificate("smt", data=("linear", 1000)))
    assert decide(obligation("x >= 1; x >= 2"), AMPLE, stale) == verdict("x >= 1; x >= 2")


def test_the_time_limit_gives_unknown_with_advice():
    found = decide(obligation("x >= 0; exp(x) >= 1 + x + x^2/2"), 0)
    assert found.status == Status.UNKNOWN
    assert "time limit" in found.reason and "Split the range" in found.reason


def test_the_evidence_does_not_depend_on_an_ample_time_limit():
    task = obligation("0 < x < 3; 0 < y < 3; x*y*exp(-x*y - x/9) <= 0.354")
    assert decide(task, 100) == decide(task, 1000)
    assert decide(task, 100).status == Status.REFUTED


def test_a_false_premise_does_not_hide_a_false_claim():
    task = with_premises("x >= 1; x >= 2", "x >= 3")
    proof = Evidence(Shows.PROOF, Certificate("smt", data=("linear", 1000)))
    assert {decide(task, AMPLE, stored).status for stored in (None, proof)} == {Status.REFUTED}


def test_premises_that_fall_short_of_a_true_claim_are_a_gap():
    chain = "; ".join(f"q{i} + exp(-p) <= q{i + 1}" for i in range(12))
    task = Obligation(Kind.LINK, goal(f"p >= 1; q0 == log(2); {chain}; q12 >= 1"), goal("p >= 1; p + 1 >= 2"))
    found = decide(task, AMPLE)
    assert (found.status, witness(found)["q0"]) == (Status.GAP, "log(2)")


def test_a_claim_that_is_false_is_refuted_rather_than_a_gap():
    task = Obligation(Kind.LINK, goal("x >= 0; q >= x; q >= 1"), goal("x >= 0; x^2 + x >= 1"))
    assert decide(task, AMPLE).status == Status.REFUTED


def test_a_claim_too_costly_to_evaluate_does_not_hold_up_its_proof():
    literal = goal("n >= 10^12; sum(sum(1/(j + k), j, 1, n), k, 1, n) >= 0")
    assert decide(Obligation(Kind.LINK, goal("n >= 10^12; q >= 1; q >= 0"), literal), AMPLE).status.proved


@pytest.mark.parametrize(
    "text", ["n >= 6400; 16 <= p <= n/64; 0 < q == exp(-p)", "x^2 == 5", "2*n == 3*m + 1; m >= 10"]
)
def test_hypotheses_that_can_hold_get_a_point(text):
    found = verdict(text, Kind.EMPTY)
    assert (found.status, found.evidence.shows) == (Status.DISCHARGED, Shows.COUNTEREXAMPLE)


@pytest.mark.parametrize("text", ["log(x) > x", "n^2 == 2", "n >= 0; 2^n < n"])
def test_hypotheses_that_cannot_hold_are_vacuous(text):
    assert verdict(text, Kind.EMPTY).status == Status.VACUOUS


def test_an_account_names_the_main_moves_and_no_side_conditions():
    text = "n >= 1; sum(1/sqrt(k), k, 1, n) <= 2*sqrt(n)"
    certificate = verdict(text).evidence.certificate
    lines = explain(goal(text), certificate)
    assert lines[:2] == ["Use induction on n, from 1.", "Evaluate the claim at n = 1."]
    assert len(lines) <= MAX_LINES
    assert method(certificate).startswith("induction, enumeration")


def test_an_account_of_a_plain_proof_is_one_line():
    text = "x >= 2; 3*x >= 5"
    assert explain(goal(text), verdict(text).evidence.certificate) == [
        "The claim follows by polynomial arithmetic (z3)."
    ]
