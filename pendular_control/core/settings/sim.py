"""Settings of the MuJoCo simulator and its scene."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from pendular_control.core.scale import Scale
from pendular_control.core.settings.declare import choice, number, sized, switch

# A preset is one setting at a value that the default controller copes with on a Go1.
SCENES: dict[str, dict[str, float]] = {
    "flat": {},
    "slope": {"slope_deg": 15.0},
    "stairs": {"stair_rise": 0.08},
    "rubble": {"rubble_height": 0.06},
    "slippery": {"friction": 0.3},
    "payload": {"payload": 5.0},
    "pushes": {"push_impulse": 15.0},
    "gaps": {"gap": 0.2},
    "stones": {"stone": 0.2},
    "rooms": {},
}
_SIGHTED = ("gaps", "stones")  # these need the camera, and so turn it on
_UNITS = dict.fromkeys(("stair_rise", "rubble_height", "gap", "stone"), "m")
_UNITS |= {"payload": "kg", "push_impulse": "N s"}


@dataclass(frozen=True)
class SimSettings:
    """The MuJoCo simulator and its scene. The controller is told none of this."""

    scene: str = choice(
        "flat",
        tuple(SCENES),
        "A world, or a preset of one of the settings below, unless that is set.",
        live=False,
        others="the path of an MJCF file that ends in .xml",
        pattern=r".+\.xml",
    )
    slope_deg: float = number(0.0, 0, 45, "°", "Incline of a ramp ahead.", live=False)
    stair_rise: float = sized(
        0.0, -0.5, 0.5, "m", "Rise of each of six stairs ahead; below 0 they go down.", live=False
    )
    rubble_height: float = sized(0.0, 0, 0.5, "m", "Tallest of the blocks ahead.", live=False)
    gap: float = sized(0.0, 0, 1, "m", "Width of three trenches ahead.", live=False)
    stone: float = sized(0.0, 0, 1, "m", "Side of the stepping stones ahead.", live=False)
    friction: float = number(0.8, 0.02, 2, "", "Friction coefficient of the feet.")
    payload: float = sized(0.0, 0, 40, "kg", "Load on the robot's back.", live=False)
    push_impulse: float = sized(0.0, 0, 200, "N s", "Repeated shoves from random directions.")
    push_period: float = number(3.0, 0.2, 60, "s", "Time between the repeated shoves.")
    payload_x: float = sized(0.0, -0.25, 0.25, "m", "How far forward the load sits.", live=False)
    joint_damping: float = sized(0.05, 0, 5, "N m s/rad", "Viscous loss in every joint.")
    delay: float = number(0.004, 0, 0.2, "s", "From a sample to its torque, in steps of 2 ms.")
    noise: float = number(1.0, 0, 20, "", "Scale of all sensor noise and bias.")
    dropout: float = number(0.0, 0, 0.9, "", "Share of samples that are lost.")
    foot_sensors: str = choice(
        "good",
        ("good", "faulty", "none", "worn"),
        "Faulty: one is dead, one reads low and one high. Worn: uneven gains, and an offset.",
    )
    foot_offset: float = sized(0.0, -100, 100, "N", "What each foot sensor reads in the air.")
    lidar: bool = switch(False, "Publish a planar `scan`.", live=False)
    camera: bool = switch(False, "A depth camera, which publishes `points`.", live=False)
    start_yaw: float = number(0.0, -7, 7, "rad", "Heading of robot and terrain.", live=False)
    start_lying: bool = switch(False, "Start folded on the ground.", live=False)
    clock_start: float = number(0.0, 0, 2.1e9, "s", "Stamp of the first sample.", live=False)
    seed: int = number(0, 0, 2**31 - 1, "", "Seed of all that is random.", live=False)
    terrain_shift: float = sized(0.0, -0.3, 4, "m", "Moves the terrain further ahead.", live=False)
    bumps: bool = switch(False, "A trunk that touches a riser has not fallen.", live=False)
    random_commands: bool = switch(
        False, "A trial follows random commands, not its own.", live=False
    )
    jitter: float = number(0.0, 0, 0.1, "s", "The most that is added to a command's delay.")
    imu_shake: float = number(0.0, 0, 20, "m/s²", "Vibration of the IMU while the legs move.")
    imu_tilt: float = number(0.0, 0, 0.2, "rad", "How far askew the IMU is mounted.", live=False)
    encoder_offset: float = number(
        0.0, 0, 0.2, "rad", "The most by which a joint's zero is off.", live=False
    )
    velocity_lag: float = number(
        0.0, 0, 0.1, "s", "Time constant of the reported joint speeds.", live=False
    )
    motor_strength: float = number(
        1.0, 0.4, 1.5, "", "True torque over reported torque.", live=False
    )
    motor_spread: float = number(
        0.0,
        0,
        0.3,
        "",
        "The most by which one motor's strength differs from `sim.motor_strength`.",
        live=False,
    )
    motor_damping: float = number(1.0, 0, 3, "", "True kd over commanded kd.", live=False)
    motor_lag: float = number(0.0, 0, 0.05, "s", "Time constant of the torque.", live=False)
    joint_friction: float = number(
        0.0, 0, 0.2, "", "Dry friction added to each joint, as a share of the least torque limit."
    )
    backlash: float = number(0.0, 0, 0.05, "rad", "Play in the gears, to either side.", live=False)

    @property
    def has_camera(self) -> bool:
        return self.camera or self.scene in _SIGHTED

    def with_scene(self, scale: Scale | None = None) -> SimSettings:
        """These settings with the scene's preset in place of a value left at its default."""
        preset: dict[str, Any] = {
            name: value * (scale or Scale()).of(_UNITS.get(name, ""))
            for name, value in SCENES.get(self.scene, {}).items()
            if getattr(self, name) == getattr(SimSettings, name)
        }
        return replace(self, **preset)
