"""The `instant` planner: the paper's Algorithm 1.

A PD law on the centre of mass gives the net force F, and the force QP shares it among the feet.
Nothing looks ahead. Attitude is held only through λ ‖Ḣ − Ḣ_task‖² (Theorem 7).
"""

from __future__ import annotations

import numpy as np

from pendular_control.centroidal.force_qp import build_force_qp
from pendular_control.core.constants import GRAVITY
from pendular_control.core.qp import Solver
from pendular_control.core.settings.control import PlannerSettings
from pendular_control.core.types import Array
from pendular_control.planning.preview import Body, Preview
from pendular_control.planning.rigid_body import attitude_task, inertia_maps, roll_out, turn_rate

CONE_SHARE = 0.9  # of the friction that F may use, so that the QP's pyramids can always supply it
MIN_SUPPORT = 0.2  # share of the weight that F keeps


def _net_force(
    body: Body, preview: Preview, normal: Array, friction: float, feet: int, s: PlannerSettings
) -> Array:
    acceleration = s.position_gain * (preview.com[0] - body.com)
    acceleration += s.velocity_gain * (preview.velocity[0] - body.velocity)
    acceleration += (preview.velocity[1] - preview.velocity[0]) / preview.times[1] - body.pull
    acceleration[2] += GRAVITY
    load = float(acceleration @ normal)
    shear = acceleration - load * normal
    load = min(max(load, MIN_SUPPORT * GRAVITY), CONE_SHARE * feet * s.max_force / body.mass)
    shear *= min(1.0, CONE_SHARE * friction * load / max(float(np.linalg.norm(shear)), 1e-9))
    return body.mass * (load * normal + shear)


def plan_instant(
    body: Body,
    preview: Preview,
    normal: Array,
    yaw_rate: float,
    friction: float,
    settings: PlannerSettings,
    solver: Solver,
) -> tuple[Array, Array] | None:
    """Forces (N, 4, 3) and the motion that they give, or None if a solve failed.

    Only the present stance is solved for. Should the plan outlive it, later feet share the weight.
    """
    maps = inertia_maps(body, preview)
    stance = preview.spell >= 0
    forces = stance[:, :, None] * preview.foot_force[:, None, :]
    down = stance[0]
    if down.any():
        tilt = body.roll_pitch_yaw - preview.roll_pitch_yaw[0]
        spin = np.subtract(turn_rate(maps[0], tuple(body.momentum)), (0.0, 0.0, yaw_rate))
        task = attitude_task(
            body.roll_pitch_yaw[2],
            tuple(tilt),
            tuple(spin),
            settings.attitude_gain,
            settings.spin_gain,
        )
        problem = build_force_qp(
            preview.feet[0, down],
            body.com,
            _net_force(body, preview, normal, friction, int(down.sum()), settings),
            alpha=settings.alpha,
            gamma=settings.gamma,
            mu=friction,
            task_weight=settings.lambda_,
            task=np.array(task),
            normal=normal,
            max_normal_force=settings.max_force,
        )
        solution = solver.solve(problem)
        if solution is None:
            return None
        for k in np.flatnonzero((stance == down).all(axis=1)):
            forces[k, down] = solution.reshape(-1, 3)
    # Moments are taken where the QP took them, and the first is held as the body moves on.
    centres = (preview.com[:-1] + preview.com[1:]) / 2
    centres[0] = body.com
    moment = np.cross(preview.feet - centres[:, None], forces).sum(axis=1)
    still = preview._replace(foot_force=np.zeros_like(preview.foot_force))
    states = np.empty((len(maps) + 1, 5, 3))
    roll_out(body, still, maps, forces.sum(axis=1), moment, 0, 1.0, states)
    return forces, states
