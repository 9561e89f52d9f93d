"""The topics under `monitor/`, and `markers`. Each is built only while it has a subscriber."""

from __future__ import annotations

from typing import Any

from geometry_msgs.msg import Point
from visualization_msgs.msg import Marker, MarkerArray

from pendular_control.core.constants import LEGS
from pendular_control.core.plan import Plan
from pendular_control.core.types import Array, State
from pendular_control.messages import topics
from pendular_control.messages.cdr import NANOSECONDS, to_stamp
from pendular_control.messages.monitor import MonitorCodec
from pendular_control.robot.shapes import Shapes
from pendular_control.ros.node import ControlNode
from pendular_control.telemetry.monitor import QUANTITIES, Monitor
from pendular_control.telemetry.overlay import overlay

_MARKER_PERIOD = 0.05  # s of wall time
_TYPES = {"arrows": Marker.ARROW, "lines": Marker.LINE_LIST, "spheres": Marker.SPHERE_LIST}


class MonitorTopics:
    """Call `publish` after each plan."""

    def __init__(self, node: ControlNode) -> None:
        self._node = node
        self._monitor = Monitor()
        self._codecs = {topic: MonitorCodec(item.labels) for topic, item in QUANTITIES.items()}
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
            self._markers.publish(marker_array(stamp, overlay(state, plan, forces)))


def marker_array(stamp: int, groups: list[Shapes]) -> Any:
    """The overlay for RViz. What is absent now is deleted."""
    markers = []
    for group in groups:
        # An arrow is a marker of its own, and there is at most one per leg.
        arrows = [group.points[index : index + 1] for index in range(len(LEGS))]
        for number, points in enumerate(arrows if group.kind == "arrows" else [group.points]):
            markers.append(_marker(stamp, group, number, points.reshape(-1, 3)))
    return MarkerArray(markers=markers)


def _marker(stamp: int, group: Shapes, number: int, points: Array) -> Any:
    marker = Marker(ns=group.name, id=number, type=_TYPES[group.kind])
    header, scale, colour = marker.header, marker.scale, marker.color
    header.frame_id = topics.ODOM_FRAME
    header.stamp.sec, header.stamp.nanosec = divmod(stamp, NANOSECONDS)
    marker.action = Marker.ADD if len(points) else Marker.DELETE
    marker.points = [Point(x=x, y=y, z=z) for x, y, z in points.tolist()]
    colour.r, colour.g, colour.b, colour.a = map(float, group.rgba)
    # For an arrow these are the shaft's diameter, and the head's diameter and length.
    factors = {"arrows": (1, 2, 2), "lines": (1, 0, 0), "spheres": (1, 1, 1)}[group.kind]
    scale.x, scale.y, scale.z = (factor * float(group.size) for factor in factors)
    return marker
