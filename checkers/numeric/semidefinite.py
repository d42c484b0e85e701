"""Positive semidefinite matrices that satisfy linear equations: found in floating point, and then made exact.

Importing numpy is slow: import this module late.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat

from checkers.language.numbers import to_flint

Array = Any
Pivots = list[tuple[fmpq, list[fmpq]]]  # the matrix is the sum of the d*v*v^T

_STEPS, _STEP_LENGTH, _CENTRING = 60, 0.9, 0.2
_SOLVED, _DIVERGED = 1e-11, 1e9
_NULL = 1e-5  # an eigenvalue below this share of the largest is taken for zero
_SIMPLE = 60  # the largest denominator expected in a null vector
_GRIDS = (1 << 6, 1 << 14, 1 << 24)


def _inner_point(equations: Array, values: Array) -> Array | None:
    """A matrix X of the highest rank with <A, X> = b for each equation, by a primal-dual interior-point method."""
    count, size, _ = equations.shape
    flat, x, s, y = equations.reshape(count, -1), np.eye(size), np.eye(size), np.zeros(count)
    for _ in range(_STEPS):
        gap, miss = np.vdot(x, s) / size, values - flat @ x.ravel()
        if max(gap, np.abs(miss).max()) < _SOLVED or np.abs(y).max() > _DIVERGED:
            break
        try:
            inverse, slack = np.linalg.inv(s), -s - np.tensordot(y, equations, 1)
            aim = _CENTRING * gap * inverse - x
            schur = flat @ (x @ equations @ inverse).reshape(count, -1).T
            dy = np.linalg.solve(schur, miss - flat @ (aim - x @ slack @ inverse).ravel())
            ds = slack - np.tensordot(dy, equations, 1)
            dx = aim - x @ ds @ inverse
            dx = (dx + dx.T) / 2
            primal, dual = _room(x, dx), _room(s, ds)
        except np.linalg.LinAlgError:
            break
        x, s, y = x + primal * dx, s + dual * ds, y + dual * dy
    return x if np.abs(values - flat @ x.ravel()).max() < _NULL else None


def _room(matrix: Array, change: Array) -> float:
    """A step along the change that keeps the matrix positive definite."""
    root = np.linalg.inv(np.linalg.cholesky(matrix))
    least = float(np.linalg.eigvalsh(root @ change @ root.T)[0])
    return min(1.0, -_STEP_LENGTH / least) if least < 0 else 1.0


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
        self.entries = [(b, i, j) for b, size in enumerate(sizes) for i in range(size) for j in range(i, size)]
        starts = np.cumsum([0, *sizes])
        self._rows, self._columns = (np.array([starts[e[0]] + e[side] for e in self.entries]) for side in (1, 2))
        self._spans = [slice(start, start + size) for start, size in zip(starts, sizes, strict=False)]

    def solve(self, equations: list[list[fmpq]]) -> tuple[list[Pivots] | None, list[list[list[fmpq]]]]:
        """Each block as a sum of squares; or, failing that, vectors that seem to span each block's range."""
        reduced, rank = fmpq_mat(equations).rref()
        rows = reduced.tolist()[:rank]
        if not rows or not any(rows[-1][:-1]):
            return None, []
        table, whole = np.array(rows, dtype=float), sum(self.sizes)
        upper = np.zeros((rank, whole, whole))
        upper[:, self._rows, self._columns] = table[:, :-1]
        scale = np.abs(table[:, -1]).max() or 1.0
        point = _inner_point((upper + upper.transpose(0, 2, 1)) / 2, table[:, -1] / scale)
        if point is None:
            return None, []
        exact = next(filter(None, (self._rounded(point * scale, rows, grid) for grid in _GRIDS)), None)
        return exact, [] if exact else [_range(point[span, span], np.abs(point).max()) for span in self._spans]

    def _rounded(self, point: Array, rows: list[list[fmpq]], grid: int) -> list[Pivots] | None:
        """The free entries go on the grid, and the equations, which are in echelon form, give the rest."""
        values = [fmpq(round(float(v) * grid), grid) for v in point[self._rows, self._columns]]
        for row in rows:
            lead, *others = (i for i, c in enumerate(row[:-1]) if c)
            values[lead] = row[-1] - sum(row[i] * values[i] for i in others)
        blocks = [[[fmpq()] * size for _ in range(size)] for size in self.sizes]
        for (b, i, j), value in zip(self.entries, values, strict=True):
            blocks[b][i][j] = blocks[b][j][i] = value
        found = [pivots for block in blocks if (pivots := _pivots(block)) is not None]
        return found if len(found) == len(blocks) else None


def _range(block: Array, scale: float) -> list[list[fmpq]]:
    """In echelon form, where its entries are likely to be simple."""
    values, vectors = np.linalg.eigh(block)
    span = vectors[:, values > _NULL * scale].T
    for i in range(len(span)):
        lead = np.abs(span[i]).argmax()
        span[i] /= span[i, lead]
        span -= np.outer(span[:, lead] - np.eye(len(span))[i], span[i])
    return [[to_flint(Fraction(float(v)).limit_denominator(_SIMPLE)) for v in row] for row in span]
