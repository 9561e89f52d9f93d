"""The messages from which a run is drawn. They wait on the disk, since an hour's take 1.6 GB."""

from __future__ import annotations

import weakref
from array import array
from bisect import bisect_right
from collections.abc import Callable
from tempfile import TemporaryFile
from typing import Any

import numpy as np

from pendular_control.core.errors import InputError
from pendular_control.core.types import Array, State
from pendular_control.messages import topics
from pendular_control.messages.height_map import decode_map
from pendular_control.messages.records import PLAN_CODEC, STATE_CODEC, STATUS_CODEC
from pendular_control.messages.robot import decode_odometry


def _state(data: bytes) -> State | None:
    state = STATE_CODEC.decode(data)
    if state.valid and not (np.isfinite(state.values).all() and np.linalg.det(state.rotation) > 0):
        raise InputError("a state holds impossible numbers")
    return state if state.valid else None


def _pose(data: bytes) -> Array:
    pose = np.concatenate(decode_odometry(data)[1:3])
    if not (np.isfinite(pose).all() and pose[3:].any()):
        raise InputError("a pose holds impossible numbers")
    return pose


DECODERS: dict[str, Callable[[bytes], Any]] = {  # each gives None if there is nothing to draw
    topics.STATE: _state,
    topics.PLAN: PLAN_CODEC.decode,
    topics.CONTROL_STATUS: STATUS_CODEC.decode,
    topics.GROUND_TRUTH: _pose,
    topics.HEIGHT_MAP: decode_map,
}


class Track:
    """One topic's messages, in order of time."""

    def __init__(self, topic: str) -> None:
        self.stamps, self._ends, self._decode = array("q"), array("q", [0]), DECODERS[topic]
        self._file = TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def add(self, stamp: int, data: bytes) -> None:
        """Keep a message, or raise its `InputError`. All are added before any is read."""
        if (not self.stamps or stamp >= self.stamps[-1]) and self._decode(data) is not None:
            self._ends.append(self._ends[-1] + self._file.write(data))
            self.stamps.append(stamp)

    def index_at(self, stamp: int) -> int:
        """Of the newest message then, or −1 before the first."""
        return bisect_right(self.stamps, stamp) - 1

    def value(self, index: int) -> Any:
        """A message, decoded, or None for −1."""
        if index < 0:
            return None
        self._file.seek(self._ends[index])
        return self._decode(self._file.read(self._ends[index + 1] - self._ends[index]))
