"""Named memory that Python and the compiled kernels share.

A kernel is handed a *cell*, an array of one record, since that is the cheapest thing to pass. It
reads the record's fields as attributes.
"""

from __future__ import annotations

import math
from dataclasses import field, fields
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import NDArray

Record = Any  # one element of a `layout`
Cell = Any  # an array of one record
Value = TypeVar("Value", bound="Packed")
KNOTS, INTERVALS = "knots", "intervals"  # lengths that follow a value's `count`


def layout(**kinds: Any) -> np.dtype:
    """The type of a record.

    A field is `float`, another layout, the shape of an array of floats, or a layout and a shape.
    """
    hidden = [name for name in kinds if hasattr(np.record, name)]
    assert not hidden, f"uncompiled, NumPy's own attributes would hide {hidden}"
    shapes = {name for name, kind in kinds.items() if type(kind) is tuple and type(kind[0]) is int}
    parts = [
        (name, float, kind) if name in shapes else (name, kind) for name, kind in kinds.items()
    ]
    return np.dtype((np.record, np.dtype(parts, align=True)))


def new_cell(kind: np.dtype, **values: object) -> Cell:
    """A cell of zeros, but for `values`."""
    cell = np.zeros(1, kind)
    fill(cell, **values)
    return cell


def fill(cell: Cell, **values: object) -> None:
    """Write fields of a cell."""
    for name, value in values.items():
        cell[name] = value


def array_field(*shape: int | str) -> Any:
    """An array among the fields of a `packed` dataclass. It starts as zeros."""
    return field(default=0.0, metadata={"shape": shape})


class Packed:
    """A dataclass whose numbers lie in one array: single numbers first, then arrays row by row.

    So it goes to a kernel, or into a message, in one piece.
    """

    LAYOUT: ClassVar[np.dtype]
    MOST: ClassVar[int] = 0  # the largest `count`, if its arrays have one
    values: NDArray[np.float64]
    cell: Cell

    def __new__(cls: type[Value], *_: object, **__: object) -> Value:
        return cls.blank()

    @classmethod
    def of(cls: type[Value], values: NDArray[np.float64]) -> Value:
        """The value that these numbers are. They are not copied."""
        value = object.__new__(cls)
        value.values, value.cell = values, np.frombuffer(values, cls.LAYOUT)
        return value

    @classmethod
    def blank(cls: type[Value]) -> Value:
        """All zeros, for a kernel to fill in. It is far quicker than the constructor."""
        return cls.of(np.zeros(cls.LAYOUT.itemsize // 8))

    @classmethod
    def index_of(cls, name: str, *index: int) -> int:
        """Where one entry of an array lies in `values`, which is quicker to read than the array."""
        return int(getattr(cls.of(np.arange(cls.LAYOUT.itemsize / 8)), name)[index])

    def __reduce__(self) -> tuple[Any, ...]:
        return self.of, (self.values,)


def packed(cls: type[Value]) -> type[Value]:
    """Decorates a dataclass that derives from `Packed`."""
    most = {KNOTS: cls.MOST + 1, INTERVALS: cls.MOST}
    declared = sorted(fields(cls), key=lambda item: "shape" in item.metadata)  # type: ignore
    kinds: dict[str, Any] = {}
    start = 0
    for item in declared:
        given = item.metadata.get("shape", ())
        shape = tuple(most.get(size, size) for size in given)
        kinds[item.name] = shape or float
        if shape:
            setattr(cls, item.name, _array(start, shape, given[0]))
        else:
            setattr(cls, item.name, _number(start, type(item.default)))
        start += math.prod(shape)
    cls.LAYOUT = layout(**kinds)
    return cls


def _number(index: int, kind: type) -> property:
    def write(self: Packed, value: float) -> None:
        self.values[index] = value

    if kind is float:
        return property(lambda self: self.values.item(index), write)
    return property(lambda self: kind(self.values.item(index)), write)


def _array(start: int, shape: tuple[int, ...], length: int | str) -> property:
    part = slice(start, start + math.prod(shape))

    def read(self: Any) -> NDArray[np.float64]:
        whole = self.values[part] if len(shape) == 1 else self.values[part].reshape(shape)
        return whole if type(length) is int else whole[: self.count + (length == KNOTS)]

    def write(self: Packed, value: Any) -> None:
        read(self)[...] = value

    return property(read, write)
