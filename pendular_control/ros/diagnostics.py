"""A node's entry on `/diagnostics`, and the lines that it logs about its health."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue

from pendular_control.messages import topics
from pendular_control.messages.cdr import NANOSECONDS

if TYPE_CHECKING:
    from pendular_control.ros.node import ControlNode

REMINDER_PERIOD = 10.0  # s between log lines about one lasting problem
_PERIOD = 1.0  # s
_PATIENCE = 2.0  # s; nodes that start together need no word about each other


class Diagnostics:
    """Reports once a second, and whenever the message changes."""

    def __init__(self, node: ControlNode) -> None:
        self._node, self._publisher = node, node.advertise(topics.DIAGNOSTICS)
        self._health, self._changed_at = (DiagnosticStatus.OK, ""), time.monotonic()
        self._usage = (time.monotonic(), time.process_time())

    def check(self) -> None:
        """Ask the node how it is, and pass that on if it is due."""
        node, now = self._node, time.monotonic()
        level, message = DiagnosticStatus.OK, node.summary()
        if fault := node.fault():
            level, message = DiagnosticStatus.ERROR, fault
        elif warning := node.warning():
            level, message = DiagnosticStatus.WARN, warning
        if changed := (level, message) != self._health:
            self._health, self._changed_at = (level, message), now
        overdue = level == DiagnosticStatus.WARN and now > self._changed_at + _PATIENCE
        if level == DiagnosticStatus.ERROR and changed:
            node.log.error(f"stopped: {message}")
        elif overdue and node.every("warning", REMINDER_PERIOD):
            node.log.warning(message)
        if (node.every("diagnostics", _PERIOD) or changed) and self._publisher.wanted:
            self._publish(level, message)

    def _publish(self, level: bytes, message: str) -> None:
        node = self._node
        (wall, cpu), self._usage = self._usage, (time.monotonic(), time.process_time())
        figures = node.report() | node.timing.report(node.timing_name)
        figures["refused_messages"] = node.refused
        figures["cpu_percent"] = f"{100 * (self._usage[1] - cpu) / (self._usage[0] - wall):.1f}"
        status = DiagnosticStatus(
            level=level,
            name=node.get_fully_qualified_name().lstrip("/"),
            message=message,
            hardware_id=node.model.name,
            values=[KeyValue(key=key, value=str(value)) for key, value in figures.items()],
        )
        array = DiagnosticArray(status=[status])
        stamp = array.header.stamp
        stamp.sec, stamp.nanosec = divmod(node.ros_time(), NANOSECONDS)
        self._publisher.publish(array)
