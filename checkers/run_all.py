"""`python -m checkers.run_all [PROOF ...]`."""

import sys

from checkers.cli.main import run_all
from checkers.runner.pool import collect_rarely

if __name__ == "__main__":
    collect_rarely()
    sys.exit(run_all())
