"""The paper passes as encoded, and the mistakes that hide between true inequalities are caught."""

import copy
from dataclasses import replace
from fractions import Fraction

import pytest

from checkers import InputError, Status, by, check
from checkers.proof.trials import trial
from checkers.runner.checker import Checker
from checkers.runner.loading import Loaded
from proofsteps import sharp_tail
from proofsteps.sharp_tail.paper import STANDING

LARGE, CONFIDENCE = "n >= n0", [*STANDING, "1 <= p <= c0*n"]


@pytest.fixture(scope="module")
def result():
    return check(sharp_tail.proof)


@pytest.fixture(scope="module")
def proof():
    """A copy, to which tests add faulty steps. Each may use only the premises that it names."""
    proof = copy.deepcopy(sharp_tail.proof)
    proof.names.is_auto = False
    return proof


def alone(proof, id, **constants):
    """The finding on one step, whatever lies beneath it."""
    with Checker(Loaded(proof), jobs=1) as checker:
        [(_, _, finding)] = checker.findings([(id, proof.values(constants))])
    return finding


def test_every_step_passes_with_no_warning(result):
    assert [(step.id, step.status) for step in result.steps if not step.status.passes or step.warnings] == []


def test_every_label_is_covered_and_every_display_of_the_argument_is_proved(result):
    covered = {ref for item in (*result.steps, *result.definitions, *result.tables) for ref in item.refs}
    proved = {ref for step in result.steps if step.status.proved for ref in step.refs}
    assert covered >= set(result.labels)
    assert proved >= {f"({number})" for number in (*range(4, 9), *range(13, 49))}


def test_the_results_rest_on_textbook_facts_alone(result):
    for id in ("theorem1", "corollary2"):
        assert result.step(id).rests_on == result.step(id).assumes == ()
    assert all(result.step(id).status.proved and result.step(id).established for id in ("theorem1", "corollary2"))


def test_theorem_1_rests_on_the_displays_of_the_paper(result):
    beneath = ["theorem1"]
    for id in beneath:
        beneath += (used for used in result.step(id).uses if used not in beneath)
    labels = {ref for id in beneath for ref in result.step(id).refs}
    assert labels >= {"Lemma 3", "Lemma 4", "Lemma 5", *(f"({number})" for number in range(13, 49))}


def test_the_constants_are_the_thirty_nine_of_the_interface(result):
    assert len(result.constants) == 39
    assert {name for step in result.steps for name in step.constants} == {c.name for c in result.constants}


def test_the_stray_sum_is_refuted_just_below_its_value():
    finding = alone(sharp_tail.proof, "stray-sum", stray_bound="0.019")
    assert (finding.status, finding.failure.witness) == (Status.REFUTED, {"p": "16"})
    assert alone(sharp_tail.proof, "stray-sum", stray_bound="0.02").status.proved


def test_the_central_bound_needs_6400():
    finding = alone(sharp_tail.proof, "central-threshold", n0=6399)
    assert (finding.status, finding.failure.witness) == (Status.REFUTED, {"n": "6399"})


@pytest.mark.parametrize("dropped", ["case-main", "case-no-scale", "case-small-p"])
def test_a_dropped_case_is_a_gap(proof, dropped):
    kept = [proof.steps[id] for id in ("case-main", "case-no-scale", "case-small-p") if id != dropped]
    proof.step(f"without-{dropped}", "P(Wide) >= exp(-p)", CONFIDENCE, [by.cases(*kept)])
    finding = alone(proof, f"without-{dropped}")
    assert finding.status == Status.GAP
    assert "case" in finding.failure.where + finding.failure.message


def test_lemma_5_cannot_be_used_beyond_n(proof):
    lemma = proof.steps["lemma5"].at(p="p")
    proof.step("beyond-n", "P(Sampling) >= chance", [LARGE, "1 <= p <= 2*n"], [lemma])
    finding = alone(proof, "beyond-n")
    assert finding.status == Status.GAP
    assert Fraction(finding.failure.witness["p"]) > Fraction(finding.failure.witness["n"])


def test_two_events_on_one_source_do_not_multiply(proof):
    claim = "P(Clean(0) and Idle) == P(Clean(0))*P(Idle)"
    given = [*CONFIDENCE, "K >= 0"]
    proof.step("same-source", claim, given, [by.independent("Clean(0)", "Idle")])
    proof.step("other-source", claim.replace("Idle", "F"), given, [by.independent("Clean(0)", "F")])
    assert [alone(proof, id).status for id in ("same-source", "other-source")] == [Status.GAP, Status.DISCHARGED]


def test_an_integer_lemma_cannot_be_used_at_a_real(proof):
    growth = proof.steps["tail-growth-base"]
    proof.step("at-a-real", "(x + 1)*level_ratio^x <= tail_growth^x", ["x >= 1"], [growth.at(r="x")])
    finding = alone(proof, "at-a-real")
    assert finding.status == Status.GAP
    assert Fraction(finding.failure.witness["x"]).denominator > 1


@pytest.mark.parametrize(("exponent", "status"), [("x^2/(2*m)", Status.CITED), ("x^2/m", Status.REFUTED)])
def test_hoeffding_misquoted_is_refuted(proof, exponent, status):
    proof.cite(exponent, f"P(V(m) >= x) <= exp(-{exponent})", ["m >= 1", "x >= 0"], source="memory")
    assert alone(proof, exponent).status == status


TOY = {"first_width": 1, "scale_ratio": 2, "scale_per_width": 1, "scale_cap": 1, "bank_decay": "1/2", "n0": 1, "L": 1}
TWO_GROUPS = {**TOY, "n": 3, "gamma": 0, "score_level": 1, "bank_size": "1/2"}
ONE_GROUP = {**TOY, "n": 4, "gamma": "2/3", "score_level": "1/2", "bank_size": "3/2"}
TINY = {**TOY, "n": 1, "gamma": 1, "score_level": 1, "bank_size": 2, "cells": 2, "ramp_weight": "1/32"}


@pytest.mark.parametrize(
    ("id", "instances"),
    [
        ("clean-exact", [{**TWO_GROUPS, "k": 0}, {**TWO_GROUPS, "k": 1}, {**ONE_GROUP, "k": 0}]),
        ("distinct-cells", [{"n": 3, "n0": 1, "cells": "1/2", "distinct_prob": "1/4"}]),
        ("gap-identity", [TINY]),
        ("fourth-moment", [{"m": m} for m in range(7)]),
    ],
)
def test_what_the_rules_derive_agrees_with_complete_enumeration(id, instances):
    exact = tuple({name: Fraction(value) for name, value in instance.items()} for instance in instances)
    step = replace(sharp_tail.proof.steps[id], kind="tested", instances=exact)
    assert trial(step, sharp_tail.proof.values()).detail.startswith(f"held on {len(instances)} instance")


def test_a_wrong_scale_ratio_shows_at_the_display_that_it_breaks():
    assert alone(sharp_tail.proof, "scale-share", scale_ratio=5).status == Status.REFUTED
    assert "(22)" in sharp_tail.proof.steps["scale-share"].label.refs


def test_the_learner_cannot_depend_on_p(proof):
    with pytest.raises(InputError, match="would depend on p"):
        proof.define("D_p", "ceil(cells*n^2*p)", given=[LARGE])


def test_the_neighbouring_loss_cannot_be_typed_by_hand(proof):
    with pytest.raises(InputError, match="loss'"):
        proof.define("loss'(s, z)", "loss(z)", given=STANDING)
