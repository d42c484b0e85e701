"""`python -m checkers COMMAND`."""

import sys

from checkers.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
