"""The benchmark that guards the scores can fail."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

FLOOR = Path(__file__).parents[2] / "benchmarks" / "floor.py"


@pytest.mark.parametrize(
    ("truth", "floor", "status", "words"),
    [(True, 1, 0, "No score has fallen"), (True, 2, 1, "fallen from 2 to 1"), (False, 0, 1, "square is wrong")],
)
def test_a_fallen_score_or_a_wrong_answer_fails(tmp_path, truth, floor, status, words):
    (tmp_path / "one.jsonl").write_text(json.dumps({"id": "square", "claim": "x^2 >= 0", "truth": truth}))
    (tmp_path / "floors.toml").write_text(f'"one.jsonl" = {floor}')
    options = ["--only", "--floors", tmp_path / "floors.toml", "--timeout=600"]
    ended = subprocess.run([sys.executable, FLOOR, tmp_path, *options], capture_output=True, text=True, check=False)
    assert (ended.returncode, words in ended.stdout) == (status, True)
