"""What all bridges share: the robot's topics, its services and the guard."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from functools import partial
from time import monotonic
from typing import Any

from rclpy.utilities import get_rmw_implementation_identifier
from std_srvs.srv import Trigger

from pendular_control.core.config import Config
from pendular_control.core.skills import JUMPS, SKILLS
from pendular_control.core.types import Command, JointCommand, Sensors
from pendular_control.messages import topics
from pendular_control.messages.cdr import to_stamp
from pendular_control.messages.records import STATUS_CODEC, ControlReport
from pendular_control.robot.guard import Guard
from pendular_control.robot.supervisor import NO_ANSWER, Supervisor
from pendular_control.ros.commands import twist_message, twist_type
from pendular_control.ros.middleware import is_confined
from pendular_control.ros.node import SILENCE, ControlNode
from pendular_control.ros.services import Calls, finished, serve_dated
from pendular_control.ros.timing import Timing
from pendular_control.ros.transport import Publisher

PLANNER = "centroidal_planner"
_REMEMBERED_SAMPLES = 64  # an answer that is later than this is not timed


class Bridge(ControlNode):
    """Serves `estop` and the rest, so that a stop needs no other node, and tells the controller."""

    place = 3
    deadline = math.inf  # s from a sample's arrival, after which its answer counts as late
    patience = 2.0  # s for another node to answer a request; only a jump's search takes long

    def __init__(
        self, name: str, configured: Callable[[Mapping[str, object]], Config] | None = None
    ) -> None:
        super().__init__(name, "latency", configured)
        self.guard = Guard(self.config, self.model)
        self.calls = Calls(self)
        self.answered = 0  # stamp of the newest sample that has a command
        self.samples = self.missed_deadlines = 0  # since the motors were first driven
        codec = self.codec
        self._joint_states = self.advertise(topics.JOINT_STATES, codec.encode_joint_states)
        self._imu = self.advertise(topics.IMU, codec.encode_imu)
        self._foot_forces = self.advertise(topics.FOOT_FORCES, codec.encode_foot_forces)
        self._operator = Publisher(self, topics.CMD_VEL_OPERATOR, kind=twist_type(self.config))
        self.trigger = self.subscribe(topics.JOINT_COMMANDS, self._decode_command)
        self._statuses = self.subscribe(topics.CONTROL_STATUS, STATUS_CODEC.decode_stamped)
        self.status = ControlReport()
        self.command: JointCommand | None = None  # the newest
        self.arrivals: dict[int, float] = {}  # of the samples that await an answer, by stamp
        self._superseded = 0  # samples that got no answer of their own, since a newer was there
        self._commanded_at = -SILENCE
        self.confined = is_confined(get_rmw_implementation_identifier(), os.environ)
        self.supervisor = Supervisor(self, monotonic, one_clock=self.confined)
        self._controller: dict[str, Any] = {}
        for service in (f"plan_{name}" for name in JUMPS):
            self._controller[service] = self.create_client(Trigger, f"{PLANNER}/{service}")
        for service in (*topics.SERVICES, *SKILLS):
            serve_dated(self, service, partial(self.supervisor.request, service))
            self._controller[service] = self.create_client(
                Trigger, f"{topics.CONTROLLER}/{service}"
            )

    # Hooks

    def now(self) -> float:
        """The guard's clock."""
        return monotonic()

    def prepare_stand(self) -> None:
        """Raise `RefusedError` if the robot must not get up."""

    def prepare_recover(self) -> None:
        """The same for a robot that may lie on its side or back."""

    def prepare_clear(self) -> None:
        """Raise `RefusedError` if the fault must stay."""

    def on_command(self, command: JointCommand) -> None:
        """The guard has just been given a new command."""

    # Topics

    def publish_sensors(self, sensors: Sensors, ages: Sequence[float] = (0.0,)) -> None:
        """Send one sample to the estimator. The last misses its deadline if it is unanswered.

        `ages` are the seconds since any samples arrived that this one supersedes, and since it did.
        """
        if self.guard.driving:
            if not self.samples:
                self.timing = Timing()  # forget the start-up
            *skipped, _ = ages
            self.samples += len(ages)
            self._superseded += len(skipped)
            self.missed_deadlines += self.answered != self.stamp
            self.missed_deadlines += sum(age > self.deadline for age in skipped)
        self.stamp = stamp = to_stamp(sensors.time)
        self.arrivals[stamp] = monotonic() - ages[-1]
        if len(self.arrivals) > _REMEMBERED_SAMPLES:
            del self.arrivals[next(iter(self.arrivals))]
        if sensors.foot_force is not None:
            self._foot_forces.send(stamp, sensors)
        self._imu.send(stamp, sensors)
        self._joint_states.send(stamp, sensors)  # last, since it wakes the estimator

    def _decode_command(self, data: bytes) -> tuple[int, JointCommand]:
        stamp, command = self.codec.decode_joint_commands(data)
        command.tilt, command.effort = self.status.tilt, self.status.effort
        return stamp, command

    def receive(self) -> None:
        taken = self.trigger.take()
        if taken is None:
            return
        self.answered, command = taken
        self.command = command
        self.guard.submit(command, self.now())
        self.on_command(command)
        self._commanded_at = monotonic()
        self.supervisor.controller_drives = any(command.kp.tolist() + command.torque.tolist())
        if self.answered in self.arrivals:
            while (oldest := next(iter(self.arrivals))) != self.answered:
                del self.arrivals[oldest]
                self._superseded += self.guard.driving
            self.timing.add(latency := self._commanded_at - self.arrivals.pop(self.answered))
            if latency > self.deadline and self.answered == self.stamp:  # else it has been counted
                self.missed_deadlines += self.guard.driving

    def drive(self, vx: float, vy: float, yaw_rate: float) -> None:
        """Publish on `cmd_vel_operator`, for a remote or a keyboard."""
        command, stamped = Command(vx, vy, yaw_rate), self.config.ros.cmd_vel_stamped
        self._operator.publish(twist_message(command, stamped, self.frames.base))

    # Services

    def request(self, service: str, made: float | None = None) -> Future[str]:
        """Do what one of `topics.SERVICES` or `SKILLS` asks. The result is the refusal, or empty.

        `made` is the `time.monotonic()` at which it was asked, if that was not just now.
        """
        self.supervisor.poll()
        return self.supervisor.request(service, monotonic() if made is None else made)

    def tell_controller(self, service: str) -> Future[str]:
        """Pass a request on, for the supervisor."""
        if service in ("stand", "recover") and self.siblings.strangers:
            return finished(f"{min(self.siblings.strangers)} was started with another robot.model")
        refusal: Future[str] = Future()
        client, silent = self._controller[service], NO_ANSWER
        if service.startswith("plan_"):
            silent = f"{PLANNER} does not answer"
            if client.service_is_ready():
                silent += f" within {self.patience:g} s; the goal may be out of reach"
                silent += ", or the computer busy"

        def done(call: Future[Any]) -> None:
            refusal.set_result(silent if call.result() is None else call.result().message)

        self.calls.call(client, Trigger.Request(), self.patience).add_done_callback(done)
        return refusal

    # The node's own hooks

    def on_timer(self) -> None:
        if status := self._statuses.take():
            self.status = status[1]
        self.calls.poll()
        self.supervisor.poll()

    def configure(self, config: Config) -> None:
        self.guard.configure(config)

    def fault(self) -> str:
        return self.guard.fault

    def waiting_for(self) -> str:
        if monotonic() - self._commanded_at < SILENCE:
            return ""
        return f"{topics.JOINT_COMMANDS} from {topics.CONTROLLER}, which needs state_estimator"

    def summary(self) -> str:
        return "driving the motors" if self.guard.driving else "damping"

    def report(self) -> dict[str, object]:
        return {
            "samples": self.samples,
            "missed_deadlines": self.missed_deadlines,
            "superseded": self._superseded,
        }
