import json
import math
from fractions import Fraction
from pathlib import Path

import pytest

from checkers.constants.slack import nearest_working, stored_slack
from checkers.runner.checker import Checker
from checkers.runner.loading import load
from checkers.runner.reports import read_report
from checkers.status import Status

STORED = Path("reports/draft/slack.json")


def audit(verdict):
    """A step that no numeric model can see into."""
    return f'proof.test("code", "1 > 0", audit=lambda v: [({{}}, {verdict})], reads=["c"])'


@pytest.fixture
def slack_of(cli, write):
    def of_c(value, *lines):
        write({"c": value}, *lines)
        return cli("slack", "mine.py", "--json").json["c"]

    return of_c


@pytest.mark.parametrize(
    ("value", "claim", "given", "low", "high"),
    [
        ("1", "x^2 + 1 >= c*x", [], "-2", "2"),
        ("1/5000", "3/8192*x >= c*x", ["x >= 0"], None, "3/8192"),
        ("0", "x + 1/x >= c", ["x > 0"], None, "2"),
        ("-3", "c*x <= 0", ["x >= 0"], None, "0"),
        ("3", "log(1 + x) <= c*x", ["x >= 0"], "1", None),
        ("20", "(n - 1)/n <= c/8", ["n >= 1"], "8", None),
        ("2", "x <= 3", ["x^2 <= c"], "0", "9"),
        (5000, "n^2 >= 1234*n + 1", ["n >= c"], "1235", None),
    ],
)
def test_a_simple_limit_is_exact(slack_of, value, claim, given, low, high):
    found = slack_of(value, f'proof.step("only", {claim!r}, given={given!r})')
    assert (found["low"], found["high"]) == (low, high)


def test_an_irrational_limit_is_approached_from_inside(cli, slack_of):
    found = slack_of("1", 'proof.step("tangent", "log(x) <= c*x", given=["x > 0"])')
    assert 0.999 / math.e < Fraction(found["low_fails_at"]) < 1 / math.e < Fraction(found["low"]) < 1.001 / math.e
    assert (found["low_step"], found["low_status"]) == ("tangent", "refuted")
    assert cli("run_all", "mine.py", "--set", f"c={found['low']}").status == 0
    assert cli("run_all", "mine.py", "--set", f"c={found['low_fails_at']}").status == 1


def test_an_excluded_limit_is_not_an_end(slack_of):
    found = slack_of("1", 'proof.step("strict", "0 < c < 2")')
    assert 0 < Fraction(found["low"]) <= Fraction(1, 1000)
    assert 1.998 < Fraction(found["high"]) < 2
    assert (found["low_fails_at"], found["high_fails_at"]) == ("0", "2")


def test_a_step_that_the_estimate_cannot_see_still_binds(slack_of):
    found = slack_of("1", 'proof.step("plain", "1/5 <= c <= 4")', audit('7*v["c"] <= 19'))
    assert (found["low"], found["low_step"], found["high"], found["high_step"]) == ("1/5", "plain", "19/7", "code")


def test_a_premise_that_no_longer_suffices_binds_though_the_claim_stays_true(slack_of):
    found = slack_of(
        "1",
        'proof.quantity("f(x)", "one particular function")',
        'small = proof.cite("small", "f(x) <= c", source="A book")',
        'proof.step("used", "f(x) <= 5/3", using=[small])',
    )
    assert (found["high"], found["high_status"]) == ("5/3", "gap")


def test_an_undecided_limit_is_told_from_a_failure(cli, slack_of):
    found = slack_of("1", audit('None if v["c"] > 3 else v["c"] >= 0.5'))
    assert [found[key] for key in ("low", "low_status", "high", "high_status")] == ["1/2", "refuted", "3", "unknown"]
    low, high = cli("slack", "mine.py").out.splitlines()[1:3]
    assert "may lie farther out" in high and "may lie farther out" not in low


def test_results_are_merged_in_a_fixed_order_and_reach_the_report(cli):
    cli("slack", "draft.py")
    whole = STORED.read_bytes()
    STORED.unlink()
    assert list(cli("slack", "draft.py", "first", "--json").json) == ["first"]
    cli("slack", "draft.py", "c")
    assert STORED.read_bytes() == whole
    cli("run_all", "draft.py")
    found = stored_slack(STORED.parent, read_report(STORED.parent))["c"]
    assert (found.low, found.high, found.low_step, found.low_status) == (-2, 2, "square", Status.REFUTED)
    assert "Lowest" in STORED.with_name("report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("change", [('"c", "2"', '"c", "1"'), ("x^2 + 1", "x^2 + 1 + 0")])
def test_stale_slack_is_not_shown(cli, change):
    cli("slack", "draft.py", "c")
    Path("draft.py").write_text(Path("draft.py").read_text().replace(*change))
    assert cli("run_all", "draft.py").status == 0
    assert stored_slack(STORED.parent, read_report(STORED.parent)) == {}


def test_damaged_slack_is_passed_over_and_replaced(cli):
    cli("run_all", "draft.py")
    cli("slack", "draft.py", "c")
    whole, result = STORED.read_text(), read_report(STORED.parent)
    for damaged in (whole[:40], "[]", whole.replace('"-2"', '"1/0"'), json.dumps(json.loads(whole) | {"format": 99})):
        STORED.write_text(damaged)
        assert stored_slack(STORED.parent, result) == {}
    cli("slack", "draft.py", "c")
    assert STORED.read_text() == whole


def test_a_what_if_stores_nothing(cli):
    assert cli("slack", "draft.py", "c", "--set", "c=1", "--json").json["c"]["high"] == "2"
    assert not Path("reports").exists()


def test_a_failing_proof_has_no_slack(cli):
    ended = cli("slack", "draft.py", "--set", "c=3")
    assert ended.status == 1 and "square (refuted)" in ended.err and not ended.out


def test_bad_input_is_named(cli, write):
    ended = cli("slack", "draft.py", "frist")
    assert ended.status == 2 and "'first'" in ended.err
    write({}, 'proof.step("only", "1 < 2")')
    ended = cli("slack", "mine.py")
    assert ended.status == 2 and "has no constants" in ended.err


@pytest.mark.parametrize(("bad", "good", "nearest"), [(3, 1, 2), (-(10**400), 1, -2), (3, 2, 2), (3, 4, None)])
def test_the_nearest_working_value(cli, bad, good, nearest):
    loaded = load("draft.py")
    with Checker(loaded, jobs=1) as checker:
        values = loaded.proof.values({"c": Fraction(bad)})
        assert nearest_working(checker, "c", values, Fraction(good), ["square"]) == nearest
