import os
import signal
from fractions import Fraction

import pytest

from checkers import InputError, Proof, Status, by, check, prove
from checkers.kernel.obligations import Kind
from checkers.runner import examine, pool
from checkers.runner.checker import Checker
from checkers.runner.loading import Loaded, load


def ladder():
    proof = Proof("A ladder")
    proof.constant("c", 2)
    proof.variables(x="real")
    cited = proof.cite("cited", "x^2 >= 0", source="Folklore")
    base = proof.step("base", "x^2 + 1 >= c*x", using=[cited.at(x="x - 1")])
    middle = proof.step("middle", "x^2 + 2 >= c*x", using=[base])
    proof.step("top", "x^2 + 3 >= c*x", using=[middle], conclusion=True)
    proof.step("aside", "x + 1 > x", given=["x > 5"])
    return proof


def statuses(result):
    return {step.id: step.status.value for step in result.steps}


def test_trust_and_blocks_are_transitive():
    good, bad = check(ladder()), check(ladder(), constants={"c": "5/2"})
    assert good and good.step("top").rests_on == ("cited",) and good.step("top").established
    assert not bad and bad.step("base").status == Status.REFUTED
    assert bad.step("top").status.proved and bad.step("top").blocked_by == ("base",)
    x = Fraction(bad.step("base").witness["x"])
    assert x**2 + 1 < Fraction(5, 2) * x
    assert (bad.step("base").file, bad.step("base").constants) == ("tests/runner/test_check.py", ("c",))


def test_only_takes_in_what_a_step_uses():
    assert list(statuses(check(ladder(), only="middle"))) == ["cited", "base", "middle"]
    with pytest.raises(InputError, match="Did you mean 'middle'"):
        check(ladder(), only=["midle"])


@pytest.mark.parametrize(
    ("claim", "sides"),
    [("x >= 3", ("2", "3")), ("3 <= x", ("3", "2")), ("1/3 > x", ("0.333333333333", "2")), ("x != 2", ("2", "2"))],
)
def test_sides_are_in_the_authors_order(claim, sides):
    result = prove(claim, given=["x == 2"])
    assert (result.status, result.witness, result.failure.sides) == (Status.REFUTED, {"x": "2"}, sides)


def test_close_sides_get_the_digits_to_differ():
    assert prove("1 + 1e-20 <= 1").failure.sides == ("1.00000000000000000001", "1")


def test_a_side_that_is_a_series_is_marked_as_an_estimate():
    assert prove("sum(1/3^k, k, 0, oo) < 1.25").failure.sides == ("about 1.5", "1.25")


def test_each_link_has_a_verdict_and_the_witness_names_every_variable():
    result = prove("x - y^2 <= x <= 2*x")
    assert [link.status.value for link in result.links] == ["discharged", "refuted"]
    assert not result and result.failure.where == "x <= 2*x" and set(result.witness) == {"x", "y"}


def test_undefined_names_the_condition_that_breaks():
    result = prove("sqrt(x + 1) + 1/(x - 2) < 1e9", given=["x >= 0"], integers=["x"])
    assert (result.status, result.witness) == (Status.UNDEFINED, {"x": "2"})
    assert "x - 2 != 0" in result.failure.message and "x + 1" not in result.failure.message


def test_a_proof_has_an_account_and_shows_in_a_notebook():
    result = prove("n^2 >= n", integers=["n", "m"])
    assert result and result.accounts[0] and "'m' does not occur" in result.warnings[0]
    assert "<math" in result._repr_html_() and "A ladder" in check(ladder())._repr_html_()


def test_gaps_are_told_in_the_authors_names():
    proof = Proof("Gaps")
    proof.variables(x="real")
    proof.define("f(x)", "x^2")
    proof.define("small(x)", "x < 1")
    proof.step("folded", "f(x) >= 0")
    proof.step("event", "small(x)", given=["x < 0"])
    root = proof.step("root", "x^3 > 0", given=["x > 0"])
    proof.quantity("g(x)", "any quantity", random=False)
    sign = proof.cite("sign", "g(x) >= 0", given=["x > 0"], source="the setting")
    proof.step("misused", "x^2 >= 0", using=[root.at()])
    proof.step("unnamed", "g(x) >= 0", given=["x > 1"])
    proof.step("too-wide", "g(x) >= 0", using=[sign])
    result = check(proof, jobs=1)
    assert [step.id for step in result.steps if step.status == "gap"] == ["misused", "unnamed", "too-wide"]
    assert result.step("folded").status.proved and result.step("event").status.proved
    assert Fraction(result.step("misused").witness["x"]) <= 0
    assert not result.step("too-wide").witness
    assert result.step("misused").failure.where == "a hypothesis of 'root': x > 0"
    assert result.definitions[0].statement.text == "f(x) := x^2"
    assert "The nearest premise is 'sign', which needs x > 0." in result.step("too-wide").failure.message
    assert "It follows with 'sign': add that to `using`." in result.step("unnamed").failure.message


