"""mpmath agrees with honest enclosures and witnesses, and catches those of a kernel that lies."""

from dataclasses import replace
from functools import partial

import pytest
from flint import arb

from checkers.kernel import intervals
from checkers.language.operators import OPERATORS
from checkers.numeric import operations
from checkers.runner import pool

pytest.importorskip("cvc5")
needs_fork = pytest.mark.skipif(pool.START_METHOD != "fork", reason="the workers must inherit the lie")


def opinion(cli, *argv):
    ended = cli("prove", *argv, "--second-opinion", "--json", "--timeout", "120")
    return ended.status, ended.json["status"], ended.json["second_opinion"]["mpmath"]


@pytest.mark.parametrize(
    "argv",
    [("cos(x) + atan(x) < 1.4", "--given", "0 <= x <= 1"), ("exp(x) <= 2*x + 1",), ("atan(2) < 1.11",)],
)
def test_honest_evidence_is_agreed(cli, argv):
    _, _, found = opinion(cli, *argv)
    assert found["agreed"] > 0 and found["disagreed"] == found["unfinished"] == 0


@needs_fork
@pytest.mark.parametrize(
    ("argv", "status"),
    [
        (("atan(2) < 1.1",), "verified"),  # false
        (("atan(2) < 1.2",), "verified"),  # true, though its enclosure is wrong
        (("atan(x) > 1.1", "--given", "2 <= x <= 3"), "refuted"),  # true
    ],
)
def test_a_lying_enclosure_is_caught(cli, monkeypatch, argv, status):
    lie = partial(intervals.increasing, lambda x: x.atan() - arb(1) / 64)
    monkeypatch.setitem(OPERATORS, "atan", replace(OPERATORS["atan"], enclosure=lambda a: lie(intervals.span(a))))
    monkeypatch.setitem(operations._FAST, "atan", lambda x: x.atan() - arb(1) / 64)
    monkeypatch.setattr(pool, "start_method", lambda: "fork")
    code, verdict, found = opinion(cli, *argv)
    assert (code, verdict, found["disputed_steps"]) == (1, status, ["claim"])
