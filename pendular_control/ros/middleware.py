"""The middleware's settings, which keep other ROS programs from stalling the loop. Imports no ROS.

They reach exactly as far as the user's environment asks: this computer, its static peers, or the
subnet.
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
_OWN_SET_UP = (*_PROFILE_VARIABLES, "FASTDDS_BUILTIN_TRANSPORTS", "ROS_DISCOVERY_SERVER")
_OWN_FILES = ("DEFAULT_FASTDDS_PROFILES.xml", "DEFAULT_FASTRTPS_PROFILES.xml")
_DOMAINS = range(1, 102)  # those whose ports are outside Linux's ephemeral range
_OPENED = "pendular_fastdds_"  # starts the name of a copy that reaches other computers
_XMLNS = "http://www.eprosima.com"


def confine(environment: MutableMapping[str, str]) -> None:
    """Keep ROS on this computer, and in a domain other than the user's."""
    others = [str(n) for n in _DOMAINS if str(n) != environment.get("ROS_DOMAIN_ID")]
    for variable in (*_OWN_SET_UP, _PEERS, _ONLY, "CYCLONEDDS_URI"):
        environment.pop(variable, None)
    environment["ROS_DOMAIN_ID"] = secrets.choice(others)
    environment[_RANGE] = "LOCALHOST"
    if environment.get("ROS_DISTRO") == "humble":  # it has no discovery range
        environment[_ONLY] = "1"


def _is_local(environment: Mapping[str, str]) -> bool:
    """Whether ROS is asked to look for nodes on this computer alone."""
    if environment.get(_ONLY) == "1":
        return True
    has_range = environment.get("ROS_DISTRO") != "humble"
    return has_range and (environment.get(_RANGE) or "SUBNET") not in ("SUBNET", "SYSTEM_DEFAULT")


def _peers(environment: Mapping[str, str]) -> list[str]:
    listed = "" if environment.get(_ONLY) == "1" else environment.get(_PEERS, "")
    return [peer.strip() for peer in listed.split(";") if peer.strip()]


def is_confined(middleware: str, environment: Mapping[str, str]) -> bool:
    """Whether no other computer can take part. Zenoh heeds none of ROS's variables."""
    if middleware.startswith("rmw_cyclonedds"):
        own = bool(environment.get("CYCLONEDDS_URI"))
    elif middleware.startswith("rmw_fastrtps"):
        own = bool(_own_set_up(environment))
        if str(PROFILE) in map(environment.get, _PROFILE_VARIABLES) and not own:
            return environment.get(_RANGE) == "SYSTEM_DEFAULT"
    else:
        return False
    return _is_local(environment) and not _peers(environment) and not own


def _own_set_up(environment: Mapping[str, str]) -> str:
    values = {name: environment.get(name, "") for name in _OWN_SET_UP}
    given = [k for k, v in values.items() if v not in ("", str(PROFILE)) and _OPENED not in v]
    return ", ".join(given + [name for name in _OWN_FILES if os.path.exists(name)])


def why_not_applied(middleware: str, environment: Mapping[str, str]) -> str:
    """Why the shipped settings are left out, or an empty string."""
    if not middleware.startswith("rmw_fastrtps"):
        return f"they are for Fast DDS, and this is {middleware}"
    if own := _own_set_up(environment):
        return f"your own apply ({own})"
    return f"{_RANGE} is OFF" if environment.get(_RANGE) == "OFF" else ""


def profile_for(environment: Mapping[str, str]) -> bytes:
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
    if not _is_local(environment) or _peers(environment):
        find("transport_descriptor").remove(find("interfaceWhiteList"))
    return bytes(ElementTree.tostring(root))


def _profile_variables() -> tuple[str, ...]:
    """Up to Jazzy only the old name is read. From Kilted, whose rclpy is 9, it draws a warning."""
    with suppress(PackageNotFoundError):
        if int(version("rclpy").split(".")[0]) >= 9:
            return _PROFILE_VARIABLES[:1]
    return _PROFILE_VARIABLES


def apply_settings(middleware: str, environment: MutableMapping[str, str]) -> None:
    """Point Fast DDS at the shipped settings. Call it before `rclpy.init`."""
    if why_not_applied(middleware, environment) or any(map(environment.get, _PROFILE_VARIABLES)):
        return
    path, local = str(PROFILE), _is_local(environment)
    if _peers(environment) or not local:
        file = NamedTemporaryFile(prefix=_OPENED, suffix=".xml", buffering=0)  # noqa: SIM115
        atexit.register(file.close)
        file.write(profile_for(environment))
        path = file.name
    elif not PROFILE.is_file():  # Fast DDS would go on with its defaults, which reach the subnet
        raise InputError(f"{PROFILE} is missing; install the package again")
    environment.update(dict.fromkeys(_profile_variables(), path))
    if local:
        environment[_RANGE] = "SYSTEM_DEFAULT"
        environment.pop(_ONLY, None)
