"""What a trial keeps of each tick, and the figures that it is scored by."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from scipy.ndimage import uniform_filter1d

from pendular_control.core.constants import GRAVITY
from pendular_control.core.plan import Plan
from pendular_control.core.types import Array
from pendular_control.robot.simulation import CONTROL_PERIOD
from pendular_control.stages import STAGES
from pendular_control.studies.force_figures import force_figures

if TYPE_CHECKING:
    from pendular_control.studies.trial import Tick

AVERAGING = 0.5  # s, a stride or more: speed ripples within one, whatever the controller does
MIN_TRANSPORT_SPEED = 0.1  # m/s, below which energy per metre means nothing
FIGURES = {  # those that equal settings repeat exactly, with labels for plots
    "time": "time at the end or the fall (s)",
    "speed": "speed (m/s)",
    "yaw_rate": "yaw rate (rad/s)",
    "velocity_error": "velocity error (m/s)",
    "yaw_rate_error": "yaw rate error (rad/s)",
    "tilt_deg": "tilt (°)",
    "height": "trunk height (m)",
    "height_ripple": "height ripple (m)",
    "estimate_error": "velocity estimate error (m/s)",
    "hdot_per_kg": "‖Ḣ‖/m (m²/s²)",
    "commanded_hdot_per_kg": "commanded ‖Ḣ‖/m (m²/s²)",
    "power": "mechanical power (W)",
    "transport_cost": "cost of transport",
    "travelled": "distance from the start (m)",
    "climbed": "height climbed (m)",
    "drift_percent": "odometry drift (% of path)",
    "failed_solves": "failed solves",
    "skill_time": "time from a skill to standing (s)",
    "landing_error": "landing error (m)",
    "landing_yaw_error_deg": "landing yaw error (°)",
    "turned_deg": "turn of a jump (°)",
    "floor_per_kg": "two-foot floor (m²/s²)",
    "least_friction_margin": "least friction margin (N)",
    "cone_binding_share": "share of time on a cone",
    "zmp_pivot_gap": "ZMP to pivot (m)",
    "task_limited_share": "share of time limiting Ḣ_task",
}
_NO_PLAN = Plan()
_SHAPES: dict[str, tuple[int, ...]] = {
    "time": (),  # s since the start
    "command": (3,),  # vx, vy, yaw rate
    "position": (3,),
    "rotation": (3, 3),
    "velocity": (3,),
    "angular_velocity_body": (3,),
    "angular_momentum": (3,),
    "joint_velocity": (12,),
    "joint_torque": (12,),
    "foot_force": (4, 3),
    "estimated_position": (3,),
    "estimated_velocity": (3,),
    "commanded_force": (4, 3),
    "lever": (4, 3),  # from the estimated centre of mass to each point of contact
    "ground_normal": (3,),
    "heading": (),  # of the plan's cones, as are the next two
    "normals": (4, 3),
    "frictions": (4,),
    "task_limited": (),  # 1 or 0, and NaN without a task
    "cost": (5,),  # s: the tick, its three stages, and one physics step
}


class TrialLog:
    """The newest `capacity` ticks, so that a long run's memory stays flat."""

    def __init__(self, capacity: int) -> None:
        self.count = 0
        self._capacity = capacity
        self._columns = {name: np.zeros((capacity, *shape)) for name, shape in _SHAPES.items()}

    def add(self, tick: Tick) -> None:
        """Keep one tick."""
        simulator, controller, command = tick.simulator, tick.controller, tick.command
        truth, state = tick.truth, controller.state
        stages, plan = controller.stage_times, controller.plan or _NO_PLAN
        contact = state.com + simulator.description.foot_radius * state.ground_normal
        interval = plan.interval_at(state.time)
        values = (
            simulator.elapsed,
            (command.vx, command.vy, command.yaw_rate) if command.gait != "stand" else 0.0,
            truth.position,
            truth.rotation,
            truth.velocity,
            truth.angular_velocity_body,
            truth.angular_momentum,
            truth.joint_velocity,
            truth.joint_torque,
            truth.foot_force,
            state.position,
            state.velocity,
            np.nan if plan.direct and not plan.jumping else controller.forces,
            state.foot_position - contact,
            state.ground_normal,
            plan.heading,
            plan.normals[interval],
            plan.frictions[interval],
            np.nan if command.hdot is None else plan.task_limited,
            (tick.cost, *(stages[stage] for stage in STAGES), simulator.physics_time),
        )
        row = self.count % self._capacity
        for column, value in zip(self._columns.values(), values, strict=True):
            column[row] = value
        self.count += 1

    def series(self) -> dict[str, Array]:
        """The columns in order of time, with the twist and both Ḣ worked out."""
        rows = np.arange(max(self.count - self._capacity, 0), self.count) % self._capacity
        series = {name: column[rows] for name, column in self._columns.items()}
        rotation, (vx, vy, _) = series["rotation"], series["velocity"].T
        yaw = np.arctan2(rotation[:, 1, 0], rotation[:, 0, 0])
        cos, sin = np.cos(yaw), np.sin(yaw)
        yaw_rate = np.einsum("ti,ti->t", rotation[:, 2], series["angular_velocity_body"])
        series["twist"] = np.column_stack((cos * vx + sin * vy, cos * vy - sin * vx, yaw_rate))
        momentum = series["angular_momentum"]
        series["hdot"] = np.diff(momentum, axis=0, prepend=momentum[:1]) / CONTROL_PERIOD
        series["commanded_hdot"] = np.cross(series["lever"], series["commanded_force"]).sum(1)
        return series


