"""The `horizon` planner: a convex centroidal MPC over forces and footholds.

    minimise  Σ_k Δt_k [ α ‖Ḣ‖² + λ ‖Ḣ − Ḣ_task‖² + γ Σ ‖f_i − f̄_i‖² + tracking ] + w Σ ‖δr‖²

Ḣ = Σ (r_i − c) × f_i is bilinear, and is linearised about the preview in forces, feet and centre
of mass alike. So the model contains the inverted pendulum, and the MPC can lower the two-foot floor
of Theorem 5 by choosing the net force and the feet, which that theorem holds fixed. γ counts from
the even share f̄ of the weight: counted from zero, it would pay the robot to sag.
"""

from __future__ import annotations

import numpy as np

from pendular_control.core.compiled import kernel
from pendular_control.core.config import Config
from pendular_control.core.qp import QuadraticProgram, make_solver, solve_if_slack
from pendular_control.core.types import Array
from pendular_control.planning.horizon_qp import Weights, build, unpack
from pendular_control.planning.preview import Body, Preview
from pendular_control.planning.rigid_body import inertia_maps


@kernel
def _plan_if_slack(
    body: Body,
    preview: Preview,
    axes: Array,
    yaw_rate: float,
    bounds: Array,
    weights: Weights,
    friction: float,
    max_force: float,
    places: Array,
) -> tuple[Array, Array]:
    maps = inertia_maps(body, preview)
    problem = build(body, preview, maps, axes, yaw_rate, bounds, weights, friction, max_force)
    x = solve_if_slack(*problem)
    if len(x):
        return unpack(x, body, preview, maps, axes, bounds, places)
    return np.empty((0, 4, 3)), np.empty((0, 5, 3))


class HorizonPlanner:
    """The MPC for one set of settings."""

    def __init__(self, config: Config) -> None:
        s = config.planner
        self._solver, self._max_force = make_solver(config.qp.solver), s.max_force
        # DAQP starts from the unconstrained optimum, so trying that first only saves calling it.
        self._try_slack = config.qp.solver == "daqp"
        self._weights = Weights(
            alpha=s.alpha,
            task=s.lambda_,
            gamma=s.gamma,
            roll_pitch=s.attitude_weight,
            yaw=s.yaw_weight,
            height=s.height_weight,
            velocity=s.velocity_weight,
            spin=s.spin_weight,
            foothold=s.foothold_weight,
            attitude_gain=s.attitude_gain,
            spin_gain=s.spin_gain,
        )

    def plan(
        self,
        body: Body,
        preview: Preview,
        axes: Array,
        yaw_rate: float,
        friction: float,
        places: Array,
        shift_bounds: Array,
    ) -> tuple[Array, Array] | None:
        """Forces (N, 4, 3) and the motion that they give, or None if the solve failed.

        The footholds in `places` and in the preview are moved to those chosen.
        """
        terms = (axes, yaw_rate, shift_bounds, self._weights, friction, self._max_force)
        if self._try_slack:
            solved = _plan_if_slack(body, preview, *terms, places)
            if len(solved[0]):
                return solved
        maps = inertia_maps(body, preview)
        x = self._solver.solve(QuadraticProgram(*build(body, preview, maps, *terms)))
        return None if x is None else unpack(x, body, preview, maps, axes, shift_bounds, places)
