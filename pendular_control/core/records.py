"""Named memory that Python and the compiled kernels share.

A `Record` declares the fields, and kernels and Python alike read them as attributes. Python hands a
kernel `Records`, an array that usually holds just one, since that is the cheapest thing to pass.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import field, fields
from typing import (
    TYPE_CHECKING,
    Any,
    ClassVar,
    Protocol,
    TypeVar,
    cast,
    get_args,
    get_origin,
    get_type_hints,
    overload,
)

import numpy as np
from numpy.typing import DTypeLike, NDArray

if TYPE_CHECKING:
    from typing_extensions import Self

Kind = TypeVar("Kind")
Value = TypeVar("Value", bound="Packed")
KNOTS, INTERVALS = "knots", "intervals"  # lengths that follow a value's `count`


class Records(Protocol[Kind]):
    """A NumPy array of records. An index gives one of them, and a name that field of them all."""

    @overload
    def __getitem__(self, index: int, /) -> Kind: ...
    @overload
    def __getitem__(self, name: str, /) -> NDArray[np.float64]: ...
    def __setitem__(self, index: int, record: Kind, /) -> None: ...
    def __iter__(self) -> Iterator[Kind]: ...
    def __array__(self) -> NDArray[np.void]: ...
    def copy(self) -> Records[Kind]: ...


class Record:
    """Declares a NumPy record type by its annotations. The class itself has no instances.

    A field is a `float`, `int`, `bool` or `complex`, another record, a `Packed` value, or an
    `array_field` of numbers or of `Records`.
    """

    LAYOUT: ClassVar[np.dtype[np.void]]

    def __init_subclass__(cls) -> None:
        parts: list[tuple[Any, ...]] = []
        for name, kind in get_type_hints(cls).items():
            if name == "LAYOUT":
                continue
            array = getattr(getattr(cls, name, None), "metadata", {})
            if array:
                kind = get_args(kind)[0] if get_origin(kind) is Records else array["dtype"]
            parts.append((name, getattr(kind, "LAYOUT", kind), array.get("shape", ())))
        cls.LAYOUT = _layout(parts)

    @classmethod
    def new(cls, count: int = 1) -> Records[Self]:
        """All zeros."""
        return cast("Records[Self]", np.zeros(count, cls.LAYOUT))

    @classmethod
    def over(cls, memory: bytearray | NDArray[Any]) -> Records[Self]:
        """The records that this memory holds. It is not copied."""
        return cast("Records[Self]", np.frombuffer(memory, cls.LAYOUT))


def _layout(parts: list[tuple[Any, ...]]) -> np.dtype[np.void]:
    hidden = [name for name, *_ in parts if hasattr(np.record, name)]
    assert not hidden, f"uncompiled, NumPy's own attributes would hide {hidden}"
    # An `np.record` type forgets its alignment, so one within another takes that of its fields.
    aligned = [(name, _plain(np.dtype(kind)), shape) for name, kind, shape in parts]
    return np.dtype((np.record, np.dtype(aligned, align=True)))


def _plain(kind: np.dtype[Any]) -> np.dtype[Any]:
    return np.dtype([(name, kind[name]) for name in kind.names], align=True) if kind.names else kind


def alone(record: Kind) -> Records[Kind]:
    """A record that lies within another, as an array of one that shares its memory."""
    return cast(Records[Kind], np.asarray(record).reshape(1))


def copy_fields(record: object, source: object, but: str = "") -> None:
    """Set each field of a record to the attribute of `source` that has its name."""
    for name in np.asarray(record).dtype.names or ():
        if name != but:
            setattr(record, name, getattr(source, name))


def numbers_of(records: Records[Kind]) -> NDArray[np.float64]:
    """The same memory as a row of floats."""
    return np.asarray(records).view(np.float64)


def array_field(*shape: int | str, dtype: DTypeLike = float) -> Any:
    """An array among the fields of a `Record` or of a `packed` dataclass. It starts as zeros."""
    return field(default=0.0, metadata={"shape": shape, "dtype": dtype})


class Packed:
    """A dataclass whose numbers lie in one array: single numbers first, then arrays row by row.

    So it goes to a kernel, or into a message, in one piece.
    """

    LAYOUT: ClassVar[np.dtype[np.void]]
    MOST: ClassVar[int] = 0  # the largest `count`, if its arrays have one
    values: NDArray[np.float64]
    record: Records[Self]  # the same memory, for a kernel. There every single number is a float.

    def __new__(cls: type[Value], *_: object, **__: object) -> Value:
        return cls.blank()

    @classmethod
    def of(cls: type[Value], values: NDArray[np.float64]) -> Value:
        """The value that these numbers are. They are not copied."""
        value = object.__new__(cls)
        value.values = values
        value.record = np.frombuffer(values, cls.LAYOUT)  # type: ignore[assignment]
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
    parts = []
    start = 0
    for item in declared:
        given = item.metadata.get("shape", ())
        shape = tuple(most.get(size, size) for size in given)
        parts.append((item.name, float, shape))
        if shape:
            setattr(cls, item.name, _array(start, shape, given[0]))
        else:
            setattr(cls, item.name, _number(start, type(item.default)))
        start += math.prod(shape)
    cls.LAYOUT = _layout(parts)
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
