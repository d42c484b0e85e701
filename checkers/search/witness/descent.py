"""Two ways to minimise. They only compare scores, so a score can put the hypotheses first."""

import math
from collections.abc import Callable, Sequence

from checkers.numeric.evaluate import TIE
from checkers.search.budget import Budget

Score = tuple[float, float]
Vector = list[float]

_STEPS_PER_VARIABLE = 70
_REACH = 1e10
_SWEEPS = 3
_INSIDE = (-2.0, 0.0, 2.0)
_STRIDES = (1, 1 / 2, 1 / 4, 1 / 8, 1 / 16, 1 / 32)


def descend(score: Callable[[Vector], Score], start: Vector, budget: Budget) -> tuple[Score, Vector]:
    """The best point by Nelder and Mead's simplex method. Stops at the first where the claim clearly fails."""

    def along(origin: Vector, target: Vector, share: float) -> tuple[Score, Vector]:
        u = [max(-_REACH, min(_REACH, a + share * (b - a))) for a, b in zip(origin, target, strict=True)]
        return score(u), u

    corners = [start]
    for i, u in enumerate(start):
        corners.append([*start[:i], 0.75 * u - math.copysign(0.5, u), *start[i + 1 :]])
    simplex = sorted((score(u), u) for u in corners)
    for _ in range(_STEPS_PER_VARIABLE * len(start)):
        (best, lowest), (worst, highest) = simplex[0], simplex[-1]
        is_settled = best[0] == worst[0] and worst[1] - best[1] <= 1e-6 * abs(best[1])
        if best <= (0, TIE) or is_settled or budget.left <= 0:
            break
        centre = [sum(column) / len(start) for column in zip(*(u for _, u in simplex[:-1]), strict=True)]
        new = along(centre, highest, -1)
        if new[0] < best:
            new = min(new, along(centre, highest, -2))
        elif new[0] >= simplex[-2][0]:
            new = along(centre, highest, -0.5 if new[0] < worst else 0.5)
        if new[0] < worst:
            simplex = sorted([*simplex[:-1], new])
        else:
            simplex = sorted([simplex[0], *(along(lowest, u, 0.5) for _, u in simplex[1:])])
    return simplex[0]


def sweep(
    score: Callable[[Vector], Score], start: Vector, moving: Sequence[int], edge: float, budget: Budget
) -> tuple[Score, Vector]:
    """Moves one coordinate at a time to its best place. Unlike a simplex, it jumps to the ends, which are +-`edge`."""
    best = score(start), start

    def improve(i: int, places: Sequence[float]) -> None:
        nonlocal best
        for place in places:
            if place != best[1][i] and best[0] >= (0, -TIE) and budget.left > 0:
                u = [*best[1][:i], place, *best[1][i + 1 :]]
                best = min(best, (score(u), u), key=lambda pair: pair[0])

    for done in range(_SWEEPS):
        before = best
        for i in moving:
            improve(i, (-edge, edge, *_INSIDE) if done else (-edge, edge))
            for stride in _STRIDES if done and abs(best[1][i]) < edge else ():
                improve(i, (best[1][i] - stride, best[1][i] + stride))
        if done and best is before:
            break
    return best
