"""Compiling the loop's mathematics with Numba. Under NUMBA_DISABLE_JIT=1 it runs as it is written.

Sums may be reordered so that they vectorise, but NaN keeps its meaning, and a division by zero
gives one instead of raising.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from pendular_control.numerics.compiler import OPTIONS, KernelPipeline, add_part
from pendular_control.numerics.kernel_cache import keep_on_disk

Function = TypeVar("Function", bound=Callable[..., object])
KERNELS: list[Any] = []  # all that have been imported


def kernel(function: Function) -> Function:
    """A function that Python calls in the loop. It compiles on first call, and is kept on disk."""
    dispatcher = numba.njit(pipeline_class=KernelPipeline, **OPTIONS)(function)
    if not numba.config.DISABLE_JIT:
        keep_on_disk(dispatcher)
        KERNELS.append(dispatcher)
    return cast(Function, dispatcher)


def inner(function: Function) -> Function:
    """A function that is compiled into the kernels which call it, and is plain Python elsewhere.

    It makes no arrays, and is given none by the functions that it calls.
    """
    # Counting references to arrays would take most of a small function's time.
    add_part(function, makes_arrays=False)
    return function


def allocating(function: Function) -> Function:
    """An `inner` function that does make arrays, or is given new ones."""
    add_part(function, makes_arrays=True)
    return function


@inner
def copy_into(out: Any, source: Any) -> None:
    """`out[...] = source` for contiguous arrays, which Numba compiles far sooner in this form."""
    for i in range(out.size):
        out.flat[i] = source.flat[i]
