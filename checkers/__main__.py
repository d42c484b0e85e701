"""`python -m checkers COMMAND`."""

from checkers.cli import start

if __name__ == "__main__":
    start("python -m checkers")
