"""Eight neighbouring numbers of a matrix's row, which a kernel treats as one.

LLVM vectorises only long and simple loops. Lanes have `+`, `-` and `*`, with each other and with a
number, and a `Vec3` may hold them. So one formula works on eight cases at once, in one register or
several as the processor allows.
"""

from __future__ import annotations

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import ConcreteTemplate, infer_global
from numba.extending import lower_builtin, models, register_model

from pendular_control.core.types import Array

WIDTH = 8
Lanes = Any
_VECTOR, _INDEX = ir.VectorType(ir.DoubleType(), WIDTH), ir.IntType(32)


class _Uncompiled(np.ndarray):
    ndim = 0  # so that a `Vec3` takes it for one number


def read_lanes(matrix: Array, row: int, column: int) -> Lanes:
    """The `WIDTH` entries from this one on, which the row must have. No index may be negative."""
    return matrix[row, column : column + WIDTH].copy().view(_Uncompiled)


def write_lanes(matrix: Array, row: int, column: int, lanes: Lanes) -> None:
    matrix[row, column : column + WIDTH] = lanes


class _LanesType(types.Type):
    pass


@register_model(_LanesType)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


_LANES, _NUMBER = _LanesType("Lanes"), types.float64
_PLACE = _NUMBER[:, ::1], types.intp, types.intp


def _define(function: Any, emit: Any, *signatures: Any) -> None:
    class Template(ConcreteTemplate):
        key, cases = function, signatures

    infer_global(function, types.Function(Template))
    for signature in signatures:
        lower_builtin(function, *signature.args)(emit)


def _address(context: Any, builder: Any, values: Any) -> Any:
    matrix = context.make_array(_PLACE[0])(context, builder, values[0])
    entry = cgutils.get_item_pointer(context, builder, _PLACE[0], matrix, values[1:3])
    return builder.bitcast(entry, _VECTOR.as_pointer())


def _read(context: Any, builder: Any, _: Any, values: Any) -> Any:
    return builder.load(_address(context, builder, values), align=8)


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
    _define(operation, emit, *(_LANES(*pair) for pair in sides))


_define(read_lanes, _read, _LANES(*_PLACE))
_define(write_lanes, _write, types.none(*_PLACE, _LANES))
_define_arithmetic(operator.add, "fadd")
_define_arithmetic(operator.sub, "fsub")
_define_arithmetic(operator.mul, "fmul")
