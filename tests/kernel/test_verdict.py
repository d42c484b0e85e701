"""From evidence to a status: a witness must be real, and damaged evidence is only ever unknown."""

import pytest
from flint import fmpq

from checkers.encoding import read_evidence
from checkers.kernel.certificate import Goal
from checkers.kernel.evaluate import truth_at
from checkers.kernel.obligations import Kind, Obligation, assumptions, link_goals, unsettled
from checkers.kernel.smt import Query, is_unsatisfiable
from checkers.kernel.verdict import Evidence, Shows, Verdict, combine, judge
from checkers.language.parser import parse
from checkers.language.terms import FALSE, call, eq, implies, le, lt, negate, var
from checkers.status import Status
from tests.kernel.written import SCOPE, goal, read, step, z3


def link(text):
    return Obligation(Kind.LINK, goal(text), goal(text))


def witness(shows=Shows.COUNTEREXAMPLE, certificate=None, **values):
    return Evidence(shows, certificate or step("evaluate"), {read(v): read(x) for v, x in values.items()})


def test_a_symbolic_proof_discharges_and_a_numeric_one_verifies():
    assert judge(link("x^2 >= 0"), Evidence(Shows.PROOF, z3())).status == Status.DISCHARGED
    assert judge(link("pi > 3"), Evidence(Shows.PROOF, step("evaluate"))).status == Status.VERIFIED


def test_a_real_witness_refutes():
    assert judge(link("x > 0 implies x^2 >= x"), witness(x="1/2")).status == Status.REFUTED


@pytest.mark.parametrize(
    ("text", "evidence"),
    [
        ("x >= 1 implies x^2 >= x", witness(x="1/2")),
        ("x^2 >= x", witness(x="2")),
        ("n^2 >= n", witness(n="1/2")),
        ("n^2 >= n", witness(n="sqrt(1/2)")),
        ("x + y >= x", witness(x="1")),
        ("x > 0", witness(x="y", certificate=z3())),
        ("x > 0", witness(x="1 < 2")),
        ("x > 0", witness(x="1/0", certificate=z3())),
        ("x > 0", witness(x="0*1 + log(-1)", certificate=z3())),
        ("sin(x) == 0", witness(x="pi")),
    ],
)
def test_a_point_that_is_no_counterexample_refutes_nothing(text, evidence):
    assert judge(link(text), evidence).status == Status.UNKNOWN


def test_breaking_a_relaxation_shows_only_a_gap():
    relaxed = Obligation(Kind.LINK, goal("y >= 0"), goal("x^2 >= 0"))
    assert judge(relaxed, witness(Shows.COUNTERMODEL, y="-1")).status == Status.GAP
    assert judge(relaxed, witness(y="-1")).status == Status.UNKNOWN
    assert judge(Obligation(Kind.LINK, goal("y >= 0")), witness(y="-1")).status == Status.UNKNOWN


def test_hypotheses_are_vacuous_only_when_proved_so():
    empty = Obligation(Kind.EMPTY, goal("0 < n < 1 implies 1 < 0").showing(FALSE))
    assert judge(empty, Evidence(Shows.PROOF, z3())).status == Status.VACUOUS
    assert judge(empty, Evidence(Shows.PROOF, step("evaluate"))).evidence is None


@pytest.mark.parametrize(
    ("claim", "at"),
    [
        ("x/x == 1", {"x": "0"}),
        ("0*(1/x) == 0", {"x": "0"}),
        ("log(x)^0 == 1", {"x": "-1"}),
        ("sqrt(x)^2 == x", {"x": "-1"}),
        ("x^(1/3) < 1", {"x": "-8"}),
        ("0^x >= 0", {"x": "-1"}),
        ("(-1)^x <= 1", {"x": "1/2"}),
        ("factorial(x) >= 0", {"x": "1/2"}),
        ("binomial(n, 2) >= 0", {"n": "-1"}),
        ("sum(1/k, k, 0, 3) > 0", {"k": "0"}),
        ("k + sum(1/k, k, 0, 3) > k", {"k'": "0"}),
    ],
)
def test_a_claim_that_leaves_its_domain_is_undefined(claim, at):
    defined = link_goals((), parse(claim, SCOPE))[Kind.DEFINED]
    evidence = Evidence(Shows.COUNTEREXAMPLE, step("evaluate"), {v: read(at[v.value]) for v in defined.variables})
    assert judge(Obligation(Kind.DEFINED, defined, defined), evidence).status == Status.UNDEFINED


def test_a_hypothesis_holds_only_where_it_is_defined():
    assert read("0 < x") in assumptions([parse("log(x) < 1")])


def test_one_failure_decides_a_claim():
    for status in (Status.UNKNOWN, Status.GAP, Status.REFUTED, Status.UNDEFINED, Status.VACUOUS, Status.VERIFIED):
        assert combine([Verdict(None, Status.DISCHARGED), Verdict(None, status)]) == status


@pytest.mark.parametrize(
    "data",
    [
        None,
        [],
        {},
        {"shows": "proof", "witness": [], "certificate": {"rule": "evaluate"}},
        {"shows": "luck", "witness": {}, "certificate": {"rule": "evaluate"}},
        {"shows": "proof", "witness": {"$x": "1/0"}, "certificate": {"rule": "evaluate"}},
        {"shows": "proof", "witness": {}, "certificate": {"rule": "have", "terms": [7]}},
        {"shows": "proof", "witness": {}, "certificate": {"rule": "have", "terms": ["(sum $x)"]}},
        {
            "shows": "proof",
            "witness": {},
            "certificate": {"rule": "have", "terms": ["(neg " * 9999 + "1" + ")" * 9999]},
        },
        {"shows": "proof", "witness": {}, "certificate": {"rule": "have", "lemmas": [[]]}},
        {"shows": "proof", "witness": {}, "certificate": {"rule": "have", "children": 3}},
    ],
    ids=range(11),
)
def test_data_that_is_not_evidence_is_a_value_error(data):
    with pytest.raises(ValueError, match="not stored evidence"):
        read_evidence(data)


def test_linear_queries_that_share_a_solver_leave_nothing_behind():
    x = var("x")
    contradictory = Query(Goal.of([lt(x, 0), lt(1, x)], FALSE), "linear")
    broken = Query(Goal.of([lt(x, 0), lt(2, x)], FALSE), "linear")
    broken.assertions.append("(undeclared")
    satisfiable = Query(Goal.of([lt(x, 5)], FALSE), "linear")
    answers = [is_unsatisfiable(query, 10_000) for query in (contradictory, satisfiable, broken, satisfiable)]
    assert answers == [True, False, False, False]


def test_a_condition_is_passed_over_only_where_a_known_bound_gives_it():
    x, numbers = var("x"), (-1, 0, 1)
    formulas = [call(op, *pair) for op in ("le", "lt") for c in numbers for pair in ((c, x), (x, c))]
    formulas += [negate(eq(x, c)) for c in numbers]
    points = [{x: fmpq(k, 2)} for k in range(-4, 5)]
    passed_over = [(a, b) for a in formulas for b in formulas if not unsettled([b], [a])]
    assert {(le(1, x), negate(eq(x, 0))), (lt(0, x), le(0, x)), (le(1, x), lt(0, x))} <= set(passed_over)
    assert all(truth_at(implies(a, b), point)[0] for a, b in passed_over for point in points)
    assert [(a, b) for a in formulas for b in formulas if not unsettled([implies(a, b)])] == passed_over
