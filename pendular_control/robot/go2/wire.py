"""Layout and checksum of the Go2's LowCmd and LowState. Everything is little-endian.

A message has two layouts. The body, in CDR, goes on the wire. The image is the vendor's C struct,
with zeros as padding: the CRC covers it, and the offsets here are its own. The two differ only in
that the image aligns the first motor's mode, which moves all that follows by four bytes.
"""

from __future__ import annotations

import numpy as np

from pendular_control.robot.unitree.wire import DatagramError, crc, layout_of

SERVO, STOPPED = 0x01, 0x00  # motor modes
CELL_STEP = 0.001  # V

_MOTOR_COMMAND = layout_of(36, mode=(0, "u1"), numbers=(4, ("<f4", 5)))  # q, dq, tau, kp, kd
COMMAND = layout_of(
    812,
    motors=(24, (_MOTOR_COMMAND, 12)),
    spare=(456, (_MOTOR_COMMAND, 8)),
    battery_off=(744, "u1"),  # one value of it cuts the power
)

_MOTOR_STATE = layout_of(
    48,
    mode=(0, "u1"),
    position=(4, "<f4"),
    velocity=(8, "<f4"),
    torque=(16, "<f4"),
    temperature=(32, "i1"),
)
STATE = layout_of(
    1180,
    orientation_wxyz=(24, ("<f4", 4)),
    gyroscope=(40, ("<f4", 3)),
    accelerometer=(52, ("<f4", 3)),
    roll_pitch_yaw=(64, ("<f4", 3)),
    motors=(80, (_MOTOR_STATE, 12)),
    charge=(1043, "u1"),
    current=(1044, "<i4"),
    battery_temperature=(1050, ("i1", 4)),
    cells=(1054, ("<u2", 15)),
    foot_counts=(1084, ("<i2", 4)),
    tick=(1100, "<u4"),
    buttons=(1106, "<u2"),
    axes=(1108, ("<f4", 5)),  # left x, right x, right y, L2, left y
)


class Framing:
    """Turns one message's body into its image, and back."""

    def __init__(self, size: int, mode: tuple[int, int], padding: list[int]) -> None:
        """`mode` is the first motor's, by its offsets in the body and in the image."""
        self._size, (self._in_body, self._in_image) = size, mode
        self._mask = np.full(size, 0xFF, np.uint8)
        self._mask[padding] = 0

    def image(self, body: bytes) -> bytes:
        """Raises `DatagramError` for a body of the wrong size."""
        if len(body) != self._size - 4:
            raise DatagramError(f"{len(body)} bytes instead of {self._size - 4}")
        first, rest = self._in_body, self._in_image
        aligned = body[:first].ljust(rest, b"\0") + body[first : first + 1] + bytes(3) + body[rest:]
        return (np.frombuffer(aligned, np.uint8) & self._mask).tobytes()

    def seal(self, image: bytearray) -> bytes:
        """Write the CRC, and return the body."""
        image[-4:] = _checksum(image)
        first, rest = self._in_body, self._in_image
        start = image[:first] + image[rest : rest + 1]
        return bytes(start.ljust(rest, b"\0") + image[rest + 4 :])


def _padding(first: int, stride: int, *single_bytes: int) -> list[int]:
    """Three bytes follow each of a motor's one-byte fields, in all 20 entries."""
    starts = [first + stride * motor + offset for motor in range(20) for offset in single_bytes]
    return [start + k for start in starts for k in (1, 2, 3)]


COMMANDS = Framing(COMMAND.itemsize, (22, 24), [*_padding(24, 36, 0), 803])
STATES = Framing(
    STATE.itemsize, (77, 80), [22, 23, *_padding(80, 48, 0, 32), 1145, 1146, 1147, 1154, 1155]
)


def _checksum(image: bytes | bytearray) -> bytes:
    return crc(image[:-4]).to_bytes(4, "little")


def is_sealed(image: bytes) -> bool:
    """Whether the CRC is right."""
    return image[-4:] == _checksum(image)
