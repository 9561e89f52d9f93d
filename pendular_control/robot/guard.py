"""The last stage before the motors, the same for the simulator and the robot."""

from __future__ import annotations

import numpy as np

from pendular_control.core.config import Config
from pendular_control.core.errors import InputError
from pendular_control.core.records import Records, numbers_of
from pendular_control.core.types import JointCommand, Sensors
from pendular_control.model.fitting import fitted
from pendular_control.model.motors import FIELDS, MotorCommand, as_record, from_record
from pendular_control.model.profiles import model_of
from pendular_control.model.robot_model import RobotModel
from pendular_control.robot.guard_kernels import DRIVING, PASSIVE, Joints, clamp, moderate
from pendular_control.robot.guard_limits import Limits, defect_of

MAX_KP = 200.0  # N m/rad; the stiffest published Go1 controllers use 80
MAX_KD = 10.0  # N m s/rad; they use 7
_DRIVES = np.repeat([name not in ("position", "kd") for name in FIELDS], 12)  # unless it is zero
_UNMEASURED = np.full(12, np.nan)


class Guard:
    """Passes the controller's commands on, clamped, and latches into damping when in doubt.

    The watchdog and the limits apply only while the motors are driven: a robot that rests in
    damping may be carried about, and its controller restarted, without a fault. `now` is any
    steady clock in seconds.
    """

    def __init__(self, config: Config | None = None, model: RobotModel | None = None) -> None:
        config = config or Config()
        self.fault = ""  # the first reason to stop, until `clear`
        self.fallen = False  # the only reason to stop was a fall, which `recover` may end
        self.trips = 0  # counts every reason to stop, those that find it latched too
        self.armed = True  # while false, commands are ignored
        self._robot = model_of(config, model)
        self._limits = Limits(self._robot)
        self._command: Records[MotorCommand] | None = None  # None while damping
        self._command_stamp = 0.0
        self._commanded_at = 0.0
        self._sample: Sensors | None = None  # the newest sound one
        self._joints = Joints.new()
        self._measured = numbers_of(self._joints)[:36]
        self._sent = MotorCommand.new()
        self._sampled_at = 0.0
        self._defect = ""  # of the newest sample
        self._driven_for = 0.0
        self.configure(config)

    def configure(self, config: Config) -> None:
        """Apply new settings. A latched fault stays."""
        config = fitted(config, self._robot)
        self.settings, self._damping = config.guard, config.control.damping
        self._limits.configure(config.guard)
        robot, zero = self._robot, np.zeros(12)
        torque = config.guard.torque_fraction * robot.torque_limit
        # At the full rating, the motors' own saturation is the cap.
        self._cap = self._owners_cap = torque if config.guard.torque_fraction < 1 else zero + np.inf
        kp, kd = zero + MAX_KP * robot.scale.of("N m"), zero + MAX_KD * robot.scale.of("N m s")
        self._low = np.r_[robot.command_lower, -robot.speed_limit, zero, zero, -torque]
        self._high = np.r_[robot.command_upper, robot.speed_limit, kp, kd, torque]
        clamp(np.zeros(60), self._low, self._high, _DRIVES)  # compile now, not while it moves
        moderate(MotorCommand.new(), MotorCommand.new(), Joints.new(), 1.0, 1.0, self._cap)

    @property
    def driving(self) -> bool:
        """Whether the motors get anything but damping."""
        return self._command is not None

    def trip(self, reason: str) -> None:
        """Latch into damping. The first reason is the one kept."""
        self.fault = self.fault or reason or "stopped"
        self.trips, self.fallen = self.trips + 1, False
        self._release_motors()

    def clear(self) -> None:
        """Release the latch. Damping goes on until the next command."""
        self.fault, self.fallen = "", False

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
            record = as_record(command)
        except InputError as error:
            self.trip(str(error))
            return
        result = clamp(numbers_of(record), self._low, self._high, _DRIVES)
        if result == DRIVING:
            self._command, self._command_stamp, self._commanded_at = record, command.time, now
            self._limits.declared_tilt, self._cap = max(0.0, command.tilt), self._owners_cap
            if command.effort > 0:
                self._cap = np.minimum(self._cap, command.effort * self._robot.torque_limit)
        elif result == PASSIVE:
            self._release_motors()
        else:
            field, joint = divmod(result, 12)
            self.trip(f"non-finite command: {FIELDS[field]} of {self._robot.joint_names[joint]}")

    def output(self, sensors: Sensors | None, now: float) -> JointCommand:
        """What the motors get now, given the newest sample, or None if there has been none."""
        elapsed = self._take(sensors, now)
        if not self.armed:
            self._release_motors()
        sample = self._sample
        if self._command is not None and sample is not None:
            self._driven_for += elapsed
            ramp = self.settings.ramp_time
            share = self._driven_for / ramp if self._driven_for < ramp else 1.0
            moderate(self._command, self._sent, self._joints, share, self._damping, self._cap)
            silence = self._silence(now)
            reason = silence or self._limits.enforce(sample, self._sent, self._joints, elapsed)
            if not reason:
                return from_record(self._command_stamp, self._sent)
            self.trip(reason)
            self.fallen = not silence and self._limits.tipped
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
        np.concatenate((sensors.joint_position, sensors.joint_velocity, torque), out=self._measured)
        return 0.0 if previous is None else max(sensors.time - previous.time, 0.0)

    def _silence(self, now: float) -> str:
        timeout = self.settings.timeout
        # Without samples the controller falls silent too, a moment later: name the cause.
        no_sample, no_command = now - self._sampled_at, now - self._commanded_at
        if no_sample <= timeout and no_command <= timeout:
            return ""
        if no_sample < 0.75 * timeout:
            return f"the controller is silent: no command for {1e3 * no_command:.0f} ms"
        if self._defect:
            return f"corrupt state for {1e3 * no_sample:.0f} ms: {self._defect}"
        return f"stale state: no new sample for {1e3 * no_sample:.0f} ms"
