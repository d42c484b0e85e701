"""The kernel accepts a model only if the statement, as written, fails in it."""

import json
from dataclasses import replace

import pytest

from checkers import Proof, Status
from checkers.encoding import evidence_data, read_evidence
from checkers.kernel.certificate import MALFORMED, Certificate, Rejected
from checkers.kernel.models import Model, argument
from checkers.kernel.obligations import Kind
from checkers.kernel.verdict import Evidence, Shows, judge
from checkers.language.parser import parse
from checkers.language.terms import substitute, var
from checkers.proof.plan import plan
from checkers.runner.claims import read_claim
from checkers.search.budget import Budget
from checkers.search.models import certificate_for

SORTS = {
    **dict.fromkeys("uv", "vector"),
    **dict.fromkeys("XYZ", "random"),
    **dict.fromkeys("ab", "int -> real"),
    **dict.fromkeys("nt", "int"),
    **dict.fromkeys("cx", "real"),
    **{"f": "real -> real", "F": "vector -> real", "C": "set"},
}
COIN = {"chances": "1/2; 1/2"}


def terms(text):
    """Separated by semicolons, with y and z for the coordinates of the arguments."""
    return tuple(substitute(parse(t), {var("y"): argument(0), var("z"): argument(1)}) for t in text.split(";"))


def link_of(step):
    return next(check.obligation for check in plan(step, {})[1] if check.obligation.kind == Kind.LINK)


def status(step, dimension=1, chances="1", continued="", horizon=0, **values):
    names, obligation = step.names, link_of(step)
    given = {names.terms.get(name) or names.symbols[name](): terms(text) for name, text in values.items()}
    model = Model(dimension, terms(chances), given, tuple(names.symbols[name]() for name in continued), horizon)
    try:
        certificate = certificate_for(obligation, model, Budget.of(100))
    except (Rejected, *MALFORMED):
        certificate = None
    evidence = Evidence(Shows.MODEL, certificate or Certificate("evaluate"), model=model)
    stored = read_evidence(json.loads(json.dumps(evidence_data(evidence))), names.symbols)
    assert stored == evidence
    return judge(obligation, stored).status


def claim(text):
    *given, statement = text.split("|-")
    return read_claim(statement, [h for part in given for h in part.split(";")], SORTS)


# A false claim, a model that breaks it, and a change after which the model breaks a hypothesis or is no model.
CASES = [
    ("norm(u) == 1 |- inner(u, v) <= 1", {"dimension": 2, "u": "3/5; 4/5", "v": "2; 0"}, {"u": "1; 1"}),
    ("norm(u) > 0", {"u": "0"}, {"dimension": 0}),
    ("u == v", {"dimension": 2, "u": "1; 0", "v": "1; 1"}, {"v": "1; 0"}),
    ("n >= 1 |- a(n) >= 0", {"n": "1", "a": "-1"}, {"n": "1/2"}),
    ("convex(f) |- f(1) >= f(0)", {"f": "abs(y - 1)"}, {"f": "-abs(y)"}),
    ("convex(f) |- f(1) >= f(0)", {"f": "y^2 - 2*y"}, {"f": "y^3 - 2*y"}),
    ("strongly_convex(f, 2) |- f(1) >= 2", {"f": "y^2"}, {"f": "0.99*y^2"}),
    ("smooth(F, 2) |- F(u) <= 0", {"dimension": 2, "u": "1; 1", "F": "2*y*z"}, {"F": "2.01*y*z"}),
    ("smooth(f, 2) |- f(1) >= 0", {"f": "-y^2"}, {"f": "-abs(y)"}),
    ("lipschitz(f, c) |- f(1) <= 0", {"f": "y", "c": "1"}, {"c": "-1"}),
    ("increasing(f) |- f(1) <= 0", {"f": "y^3"}, {"f": "y^2"}),
    ("minimiser(f, x) |- x <= 0", {"f": "abs(y - 1)", "x": "1"}, {"x": "2"}),
    ("grad(f, 1) <= 0", {"f": "y^2"}, {"f": "abs(y)"}),
    ("convex(f) |- subgrad(f, x) <= 0", {"f": "abs(y)", "x": "1"}, {"x": "0"}),
    ("closed_convex(C) |- proj(C, u) == u", {"C": "y <= 0", "u": "1"}, {"C": "y < 0"}),
    ("forall(a(t) >= 0, t, 0, oo) |- a(0) >= 1", {"a": "y"}, {"a": "y*(100 - y)"}),
    ("forall(log(a(t)) <= 0, t, 1, 3) |- a(1) >= 1", {"a": "1/2"}, {"a": "-1"}),
    ("forall(a(t) > 0, t, 1, n) |- n <= 20", {"a": "y", "n": "30"}, {"a": "30 - y"}),
    ("X >= 0 |- E(X) <= 0", {**COIN, "X": "0; 3"}, {"X": "-1; 3"}),
    ("E(X^2) >= 1", {**COIN, "X": "0; 1"}, {"chances": "1/2; 1/4"}),
    ("Var(X) >= 1", {**COIN, "X": "0; 1"}, {"chances": "2; -1"}),
    ("X <= 0", {**COIN, "X": "0; 1"}, {"chances": "1; 0"}),
    ("independent(X, Y) |- E(X*Y) <= 0", {**COIN, "X": "0; 1", "Y": "1; 1"}, {"Y": "0; 1"}),
    (
        "independent(X, Y, Z) |- E(X*Y*Z) <= 0",
        {"chances": "1/4; 1/4; 1/4; 1/4", "X": "1; 1; 2; 2", "Y": "1; 2; 1; 2", "Z": "1; 1; 1; 1"},
        {"Z": "1; 2; 2; 1"},
    ),
    ("subgaussian(X, c) |- X <= 0", {**COIN, "X": "-1; 1", "c": "1"}, {"c": "0.99"}),
    ("conditional(X, Y) == 0 |- X == 0", {**COIN, "X": "-1; 1", "Y": "0; 0"}, {"Y": "0; 1"}),
    ("known(X, Y) |- X == 0", {**COIN, "X": "-1; 1", "Y": "0; 1"}, {"Y": "0; 0"}),
    (
        "forall(a(t + 1) == 2*a(t), t, 0, oo) |- a(1) <= 1",
        {"a": "1 + y", "continued": "a", "horizon": 1},
        {"horizon": 0},
    ),
    ("forall(a(t + 1) == 2*a(t), t, 0, oo) |- a(1) <= 1", {"a": "1 + y", "continued": "a", "horizon": 1}, {"a": "2"}),
]


