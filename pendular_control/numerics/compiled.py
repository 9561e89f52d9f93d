"""Compiling the loop's mathematics with Numba. Under NUMBA_DISABLE_JIT=1 it runs as it is written.

Sums may be reordered so that they vectorise, but NaN keeps its meaning, and a division by zero
gives one instead of raising.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

from pendular_control.numerics.kernel_cache import keep_on_disk

Function = TypeVar("Function", bound=Callable[..., object])
_SHARED = {"fastmath": {"reassoc", "contract"}, "error_model": "numpy", "no_cfunc_wrapper": True}
# Counting references to arrays would take most of a small function's time, and of its compiling.
OPTIONS: dict[str, Any] = _SHARED | {"no_cpython_wrapper": True, "_nrt": False}


def kernel(function: Function) -> Function:
    """A function that Python calls in the loop. It compiles on first call, and is kept on disk."""
    dispatcher = numba.njit(**_SHARED)(function)
    if not numba.config.DISABLE_JIT:
        keep_on_disk(dispatcher)
    return cast(Function, dispatcher)


def inner(function: Function) -> Function:
    """A function that is compiled into the kernels which call it, and is plain Python elsewhere.

    It makes no arrays, and is given none by the functions that it calls.
    """
    return cast(Function, register_jitable(**OPTIONS)(function))


def allocating(function: Function) -> Function:
    """An `inner` function that does make arrays, or is given new ones."""
    return cast(Function, register_jitable(**OPTIONS | {"_nrt": True})(function))


@inner
def copy_into(out: Any, source: Any) -> None:
    """`out[...] = source` for contiguous arrays, which Numba compiles far sooner in this form."""
    for i in range(out.size):
        out.flat[i] = source.flat[i]
