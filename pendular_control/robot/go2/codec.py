"""Commands to the bodies of DDS messages, and bodies to states."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from pendular_control.core.errors import InputError
from pendular_control.core.types import JointCommand
from pendular_control.robot.go2 import wire
from pendular_control.robot.health import Battery
from pendular_control.robot.unitree.state import RobotState
from pendular_control.robot.unitree.wire import HEAD, NO_POSITION, NO_VELOCITY, DatagramError

_FIELDS = ("position", "velocity", "torque", "kp", "kd")  # in the wire's order
_HIGH = np.array([NO_POSITION, NO_VELOCITY, 1e3, 1e3, 1e3])[:, None]  # beyond any motor's
_LOW = -_HIGH * np.array([1, 1, 1, 0, 0])[:, None]
_LIVE_CELL = (1.0, 5.0)  # V; the number of cells is not documented, and nor is their unit
_COLDEST = -40  # °C


def _blank_command() -> bytes:
    image = bytearray(HEAD.ljust(wire.COMMAND.itemsize, b"\0"))
    fields = np.frombuffer(image, wire.COMMAND)[0]
    fields["motors"]["mode"] = fields["spare"]["mode"] = wire.SERVO
    fields["spare"]["numbers"] = NO_POSITION, NO_VELOCITY, 0, 0, 0
    return bytes(image)


_BLANK_COMMAND = _blank_command()


def encode_command(command: JointCommand) -> bytes:
    """What the vendor's library would send. Raises `InputError` for a value beyond any motor."""
    rows = np.array((command.position, command.velocity, command.torque, command.kp, command.kd))
    fits = (rows >= _LOW) & (rows <= _HIGH)
    if not fits.all():
        field, joint = np.argwhere(~fits)[0]
        raise InputError(f"{_FIELDS[field]}[{joint}] = {rows[field, joint]} is no motor's command")
    image = bytearray(_BLANK_COMMAND)
    np.frombuffer(image, wire.COMMAND)["motors"]["numbers"] = rows.T
    return wire.COMMANDS.seal(image)


def decode_command(body: bytes) -> tuple[JointCommand, NDArray[np.uint8]]:
    """The command and each motor's mode. Raises `DatagramError` for anything irregular."""
    image = wire.COMMANDS.image(body)
    fields = np.frombuffer(image, wire.COMMAND)[0]
    motors = fields["motors"]
    if not image.startswith(HEAD):
        raise DatagramError(f"starts with {image[:3].hex(' ')} instead of {HEAD.hex(' ')}")
    if not wire.is_sealed(image):
        raise DatagramError("wrong CRC")
    if strange := set(motors["mode"].tolist()) - {wire.SERVO, wire.STOPPED}:
        raise DatagramError(f"a motor's mode is {min(strange)}, which is neither 0 nor 1")
    if fields["battery_off"]:
        raise DatagramError("it would switch the battery off")
    position, velocity, torque, kp, kd = np.array(motors["numbers"].T, np.float64, order="C")
    return JointCommand(0.0, position, velocity, kp, kd, torque), motors["mode"]


def _celsius(raw: NDArray[np.int8]) -> NDArray[np.int16]:
    """The vendor's sources disagree on the sign. What would be absurdly cold is taken for hot."""
    return raw.astype(np.int16) + np.int16(256) * (raw < _COLDEST)


class Go2State(RobotState):
    """What the modes of a Go2's motors mean in a state is not documented, so they are not read."""

    __slots__ = ()
    range_tolerance = 0.2  # rad; only the stops of the vendor's model are known, not the robot's

    @property
    def motor_temperature(self) -> NDArray[np.int16]:
        return _celsius(self.fields["motors"]["temperature"])

    @property
    def battery(self) -> Battery:
        fields, (low, high) = self.fields, _LIVE_CELL
        slots = [wire.CELL_STEP * raw for raw in fields["cells"].tolist()]
        if not (fields["charge"] or any(slots)):  # a flat battery would still have a voltage
            return Battery()
        cells = tuple(volts for volts in slots if low < volts < high)
        return Battery(
            charge=int(fields["charge"]),
            voltage=sum(cells) or math.nan,
            current=int(fields["current"]) / 1000,
            temperature=max(_celsius(fields["battery_temperature"]).tolist()),
            cell_voltages=cells,
        )


def decode_state(body: bytes) -> tuple[Go2State, bool]:
    """The state, and whether its CRC is right. Raises `DatagramError` for the wrong size."""
    image = wire.STATES.image(body)
    return Go2State(np.frombuffer(image, wire.STATE)[0]), wire.is_sealed(image)
