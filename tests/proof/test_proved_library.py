"""The library's proofs: their stored certificates, and what becomes of them in a user's run and report."""

import json
import subprocess
import sys
from dataclasses import replace

import pytest

from checkers import Status, check, facts
from checkers.cli.main import main
from checkers.constants.diff import compare
from checkers.runner import examine, library
from checkers.runner.examine import Job
from checkers.runner.loading import load
from checkers.search import strategy
from checkers.search.theories import descent

SOURCE = """
from checkers import Proof, facts

proof = Proof("A sum of signs")
proof.variables(i="int", n="int", t="real")
proof.source("X(i)", "sign")
S = "sum(X(i), i, 1, n)"
proof.step("tail", f"P({S} - E({S}) >= t) <= exp(-t^2/(2*n))", ["n >= 1", "t >= 0"],
           [facts.hoeffding.at(Y="X(i)", m="n", a=-1, b=1)], conclusion=True)
"""


def test_the_kernel_confirms_every_stored_proof(capsys):
    assert library.main(["--check"]) == 0, "Run: python -m checkers.runner.library\n" + capsys.readouterr().out


def test_only_three_facts_are_cited():
    cited = {name for name in facts.__all__ if getattr(getattr(facts, name), "kind", "") == "cited"}
    assert cited == {"berry_esseen", "mcdiarmid", "normal_bounds"}


def test_a_stored_proof_does_not_serve_a_misquotation():
    fact, records = facts.markov, library.shipped(facts.markov)
    wrong = replace(fact, claim=fact.names.claim("2*t*P(Y >= t) <= E(Y)"))
    prints = [o.fingerprint for o in library.derive(wrong, wrong.outline, {}).obligations]
    relabelled = [replace(record, fingerprint=new) for record, new in zip(records, prints, strict=True)]
    assert not list(library.faults(fact, records))
    assert list(library.faults(wrong, relabelled))


def test_a_run_makes_no_search_for_a_fact(monkeypatch):
    for module, name in ((strategy, "quick"), (strategy, "prove"), (descent, "prove")):
        monkeypatch.setattr(module, name, lambda *_: pytest.fail("search was called"))
    for step in library.library_steps().values():
        assert examine.examine(step, Job({}, 60, library.shipped(step)), {}).status.proved


def test_importing_the_facts_reads_no_proof():
    code = "import sys, checkers.facts; sys.exit('checkers.proof.proof' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("signs")
    (folder / "signs.py").write_text(SOURCE)
    assert main(["run_all", str(folder / "signs.py"), "--out", str(folder), "--jobs", "1"]) == 0
    return folder


def test_replay_confirms_a_proved_fact_from_the_reports_text(written):
    path = written / "signs" / "report.json"
    honest = path.read_text()
    steps = {step["id"]: step for step in json.loads(honest)["steps"]}
    assert steps["hoeffding"]["status"] == "discharged" and not steps["tail"]["rests_on"] + steps["tail"]["assumes"]
    assert main(["replay", str(path.parent), "--jobs", "1"]) == 0
    for right, wrong in [
        ("theta^2*(b - a)^2/8", "theta^2*(b - a)^2/9"),
        ("It has the further hypothesis", "It has no"),
    ]:
        assert right in honest
        path.write_text(honest.replace(right, wrong))
        assert main(["replay", str(path.parent), "--jobs", "1"]) == 1


def test_that_a_cited_fact_is_now_proved_is_no_change(written):
    now = check(load(str(written / "signs.py")).proof, jobs=1)
    cited = replace(now.step("hoeffding"), status=Status.CITED, uses=(), notes=(), formal={})
    before = replace(now, steps=(cited, replace(now.step("tail"), rests_on=("hoeffding",), formal={})), formal={})
    assert compare(before, now) == []
    weaker = replace(cited, given=cited.given[1:])
    assert [change.subject for change in compare(replace(before, steps=(weaker, before.steps[1])), now)] == [
        "hoeffding"
    ]
