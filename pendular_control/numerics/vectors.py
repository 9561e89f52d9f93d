"""Three-vectors for kernels. They have operators, and cost no allocation.

With a `Vec3` on one side, the other may be an array: `a + b`, `a - b`, `2 * a`, `a / 2`, `a * b`
(by element), `M @ a`, and `a @ M` for Mᵀ a. `a @ b` of two `Vec3` is the dot product.
"""

from __future__ import annotations

import operator
from collections import namedtuple
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, overload

from numba import extending, types

from pendular_control.core.types import Array
from pendular_control.numerics.compiled import OPTIONS, inner

if TYPE_CHECKING:

    class Vec3:
        """A named tuple. Declared as one, it would have a tuple's `+` and `*`, and NumPy's `@`."""

        x: float
        y: float
        z: float

        def __init__(self, x: float, y: float, z: float) -> None: ...
        def __getitem__(self, axis: int) -> float: ...
        def __iter__(self) -> Iterator[float]: ...
        def __add__(self, other: Vector) -> Vec3: ...
        def __radd__(self, other: Array) -> Vec3: ...
        def __sub__(self, other: Vector) -> Vec3: ...
        def __rsub__(self, other: Array) -> Vec3: ...
        def __mul__(self, other: Vector | float) -> Vec3: ...
        def __rmul__(self, other: Array | float) -> Vec3: ...
        def __truediv__(self, other: float) -> Vec3: ...
        @overload
        def __matmul__(self, other: Vec3) -> float: ...
        @overload
        def __matmul__(self, other: Array) -> Vec3: ...
        def __matmul__(self, other: Vector) -> float | Vec3: ...
        def __rmatmul__(self, matrix: Array) -> Vec3: ...

else:
    Vec3 = namedtuple("Vec3", "x y z")
    Vec3.__array_ufunc__ = None  # NumPy then leaves an operation to the vector

Vector = Vec3 | Array  # three numbers that are only read, by index
ZERO, UP = Vec3(0.0, 0.0, 0.0), Vec3(0.0, 0.0, 1.0)


def _add(a: Vector, b: Vector) -> Vec3:
    return Vec3(a[0] + b[0], a[1] + b[1], a[2] + b[2])


def _subtract(a: Vector, b: Vector) -> Vec3:
    return Vec3(a[0] - b[0], a[1] - b[1], a[2] - b[2])


def _by_element(a: Vector, b: Vector) -> Vec3:
    return Vec3(a[0] * b[0], a[1] * b[1], a[2] * b[2])


def _by_number(a: Vector, b: float) -> Vec3:
    return Vec3(a[0] * b, a[1] * b, a[2] * b)


def _number_by(a: float, b: Vector) -> Vec3:
    return Vec3(a * b[0], a * b[1], a * b[2])


def _divide(a: Vector, b: float) -> Vec3:
    return Vec3(a[0] / b, a[1] / b, a[2] / b)


def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def _matrix_by(a: Array, b: Vector) -> Vec3:
    return Vec3(
        a[0, 0] * b[0] + a[0, 1] * b[1] + a[0, 2] * b[2],
        a[1, 0] * b[0] + a[1, 1] * b[1] + a[1, 2] * b[2],
        a[2, 0] * b[0] + a[2, 1] * b[1] + a[2, 2] * b[2],
    )


def _by_matrix(a: Vector, b: Array) -> Vec3:
    return Vec3(
        a[0] * b[0, 0] + a[1] * b[1, 0] + a[2] * b[2, 0],
        a[0] * b[0, 1] + a[1] * b[1, 1] + a[2] * b[2, 1],
        a[0] * b[0, 2] + a[1] * b[1, 2] + a[2] * b[2, 2],
    )


# What each operator does, by the number of dimensions of its two sides.
_RULES: dict[Any, dict[tuple[int, int], Any]] = {
    operator.add: {(1, 1): _add},
    operator.sub: {(1, 1): _subtract},
    operator.mul: {(1, 1): _by_element, (1, 0): _by_number, (0, 1): _number_by},
    operator.truediv: {(1, 0): _divide},
    operator.matmul: {(1, 1): _dot, (2, 1): _matrix_by, (1, 2): _by_matrix},
}
_RULES |= {operator.iadd: _RULES[operator.add], operator.isub: _RULES[operator.sub]}


def _method(operation: Any, reflected: bool = False) -> Any:
    def apply(self: Vector, other: Any) -> Any:
        sides = (other, self) if reflected else (self, other)
        first, second = (1 if isinstance(x, tuple) else getattr(x, "ndim", 0) for x in sides)
        return _RULES[operation][first, second](*sides)

    return apply


def _teach_numba(operation: Any) -> None:
    def choose(a: Any, b: Any) -> Any:
        is_vector = [getattr(side, "instance_class", None) is Vec3 for side in (a, b)]
        if not any(is_vector):
            return None
        first, second = (
            1 if isinstance(x, types.BaseTuple) else getattr(x, "ndim", 0) for x in (a, b)
        )
        return _RULES[operation].get((first, second))

    extending.overload(operation, jit_options=OPTIONS, strict=False)(choose)


for _operation in _RULES:
    _teach_numba(_operation)
    setattr(Vec3, f"__{_operation.__name__}__", _method(_operation))
    setattr(Vec3, f"__r{_operation.__name__}__", _method(_operation, reflected=True))


@inner
def vec(a: Array, start: int = 0) -> Vec3:
    """Three entries of an array."""
    return Vec3(a[start], a[start + 1], a[start + 2])


@inner
def row(a: Array, index: int) -> Vec3:
    return Vec3(a[index, 0], a[index, 1], a[index, 2])


@inner
def store(out: Array, a: Vector) -> None:
    out[0], out[1], out[2] = a[0], a[1], a[2]


@inner
def basis(axis: int) -> Vec3:
    return Vec3(1.0 * (axis == 0), 1.0 * (axis == 1), 1.0 * (axis == 2))


@inner
def norm(a: Vector) -> float:
    return (a[0] * a[0] + a[1] * a[1] + a[2] * a[2]) ** 0.5


@inner
def cross(a: Vector, b: Vector) -> Vec3:
    return Vec3(a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


@inner
def solve(matrix: Array, a: Vector) -> Vec3:
    """M⁻¹ a."""
    x, y, z = row(matrix, 0), row(matrix, 1), row(matrix, 2)
    return (a[0] * cross(y, z) + a[1] * cross(z, x) + a[2] * cross(x, y)) / (x @ cross(y, z))


@inner
def solve_transposed(matrix: Array, a: Vec3) -> Vec3:
    """M⁻ᵀ a."""
    x, y, z = row(matrix, 0), row(matrix, 1), row(matrix, 2)
    return Vec3(cross(y, z) @ a, cross(z, x) @ a, cross(x, y) @ a) / (x @ cross(y, z))


@inner
def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@inner
def within(value: float, limit: float) -> float:
    """`value`, held to ±`limit`."""
    return clamp(value, -limit, limit)
