"""Settings of the ROS 2 nodes."""

from __future__ import annotations

from dataclasses import dataclass

from pendular_control.core.settings.declare import choice, number, switch


@dataclass(frozen=True)
class RosSettings:
    """The ROS 2 nodes."""

    cmd_vel_timeout: float = number(
        0.7, 0.05, 10, "s", "Silence on `cmd_vel` after which the robot ramps to a stand."
    )
    cmd_vel_stamped: bool = switch(False, "`cmd_vel` is a TwistStamped, not a Twist.", live=False)
    cmd_vel_idle: float = number(
        0.0, 0, 60, "s", "Time of zero on `cmd_vel` after which the robot stands; 0 is never."
    )
    use_sim_time: bool = switch(False, "The simulator publishes `/clock`, which its stamps follow.")
    frame_prefix: str = choice(
        "",
        (),
        "Put before every frame's name, as in `dog/`.",
        live=False,
        others="text with no space, and no / first",
        pattern=r"(?!/)\S*",
    )
    odom_tf: bool = switch(
        True, "Publish the transform from `odom`. Turn it off for an outside filter.", live=False
    )
    monitor_rate: float = number(50.0, 1, 100, "Hz", "Rate of the topics under `monitor/`.")
    lockstep: bool = switch(True, "The simulator waits for the controller, unlike a real robot.")
    lockstep_timeout: float = number(
        2.0, 0.1, 3600, "s", "Wall time after which lockstep gives up on a silent node."
    )
    network: str = choice(
        "auto",
        ("auto", "local", "subnet"),
        "Who can reach the nodes. `auto` is `local`, but a simulator's graph follows the shell.",
        live=False,
    )
    priority: int = number(
        0,
        0,
        90,
        "",
        "Real-time priority of the nodes; 0 is none. A real robot gets 20.",
        live=False,
    )
    viewer: bool = switch(False, "Open MuJoCo's viewer.", live=False)
