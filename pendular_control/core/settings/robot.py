"""Which robot it is, and the gaits that a user defines for it."""

from __future__ import annotations

from dataclasses import dataclass

from pendular_control.core.settings.declare import Setting, choice

SHIPPED = ("go1", "go2", "a1")
# What may follow `gaits.NAME.`. Lists go FR, FL, RR, RL.
GAIT_SETTINGS = {
    "phase": Setting((), "When each foot lands, as a share of the stride.", "", 0, 1, live=False),
    "duty": Setting(
        (), "Share of the stride on the ground; 0 holds a leg up.", "", 0, 0.9, live=False
    ),
    "period": Setting(0.32, "A stride at low speed.", "s", 0.1, 3, live=False),
    "width": Setting(1.0, "Stance width, as a share of the usual.", "", 0.2, 1.5, live=False),
    "top_speed": Setting(1.5, "Commands are clamped to this.", "m/s", 0, 10, live=False),
    "agility": Setting(0.4, "Share of a trot's sideways speed and turning.", "", 0, 1, live=False),
}


@dataclass(frozen=True)
class RobotSettings:
    """The robot."""

    model: str = choice(
        "go1", SHIPPED, "Which robot.", live=False, others="the path of a URDF or of a profile"
    )
    backend: str = choice(
        "mujoco",
        ("mujoco",),
        "The simulator or driver behind the robot's interface.",
        live=False,
        plugin="backends",
    )
    controller: str = choice(
        "pendular", ("pendular",), "The controller of a trial.", live=False, plugin="controllers"
    )
    policy: str = choice(
        "", (), "The YAML file of a learned policy, which walks in our planner's place.", live=False
    )
