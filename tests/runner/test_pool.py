import os
import signal
import sys
from collections import deque

import pytest

from checkers.runner import pool, worker
from checkers.runner.pool import Call, Lost, Pool, extend


def add(context, x):
    return context + x


def own_id(_):
    return os.getpid()


def hang(_, note=None):
    extend(0.2, note)
    signal.pause()


def crash(_):
    os.kill(os.getpid(), signal.SIGKILL)


def hoard(_):
    return len(bytes(2 * worker.MEMORY_LIMIT))


def divide(_):
    return 1 // 0


def test_values_come_back_in_order():
    with Pool(10, jobs=2) as workers:
        assert workers.map([Call(add, (x,), 60) for x in range(5)]) == [10, 11, 12, 13, 14]


def test_closing_leaves_no_process_behind():
    with Pool() as workers:
        [id] = workers.map([Call(own_id, (), 60)])
    with pytest.raises(ProcessLookupError):
        os.kill(id, 0)


def test_a_message_may_be_larger_than_a_pipe_holds():
    with Pool(b"a") as workers:
        assert workers.map([Call(add, (bytes(1 << 20),), 60)]) == [b"a" + bytes(1 << 20)]


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (hang, pool.OUT_OF_TIME),
        (crash, pool.CRASHED),
        (divide, "ZeroDivisionError at test_pool.py"),
        pytest.param(hoard, pool.OUT_OF_MEMORY, marks=pytest.mark.skipif(sys.platform != "linux", reason="no limit")),
    ],
)
def test_a_lost_call_costs_only_itself(function, reason):
    with Pool(1, jobs=1) as workers:
        before, lost, after = workers.map([Call(add, (1,), 60), Call(function, (), 60), Call(add, (2,), 60)])
    assert (before, after) == (2, 3)
    assert isinstance(lost, Lost) and reason in lost.reason


def test_notes_outlive_the_worker():
    with Pool() as workers:
        [lost] = workers.map([Call(hang, ("half done",), 60)])
    assert lost.notes == ("half done",)


def test_calls_left_behind_do_not_reach_the_next_run():
    with Pool(0, jobs=2) as workers:
        next(workers.run(deque([Call(hang, (), 60), Call(add, (1,), 60)])))
        assert workers.map([Call(add, (7,), 60)]) == [7]
