"""Settings of the guard between the controller and the motors."""

from __future__ import annotations

from dataclasses import dataclass

from pendular_control.core.settings.declare import number, sized, switch


@dataclass(frozen=True)
class GuardSettings:
    """The defaults suit the simulator. A real robot starts from cautious ones instead."""

    timeout: float = number(
        0.04, 0.01, 60, "s", "Longest wait for a command or a sound sample.", live=False
    )
    ramp_time: float = number(0.0, 0, 2, "s", "Time over which effort rises from damping.")
    torque_fraction: float = number(1.0, 0.1, 1, "", "Share of the rated torque that is allowed.")
    speed_fraction: float = number(
        2.5, 0.1, 5, "", "Share of the rated joint speed above which a joint is not driven."
    )
    max_power: float = sized(
        6000.0, 10, 10000, "W", "Mean motoring power above which the guard cuts effort."
    )
    joint_margin: float = number(
        -0.5, -0.5, 0.3, "rad", "No joint is driven nearer to its stop; negative is past it."
    )
    max_tilt: float = number(1.3, 0.1, 3.2, "rad", "Tilt of the trunk that counts as a fall.")
    skill_tilt: float = number(
        3.2, 0, 3.2, "rad", "The most tilt that a flip, `recover` or another behaviour may declare."
    )
    allow_jumps: bool = switch(True, "Accept `jump` and `flip`.")
