"""The emulator's robot: the simulator, as the motor board would present it."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pendular_control.core.config import Config
from pendular_control.core.constants import GRAVITY
from pendular_control.core.types import Array, JointCommand
from pendular_control.numerics.compiled import kernel
from pendular_control.numerics.rotations import matrix_from_xyzw, roll_pitch_yaw
from pendular_control.robot.go1 import wire
from pendular_control.robot.go1.codec import decode_command, encode_command
from pendular_control.robot.go1.limits import require_go1
from pendular_control.robot.go1.remote import Remote
from pendular_control.robot.sim.simulator import Simulator
from pendular_control.robot.simulation import CONTROL_PERIOD

# What a real Go1 does here is not documented. These are assumptions.
BRAKE_KD = 2.0  # N m s/rad in the firmware's own damping mode
SILENCE = 0.1  # s without a command, after which `damp_on_silence` acts
SHUTDOWN_TEMPERATURE = 85.0  # °C at which a motor reports that it has overheated
_CELL_SLOTS = [0, 1, 2, 7, 8, 9]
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
def _write_joints(datagram: wire.Datagram, position: Array, velocity: Array, torque: Array) -> None:
    for j in range(12):
        motor = datagram[0]["motors"][j]
        motor["position"], motor["velocity"] = position[j], velocity[j]
        motor["torque"] = int(torque[j] * wire.TORQUE_STEPS)


@kernel
def _write_imu(
    datagram: wire.Datagram, xyzw: Array, gyroscope: Array, accelerometer: Array
) -> None:
    fields, angles = datagram[0], roll_pitch_yaw(matrix_from_xyzw(xyzw))
    fields["orientation_wxyz"][0] = xyzw[3]
    for i in range(3):
        fields["orientation_wxyz"][i + 1], fields["roll_pitch_yaw"][i] = xyzw[i], angles[i]
        fields["gyroscope"][i], fields["accelerometer"][i] = gyroscope[i], accelerometer[i]


class Board:
    """Takes command datagrams, and gives one state datagram per step. It starts lying, limp."""

    def __init__(self, config: Config, condition: Condition | None = None) -> None:
        require_go1(config)
        self.condition = condition or Condition()
        self.simulator = Simulator(config.updated({"sim.start_lying": True}))
        self.remote = Remote()
        self.command = JointCommand()  # as the motors understand it
        self.driven = False  # whether that is more than braking
        self._commanded_at = 0.0
        self._health: tuple[int, int] | None = None
        rng = np.random.default_rng(config.sim.seed)
        self._foot_zero = rng.uniform(*_FOOT_ZERO, 4)
        self._foot_scale = rng.uniform(*_FOOT_SCALE, 4)
        self._datagram = bytearray(wire.SENT_STATE_SIZE)
        self._cell = np.frombuffer(self._datagram, wire.STATE, count=1)
        self._fields = fields = self._cell[0]
        fields["product"], fields["edition"] = wire.GO1, wire.EDU
        fields["battery_status"], fields["current"], fields["battery_temperature"] = 1, -2500, 30
        if self.condition.hung:
            self.simulator.data.qpos[2] = _HARNESS_HEIGHT
            self._hook = self.simulator.data.qpos[:3].copy()
        decode_command(encode_command(self.command))  # compile now, not when a bridge is waiting
        _write_joints(self._cell, *np.zeros((3, 12)))
        _write_imu(self._cell, np.eye(4)[3], *np.zeros((2, 3)))

    def accept(self, datagram: bytes) -> bool:
        """Obey a command datagram, unless it is damaged."""
        try:
            command, modes = decode_command(datagram)
        except wire.DatagramError:
            return False
        targets = command.position.tolist() + command.velocity.tolist()
        if not math.isfinite(sum(targets)):
            return False
        if max(targets) >= wire.NO_VELOCITY or set(modes.tolist()) != {wire.SERVO}:
            _interpret(command, braking=modes != wire.SERVO)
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
        cell, fields, sensors = self._cell, self._fields, self.simulator.sense()
        condition, elapsed = self.condition, self.simulator.elapsed
        xyzw, torque = sensors.orientation_xyzw, sensors.joint_torque
        assert xyzw is not None and torque is not None
        _write_joints(cell, sensors.joint_position, sensors.joint_velocity, torque)
        _write_imu(cell, xyzw, sensors.angular_velocity, sensors.linear_acceleration)
        self._report_health(
            temperature=int(min(condition.temperature + condition.heating * elapsed, 127)),
            charge=int(max(condition.charge - condition.drain * elapsed, 0)),
        )
        if sensors.foot_force is not None:
            counts = self._foot_zero + self._foot_scale * sensors.foot_force
            fields["foot_counts"] = np.minimum(counts, 32767)
        ticks = round(elapsed / CONTROL_PERIOD) * round(CONTROL_PERIOD / wire.TICK)
        fields["tick"] = (condition.first_tick + ticks) % 2**32
        fields["buttons"] = self.remote.buttons
        fields["axes"] = self.remote.left_x, self.remote.right_x, 0, 0, self.remote.left_y
        return wire.seal(self._datagram, wire.STATE)

    def _report_health(self, temperature: int, charge: int) -> None:
        if self._health == (temperature, charge):
            return
        self._health, fields, motors = (temperature, charge), self._fields, self._fields["motors"]
        motors["temperature"] = temperature
        motors["mode"] = wire.OVERHEATED if temperature >= SHUTDOWN_TEMPERATURE else wire.SERVO
        volts = _EMPTY_CELL + (_FULL_CELL - _EMPTY_CELL) * charge / 100
        fields["charge"], fields["cells"][_CELL_SLOTS] = charge, int(volts / wire.CELL_STEP)

    def _pull_harness(self) -> None:
        data = self.simulator.data
        lean = 2 * data.qpos[4:7] * np.sign(data.qpos[3]) * (1, 1, 0)  # free to turn on its rope
        offset = np.concatenate((data.qpos[:3] - self._hook, lean))
        data.qfrc_applied[:6] = -_HARNESS_STIFFNESS * offset - _HARNESS_DAMPING * data.qvel[:6]
        data.qfrc_applied[2] += self.simulator.mass * GRAVITY


def _interpret(command: JointCommand, braking: NDArray[np.bool_]) -> None:
    """Turn the "no target" values and the brake mode into plain gains, in place."""
    no_position, no_velocity = command.position > 1e9, command.velocity == wire.NO_VELOCITY
    command.kp[no_position] = command.position[no_position] = 0
    command.kd[no_velocity] = command.velocity[no_velocity] = 0
    command.kp[braking] = command.velocity[braking] = command.torque[braking] = 0
    command.kd[braking] = BRAKE_KD
