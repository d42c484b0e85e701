from fractions import Fraction
from itertools import product
from math import comb
from random import Random

import pytest
from flint import arb, fmpq

from checkers import Status, check
from proofsteps.sharp_tail import proof
from proofsteps.sharp_tail.audit import case_split, clean_event, draws, enumeration
from proofsteps.sharp_tail.audit.learner import Example, Predictor, Problem, every_example, exact, is_nonnegative

AUDITS = [id for id in proof.steps if id.startswith("audit-")]
PAPER = exact(proof.values())


def changed(**changes):
    return exact(proof.values(changes))


def failures(trials):
    return [point for point, holds in trials if not holds]


@pytest.mark.parametrize(
    "row",
    [
        (4096, 16, "-132.806909187", "126.886350728", "1.66816793748", "7.96426513773", "7.96418508799"),
        (65536, 64, "-2074.70784520", "2044.78728674", "7.71479305130", "7.99999999999", "7.99999999999"),
    ],
)
def test_table_1_has_the_independently_computed_rows(row):
    rows = list(clean_event.table_rows(PAPER))
    assert len(rows) == 14
    assert dict(zip(("n", "p_k", "log_q_star", "log_d_k", "q_ratio", "exact_34", "union_35"), row, strict=True)) in rows


@pytest.mark.parametrize(("n", "low", "high"), [(5, 0, 6), (100, 63, 101), (100, 60, 63), (333, 7, 300), (9, 4, 4)])
def test_binomial_counts_are_exact(n, low, high):
    assert clean_event.count_outcomes(n, low, high) == sum(comb(n, k) for k in range(low, high))


def test_the_floor_in_the_bank_size_is_exact():
    q_star = Fraction(sum(comb(4096, k) for k in range(2560, 4097)), 2**4096)
    term, growth = Fraction(1), Fraction(1)
    for k in range(1, 200):
        term *= Fraction(8, k)
        growth += term
    assert clean_event.clean_events(PAPER, 4096)[0].bank == 8 // (growth * q_star) == 8 // ((growth + term) * q_star)


def test_the_bank_sizes_have_45_to_899_digits():
    digits = [len(str(event.bank)) for n in clean_event.SIZES for event in clean_event.clean_events(PAPER, n)]
    assert (min(digits), max(digits)) == (45, 899)


def test_a_wide_enclosure_is_not_printed():
    with pytest.raises(ArithmeticError):
        clean_event.printed(arb(1, 1e-9))


def test_the_table_audit_catches_a_larger_probability():
    assert len(failures(clean_event.bounds_hold(changed(clean_prob="7.99")))) == 5


@pytest.mark.parametrize(
    ("n", "gamma", "levels"),
    [(1023, 0, []), (1024, 0, [16]), (4096, 0, [16, 64]), (4096, fmpq(1, 64), [16, 64]), (4096, fmpq(1, 63), [16])],
)
def test_scales_follow_8(n, gamma, levels):
    assert [scale.level for scale in Problem(PAPER, n, fmpq(1), fmpq(gamma)).scales()] == levels


def test_a_prediction_worked_by_hand():
    problem, ramps = Problem(PAPER, 3, fmpq(1), fmpq(1, 5)), [enumeration.toy_ramp(2, 0)] * 2
    h = Predictor(problem, ramps, [Example((1, 1), 1, -1, 1), Example((1, 1), 2, 1, 1), Example((1, -1), 2, -1, 1)])
    assert h.amplitudes == (fmpq(3, 10), fmpq(1, 10))
    assert [h.memory(cell) for cell in (1, 2, 3)] == [fmpq(-1, 20), 0, 0]
    assert h.loss(Example((1, -1), 1, 1, -1)) == fmpq(1, 2) - fmpq(2, 10) / 4 + fmpq(1, 20) + fmpq(1, 4)


def test_risk_is_the_plain_mean_and_order_does_not_matter():
    random, space = Random(1), every_example(2, 3)
    problem, ramps = Problem(PAPER, 9, fmpq(1), fmpq(1, 5)), [enumeration.toy_ramp(2, -3)] * 2
    for sample in (random.choices(space, k=9) for _ in range(20)):
        h, shuffled = Predictor(problem, ramps, sample), Predictor(problem, ramps, random.sample(sample, 9))
        assert h.risk(sample) == sum(map(shuffled.loss, sample)) / 9


