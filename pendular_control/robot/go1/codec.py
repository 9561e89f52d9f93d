"""Commands to datagrams, and datagrams to states."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pendular_control.core.errors import InputError
from pendular_control.core.types import Array, JointCommand, Sensors
from pendular_control.robot.go1 import wire
from pendular_control.robot.go1.remote import Remote

_FIELDS = ("position", "velocity", "torque", "kp", "kd")
_STEPS = np.array([[1], [1], [wire.TORQUE_STEPS], [wire.KP_STEPS], [wire.KD_STEPS]], np.float32)
_LOW = np.array([[-wire.NO_POSITION], [-wire.NO_VELOCITY], [-32768], [0], [0]]) / _STEPS
_HIGH = np.array([[wire.NO_POSITION], [wire.NO_VELOCITY], [32767], [65535], [65535]]) / _STEPS
_LIVE_CELL = 1.0  # V; which of the ten slots hold the six cells is not documented


def _blank_command() -> bytes:
    datagram = bytearray(wire.COMMAND.itemsize)
    spare = np.frombuffer(datagram, wire.COMMAND)[0]["spare"]
    spare["mode"] = wire.SERVO
    spare["position"], spare["velocity"] = wire.NO_POSITION, wire.NO_VELOCITY
    return bytes(datagram)


_BLANK_COMMAND = _blank_command()


def encode_command(command: JointCommand, mode: int = wire.SERVO) -> bytes:
    """The datagram that the vendor's library would send.

    That library wraps a value that does not fit, so that +130 N m leaves as −126. Here such a
    value raises InputError; the guard's clamps keep well inside.
    """
    rows = np.array([getattr(command, name) for name in _FIELDS])
    fits = (rows >= _LOW) & (rows <= _HIGH)
    if not fits.all():
        row, joint = np.argwhere(~fits)[0]
        raise InputError(f"{_FIELDS[row]}[{joint}] = {rows[row, joint]} does not fit on the wire")
    datagram = bytearray(_BLANK_COMMAND)
    motors = np.frombuffer(datagram, wire.COMMAND)[0]["motors"]
    motors["mode"] = mode
    for name, row in zip(_FIELDS, rows.astype(np.float32) * _STEPS, strict=True):
        motors[name] = row  # the cast to an integer field truncates towards zero
    return wire.seal(datagram, wire.COMMAND)


def decode_command(datagram: bytes) -> tuple[JointCommand, NDArray[np.uint8]]:
    """What the motor board reads: the command, and each motor's mode."""
    motors = wire.unseal(datagram, wire.COMMAND)["motors"]
    rows = np.array([motors[name] for name in _FIELDS], dtype=np.float64) / _STEPS
    return JointCommand(**dict(zip(_FIELDS, rows, strict=True))), motors["mode"]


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
