"""What RViz and Foxglove need to show a recording in 3D, worked out from its other messages."""

from __future__ import annotations

from contextlib import suppress

import numpy as np

from pendular_control.core.errors import InputError
from pendular_control.messages import topics
from pendular_control.messages.cdr import to_stamp
from pendular_control.messages.frames import Frames
from pendular_control.messages.markers import encode_markers
from pendular_control.messages.records import PLAN_CODEC, STATE_CODEC, STATUS_CODEC
from pendular_control.messages.transforms import RobotTransforms
from pendular_control.model.published import published_text
from pendular_control.model.robot_model import RobotModel
from pendular_control.recording.types import encode_text
from pendular_control.telemetry.overlay import overlay

LATCHED = (topics.ROBOT_DESCRIPTION, topics.TF_STATIC)
_SPACING = to_stamp(0.019)  # ns, so that states at a jittery 50 Hz each give a transform
_MARKERS_EVERY = 2  # transforms


class Scene:
    """The live graph's `/tf` and `markers` are not recorded, so no node has to build them."""

    def __init__(self, robot: RobotModel, prefix: str) -> None:
        self._robot, self._frames = robot, Frames(robot, prefix)
        self._transforms = RobotTransforms(robot, self._frames)
        self._newest: dict[str, bytes] = {}
        self._due = self._count = 0

    def opening(self, time: int) -> list[tuple[str, bytes]]:
        """The messages of `LATCHED`."""
        return [
            (topics.ROBOT_DESCRIPTION, encode_text(published_text(self._robot))),
            (topics.TF_STATIC, self._transforms.encode_static(time)),
        ]

    def follow(self, topic: str, time: int, data: bytes) -> list[tuple[str, bytes]]:
        """The messages to write after this one."""
        if topic in (topics.PLAN, topics.CONTROL_STATUS):
            self._newest[topic] = data
        elif topic == topics.STATE and time >= self._due:
            self._due, self._count = time + _SPACING, self._count + 1
            with suppress(InputError):  # the report says what is wrong with it
                return self._draw(time, data, self._count % _MARKERS_EVERY == 1)
        return []

    def _draw(self, time: int, data: bytes, with_markers: bool) -> list[tuple[str, bytes]]:
        state = STATE_CODEC.decode(data)
        if not (state.valid and np.isfinite(state.values).all()):
            return []
        messages = [(topics.TF, self._transforms.encode(time, state))]
        if with_markers:
            plan, status = map(self._newest.get, (topics.PLAN, topics.CONTROL_STATUS))
            forces = STATUS_CODEC.decode(status).forces if status else np.zeros((4, 3))
            shapes = overlay(self._robot, state, PLAN_CODEC.decode(plan) if plan else None, forces)
            messages.append((topics.MARKERS, encode_markers(time, self._frames.odom, shapes)))
        return messages
