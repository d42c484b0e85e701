"""`python -m checkers.run_all [PROOF ...]`."""

from checkers.cli import start

if __name__ == "__main__":
    start("python -m checkers", "run_all")