def test_dependence_is_told_in_words():
    proof = Proof("Coins")
    proof.variables(i="int", n="int")
    proof.source("X(i)", "sign")
    proof.step("twice", "P(X(1) > 0 and X(1) > -2) <= 1", using=[by.independent("X(1) > 0", "X(1) > -2")])
    proof.step("all", "n > 0", given=["n >= 2"], using=[by.independent("forall(X(i) > X(1), i, 1, n)")])
    for step in check(proof).steps:
        assert step.status == Status.GAP and "same entry" in step.failure.message
        assert set(step.witness) <= {"n"} and "!=" not in step.failure.where


def test_cited_and_tested_steps_are_tried_and_challenged():
    proof = Proof("Trials")
    proof.variables(x="real")
    proof.test("holds", "x^2 >= 0", instances=[{"x": 1}])
    proof.test("lucky", "x^2 >= x", instances=[{"x": 2}])
    proof.cite("misquoted", "x < 1000", source="Nobody")
    proof.test("audited", "x^2 >= 0", audit=lambda _: [({"x": 1}, True), ({"x": 2}, False)])
    proof.test("broken", "x^2 >= 0", audit=lambda _: [({}, 1 // 0)])
    proof.table("broken", lambda: [{"a": 1 // 0}])
    proof.table("fine", lambda: [{"a": 1, "b": Fraction(1, 3)}])
    result = check(proof)
    assert list(statuses(result).values()) == ["tested", "refuted", "refuted", "refuted", "unknown"]
    assert "ZeroDivisionError at test_check.py" in result.step("broken").failure.message
    assert [table.rows for table in result.tables] == [({"a": 1, "b": "1/3"},)]
    assert "Table 'broken' is left out" in result.warnings[0]


def sabotage(monkeypatch, applies, trouble):
    decide = examine.decide

    def troubled(obligation, seconds, stored, *rest):
        if applies(obligation, stored):
            trouble()
        return decide(obligation, seconds, stored, *rest)

    monkeypatch.setattr(examine, "decide", troubled)


def hang():
    pool.extend(0.1)
    signal.pause()


def crash():
    os.kill(os.getpid(), signal.SIGKILL)


@pytest.mark.parametrize("trouble", [hang, crash])
def test_a_lost_solver_call_makes_one_step_unknown(monkeypatch, trouble):
    sabotage(monkeypatch, lambda o, _: o.kind == Kind.LINK and str(o.goal.claim).endswith("+ 2"), trouble)
    result = check(ladder())
    assert [step.id for step in result.steps if not step.status.passes] == ["middle"]
    assert result.step("middle").status == Status.UNKNOWN and result.step("top").blocked_by == ("middle",)


def test_a_lost_link_does_not_hide_a_false_one(monkeypatch):
    sabotage(monkeypatch, lambda o, _: str(o.goal.claim) == "x - 1 <= x", crash)
    assert [link.status.value for link in prove("x - 1 <= x <= 0").links] == ["unknown", "refuted"]


def test_a_lost_search_for_vacuity_leaves_a_warning(monkeypatch):
    sabotage(monkeypatch, lambda o, _: o.kind == Kind.EMPTY, hang)
    true, false = prove("x > 0", given=["x > 1"]), prove("x > 2", given=["x > 1"])
    assert true.status.proved and "may be vacuous" in true.warnings[0]
    assert false.status == Status.REFUTED


def test_stored_evidence_that_kills_its_worker_costs_no_verdict(monkeypatch):
    loaded = Loaded(ladder())
    with Checker(loaded) as checker:
        cold = checker.run(loaded.proof.values())
    sabotage(monkeypatch, lambda _, stored: stored, crash)
    with Checker(loaded, stored={id: f.records for id, f in cold.findings.items()}) as checker:
        assert checker.run(loaded.proof.values()).result == cold.result


def test_findings_are_kept_while_a_steps_constants_stay(monkeypatch):
    proof = ladder()
    with Checker(Loaded(proof), adapt=True) as checker:
        assert all(f.status.passes for *_, f in checker.findings((id, proof.values()) for id in proof.steps))
        checker.pool.close()
        sabotage(monkeypatch, lambda *_: True, crash)
        again = checker.findings((id, proof.values({"c": 1})) for id in ("aside", "base"))
        assert {id: f.status.value for id, _, f in again} == {"aside": "discharged", "base": "unknown"}


def test_an_old_proof_does_not_carry_over_to_a_false_claim():
    proof = ladder()
    with Checker(Loaded(proof), adapt=True) as checker:
        found = [next(checker.findings([("base", proof.values({"c": c}))]))[2] for c in (2, 3)]
    assert [finding.status.value for finding in found] == ["discharged", "refuted"]


def test_spawned_workers_load_the_proof_themselves(monkeypatch, tmp_path):
    monkeypatch.setattr(pool, "START_METHOD", "spawn")
    file = tmp_path / "spawned.py"
    file.write_text(
        "from checkers import Proof\nproof = Proof('S')\nproof.test('t', '1 > 0', audit=lambda _: [({}, True)])\n"
    )
    with Checker(load(str(file)), jobs=1) as checker:
        assert statuses(checker.run({}).result) == {"t": "tested"}
    assert check(ladder(), only="base", jobs=1)
