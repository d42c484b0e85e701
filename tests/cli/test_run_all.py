import gzip
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from checkers.report import html
from checkers.runner import examine

STORE = Path("reports/draft/certificates.json.gz")


def files(folder="reports"):
    return {str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def changes(ended):
    return [(change["kind"], change["subject"]) for change in ended.json["changes"]]


def test_a_run_writes_reports_with_no_local_path(cli, tmp_path):
    ended = cli("run_all", "draft.py")
    assert (ended.status, ended.err) == (0, "") and "All 3 steps pass" in ended.out
    assert set(files("reports/draft")) == {"report.json", "report.md", "report.html", STORE.name}
    assert not any(str(tmp_path).encode() in content for content in files().values())
    step = json.loads(Path("reports/draft/report.json").read_text())["steps"][0]
    assert (step["file"], step["line"], step["refs"]) == ("draft.py", 8, ["(1)"])


def swap_evidence(data):
    store = json.loads(gzip.decompress(data))
    for step in store["steps"].values():
        for record in step["obligations"]:
            record["evidence"] = {"shows": "proof", "witness": {}, "certificate": {"rule": "evaluate"}}
    store["steps"]["aside"]["obligations"][0]["evidence"] = [1]
    return gzip.compress(json.dumps(store).encode())


@pytest.mark.parametrize("damage", [bytes, lambda data: data[:40], lambda _: gzip.compress(b"[]"), swap_evidence])
def test_whatever_the_store_holds_the_same_bytes_are_written(cli, edit, damage):
    edit('"c", "2"', '"c", "3"')
    assert cli("run_all", "draft.py").status == 1
    cold = files()
    STORE.write_bytes(damage(STORE.read_bytes()))
    assert cli("run_all", "draft.py", "--jobs", "1").status == 1
    assert files() == cold


def test_the_store_is_read_under_set(cli, monkeypatch):
    cli("run_all", "draft.py")
    decide = examine.decide
    monkeypatch.setattr(examine, "decide", lambda o, time, stored, *rest: stored and decide(o, time, stored, *rest))
    assert cli("run_all", "draft.py", "--set", "c=2").status == 0


def test_set_shows_root_causes_first_and_leaves_the_reports_alone(cli):
    cli("run_all", "draft.py")
    before = files()
    ended = cli("run_all", "draft.py", "--set", "c=2.5", "--json")
    assert ended.status == 1 and files() == before
    assert changes(ended)[:2] == [("constant", "c"), ("broke", "square")]
    assert ended.json["nearest_working"]["c"]["value"] == "2"
    text = cli("run_all", "draft.py", "--set", "c = 2.5", "--out", "other").out
    assert all(part in text for part in ("draft.py:8", "witness:", "sides:", "c: 2 -> 5/2"))
    assert json.loads(Path("other/draft/report.json").read_text())["constants"]["c"] == "5/2" and files() == before


def test_an_edited_constant_gets_its_nearest_working_value(cli, edit):
    edit('"c", "2"', '"c", "1"')
    cli("run_all", "draft.py")
    edit('"c", "1"', '"c", "7"')
    assert "c = 2, for (1) square" in cli("run_all", "draft.py").out


def test_stored_slack_reaches_the_page_while_it_is_current(cli, monkeypatch):
    cli("run_all", "draft.py")
    assert cli("slack", "draft.py", "c").status == 0
    monkeypatch.setattr(html, "render", lambda result: str({name: str(s.high) for name, s in result.slack.items()}))
    cli("run_all", "draft.py")
    cli("run_all", "draft.py", "--set", "c=1", "--out", "other")
    assert [Path(folder, "draft/report.html").read_text() for folder in ("reports", "other")] == ["{'c': '2'}", "{}"]


def test_set_needs_no_stored_report(cli):
    assert cli("run_all", "draft.py", "--set", "c=1").status == 0 and not Path("reports").exists()


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("exp(1) < 3", "exp(1) < 4", [("claim", "aside")]),
        ("n >= first", "n > first", [("range", "main")]),
        ('proof.step("aside", "exp(1) < 3")', "", [("vanished", "aside")]),
        (', using=[square.at(x="n")]', "", [("premises", "main")]),
        ('step("square",', 'cite("square", source="", claim=', [("status", "square"), ("trust base", "main")]),
        ('1 >= c*x", refs', '1 >= c*x", given=["x < x"], refs', [("broke", "square"), ("broke", "main")]),
        ("from checkers", "\n\nfrom checkers", []),
    ],
)
def test_check_tells_what_an_edit_changed(cli, edit, old, new, expected):
    cli("run_all", "draft.py")
    before = files()
    edit(old, new)
    ended = cli("run_all", "draft.py", "--check", "--json")
    assert changes(ended)[:2] == expected and ended.status == bool(expected) and files() == before


def test_check_passes_over_how_a_step_was_proved(cli, edit):
    cli("run_all", "draft.py")
    for old, new in [
        ('"verified"', '"discharged"'),
        ('"method": "', '"method": "x'),
        ('gations": ["', 'gations": ["0'),
    ]:
        edit(old, new, "reports/draft/report.json")
    STORE.unlink()
    assert cli("run_all", "draft.py", "--check").status == 0


