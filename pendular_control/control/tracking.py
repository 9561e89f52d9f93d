"""Following a plan: one whole-body QP per sample."""

from __future__ import annotations

import numpy as np

from pendular_control.control import whole_body_qp
from pendular_control.control.targets import interval_at, leg_targets, wrench_target
from pendular_control.core.compiled import kernel
from pendular_control.core.config import Config
from pendular_control.core.plan import Plan
from pendular_control.core.qp import QuadraticProgram, make_solver
from pendular_control.core.types import Array, JointCommand, State
from pendular_control.model.description import Description
from pendular_control.model.dynamics import Dynamics
from pendular_control.model.friction import friction_torque
from pendular_control.model.legs import leg_geometry

HOLD = 0.001  # s: a command is held for a period, so on average it acts half a period later
TRUNK_GAINS = (100.0, 20.0, 1.0)
WEIGHTS = (3.0, 0.02, 1.0, 100.0, 0.2)


@kernel
def _motor_terms(
    stance: Array, velocity: Array, damping: Array, dry: Array, gains: tuple[float, float, float]
) -> tuple[Array, Array, Array]:
    """Each joint's kp, kd and expected friction."""
    swing_kp, swing_kd, stance_kd = gains
    kp, kd, friction = np.empty(12), np.empty(12), np.empty(12)
    for j in range(12):
        kp[j], kd[j] = (0.0, stance_kd) if stance[j // 3] else (swing_kp, swing_kd)
        friction[j] = friction_torque(velocity[6 + j], damping[j], dry[j])
    return kp, kd, friction


class PlanTracker:
    """Feed-forward torque from the QP; the motors' own PD loops do the fast feedback."""

    def __init__(self, description: Description) -> None:
        self.forces = np.zeros((4, 3))
        self._description = description
        self._dynamics = Dynamics(description)
        self._geometry = leg_geometry(description)
        self._configuration, self._velocity = np.zeros(19), np.zeros(18)
        self._feet, self._jacobians = np.zeros((4, 3)), np.zeros((4, 3, 3))
        self._foot_task = np.zeros((4, 3))

    def configure(self, config: Config) -> None:
        control = config.control
        self._gains = (control.swing_kp, control.swing_kd, control.stance_kd)
        self._max_force = config.planner.max_force
        self._solver = make_solver(config.qp.solver)

    def command(self, state: State, plan: Plan, latency: float) -> JointCommand | None:
        """None if the solve failed."""
        robot, age, latency = self._description, state.time - plan.time, latency + HOLD
        interval = interval_at(plan.knot_times, age + latency)
        stance = plan.stance[interval]
        wrench = wrench_target(
            state.mass,
            state.inertia,
            state.com,
            state.com_velocity,
            state.rotation,
            state.angular_velocity_body,
            TRUNK_GAINS,
            age,
            latency,
            plan.knot_times,
            plan.com,
            plan.com_velocity,
            plan.roll_pitch_yaw,
            plan.angular_momentum,
        )
        attitude = leg_targets(
            self._geometry,
            robot.command_lower,
            robot.command_upper,
            robot.speed_limit,
            state.position,
            state.velocity,
            state.rotation,
            wrench[4],
            latency,
            age + latency,
            stance,
            plan.feet[interval],
            plan.swing_times,
            plan.swing_points,
            plan.swing_velocities,
            self._configuration,
            self._velocity,
            self._feet,
            self._jacobians,
            self._foot_task,
        )
        kp, kd, friction = _motor_terms(
            stance, self._velocity, state.joint_damping, robot.dry_friction, self._gains
        )
        self._dynamics.set_payload(state.payload, state.payload_moment_body)
        mass_matrix, bias = self._dynamics.equations_of_motion(self._configuration, self._velocity)
        axes = plan.ground_axes
        *problem, torque_map = whole_body_qp.build(
            mass_matrix,
            bias,
            friction,
            attitude,
            self._feet,
            self._jacobians,
            self._foot_task,
            stance,
            axes,
            plan.forces[interval],
            wrench,
            self._configuration,
            plan.friction,
            self._max_force,
            robot.torque_limit,
            WEIGHTS,
        )
        x = self._solver.solve(QuadraticProgram(*problem))
        if x is None:
            return None
        torque, self.forces = whole_body_qp.unpack(x, torque_map, stance, axes, robot.torque_limit)
        position, velocity = self._configuration[7:].copy(), self._velocity[6:].copy()
        return JointCommand(state.time, position, velocity, kp, kd, torque)
