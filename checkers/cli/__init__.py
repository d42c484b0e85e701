"""The command line. Each command is a module with `add_arguments(parser)` and `run(arguments) -> exit status`."""

import os
import sys

BAD_INPUT, INTERRUPTED, CLOSED_PIPE = 2, 130, 141
_OBJECTS_PER_COLLECTION = 600_000  # imports and terms are long-lived, so collecting often is wasted


def start(program: str = "proofsteps", *command: str) -> None:
    """What every way of starting a command calls, before anything else is imported."""
    _demote_working_folder()
    try:
        import signal

        # An exception could be lost, or become another, inside a library's import. There is nothing to tidy up yet.
        signal.signal(signal.SIGINT, _leave)
    except KeyboardInterrupt:
        _leave()
    import gc

    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    from checkers.cli.main import main

    status = main(argv := [*command, *sys.argv[1:]], program)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if argv[:1] == ["prove"]:  # it runs no code of the user's and flushes each line, so there is nothing to tidy up
        os._exit(status)
    gc.freeze()  # or Python would go through them all again as it exits
    sys.exit(status)


def _leave(*_: object) -> None:
    os.write(2, b"Interrupted.\n")
    os._exit(INTERRUPTED)


def _demote_working_folder() -> None:
    """`python -m` puts it first on the path, where a proof called random.py would be imported as Python's `random`."""
    if sys.path[0] == os.getcwd():
        folder = sys.path.pop(0)
        # A checkout stays ahead of any installed copy, so that spawned workers run the same code as we do.
        is_checkout = __file__ == os.path.join(folder, "checkers", "cli", "__init__.py")
        libraries = [i for i, entry in enumerate(sys.path) if is_checkout and entry.endswith("-packages")]
        sys.path.insert(min(libraries, default=len(sys.path)), folder)
