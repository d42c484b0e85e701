import json
from pathlib import Path
from typing import NamedTuple

import pytest

from checkers.cli.main import main

DRAFT = """from checkers import Proof

proof = Proof("A draft")
proof.constant("c", "2")
proof.constant("first", 1, integer=True)
proof.variables(x="real", n="int")

square = proof.step("square", "x^2 + 1 >= c*x", refs=["(1)"])
proof.step("aside", "exp(1) < 3")
proof.step("main", "n^2 + 1 >= c*n", given=["n >= first"], using=[square.at(x="n")], conclusion=True)
"""


class Ended(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs `python -m checkers ...` in a folder that holds draft.py."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("draft.py").write_text(DRAFT)
    return lambda *argv: Ended(main(argv), *capsys.readouterr())


@pytest.fixture
def edit():
    def replace(old, new, file="draft.py"):
        text = Path(file).read_text()
        assert old in text
        Path(file).write_text(text.replace(old, new))

    return replace
