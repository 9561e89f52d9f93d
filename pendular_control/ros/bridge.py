"""What the simulator's bridge and the robot's share: the topics, the services and the guard."""

from __future__ import annotations

import os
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
from pendular_control.ros.commands import twist_message
from pendular_control.ros.middleware import is_confined
from pendular_control.ros.node import SILENCE, ControlNode
from pendular_control.ros.priority import Throttle
from pendular_control.ros.services import CALL_TIMEOUT, Calls, finished, serve_dated
from pendular_control.ros.timing import Timing

PLANNER = "centroidal_planner"
_STILL_SEARCHING = f" within {CALL_TIMEOUT:g} s; the goal may be out of reach, or the computer busy"
_REMEMBERED_SAMPLES = 64  # an answer that is later than this is not timed


class Bridge(ControlNode):
    """Serves `estop` and the rest, so that a stop needs no other node, and tells the controller."""

    chore_period = 0.01  # so the longest that `estop` waits

    def __init__(self, name: str, base: Config | None = None) -> None:
        super().__init__(name, "latency", base)
        self.guard = Guard(self.config, self.model)
        self.calls = Calls()
        self.answered = 0  # stamp of the newest sample that has a command
        self.samples = self.missed_deadlines = 0  # since the motors were first driven
        self._joint_states = self.outlet(topics.JOINT_STATES)
        self._imu = self.outlet(topics.IMU)
        self._foot_forces = self.outlet(topics.FOOT_FORCES)
        self._commands = self.inbox(topics.JOINT_COMMANDS)
        self.sleep_on(self._commands)
        self._statuses, self.status = self.inbox(topics.CONTROL_STATUS), ControlReport()
        self._cmd_vel: Any = None
        self._sensed = 0  # stamp of the newest sample, published or not
        self._throttle = Throttle()
        self._sent: dict[int, float] = {}
        self._superseded = 0  # samples that got no answer of their own, since a newer was there
        self._commanded_at = -SILENCE
        self.confined = is_confined(get_rmw_implementation_identifier(), os.environ)
        self._supervisor = Supervisor(self, monotonic, one_clock=self.confined)
        self._controller: dict[str, Any] = {}
        for service in (f"plan_{name}" for name in JUMPS):
            self._controller[service] = self.create_client(Trigger, f"{PLANNER}/{service}")
        for service in (*topics.SERVICES, *SKILLS):
            serve_dated(self, service, partial(self._supervisor.request, service))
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

    def publish_sensors(self, sensors: Sensors, received: float | None = None) -> None:
        """Send one sample to the estimator. It misses a deadline if the last is unanswered.

        The latency counts from `received`, by `time.monotonic()`, or else from now.
        """
        stamp, last = to_stamp(sensors.time), self._sensed
        self._sensed = stamp
        if self.guard.driving:
            if not self.samples:
                self.timing = Timing()  # forget the start-up
            self.samples += 1
            self.missed_deadlines += self.answered != last
            if self.real_time and self._throttle.leaves_out(late=self.answered != self.stamp):
                return
        self.stamp = stamp
        self._sent[stamp] = received or monotonic()
        if len(self._sent) > _REMEMBERED_SAMPLES:
            del self._sent[next(iter(self._sent))]
        if sensors.foot_force is not None:
            self._foot_forces.publish(self.codec.encode_foot_forces(stamp, sensors))
        self._imu.publish(self.codec.encode_imu(stamp, sensors))
        self._joint_states.publish(
            self.codec.encode_joint_states(stamp, sensors)
        )  # wakes the estimator

    def receive(self) -> None:
        taken = self.read(self._commands, self.codec.decode_joint_commands)
        if taken is None:
            return
        self.answered, command = taken
        self._commanded_at = monotonic()
        command.tilt, command.effort = self.status.tilt, self.status.effort
        self.guard.submit(command, self.now())
        self.on_command(command)
        self._supervisor.controller_drives = any(command.kp.tolist() + command.torque.tolist())
        if self.answered in self._sent:
            while (oldest := next(iter(self._sent))) != self.answered:
                del self._sent[oldest]
                self._superseded += self.guard.driving
            self.timing.add(self._commanded_at - self._sent.pop(self.answered))

    def drive(self, vx: float, vy: float, yaw_rate: float) -> None:
        """Publish on `cmd_vel`, for a remote or a keyboard."""
        message = twist_message(
            Command(vx, vy, yaw_rate), self.config.ros.cmd_vel_stamped, self.frames.base
        )
        if self._cmd_vel is None:
            self._cmd_vel = self.create_publisher(type(message), topics.CMD_VEL, 1)
        self._cmd_vel.publish(message)

    # Services

    def request(self, service: str, made: float | None = None) -> Future[str]:
        """Do what one of `topics.SERVICES` or `SKILLS` asks. The result is the refusal, or empty.

        `made` is the `time.monotonic()` at which it was asked, if that was not just now.
        """
        self._supervisor.poll()
        return self._supervisor.request(service, monotonic() if made is None else made)

    def tell_controller(self, service: str) -> Future[str]:
        """Pass a request on, for the supervisor."""
        if service in ("stand", "recover") and self.siblings.strangers:
            return finished(f"{min(self.siblings.strangers)} was started with another robot.model")
        refusal: Future[str] = Future()
        client, silent = self._controller[service], NO_ANSWER
        if service.startswith("plan_"):
            silent = f"{PLANNER} does not answer" + _STILL_SEARCHING * client.service_is_ready()

        def done(response: Any) -> None:
            refusal.set_result(silent if response is None else response.message)

        self.calls.call(client, Trigger.Request(), done)
        return refusal

    # The node's own hooks

    def chores(self) -> None:
        self.status = self.read(self._statuses, STATUS_CODEC.decode) or self.status
        self.calls.poll()
        self._supervisor.poll()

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
            "left_out": self._throttle.left_out,
        }
