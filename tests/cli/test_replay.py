import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest
import z3

from checkers.runner import opinion
from checkers.runner.store import Record

STORE, REPORT = Path("reports/draft/certificates.json.gz"), Path("reports/draft/report.json")


def test_replay_imports_no_search_and_needs_no_proof_file(cli):
    cli("run_all", "draft.py")
    Path("draft.py").unlink()
    command = [sys.executable, "-X", "importtime", "-m", "checkers", "replay", "reports/draft"]
    ended = subprocess.run(command, capture_output=True, text=True)
    assert ended.returncode == 0 and "The report is confirmed" in ended.stdout
    assert "checkers.kernel.rules" in ended.stderr and "checkers.search" not in ended.stderr


def drop_step(stored, _):
    del stored["square"]


def drop_obligation(stored, _):
    stored["square"]["obligations"].clear()


def drop_obligation_from_both(stored, reported):
    stored["square"]["obligations"].clear()
    reported["square"]["obligations"].clear()


def drop_evidence(stored, _):
    stored["square"]["obligations"][0]["evidence"] = None


def drop_point(stored, _):
    stored["main"]["obligations"][-1]["evidence"] = None


def alter_goal(stored, _):
    stored["square"]["obligations"][0]["goal"] = ["(le 0 1)"]


def garble_goal(stored, _):
    stored["square"]["obligations"][0]["goal"] = ["(le 0"]


def forge_false_goal(stored, reported):
    record = stored["square"]["obligations"][0]
    record["goal"] = ["(le 0 $x)"]
    reported["square"]["obligations"][0] = record["fingerprint"] = Record(**record).obligation().fingerprint


def alter_claim(_, reported):
    reported["square"]["statement"] += " - 1"


def alter_status_in_both(stored, reported):
    reported["aside"]["status"] = stored["aside"]["statement"][-1][0] = "discharged"


def alter_trust(_, reported):
    reported["main"]["rests_on"] = ["aside"]


def refute_link(stored, reported):
    reported["square"]["links"][0]["status"] = stored["square"]["statement"][-1][1] = "refuted"


def alter_established(_, reported):
    reported["square"]["established"] = False


@pytest.mark.parametrize(
    ("tamper", "fault"),
    [
        (drop_step, "missing"),
        (drop_obligation, "not those that the report lists"),
        (drop_obligation_from_both, "not for the statement"),
        (drop_evidence, "the certificates show unknown"),
        (drop_point, "point that satisfies"),
        (alter_goal, "altered"),
        (garble_goal, "altered"),
        (forge_false_goal, "not for the statement"),
        (alter_claim, "changed after"),
        (alter_status_in_both, "the certificates show verified"),
        (alter_trust, "rests on"),
        (refute_link, "is refuted, but the certificates do not"),
        (alter_established, "established"),
    ],
)
def test_tampering_is_caught(cli, tamper, fault):
    cli("run_all", "draft.py")
    store, report = json.loads(gzip.decompress(STORE.read_bytes())), json.loads(REPORT.read_text())
    tamper(store["steps"], {step["id"]: step for step in report["steps"]})
    STORE.write_bytes(gzip.compress(json.dumps(store).encode()))
    REPORT.write_text(json.dumps(report))
    ended = cli("replay", "reports/draft", "--json")
    assert ended.status == 1 and fault in ended.json["faults"][0]["message"]


@pytest.mark.parametrize(
    ("content", "fault"), [(b"x", "damaged"), (gzip.compress(b'{"format": 9}', mtime=0), "has format 9")]
)
def test_an_unreadable_store_is_no_confirmation(cli, content, fault):
    cli("run_all", "draft.py")
    STORE.write_bytes(content)
    ended = cli("replay", "reports/draft")
    assert ended.status == 1 and fault in ended.out


@pytest.mark.parametrize("edit", [{"passes": True}, {"totals": {"discharged": 3}}, {"conclusions": ["riemann"]}])
def test_a_summary_follows_from_the_steps(cli, edit):
    cli("run_all", "draft.py", "--set", "c=3", "--out", "reports")
    REPORT.write_text(json.dumps(json.loads(REPORT.read_text()) | edit))
    assert not cli("replay", "reports/draft", "--json").json["confirmed"]


def test_a_refutation_is_confirmed_and_still_fails(cli):
    cli("run_all", "draft.py", "--set", "c=3", "--out", "other")
    ended = cli("replay", "other/draft", "--json")
    assert (ended.status, ended.json["confirmed"], ended.json["passes"]) == (1, True, False)
    assert "Did you mean 'other/draft'" in cli("replay", "other").err


def test_queries_are_exported_and_agreed(cli):
    pytest.importorskip("cvc5")
    second = cli("run_all", "draft.py", "--second-opinion", "--smtlib", "q", "--json").json["second_opinion"]
    exported = list(Path("q/draft").glob("*.smt2"))
    assert second["agreed"] == len(exported) > 0 and second["disagreed"] == second["unfinished"] == 0
    assert all(z3.Solver().check(z3.parse_smt2_file(str(path))) == z3.unsat for path in exported)
    assert cli("replay", "reports/draft", "--second-opinion", "--json").json["second_opinion"] == second


