"""Commands to datagrams, and datagrams to states."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pendular_control.core.errors import InputError
from pendular_control.core.records import numbers_of
from pendular_control.core.types import Array, JointCommand, Sensors
from pendular_control.model.motors import FIELDS, as_record, from_values
from pendular_control.numerics.compiled import kernel
from pendular_control.robot.go1 import wire
from pendular_control.robot.go1.remote import Remote

# For each of a command's `FIELDS`: the wire's steps per SI unit, and the range that it can hold.
_STEPS = np.array([1.0, 1.0, wire.KP_STEPS, wire.KD_STEPS, wire.TORQUE_STEPS])
_LOW = np.array([-wire.NO_POSITION, -wire.NO_VELOCITY, 0, 0, -32768]) / _STEPS
_HIGH = np.array([wire.NO_POSITION, wire.NO_VELOCITY, 65535, 65535, 32767]) / _STEPS
_LIVE_CELL = 1.0  # V; which of the ten slots hold the six cells is not documented


def _blank_command() -> bytes:
    datagram = bytearray(wire.COMMAND.itemsize)
    spare = np.frombuffer(datagram, wire.COMMAND)[0]["spare"]
    spare["mode"] = wire.SERVO
    spare["position"], spare["velocity"] = wire.NO_POSITION, wire.NO_VELOCITY
    return bytes(datagram)


_BLANK_COMMAND = _blank_command()


@kernel
def _write_motors(numbers: Array, mode: int, datagram: wire.Datagram) -> int:
    """Returns the index of the first number that does not fit, or −1."""
    for i, number in enumerate(numbers):
        if not _LOW[i // 12] <= number <= _HIGH[i // 12]:
            return i
    for j in range(12):
        motor = datagram[0]["motors"][j]
        motor["mode"], motor["position"], motor["velocity"] = mode, numbers[j], numbers[12 + j]
        # The vendor rounds to single precision, and then truncates towards zero.
        motor["kp"] = int(np.float32(numbers[24 + j]) * wire.KP_STEPS)
        motor["kd"] = int(np.float32(numbers[36 + j]) * wire.KD_STEPS)
        motor["torque"] = int(np.float32(numbers[48 + j]) * wire.TORQUE_STEPS)
    return -1


@kernel
def _read_motors(datagram: wire.Datagram, numbers: Array, modes: NDArray[np.uint8]) -> None:
    for j in range(12):
        motor = datagram[0]["motors"][j]
        modes[j], numbers[j], numbers[12 + j] = motor["mode"], motor["position"], motor["velocity"]
        numbers[24 + j] = motor["kp"] / wire.KP_STEPS
        numbers[36 + j] = motor["kd"] / wire.KD_STEPS
        numbers[48 + j] = motor["torque"] / wire.TORQUE_STEPS


def encode_command(command: JointCommand, mode: int = wire.SERVO) -> bytes:
    """The datagram that the vendor's library would send.

    That library wraps a value that does not fit, so that +130 N m leaves as −126. Here such a
    value raises InputError; the guard's clamps keep well inside.
    """
    numbers, datagram = numbers_of(as_record(command)), bytearray(_BLANK_COMMAND)
    misfit = _write_motors(numbers, mode, np.frombuffer(datagram, wire.COMMAND))
    if misfit >= 0:
        field, joint = divmod(misfit, 12)
        raise InputError(f"{FIELDS[field]}[{joint}] = {numbers[misfit]} does not fit on the wire")
    return wire.seal(datagram, wire.COMMAND)


def decode_command(datagram: bytes) -> tuple[JointCommand, NDArray[np.uint8]]:
    """What the motor board reads: the command, and each motor's mode."""
    numbers, modes = np.empty(60), np.empty(12, np.uint8)
    _read_motors(wire.unseal_cell(datagram, wire.COMMAND), numbers, modes)
    return from_values(0.0, numbers), modes


@dataclass(frozen=True, slots=True)
class Battery:
    """The battery's report."""

    status: int  # 1 discharging, 2 charging, 5 charge fault
    charge: int  # %
    current: float  # A, with the robot's own sign
    temperature: int  # °C, the highest of four
    cell_voltages: tuple[float, ...]

    @property
    def voltage(self) -> float:
        """Of the whole pack."""
        return sum(self.cell_voltages)


@dataclass(frozen=True, slots=True)
class Go1State:
    """One sound state datagram. Its parts are converted when asked for."""

    fields: np.void  # as `wire.STATE` names them

    @property
    def tick(self) -> int:
        """The robot's clock, in milliseconds modulo 2³²."""
        return int(self.fields["tick"])

    @property
    def foot_counts(self) -> Array:
        """Raw readings of the foot sensors."""
        return np.array(self.fields["foot_counts"], dtype=np.float64)

    @property
    def motor_temperature(self) -> NDArray[np.int8]:
        """°C per joint."""
        return self.fields["motors"]["temperature"]

    @property
    def motor_mode(self) -> NDArray[np.uint8]:
        """The mode that each motor reports."""
        return self.fields["motors"]["mode"]

    @property
    def remote(self) -> Remote:
        """The wireless remote."""
        left_x, right_x, _, _, left_y = self.fields["axes"].tolist()
        return Remote(int(self.fields["buttons"]), left_x, left_y, right_x)

    @property
    def battery(self) -> Battery:
        """The battery."""
        fields = self.fields
        cells = [wire.CELL_STEP * raw for raw in fields["cells"].tolist()]
        return Battery(
            status=int(fields["battery_status"]),
            charge=int(fields["charge"]),
            current=int(fields["current"]) / 1000,
            temperature=max(fields["battery_temperature"].tolist()),
            cell_voltages=tuple(volts for volts in cells if volts > _LIVE_CELL),
        )

    def sensors(self, time: float) -> Sensors:
        """The sample, without foot forces: those need a calibration."""
        fields, motors = self.fields, self.fields["motors"]
        w, x, y, z = fields["orientation_wxyz"].tolist()
        return Sensors(
            time=time,
            joint_position=motors["position"],
            joint_velocity=motors["velocity"],
            joint_torque=motors["torque"] / wire.TORQUE_STEPS,
            orientation_xyzw=np.array((x, y, z, w)),
            angular_velocity=fields["gyroscope"],
            linear_acceleration=fields["accelerometer"],
        )


def decode_state(datagram: bytes) -> Go1State:
    """Raises `wire.DatagramError` unless size, head and CRC are right."""
    return Go1State(wire.unseal(datagram, wire.STATE))
