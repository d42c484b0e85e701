"""Positive semidefinite matrices that satisfy linear equations: found in floating point, and then made exact.

Importing clarabel and scipy is slow: import this module late.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import clarabel
import numpy as np
from flint import fmpq, fmpq_mat
from scipy import sparse

from checkers.language.numbers import to_flint

Array = Any
Pivots = list[tuple[fmpq, list[fmpq]]]  # the matrix is the sum of the d*v*v^T

_TOLERANCE = 1e-11
_NULL = 1e-5  # an eigenvalue below this share of the largest is taken for zero
_SIMPLE = 60  # the largest denominator expected in a null vector
_GRIDS = (1 << 6, 1 << 14, 1 << 24)


def _pivots(matrix: list[list[fmpq]]) -> Pivots | None:
    """None unless the matrix is positive semidefinite."""
    found: Pivots = []
    for i in range(len(matrix)):
        row, pivot = matrix[i], matrix[i][i]
        if pivot < 0 or (pivot == 0 and any(row)):
            return None
        if pivot > 0:
            found.append((pivot, [entry / pivot for entry in row]))
            matrix = [
                [entry - row[j] * v for entry, v in zip(other, found[-1][1], strict=True)]
                for j, other in enumerate(matrix)
            ]
    return found


class Blocks:
    """Symmetric blocks of these sizes. An equation has a coefficient for each of `entries`, and then its value."""

    def __init__(self, sizes: Sequence[int]) -> None:
        self.sizes = sizes
        self.entries = [(b, i, j) for b, size in enumerate(sizes) for j in range(size) for i in range(j + 1)]

    def solve(self, equations: list[list[fmpq]]) -> tuple[list[Pivots] | None, list[list[list[fmpq]]]]:
        """Each block as a sum of squares; or, failing that, vectors that seem to span each block's range."""
        reduced, rank = fmpq_mat(equations).rref()
        rows = reduced.tolist()[:rank]
        if not rows or not any(rows[-1][:-1]):
            return None, []
        point = self._centre(np.array(rows, dtype=float))
        if point is None:
            return None, []
        exact = next(filter(None, (self._rounded(point, rows, grid) for grid in _GRIDS)), None)
        return exact, [] if exact else [_range(np.array(b), np.abs(point).max()) for b in self._filled(point)]

    def _centre(self, table: Array) -> Array | None:
        """Entries whose least eigenvalue t is largest. An interior-point method also gives them the highest rank."""
        count, scale = len(self.entries), np.abs(table[:, -1]).max() or 1.0
        is_diagonal = np.array([[i == j] for _, i, j in self.entries], dtype=float)
        stretch = sparse.diags(np.where(is_diagonal[:, 0], -1, -np.sqrt(2)))
        matrix = sparse.bmat([[table[:, :-1], None], [None, np.ones((1, 1))], [stretch, is_diagonal]], format="csc")
        right = np.concatenate([table[:, -1] / scale, [1], np.zeros(count)])
        cones = [
            clarabel.ZeroConeT(len(table)),
            clarabel.NonnegativeConeT(1),
            *map(clarabel.PSDTriangleConeT, self.sizes),
        ]
        settings = clarabel.DefaultSettings()
        settings.verbose, settings.max_threads, settings.chordal_decomposition_enable = False, 1, False
        settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = _TOLERANCE
        costs, none = np.append(np.zeros(count), -1), sparse.csc_matrix((count + 1, count + 1))
        found = np.array(clarabel.DefaultSolver(none, costs, matrix, right, cones, settings).solve().x)
        return found[:-1] * scale if np.isfinite(found).all() and found[-1] > -_NULL else None

    def _filled(self, values: Sequence[Any]) -> list[list[list[Any]]]:
        blocks: list[list[list[Any]]] = [[[0] * size for _ in range(size)] for size in self.sizes]
        for (b, i, j), value in zip(self.entries, values, strict=True):
            blocks[b][i][j] = blocks[b][j][i] = value
        return blocks

    def _rounded(self, point: Array, rows: list[list[fmpq]], grid: int) -> list[Pivots] | None:
        """The free entries go on the grid, and the equations, which are in echelon form, give the rest."""
        values = [fmpq(round(float(v) * grid), grid) for v in point]
        for row in rows:
            lead, *others = (i for i, c in enumerate(row[:-1]) if c)
            values[lead] = row[-1] - sum(row[i] * values[i] for i in others)
        found = [pivots for block in self._filled(values) if (pivots := _pivots(block)) is not None]
        return found if len(found) == len(self.sizes) else None


def _range(block: Array, scale: float) -> list[list[fmpq]]:
    """In echelon form, where its entries are likely to be simple."""
    values, vectors = np.linalg.eigh(block)
    span = vectors[:, values > _NULL * scale].T
    for i in range(len(span)):
        lead = np.abs(span[i]).argmax()
        span[i] /= span[i, lead]
        span -= np.outer(span[:, lead] - np.eye(len(span))[i], span[i])
    return [[to_flint(Fraction(float(v)).limit_denominator(_SIMPLE)) for v in row] for row in span]
