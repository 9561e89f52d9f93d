"""The topics under `monitor/` and `curves/`, and `markers`. Each is built only if it is wanted."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from pendular_control.core.plan import Plan
from pendular_control.core.types import Array, State
from pendular_control.messages import topics
from pendular_control.messages.cdr import to_stamp
from pendular_control.messages.markers import encode_markers
from pendular_control.messages.monitor import MonitorCodec
from pendular_control.ros.node import ControlNode, Outlet
from pendular_control.telemetry.monitor import QUANTITIES, Monitor
from pendular_control.telemetry.overlay import overlay

_MARKER_PERIOD = 0.05  # s of wall time
# rqt_plot's legend is a curve's path, so each entry of these also has a topic that names it.
PLOTTED = ("hdot_per_kg", "friction_margin")


class _Curve(NamedTuple):
    quantity: str
    entry: int
    codec: MonitorCodec
    outlet: Outlet


def _curves_of(node: ControlNode, name: str) -> Iterator[_Curve]:
    quantity = f"monitor/{name}"
    for entry, label in enumerate(QUANTITIES[quantity].labels):
        codec = MonitorCodec([label])
        outlet = node.outlet(f"{topics.CURVES}{name}/{label}", codec.type)
        yield _Curve(quantity, entry, codec, outlet)


class MonitorTopics:
    """Call `publish` after each plan."""

    def __init__(self, node: ControlNode) -> None:
        self._node = node
        self._monitor = Monitor(node.model, node.frames.odom)
        self._codecs = self._monitor.codecs
        self._outlets = {topic: node.outlet(topic, c.type) for topic, c in self._codecs.items()}
        self._markers = node.outlet(topics.MARKERS)
        self._curves = [curve for name in PLOTTED for curve in _curves_of(node, name)]
        self._slot = 0

    def publish(self, stamp: int, state: State, plan: Plan | None, forces: Array) -> None:
        """Send what is due and wanted."""
        slot = stamp // to_stamp(1 / self._node.config.ros.monitor_rate)
        if slot != self._slot:
            self._slot = slot
            self._publish_quantities(stamp, state, plan, forces)
        if self._markers.wanted and self._node.every("markers", _MARKER_PERIOD):
            shapes = overlay(self._node.model, state, plan, forces)
            self._markers.publish(encode_markers(stamp, self._node.frames.odom, shapes))

    def _publish_quantities(
        self, stamp: int, state: State, plan: Plan | None, forces: Array
    ) -> None:
        curves = [curve for curve in self._curves if curve.outlet.wanted]
        whole = [topic for topic, outlet in self._outlets.items() if outlet.wanted]
        if not (wanted := list({*whole, *(curve.quantity for curve in curves)})):
            return
        values = self._monitor.measure(state, plan, forces, wanted)
        for topic in values.keys() & whole:
            self._outlets[topic].publish(self._codecs[topic].encode(stamp, values[topic]))
        for quantity, index, codec, outlet in curves:
            if quantity in values:
                outlet.publish(codec.encode(stamp, values[quantity][index]))
