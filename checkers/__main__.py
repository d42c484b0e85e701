"""`python -m checkers COMMAND`."""

import sys

from checkers.cli.main import main
from checkers.runner.pool import collect_rarely

if __name__ == "__main__":
    collect_rarely()
    sys.exit(main())
