import subprocess
import sys

TESTS = """
from checkers import Proof
from checkers.testing import step_tests

proof = Proof("Two steps")
proof.variables(x="real")
false = proof.step("false", "x >= 1", given=["x == 0"])
proof.step("true", "x >= 0", given=["x == 0"], using=[false])
test_step = step_tests(proof)
"""


def test_each_step_is_one_test(tmp_path):
    (tmp_path / "test_mine.py").write_text(TESTS)
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:hypothesispytest", "test_mine.py"]
    output = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "1 failed, 1 passed" in output and "test_step[false]" in output and "witness: x = 0" in output
