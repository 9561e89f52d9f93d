"""Following a plan: one whole-body QP per sample."""

from __future__ import annotations

from operator import attrgetter

import numpy as np

from pendular_control.control import whole_body_qp
from pendular_control.control.targets import TARGETS, aim_body, aim_legs
from pendular_control.core.compiled import Record, kernel, layout
from pendular_control.core.config import Config
from pendular_control.core.plan import PLAN, Plan
from pendular_control.core.qp import QuadraticProgram, make_solver, solve_if_slack
from pendular_control.core.types import Array, JointCommand, State
from pendular_control.model.description import Description
from pendular_control.model.dynamics import Dynamics
from pendular_control.model.envelope import envelope
from pendular_control.model.payload import add_payload
from pendular_control.model.record import ROBOT, robot_record

JOINT_POWER_SHARE = 0.5  # of the envelope's power that one joint may take
HOLD = 0.001  # s: a command is held for a period, so on average it acts half a period later

SETTINGS = layout(swing_kp=float, swing_kd=float, stance_kd=float, max_force=float, max_power=float)
MEMORY = layout(robot=ROBOT, settings=SETTINGS, plan=PLAN, targets=TARGETS, forces=(4, 3))
_plan_fields = attrgetter(*(PLAN.names or ()))


@kernel
def _aim(
    memory: np.ndarray,
    time: float,
    latency: float,
    position: Array,
    velocity: Array,
    rotation: Array,
    rate_body: Array,
    mass: float,
    inertia: Array,
    com: Array,
    com_velocity: Array,
    damping: Array,
) -> None:
    targets, plan, robot = memory[0].targets, memory[0].plan, memory[0].robot
    age = time - plan.time
    aim_body(targets, plan, age, latency, mass, inertia, com, com_velocity, rotation, rate_body)
    aim_legs(targets, plan, robot, age, latency, position, velocity, rotation, damping)


@kernel
def _build(
    memory: np.ndarray, mass_matrix: Array, bias: Array
) -> tuple[Array, Array, Array, Array, Array, Array]:
    m = memory[0]
    limits = np.empty(12)
    for j in range(12):
        by_power = JOINT_POWER_SHARE * m.settings.max_power / abs(m.targets.velocity[6 + j])
        limits[j] = min(m.robot.torque_limit[j], by_power)
    return whole_body_qp.build(m.targets, m.plan, mass_matrix, bias, m.settings.max_force, limits)


@kernel
def _apply(memory: np.ndarray, x: Array, torque_map: Array, rows: Array) -> None:
    """Write the command's position, velocity, kp, kd and torque as `rows`."""
    m: Record = memory[0]
    targets, gains = m.targets, m.settings
    stance, limits = targets.stance[:], m.robot.torque_limit[:]
    whole_body_qp.unpack(x, torque_map, stance, m.plan.ground_axes[:], limits, rows[4], m.forces[:])
    for j in range(12):
        rows[0, j], rows[1, j] = targets.configuration[7 + j], targets.velocity[6 + j]
        rows[2, j] = 0.0 if stance[j // 3] else gains.swing_kp
        rows[3, j] = gains.stance_kd if stance[j // 3] else gains.swing_kd


@kernel
def _apply_if_slack(
    memory: np.ndarray,
    mass_matrix: Array,
    bias: Array,
    payload: float,
    moment_body: Array,
    rows: Array,
) -> bool:
    """Add the payload to M and h, then solve the QP if no limit binds."""
    targets = memory[0].targets
    add_payload(mass_matrix, bias, payload, moment_body, targets.attitude[:], targets.velocity[:])
    hessian, gradient, constraints, lower, upper, torque_map = _build(memory, mass_matrix, bias)
    x = solve_if_slack(hessian, gradient, constraints, lower, upper)
    if len(x):
        _apply(memory, x, torque_map, rows)
    return len(x) > 0


class PlanTracker:
    """Feed-forward torque from the QP; the motors' own PD loops do the fast feedback."""

    def __init__(self, description: Description) -> None:
        self._description, self._dynamics = description, Dynamics(description)
        self._memory = np.zeros(1, MEMORY)
        self._memory["robot"] = robot_record(description)
        self._configuration = self._memory["targets"]["configuration"][0]
        self._velocity = self._memory["targets"]["velocity"][0]
        self._plan_slot, self._forces = self._memory["plan"], self._memory["forces"][0]
        self._plan: Plan | None = None

    @property
    def forces(self) -> Array:
        """The foot forces of the last command."""
        return self._forces.copy()

    def configure(self, config: Config) -> None:
        control = config.control
        gains = (control.swing_kp, control.swing_kd, control.stance_kd)
        robot, known = self._description, self._memory["robot"]
        limits = envelope(robot, config.guard)
        self._memory["settings"] = (*gains, config.planner.max_force, limits.power)
        known["torque_limit"], known["speed_limit"] = limits.torque, limits.planned_speed
        known["command_lower"] = np.maximum(robot.command_lower, limits.lower)
        known["command_upper"] = np.minimum(robot.command_upper, limits.upper)
        self._solver = make_solver(config.qp.solver)

    def command(self, state: State, plan: Plan, latency: float) -> JointCommand | None:
        """None if the solve failed."""
        memory, rows = self._memory, np.empty((5, 12))
        if plan is not self._plan:
            self._plan, self._plan_slot[0] = plan, _plan_fields(plan)
        _aim(
            memory,
            state.time,
            latency + HOLD,
            state.position,
            state.velocity,
            state.rotation,
            state.angular_velocity_body,
            state.mass,
            state.inertia,
            state.com,
            state.com_velocity,
            state.joint_damping,
        )
        mass_matrix, bias = self._dynamics.equations_of_motion(self._configuration, self._velocity)
        # On most ticks no limit binds, and the optimum is found without leaving compiled code.
        if not _apply_if_slack(
            memory, mass_matrix, bias, state.payload, state.payload_moment_body, rows
        ):
            *problem, torque_map = _build(memory, mass_matrix, bias)
            x = self._solver.solve(QuadraticProgram(*problem))
            if x is None:
                return None
            _apply(memory, x, torque_map, rows)
        return JointCommand(state.time, *rows)
