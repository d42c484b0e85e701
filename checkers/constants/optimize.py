"""Retunes a proof's constants to improve one of them. Only values that pass the ordinary full check are kept."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from checkers.constants.ends import TOLERANCE, Question, ends
from checkers.constants.model import Numbers, from_premises
from checkers.constants.rationals import between, height
from checkers.constants.rounding import LOSS, with_integers, with_rationals
from checkers.constants.slack import nearest_working
from checkers.constants.tuning import Tuner
from checkers.runner.checker import Checker, Values
from checkers.runner.examine import Finding
from checkers.status import Status

SECONDS = 540.0
_ATTEMPTS = 30
_TUNING_SHARE = 0.4  # of the time left; the rest is for rounding and checking
_WIDER_SAFETY = (1e-3, 1e-2)


class OutOfTime(Exception):
    """The budget is spent."""


@dataclass(frozen=True)
class Listener:
    stage: Callable[[str], None]  # is told what the search turns to
    better: Callable[[Values], None]  # is given each improvement, once it has passed
    tick: Callable[[], None]  # is called often


class Optimizer:
    """`start` must pass. `best` always does, also after `run` is interrupted or raises OutOfTime."""

    def __init__(
        self,
        checker: Checker,
        start: Values,
        goal: tuple[str, int],
        fixed: Sequence[str],
        deadline: float,
        listener: Listener,
    ) -> None:
        self.checker, self.best, self.deadline, self.listener = checker, dict(start), deadline, listener
        self.target, self.direction = goal
        free = [name for name in start if name not in fixed]
        self.integers = [name for name in free if checker.proof.names.constants[name].integer]
        self.tuner = Tuner(checker.proof, start, free, goal, self._tick)
        self.is_unbounded = False

    def run(self) -> None:
        self._push_target()
        for _ in range(_ATTEMPTS):
            if self.is_unbounded or (proposal := self._proposal()) is None:
                return
            self.listener.stage(f"checking {self.target} = {proposal[self.target]}")
            if failures := self._failures(proposal):
                for id, finding in failures.items():
                    self.listener.stage(f"backing off from {id} ({finding.status})")
                    self._back_off(id, finding, proposal)
            else:
                self._keep(proposal)
                self._push_target()

    def _tick(self, *_: int) -> None:
        if time.monotonic() > self.deadline:
            raise OutOfTime
        self.listener.tick()

    def _keep(self, values: Values) -> None:
        self.best = dict(values)
        self.listener.better(self.best)

    def _failures(self, values: Values) -> dict[str, Finding]:
        """The steps that fail, in the proof's order. A step whose constants are as they were is not checked twice."""
        found = {}
        for id, _, finding in self.checker.findings((id, values) for id in self.checker.proof.steps):
            self._tick()
            found[id] = finding
        return {id: found[id] for id in self.checker.proof.steps if not found[id].status.passes}

    def _push_target(self) -> None:
        """Move the target alone, by the checker, which sees limits that are exact and those that are not modelled."""
        self.listener.stage(f"moving {self.target} alone")
        axis, old = self.tuner.axes[self.target], self.best[self.target]
        bound = axis.high if self.direction > 0 else axis.low
        question = Question(self.target, self.direction, self.best, list(self.checker.proof.steps), bound)
        (end,) = ends(self.checker, [question], self._tick)
        self.is_unbounded = end.limit is None and bound is None
        is_worth_it = abs(end.value - old) > 2 * TOLERANCE * abs(old) or end.value.denominator == 1
        if end.value != old and (is_worth_it or height(end.value) < height(old)):
            self._keep({**self.best, self.target: end.value})

    def _proposal(self) -> dict[str, Fraction] | None:
        """Exact values that improve on the best, and that the model accepts."""
        tuner = self.tuner
        tuner.loosen(self.best)
        tuned = self._tuned(kept=())
        if tuned is None and tuner.give_up_safety():
            tuned = self._tuned(kept=())
        if tuned is None or not self._is_promising(tuned):
            return None
        if self.integers:
            self.listener.stage("choosing integers")
            tuned = with_integers(tuner, tuned, self.integers)
            if tuned is None or not self._is_promising(tuned):
                tuned = self._tuned(kept=self.integers)
        if tuned is None or not self._is_promising(tuned):
            return None
        self.listener.stage(f"rounding, near {self.target} = {float(tuned[self.target]):.6g}")
        # One order may leave a constant with no simple value between two that are rounded already.
        exact = with_rationals(tuner, tuned) or with_rationals(tuner, dict(reversed(list(tuned.items()))))
        return {name: exact[name] for name in self.best} if exact else None

    def _tuned(self, kept: Sequence[str]) -> Numbers | None:
        self.listener.stage("tuning")
        late = time.monotonic() + _TUNING_SHARE * (self.deadline - time.monotonic())
        values = {
            name: float(x) if name in self.tuner.axes and name not in kept else x for name, x in self.best.items()
        }
        return self.tuner.best(values, is_late=lambda: time.monotonic() > late)

    def _is_promising(self, values: Numbers) -> bool:
        """Whether a gain would be left after rounding."""
        return self.tuner.score(values) > self.tuner.score(self.best) + LOSS * (self.target not in self.integers)

    def _back_off(self, id: str, finding: Finding, values: Values) -> None:
        """Change the model so that it does not propose these values again."""
        tuner = self.tuner
        point = _rational_parts(finding.failure.witness or {}) if finding.failure else {}
        seen = (cut for c in tuner.constraints if c.step == id for cut in c.cuts_at(values, point))
        if cuts := [cut for cut in seen if cut.fails(values) and cut not in tuner.cuts]:
            tuner.cuts += cuts
            return
        if finding.status == Status.GAP:
            tuner.add(from_premises(self.checker.proof.steps[id]), self.best)
            if tuner.learns(values):
                return
        wider = [safety for safety in _WIDER_SAFETY if safety > tuner.extra_safety.get(id, 0)]
        if wider and finding.status == Status.UNKNOWN and any(cut.constraint.step == id for cut in tuner.cuts):
            tuner.extra_safety[id] = wider[0]
        else:
            self._fence(id, values)

    def _fence(self, id: str, values: Values) -> None:
        """Bound one constant where the step starts to fail or, if none is to blame alone, all of them half way."""
        moved = [name for name in self.checker.reads(id) if values[name] != self.best[name]]
        for name in sorted(moved, key=lambda name: name == self.target):
            self._tick()
            if (end := nearest_working(self.checker, name, values, self.best[name], [id])) is not None:
                self._bound(name, end, values[name])
                return
        for name in moved:
            good, third = self.best[name], (values[name] - self.best[name]) / 3
            half = good + int(third * 3 / 2) if name in self.integers else between(good + third, good + 2 * third)
            self._bound(name, half, values[name])

    def _bound(self, name: str, end: Fraction, bad: Fraction) -> None:
        axis = self.tuner.axes[name]
        axis.low, axis.high = (axis.low, end) if bad > end else (end, axis.high)


def _rational_parts(witness: Mapping[str, str]) -> dict[str, Fraction]:
    point = {}
    for name, text in witness.items():
        with suppress(ValueError):
            point[name] = Fraction(text)
    return point
