from pathlib import Path

import pytest

from checkers.runner import loading
from checkers.runner.loading import load
from checkers.runner.settings import MAX_TIMEOUT


def test_new_writes_a_proof_that_passes_and_never_overwrites(cli):
    assert cli("new", "papers/mine.py").status == 0
    assert cli("run_all", "papers/mine.py").status == 0 and Path("reports/mine/report.html").exists()
    assert cli("run_all", "papers/mine.py", "--set", "factor=1/2").status == 1
    before = Path("draft.py").read_text()
    assert cli("new", "draft.py").status == 2 and Path("draft.py").read_text() == before


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("exp(1) < 3", "2x < 3", "draft.py:9: An operator is missing here. Did you mean 2*x?\n    2x < 3\n     ^"),
        ('given=["n >= first"]', '\n    given=["n >= frist"]', "draft.py:11: The name 'frist' is not declared"),
        ("[square.at", "[sqare.at", "draft.py:10: NameError: name 'sqare' is not defined"),
        ("[square.at", "[square.att", "has no attribute 'att'. Did you mean 'at'?"),
        ("square =", "from checkers import facts\nfacts.hoefding\nsquare =", "Did you mean 'hoeffding'?"),
        ('3")', '3"', "draft.py:9: SyntaxError: '(' was never closed"),
        ('"aside", ', "", "draft.py:9: TypeError"),
        ("square =", "raise SystemExit\nsquare =", "draft.py:8: The file calls exit()"),
        ("square =", "import nowhere\nsquare =", "draft.py:8: ModuleNotFoundError"),
        ("conclusion=True)", "conclusion=True)\ndel proof", "must have a variable called proof"),
    ],
)
def test_mistakes_are_shown_at_the_authors_line(cli, edit, old, new, shown):
    edit(old, new)
    ended = cli("run_all", "draft.py")
    assert ended.status == 2 and shown in ended.err and "Traceback" not in ended.err


def test_a_file_saved_on_windows_reads_the_same(cli):
    clean = cli("run_all", "draft.py")
    Path("draft.py").write_bytes(b"\xef\xbb\xbf" + Path("draft.py").read_bytes().replace(b"\n", b"\r\n"))
    assert cli("run_all", "draft.py") == clean


def write_modules(folder, main, claim, dot=""):
    Path(folder).mkdir()
    Path(folder, "base.py").write_text("from checkers import Proof\nproof = Proof('Parts')\n")
    Path(folder, "part.py").write_text(f"from {dot}base import proof\nproof.step('s', '{claim}')\n")
    Path(folder, main).write_text(f"from {dot}part import proof\n")


def test_proofs_span_modules_and_keep_to_their_own(cli):
    write_modules("a", "first.py", "1 < 2")
    write_modules("b", "second.py", "2 < 1")
    ended = cli("run_all", "a/first.py", "b/second.py")
    assert ended.status == 1 and "The step passes" in ended.out and "REFUTED  s  part.py:2" in ended.out


def test_a_package_is_a_proof(cli, edit):
    write_modules("paper", "__init__.py", "1 < 2", dot=".")
    assert cli("run_all", "paper", "--json").json["steps"][0]["file"] == "paper/part.py"
    edit("1 < 2", "1 < y", "paper/part.py")
    assert "paper/part.py:2: The name 'y'" in cli("run_all", "paper").err


def test_a_file_may_have_the_name_of_a_standard_module(cli):
    Path("draft.py").rename("json.py")
    assert cli("run_all", "json.py", "--json").json["proof"] == "json"


@pytest.mark.parametrize("folder", ["stability_lesson", "proofsteps/stability_lesson"])
def test_a_users_folder_comes_before_the_bundled_proof_of_its_name(cli, folder):
    bundled = len(load("stability_lesson").proof.steps)
    Path(folder).parent.mkdir(exist_ok=True)
    write_modules(folder, "__init__.py", "2 < 1", dot=".")
    if "/" in folder:
        Path("proofsteps/__init__.py").touch()
    ended = cli("run_all", folder)
    assert ended.status == 1 and "1 of 1 step fails" in ended.out
    assert len(load(str(loading.bundled()["stability_lesson"])).proof.steps) == bundled


def test_a_folder_that_would_hide_a_standard_package_is_refused(cli):
    write_modules("json", "__init__.py", "1 < 2", dot=".")
    assert "would hide the Python package 'json'" in cli("run_all", "json").err


@pytest.mark.parametrize(
    "ending",
    [
        "from checkers import check\nassert check(proof).passes",
        "import checkers\nassert checkers.check(proof), 'broken'",
        "from checkers import check as run\nresult = run(proof)\nassert result.step('aside').established",
    ],
)
def test_an_assert_about_check_does_not_hide_the_report(cli, edit, ending):
    edit("exp(1) < 3", "exp(1) < 2")
    edit("conclusion=True)", f"conclusion=True)\n{ending}\nproof.step('later', '1 < 2')")
    ended = cli("run_all", "draft.py")
    assert ended.status == 1 and "REFUTED  aside" in ended.out and "1 of 4 steps fails" in ended.out


def test_any_other_assert_still_counts(cli, edit):
    edit("square =", "check = lambda: False\nassert check()\nsquare =")
    assert "draft.py:9: AssertionError" in cli("run_all", "draft.py").err


def test_the_longest_timeout_works_with_a_cited_step(cli, edit):
    edit("square =", "proof.cite('known', 'x^2 >= 0', source='A book')\nsquare =")
    assert cli("run_all", "draft.py", "--only", "known", "--timeout", str(MAX_TIMEOUT)).status == 0
