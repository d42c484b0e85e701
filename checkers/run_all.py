"""`python -m checkers.run_all [PROOF ...]`."""

import sys

from checkers.cli.main import run_all

if __name__ == "__main__":
    sys.exit(run_all())
