"""Limits search by work done, so that a busy machine gives the same answers. The clock is only a backstop."""

from __future__ import annotations

import time


class OutOfTime(Exception):
    """The backstop was reached; the whole search ends."""


class Budget:
    """One unit is about a millisecond of work on an idle machine."""

    def __init__(self, units: float, deadline: float, parent: Budget | None = None) -> None:
        self.units, self.deadline, self.parent = units, deadline, parent

    @staticmethod
    def of(seconds: float, units: float | None = None) -> Budget:
        return Budget(1000 * seconds if units is None else units, time.monotonic() + seconds)

    @property
    def root(self) -> Budget:
        return self.parent.root if self.parent else self

    @property
    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    @property
    def left(self) -> float:
        return min(self.units, self.parent.left) if self.parent else self.units

    def spend(self, units: float) -> bool:
        """Record work, and say whether there was any budget for it."""
        if time.monotonic() >= self.deadline:
            raise OutOfTime
        had_some = self.units > 0
        self.units -= units
        return (self.parent is None or self.parent.spend(units)) and had_some

    def part(self, units: float) -> Budget:
        """A smaller budget, whose spending counts against this one too."""
        return Budget(units, self.deadline, self)
