from pathlib import Path

import pytest

from tests.cli.conftest import cli

__all__ = ["cli"]


@pytest.fixture
def write(cli):
    """Writes mine.py: the constants, in which an int is an integer constant, and then the lines."""

    def proof_file(constants, *lines):
        declared = [f"proof.constant({n!r}, {x!r}, integer={isinstance(x, int)})" for n, x in constants.items()]
        head = ["from checkers import Proof", 'proof = Proof("Mine")', 'proof.variables(x="real", y="real", n="int")']
        Path("mine.py").write_text("\n".join([*head, *declared, *lines]), encoding="utf-8")

    return proof_file
