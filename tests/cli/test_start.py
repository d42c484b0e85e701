"""The commands as processes: how they start, and how they end when they cannot print."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import checkers
from checkers.runner.loading import INSTALLED

INTERRUPTING = """
import runpy, signal, sys
sys.addaudithook(lambda event, args: event == "import" and args[0] == {!r} and signal.raise_signal(signal.SIGINT))
runpy.run_module("checkers", run_name="__main__")
"""


def python(*argv, stdout=subprocess.PIPE):
    environment = {**os.environ, "PYTHONPATH": str(INSTALLED)}
    return subprocess.run([sys.executable, *argv], stdout=stdout, stderr=subprocess.PIPE, text=True, env=environment)


def test_the_package_has_a_command_with_a_version():
    script = tomllib.loads((INSTALLED / "pyproject.toml").read_text())["project"]["scripts"]["proofsteps"]
    call = f"import pkgutil; pkgutil.resolve_name({script!r})()"
    assert python("-c", call, "--version").stdout == f"proofsteps {checkers.__version__}\n"
    assert python("-c", call, "new", "--help").stdout.startswith("usage: proofsteps new")


@pytest.mark.parametrize("module", ["argparse", "fractions", "flint"])
def test_ctrl_c_during_start_up(module):
    ended = python("-c", INTERRUPTING.format(module), "prove", "x^2 >= 0")
    assert (ended.returncode, ended.stderr) == (130, "Interrupted.\n")


@pytest.mark.skipif(sys.platform == "win32", reason="has no broken pipes")
@pytest.mark.parametrize("argv", [["--help"], ["new", "--help"]])
def test_help_into_a_closed_pipe(argv):
    reader, writer = os.pipe()
    os.close(reader)
    ended = python("-m", "checkers", *argv, stdout=writer)
    os.close(writer)
    assert (ended.returncode, ended.stderr) == (141, "")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("argv", [["--help"], ["new", "mine.py", "--json"]])
def test_a_full_disk_on_standard_output(cli, argv):
    with open("/dev/full", "w") as full:
        ended = python("-m", "checkers", *argv, stdout=full)
    assert (ended.returncode, ended.stderr) == (2, "error: Cannot write to standard output: No space left on device.\n")


def test_a_proof_file_named_after_a_module_that_we_import(cli):
    for name in ("fractions", "z3", "random"):
        Path(f"{name}.py").write_text("import random\nrandom.seed(1)\n" + Path("draft.py").read_text())
    ended = python("-m", "checkers.run_all", "random.py", "--only", "aside", "--timeout", "600")
    assert (ended.returncode, ended.stderr) == (0, "")


@pytest.mark.parametrize("claim", ["x^2 >= 0", "exp(x - y) > 0", "pi < 22/7"])
def test_a_simple_claim_loads_no_large_library(claim):
    ended = python("-X", "importtime", "-m", "checkers", "prove", claim, "--timeout", "600")
    loaded = {line.rpartition("|")[2].strip() for line in ended.stderr.splitlines()}
    assert ended.returncode == 0 and "flint" in loaded
    assert not loaded & {"z3", "sympy", "mpmath", "numpy", "scipy", "rich", "jinja2", "checkers.facts"}
    assert not loaded & {"checkers.tex.formula", "checkers.search.engine", "checkers.proof.proof"}
