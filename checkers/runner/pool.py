"""Worker processes that are killed when a call overruns, since z3 and FLINT cannot be interrupted."""

import ctypes
import gc
import multiprocessing
import os
import signal
import sys
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, Self

from checkers.language.errors import InputError
from checkers.runner.loading import is_authors

MEMORY_LIMIT = 768 << 20  # what a worker may add to the address space that it starts with
START_METHOD = "fork" if "fork" in multiprocessing.get_all_start_methods() else "spawn"
OUT_OF_TIME, OUT_OF_MEMORY = "The time limit was reached", "The memory limit was reached"
CRASHED = "The worker crashed, or ran out of memory"
_START_UP_SECONDS = 120
_ORPHAN_SECONDS = 5
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3

_parent: Connection | None = None


@dataclass(frozen=True)
class Call:
    """`function(context, *args)`, to end within `seconds`. The function and arguments must pickle; `key` need not."""

    function: Callable[..., Any]
    args: tuple[Any, ...]
    seconds: float
    key: Any = None


@dataclass(frozen=True)
class Lost:
    """A call that hung, crashed or raised. `notes` are what it gave to `extend` before that."""

    reason: str
    notes: tuple[Any, ...]
    seconds: float


def default_jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, 8)


def extend(seconds: float, note: object = None) -> None:
    """Within a call: restart its clock, and leave a note that outlives the worker."""
    if _parent is not None:
        _parent.send(("extend", seconds, note))
        _end_after(seconds + _ORPHAN_SECONDS)


class Pool:
    """Workers start when they are first needed and live until `close`. Each has its own copy of `context`."""

    def __init__(self, context: object = None, jobs: int | None = None) -> None:
        self.context, self.jobs = context, jobs or default_jobs()
        self._workers: list[_Worker] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for worker in list(self._workers):
            self._kill(worker)

    def map(self, calls: Sequence[Call]) -> list[Any]:
        """The value of each call, or a `Lost`, in order."""
        numbered = deque(Call(c.function, c.args, c.seconds, i) for i, c in enumerate(calls))
        values = {call.key: value for call, value in self.run(numbered)}
        return [values[i] for i in range(len(calls))]

    def run(self, queue: deque[Call]) -> Iterator[tuple[Call, Any]]:
        """Each call with its value or a `Lost`, as it ends. The queue may grow meanwhile; leaving early is safe."""
        for worker in self._busy():
            self._kill(worker)
        while queue or self._busy():
            self._hand_out(queue)
            busy = self._busy()
            ready = wait([w.pipe for w in busy], max(0, min(w.deadline for w in busy) - time.monotonic()))
            for worker in busy:
                call = worker.call
                if call and (ended := self._hear(worker) if worker.pipe in ready else self._overdue(worker)):
                    worker.call = None
                    yield call, ended[0]

    def _busy(self) -> list["_Worker"]:
        return [worker for worker in self._workers if worker.call]

    def _hand_out(self, queue: deque[Call]) -> None:
        while queue and len(self._busy()) < self.jobs:
            worker = next((w for w in self._workers if not w.call), None) or self._start()
            worker.call, worker.notes, worker.start = (call := queue.popleft()), [], time.monotonic()
            worker.deadline = worker.start + _START_UP_SECONDS
            with suppress(OSError):  # a worker that has died shows as the end of its pipe
                worker.pipe.send((call.function, call.args, call.seconds))

    def _start(self) -> "_Worker":
        processes: Any = multiprocessing.get_context(START_METHOD)
        ours, theirs = processes.Pipe()
        inherited = [ours, *(w.pipe for w in self._workers)] if START_METHOD == "fork" else []
        process = processes.Process(target=_serve, args=(theirs, self.context, inherited), daemon=True)
        with _interrupts_held():
            process.start()
            self._workers.append(worker := _Worker(process, ours))
        theirs.close()
        return worker

    def _hear(self, worker: "_Worker") -> tuple[Any] | None:
        try:
            kind, value, note = worker.pipe.recv()
        except (EOFError, OSError):
            self._kill(worker)
            return (worker.lost(CRASHED),)
        if kind == "extend":
            worker.deadline = time.monotonic() + value
            worker.notes += [] if note is None else [note]
            return None
        if kind == "raised":
            self._kill(worker)  # its memory and Arb's precision are in an unknown state
            return (worker.lost(value),)
        return (value,)

    def _overdue(self, worker: "_Worker") -> tuple[Lost] | None:
        if time.monotonic() < worker.deadline or worker.pipe.poll():
            return None
        self._kill(worker)
        return (worker.lost(OUT_OF_TIME),)

    def _kill(self, worker: "_Worker") -> None:
        with _interrupts_held():
            worker.process.kill()
            worker.process.join()
            worker.pipe.close()
            self._workers.remove(worker)


@dataclass(eq=False)
class _Worker:
    process: multiprocessing.Process
    pipe: Connection
    call: Call | None = None
    start: float = 0
    deadline: float = 0
    notes: list[Any] = field(default_factory=list)

    def lost(self, reason: str) -> Lost:
        return Lost(reason, tuple(self.notes), time.monotonic() - self.start)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Delay Ctrl-C. A worker that starts meanwhile never sees one, even where z3 sets a handler."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(pipe: Connection, context: object, inherited: list[Connection]) -> None:
    global _parent
    _parent = pipe
    for other in inherited:
        other.close()
    _confine()
    with suppress(EOFError, OSError):
        while True:
            function, args, seconds = pipe.recv()
            extend(seconds)
            try:
                pipe.send(("done", function(context, *args), None))
            except BaseException as error:
                pipe.send(("raised", _described(error), None))
            _end_after(0)


def collect_rarely() -> None:
    """Terms are many, small and long-lived: at its usual rate, the collector takes a fifth of the time."""
    gc.freeze()
    gc.set_threshold(20_000)


def _confine() -> None:
    collect_rarely()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    # Standard output belongs to the command, and may have to be JSON.
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # each of numpy's threads would reserve memory
    if sys.platform != "win32":
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
    if sys.platform == "linux":
        import resource

        limit = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + MEMORY_LIMIT
        with suppress(ValueError):  # a stricter limit is in force already
            resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        # Left alone, glibc hands each z3 context's memory back to the system, and faults it in again for the next.
        if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
            mallopt(_M_TRIM_THRESHOLD, 128 << 20)
            mallopt(_M_MMAP_THRESHOLD, 32 << 20)


def _end_after(seconds: float) -> None:
    """Have the system end this worker, in case its parent is no longer there to do so. 0 cancels."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_REAL, seconds)


def _described(error: BaseException) -> str:
    if isinstance(error, MemoryError):
        return OUT_OF_MEMORY
    if isinstance(error, InputError):
        return str(error).rstrip(".")
    frames = traceback.extract_tb(error.__traceback__)
    frame = ([frame for frame in frames if is_authors(frame.filename)] or frames)[-1]
    return (
        f"It ended in {type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}: {str(error)[:300]}".rstrip(
            ":. "
        )
    )