def _rms(rows: Array) -> float:
    return float(np.sqrt(np.square(rows).sum() / len(rows)))


def motion_figures(series: dict[str, Array], mass: float, scored: float) -> dict[str, float]:
    """How the robot moved over the last `scored` seconds, from the simulator's truth."""
    last = {name: rows[-max(round(scored / CONTROL_PERIOD), 1) :] for name, rows in series.items()}
    miss = last["twist"] - last["command"]
    window = min(round(AVERAGING / CONTROL_PERIOD), len(miss))
    miss = uniform_filter1d(miss, window, axis=0)[window // 2 : len(miss) - (window - 1) // 2]
    speed = float(np.linalg.norm(last["twist"][:, :2].mean(axis=0)))
    power = float(np.maximum(last["joint_torque"] * last["joint_velocity"], 0).sum(axis=1).mean())
    walking = speed > MIN_TRANSPORT_SPEED
    return {
        "speed": speed,
        "yaw_rate": float(last["twist"][:, 2].mean()),
        "velocity_error": _rms(miss[:, :2]),
        "yaw_rate_error": _rms(miss[:, 2]),
        "tilt_deg": _rms(np.degrees(np.arccos(last["rotation"][:, 2, 2].clip(-1, 1)))),
        "height": float(last["position"][:, 2].mean()),
        "height_ripple": float(last["position"][:, 2].std()),
        "estimate_error": _rms(last["estimated_velocity"] - last["velocity"]),
        "hdot_per_kg": float(np.linalg.norm(last["hdot"], axis=1).mean() / mass),
        "commanded_hdot_per_kg": float(
            np.linalg.norm(last["commanded_hdot"], axis=1).mean() / mass
        ),
        "power": power,
        "transport_cost": power / (mass * GRAVITY * speed) if walking else np.nan,
        **force_figures(last, mass),
        "task_limited_share": float(last["task_limited"].mean()),
    }


def cost_figures(series: dict[str, Array]) -> dict[str, float]:
    """Microseconds of this computer's time. A stage counts only in the ticks in which it ran."""
    *parts, physics = 1e6 * series["cost"].T
    ran = parts[0] > 0  # a lost sample costs no tick
    figures = {"physics_step_us": float(physics.mean())}
    for name, part in zip(("tick", *STAGES), parts, strict=True):
        times = part[ran & (part > 0)]
        values = (times.mean(), *np.percentile(times, (50, 99))) if len(times) else [np.nan] * 3
        for statistic, value in zip(("mean", "p50", "p99"), values, strict=True):
            figures[f"{name}_{statistic}_us"] = float(value)
    return figures
