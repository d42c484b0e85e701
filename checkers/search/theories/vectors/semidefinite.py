"""At one value of the parameters: weights on the rows that leave a goal's form positive semidefinite."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from checkers.language.terms import ONE
from checkers.search.budget import Budget
from checkers.search.theories.vectors.forms import Form, Key
from checkers.search.theories.vectors.parameters import Point, value_at

Array = NDArray[np.float64]

TOLERANCE = 2e-7  # a shortfall that is taken for rounding, when each row has size 1
_LARGEST_WEIGHT = 1e3
_SHORTFALL_PRICE = 1e5
_SOLVE_UNITS, _ENTRIES_PER_UNIT = 1.5, 150


class Solution(NamedTuple):
    shortfall: float
    weights: Array


class Program:
    """The forms as columns of numbers: the unknowns that must cancel, the constant, then a matrix's upper triangle."""

    def __init__(self, goal: Form, rows: Sequence[Form], point: Point, budget: Budget) -> None:
        self.point, self.budget = point, budget
        keys = dict.fromkeys(key for form in (goal, *rows) for key in form)
        basis = sorted({i for key in keys if isinstance(key, tuple) for i in key})
        layout: list[Key] = [key for key in keys if not isinstance(key, tuple) and key != ONE]
        self.cancelled, self.order = len(layout), len(basis)
        layout += [ONE, *((i, j) for j in basis for i in basis if i <= j)]
        place = {key: k for k, key in enumerate(layout)}
        table = np.zeros((len(layout), 1 + len(rows)))
        for column, form in enumerate((goal, *rows)):
            for key, value in form.items():
                is_mixed = isinstance(key, tuple) and key[0] != key[1]
                table[place[key], column] = value_at(value, point) / (np.sqrt(2) if is_mixed else 1)
        sizes = np.abs(table).max(axis=0)
        sizes[sizes < 1e-12] = 1
        self.goal, self.rows, self.scales = table[:, 0] / sizes[0], table[:, 1:] / sizes[1:], sizes[0] / sizes[1:]
        self.identity = np.array([key == ONE or (isinstance(key, tuple) and key[0] == key[1]) for key in layout], float)

    def nearest(self, signed: Sequence[bool], equations: Sequence[Array] = ()) -> Solution:
        """Weights in the middle of those with the least shortfall. An equation is its constant and its coefficients."""
        scaled = [np.concatenate([e[:1], e[1:] * self.scales]) for e in equations]
        found = self._solve(self.rows, signed, [e / (np.abs(e).max() or 1) for e in scaled], np.zeros(len(signed)), 1)
        return Solution(found.shortfall, found.weights * self.scales)

    def cheapest(self, signed: Sequence[bool], prices: Array) -> Solution:
        """The size of each weight, for rows of size 1, when that has a price."""
        free = [i for i, is_signed in enumerate(signed) if not is_signed]
        rows, prices = np.hstack([self.rows, -self.rows[:, free]]), np.concatenate([prices, prices[free]])
        shortfall, weights = self._solve(rows, [True] * len(prices), (), prices / _SHORTFALL_PRICE, 1)
        sizes = weights[: len(signed)].copy()
        sizes[free] = np.abs(sizes[free] - weights[len(signed) :])
        return Solution(shortfall, sizes)

    def _solve(
        self, rows: Array, signed: Sequence[bool], equations: Sequence[Array], prices: Array, price: float
    ) -> Solution:
        import clarabel  # it and scipy are slow to load, and an identity needs neither
        from scipy.sparse import csc_matrix

        count, own = len(signed), np.eye(len(signed) + 1)
        self.budget.spend(_SOLVE_UNITS + rows.size / _ENTRIES_PER_UNIT)
        body = np.column_stack([rows, -self.identity])
        fixed = [np.append(-e[1:], 0) for e in equations]
        lows = [0 if is_signed else _LARGEST_WEIGHT for is_signed in (*signed, True)]
        matrix = np.vstack([*fixed, body[: self.cancelled], -own, own[:count], body[self.cancelled :]])
        ends = [[e[0] for e in equations], self.goal[: self.cancelled], lows, [_LARGEST_WEIGHT] * count]
        cones = [clarabel.ZeroConeT(len(fixed) + self.cancelled), clarabel.NonnegativeConeT(2 * count + 2)]
        cones += [clarabel.PSDTriangleConeT(self.order)] * bool(self.order)
        settings = clarabel.DefaultSettings()
        settings.verbose, settings.max_threads, settings.max_iter = False, 1, 60
        settings.chordal_decomposition_enable = False
        settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = 1e-10
        right = np.concatenate([*ends, self.goal[self.cancelled :]])
        costs, none = np.append(prices, price), csc_matrix((count + 1, count + 1))
        found = np.array(clarabel.DefaultSolver(none, costs, csc_matrix(matrix), right, cones, settings).solve().x)
        # The solver often stalls close to a tight optimum, so its point is judged and its status is not.
        errors = np.abs(matrix @ found - right)[: len(fixed) + self.cancelled]
        if not np.isfinite(found).all():
            return Solution(np.inf, np.zeros(count))
        signs = [-w for w, is_signed in zip(found, signed, strict=False) if is_signed]
        return Solution(max([self._deficit(self.goal - rows @ found[:-1]), *errors, *signs]), found[:-1])

    def _deficit(self, rest: Array) -> float:
        matrix = np.zeros((self.order, self.order))
        matrix[np.tril_indices(self.order)] = rest[self.cancelled + 1 :] / np.sqrt(2)
        matrix[np.diag_indices(self.order)] *= np.sqrt(2)
        return -float(min([rest[self.cancelled], *np.linalg.eigvalsh(matrix)]))
