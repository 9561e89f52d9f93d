"""The decorator for compiled kernels."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """Compile with Numba on first call, and keep the result on disk.

    Sums may be reordered so that they vectorise, but NaN keeps its meaning, and a division by
    zero gives one instead of raising.
    """
    options = {"cache": True, "fastmath": {"reassoc", "contract"}, "error_model": "numpy"}
    return cast(Function, numba.njit(**options)(function))
