"""The topics under `monitor/`, and `markers`. Each is built only while it has a subscriber."""

from __future__ import annotations

from pendular_control.core.plan import Plan
from pendular_control.core.types import Array, State
from pendular_control.messages import topics
from pendular_control.messages.cdr import to_stamp
from pendular_control.messages.markers import encode_markers
from pendular_control.ros.node import ControlNode
from pendular_control.telemetry.monitor import Monitor
from pendular_control.telemetry.overlay import overlay

_MARKER_PERIOD = 0.05  # s of wall time


class MonitorTopics:
    """Call `publish` after each plan."""

    def __init__(self, node: ControlNode) -> None:
        self._node = node
        self._monitor = Monitor(node.model, node.frames.odom)
        self._codecs = self._monitor.codecs
        self._outlets = {topic: node.outlet(topic, c.type) for topic, c in self._codecs.items()}
        self._markers = node.outlet(topics.MARKERS)
        self._slot = 0

    def publish(self, stamp: int, state: State, plan: Plan | None, forces: Array) -> None:
        """Send what is due and wanted."""
        slot = stamp // to_stamp(1 / self._node.config.ros.monitor_rate)
        wanted = [topic for topic, outlet in self._outlets.items() if outlet.wanted]
        if wanted and slot != self._slot:
            self._slot = slot
            for topic, values in self._monitor.measure(state, plan, forces, wanted).items():
                self._outlets[topic].publish(self._codecs[topic].encode(stamp, values))
        if self._markers.wanted and self._node.every("markers", _MARKER_PERIOD):
            shapes = overlay(self._node.model, state, plan, forces)
            self._markers.publish(encode_markers(stamp, self._node.frames.odom, shapes))