@pytest.mark.parametrize(("text", "model", "change"), CASES)
def test_a_model_refutes_only_if_every_hypothesis_holds_in_it(text, model, change):
    assert status(claim(text), **model) == Status.REFUTED
    assert status(claim(text), **model | change) == Status.UNKNOWN


@pytest.mark.parametrize(
    "given",
    [
        "forall(a(t) == a(t) + 1, t, 5, oo)",
        "forall(a(t) == sum(a(i), i, t, t) + 1, t, 5, oo)",
        "forall(a(t) == sum(a(2*t - 1 - i), i, t - 1, t - 1) + 1, t, 5, oo)",
        "forall(a(t) == b(t) + 1, t, 5, oo); forall(b(t) == a(t), t, 5, oo)",
        "forall(a(t + 1) == a(t) - 1, t, 0, oo); forall(a(t) >= -100, t, 0, oo)",
        "forall(a(t + 1) == a(t) - 1, t, 0, oo); forall(a(t + 1) >= a(t), t, 5, oo)",
        "forall(a(t) == X, t, 5, oo); Var(X) > 0",
    ],
)
def test_no_sequence_is_continued_by_hypotheses_that_cannot_hold(given):
    model = {**COIN, "a": "-y", "b": "0", "X": "0; 1", "horizon": 1}
    for order in ("a", "ab", "ba", "aa"):
        assert status(claim(f"{given} |- a(0) > 0"), continued=order, **model) == Status.UNKNOWN


@pytest.mark.parametrize(
    "text", ["a(n) == O(1)", "normal(X, 0, 1) |- E(X) > 0", "convex(f) or concave(f) or f(0) == 0"]
)
def test_what_one_finite_model_cannot_break_is_not_refuted(text):
    assert status(claim(text), **COIN, a="5", n="1", X="-1; 1", f="y^3") == Status.UNKNOWN


def test_a_certificate_for_another_model_is_rejected():
    step = claim("convex(f) |- f(1) >= f(0)")
    obligation, f = link_of(step), step.names.symbols["f"]()
    model = Model(values={f: terms("y^2 - 2*y")})
    evidence = Evidence(Shows.MODEL, certificate_for(obligation, model, Budget.of(100)), model=model)
    assert judge(obligation, evidence).status == Status.REFUTED
    assert judge(obligation, replace(evidence, model=Model(values={f: terms("-y^2")}))).status == Status.UNKNOWN


def with_sources():
    proof = Proof("Sources")
    proof.variables("i, j: int")
    proof.source("s(i)", "sign")
    proof.source("B(i)", "bernoulli", "1")
    proof.source("w(i)")
    proof.quantity("q", "some number", random=False)
    return proof


@pytest.mark.parametrize(
    ("text", "given", "expected"),
    [
        ("E(s(i)*s(j)) == 0", [], Status.REFUTED),
        ("E(s(i)*s(j + 1)) == 0", [], Status.UNKNOWN),
        ("B(i) == 1", [], Status.UNKNOWN),
        ("average(s(1)*s(2), 1) == 0", [], Status.UNKNOWN),
        ("average(s(1)*s(2), 3) == 0", [], Status.REFUTED),
        ("E(w(1)*w(2)) == E(w(1)^2)", [], Status.REFUTED),
        ("E(w(1)*w(2)) == E(w(1))^2", [], Status.UNKNOWN),
        ("s(1) == 0", ["forall(E(s(j)*s(7)) == 0, j, 1, oo)"], Status.UNKNOWN),
        ("s(1) == 0", ["P(forall(s(j) == 1, j, 1, oo)) > 0"], Status.UNKNOWN),
        ("q >= 1", [], Status.GAP),
    ],
)
def test_entries_are_drawn_independently_and_a_quantity_shows_only_a_gap(text, given, expected):
    step = with_sources().step("claim", text, given)
    assert status(step, **COIN, i="1", j="1", w="0; 1", q="0") == expected
