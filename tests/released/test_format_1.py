"""What commit 90c3f8e wrote, and a proof file written for it, still open and mean the same."""

import json
import shutil
from pathlib import Path

import pytest

from tests.cli.conftest import cli  # noqa: F401

REPORT = Path("reports/draft/report.json")


@pytest.fixture
def released(cli):  # noqa: F811
    shutil.copytree(Path(__file__).parent / "format-1", ".", dirs_exist_ok=True)
    return cli


def test_its_certificates_replay_and_say_how_far_that_goes(released):
    ended = released("replay", "reports/draft", "--json")
    assert (ended.status, ended.json["confirmed"], ended.json["statements_checked"]) == (0, True, False)


def test_a_check_against_its_report_raises_no_alarm(released):
    ended = released("run_all", "draft.py", "--check", "--json")
    assert (ended.status, ended.json["changes"]) == (0, [])


def test_its_constants_file_applies(released):
    ended = released("run_all", "draft.py", "--constants", "constants.toml", "--json")
    assert (ended.status, ended.json["constants"]) == (0, {"share": "1/5", "least": "20"})


def test_a_new_run_keeps_every_field_and_the_slack_and_can_be_confirmed_in_full(released):
    old = json.loads(REPORT.read_text())
    assert released("run_all", "draft.py").status == 0
    new = json.loads(REPORT.read_text())
    assert old.keys() <= new.keys() and old["steps"][0].keys() <= new["steps"][0].keys()
    lowest = json.loads(Path("reports/draft/slack.json").read_text())["slack"]["share"]["low"]
    assert lowest in Path("reports/draft/report.html").read_text()
    ended = released("replay", "reports/draft", "--json")
    assert (ended.status, ended.json["statements_checked"]) == (0, True)
