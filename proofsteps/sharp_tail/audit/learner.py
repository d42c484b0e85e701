"""The learner (8) to (12), in exact arithmetic."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from flint import fmpq

Constants = Mapping[str, fmpq]
Trials = Iterator[tuple[Mapping[str, object], bool]]

SIGNS = (-1, 1)
CONSTRUCTION = (
    *("first_width", "scale_ratio", "scale_per_width", "scale_cap", "score_level"),
    *("cells", "memory_gamma", "memory_range", "ramp_weight", "sign_weight"),
)


def exact(values: Mapping[str, Fraction]) -> Constants:
    return {name: fmpq(x.numerator, x.denominator) for name, x in values.items()}


def defines_learner(c: Constants) -> bool:
    """Whether (8) lists finitely many scales, and the score in (9) can be reached."""
    is_positive = all(c[name] > 0 for name in ("first_width", "scale_per_width", "scale_cap", "cells"))
    return is_positive and c["scale_ratio"] > 1 and -1 < c["score_level"] <= 1


class Scale(NamedTuple):
    width: fmpq  # r_k
    level: fmpq  # p_k
    threshold: fmpq  # t_k


@dataclass(frozen=True)
class Problem:
    """What the paper builds from (n, L, gamma), before any sample is drawn."""

    constants: Constants
    n: int
    L: fmpq
    gamma: fmpq

    @property
    def k_star(self) -> int:
        return int(((1 + self.constants["score_level"]) * self.n / 2).ceil())

    @property
    def s_star(self) -> int:
        return 2 * self.k_star - self.n

    @property
    def cells(self) -> int:
        return int((self.constants["cells"] * self.n**2).ceil())

    @property
    def c_mem(self) -> fmpq:
        return min(self.constants["memory_gamma"] * self.gamma, self.constants["memory_range"] * self.L)

    def scale(self, k: int) -> Scale:
        width = self.constants["first_width"] * self.constants["scale_ratio"] ** k
        return Scale(width, self.constants["scale_per_width"] * width, self.s_star - 2 * width)

    def scales(self) -> list[Scale]:
        """(8). Multiplying through by gamma reads L/0 as infinite."""
        found: list[Scale] = []
        cap = self.constants["scale_cap"] * self.n
        while (scale := self.scale(len(found))).level <= cap and self.gamma * scale.level <= self.L:
            found.append(scale)
        return found

    def amplitude(self, scale: Scale, score: int) -> fmpq:
        """(10)."""
        return min(self.gamma * scale.width, self.gamma / 2 * max(score - scale.threshold, 0))


class Example(NamedTuple):
    x: tuple[int, ...]
    cell: int
    sigma: int
    u: int


def every_example(coordinates: int, cells: int) -> list[Example]:
    """The input space, on which the law is uniform."""
    return [Example(*z) for z in product(product(SIGNS, repeat=coordinates), range(1, cells + 1), SIGNS, SIGNS)]


def symmetrized_maximum(amplitudes: Sequence[fmpq], x: Sequence[int]) -> fmpq:
    """(3)."""
    terms = [a * sign for a, sign in zip(amplitudes, x, strict=True)]
    return max(terms) + min(terms)


class Predictor:
    """What the learner returns. `coordinates` gives the scale of each coordinate of X that is written out.

    The real learner has exponentially many, but H is the same if one silent coordinate stands for all the silent ones.
    """

    def __init__(self, problem: Problem, coordinates: Sequence[Scale], sample: Sequence[Example]) -> None:
        self.problem, self.c_mem = problem, problem.c_mem
        scores = map(sum, zip(*(z.x for z in sample), strict=True))
        self.amplitudes = tuple(problem.amplitude(*pair) for pair in zip(coordinates, scores, strict=True))
        totals: dict[int, int] = {}
        for z in sample:
            totals[z.cell] = totals.get(z.cell, 0) + z.sigma
        self.votes = {cell: 1 if total > 0 else -1 for cell, total in totals.items() if total}

    def memory(self, cell: int) -> fmpq:
        """(11)."""
        return self.c_mem * self.votes.get(cell, 0)

    def loss(self, z: Example) -> fmpq:
        """The absolute error of (12) against the label 0."""
        c, L = self.problem.constants, self.problem.L
        ramp = c["ramp_weight"] * symmetrized_maximum(self.amplitudes, z.x)
        return abs(L / 2 - ramp - self.memory(z.cell) * z.sigma - c["sign_weight"] * L * z.u)

    def risk(self, examples: Sequence[Example]) -> fmpq:
        """The mean loss. Examples that differ only in cells with the same vote are evaluated once."""
        views = [(x, self.votes.get(cell), sigma, u) for x, cell, sigma, u in examples]
        shown_by = dict(zip(views, examples, strict=True))
        return _mean((self.loss(shown_by[view]), count) for view, count in Counter(views).items())

    def mean_maximum(self, examples: Sequence[Example]) -> fmpq:
        """The left side of (17)."""
        return _mean((symmetrized_maximum(self.amplitudes, x), k) for x, k in Counter(z.x for z in examples).items())


def _mean(counted: Iterable[tuple[fmpq, int]]) -> fmpq:
    values, counts = zip(*counted, strict=True)
    return sum(x * count for x, count in zip(values, counts, strict=True)) / sum(counts)


def is_nonnegative(rational: fmpq, factor: fmpq, radicand: fmpq) -> bool:
    """Whether rational + factor*sqrt(radicand) >= 0, exactly."""
    return bool(rational * abs(rational) + factor * abs(factor) * radicand >= 0)
