"""The tiled products and solves against NumPy, at sizes on either side of a tile's edges."""

import numba
import numpy as np
import pytest

from pendular_control.numerics.compiled import OPTIONS
from pendular_control.numerics.lanes import WIDTH, read_lanes, write_lanes
from pendular_control.numerics.matrices import (
    all_finite,
    padded_zeros,
    solve_in_place,
    weighted_square,
)
from pendular_control.numerics.vectors import UP, cross

SIZES = (1, 3, 4, 7, 8, 9, 16, 21, 68)


def both_ways(function):
    """Compiled, and as it is written."""
    return numba.njit(**OPTIONS)(function), function


solves = pytest.mark.parametrize("solve", both_ways(lambda a, b: solve_in_place(a, b)))


def mix(rows):
    a, b = read_lanes(rows, 0, 1), read_lanes(rows, 1, 2)
    turned = cross(a * UP, (3.0, 0.0, 0.0))
    write_lanes(rows, 2, 1, (2.0 - a) * (b + 1.0) - turned.y * 0.5)


@pytest.mark.parametrize("run", both_ways(mix))
def test_lanes_work_entry_by_entry_and_touch_nothing_else(run):
    rows = np.random.default_rng(0).normal(size=(3, WIDTH + 2))
    a, b, expected = rows[0, 1:-1], rows[1, 2:], rows.copy()
    expected[2, 1:-1] = (2 - a) * (b + 1) - 1.5 * a
    run(rows)
    np.testing.assert_allclose(rows, expected, atol=1e-14)


@pytest.mark.parametrize("square", both_ways(lambda a, b: weighted_square(a, b)))
def test_the_weighted_square_is_numpys(square):
    rng = np.random.default_rng(0)
    for size in SIZES:
        rows, weights = padded_zeros(5, size), rng.random(5)
        rows[:, :size] = rng.normal(size=(5, size))
        expected = np.triu(rows.T * weights @ rows)
        np.testing.assert_allclose(np.triu(square(rows, weights)), expected, atol=1e-13)


@solves
@pytest.mark.parametrize("columns", [1, 19])
def test_the_solve_is_numpys_for_the_leading_block(solve, columns):
    rng = np.random.default_rng(0)
    for size in SIZES:
        root, right = rng.normal(size=(size + 2, size + 2)), rng.normal(size=(size, columns))
        matrix = root @ root.T + np.eye(size + 2)
        expected = np.linalg.solve(matrix[:size, :size], right)
        solve(matrix, right)
        np.testing.assert_allclose(right, expected, atol=1e-12)


@solves
def test_a_saddle_is_not_taken_for_a_minimum(solve):
    right = np.ones((2, 1))
    solve(np.array([[1.0, 2.0], [2.0, 1.0]]), right)
    assert np.isnan(right).all()


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_one_bad_number_is_found(bad):
    values = np.ones(37)
    assert all_finite(values)
    values[35] = bad
    assert not all_finite(values)
