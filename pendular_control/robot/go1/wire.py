"""Layout and checksum of the Go1's low-level datagrams (vendor SDK 3.5.1 to 3.8.6).

Everything is little-endian and unpadded. Bytes that no field names are zero or unused.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pendular_control.robot.unitree.wire import HEAD, DatagramError, crc, layout_of

SERVO, BRAKE, OVERHEATED = 0x0A, 0x00, 0x08  # motor modes
TORQUE_STEPS, KP_STEPS, KD_STEPS = 256, 32, 16  # per SI unit
CELL_STEP = 0.032  # V
SENT_STATE_SIZE = 820  # robots send 13 bytes more than STATE describes
GO1, EDU = 4, 3  # product and edition codes

Datagram = NDArray[Any]  # of one record, whose fields and offsets are the vendor's

_MOTOR_COMMAND = layout_of(
    27,
    mode=(0, "u1"),
    position=(1, "<f4"),
    velocity=(5, "<f4"),
    torque=(9, "<i2"),
    kp=(11, "<u2"),
    kd=(13, "<u2"),
)
# The battery command at byte 562 is left unnamed on purpose: one value of it cuts the power.
COMMAND = layout_of(614, motors=(22, (_MOTOR_COMMAND, 12)), spare=(346, (_MOTOR_COMMAND, 8)))

_MOTOR_STATE = layout_of(
    32,
    mode=(0, "u1"),
    position=(1, "<f4"),
    velocity=(5, "<f4"),
    torque=(11, "<i2"),
    temperature=(23, "i1"),
)
STATE = layout_of(
    807,
    product=(4, "u1"),
    edition=(5, "u1"),
    orientation_wxyz=(22, ("<f4", 4)),
    gyroscope=(38, ("<f4", 3)),
    accelerometer=(50, ("<f4", 3)),
    roll_pitch_yaw=(62, ("<f4", 3)),
    motors=(75, (_MOTOR_STATE, 12)),
    battery_status=(717, "u1"),
    charge=(718, "u1"),
    current=(719, "<i4"),
    battery_temperature=(725, ("i1", 4)),
    cells=(729, ("u1", 10)),
    foot_counts=(739, ("<i2", 4)),
    tick=(755, "<u4"),
    buttons=(761, "<u2"),
    axes=(763, ("<f4", 5)),  # left x, right x, right y, L2, left y
)


def _checksum(datagram: bytes | bytearray, size: int) -> bytes:
    # Whole words only: the two or three bytes before the CRC are not covered.
    return crc(datagram[: (size - 4) // 4 * 4]).to_bytes(4, "little")


def seal(datagram: bytearray, layout: np.dtype[np.void]) -> bytes:
    """Write the head and the CRC."""
    size = layout.itemsize
    datagram[:3] = HEAD
    datagram[size - 4 : size] = _checksum(datagram, size)
    return bytes(datagram)


def unseal(datagram: bytes, layout: np.dtype[np.void]) -> np.void:
    """The fields of a sound datagram. Bytes after the CRC are ignored, as the vendor does."""
    record: np.void = unseal_cell(datagram, layout)[0]
    return record


def unseal_cell(datagram: bytes, layout: np.dtype[np.void]) -> Datagram:
    """The same, for a kernel."""
    size = layout.itemsize
    if len(datagram) < size:
        raise DatagramError(f"{len(datagram)} bytes instead of {size} or more")
    if not datagram.startswith(HEAD):
        raise DatagramError(f"starts with {datagram[:3].hex(' ')} instead of {HEAD.hex(' ')}")
    if datagram[size - 4 : size] != _checksum(datagram, size):
        raise DatagramError("wrong CRC")
    return np.frombuffer(datagram, layout, count=1)
