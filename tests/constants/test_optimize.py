import math
import shlex
import signal
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

from checkers.constants.model import Constraint
from checkers.runner.settings import read_constants

BEST = Path("best.toml")
# The least of a*x + b/x is 2*sqrt(a*b), which is greatest at a = 1/2 and b = 1/8.
SHARES = {"a": "1/100", "b": "1/5", "c": "1/50"}
MEANS = ['proof.step("means", "a*x + b/x >= c", given=["x > 0"])', 'proof.step("budget", "a + 4*b <= 1")']


@pytest.fixture
def optimize(cli):
    def found(*options):
        """The constants in the file, which must pass a run of its own."""
        ended = cli("optimize", "mine.py", *options, "--write", str(BEST), "--json")
        assert ended.status == 0
        assert cli("run_all", "mine.py", "--constants", str(BEST)).status == 0
        values = {name: Fraction(text) for name, text in read_constants(BEST).items()}
        assert values == {name: Fraction(text) for name, text in ended.json["constants"].items()}
        return values

    return found


def test_it_finds_a_known_optimum_and_leaves_idle_constants_alone(write, optimize):
    write({**SHARES, "idle": "0.37"}, *MEANS, 'proof.step("aside", "idle < 1")')
    assert optimize("--maximize", "c") == {"a": 0.5, "b": 0.125, "c": 0.5, "idle": Fraction("0.37")}


def test_the_command_in_the_file_makes_the_file(cli, write, optimize):
    write(SHARES, *MEANS)
    values = optimize("--maximize", "c", "--fix", "b", "--set", "b=1/20")
    assert values == {"a": Fraction(4, 5), "b": Fraction(1, 20), "c": Fraction(2, 5)}
    first = BEST.read_text()
    BEST.unlink()
    cli(*shlex.split(first.splitlines()[1].removeprefix("# python -m checkers")))
    assert BEST.read_text() == first


def test_an_irrational_optimum_is_nearly_reached(write, optimize):
    write({"rate": "1/20", "c": "1/100"}, 'proof.step("peak", "rate*exp(-3*rate) >= c*x", given=["0 <= x <= 1"])')
    assert 0.995 < optimize("--maximize", "c")["c"] * 3 * math.e < 1


def test_an_integer_is_minimized(write, optimize):
    write(
        {"share": "1/100", "offset": "9", "n0": 500},
        'tangent = proof.step("tangent", "log(x) <= share*x + offset", given=["x > 0"])',
        'proof.step("linear", "share*n + offset + 3 <= n/2", given=["n >= n0"])',
    )
    assert optimize("--minimize", "n0")["n0"] == 11  # log(n) + 3 <= n/2 fails at 10


def test_other_integers_are_tuned(write, optimize):
    write({"parts": 40, "c": "100"}, 'proof.step("cost", "parts + 30/parts <= c")', 'proof.step("some", "parts >= 1")')
    assert optimize("--minimize", "c") in ({"parts": 5, "c": 11}, {"parts": 6, "c": 11})


def test_an_integer_with_no_working_neighbour_stays(write, optimize):
    write({**SHARES, "m": 10}, *MEANS, 'proof.step("tens", "m == 10*floor(m/10) and m >= 10")')
    assert optimize("--maximize", "c") == {"a": 0.5, "b": 0.125, "c": 0.5, "m": 10}


def test_constants_tied_by_an_equation_move_together(write, optimize):
    write({"a": "1/10", "b": "3/10", "c": "1/10"}, 'proof.step("tie", "c*x <= a*x == b*x/3 <= x/7", given=["x >= 0"])')
    assert optimize("--maximize", "c") == {"a": Fraction(1, 7), "b": Fraction(3, 7), "c": Fraction(1, 7)}


def test_declared_bounds_hold_and_may_allow_a_change_of_sign(write, optimize):
    write(
        {"c": "5"},
        'proof.constant("shift", 1, low=-2)',
        'proof.constant("γ", 1, high=3)',
        'proof.step("sum", "shift + 6/γ + 1 <= c + 3 and γ > 0")',
    )
    assert optimize("--minimize", "c") == {"c": -2, "shift": -2, "γ": 3}


