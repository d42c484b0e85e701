import os
import sys

from checkers.runner import pool

# Many tests change the product in this process, and count on its workers inheriting that.
if sys.platform != "win32":
    pool.START_METHOD = "fork"

# Without bytecode, each command that a test starts would compile the product again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def pytest_xdist_auto_num_workers(config):
    """The whole suite runs in parallel. For a file or two, starting the processes costs more than it saves."""
    return None if all(os.path.isdir(argument) for argument in config.args) else 0
