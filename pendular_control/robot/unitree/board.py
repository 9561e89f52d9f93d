"""The emulator's robot: the simulator, as the motor board would present it."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pendular_control.core.config import Config
from pendular_control.core.constants import GRAVITY
from pendular_control.core.types import Array, JointCommand
from pendular_control.numerics.compiled import kernel
from pendular_control.numerics.rotations import matrix_from_xyzw, roll_pitch_yaw
from pendular_control.robot.limits import with_model
from pendular_control.robot.sim.simulator import Simulator
from pendular_control.robot.simulation import CONTROL_PERIOD
from pendular_control.robot.unitree.remote import Remote
from pendular_control.robot.unitree.wire import NO_VELOCITY, TICK, DatagramError

# What a real robot does here is not documented. These are assumptions.
BRAKE_KD = 2.0  # N m s/rad in the firmware's own damping mode
SILENCE = 0.1  # s without a command, after which `damp_on_silence` acts
_EMPTY_CELL, _FULL_CELL = 3.3, 4.2  # V
_FOOT_ZERO = (20, 160)  # counts
_FOOT_SCALE = (5.0, 10.0)  # counts per newton

_HARNESS_HEIGHT = 0.7  # m
_HARNESS_STIFFNESS = np.array([2000.0, 2000.0, 2000.0, 30.0, 30.0, 30.0])  # N/m and N m/rad
_HARNESS_DAMPING = _HARNESS_STIFFNESS / 15


@dataclass(frozen=True)
class Condition:
    """The state that the emulated robot is in."""

    temperature: float = 40.0  # °C of the motors at the start
    heating: float = 0.0  # °C/s
    charge: float = 90.0  # % at the start
    drain: float = 0.0  # %/s
    damp_on_silence: bool = False  # otherwise the last command is held for ever
    hung: bool = False  # by the trunk, with the feet off the ground
    first_tick: int = 0


@kernel
def _write_attitude(xyzw: Array, wxyz_and_angles: Array) -> None:
    angles = roll_pitch_yaw(matrix_from_xyzw(xyzw))
    wxyz_and_angles[0] = xyzw[3]
    for i in range(3):
        wxyz_and_angles[1 + i], wxyz_and_angles[4 + i] = xyzw[i], angles[i]


class Board(ABC):
    """Takes command datagrams, and gives one state datagram per step. It starts lying, limp.

    A robot adds its codec.
    """

    robot: str  # its name in `robot.model`
    layout: np.dtype[np.void]  # of its state
    size: int  # bytes of that
    torque_steps = 1  # per N m

    def __init__(self, config: Config, condition: Condition | None = None) -> None:
        self.condition = condition or Condition()
        settings = with_model(self.robot, config.chosen()) | {"sim.start_lying": True}
        self.simulator = Simulator(config.updated(settings))
        self.remote = Remote()
        self.command = JointCommand()  # as the motors understand it
        self.driven = False  # whether that is more than braking
        self.refused, self.refusal = 0, ""  # how many commands were, and why the last
        self._commanded_at = 0.0
        self._health: tuple[int, int] | None = None
        rng = np.random.default_rng(config.sim.seed)
        self._foot_zero = rng.uniform(*_FOOT_ZERO, 4)
        self._foot_scale = rng.uniform(*_FOOT_SCALE, 4)
        self._datagram = bytearray(self.size)
        self._fields = fields = np.frombuffer(self._datagram, self.layout, count=1)[0]
        self._joints = [fields["motors"][name] for name in ("position", "velocity", "torque")]
        self._attitude = np.empty(7)
        fields["current"], fields["battery_temperature"] = -2500, 30
        if self.condition.hung:
            self.simulator.data.qpos[2] = _HARNESS_HEIGHT
            self._hook = self.simulator.data.qpos[:3].copy()
        _write_attitude(np.eye(4)[3], self._attitude)  # compile now, not when a bridge is waiting

    @abstractmethod
    def _read(self, datagram: bytes) -> tuple[JointCommand, NDArray[np.bool_]]:
        """The command, and which motors are to brake. Raises `DatagramError` to refuse it."""

    @abstractmethod
    def _report_health(self, temperature: int, cell_voltage: float) -> None:
        """Write the cells, and whatever else follows from the motors' temperature."""

    @abstractmethod
    def _seal(self) -> bytes:
        """The state's datagram."""

    def accept(self, datagram: bytes) -> bool:
        """Obey a command datagram, unless it is damaged."""
        try:
            command, braking = self._read(datagram)
            targets = command.position.tolist() + command.velocity.tolist()
            efforts = command.kp.tolist() + command.torque.tolist()
            if not math.isfinite(sum(targets + efforts + command.kd.tolist())):
                raise DatagramError("a value is not finite")
        except DatagramError as error:
            self.refused, self.refusal = self.refused + 1, str(error)
            return False
        if max(targets) >= NO_VELOCITY or True in braking.tolist():
            _interpret(command, braking)
        self.command, self._commanded_at = command, self.simulator.elapsed
        self.driven = any(command.kp.tolist() + command.torque.tolist() + command.velocity.tolist())
        return True

    def step(self) -> bytes | None:
        """Run one control period. Returns the state, unless `sim.dropout` takes it."""
        simulator = self.simulator
        if self.condition.damp_on_silence and simulator.elapsed - self._commanded_at > SILENCE:
            self.command, self.driven = JointCommand(kd=np.full(12, BRAKE_KD)), False
        if self.condition.hung:
            self._pull_harness()
        simulator.step(self.command)
        return None if simulator.sample_lost() else self.state()

    def state(self) -> bytes:
        """The datagram for this moment."""
        fields, sensors = self._fields, self.simulator.sense()
        condition, elapsed = self.condition, self.simulator.elapsed
        assert sensors.orientation_xyzw is not None and sensors.joint_torque is not None
        position, velocity, torque = self._joints
        position[:], velocity[:] = sensors.joint_position, sensors.joint_velocity
        torque[:] = sensors.joint_torque * self.torque_steps
        _write_attitude(sensors.orientation_xyzw, attitude := self._attitude)
        fields["orientation_wxyz"], fields["roll_pitch_yaw"] = attitude[:4], attitude[4:]
        fields["gyroscope"] = sensors.angular_velocity
        fields["accelerometer"] = sensors.linear_acceleration
        temperature = int(min(condition.temperature + condition.heating * elapsed, 127))
        charge = int(max(condition.charge - condition.drain * elapsed, 0))
        if self._health != (temperature, charge):
            self._health = temperature, charge
            fields["motors"]["temperature"], fields["charge"] = temperature, charge
            self._report_health(
                temperature, _EMPTY_CELL + (_FULL_CELL - _EMPTY_CELL) * charge / 100
            )
        if sensors.foot_force is not None:
            counts = self._foot_zero + self._foot_scale * sensors.foot_force
            fields["foot_counts"] = np.minimum(counts, 32767)
        ticks = round(elapsed / CONTROL_PERIOD) * round(CONTROL_PERIOD / TICK)
        fields["tick"] = (condition.first_tick + ticks) % 2**32
        fields["buttons"] = self.remote.buttons
        fields["axes"] = self.remote.left_x, self.remote.right_x, 0, 0, self.remote.left_y
        return self._seal()

    def _pull_harness(self) -> None:
        data = self.simulator.data
        lean = 2 * data.qpos[4:7] * np.sign(data.qpos[3]) * (1, 1, 0)  # free to turn on its rope
        offset = np.concatenate((data.qpos[:3] - self._hook, lean))
        data.qfrc_applied[:6] = -_HARNESS_STIFFNESS * offset - _HARNESS_DAMPING * data.qvel[:6]
        data.qfrc_applied[2] += self.simulator.mass * GRAVITY


def _interpret(command: JointCommand, braking: NDArray[np.bool_]) -> None:
    """Turn the "no target" values and the brake mode into plain gains, in place."""
    no_position, no_velocity = command.position > 1e9, command.velocity == NO_VELOCITY
    command.kp[no_position] = command.position[no_position] = 0
    command.kd[no_velocity] = command.velocity[no_velocity] = 0
    command.kp[braking] = command.velocity[braking] = command.torque[braking] = 0
    command.kd[braking] = BRAKE_KD
