"""Tunings as fields of a record. Each is for a Go1, and its unit scales it to other robots."""

from __future__ import annotations

from dataclasses import Field, field
from typing import Any

from pendular_control.core.records import Record
from pendular_control.core.scale import Scale


def tuned(value: float, unit: str = "") -> Any:
    """Declares such a field."""
    return field(default=value, metadata={"unit": unit, "dtype": float})


def write_tunings(record: object, kind: type[Record], scale: Scale) -> None:
    """Fill in all that `kind` declares."""
    for name, declared in vars(kind).items():
        if isinstance(declared, Field) and "unit" in declared.metadata:
            value: Any = declared.default
            setattr(record, name, value * scale.of(declared.metadata["unit"]))
