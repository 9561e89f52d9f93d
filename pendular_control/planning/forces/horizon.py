"""The `horizon` planner: a convex centroidal MPC over forces and footholds.

    minimise  Σ_k Δt_k [ α ‖Ḣ‖² + λ ‖Ḣ − Ḣ_task‖² + γ Σ ‖f_i − f̄_i‖² + tracking ] + w Σ ‖δr‖²

Ḣ = Σ (r_i − c) × f_i is bilinear, and is linearised about the reference in forces, feet and centre
of mass alike. So the model contains the inverted pendulum, and the MPC can lower the two-foot floor
of Theorem 5 by choosing the net force and the feet, which that theorem holds fixed. γ counts from
the even share f̄ of the weight: counted from zero, it would pay the robot to sag.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from pendular_control.core.config import Config
from pendular_control.core.records import Records
from pendular_control.core.reference import Body, Reference, Solution
from pendular_control.core.seams import CostTerm, Prediction
from pendular_control.core.types import Array
from pendular_control.model.fitting import fitted
from pendular_control.model.robot_model import RobotModel
from pendular_control.numerics.compiled import kernel
from pendular_control.numerics.qp import QuadraticProgram, make_solver, solve_if_slack
from pendular_control.planning.forces import horizon_cost, horizon_qp
from pendular_control.planning.forces.horizon_cost import Weights
from pendular_control.planning.forces.rigid_body import (
    ANGLES,
    COM,
    HDOT,
    MOMENTUM,
    VELOCITY,
    linearise,
)

Outcome = tuple[Array, Array, Array]  # the forces, the footholds and the motion


@kernel
def pose_problem(
    body: Records[Body], reference: Records[Reference], weights: Records[Weights], try_slack: bool
) -> tuple[QuadraticProgram | None, Outcome | None]:
    """The QP. With `try_slack`, its optimum's outcome instead if no limit binds."""
    model, variables = linearise(body, reference), horizon_qp.number_variables(reference[0])
    problem = horizon_qp.build(model, weights[0], variables)
    if try_slack:
        x = solve_if_slack(problem)
        if len(x):
            return None, horizon_qp.unpack(x, model, variables)
    return problem, None


@kernel
def outcome(x: Array, body: Records[Body], reference: Records[Reference]) -> Outcome:
    """What `x` stands for."""
    variables = horizon_qp.number_variables(reference[0])
    return horizon_qp.unpack(x, linearise(body, reference), variables)


class HorizonPlanner:
    """The MPC. `costs` are added to its own."""

    def __init__(self, config: Config, model: RobotModel, costs: Sequence[CostTerm] = ()) -> None:
        self.solves = self.solver_calls = 0  # the rest found no limit binding, and needed no solver
        self._model, self._costs = model, costs
        self.configure(config)

    def configure(self, config: Config) -> None:
        s = fitted(config, self._model).planner
        self._solver = make_solver(config.qp.solver)
        # DAQP starts from the unconstrained optimum, so trying that first only saves calling it.
        self._try_slack = config.qp.solver == "daqp" and not self._costs
        self.weights = horizon_cost.Weights.new()
        w = self.weights[0]
        w.alpha = s.alpha
        w.task = s.lambda_
        w.gamma = s.gamma
        w.roll_pitch = s.attitude_weight
        w.yaw = s.yaw_weight
        w.height = s.height_weight
        w.velocity = s.velocity_weight
        w.spin = s.spin_weight
        w.foothold = s.foothold_weight
        w.attitude_gain = s.attitude_gain
        w.spin_gain = s.spin_gain
        w.max_force = s.max_force * config.guard.torque_fraction
        w.pace = self._model.scale.time

    def plan(self, body: Body, reference: Reference) -> Solution | None:
        problem, found = pose_problem(body.record, reference.record, self.weights, self._try_slack)
        self.solves += 1
        if problem is None:
            return found and Solution(*found)
        if self._costs:
            self._add_costs(problem, body, reference)
        self.solver_calls += 1
        x = self._solver.solve(problem)
        return None if x is None else Solution(*outcome(x, body.record, reference.record))

    def _add_costs(self, problem: QuadraticProgram, body: Body, reference: Reference) -> None:
        """Linearise the users' residuals about the optimum of the MPC's own cost.

        The prediction is affine in x, so for residuals that are linear in it this is exact.
        """

        def residuals(x: Array) -> Array:
            forces, footholds, motion = outcome(x, body.record, reference.record)
            knots = (motion[:, quantity] for quantity in (COM, VELOCITY, ANGLES, MOMENTUM))
            prediction = Prediction(forces, footholds, *knots, motion[1:, HDOT])  # type: ignore
            return np.concatenate(
                [np.ravel(c.residuals(prediction, reference)) for c in self._costs]
            )

        x = np.asarray(np.linalg.solve(problem.hessian, -problem.gradient), float)
        here = residuals(x)
        slopes = np.array([residuals(x + step) - here for step in np.eye(len(x))])
        problem.hessian[:] += slopes @ slopes.T
        problem.gradient[:] += slopes @ (here - x @ slopes)
