"""False claims beyond scalars are refuted by small models that read well, and those replay."""

import json
from pathlib import Path

import pytest

from checkers import Proof, Status, check
from checkers.kernel.obligations import Kind
from checkers.kernel.verdict import judge
from checkers.proof.plan import plan
from checkers.runner.failure import failure_of
from checkers.search.budget import Budget
from checkers.search.decide import decide
from checkers.search.models import refute
from tests.kernel.test_models import claim


def failure(step, kind=Kind.LINK, units=2500):
    wanted = next(check for check in plan(step, {})[1] if check.obligation.kind == kind)
    verdict = judge(wanted.obligation, refute(wanted.obligation, Budget.of(600, units)))
    return verdict.status, verdict.evidence and kind != Kind.EMPTY and failure_of(step, wanted, verdict)


@pytest.mark.parametrize(
    ("text", "shown", "remark"),
    [
        ("abs(inner(u, v)) == norm(u)*norm(v)", {"u", "v"}, "in the plane"),
        ("smooth(F, 1); convex(F) |- F(u) <= F(v) + inner(grad(F, v), u - v)", {"u", "v", "F(x)"}, "on the line"),
        ("convex(f); lipschitz(f, 1) |- f(1) + f(-1) == 2*f(0)", {"f(x)"}, ""),
        ("lipschitz(f, 1) |- convex(f)", {"f(x)"}, ""),
        ("n >= 1 |- sum(a(i), i, 1, n)^2 <= 2*sum(a(i)^2, i, 1, n)", {"n", "a(1)", "a(2)", "a(3)"}, ""),
        ("forall(a(t + 1) == 2*a(t) + 1, t, 0, oo); a(0) == 0 |- forall(a(t) <= t, t, 0, oo)", {"a(2)"}, "Later terms"),
        ("forall(0 <= a(t + 1) <= a(t), t, 0, oo) |- a(2) <= a(0)/2", {"a(t) for t <= 0"}, ""),
        ("Var(X + Y) == Var(X) + Var(Y)", {"probabilities", "X", "Y"}, "2 outcomes"),
        ("independent(X, Y) |- Var(X*Y) == Var(X)*Var(Y)", {"probabilities", "X", "Y"}, "4 outcomes"),
        ("conditional(X, Y) == E(X)", {"X", "Y", "outcome"}, "outcomes"),
        ("closed_convex(C) |- norm(proj(C, u)) <= norm(u)", {"u", "C(x)"}, ""),
    ],
)
def test_a_false_claim_is_refuted_with_short_values(text, shown, remark):
    status, found = failure(claim(text))
    assert status == Status.REFUTED and remark in found.message
    assert shown <= found.witness.keys() and max(map(len, found.witness.values())) <= 25


def test_the_sides_are_those_of_the_witness():
    _, found = failure(claim("inner(u, v) >= 0"))
    assert float(found.sides[0]) == float(found.witness["u"]) * float(found.witness["v"]) < float(found.sides[1]) == 0


def test_a_vector_that_may_vanish_is_no_divisor():
    status, found = failure(claim("norm(u/norm(u)) == 1"), Kind.DEFINED)
    assert (status, found.witness) == (Status.UNDEFINED, {"u": "0"})


@pytest.mark.parametrize(
    "text",
    [
        "inner(u, v) <= norm(u)*norm(v)",
        "convex(F) |- F(u) >= F(v) + inner(grad(F, v), u - v)",
        "forall(a(t + 1) <= a(t), t, 0, oo); n >= 0 |- a(n) <= a(0)",
        "independent(X, Y) |- E(X*Y) == E(X)*E(Y)",
    ],
)
def test_a_true_claim_has_no_model(text):
    assert failure(claim(text), units=150) == (Status.UNKNOWN, None)


def test_a_loss_that_is_lipschitz_for_every_example_may_still_depend_on_it():
    proof = Proof("A loss")
    proof.variables("i: int", "w, y, z: vector", loss="vector, vector -> real")
    given = ["forall(convex(loss(w, z), w) and lipschitz(loss(w, z), w, 1), z)", "sum(loss(w, i*z), i, 1, 2) >= 0"]
    step = proof.step("same", "grad(loss(w, y), w, w) == grad(loss(w, z), w, w)", given)
    assert failure(step)[0] == Status.REFUTED


def test_a_model_shows_that_hypotheses_can_hold():
    step = claim("strongly_convex(F, c); smooth(F, 2*c); minimiser(F, u); c > 0 |- F(u) <= F(v)")
    assert failure(step, Kind.EMPTY) == (Status.DISCHARGED, False)


@pytest.mark.parametrize("given", ["forall(a(i) > 0, i, 1, n); a(1) < 0; n >= 1", "X >= 1; E(X) == 0"])
def test_general_hypotheses_that_contradict_each_other_are_vacuous(given):
    [empty] = (c.obligation for c in plan(claim(f"{given} |- c > 0"), {})[1] if c.obligation.kind == Kind.EMPTY)
    assert decide(empty, 600).status == Status.VACUOUS


def test_a_function_that_a_citation_speaks_of_is_not_replaced():
    proof = Proof("Cited")
    proof.variables("x: real")
    proof.function("h(x)")
    proof.step("large", "h(x) >= 1", using=[proof.cite("sign", "h(x) >= 0", source="an assumption")])
    assert check(proof, jobs=1, timeout=60).step("large").status != Status.REFUTED


DRAFT = """
from checkers import Proof
proof = Proof("A walk")
proof.variables("t: int")
proof.source("s(t)", "sign")
proof.recurrence("S(0) == 0", "S(t + 1) == S(t) + s(t + 1)")
proof.step("far", "E(S(t)^2) <= 1", given=["t >= 0"])
"""


def test_a_refutation_is_reported_and_replays(tmp_path, monkeypatch, capsys):
    from checkers.cli.main import main

    monkeypatch.chdir(tmp_path)
    Path("walk.py").write_text(DRAFT)
    assert main(["run_all", "walk.py", "--timeout", "60", "--jobs", "1"]) == 1
    [step] = (s for s in json.loads(Path("reports/walk/report.json").read_text())["steps"] if s["id"] == "far")
    assert (step["status"], step["witness"]) == ("refuted", {"t": "2"})
    main(["replay", "reports/walk", "--jobs", "1"])
    assert "The report is confirmed" in capsys.readouterr().out
