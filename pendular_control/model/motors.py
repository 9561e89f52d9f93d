"""A joint command as kernels read it, and the law by which a motor obeys it."""

from __future__ import annotations

import numpy as np

from pendular_control.core.errors import InputError
from pendular_control.core.records import Record, Records, array_field, numbers_of
from pendular_control.core.types import Array, JointCommand
from pendular_control.numerics.compiled import inner

FIELDS = ("position", "velocity", "kp", "kd", "torque")


class MotorCommand(Record):
    position: Array = array_field(12)
    velocity: Array = array_field(12)
    kp: Array = array_field(12)
    kd: Array = array_field(12)
    torque: Array = array_field(12)


def as_record(command: JointCommand) -> Records[MotorCommand]:
    """A copy for kernels. Raises `InputError` unless each field holds 12 numbers."""
    try:
        rows = np.array(
            (command.position, command.velocity, command.kp, command.kd, command.torque), float
        )
    except (TypeError, ValueError, AttributeError):
        rows = np.empty(0)
    if rows.shape != (5, 12):
        raise InputError("the command does not hold 12 numbers in every field")
    return MotorCommand.over(rows)


def from_record(time: float, commands: Records[MotorCommand]) -> JointCommand:
    """A command that holds a copy of the record's numbers."""
    return from_values(time, numbers_of(commands))


def from_values(time: float, values: Array) -> JointCommand:
    """The same from the 60 numbers of a record."""
    rows = values.copy()
    return JointCommand(time, rows[:12], rows[12:24], rows[24:36], rows[36:48], rows[48:])


@inner
def asked_torque(sent: MotorCommand, j: int, q: float, dq: float) -> float:
    """What the command asks of joint `j` at this angle and speed."""
    spring = sent.kp[j] * (sent.position[j] - q)
    return sent.torque[j] + (spring + sent.kd[j] * (sent.velocity[j] - dq))
