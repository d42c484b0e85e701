"""Starts a worker as a new interpreter, without running the user's script again."""

import multiprocessing
import os
import pickle
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from io import BytesIO
from multiprocessing import resource_tracker
from multiprocessing.connection import wait as wait
from multiprocessing.context import SpawnProcess
from types import ModuleType
from typing import Any

import cloudpickle

from checkers.language.errors import InputError
from checkers.runner import worker
from checkers.runner.sources import is_authors

_CACHED_FUNCTION = type(cache(len))
_starting = threading.Lock()


class _Process(SpawnProcess):
    pipe: Any

    def start(self) -> None:
        with _script_hidden(), _children_allowed():
            super().start()


@contextmanager
def prepared(context: object, depth: int) -> Iterator[_Process]:
    """A worker, to be started within the block."""
    with _starting:
        if sys.platform != "win32":
            # Left to start with the first worker, it would unblock Ctrl-C for that worker.
            with _script_hidden():
                resource_tracker.ensure_running()
        ours, theirs = multiprocessing.Pipe()
        with theirs:
            process = _Process(target=_serve, args=(theirs, _packed(context), depth), daemon=True)
            process.pipe = ours
            yield process


def _serve(pipe: Any, packed: bytes, parents_depth: int) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    worker.detach(parents_depth)
    try:
        context = pickle.loads(packed)
    except BaseException as error:
        with suppress(EOFError, OSError):
            pipe.recv_bytes()
            pipe.send(("raised", f"A worker could not load its work. {worker.described(error)}", None))
    else:
        worker.serve(pipe, context)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


@contextmanager
def _children_allowed() -> Iterator[None]:
    """Python forbids the workers of its own pools to have children, lest those outlive them. Ours do not."""
    process = multiprocessing.current_process()
    was_daemon, process.daemon = process.daemon, False
    try:
        yield
    finally:
        process.daemon = was_daemon


@contextmanager
def _script_hidden() -> Iterator[None]:
    """Python would run `__main__` in each worker, and let a file such as ./random.py hide its own modules."""
    script, was_safe = sys.modules["__main__"], "PYTHONSAFEPATH" in os.environ
    sys.modules["__main__"] = ModuleType("__main__")
    os.environ.setdefault("PYTHONSAFEPATH", "1")
    try:
        yield
    finally:
        sys.modules["__main__"] = script
        if not was_safe:
            del os.environ["PYTHONSAFEPATH"]


def _packed(context: object) -> bytes:
    """Closures go by value, as does all from a script, a notebook, or a module that is still being imported."""
    running = [module for module in list(sys.modules.values()) if _is_running(module)]
    for module in running:
        cloudpickle.register_pickle_by_value(module)
    try:
        _Pickler(file := BytesIO()).dump(context)
    except Exception as error:
        raise InputError(
            f"The proof cannot be sent to a worker: {error}. Make that object inside the audit, table or figure "
            "that uses it, or check the file with run_all."
        ) from None
    finally:
        for module in running:
            cloudpickle.unregister_pickle_by_value(module)
    return file.getvalue()


def _is_running(module: ModuleType) -> bool:
    spec = getattr(module, "__spec__", None)
    return bool(spec and getattr(spec, "_initializing", False) and is_authors(spec.origin or "<none>"))


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        """A function under `functools.cache` would go by its name, which the worker may not know."""
        if isinstance(value, _CACHED_FUNCTION) and not value.__module__.startswith("checkers."):
            return _cached, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)
