"""The `instant` planner: the paper's Algorithm 1.

A PD law on the centre of mass gives the net force F, and the force QP shares it among the feet.
Nothing looks ahead. Attitude is held only through λ ‖Ḣ − Ḣ_task‖² (Theorem 7).
"""

from __future__ import annotations

import numpy as np

from pendular_control.centroidal.force_qp import build_force_qp
from pendular_control.core.config import Config
from pendular_control.core.constants import GRAVITY
from pendular_control.core.records import Records
from pendular_control.core.reference import Body, Reference, Solution
from pendular_control.core.types import Array
from pendular_control.model.fitting import fitted
from pendular_control.model.robot_model import RobotModel
from pendular_control.numerics.compiled import kernel
from pendular_control.numerics.qp import make_solver
from pendular_control.numerics.rotations import yawed
from pendular_control.numerics.vectors import UP, Vec3, row, vec
from pendular_control.planning.forces.rigid_body import attitude_task, linearise

CONE_SHARE = 0.9  # of the friction that F may use, so that the QP's pyramids can always supply it
MIN_SUPPORT = 0.2  # share of the weight that F keeps


@kernel
def _task(
    bodies: Records[Body], wanted: Records[Reference], stiffness: float, damping: float
) -> Vec3:
    body, reference = bodies[0], wanted[0]
    tilt = body.roll_pitch_yaw - row(reference.roll_pitch_yaw, 0)
    turning = reference.yaw_rate * UP + row(reference.spin, 0)
    spin = linearise(bodies, wanted).to_rates[0] @ vec(body.momentum) - turning
    feedback = yawed(attitude_task(tilt, spin, stiffness, damping), body.roll_pitch_yaw[2])
    return row(reference.hdot_task, 0) + feedback


class InstantPlanner:
    """Only the present stance is solved for. In any later one, the feet share the weight."""

    def __init__(self, config: Config, model: RobotModel) -> None:
        self._model = model
        self.configure(config)

    def configure(self, config: Config) -> None:
        self._settings, self._solver = (
            fitted(config, self._model).planner,
            make_solver(config.qp.solver),
        )
        self._max_force = self._settings.max_force * config.guard.torque_fraction

    def plan(self, body: Body, reference: Reference) -> Solution | None:
        s, stance = self._settings, reference.stance
        forces, down = stance[:, :, None] * reference.even_force[:, None, :], stance[0]
        if not down.any():
            return Solution(forces)
        spells = down, reference.spell[0, down].astype(int)
        normal, friction = reference.normals[spells].sum(axis=0), reference.friction[spells].min()
        normal /= np.linalg.norm(normal)
        problem = build_force_qp(
            reference.footholds[spells],
            body.com,
            self._net_force(body, reference, normal, friction, int(down.sum())),
            alpha=s.alpha,
            gamma=s.gamma,
            mu=friction,
            task_weight=s.lambda_,
            task=np.array(_task(body.record, reference.record, s.attitude_gain, s.spin_gain)),
            normal=normal,
            max_normal_force=self._max_force,
        )
        solution = self._solver.solve(problem)
        if solution is None:
            return None
        for k in np.flatnonzero((stance == down).all(axis=1)):
            forces[k, down] = solution.reshape(-1, 3)
        return Solution(forces)

    def _net_force(
        self, body: Body, reference: Reference, normal: Array, friction: float, feet: int
    ) -> Array:
        s, velocity = self._settings, reference.velocity
        acceleration = s.position_gain * (reference.com[0] - body.com)
        acceleration += s.velocity_gain * (velocity[0] - body.velocity)
        acceleration += (velocity[1] - velocity[0]) / reference.times[1] - body.pull
        acceleration[2] += GRAVITY
        load = float(acceleration @ normal)
        shear = acceleration - load * normal
        load = min(
            max(load, MIN_SUPPORT * GRAVITY), CONE_SHARE * feet * self._max_force / body.mass
        )
        shear *= min(1.0, CONE_SHARE * friction * load / max(float(np.linalg.norm(shear)), 1e-9))
        return np.asarray(body.mass * (load * normal + shear))
