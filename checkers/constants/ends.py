"""Finds how far one constant can move in one direction. Searches are generators, so that many share the workers."""

import math
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from checkers.constants.estimate import Estimate, estimate
from checkers.constants.rationals import between, height, near, power_of_ten
from checkers.kernel.signature import symbols_in
from checkers.runner.checker import Checker, Values
from checkers.status import Status

TOLERANCE = Fraction(1, 2000)  # the relative width of the last bracket
REACH = 10**6  # how many times larger or smaller a constant gets before the search gives up
_ERRORS, _BY_CHANCE = (1e-11, 1e-7), 1e-3  # of an estimate; the odds that so simple a rational is so near to it
_LAST_TRIES, _SIMPLE = 2, 10**6  # within a narrow bracket, on rationals up to this height
_BATCH = 8  # steps asked for at a time, since one failure makes the rest needless


@dataclass(frozen=True)
class Limit:
    """A value at which a step fails, and how."""

    value: Fraction
    step: str
    status: Status


@dataclass(frozen=True)
class End:
    """All the steps pass at `value`. Without a `limit` just beyond it, it is merely the farthest value tried."""

    value: Fraction
    limit: Limit | None = None


@dataclass(frozen=True)
class Question:
    """The steps `ids` pass at `values`. How far can `name` move in `direction`, 1 or -1, and at most to `farthest`?"""

    name: str
    direction: int
    values: Values
    ids: Sequence[str]
    farthest: Fraction | None = None


Probes = list[tuple[str, Values]]
Answers = Mapping[str, Status]


def ends(
    checker: Checker, questions: Sequence[Question], progress: Callable[[int, int], None] = lambda *_: None
) -> list[End]:
    """The answer to each question."""
    searches = [_Search(checker, question) for question in questions]
    guesses = checker.map(
        estimate, [(s.ids, s.question.values, s.question.name, s.ladder(fine=True)) for s in searches]
    )
    running = {i: search.run(guesses[i]) for i, search in enumerate(searches)}
    asked: dict[int, Probes] = {}
    found: dict[int, End] = {}
    while running:
        for _ in checker.findings(probe for probes in asked.values() for probe in probes):
            progress(len(found), len(searches))
        for i, search in list(running.items()):
            try:
                known = {id: finding.status for id, _, finding in checker.findings(asked.pop(i, ()))}
                asked[i] = search.send(known) if known else next(search)
            except StopIteration as stop:
                found[i] = stop.value
                del running[i]
    return [found[i] for i in range(len(searches))]


class _Search:
    def __init__(self, checker: Checker, question: Question) -> None:
        self.question, self.start = question, question.values[question.name]
        self.is_integer = checker.proof.names.constants[question.name].integer
        self.size = abs(self.start) or Fraction(1)
        # A step in plain arithmetic and without premises is the likeliest to bind, and the clearest reason to give.
        readers = (checker.proof.steps[id] for id in question.ids if question.name in checker.reads(id))
        self.ids = [step.id for step in sorted(readers, key=lambda s: (bool(symbols_in(*s.written)), bool(s.uses)))]

    def ladder(self, fine: bool) -> list[Fraction]:
        """Values ever farther from the start, through zero if that lies ahead."""
        question, unit = self.question, power_of_ten(self.size)
        factors = [Fraction(17, 16), Fraction(3, 2), Fraction(4), Fraction(32)] if fine else [Fraction(2)]
        sizes = [self.size, unit / REACH, 10 * unit * REACH]
        sizes += [self.size * factor**power for factor in factors for power in (1, -1)]
        values = {Fraction(0), *sizes, *(-size for size in sizes)}
        if self.is_integer:
            values = {Fraction(math.trunc(value)) for value in values}
        if (farthest := question.farthest) is not None:
            values = {farthest, *(value for value in values if self.is_before(value, farthest))}
        return sorted((v for v in values if self.is_before(self.start, v)), key=lambda v: question.direction * v)

    def is_before(self, a: Fraction, b: Fraction) -> bool:
        return self.question.direction * (b - a) > 0

    def run(self, guess: object) -> Generator[Probes, Answers, End]:
        """`good` has passed every step. Narrowing asks the binding step alone, and the others only confirm."""
        good, limit = self.start, None
        hints = self.around(guess.limit) if isinstance(guess, Estimate) else []
        if isinstance(guess, Estimate) and self.is_before(good, hints[0]):
            limit = yield from self.failure([guess.step], hints[0])
        for rung in self.ladder(fine=False):
            if limit is None and not (limit := (yield from self.failure(self.ids, rung))):
                good = rung
        while limit:
            end, limit = yield from self.narrowed(good, limit, hints)
            if end == good or not (other := (yield from self.failure(self.ids, end))):
                return End(end, limit)
            limit = other
        return End(good)

    def failure(self, ids: Sequence[str], value: Fraction) -> Generator[Probes, Answers, Limit | None]:
        values = {**self.question.values, self.question.name: value}
        for first in range(0, len(ids), _BATCH):
            batch = ids[first : first + _BATCH]
            statuses = yield [(id, values) for id in batch]
            if failing := [id for id in batch if not statuses[id].passes]:
                id = min(failing, key=lambda id: statuses[id] == Status.UNKNOWN)
                return Limit(value, id, statuses[id])
        return None

    def around(self, limit: Fraction) -> list[Fraction]:
        """What to try for a limit that is expected here: beyond it, where it may be exactly, and short of it."""
        direction = self.question.direction
        if self.is_integer:
            return [limit + direction, limit, limit - direction]
        if abs(limit) < self.size / REACH**2:
            return [Fraction(0)]
        step = direction * abs(limit) * TOLERANCE / 2
        beyond, short = (between(limit + side * step / 100, limit + side * step * 9 / 10) for side in (1, -1))
        # A limit that is approached only as a variable grows is estimated less well.
        exact = [x for error in _ERRORS if height(x := near(limit, error)) * error < _BY_CHANCE]
        return sorted([beyond, *exact[:1], between(short, beyond), short], key=lambda x: -direction * x)

    def narrowed(
        self, good: Fraction, limit: Limit, hints: Sequence[Fraction]
    ) -> Generator[Probes, Answers, tuple[Fraction, Limit]]:
        tries = _LAST_TRIES
        while True:
            inside = [hint for hint in hints if self.is_before(good, hint) and self.is_before(hint, limit.value)]
            probe = inside[0] if inside else self.middle(good, limit.value)
            if probe is None:
                # The bracket is narrow, but the limit may be a simple rational inside it.
                probe, tries = between(good, limit.value), tries - 1
                if self.is_integer or tries < 0 or good in hints or not limit.value or height(probe) > _SIMPLE:
                    return good, limit
            if failure := (yield from self.failure([limit.step], probe)):
                limit = failure
            else:
                good = probe

    def middle(self, good: Fraction, bad: Fraction) -> Fraction | None:
        """A simple value well inside the bracket, unless that is narrow enough."""
        small, large = sorted((abs(good), abs(bad)))
        if abs(bad - good) <= (1 if self.is_integer else small * TOLERANCE):
            return None
        if good * bad < 0:
            return Fraction(0)
        sign = 1 if good + bad > 0 else -1
        if not small and not self.is_integer:
            least = power_of_ten(self.size) / REACH
            return sign * least if large > least else None
        if small and large > 16 * small:
            return sign * near(small * math.isqrt(large // small), 0.25)
        third = (bad - good) / 3
        return Fraction((good + bad) // 2) if self.is_integer else between(good + third, bad - third)
