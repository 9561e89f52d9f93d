"""Products and solves of small symmetric matrices, in tiles of four rows by `WIDTH` columns."""

from __future__ import annotations

import math

import numpy as np

from pendular_control.core.types import Array
from pendular_control.numerics.compiled import inner, kernel
from pendular_control.numerics.lanes import WIDTH, read_lanes, write_lanes


@kernel
def all_finite(values: Array) -> bool:
    total = 0.0
    for i in range(len(values)):
        total += values[i]
    return math.isfinite(total)


@inner
def padded_zeros(rows: int, columns: int) -> Array:
    """At least this many columns, so that every row is whole lanes."""
    return np.zeros((rows, columns + -columns % WIDTH))


@inner
def _add_tile(out: Array, top: int, j: int, rows: Array, weights: Array, count: int) -> None:
    """Add one tile of Σ_k weights_k rows_kᵀ rows_k, over the first `count` rows."""
    i = max(top, 0)  # the compiler then knows that no index counts from the end
    a, b = read_lanes(out, i, j), read_lanes(out, i + 1, j)
    c, d = read_lanes(out, i + 2, j), read_lanes(out, i + 3, j)
    for k in range(count):
        weighted = weights[k] * read_lanes(rows, k, j)
        a, b = a + rows[k, i] * weighted, b + rows[k, i + 1] * weighted
        c, d = c + rows[k, i + 2] * weighted, d + rows[k, i + 3] * weighted
    write_lanes(out, i, j, a)
    write_lanes(out, i + 1, j, b)
    write_lanes(out, i + 2, j, c)
    write_lanes(out, i + 3, j, d)


@inner
def weighted_square(rows: Array, weights: Array) -> Array:
    """The upper triangle of Rᵀ diag(weights) R, for an R from `padded_zeros`."""
    count, width = rows.shape
    square = np.zeros((width, width))
    for top in range(0, width, 4):
        for j in range(top - top % WIDTH, width, WIDTH):
            _add_tile(square, top, j, rows, weights, count)
    return square


@inner
def _eliminate(rows: Array, weights: Array) -> None:
    """Gauss's method on the upper triangle. Each of `weights` becomes −1 over its row's pivot."""
    size, width = len(weights), rows.shape[1]
    for top in range(0, size, 4):
        left, bottom = top - top % WIDTH, min(top + 4, size)
        for j in range(left, width, WIDTH):
            _add_tile(rows, top, j, rows, weights, top)
        for k in range(top, bottom):
            weights[k] = -1 / rows[k, k] if rows[k, k] > 0 else math.nan
            for i in range(k + 1, bottom):
                share = weights[k] * rows[k, i]
                for j in range(left, width, WIDTH):
                    write_lanes(rows, i, j, read_lanes(rows, i, j) + share * read_lanes(rows, k, j))


@inner
def solve_in_place(matrix: Array, right: Array) -> None:
    """Replace `right` by B⁻¹ `right`, for the leading block B of a symmetric matrix.

    The result is NaN unless B is positive definite.
    """
    size, columns = right.shape
    rows = padded_zeros(size + -size % 4, size + columns)
    weights, x = np.empty(size), np.empty(size)
    for i in range(size):
        for j in range(np.uint64(i), np.uint64(size)):  # unsigned, so that the loop vectorises
            rows[i, j] = matrix[i, j]
        for c in range(columns):
            rows[i, size + c] = right[i, c]
    _eliminate(rows, weights)
    for c in range(columns):
        for i in range(size - 1, -1, -1):
            total = -rows[i, size + c]
            for k in range(np.uint64(i + 1), np.uint64(size)):
                total += rows[i, k] * x[k]
            right[i, c] = x[i] = total * weights[i]
