"""Short LLVM code for what kernels do most: indexing, reading records, arithmetic and calls.

Numba's general code for these is several times as long, and every later step of compiling pays for
that. The meaning is the same, and whatever is not a plain case is left to Numba.
"""

from __future__ import annotations

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import callconv, cgutils, lowering

_INDEX = cgutils.intp_t
_ARITHMETIC = {
    operator.add: "fadd",
    operator.sub: "fsub",
    operator.mul: "fmul",
    operator.truediv: "fdiv",
}
_FINE = (callconv.RETCODE_OK, callconv.RETCODE_NONE)


def may_raise(module: Any) -> bool:
    """Whether any function of an LLVM module can return the status of an exception."""
    ends = (block.terminator for function in module.functions for block in function.blocks)
    return any(isinstance(end, ir.Ret) and end.return_value not in _FINE for end in ends)


def call_unchecked(context: Any, builder: Any, described: Any, values: Any) -> Any:
    """Call a function that cannot raise, without the code that would pass an exception on."""
    function = context.declare_function(builder.module, described)
    result_type, error_type, *_ = function.function_type.args
    result = cgutils.alloca_once(builder, result_type.pointee)
    arguments = context.get_arg_packer(described.argtypes).as_arguments(builder, values)
    builder.call(function, [result, error_type(None), *arguments])
    return context.get_returned_value(builder, described.restype, builder.load(result))


class Lower(lowering.Lower):
    def delvar(self, name: str) -> None:
        if self.context.data_model_manager[self.typeof(name)].contains_nrt_meminfo():
            super().delvar(name)

    def lower_expr(self, kind: Any, expression: Any) -> Any:
        value = None
        if expression.op == "getitem":
            value = self._item(kind, expression.value, expression.index)
        elif expression.op == "static_getitem" and expression.index_var is not None:
            value = self._item(kind, expression.value, expression.index_var)
        elif expression.op == "getattr":
            value = self._array_field(kind, expression.value, expression.attr)
        return super().lower_expr(kind, expression) if value is None else value

    def lower_binop(self, kind: Any, expression: Any, operation: Any) -> Any:
        sides = expression.lhs.name, expression.rhs.name
        if operation in _ARITHMETIC and {kind, *map(self.typeof, sides)} == {types.float64}:
            return getattr(self.builder, _ARITHMETIC[operation])(*map(self.loadvar, sides))
        return super().lower_binop(kind, expression, operation)

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> Any:
        kind, given = self.typeof(array.name), self.typeof(value.name)
        is_number = isinstance(given, types.Number)
        is_record = isinstance(given, types.Record) and given == getattr(kind, "dtype", None)
        if not (self._is_element(array, index) and (is_number or is_record)):
            return super().lower_setitem(array, index, value, signature)
        source = self.context.cast(self.builder, self.loadvar(value.name), given, kind.dtype)
        address = self._address(kind, self.loadvar(array.name), index)
        if is_record:  # Numba would move each byte by an instruction of its own
            return cgutils.raw_memmove(self.builder, address, source, _INDEX(1), given.size)
        return self.context.pack_value(self.builder, kind.dtype, source, address)

    def _is_element(self, array: Any, index: Any) -> bool:
        """Whether these are a contiguous array and an integer for each of its axes."""
        kind, given = self.typeof(array.name), self.typeof(index.name)
        if not isinstance(kind, types.Array) or self.context.enable_boundscheck:
            return False
        indices = given if isinstance(given, types.BaseTuple) else (given,)
        integers = [types.unliteral(each) for each in indices] == [types.intp] * kind.ndim
        return bool(integers and kind.ndim and kind.layout == "C" and kind.aligned)

    def _address(self, kind: Any, array: Any, index: Any) -> Any:
        """Where an element is. A negative index counts from the end."""
        builder, given, values = self.builder, self.typeof(index.name), self.loadvar(index.name)
        many = isinstance(given, types.BaseTuple)
        offset = None
        for axis, each in enumerate(given if many else (given,)):
            length = self._length(kind, array, axis)
            if getattr(each, "literal_value", -1) >= 0:
                at = _INDEX(each.literal_value)
            else:
                at = builder.extract_value(values, axis) if many else values
                from_the_end = builder.add(at, length)
                at = builder.select(builder.icmp_signed("<", at, _INDEX(0)), from_the_end, at)
            offset = builder.add(builder.mul(offset, length), at) if axis else at
        data = self.context.data_model_manager[kind].get(builder, array, "data")
        return builder.gep(data, [offset])

    def _length(self, kind: Any, array: Any, axis: int) -> Any:
        if isinstance(kind, types.NestedArray):
            return _INDEX(kind.shape[axis])
        shape = self.context.data_model_manager[kind].get_field_position("shape")
        return self.builder.extract_value(array, [shape, axis])

    def _item(self, kind: Any, array: Any, index: Any) -> Any:
        whole = self.typeof(array.name)
        if not (self._is_element(array, index) and kind == whole.dtype):
            return None
        address = self._address(whole, self.loadvar(array.name), index)
        return self.context.unpack_value(self.builder, kind, address)

    def _array_field(self, kind: Any, record: Any, name: str) -> Any:
        """All but the address of a record's array is constant."""
        layout = self.typeof(record.name)
        if not (isinstance(layout, types.Record) and isinstance(kind, types.NestedArray)):
            return None
        model, context = self.context.data_model_manager[kind], self.context
        known = {"nitems": kind.nitems, "itemsize": kind.size}
        known |= {"shape": list(kind.shape), "strides": list(kind.strides)}
        array = ir.Constant(model.get_value_type(), [known.get(part) for part in model._fields])
        element, start = context.get_data_type(kind.dtype), layout.offset(name)
        data = cgutils.get_record_member(self.builder, self.loadvar(record.name), start, element)
        return model.set(self.builder, array, data, "data")