def test_a_mended_proof_shows_as_healed(cli, edit):
    edit('"x^2 + 1 >= c*x"', '"x^2 >= c*x"')
    cli("run_all", "draft.py")
    edit('"x^2 >= c*x"', '"x^2 + 1 >= c*x"')
    assert ("healed", "square") in changes(cli("run_all", "draft.py", "--json"))


def test_a_damaged_report_is_named(cli):
    assert "no stored report" in cli("run_all", "draft.py", "--check").err
    cli("run_all", "draft.py")
    Path("reports/draft/report.json").write_text('{"format": 1, "pro')
    checked, rerun = cli("run_all", "draft.py", "--check"), cli("run_all", "draft.py")
    assert (checked.status, rerun.status) == (2, 0)
    assert "not valid JSON" in checked.err and "not valid JSON" in rerun.err


def test_only_never_replaces_a_full_report(cli):
    cli("run_all", "draft.py")
    before = files()
    for extra in ([], ["--out", "reports"]):
        ended = cli("run_all", "draft.py", "--only", "main", "--json", *extra)
        assert [step["id"] for step in ended.json["steps"]] == ["square", "main"] and changes(ended) == []
        assert files() == before
    cli("run_all", "draft.py", "--only", "aside", "--out", "part")
    assert Path("part/draft/report.json").exists()


@pytest.mark.parametrize(
    "text", ['c = "21/1000"\n', "\ufeff# tuned\r\n\r\nc = 0.021\r\n", "c\xa0= 2.1e-2", "c = 0.0_21"]
)
def test_constants_files_are_read_exactly(cli, text):
    Path("c.toml").write_bytes(text.encode())
    ended = cli("run_all", "draft.py", "--constants", "c.toml", "--set", "first=3", "--json")
    assert ended.json["constants"] == {"c": "21/1000", "first": "3"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"frist = 2", "Did you mean 'first'"),
        (b"first = 1\nc = 0,021\n", "c.toml:2: Constant 'c': 0,021 has a decimal comma"),
        (b'c = "0,021"', "decimal comma"),
        (b"first = 6,400", "two readings"),
        (b"c = 3/32", 'c = "3/32"'),
        (b"c = 1\nc = 2\n", "set twice"),
        (b"[constants]\nc = 1", "without a heading"),
        (b'c = ""', "has no value"),
        (b"c = true", "must be a number"),
        (b"c = nan", "Constant 'c'"),
        (b"", "sets no constant"),
        ("c = 1".encode("utf-16"), "not UTF-8"),
    ],
)
def test_mistakes_in_a_constants_file_are_named(cli, text, cause):
    Path("c.toml").write_bytes(text)
    ended = cli("run_all", "draft.py", "--constants", "c.toml")
    assert ended.status == 2 and cause in ended.err


@pytest.mark.parametrize(
    ("argv", "cause"),
    [
        (["sharp_tale"], "Did you mean 'sharp_tail'"),
        (["darft.py"], "Did you mean 'draft.py'"),
        (["draft.py", "--set", "first=1.5"], "must be an integer"),
        (["draft.py", "--set", "c"], "NAME=VALUE"),
        (["draft.py", "--set", "c=1/0"], "not a rational"),
        (["draft.py", "--set", "c=9^9^9^9"], "not a rational"),
        (["draft.py", "--constants", "none.toml"], "no file 'none.toml'"),
        (["draft.py", "--only", "(1)"], "that label: square"),
        (["draft.py", "--chek"], "Did you mean '--check'"),
        (["draft.py", "--jobs", "0"], "jobs"),
        (["draft.py", "--timeout", "nan"], "timeout"),
        (["draft.py", "--out", "draft.py"], "Cannot write"),
        (["draft.py", "./draft.py"], "Two proofs"),
    ],
)
def test_bad_input_exits_with_2(cli, argv, cause):
    ended = cli("run_all", *argv, "--json")
    assert ended.status == 2 and cause in ended.err and cause in ended.json["error"]


def start(*argv):
    command = [sys.executable, "-m", "checkers.run_all", "draft.py", *argv]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, start_new_session=True)


def test_two_runs_at_once_write_the_same_and_keep_stdout_for_json(cli, edit):
    edit("square =", "print('loading')\nproof.table('t', lambda: print('working') or [])\nsquare =")
    cli("run_all", "draft.py", "--out", "alone")
    for process in [start("--json"), start("--json")]:
        assert json.loads(process.communicate()[0])["passes"]
    assert files() == files("alone")


def test_ctrl_c_leaves_no_traceback_no_worker_and_the_old_reports(cli, edit):
    cli("run_all", "draft.py")
    before = files()
    edit("square =", "import signal\nproof.table('t', lambda: print('ready', flush=True) or signal.pause())\nsquare =")
    process = start()
    assert process.stderr.readline() == "ready\n"
    os.killpg(process.pid, signal.SIGINT)
    assert process.communicate() == ("", "Interrupted.\n") and process.returncode == 130
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)
    assert files() == before
