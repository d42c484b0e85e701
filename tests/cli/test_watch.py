"""`run_all --watch`, with each save made when it has nothing left to do."""

import json
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from checkers.cli import watch
from checkers.runner.checker import Checker
from checkers.runner.pool import PULSE_SECONDS

MORE = """proof.define("f(x)", "x + 1")
proof.define("g(x)", "2*f(x)")
proof.step("same", "g(x) == g(x)")
limit = 1
proof.test("audited", "1 > 0", audit=lambda _: [({}, limit > 0)])
square ="""


@pytest.fixture
def answers(cli, edit, monkeypatch, capsys):
    """For each edit, what was printed, and the steps that were checked for the quick answer."""
    edit("square =", MORE)

    def run(*edits, argv=()):
        waiting, heard, asked, findings = list(edits), [], [], Checker.findings

        def noted(checker, pairs):
            asked.extend(id for id, _ in pairs)
            return findings(checker, pairs)

        def sleep(seconds):
            if seconds == PULSE_SECONDS:
                heard.append(("".join(capsys.readouterr()), sorted(asked)))
                asked.clear()
                if not waiting:
                    raise KeyboardInterrupt
                edit(*waiting.pop(0))

        monkeypatch.setattr(Checker, "findings", lambda checker, pairs: noted(checker, list(pairs)))
        monkeypatch.setattr(watch, "time", SimpleNamespace(sleep=sleep, strftime=time.strftime))
        assert cli("run_all", "draft.py", "--watch", *argv).status == 130
        return heard

    return run


def test_each_save_is_answered_with_what_changed(answers):
    first, broken, mistyped, mended = answers(("c*x", "3*x"), ("3*x", "3x"), ("3x", "c*x"))
    assert "All 5 steps pass" in first[0]
    assert broken[0].count("REFUTED  (1) square") == 1 and "of 5 steps fail" in broken[0] and "aside" not in broken[0]
    assert broken[1] == mended[1] == ["main", "square"]
    assert "draft.py:13: An operator is missing" in mistyped[0]
    assert "healed" in mended[0] and "All 5 steps pass" in mended[0]
    assert json.loads(Path("reports/draft/report.json").read_text())["passes"]


def test_only_the_steps_that_an_edit_bears_on_are_checked_first(answers):
    edits = [("limit = 1", "\n\nlimit = 1"), ('"x + 1"', '"x + 2"'), ('"first", 1', '"first", 2'), ('x="n"', 'x="-n"')]
    assert [asked for _, asked in answers(*edits)[1:]] == [[], ["same"], ["main"], ["main"]]


def test_an_edit_that_no_statement_shows_is_still_caught(answers):
    lines = answers(("limit = 1", "limit = 0"), argv=["--json"])[1][0].splitlines()
    told = list(map(json.loads, lines))
    assert told[0]["step"]["id"] == "audited" and told[-1] == {"proof": "draft", "passes": False}


def test_a_save_cuts_a_long_check_short(answers):
    saves = (
        "open('draft.py', 'w').write('''from checkers import Proof; proof = Proof('B'); proof.step('b', '1 < 2')''')"
    )
    endless = f"proof.table('t', lambda: {saves} and __import__('time').sleep(600))\nlimit = 1"
    [_, (printed, _)] = answers(("limit = 1", endless), argv=["--timeout", "600"])
    assert "The step passes" in printed
