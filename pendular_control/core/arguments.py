"""Checks for the arguments of the analysis libraries. Each error names the argument."""

from __future__ import annotations

import math
import reprlib

import numpy as np
from numpy.typing import ArrayLike

from pendular_control.core.errors import InputError
from pendular_control.core.types import Array

LARGEST = 1e30  # far beyond any physical value, yet products of a few cannot overflow


def finite_array(name: str, value: ArrayLike) -> Array:
    """A copy of `value` as finite floats, of any shape."""
    try:
        given = np.asarray(value)
        if given.dtype.kind not in "iufO" or value is None:
            raise TypeError
        array = np.array(given, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must be real numbers, not {reprlib.repr(value)}") from None
    usable = np.abs(array) <= LARGEST
    if not usable.all():
        bad = array[~usable][0]
        need = f"below {LARGEST:g} in size" if math.isfinite(bad) else "finite"
        raise InputError(f"{name} must be {need}, but holds {bad}")
    return array


def vector(name: str, value: ArrayLike) -> Array:
    """Three finite numbers."""
    array = finite_array(name, value)
    if array.shape != (3,):
        raise InputError(f"{name} must have shape (3,), not {array.shape}")
    return array


def vectors(name: str, value: ArrayLike) -> Array:
    """Three finite numbers, or any stack of such rows."""
    array = finite_array(name, value)
    if array.shape[-1:] != (3,):
        raise InputError(f"{name} must have shape (3,) or (..., 3), not {array.shape}")
    return array


def matching_vectors(**named: ArrayLike) -> list[Array]:
    """Stacks of 3-vectors, broadcast to one shape."""
    arrays = {name: vectors(name, value) for name, value in named.items()}
    try:
        return list(np.broadcast_arrays(*arrays.values()))
    except ValueError:
        shapes = ", ".join(f"{name} {array.shape}" for name, array in arrays.items())
        raise InputError(f"these shapes must match: {shapes}") from None


def points(name: str, value: ArrayLike, count: int | None = None) -> Array:
    """One point or more, as rows: exactly `count` of them if that is given."""
    array = finite_array(name, value)
    if array.ndim != 2 or array.shape[1] != 3 or not len(array) or count not in (None, len(array)):
        raise InputError(f"{name} must have shape ({count or 'N'}, 3), not {array.shape}")
    return array


def unit_vector(name: str, value: ArrayLike) -> Array:
    """A direction, scaled to length one."""
    array = vector(name, value)
    length = math.hypot(*array)
    if length == 0:
        raise InputError(f"{name} must not be zero")
    return array / length


def positive(name: str, value: float, *, or_zero: bool = False) -> float:
    """One finite number above zero, or also zero."""
    array = finite_array(name, value)
    if array.ndim:
        raise InputError(f"{name} must be one number, not shape {array.shape}")
    if array < 0 or (array == 0 and not or_zero):
        raise InputError(f"{name} must be {'zero or ' * or_zero}positive, not {float(array):g}")
    return float(array)
