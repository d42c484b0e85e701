"""The inside of a worker process: its limits, and the loop that answers calls."""

import ctypes
import gc
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from checkers.language.errors import InputError

MEMORY_LIMIT = 768 << 20  # what one call may add to its worker's address space
OUT_OF_MEMORY = "The memory limit was reached"
_ORPHAN_SECONDS = 5
# Terms are many, small and long-lived: at its usual rate, the collector takes a fifth of the time.
_OBJECTS_PER_COLLECTION = 600_000
_MAX_ALARM_SECONDS = 10**8  # macOS refuses more
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_PR_SET_PDEATHSIG = 1

depth = 0  # how many workers this process is, or was started by
_parent: Any = None  # the pipe to it


def extend(seconds: float, note: object = None) -> None:
    """Within a call: restart its clock, and leave a note that outlives the worker."""
    if _parent is not None:
        _parent.send(("extend", seconds, note))
        _end_after(seconds + _ORPHAN_SECONDS)


def serve_forked(pipe: Any, context: object) -> None:
    if sys.platform == "linux":
        # The system ends this worker with its parent, even in the midst of a long call into C.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    detach(depth)
    serve(pipe, context)


def serve(pipe: Any, context: object) -> None:
    global _parent
    _parent = pipe
    _confine()
    with suppress(EOFError, OSError):
        while True:
            function, args, seconds = pipe.recv()
            extend(seconds)
            _limit_memory()
            try:
                pipe.send(("done", function(context, *args), None))
            except BaseException as error:
                pipe.send(("raised", described(error), None))
            _end_after(0)


def detach(parents_depth: int) -> None:
    global depth
    depth = parents_depth + 1
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if sys.platform != "win32":
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
    # Standard output belongs to the command, and may have to be JSON.
    with suppress(OSError):
        os.dup2(2, 1)
    sys.stdout = sys.stderr
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # each of numpy's threads would reserve memory


def _confine() -> None:
    gc.freeze()
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        # Left alone, glibc hands each z3 context's memory back to the system, and faults it in again for the next.
        if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
            mallopt(_M_TRIM_THRESHOLD, 128 << 20)
            mallopt(_M_MMAP_THRESHOLD, 32 << 20)
            mallopt(_M_ARENA_MAX, 1)  # or each of z3's timer threads reserves 64 MB


def _limit_memory() -> None:
    """For each call anew, since the libraries and caches that earlier ones have loaded are not its doing."""
    if sys.platform == "linux":
        import resource

        with open("/proc/self/statm", "rb", buffering=0) as sizes:
            limit = int(sizes.read().split()[0]) * resource.getpagesize() + MEMORY_LIMIT
        with suppress(ValueError):  # a stricter limit is in force already
            resource.setrlimit(resource.RLIMIT_AS, (limit, resource.getrlimit(resource.RLIMIT_AS)[1]))


def _end_after(seconds: float) -> None:
    """Have the system end this worker, in case its parent is no longer there to do so. 0 cancels."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_REAL, min(seconds, _MAX_ALARM_SECONDS))


def described(error: BaseException) -> str:
    if isinstance(error, MemoryError):
        return OUT_OF_MEMORY
    if isinstance(error, InputError):
        return str(error).rstrip(".")
    import traceback

    from checkers.runner.sources import is_authors

    frames = traceback.extract_tb(error.__traceback__)
    frame = ([frame for frame in frames if is_authors(frame.filename)] or frames)[-1]
    return (
        f"It ended in {type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}: {str(error)[:300]}".rstrip(
            ":. "
        )
    )
