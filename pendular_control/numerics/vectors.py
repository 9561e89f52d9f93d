"""Three-vectors for kernels. They have operators, and cost no allocation.

With a `Vec3` on one side, the other may be an array: `a + b`, `a - b`, `2 * a`, `a / 2`, `a * b`
(by element), `a @ b` (the dot product), `M @ a`, and `a @ M` for Mᵀ a.
"""

from __future__ import annotations

import operator
from collections import namedtuple
from typing import Any, cast

from numba import types

from pendular_control.core.types import Array
from pendular_control.numerics.compiled import inner
from pendular_control.numerics.compiler import route

Vec3 = cast(Any, namedtuple("Vec3", "x y z"))
Vector = Any  # a `Vec3`, or an array of three where it is only read
ZERO, UP = Vec3(0.0, 0.0, 0.0), Vec3(0.0, 0.0, 1.0)


@inner
def _add(a: Any, b: Any) -> Vector:
    return Vec3(a[0] + b[0], a[1] + b[1], a[2] + b[2])


@inner
def _subtract(a: Any, b: Any) -> Vector:
    return Vec3(a[0] - b[0], a[1] - b[1], a[2] - b[2])


@inner
def _by_element(a: Any, b: Any) -> Vector:
    return Vec3(a[0] * b[0], a[1] * b[1], a[2] * b[2])


@inner
def _by_number(a: Any, b: Any) -> Vector:
    return Vec3(a[0] * b, a[1] * b, a[2] * b)


@inner
def _number_by(a: Any, b: Any) -> Vector:
    return Vec3(a * b[0], a * b[1], a * b[2])


@inner
def _divide(a: Any, b: Any) -> Vector:
    return Vec3(a[0] / b, a[1] / b, a[2] / b)


@inner
def _dot(a: Any, b: Any) -> Any:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inner
def _matrix_by(a: Any, b: Any) -> Vector:
    return Vec3(
        a[0, 0] * b[0] + a[0, 1] * b[1] + a[0, 2] * b[2],
        a[1, 0] * b[0] + a[1, 1] * b[1] + a[1, 2] * b[2],
        a[2, 0] * b[0] + a[2, 1] * b[1] + a[2, 2] * b[2],
    )


@inner
def _by_matrix(a: Any, b: Any) -> Vector:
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

    route(operation, choose)


Vec3.__array_ufunc__ = None  # NumPy then leaves an operation to the vector
for _operation in _RULES:
    _teach_numba(_operation)
    setattr(Vec3, f"__{_operation.__name__}__", _method(_operation))
    setattr(Vec3, f"__r{_operation.__name__}__", _method(_operation, reflected=True))


@inner
def vec(a: Array, start: int = 0) -> Vector:
    """Three entries of an array."""
    return Vec3(a[start], a[start + 1], a[start + 2])


@inner
def row(a: Array, index: int) -> Vector:
    return Vec3(a[index, 0], a[index, 1], a[index, 2])


@inner
def store(out: Array, a: Vector) -> None:
    out[0], out[1], out[2] = a[0], a[1], a[2]


@inner
def basis(axis: int) -> Vector:
    return Vec3(1.0 * (axis == 0), 1.0 * (axis == 1), 1.0 * (axis == 2))


@inner
def norm(a: Vector) -> float:
    return (a[0] * a[0] + a[1] * a[1] + a[2] * a[2]) ** 0.5


@inner
def cross(a: Vector, b: Vector) -> Vector:
    return Vec3(a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


@inner
def solve(matrix: Array, a: Vector) -> Vector:
    """M⁻¹ a."""
    x, y, z = row(matrix, 0), row(matrix, 1), row(matrix, 2)
    return (a[0] * cross(y, z) + a[1] * cross(z, x) + a[2] * cross(x, y)) / (x @ cross(y, z))


@inner
def solve_transposed(matrix: Array, a: Vector) -> Vector:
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
