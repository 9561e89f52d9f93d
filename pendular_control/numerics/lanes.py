"""Eight neighbouring numbers of a matrix's row, which a kernel treats as one.

LLVM vectorises only long and simple loops. Lanes have `+`, `-` and `*`, with each other and with a
number, and a `Vec3` may hold them. So one formula works on eight cases at once, in one register or
several as the processor allows.
"""

from __future__ import annotations

import operator
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from pendular_control.core.types import Array

WIDTH = 8
Lanes = float  # to the type checker, since a formula cannot tell them apart
_VECTOR, _INDEX = ir.VectorType(ir.DoubleType(), WIDTH), ir.IntType(32)


class _Uncompiled(np.ndarray):
    ndim = 0  # so that a `Vec3` takes it for one number


def read_lanes(matrix: Array, row: int, column: int) -> Lanes:
    """The `WIDTH` entries from this one on, which the row must have. No index may be negative."""
    return cast(Lanes, matrix[row, column : column + WIDTH].copy().view(_Uncompiled))


def write_lanes(matrix: Array, row: int, column: int, lanes: Lanes) -> None:
    matrix[row, column : column + WIDTH] = lanes


class _LanesType(types.Type):
    pass


@register_model(_LanesType)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


_LANES, _NUMBER = _LanesType("Lanes"), types.float64
_MATRIX = _NUMBER[:, ::1]


def _address(context: Any, builder: Any, values: Any) -> Any:
    matrix, (row, column) = context.make_array(_MATRIX)(context, builder, values[0]), values[1:3]
    offset = builder.add(builder.mul(row, builder.extract_value(matrix.shape, 1)), column)
    return builder.bitcast(builder.gep(matrix.data, [offset]), _VECTOR.as_pointer())


@type_callable(read_lanes)
def _type_read(_: Any) -> Any:
    return lambda matrix, row, column: _LANES


@type_callable(write_lanes)
def _type_write(_: Any) -> Any:
    return lambda matrix, row, column, lanes: types.none


@lower_builtin(read_lanes, _MATRIX, types.Integer, types.Integer)
def _read(context: Any, builder: Any, _: Any, values: Any) -> Any:
    return builder.load(_address(context, builder, values), align=8)


@lower_builtin(write_lanes, _MATRIX, types.Integer, types.Integer, _LANES)
def _write(context: Any, builder: Any, _: Any, values: Any) -> Any:
    builder.store(values[3], _address(context, builder, values), align=8)
    return context.get_dummy_value()


def _spread(builder: Any, value: Any) -> Any:
    if value.type == _VECTOR:
        return value
    first = builder.insert_element(_VECTOR(None), value, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, WIDTH)(None))


def _define_arithmetic(operation: Any, instruction: str) -> None:
    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        return getattr(builder, instruction)(*(_spread(builder, value) for value in values))

    sides = (_LANES, _LANES), (_LANES, _NUMBER), (_NUMBER, _LANES)
    type_callable(operation)(lambda _: lambda a, b: _LANES if (a, b) in sides else None)
    for pair in sides:
        lower_builtin(operation, *pair)(emit)


_define_arithmetic(operator.add, "fadd")
_define_arithmetic(operator.sub, "fsub")
_define_arithmetic(operator.mul, "fmul")