def test_a_disagreement_fails_the_run_and_an_unfinished_query_does_not(cli, monkeypatch):
    pytest.importorskip("cvc5")
    monkeypatch.setattr(opinion, "script", lambda _: "(set-logic QF_NRA)(check-sat)")
    ended = cli("run_all", "draft.py", "--second-opinion")
    assert ended.status == 1 and "DISAGREED in: square" in ended.out
    monkeypatch.setattr(opinion, "script", lambda _: "(set-logic QF_NRA)")
    ended = cli("run_all", "draft.py", "--second-opinion")
    assert ended.status == 0 and "unfinished in: square" in ended.out


NAMED = """
from checkers import Proof, by
proof = Proof("Names")
proof.variables(x="real", i="int")
proof.source("X(i)", "sign")
proof.source("G(i)")
h = proof.define("h(x)", "x^2 + 1")
proof.recurrence("a(0) == 1", "a(i + 1) == 2*a(i)")
positive = proof.step("positive", "h(x) > 0", using=[h])
proof.step("sign", "X(1) <= 1 and a(1) == 2*a(0)")
proof.step("mean", "E(G(1)) + h(x) > E(G(1))", using=[positive])
proof.step("almost", "G(1) > 0", given=["P(G(1) > 0) == 1"], using=[by.certain("G(1) > 0")])
"""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("h(x) := x^2 + 1", "h(x) := -1"),
        (":= 2*a(i)", ":= 3*a(i)"),
        ("independent, fair signs", "independent, of one law"),
        ('"law": "sign"', '"law": "any"'),
        ('"almost_surely": true', '"almost_surely": false'),
        ('["E(G(1)) is finite"]', "[]"),
        ('"uses": ["positive"]', '"uses": []'),
    ],
)
def test_replay_confirms_the_statements_and_definitions_that_the_report_shows(cli, old, new):
    Path("draft.py").write_text(NAMED)
    cli("run_all", "draft.py")
    assert cli("replay", "reports/draft").status == 0
    text = REPORT.read_text()
    assert old in text
    REPORT.write_text(text.replace(old, new))
    # A forger would mend the store's copy of the statements too.
    store = json.loads(gzip.decompress(STORE.read_bytes()))
    for step in json.loads(REPORT.read_text())["steps"]:
        store["steps"][step["id"]]["statement"][3] = step["uses"]
    STORE.write_bytes(gzip.compress(json.dumps(store).encode()))
    assert not cli("replay", "reports/draft", "--json").json["confirmed"]


LETTERS = """
from checkers import Proof
def fact(shelf):
    shelf.variables(X="real")
    return shelf.cite("fixed", "Var(X) == 0", source="a book")
proof = Proof("Letters")
proof.variables(x="real", X="random", f="real -> real")
proof.quantity("T", "the running time", random=True)
proof.quantity("Q", "a rate", random=False)
proof.step("other", "Var(x) == 0", using=[fact(Proof("Shelf")).at(X="x")])
book = proof.cite("book", "f(x) <= f(x + 1)", source="a book")
proof.step("put", "f(0)^3 <= f(1)^3", using=[book.at(f="f(x)^3", x=0)])
"""


@pytest.mark.parametrize(
    "edits",
    [
        {"Its letters are not those of this proof: X is a number that is not random.": "Well known."},
        {'"quantity", "sort": "real", "random": true': '"quantity", "sort": "real", "random": false'},
        {'"quantity", "sort": "real", "random": false': '"quantity", "sort": "int", "random": false'},
        {"\"'book' holds for every f\"": "", '"cited_of": ["f"]': '"cited_of": []'},
        {"\"'book' holds for every f\"": "", '[["book", "f"]]': "[]"},
    ],
)
def test_replay_confirms_what_the_letters_stand_for(cli, edits):
    Path("draft.py").write_text(LETTERS)
    cli("run_all", "draft.py")
    assert cli("replay", "reports/draft").status == 0
    text = REPORT.read_text()
    for old, new in edits.items():
        assert old in text
        text = text.replace(old, new)
    REPORT.write_text(text)
    assert not cli("replay", "reports/draft", "--json").json["confirmed"]


def test_a_link_without_an_obligation_is_not_proved(cli):
    Path("draft.py").write_text(
        'from checkers import Proof\nproof = Proof("Cited")\nproof.cite("a", "1 < 2", source="a book")'
    )
    cli("run_all", "draft.py")
    assert cli("replay", "reports/draft").status == 0
    report = json.loads(REPORT.read_text())
    report["steps"][0]["links"][0]["status"] = "discharged"
    REPORT.write_text(json.dumps(report))
    assert not cli("replay", "reports/draft", "--json").json["confirmed"]


def test_a_conclusion_cannot_hide_an_assumption_as_a_fact_from_another_proof(cli):
    Path("draft.py").write_text(
        'from checkers import Proof\nproof = Proof("Mean")\nproof.variables(X="random")\n'
        'proof.step("a", "E(X + 1) == E(X) + 1")'
    )
    cli("run_all", "draft.py")
    report = json.loads(REPORT.read_text())
    [step], [name] = report["steps"], report["definitions"]
    step["formal"]["own_names"] = {"variables": {}, "functions": {"X": name["formal"]}}
    step["assumes"], report["definitions"] = [], []
    REPORT.write_text(json.dumps(report))
    assert "marked as a fact" in str(cli("replay", "reports/draft", "--json").json)
