"""The composed graph in the test's own process, on a clock that only the test advances.

Nothing moves while a request or a message is under way, and within one process DDS delivers a
message before `publish` returns. So a run is the same however busy the computer is.
"""

import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from unittest import mock

import numpy as np
import rclpy
from geometry_msgs.msg import Twist, Vector3
from rclpy.parameter import Parameter

from pendular_control.messages import topics
from pendular_control.robot.simulation import CONTROL_PERIOD
from pendular_control.ros.centroidal_planner import CentroidalPlannerNode
from pendular_control.ros.lifetime import start_ros
from pendular_control.ros.loop import Loop
from pendular_control.ros.middleware import isolate
from pendular_control.ros.processes import parameter_arguments
from pendular_control.ros.sim_bridge import SimBridge
from pendular_control.ros.state_estimator import StateEstimatorNode
from pendular_control.ros.transport import Publisher, Subscription
from pendular_control.ros.whole_body_controller import WholeBodyControllerNode

NODES = (SimBridge, StateEstimatorNode, WholeBodyControllerNode, CentroidalPlannerNode)
PATIENCE = 600  # s of wall time for another thread


class SteppedGraph:
    def __init__(self, cleanup, kinds):
        self.now = 1000.0
        self.awaits_worker = True  # no time passes while a policy works
        cleanup.enter_context(mock.patch.object(time, "monotonic", self._read_clock))
        for name, module in list(sys.modules.items()):
            if name.startswith("pendular_control.ros.") and hasattr(module, "monotonic"):
                cleanup.enter_context(mock.patch.object(module, "monotonic", time.monotonic))
        self.nodes = {node.role: node for node in (kind() for kind in kinds)}
        self.user = rclpy.create_node("user")
        for node in (self.user, *self.nodes.values()):
            cleanup.callback(node.destroy_node)
        for node in self.nodes.values():
            cleanup.callback(node.close)
        self.bridge, self.planner = self.nodes["sim_bridge"], self.nodes["centroidal_planner"]
        self.controller = self.nodes[topics.CONTROLLER]
        self.loop = Loop(list(self.nodes.values()), tuple)
        cleanup.callback(self.loop.close)
        self.loop.services.start()
        self._publishers = {}

    def _read_clock(self):
        self.now += 1e-12  # like a real clock, it tells which of two events came first
        return self.now

    @property
    def mode(self):
        return self.controller.summary()

    @property
    def truth(self):
        return self.bridge.simulator.truth()

    def step(self):
        self.now += CONTROL_PERIOD + 1e-9
        self.loop.turn()
        while self.awaits_worker and self.planner.config.robot.policy and self.planner._job:
            self.planner._job[0].result(PATIENCE)
            self.planner.tick()

    def run(self, seconds, meanwhile=lambda: None):
        """The true forward speed and yaw rate, as means over the last second."""
        seen = []
        for count in range(round(seconds / CONTROL_PERIOD)):
            if count % 25 == 0:
                meanwhile()
            self.step()
            truth = self.truth
            seen.append(((truth.velocity @ truth.rotation)[0], truth.angular_velocity_body[2]))
        return tuple(np.mean(seen[-round(1 / CONTROL_PERIOD) :], axis=0))

    def until(self, condition, seconds=10.0, meanwhile=lambda: None):
        for _ in range(round(seconds / 0.01)):
            if condition():
                return
            self.run(0.01, meanwhile)
        raise AssertionError({name: (n.fault(), n.warning()) for name, n in self.nodes.items()})

    def until_mode(self, mode, seconds=10.0, meanwhile=lambda: None):
        self.until(lambda: self.mode == mode, seconds, meanwhile)

    def hold_until(self, condition):
        """Serve the other threads, while no time passes for the nodes."""
        deadline = time.perf_counter() + PATIENCE
        while not condition():
            assert time.perf_counter() < deadline
            self.loop.turn()
            self.bridge.supervisor.poll()

    def ask(self, service):
        return self.loop.services.handler(f"/{service}")(time.monotonic())

    def call(self, service):
        """The refusal, or an empty string."""
        self.hold_until((refusal := self.ask(service)).done)
        return refusal.result()

    def set(self, node, values):
        """Change settings, and wait until the other nodes have followed."""
        changes = [Parameter(key, value=value) for key, value in values.items()]
        with ThreadPoolExecutor(1) as caller:
            self.hold_until((result := caller.submit(node.set_parameters_atomically, changes)).done)
        assert result.result().successful, result.result().reason
        now = {key: node.config.as_dict()[key] for key in values if key != "planner.gait"}
        configs = lambda: (each.config.as_dict().items() for each in self.nodes.values())  # noqa: E731
        self.hold_until(lambda: all(now.items() <= config for config in configs()))

    def publish(self, topic, message):
        if topic not in self._publishers:
            self._publishers[topic] = publisher = Publisher(self.user, topic)
            self.hold_until(lambda: publisher.count_subscribers() or publisher.wanted)
        self._publishers[topic].publish(message)

    def twist(self, vx, yaw_rate=0.0, topic=topics.CMD_VEL):
        """Something to do meanwhile."""
        message = Twist(linear=Vector3(x=vx), angular=Vector3(z=yaw_rate))
        return lambda: self.publish(topic, message)

    def listen(self, topic, **options):
        subscription = Subscription(self.user, topic, raw=False, **options)
        self.hold_until(subscription.ros.get_publisher_count)
        self.run(0.2)  # until its publisher has counted it
        return subscription


@contextmanager
def stepped_graph(settings, others=()):
    """With the robot standing. `others` are classes of further nodes."""
    with ExitStack() as cleanup:
        cleanup.enter_context(mock.patch.dict(os.environ))
        isolate(os.environ)
        start_ros(["--ros-args", *parameter_arguments({"sim.clock_start": 1.0} | settings)])
        cleanup.callback(rclpy.shutdown)
        graph = SteppedGraph(cleanup, (*NODES, *others))
        graph.until_mode("standing")
        yield graph
