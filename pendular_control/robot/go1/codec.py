"""Commands to datagrams, and datagrams to states."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from pendular_control.core.constants import JOINT_NAMES
from pendular_control.core.errors import InputError
from pendular_control.core.records import numbers_of
from pendular_control.core.types import Array, JointCommand
from pendular_control.model.motors import FIELDS, as_record, from_values
from pendular_control.numerics.compiled import kernel
from pendular_control.robot.go1 import wire
from pendular_control.robot.health import Battery
from pendular_control.robot.unitree.state import RobotState
from pendular_control.robot.unitree.wire import NO_POSITION, NO_VELOCITY

# For each of a command's `FIELDS`: the wire's steps per SI unit, and the range that it can hold.
_STEPS = np.array([1.0, 1.0, wire.KP_STEPS, wire.KD_STEPS, wire.TORQUE_STEPS])
_LOW = np.array([-NO_POSITION, -NO_VELOCITY, 0, 0, -32768]) / _STEPS
_HIGH = np.array([NO_POSITION, NO_VELOCITY, 65535, 65535, 32767]) / _STEPS
_LIVE_CELL = 1.0  # V; which of the ten slots hold the six cells is not documented
_CHARGING = {1: False, 2: True}  # by the battery's status


def _blank_command() -> bytes:
    datagram = bytearray(wire.COMMAND.itemsize)
    spare = np.frombuffer(datagram, wire.COMMAND)[0]["spare"]
    spare["mode"] = wire.SERVO
    spare["position"], spare["velocity"] = NO_POSITION, NO_VELOCITY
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


class Go1State(RobotState):
    """A Go1's motors also report their modes."""

    __slots__ = ()
    torque_steps = wire.TORQUE_STEPS

    @property
    def motor_mode(self) -> NDArray[np.uint8]:
        """The mode that each motor reports."""
        return self.fields["motors"]["mode"]

    @property
    def battery(self) -> Battery:
        fields = self.fields
        slots = [wire.CELL_STEP * raw for raw in fields["cells"].tolist()]
        cells = tuple(volts for volts in slots if volts > _LIVE_CELL)
        return Battery(
            charge=int(fields["charge"]),
            voltage=sum(cells),
            current=int(fields["current"]) / 1000,
            temperature=max(fields["battery_temperature"].tolist()),
            cell_voltages=cells,
            charging=_CHARGING.get(int(fields["battery_status"])),
        )

    @property
    def overheated_motor(self) -> str:
        """Its reading lags, and may be cool."""
        joint = self._joint_in(wire.OVERHEATED)
        return joint and f"overheating: {joint} has shut itself down"

    @property
    def idle_motor(self) -> str:
        joint = self._joint_in(wire.BRAKE)
        return joint and f"the motor of {joint} does not deliver: it is in mode 0"

    def _joint_in(self, mode: int) -> str:
        modes = self.motor_mode.tolist()
        return JOINT_NAMES[modes.index(mode)] if mode in modes else ""


def decode_state(datagram: bytes) -> Go1State:
    """Raises `DatagramError` unless size, head and CRC are right."""
    return Go1State(wire.unseal(datagram, wire.STATE))