def test_stability_reproduces_the_printed_sum():
    assert enumeration.largest_changes(PAPER) == (fmpq(2, 10), fmpq(1, 10), fmpq(1, 10))
    assert len(failures(enumeration.stability_is_sharp(changed(ramp_weight="1/3")))) == 1


def test_the_gap_identity_fails_when_the_prediction_can_be_negative():
    assert failures(enumeration.gap_identity(changed(sign_weight="1/2")))


def test_the_grid_meets_each_case_and_boundary():
    points = [point for point, _ in case_split.cases_hold(PAPER)]
    assert {point["case"] for point in points} == {"main", "no scale", "small p"}
    assert {6400, 16383, 16384} <= {point["n"] for point in points}
    assert {0, fmpq(1, 256), fmpq(1, 16), fmpq(1, 2), 1} <= {point["gamma"] / point["L"] for point in points}
    assert {1, 16, 64, 100, 256} <= {point["p"] for point in points}


@pytest.mark.parametrize(
    "changes",
    [
        {"c1": "1/100"},
        {"scale_share": "0.26"},
        {"memory_share": "1/63"},
        {"stray_bound": "0.13"},
        {"offset": "0.37"},
        {"memory_gamma": "0.26"},
        {"tail_rate": "0.9"},
    ],
)
def test_the_grid_catches_a_wrong_constant(changes):
    assert failures(case_split.cases_hold(changed(**changes)))


def test_drawn_features_lie_in_the_clean_event():
    problem = Problem(PAPER, draws.SIZE, fmpq(1), fmpq(1, 256))
    coordinates, features = draws.clean_features(Random(2), problem, 2)
    h = Predictor(problem, coordinates, [Example(x, 1, 1, 1) for x in features])
    exceptional, silent, *rivals = h.amplitudes
    assert sum(x[0] for x in features) >= problem.s_star == 4096
    assert (exceptional, silent) == (fmpq(1, 16), 0)
    assert rivals and all(0 < a <= exceptional / 4 for a in rivals)


def test_the_draws_catch_a_gain_that_only_rivals_break():
    found = failures(draws.gap_is_wide(changed(clean_gain="0.24")))
    assert {(point["k"], point["display"]) for point in found} >= {(2, "(17)"), (2, "(46)")}
    assert all(point["k"] for point in found)


@pytest.mark.parametrize(
    "changes",
    [
        {"scale_ratio": 2, "scale_per_width": 13, "score_level": "3/5", "cells": 10**15, "scale_share": "1/2"},
        {"n0": 10**12, "scale_cap": "1e-6", "c0": "1e-6"},
    ],
)
def test_the_audits_follow_other_valid_constants(changes):
    for audit in (case_split.cases_hold, draws.gap_is_wide):
        trials = list(audit(changed(**changes, offset="1/2")))
        assert trials and not failures(trials)


@pytest.mark.parametrize("changes", [{"scale_ratio": 1}, {"first_width": 0}, {"score_level": 2}])
def test_constants_that_define_no_learner_give_no_instance(changes):
    assert [*case_split.cases_hold(changed(**changes)), *draws.gap_is_wide(changed(**changes))] == []


def test_signs_with_a_root_are_exact():
    for a, b, root in product(range(-4, 5), range(-3, 4), range(3)):
        assert is_nonnegative(fmpq(a), fmpq(b), fmpq(root**2)) == (a + b * root >= 0)


def test_the_audits_pass_and_the_argument_does_not_use_them():
    result = check(proof, only=AUDITS, jobs=1)
    assert [result.step(id).status for id in AUDITS] == [Status.TESTED] * 5
    assert not any(set(step.premises) & set(AUDITS) for step in proof.steps.values())


def test_a_large_entry_shows_no_digit_that_was_not_computed():
    assert clean_event.printed(arb(138974325803123)) == "1.38974325803e+14"
