"""The last stage before the motors, the same for the simulator and the robot."""

from __future__ import annotations

import numpy as np

from pendular_control.core.config import Config
from pendular_control.core.constants import JOINT_NAMES
from pendular_control.core.types import Array, JointCommand, Sensors
from pendular_control.model.description import go1_description
from pendular_control.robot.guard_kernels import DRIVING, PASSIVE, clamp, moderate
from pendular_control.robot.guard_limits import Limits, defect_of

MAX_KP = 200.0  # N m/rad; the stiffest published Go1 controllers use 80
MAX_KD = 10.0  # N m s/rad; they use 7
_FIELDS = ("position", "velocity", "kp", "kd", "torque")
_UNMEASURED = np.full(12, np.nan)


class Guard:
    """Passes the controller's commands on, clamped, and latches into damping when in doubt.

    The watchdog and the limits apply only while the motors are driven: a robot that rests in
    damping may be carried about, and its controller restarted, without a fault. `now` is any
    steady clock in seconds.
    """

    def __init__(self, config: Config | None = None) -> None:
        self.fault = ""  # the first reason to stop, until `clear`
        self.trips = 0  # counts every reason to stop, those that find it latched too
        self.armed = True  # while false, commands are ignored
        self._robot = go1_description()
        self._limits = Limits(self._robot)
        self._command: Array | None = None  # rows as in _FIELDS; None while damping
        self._command_stamp = 0.0
        self._commanded_at = 0.0
        self._sample: Sensors | None = None  # the newest sound one
        self._joints = np.zeros((3, 12))  # its position, velocity and torque
        self._effort = np.zeros(12)
        self._sampled_at = 0.0
        self._defect = ""  # of the newest sample
        self._driven_for = 0.0
        self.configure(config or Config())

    def configure(self, config: Config) -> None:
        """Apply new settings. A latched fault stays."""
        self._settings, self._damping = config.guard, config.control.damping
        self._limits.configure(config.guard)
        robot, zero = self._robot, np.zeros(12)
        torque = config.guard.torque_fraction * robot.torque_limit
        # At the full rating, the motors' own saturation is the cap.
        self._cap = torque if config.guard.torque_fraction < 1 else zero + np.inf
        self._low = np.array([robot.command_lower, -robot.speed_limit, zero, zero, -torque])
        self._high = np.array(
            [robot.command_upper, robot.speed_limit, zero + MAX_KP, zero + MAX_KD, torque]
        )
        rows = np.zeros((5, 12))  # compile now, not while the robot moves
        clamp(rows, self._low, self._high)
        moderate(rows, self._joints, 1.0, self._damping, self._cap, self._effort)

    @property
    def driving(self) -> bool:
        """Whether the motors get anything but damping."""
        return self._command is not None

    def trip(self, reason: str) -> None:
        """Latch into damping. The first reason is the one kept."""
        self.fault = self.fault or reason or "stopped"
        self.trips += 1
        self._release_motors()

    def clear(self) -> None:
        """Release the latch. Damping goes on until the next command."""
        self.fault = ""

    def note_corrupt(self, defect: str) -> None:
        """Say that a sample came but was unreadable, so that a timeout names the real cause."""
        self._defect = defect

    def submit(self, command: JointCommand, now: float) -> None:
        """Take the controller's newest command."""
        if self.fault:
            return
        if not self.armed:
            self._release_motors()
            return
        try:
            rows = np.array([getattr(command, name) for name in _FIELDS], dtype=np.float64)
        except (TypeError, ValueError):
            rows = np.empty(0)
        if rows.shape != self._low.shape:
            self.trip("the command does not hold 12 numbers in every field")
            return
        result = clamp(rows, self._low, self._high)
        if result == DRIVING:
            self._command, self._command_stamp, self._commanded_at = rows, command.time, now
        elif result == PASSIVE:
            self._release_motors()
        else:
            self.trip(f"non-finite command: {_FIELDS[result // 12]} of {JOINT_NAMES[result % 12]}")

    def output(self, sensors: Sensors | None, now: float) -> JointCommand:
        """What the motors get now, given the newest sample, or None if there has been none."""
        elapsed = self._take(sensors, now)
        if not self.armed:
            self._release_motors()
        sample = self._sample
        if self._command is not None and sample is not None:
            self._driven_for += elapsed
            rows, ramp = self._command.copy(), self._settings.ramp_time
            share = self._driven_for / ramp if self._driven_for < ramp else 1.0
            moderate(rows, self._joints, share, self._damping, self._cap, self._effort)
            reason = self._silence(now) or self._limits.exceeded(
                sample, self._joints, self._effort, elapsed
            )
            if not reason:
                return JointCommand(self._command_stamp, *rows)
            self.trip(reason)
        return JointCommand.damping(sample.time if sample else 0.0, self._damping, self._robot.home)

    def _release_motors(self) -> None:
        self._command = None
        self._driven_for = 0.0
        self._limits.reset()

    def _take(self, sensors: Sensors | None, now: float) -> float:
        """Keep a sample that is new and sound, and return the sensor time that it adds."""
        previous = self._sample
        if sensors is None or (previous is not None and sensors.time == previous.time):
            return 0.0
        self._defect = defect_of(sensors)
        if self._defect:
            return 0.0
        self._sample, self._sampled_at = sensors, now
        torque = _UNMEASURED if sensors.joint_torque is None else sensors.joint_torque
        self._joints = np.array((sensors.joint_position, sensors.joint_velocity, torque), float)
        return 0.0 if previous is None else max(sensors.time - previous.time, 0.0)

    def _silence(self, now: float) -> str:
        timeout = self._settings.timeout
        # Without samples the controller falls silent too, a moment later: name the cause.
        no_sample, no_command = now - self._sampled_at, now - self._commanded_at
        if no_sample <= timeout and no_command <= timeout:
            return ""
        if no_sample < 0.75 * timeout:
            return f"the controller is silent: no command for {1e3 * no_command:.0f} ms"
        if self._defect:
            return f"corrupt state for {1e3 * no_sample:.0f} ms: {self._defect}"
        return f"stale state: no new sample for {1e3 * no_sample:.0f} ms"
