"""How far the graph reaches, and the settings that keep other programs from stalling its loop.

Only Fast DDS can be kept to this computer. Cyclone DDS listens on every interface even with the
range LOCALHOST, and answers a static peer. Zenoh heeds none of ROS's variables. Imports no ROS.
"""

from __future__ import annotations

import atexit
import os
import secrets
from collections.abc import Mapping, MutableMapping
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from tempfile import NamedTemporaryFile
from xml.etree import ElementTree

from pendular_control.core.errors import InputError

PROFILE = Path(__file__).with_name("fastdds.xml")  # `config/fastdds.xml` links here
_RANGE, _PEERS, _ONLY = "ROS_AUTOMATIC_DISCOVERY_RANGE", "ROS_STATIC_PEERS", "ROS_LOCALHOST_ONLY"
_PROFILE_VARIABLES = ("FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE")
_OWN_SET_UP = (
    *_PROFILE_VARIABLES,
    "FASTDDS_BUILTIN_TRANSPORTS",
    "FASTDDS_ENVIRONMENT_FILE",
    "ROS_DISCOVERY_SERVER",
    "ROS2_EASY_MODE",
)
_OWN_FILES = ("DEFAULT_FASTDDS_PROFILES.xml", "DEFAULT_FASTRTPS_PROFILES.xml")
_SKIP_OWN_FILES = "SKIP_DEFAULT_XML_FILE"  # else Fast DDS reads those from the working directory
_HEED_ONLY = ("humble", "iron", "jazzy")  # later distributions ignore ROS_LOCALHOST_ONLY
_DOMAINS = range(1, 102)  # those whose ports are outside Linux's ephemeral range
_OPENED = "pendular_fastdds_"  # starts the name of a copy that reaches other computers
_XMLNS = "http://www.eprosima.com"


def isolate(environment: MutableMapping[str, str]) -> None:
    """Ask every ROS program to keep to this computer, in a domain other than the user's."""
    others = [str(n) for n in _DOMAINS if str(n) != environment.get("ROS_DOMAIN_ID")]
    environment["ROS_DOMAIN_ID"] = secrets.choice(others)
    _ask_for_loopback(environment)


def _ask_for_loopback(environment: MutableMapping[str, str]) -> None:
    for variable in (*_OWN_SET_UP, _PEERS, _ONLY, "CYCLONEDDS_URI"):
        environment.pop(variable, None)
    environment.update({_RANGE: "LOCALHOST", _SKIP_OWN_FILES: "1"})
    if environment.get("ROS_DISTRO") == "humble":  # it has no discovery range
        environment[_ONLY] = "1"


def set_up(middleware: str, environment: MutableMapping[str, str], network: str) -> list[str]:
    """Prepare `environment` for `rclpy.init`, and return what the owner should be told.

    The network `local` overrules the environment. Any other reaches as far as that asks.
    """
    notes = []
    if network == "local":
        if not _is_fast_dds(middleware):
            raise InputError(
                f"{middleware} cannot be kept to this computer. Export "
                "RMW_IMPLEMENTATION=rmw_fastrtps_cpp or, if every computer on the network may "
                "command the robot, set ros.network=subnet"
            )
        if ignored := _own_set_up(environment) + [_PEERS] * bool(_peers(environment)):
            notes.append(f"ros.network is local, so this is ignored: {', '.join(ignored)}")
        _ask_for_loopback(environment)
    if reason := _why_not_applied(middleware, environment):
        notes.append(f"the middleware settings that protect the loop are left out: {reason}")
    elif not any(map(environment.get, _PROFILE_VARIABLES)):  # else a parent process has done it
        _apply_profile(environment)
    if network == "subnet" and is_confined(middleware, environment):
        notes.append(f"ros.network is subnet, but {_RANGE} keeps ROS to this computer")
    return notes


