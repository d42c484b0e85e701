"""Nelder and Mead's simplex method. It only compares scores, so they can put the hypotheses first."""

import math
from collections.abc import Callable

from checkers.numeric.evaluate import TIE
from checkers.search.budget import Budget

Score = tuple[float, float]
Vector = list[float]

_STEPS_PER_VARIABLE = 70
_REACH = 1e10


def descend(score: Callable[[Vector], Score], start: Vector, budget: Budget) -> tuple[Score, Vector]:
    """The best point reached. Stops at the first where the claim clearly fails."""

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
