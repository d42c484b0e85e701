"""Workers where the process cannot fork, and in the other places from which people call `check`."""

import multiprocessing
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from checkers import InputError, Proof, check, prove
from checkers.runner import pool
from checkers.runner.checker import Checker
from checkers.runner.loading import INSTALLED, load

SCRIPT = """
import multiprocessing
from functools import cache
from checkers import Proof, check

multiprocessing.set_start_method("spawn")
print("started")
proof = Proof("No guard")
proof.variables(x="real")
square = proof.step("square", "x^2 >= 0")
proof.step("shifted", "(x + 1)^2 >= 0", using=[square.at(x="x + 1")])

@cache
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

proof.test("audited", "55 > 0", audit=lambda _: [({}, fibonacci(10) == 55)])
result = check(proof, jobs=1)
assert result.passes, str(result)
"""
BUSY = """
import os, sys
from checkers.runner import pool

def spin(_):
    print(os.getpid(), flush=True)
    while True:
        pass

pool.START_METHOD = sys.argv[1]
pool.Pool(spin).map([pool.Call(__import__("operator").call, (None,), 600)])
"""


def python(folder, *argv):
    environment = {**os.environ, "PYTHONPATH": str(INSTALLED)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, *argv], cwd=folder, env=environment, text=True, **pipes)


@pytest.mark.parametrize("argv", [["draft.py"], ["-c", "import draft"]])
def test_a_script_with_closures_and_no_guard_runs_once(tmp_path, argv):
    (tmp_path / "draft.py").write_text(SCRIPT)
    assert python(tmp_path, *argv).communicate() == ("started\n", "")


def test_a_spawned_worker_checks_the_text_that_was_loaded_and_not_a_later_save(monkeypatch, tmp_path):
    monkeypatch.setattr(pool, "START_METHOD", "spawn")
    file = tmp_path / "saved.py"
    file.write_text("from checkers import *\nproof = Proof('S')\nproof.step('s', '2 < 1')\nassert check(proof)\n")
    loaded = load(str(file))
    file.write_text(file.read_text().replace("2 < 1", "1 < 2"))
    with Checker(loaded, jobs=1) as checker:
        assert checker.run({}).result.step("s").status == "refuted"


def test_what_cannot_be_sent_to_a_worker_is_named(monkeypatch):
    monkeypatch.setattr(pool, "START_METHOD", "spawn")
    proof, lock = Proof("A lock"), threading.Lock()
    proof.test("t", "1 > 0", audit=lambda _: [({}, not lock.locked())])
    with pytest.raises(InputError, match=r"cannot be sent to a worker.*lock"):
        check(proof)


def test_a_process_with_threads_does_not_fork():
    done = threading.Event()
    thread = threading.Thread(target=done.wait)
    thread.start()
    try:
        assert pool.start_method() == "spawn"
    finally:
        done.set()
        thread.join()


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_prove_works_inside_a_pool_of_pythons_own():
    with multiprocessing.get_context("fork").Pool(1) as workers:
        assert workers.apply(prove, ("x^2 >= 0",), {"timeout": 600})


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
@pytest.mark.parametrize(("method", "signal"), [("fork", 9), ("fork", 1), ("spawn", 9)])
def test_a_busy_worker_ends_with_its_parent(tmp_path, method, signal):
    parent = python(tmp_path, "-c", BUSY, method)
    worker = int(parent.stderr.readline())
    parent.send_signal(signal)
    deadline = time.monotonic() + 60
    while is_running(worker):
        if time.monotonic() > deadline:
            os.kill(worker, 9)
            pytest.fail("the worker is still running")
        time.sleep(0.01)
    parent.communicate()


def is_running(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False
