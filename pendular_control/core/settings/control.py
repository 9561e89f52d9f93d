"""Settings of the estimator, the planner and the whole-body controller."""

from __future__ import annotations

from dataclasses import dataclass

from pendular_control.core.constants import GAITS
from pendular_control.core.settings.declare import choice, number, sized, switch


@dataclass(frozen=True)
class CommandSettings:
    """Limits and ramps on what the user asks for."""

    max_forward: float = sized(5.0, 0, 6, "m/s", "Forward commands are clamped to this.")
    max_backward: float = sized(1.5, 0, 3, "m/s", "Backward commands are clamped to this.")
    max_sideways: float = sized(1.2, 0, 1.5, "m/s", "Sideways commands are clamped to this.")
    max_yaw_rate: float = sized(4.5, 0, 5, "rad/s", "Turning commands are clamped to this.")
    acceleration: float = number(2.0, 0.1, 6, "m/s²", "Ramp of the velocity command.")
    yaw_acceleration: float = sized(6.0, 0.1, 20, "rad/s²", "Ramp of the turning command.")


@dataclass(frozen=True)
class EstimatorSettings:
    """The state estimator."""

    accel_noise: float = number(0.03, 1e-3, 2, "m/s/√s", "Noise density of the accelerometer.")
    gyro_noise: float = number(0.002, 1e-5, 0.1, "rad/√s", "Noise density of the gyroscope.")
    leg_noise: float = number(0.1, 0.005, 2, "m/s", "Error of a planted foot's velocity.")
    orientation_noise: float = number(0.02, 1e-4, 1, "rad", "Error of the IMU's own orientation.")
    level_floor: bool = switch(True, "Hold the height to the slope that the feet feel.")
    adapt: bool = switch(True, "Learn the payload, the joint damping and the ground's friction.")


@dataclass(frozen=True)
class GaitSettings:
    """Posture, rhythm and swing."""

    body_height: float = sized(0.29, 0.2, 0.34, "m", "Height of the trunk above the ground.")
    swing_height: float = sized(0.085, 0.02, 0.18, "m", "Foot lift on even ground.")
    stance_width: float = sized(0.25, 0.15, 0.35, "m", "Distance between left and right feet.")
    period_scale: float = number(1.0, 0.7, 1.6, "", "Stretches the stride period of every gait.")
    reflexes: bool = switch(True, "React to early and late touchdowns, and to hitting a step.")
    economy: bool = switch(True, "Trot with long, low steps and a free trunk where that is safe.")


@dataclass(frozen=True)
class PlannerSettings:
    """The centroidal planners."""

    kind: str = choice(
        "horizon", ("horizon", "instant"), "The MPC, or the paper's Algorithm 1.", plugin="planners"
    )
    gait: str = choice(
        "trot", GAITS, "The gait in which the nodes follow `cmd_vel`.", others="a gait of your own"
    )
    alpha: float = sized(100.0, 0, 1e6, "1/m²", "α, the weight of ‖Ḣ‖².")
    lambda_: float = sized(30.0, 0, 1e6, "1/m²", "λ, the weight of ‖Ḣ − Ḣ_task‖².")
    gamma: float = number(1.0, 0.01, 10, "", "γ, the weight of the squared foot forces.")
    friction: float = number(0.75, 0.15, 1.2, "", "μ of the cones, until a slip shows less.")
    max_force: float = sized(250.0, 80, 400, "N", "Largest normal force on one foot.")
    rate: float = number(100.0, 50, 500, "Hz", "How often a plan is made.")
    horizon: int = number(10, 6, 30, "", "Intervals that the MPC looks ahead.")
    choose_footholds: bool = switch(True, "Let the MPC move each foothold from its usual place.")
    ease_off: bool = switch(True, "Near the friction limit, speed up gently and take short steps.")
    attitude_weight: float = sized(3.5e6, 0, 2e7, "N²/rad²", "MPC weight of roll and pitch.")
    yaw_weight: float = sized(1e6, 0, 2e7, "N²/rad²", "MPC weight of yaw.")
    height_weight: float = sized(5e6, 0, 5e7, "N²/m²", "MPC weight of height.")
    velocity_weight: float = sized(4.3e4, 0, 3e5, "N² s²/m²", "MPC weight of velocity.")
    spin_weight: float = sized(3e3, 0, 1e5, "N² s²/rad²", "MPC weight of angular velocity.")
    foothold_weight: float = sized(3.3e5, 1e4, 1e7, "N²/m²", "MPC weight of moving a foothold.")
    position_gain: float = sized(100.0, 0, 1000, "1/s²", "P gain of `instant`'s net force.")
    velocity_gain: float = sized(5.0, 0, 60, "1/s", "D gain of `instant`'s net force.")
    attitude_gain: float = sized(200.0, 0, 2000, "N m/rad", "P gain of Ḣ_task.")
    spin_gain: float = sized(15.0, 0, 100, "N m s/rad", "D gain of Ḣ_task.")
    costs: str = choice(
        "", (), "Terms to add to the cost of `horizon`, with commas.", live=False, plugin="costs"
    )
    behaviour: str = choice(
        "locomotion",
        ("locomotion",),
        "What the robot does once it stands.",
        live=False,
        plugin="behaviours",
    )
    terrain: str = choice(
        "felt", ("felt",), "What is known of the ground.", live=False, plugin="terrains"
    )


@dataclass(frozen=True)
class ControlSettings:
    """The whole-body controller."""

    whole_body_alpha: float = sized(
        -1.0, -1, 1e6, "1/m²", "α in the whole-body QP; if negative, `planner.alpha`."
    )
    trunk_weight: float = number(
        0.94, 0, 1, "", "How firmly the trunk is held still against the legs' swing."
    )
    swing_kp: float = sized(50.0, 0, 100, "N m/rad", "Motor stiffness of a swinging leg.")
    swing_kd: float = sized(1.0, 0, 5, "N m s/rad", "Motor damping of a swinging leg.")
    stance_kd: float = sized(0.8, 0, 5, "N m s/rad", "Motor damping of a leg on the ground.")
    posture_kp: float = sized(70.0, 10, 120, "N m/rad", "Stiffness while getting up or down.")
    posture_kd: float = sized(2.5, 0.5, 8, "N m s/rad", "Damping while getting up or down.")
    damping: float = sized(3.0, 0.5, 8, "N m s/rad", "Joint damping when passive or faulted.")
    stand_up_time: float = number(1.6, 0.5, 10, "s", "Time to rise from lying, or to lie down.")
    plan_timeout: float = number(0.15, 0.03, 0.3, "s", "Age at which a plan gives way to damping.")
    fall_angle: float = number(1.1, 0.3, 1.5, "rad", "Tilt of the trunk that counts as a fall.")


@dataclass(frozen=True)
class QpSettings:
    """The solver behind the planners and the whole-body controller."""

    solver: str = choice("daqp", ("daqp", "osqp"), "QP back end.")
