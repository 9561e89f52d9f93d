"""The topics of a live graph that are worth recording, for the recorder and the black box."""

from __future__ import annotations

from pendular_control.core.config import Config
from pendular_control.messages import topics
from pendular_control.recording.types import TWIST_STAMPED

TIMINGS = tuple(topics.TIMING + name for name in ("estimator", "planner", "whole_body", "latency"))
PARAMETER_EVENTS = "/parameter_events"
BLACK_BOX = "black_box"  # the status on /diagnostics that says why a black box was written
VELOCITY_COMMANDS = (topics.CMD_VEL, topics.CMD_VEL_OPERATOR)

# The report works the monitor's topics out from these, so the nodes are spared building them.
RECORDED = {
    **{
        topic: topics.TYPES[topic]
        for topic in (
            *(topics.FOOT_FORCES, topics.IMU, topics.JOINT_STATES, topics.JOINT_COMMANDS),
            *(topics.GROUND_TRUTH, topics.PLAN, topics.CONTROL_STATUS, topics.STATE),
            *(topics.HEIGHT_MAP, topics.BODY_POSE, topics.DIAGNOSTICS),
        )
    },
    **dict.fromkeys(VELOCITY_COMMANDS, topics.TYPES[topics.CMD_VEL]),
    **dict.fromkeys((*TIMINGS, topics.TEMPERATURES, topics.LINK), "sensor_msgs/msg/JointState"),
    topics.BATTERY: "sensor_msgs/msg/BatteryState",
    PARAMETER_EVENTS: "rcl_interfaces/msg/ParameterEvent",
}


def recorded_types(config: Config) -> dict[str, str]:
    """`RECORDED`, as a graph with these settings has them."""
    stamped = VELOCITY_COMMANDS if config.ros.cmd_vel_stamped else ()
    return RECORDED | dict.fromkeys(stamped, TWIST_STAMPED)
