"""A line of the pre-flight list."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Finding:
    """One line of the list. Only "fail" keeps the robot down."""

    name: str
    verdict: Literal["ok", "warn", "fail"]
    detail: str


def judge(name: str, fine: str, fail: str = "", warn: str = "") -> Finding:
    """The gravest of the three texts that is not empty."""
    return Finding(name, "fail" if fail else "warn" if warn else "ok", fail or warn or fine)
