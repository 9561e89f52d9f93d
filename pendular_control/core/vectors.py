"""Three-vector arithmetic for kernels. Results are tuples, which cost no allocation."""

from __future__ import annotations

from pendular_control.core.compiled import kernel
from pendular_control.core.types import Array

Vector = tuple[float, float, float]


@kernel
def vector(a: Array) -> Vector:
    return a[0], a[1], a[2]


@kernel
def row(a: Array, index: int) -> Vector:
    return a[index, 0], a[index, 1], a[index, 2]


@kernel
def store(out: Array, a: Vector) -> None:
    out[0], out[1], out[2] = a


@kernel
def add(a: Vector, b: Vector) -> Vector:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@kernel
def subtract(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@kernel
def scale(factor: float, a: Vector) -> Vector:
    return factor * a[0], factor * a[1], factor * a[2]


@kernel
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@kernel
def norm(a: Vector) -> float:
    return dot(a, a) ** 0.5


@kernel
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@kernel
def times(matrix: Array, a: Vector) -> Vector:
    """M a."""
    return dot(row(matrix, 0), a), dot(row(matrix, 1), a), dot(row(matrix, 2), a)


@kernel
def transposed_times(matrix: Array, a: Vector) -> Vector:
    """Mᵀ a."""
    first, second = scale(a[0], row(matrix, 0)), scale(a[1], row(matrix, 1))
    return add(add(first, second), scale(a[2], row(matrix, 2)))


@kernel
def solve(matrix: Array, a: Vector) -> Vector:
    """M⁻¹ a."""
    x, y, z = row(matrix, 0), row(matrix, 1), row(matrix, 2)
    total = add(add(scale(a[0], cross(y, z)), scale(a[1], cross(z, x))), scale(a[2], cross(x, y)))
    return scale(1 / dot(x, cross(y, z)), total)


@kernel
def transposed_solve(matrix: Array, a: Vector) -> Vector:
    """M⁻ᵀ a."""
    x, y, z = row(matrix, 0), row(matrix, 1), row(matrix, 2)
    total = dot(cross(y, z), a), dot(cross(z, x), a), dot(cross(x, y), a)
    return scale(1 / dot(x, cross(y, z)), total)


@kernel
def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)
