"""Opening the link to the real robot that `robot.model` names."""

from __future__ import annotations

from pendular_control.core.config import Config
from pendular_control.core.errors import InputError
from pendular_control.robot.go1.link import Go1Link, parse_address
from pendular_control.robot.go2.interface import check_interface, is_ros_domain
from pendular_control.robot.unitree.link import Link


def check_link(config: Config) -> None:
    """Raise `InputError` unless the settings say where the robot is. Nothing is sent."""
    if config.robot.model == "go1":
        parse_address(config.go1.address)
        return
    check_interface(config.go2.interface, "go2.simulated" * config.go2.simulated)
    if config.ros.network == "subnet" and is_ros_domain(config.go2.domain):
        raise InputError(
            f"with ros.network=subnet, ROS would share the robot's DDS domain {config.go2.domain}; "
            "export another ROS_DOMAIN_ID"
        )


def open_link(config: Config) -> Link:
    """The link to a Go1 or a Go2."""
    if config.robot.model == "go1":
        return Go1Link(config.go1)
    check_link(config)  # or a missing extra would end in a traceback
    from pendular_control.robot.go2.link import Go2Link

    return Go2Link(config)
