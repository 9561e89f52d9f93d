"""A simulated Go1 behind a UDP socket."""

from __future__ import annotations

import select
import socket
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from pendular_control.core.config import Config
from pendular_control.core.errors import InputError
from pendular_control.core.types import JointCommand
from pendular_control.robot.go1 import wire
from pendular_control.robot.go1.codec import decode_command, encode_command
from pendular_control.robot.go1.link import MAX_DATAGRAM, parse_address
from pendular_control.robot.unitree.board import Board, Condition
from pendular_control.robot.unitree.emulator import Address, Emulator, Network

SHUTDOWN_TEMPERATURE = 85.0  # °C at which a motor reports that it has overheated; an assumption
_CELL_SLOTS = [0, 1, 2, 7, 8, 9]


class Go1Board(Board):
    """A Go1 EDU. A motor in any mode but `SERVO` brakes."""

    robot, layout, size, torque_steps = "go1", wire.STATE, wire.SENT_STATE_SIZE, wire.TORQUE_STEPS

    def __init__(self, config: Config, condition: Condition | None = None) -> None:
        super().__init__(config, condition)
        fields = self._fields
        fields["product"], fields["edition"], fields["battery_status"] = wire.GO1, wire.EDU, 1
        decode_command(encode_command(self.command))  # compile now, not when a bridge is waiting

    def _read(self, datagram: bytes) -> tuple[JointCommand, NDArray[np.bool_]]:
        command, modes = decode_command(datagram)
        return command, modes != wire.SERVO

    def _report_health(self, temperature: int, cell_voltage: float) -> None:
        overheated = temperature >= SHUTDOWN_TEMPERATURE
        self._fields["motors"]["mode"] = wire.OVERHEATED if overheated else wire.SERVO
        self._fields["cells"][_CELL_SLOTS] = int(cell_voltage / wire.CELL_STEP)

    def _seal(self) -> bytes:
        return wire.seal(self._datagram, wire.STATE)


class Go1Emulator(Emulator):
    """It listens on loopback only. The port 0 is any that is free."""

    def __init__(
        self, board: Board, address: str, network: Network | None = None, lockstep: bool = False
    ) -> None:
        super().__init__(board, network, lockstep)
        host, port = parse_address(address, lowest_port=0)
        if not host.startswith("127."):
            raise InputError(f"{address}: the emulator listens on loopback only, as 127.0.0.1:PORT")
        self.socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        try:
            self.socket.bind((host, port))
        except OSError as error:
            self.socket.close()
            raise InputError(f"cannot listen on {address}: {error.strerror}") from None
        self.socket.setblocking(False)
        self.address = f"{host}:{self.socket.getsockname()[1]}"

    def close(self) -> None:
        self.socket.close()

    def _receive(self) -> Iterator[tuple[bytes, Address]]:
        with suppress(BlockingIOError):
            while True:
                yield self.socket.recvfrom(MAX_DATAGRAM)

    def _send(self, datagram: bytes, peer: Address) -> None:
        self.socket.sendto(datagram, peer)

    def _wait(self, timeout: float) -> None:
        select.select([self.socket], [], [], timeout)
