"""Compiled kernels, and the records that they share."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import fields
from typing import Any, TypeVar, cast

import numba
import numpy as np

from pendular_control.core.kernel_cache import keep_on_disk

Record = Any  # one element of a `layout`, whose fields kernels read as attributes
Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """Compile with Numba on first call, and keep the result on disk.

    Sums may be reordered so that they vectorise, but NaN keeps its meaning, and a division by
    zero gives one instead of raising.
    """
    dispatcher = numba.njit(fastmath={"reassoc", "contract"}, error_model="numpy")(function)
    if not numba.config.DISABLE_JIT:
        keep_on_disk(dispatcher)
    return cast(Function, dispatcher)


def layout(**kinds: Any) -> np.dtype:
    """The type of a record: named memory that kernels share, and that is passed as one argument.

    A field is `float`, `bool`, another layout, the shape of an array of floats, or a layout and a
    shape. Kernels take a one-element array of it, and write `record.field[:]` to hand a field on as
    an ordinary array.
    """
    shapes = {name for name, kind in kinds.items() if type(kind) is tuple and type(kind[0]) is int}
    return np.dtype(
        [(name, float, kind) if name in shapes else (name, kind) for name, kind in kinds.items()],
        align=True,
    )


def layout_of(dataclass: Any) -> np.dtype:
    """The layout of a dataclass of floats, bools and `array_field`s, in its own order."""
    return layout(**{f.name: f.metadata.get("shape") or type(f.default) for f in fields(dataclass)})


@kernel
def copy_into(out: Any, source: Any) -> None:
    """`out[...] = source` for contiguous arrays, which Numba compiles far sooner in this form."""
    flat_out, flat = out.ravel(), source.ravel()
    for i in range(len(flat)):
        flat_out[i] = flat[i]
