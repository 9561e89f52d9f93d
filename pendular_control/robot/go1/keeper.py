"""The Go1's keeper. It shares the bridge's socket, so the robot sees one sender."""

from __future__ import annotations

import socket
from contextlib import suppress

from pendular_control.robot.unitree.keeper import keep


def main(descriptor: str, *words: str) -> None:
    """Keep the robot to which the inherited socket is connected."""
    with socket.socket(fileno=int(descriptor)) as link:

        def send(datagram: bytes) -> None:
            with suppress(OSError):
                link.send(datagram, socket.MSG_DONTWAIT)

        keep(send, *words)
