"""The demonstration on ROS: a client that drives the simulated graph as any program would."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import numpy as np
import rclpy
from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.node import Node

from pendular_control.core.types import Array, Command
from pendular_control.messages import robot, topics
from pendular_control.messages.cdr import to_time
from pendular_control.ros.commands import twist_message
from pendular_control.ros.lifetime import start_ros
from pendular_control.ros.processes import STAGES, Processes, describe_exit
from pendular_control.ros.transport import Subscription
from pendular_control.studies.tour import Phase, TourStopped

if TYPE_CHECKING:
    from pendular_control.viewing.page import Page

_BRIDGE = "sim_bridge"
_LOOK_PERIOD = 0.023  # s; no simple fraction of a stride, whose phase would bias the means
_START_TIMEOUT = 900.0  # s, which allows for compiling on a slow, busy computer
_STALL_TIMEOUT = 60.0  # s without a sample
_DIAGNOSTICS_QUEUE = 20
_BRIDGE_FIGURES = """\
Of {samples} samples, {missed_deadlines} missed their deadline and {superseded} were superseded.
Sensor to command: {latency_p50_ms} ms at p50, {latency_p99_ms} at p99, {latency_max_ms} at most."""


def tour_on_ros(
    tour: list[Phase], graph: Processes, namespace: str, stamped: bool, page: Page | None = None
) -> None:
    """Follow the tour through `cmd_vel`, and print what the robot and the nodes did."""
    start_ros(network="auto")
    with ExitStack() as stack:
        stack.callback(rclpy.try_shutdown)
        node = Node("demo", namespace=namespace, start_parameter_services=False)
        stack.callback(node.destroy_node)
        if page:
            from pendular_control.ros.viewer import ViewerNode
            from pendular_control.viewing.page import following

            stack.callback((viewer := ViewerNode(namespace)).destroy_node)
            stack.enter_context(following(page, viewer.newest))
        _Pilot(node, graph, stamped).drive(tour)


class _Pilot:
    def __init__(self, node: Node, graph: Processes, stamped: bool) -> None:
        self._graph, self._stamped = graph, stamped
        kind = type(twist_message(Command(), stamped))
        self._cmd_vel = node.create_publisher(kind, topics.CMD_VEL, 1)
        self._truth = Subscription(node, topics.GROUND_TRUTH)
        self._diagnostics = Subscription(
            node, topics.DIAGNOSTICS, depth=_DIAGNOSTICS_QUEUE, raw=False
        )
        self._prefix = node.get_namespace().lstrip("/") + "/"
        self._figures: dict[str, dict[str, Any]] = {name: {} for name in (_BRIDGE, *STAGES)}

    def drive(self, tour: list[Phase]) -> None:
        now = first = self._next_sample(_START_TIMEOUT, self._is_standing)[0]
        began = time.monotonic()
        cpu = []
        fastest = max(tour, key=lambda phase: abs(phase.command.vx) if phase.command else 0)
        for phase in tour:
            start = now
            while now < start + phase.duration:
                if phase.command:
                    self._cmd_vel.publish(twist_message(phase.command, self._stamped))
                now, velocity, spin = self._next_sample(_STALL_TIMEOUT)
                phase.observe(now - start, velocity, spin)
                if phase is fastest:
                    cpu.append(float(self._figures[_BRIDGE].get("cpu_percent", "nan")))
            phase.print_result()
        pace = (now - first) / (time.monotonic() - began)
        self._next_sample(_STALL_TIMEOUT, self._is_standing)
        print(f"The robot stands. The graph ran at {pace:.3f} of real time.")
        print(_BRIDGE_FIGURES.format(**self._figures[_BRIDGE]))
        print(f"At speed, the nodes and the simulator took {np.mean(cpu):.0f}% of a core.")

    def _is_standing(self) -> bool:
        return self._figures[topics.CONTROLLER].get("mode") == "standing"

    def _next_sample(
        self, timeout: float, ready: Callable[[], bool] = lambda: True
    ) -> tuple[float, Array, Array]:
        """The robot's time and true twist, once `ready`."""
        deadline = time.monotonic() + timeout
        while time.monotonic() < deadline:
            time.sleep(_LOOK_PERIOD)
            self._check_nodes()
            data = self._truth.take()
            if data is not None and ready():
                stamp, _, _, velocity, spin = robot.decode_odometry(data)
                return to_time(stamp), velocity, spin
        raise TourStopped(f"the robot did not do as asked within {timeout:.0f} s")

    def _check_nodes(self) -> None:
        for name, code in self._graph.ended().items():
            raise TourStopped(describe_exit(name, code))
        for array in self._diagnostics.take_all():
            for status in array.status:
                if not status.name.startswith(self._prefix):
                    continue
                if status.level == DiagnosticStatus.ERROR:
                    raise TourStopped(f"the robot was stopped: {status.message}")
                figures = {item.key: item.value for item in status.values}
                self._figures[status.name.removeprefix(self._prefix)] = figures
