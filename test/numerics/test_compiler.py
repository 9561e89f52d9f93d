"""Our shortcuts through Numba must mean what Python means."""

import gc

import numba
import numpy as np
import pytest
from numba.core.errors import TypingError

from pendular_control.core.records import layout, new_cell
from pendular_control.numerics import compiler
from pendular_control.numerics.compiled import inner

PAIR = layout(weight=float, grid=(2, 3))
BOX = layout(first=float, short=(3,), long=(5,), cube=(2, 3, 4), pairs=(PAIR, (3,)))


def compiled(function, **options):
    """As `kernel`, but never from the cache."""
    return numba.njit(pipeline_class=compiler.KernelPipeline, **compiler.OPTIONS | options)(
        function
    )


@inner
def entry(array, index=1, times=2.0):
    return times * array[index]


def shuffle(cell, matrix, counts, i, j):
    box = cell[0]
    box.cube[i, j, -1] = matrix[j, i] / box.short[j] - matrix[-1, 0] * box.long[i]
    box.pairs[i] = box.pairs[j]
    box.pairs[j].grid[i, j] += box.cube[1, -2, j]
    matrix[i, j] = counts[i]
    counts[j] = box.cube[i][j][2] * 100
    box.first = entry(box.short) + entry(box.long, j) + entry(matrix[i], times=0.5)
    return box.cube.size + len(box.pairs) + box.cube.shape[1] + box.cube.strides[0]


@pytest.mark.parametrize("order", ["C", "F"])
def test_indexing_records_and_defaults_agree_with_python(order):
    fast, random = compiled(shuffle), np.random.default_rng(0)
    for i in range(-2, 2):
        for j in range(-3, 3):
            cell = new_cell(BOX)
            cell.view(float)[:] = random.uniform(1, 2, BOX.itemsize // 8)
            ours = cell, np.array(random.random((4, 5)), order=order), np.arange(4, dtype=np.int32)
            plain = [np.copy(array) for array in ours]
            assert fast(*ours, i, j) == shuffle(*plain, i, j)
            assert ours[0].view(float) == pytest.approx(plain[0].view(float), rel=1e-12)
            assert (ours[1] == plain[1]).all() and (ours[2] == plain[2]).all()


def test_a_division_by_zero_gives_infinity_or_nan():
    divide = compiled(lambda a, b: a / b)
    assert divide(1.0, 0.0) == np.inf and np.isnan(divide(0.0, 0.0))


def test_indices_are_checked_on_request():
    with pytest.raises(IndexError):
        compiled(lambda array, index: array[index], boundscheck=True)(np.zeros(3), 3)


def test_an_inner_function_is_translated_once_for_all_shapes_and_kernels():
    @inner
    def last(array):
        return array[-1]

    cell, before = new_cell(BOX, short=1.0, long=2.0), compiler._translate.cache_info().misses
    assert compiled(lambda cell: last(cell[0].short) + last(cell[0].long))(cell) == 3.0
    assert compiled(lambda array: last(array))(np.arange(5.0)) == 4.0
    assert compiler._translate.cache_info().misses == before + 1


def test_an_error_in_an_inner_function_reaches_python():
    @inner
    def positive(x):
        if x <= 0:
            raise ValueError("not positive")
        return x

    @inner
    def root(x):
        return positive(x) ** 0.5

    with pytest.raises(ValueError, match="not positive"):
        compiled(lambda x: root(x))(-1.0)


def test_an_inner_function_may_return_a_number_or_none():
    @inner
    def if_positive(x):
        return x if x > 0 else None

    is_none = compiled(lambda x: if_positive(x) is None)
    assert is_none(-1.0) and not is_none(1.0)


def test_a_failed_compile_names_the_cause_and_leaves_python_and_numba_as_they_were():
    @inner
    def misspelt(array):
        return array.shpae

    before = gc.isenabled(), numba.types.Function.get_call_type
    with pytest.raises(TypingError, match="shpae"):
        compiled(lambda array: misspelt(array))(np.zeros(1))
    assert (gc.isenabled(), numba.types.Function.get_call_type) == before
