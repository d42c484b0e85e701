"""Starts a worker as a copy of this process.

`multiprocessing` can do the same, but importing it takes a twentieth of a short command, and its messages cost double.
"""

import os
import pickle
import select
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

_LENGTH_BYTES = 8


class Pipe:
    """One end of a two-way pipe for objects, with the methods of a `multiprocessing` connection."""

    def __init__(self, incoming: int, outgoing: int) -> None:
        self._incoming, self._outgoing = incoming, outgoing

    def fileno(self) -> int:
        return self._incoming

    def send(self, message: object) -> None:
        data = pickle.dumps(message)
        left = memoryview(len(data).to_bytes(_LENGTH_BYTES) + data)
        while left:
            left = left[os.write(self._outgoing, left) :]

    def recv(self) -> Any:
        return pickle.loads(self._read(int.from_bytes(self._read(_LENGTH_BYTES))))

    def poll(self) -> bool:
        return bool(wait([self], 0))

    def close(self) -> None:
        os.close(self._incoming)
        os.close(self._outgoing)

    def _read(self, size: int) -> bytearray:
        data = bytearray()
        while len(data) < size:
            if not (part := os.read(self._incoming, size - len(data))):
                raise EOFError
            data += part
        return data


def wait(pipes: Sequence[Any], seconds: float) -> list[Any]:
    """Those that hold a message, or whose other end is closed."""
    poller = select.poll()
    for pipe in pipes:
        poller.register(pipe, select.POLLIN)
    ready = dict(poller.poll(1000 * seconds))
    return [pipe for pipe in pipes if pipe.fileno() in ready]


class Forked:
    """A process that calls `serve` on the other end of `pipe`. It keeps none of the `others` open."""

    def __init__(self, serve: Callable[[Pipe], None], others: Sequence[Any]) -> None:
        (from_parent, to_child), (from_child, to_parent) = os.pipe(), os.pipe()
        self.pipe, theirs = Pipe(from_child, to_child), Pipe(from_parent, to_parent)
        for stream in (sys.stdout, sys.stderr):  # or the copy could print what is pending once more
            with suppress(AttributeError, OSError, ValueError):
                stream.flush()
        self._id = os.fork()
        if not self._id:
            try:
                sys.stdin = open(os.devnull)  # noqa: SIM115
                for pipe in (self.pipe, *others):
                    pipe.close()
                serve(theirs)
            finally:
                os._exit(0)
        theirs.close()

    def kill(self) -> None:
        with suppress(ProcessLookupError):
            os.kill(self._id, signal.SIGKILL)

    def join(self) -> None:
        with suppress(ChildProcessError):  # as where the program ignores SIGCHLD
            os.waitpid(self._id, 0)
