"""Settings of the estimator, the planner and the whole-body controller."""

from __future__ import annotations

from dataclasses import dataclass

from pendular_control.core.constants import GAITS
from pendular_control.core.settings.declare import choice, number


@dataclass(frozen=True)
class CommandSettings:
    """Limits and ramps on what the user asks for."""

    max_forward: float = number(4.0, 0, 5, "m/s", "Forward commands are clamped to this.")
    max_backward: float = number(1.5, 0, 3, "m/s", "Backward commands are clamped to this.")
    max_sideways: float = number(1.2, 0, 2, "m/s", "Sideways commands are clamped to this.")
    max_yaw_rate: float = number(4.5, 0, 6, "rad/s", "Turning commands are clamped to this.")
    acceleration: float = number(2.0, 0.1, 6, "m/s²", "Ramp of the velocity command.")


@dataclass(frozen=True)
class PlannerSettings:
    """The centroidal planners."""

    kind: str = choice("horizon", ("horizon", "instant"), "The MPC, or the paper's Algorithm 1.")
    gait: str = choice("trot", GAITS, "The gait in which the nodes follow `cmd_vel`.")
    alpha: float = number(100.0, 0, 1e6, "1/m²", "α, the weight of ‖Ḣ‖².")
    lambda_: float = number(30.0, 0, 1e6, "1/m²", "λ, the weight of ‖Ḣ − Ḣ_task‖².")
    gamma: float = number(1.0, 1e-3, 100, "", "γ, the weight of the squared foot forces.")
    rate: float = number(100.0, 50, 500, "Hz", "How often a plan is made.")
    horizon: int = number(10, 6, 30, "", "Intervals that the MPC looks ahead.")


@dataclass(frozen=True)
class ControlSettings:
    """The whole-body controller."""

    damping: float = number(3.0, 0.5, 8, "N m s/rad", "Joint damping when passive or faulted.")


@dataclass(frozen=True)
class QpSettings:
    """The solver behind the planners and the whole-body controller."""

    solver: str = choice("daqp", ("daqp", "osqp"), "QP back end.")
