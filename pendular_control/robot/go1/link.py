"""The UDP link to a Go1's motor board."""

from __future__ import annotations

import select
import socket
import struct
import sys
import time

from pendular_control.core.errors import InputError
from pendular_control.core.settings.hardware import Go1Settings
from pendular_control.robot.go1 import keeper, wire
from pendular_control.robot.go1.codec import decode_state, encode_command
from pendular_control.robot.unitree.finding import Finding, judge
from pendular_control.robot.unitree.keeper import Program
from pendular_control.robot.unitree.link import MAX_BATCH, Link
from pendular_control.robot.unitree.state import RobotState

MAX_DATAGRAM = 2048  # bytes read of each; only the start of a longer one matters
_SO_TIMESTAMP = 29  # Linux then says when each datagram came, by the wall clock
_TIMEVAL = struct.Struct("ll")
_NOTE_SIZE = socket.CMSG_SPACE(_TIMEVAL.size)


def parse_address(text: str, lowest_port: int = 1) -> tuple[str, int]:
    """The IPv4 address and port that HOST:PORT names."""
    if not text.strip():
        raise InputError("the robot's address is missing, and has no default; give it as HOST:PORT")
    host, _, port = text.strip().rpartition(":")
    if not (host and port.isdecimal() and len(port) <= 5 and lowest_port <= int(port) <= 65535):
        raise InputError(f"address {text!r} must be HOST:PORT, with a port from 1 to 65535")
    try:
        if host.replace(".", "").isdecimal():
            # The resolver would read 10.1.2 as 10.1.0.2 and .010 as octal: another machine.
            socket.inet_pton(socket.AF_INET, host)
        return socket.gethostbyname(host), int(port)
    except (OSError, ValueError):
        raise InputError(f"address {text!r}: {host} is no IPv4 address or known name") from None


class Go1Link(Link):
    """A socket connected to the robot, so that the kernel drops what anyone else sends."""

    robot, must_ask, handover = "go1", True, "put the robot in low-level mode"
    encode, _decode = staticmethod(encode_command), staticmethod(decode_state)

    def __init__(self, settings: Go1Settings) -> None:
        peer, local_port = parse_address(settings.address), settings.local_port
        super().__init__(f"{peer[0]}:{peer[1]}", settings.foot_counts_per_newton)
        self._claim()
        self.socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self.sockets.append(self.socket)
        try:
            if local_port:
                self.socket.bind(("", local_port))
            self.socket.connect(peer)
        except OSError as error:
            self.close()
            source = f" from port {local_port}" if local_port else ""
            raise InputError(f"cannot reach {self.address}{source}: {error.strerror}") from None
        self.socket.setblocking(False)
        if sys.platform == "linux":
            self.socket.setsockopt(socket.SOL_SOCKET, _SO_TIMESTAMP, 1)
        self._datagrams()  # anyone could have sent these, before the socket was connected

    def send(self, datagram: bytes) -> None:
        try:
            self.socket.send(datagram)
        except OSError as error:
            self.problem = str(error.strerror)

    def wait(self, timeout: float) -> None:
        select.select([self.socket], [], [], timeout)

    def keeper(self) -> Program:
        return Program(keeper.__name__, [str(self.socket.fileno())], self.sockets)

    def findings(self, state: RobotState) -> list[Finding]:
        codes = int(state.fields["product"]), int(state.fields["edition"])
        other = f"product {codes[0]}, edition {codes[1]}: only a Go1 EDU is known to obey commands"
        return [judge("edition", "Go1 EDU", warn=(codes != (wire.GO1, wire.EDU)) * other)]

    def _datagrams(self) -> list[tuple[bytes, float]]:
        datagrams = []
        for _ in range(MAX_BATCH):
            try:
                data, notes, _, _ = self.socket.recvmsg(MAX_DATAGRAM, _NOTE_SIZE)
                seconds, microseconds = _TIMEVAL.unpack(notes[0][2]) if notes else (time.time(), 0)
                datagrams.append((data, seconds + 1e-6 * microseconds))
            except BlockingIOError:
                break
            except OSError as error:  # an ICMP reply to something that was sent earlier
                self.problem = str(error.strerror)
        return datagrams

    def _explain_nothing(self) -> str:
        return "check the power, the cable and the address"
