"""Worker processes that are killed when a call overruns, since z3 and FLINT cannot be interrupted."""

import os
import signal
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from checkers.language.errors import InputError
from checkers.runner import forking
from checkers.runner import worker as inside
from checkers.runner.worker import OUT_OF_MEMORY as OUT_OF_MEMORY
from checkers.runner.worker import extend as extend

# Forking is many times quicker, but is unsafe on macOS.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"
OUT_OF_TIME = "The time limit was reached"
CRASHED = "The worker crashed, or ran out of memory"
PULSE_SECONDS = 0.05
_START_UP_SECONDS = 120
_MAX_DEPTH = 2  # a proof file that a worker loads may itself call `check`


class Call(NamedTuple):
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


def start_method() -> str:
    """Never fork a process with threads, such as a Jupyter kernel, or one whose program chose another method."""
    threading, multiprocessing = map(sys.modules.get, ("threading", "multiprocessing"))
    has_threads = threading and threading.active_count() > 1
    chosen = multiprocessing and multiprocessing.get_start_method(allow_none=True)
    return START_METHOD if not has_threads and chosen in (None, "fork") else "spawn"


class Pool:
    """Workers start when they are first needed and live until `close`. Each has its own copy of `context`.

    `pulse` is called every `PULSE_SECONDS` while calls run. It may raise, to abandon them.
    """

    def __init__(self, context: object = None, jobs: int | None = None) -> None:
        self.context, self.jobs = context, jobs or default_jobs()
        self.pulse: Callable[[], None] = lambda: None
        self._workers: list[_Worker] = []
        self._wait: Callable[[Any, float], list[Any]] = forking.wait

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
            ready = self._wait([w.pipe for w in busy], PULSE_SECONDS)
            self.pulse()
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
        if inside.depth >= _MAX_DEPTH:
            raise InputError('Workers keep starting workers. Call check and prove under: if __name__ == "__main__":')
        if start_method() == "fork":
            with _interrupts_held():
                others = [w.pipe for w in self._workers]
                forked = forking.Forked(lambda pipe: inside.serve_forked(pipe, self.context), others)
                self._workers.append(worker := _Worker(forked, forked.pipe))
        else:
            from checkers.runner import spawning  # most runs never need it

            self._wait = spawning.wait
            with spawning.prepared(self.context, inside.depth) as ready, _interrupts_held():
                ready.start()
                self._workers.append(worker := _Worker(ready, ready.pipe))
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


class _Worker:
    def __init__(self, process: Any, pipe: Any) -> None:
        self.process, self.pipe = process, pipe
        self.call: Call | None = None
        self.start = self.deadline = 0.0
        self.notes: list[Any] = []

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
