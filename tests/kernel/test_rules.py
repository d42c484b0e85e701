"""Each rule accepts an honest use, and lets no forged one through."""

import json
from contextlib import suppress

import pytest

from checkers.encoding import certificate_data, read_certificate
from checkers.kernel.certificate import Rejected
from checkers.kernel.rules import RULES, Trace, apply, check
from checkers.language.codec import decode
from tests.kernel.rule_uses import FORGED, HONEST, Z3
from tests.kernel.test_statements import WITH_CONTEXT
from tests.kernel.written import goal, step
from tests.soundness.properties import is_false


def named(uses):
    return [pytest.param(goal(text), use, id=f"{use.rule}: {text}") for text, use in uses]


@pytest.mark.parametrize("uses", [HONEST, FORGED], ids=["honest", "forged"])
def test_no_rule_is_left_out(uses):
    assert {use.rule for _, use in uses} == set(RULES) - WITH_CONTEXT


@pytest.mark.parametrize(("claim", "certificate"), named(HONEST))
def test_an_honest_use_is_accepted_after_a_trip_through_json(claim, certificate):
    stored = read_certificate(json.loads(json.dumps(certificate_data(certificate))))
    assert certificate.rule in check(claim, stored).rules


@pytest.mark.parametrize(("claim", "use"), named(FORGED))
def test_a_forged_use_is_rejected_or_leaves_a_false_goal(claim, use):
    assert is_false(claim)
    with suppress(Rejected):
        assert any(map(is_false, apply(claim, use, Trace())))


@pytest.mark.parametrize("children", [[], [Z3], [Z3, Z3, Z3]])
def test_each_goal_that_a_rule_leaves_needs_its_own_proof(children):
    with pytest.raises(Rejected, match="leaves 2 goals"):
        check(goal("x > 0"), step("split", "x > 0", then=children))


@pytest.mark.parametrize(
    "text",
    ["(exp)", "(add 1 2 3)", "(sum 1 $x 0 1)", "(neg (and))", "(mystery 1)", "(add ^v 1)", "(converges 1)", "(@f 1)"],
)
def test_a_malformed_term_cannot_be_read(text):
    with pytest.raises(ValueError, match=r"takes|no operator|converge|not an encoded"):
        decode(text)


@pytest.mark.parametrize(
    ("text", "numeric"), [("1/3 < 1/2", False), ("pi > 3", True), ("sum(floor(k*pi), k, 1, 2) == 9", True)]
)
def test_a_proof_that_needed_an_enclosure_says_so(text, numeric):
    assert check(goal(text), step("evaluate")).numeric is numeric


def test_one_query_leaves_nothing_behind_for_the_next():
    check(goal("x > 17 and x < 17 implies y > 0"), Z3)
    with pytest.raises(Rejected):
        check(goal("x > 17 implies y > 0"), Z3)


@pytest.mark.parametrize("effort", [-1, 0, 2**30, 2**64])
def test_no_effort_makes_the_solver_accept_a_false_goal(effort):
    with pytest.raises(Rejected, match="z3 does not confirm"):
        check(goal("x^2 > 0"), step("smt", data=["nlsat", effort]))


def test_a_query_sets_no_limit_for_the_whole_process():
    import z3

    from checkers.kernel.smt import Query, ask_lasting

    z3.set_param("rlimit", 12345678)
    try:
        ask_lasting(Query(goal("x > 41 implies x > 40"), "linear"), 1000, 60_000)
        assert ask_lasting(Query(goal("x^6 + y^6 + z^6 >= 3*x^2*y^2*z^2"), "nlsat"), 1, 60_000) != "unsat"
        assert z3.get_param("rlimit") == "12345678"
    finally:
        z3.set_param("rlimit", 0)
