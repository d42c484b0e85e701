"""Slips that a new user makes, and what the commands say to them."""

from pathlib import Path

from checkers import Proof, check, prove


def test_new_refuses_a_name_that_would_hide_a_module(cli):
    ended = cli("new", "random.py")
    assert (ended.status, Path("random.py").exists()) == (2, False)
    assert "random_proof.py" in ended.err


def test_a_folder_that_is_no_package_is_named(cli):
    assert "The folder '.' has no __init__.py" in cli("run_all", ".").err


def test_an_unknown_constant_says_which_proof_was_searched(cli):
    assert "no constant 'samples' in \"A draft\"" in cli("run_all", "draft.py", "--set", "samples=2").err


def test_a_fractional_witness_for_n_points_to_the_integer_option(cli):
    assert "add --int n" in cli("prove", "n^2 >= n").out
    assert "--int" not in cli("prove", "x^2 >= x").out


def test_results_print_as_the_commands_do():
    proof = Proof("A title")
    proof.step("false", "2 < 1")
    assert "REFUTED  false" in str(check(proof, jobs=1))
    assert "  witness: x = 0" in str(prove("x^2 > 0"))