def is_confined(middleware: str, environment: Mapping[str, str]) -> bool:
    """Whether no other computer can take part."""
    if not _is_fast_dds(middleware) or _own_set_up(environment):
        return False
    heeds_only = environment.get("ROS_DISTRO") in _HEED_ONLY
    heeded = {name: value for name, value in environment.items() if name != _ONLY or heeds_only}
    has_profile = str(PROFILE) in map(environment.get, _PROFILE_VARIABLES)
    by_profile = has_profile and environment.get(_RANGE) == "SYSTEM_DEFAULT"
    return (by_profile or _is_local(heeded)) and not _peers(heeded)


def _is_fast_dds(middleware: str) -> bool:
    return middleware.startswith("rmw_fastrtps")


def _is_local(environment: Mapping[str, str]) -> bool:
    """Whether ROS is asked to look for nodes on this computer alone."""
    if environment.get(_ONLY) == "1":
        return True
    has_range = environment.get("ROS_DISTRO") != "humble"
    return has_range and (environment.get(_RANGE) or "SUBNET") not in ("SUBNET", "SYSTEM_DEFAULT")


def _peers(environment: Mapping[str, str]) -> list[str]:
    listed = "" if environment.get(_ONLY) == "1" else environment.get(_PEERS, "")
    return [peer.strip() for peer in listed.split(";") if peer.strip()]


def _own_set_up(environment: Mapping[str, str]) -> list[str]:
    """The variables and files by which the user configures Fast DDS."""
    values = {name: environment.get(name, "") for name in _OWN_SET_UP}
    given = [k for k, v in values.items() if v not in ("", str(PROFILE)) and _OPENED not in v]
    files = () if environment.get(_SKIP_OWN_FILES) == "1" else _OWN_FILES
    return given + [name for name in files if os.path.exists(name)]


def _why_not_applied(middleware: str, environment: Mapping[str, str]) -> str:
    if not _is_fast_dds(middleware):
        return f"they are for Fast DDS, and this is {middleware}"
    if own := _own_set_up(environment):
        return f"your own apply ({', '.join(own)})"
    return f"{_RANGE} is OFF" if environment.get(_RANGE) == "OFF" else ""


def _opened_profile(environment: Mapping[str, str]) -> bytes:
    """The shipped profile, opened to the peers or the subnet that `environment` asks for."""
    ElementTree.register_namespace("", _XMLNS)
    root = ElementTree.parse(PROFILE).getroot()

    def find(tag: str) -> ElementTree.Element:
        return next(root.iter(f"{{{_XMLNS}}}{tag}"))

    if not _is_local(environment):
        for tag in ("metatrafficUnicastLocatorList", "initialPeersList"):
            find("builtin").remove(find(tag))  # ROS itself adds multicast and the static peers
    else:
        for peer in _peers(environment):
            element = find("initialPeersList")
            for tag in ("locator", "udpv4", "address"):
                element = ElementTree.SubElement(element, f"{{{_XMLNS}}}{tag}")
            element.text = peer
    find("transport_descriptor").remove(find("interfaceWhiteList"))
    return bytes(ElementTree.tostring(root))


def _profile_variables() -> tuple[str, ...]:
    """Up to Jazzy only the old name is read. From Kilted, whose rclpy is 9, it draws a warning."""
    with suppress(PackageNotFoundError):
        if int(version("rclpy").split(".")[0]) >= 9:
            return _PROFILE_VARIABLES[:1]
    return _PROFILE_VARIABLES


def _apply_profile(environment: MutableMapping[str, str]) -> None:
    path, local = str(PROFILE), _is_local(environment)
    if _peers(environment) or not local:
        file = NamedTemporaryFile(prefix=_OPENED, suffix=".xml", buffering=0)  # noqa: SIM115
        atexit.register(file.close)
        file.write(_opened_profile(environment))
        path = file.name
    elif not PROFILE.is_file():  # Fast DDS would go on with its defaults, which reach the subnet
        raise InputError(f"{PROFILE} is missing; install the package again")
    environment.update(dict.fromkeys(_profile_variables(), path))
    if local:
        environment[_RANGE] = "SYSTEM_DEFAULT"
        environment.pop(_ONLY, None)
