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
from pendular_control.ros.node import ControlNode
from pendular_control.ros.transport import Publisher
from pendular_control.telemetry.monitor import QUANTITIES, Monitor
from pendular_control.telemetry.overlay import overlay

_MARKER_PERIOD = 0.05  # s of wall time
# rqt_plot's legend is a curve's path, so each entry of these also has a topic that names it.
PLOTTED = ("hdot_per_kg", "friction_margin")
Steps = Iterator[None]


class _Curve(NamedTuple):
    quantity: str
    entry: int
    codec: MonitorCodec
    publisher: Publisher


def _curves_of(node: ControlNode, name: str) -> Iterator[_Curve]:
    quantity = f"monitor/{name}"
    for entry, label in enumerate(QUANTITIES[quantity].labels):
        codec = MonitorCodec([label])
        publisher = node.advertise(f"{topics.CURVES}{name}/{label}", kind=codec.type)
        yield _Curve(quantity, entry, codec, publisher)


class MonitorTopics:
    """Call `offer` after each plan. The messages are built in small steps, between samples."""

    def __init__(self, node: ControlNode) -> None:
        self._node = node
        self._monitor = Monitor(node.model, node.frames.odom)
        self._codecs = self._monitor.codecs
        self._publishers = {
            topic: node.advertise(topic, kind=codec.type) for topic, codec in self._codecs.items()
        }
        self._markers = node.advertise(topics.MARKERS)
        self._curves = [curve for name in PLOTTED for curve in _curves_of(node, name)]
        self._slot = 0

    def offer(self, stamp: int, state: State, plan: Plan | None, forces: Array) -> None:
        """Have sent what is due and wanted, unless the loop is still busy with the last."""
        node = self._node
        slot = stamp // to_stamp(1 / node.config.ros.monitor_rate)
        if slot != self._slot:
            self._slot = slot
            node.loop.defer(self._monitor, self._quantities(stamp, state, plan, forces))
        if self._markers.wanted and node.every("markers", _MARKER_PERIOD):
            node.loop.defer(self._markers, self._overlay(stamp, state, plan, forces))

    def _overlay(self, stamp: int, state: State, plan: Plan | None, forces: Array) -> Steps:
        shapes = overlay(self._node.model, state, plan, forces)
        yield
        message = encode_markers(stamp, self._node.frames.odom, shapes)
        yield
        self._markers.publish(message)

    def _quantities(self, stamp: int, state: State, plan: Plan | None, forces: Array) -> Steps:
        curves = [curve for curve in self._curves if curve.publisher.wanted]
        whole = [topic for topic, publisher in self._publishers.items() if publisher.wanted]
        if not (wanted := list({*whole, *(curve.quantity for curve in curves)})):
            return
        values = self._monitor.measure(state, plan, forces, wanted)
        for topic in values.keys() & whole:
            yield
            self._publishers[topic].publish(self._codecs[topic].encode(stamp, values[topic]))
        for quantity, index, codec, publisher in curves:
            if quantity in values:
                yield
                publisher.publish(codec.encode(stamp, values[quantity][index]))