def test_it_learns_from_the_premises_of_a_step_about_opaque_quantities(write, optimize):
    write(
        SHARES | {"c": "1/1000"},
        'proof.quantity("f(x)", "one particular function")',
        'at_0, at_1 = proof.cite("at-0", "f(0) >= a", source="A book"), proof.cite("at-1", "f(1) >= b", source="Too")',
        'proof.step("budget", "a + 4*b <= 1")',
        'proof.step("product", "f(0)*f(1) >= c", using=[at_0, at_1])',
    )
    assert optimize("--maximize", "c") == {"a": 0.5, "b": 0.125, "c": 0.0625}


def test_it_backs_off_from_a_step_that_it_cannot_model(write, optimize):
    write(SHARES, *MEANS, 'proof.test("code", "1 > 0", audit=lambda v: [({}, 5*v["a"] <= 1)], reads=["a"])')
    assert optimize("--maximize", "c") == {"a": Fraction(1, 5), "b": Fraction(1, 5), "c": Fraction(2, 5)}


def test_the_checkers_counterexamples_stand_in_for_a_blind_model(write, optimize, monkeypatch):
    monkeypatch.setattr(Constraint, "broken", lambda *_: None)
    write({"a": "1/10", "c": "1/20"}, 'proof.step("both", "c*x <= a*x and (a + c)*x <= x", given=["x > 0"])')
    assert optimize("--maximize", "c") == {"a": 0.5, "c": 0.5}


def test_no_limit_is_said(cli, write):
    write({"c": "2"}, 'proof.step("only", "c > 1")')
    assert "No limit was found" in cli("optimize", "mine.py", "--maximize", "c", "--write", str(BEST)).out


def test_a_spent_budget_does_not_replace_an_earlier_answer(cli, write):
    write(SHARES, *MEANS)
    BEST.write_text('c = "1/2"')
    ended = cli("optimize", "mine.py", "--maximize", "c", "--write", str(BEST), "--seconds", "1e-9", "--json")
    assert (ended.status, ended.json["ending"], ended.json["written"]) == (0, "out of time", None)
    assert BEST.read_text() == 'c = "1/2"'


def test_ctrl_c_keeps_the_best_checked_answer(cli, write):
    hangs = 'proof.test("code", "1 > 0", audit=lambda v: [({}, v["a"] < 0.02 or time.sleep(60))], reads=["a"])'
    write(SHARES, *MEANS, "import time", hangs)
    command = [sys.executable, "-m", "checkers", "optimize", "mine.py", "--maximize", "c", "--write", str(BEST)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert any("checking" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        out, err = process.communicate()
    assert process.returncode == 130 and "interrupted" in out and "Traceback" not in err
    assert Fraction(read_constants(BEST)["c"]) > 0.089
    assert cli("run_all", "mine.py", "--constants", str(BEST)).status == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--maximize frist --write best.toml", "'first'"),
        ("--maximize c --fix c --write best.toml", "both fixed and improved"),
        ("--maximize c --minimize c --write best.toml", "not allowed with"),
        ("--maximize c --write draft.py", "a Python file"),
        ("--maximize c --write .", "a folder"),
        ("--maximize c --write draft.py/best.toml", "Cannot write"),
        ("--maximize c --write best.toml --seconds nan", "--seconds"),
        ("--maximize c --write best.toml --set c=1e-400", "too small"),
    ],
)
def test_bad_input_is_named_before_any_work(cli, options, message):
    before = Path("draft.py").read_text()
    ended = cli("optimize", "draft.py", *options.split())
    assert ended.status == 2 and message in ended.err
    assert Path("draft.py").read_text() == before and not BEST.exists()


def test_a_failing_start_writes_nothing(cli):
    ended = cli("optimize", "draft.py", "--maximize", "c", "--set", "c=3", "--write", str(BEST))
    assert ended.status == 1 and "square" in ended.err and not BEST.exists()
