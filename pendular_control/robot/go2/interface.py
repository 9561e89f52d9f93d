"""The network interface that leads to a Go2. Unlike its neighbours, this needs no extra."""

from __future__ import annotations

import fcntl
import os
import socket
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from ipaddress import IPv4Address

from pendular_control.core.errors import InputError

_GET_ADDRESS = 0x8915  # Linux's SIOCGIFADDR
_REQUEST = struct.Struct("16s4x4s16x")  # its ifreq: a name, and an IPv4 socket address


def address_of(interface: str) -> IPv4Address:
    """Raises `InputError` for an interface that is missing, unknown or has no address."""
    names = [name for _, name in socket.if_nameindex()]
    if interface not in names:
        what = f"{interface!r} does not exist" if interface else "is missing, and has no default"
        raise InputError(f"the robot's interface {what}; this computer has {', '.join(names)}")
    try:
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
            answer = fcntl.ioctl(probe, _GET_ADDRESS, _REQUEST.pack(interface.encode(), b""))
    except OSError:
        raise InputError(
            f"the interface {interface} has no IPv4 address; bring it up, and give it one on the "
            "robot's network"
        ) from None
    return IPv4Address(_REQUEST.unpack(answer)[1])


def check_interface(interface: str, only_loopback_for: str = "") -> None:
    """Raise `InputError` unless DDS can run there, and for the named use, reach no robot."""
    if not address_of(interface).is_loopback and only_loopback_for:
        raise InputError(f"{only_loopback_for} needs a loopback interface, not {interface}")
    if find_spec("cyclonedds") is None:
        raise InputError(
            'a Go2 needs the package cyclonedds: run pip install ".[go2]" in the checkout'
        )


def is_ros_domain(domain: int) -> bool:
    """Whether a ROS program in this environment is in that DDS domain too."""
    return os.environ.get("ROS_DOMAIN_ID", "").strip().lstrip("0") == str(domain).lstrip("0")


@contextmanager
def confining(interface: str) -> Iterator[None]:
    """Make the UDP sockets that are opened meanwhile deaf to every other interface.

    Cyclone sends on the interface that it is given, but listens on all, and has no setting for
    that. A state from another network could work the remote. Before Linux 5.7, only root may ask.
    """
    before = _sockets()
    yield
    for number, _ in _sockets() - before:
        with suppress(OSError), socket.socket(fileno=os.dup(number)) as each:
            if each.type == socket.SOCK_DGRAM and each.getsockname()[:1] == ("0.0.0.0",):
                each.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, interface.encode())


def _sockets() -> set[tuple[int, str]]:
    """This process's, by descriptor and inode."""
    found = set()
    for number in os.listdir("/proc/self/fd"):
        with suppress(OSError):  # it has been closed since
            if (target := os.readlink(f"/proc/self/fd/{number}")).startswith("socket:"):
                found.add((int(number), target))
    return found
