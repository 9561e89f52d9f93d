"""Compiling the loop's mathematics with Numba. Under NUMBA_DISABLE_JIT=1 it runs as it is written.

Sums may be reordered so that they vectorise, but NaN keeps its meaning, and a division by zero
gives one instead of raising.
"""

from __future__ import annotations

import gc
from collections.abc import Callable
from functools import partial, update_wrapper
from typing import Any, TypeVar, cast

import numba
from numba.extending import overload, register_jitable

from pendular_control.core.types import Array
from pendular_control.numerics.kernel_cache import load_or_compile

Function = TypeVar("Function", bound=Callable[..., object])
OPTIONS = {"fastmath": {"reassoc", "contract"}, "error_model": "numpy", "no_cfunc_wrapper": True}
INLINED = OPTIONS | {"forceinline": True}  # LLVM would leave all but the smallest as calls
# All that have been imported, each with its Numba dispatcher from its first call on.
KERNELS: dict[Callable[..., object], Any] = {}


def kernel(function: Function) -> Function:
    """A function that Python calls in the loop. It compiles on first call, and is kept on disk."""
    if numba.config.DISABLE_JIT:
        return function

    def first_call(*arguments: object) -> object:
        KERNELS[function] = compiled = _compile(function, arguments)
        # A partial costs far less to call than a function would. This points it at the result.
        call.__setstate__((compiled, (), None, vars(call)))  # type: ignore[attr-defined]
        return compiled(*arguments)

    KERNELS[function], call = None, update_wrapper(partial(first_call), function)
    overload(call, jit_options=INLINED, strict=False)(lambda *_: function)
    return cast(Function, call)


def inner(function: Function) -> Function:
    """A function that is compiled into the kernels which call it, and is plain Python elsewhere."""
    return cast(Function, register_jitable(**INLINED)(function))


def outlined(function: Function) -> Function:
    """An `inner` function that is large and has many callers, so that it is best compiled once."""
    return cast(Function, register_jitable(**OPTIONS)(function))


def _compile(function: Callable[..., object], arguments: tuple[object, ...]) -> Any:
    collecting = gc.isenabled()
    gc.disable()  # it would search the same growing heap over and over
    try:
        return load_or_compile(function, tuple(map(numba.typeof, arguments)), OPTIONS)
    finally:
        if collecting:
            gc.enable()


# CPython maps and unmaps memory whenever its stack crosses the end of a 16 kB block, and the
# compiler's deep calls do so for a tenth of their time. A huge frame gets a block with room.
_compile.__code__ = _compile.__code__.replace(co_stacksize=2**16)


@inner
def copy_into(out: Array, source: Array) -> None:
    """`out[...] = source` for contiguous arrays, which Numba compiles far sooner in this form."""
    for i in range(out.size):
        out.flat[i] = source.flat[i]
