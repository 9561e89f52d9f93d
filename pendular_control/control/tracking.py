"""Following a plan: one whole-body QP per sample."""

from __future__ import annotations

from pendular_control.control import targets, whole_body_qp
from pendular_control.core.config import Config
from pendular_control.core.plan import Plan
from pendular_control.core.records import Record, Records, array_field, copy_fields
from pendular_control.core.types import Array, State
from pendular_control.model.envelope import Envelope, envelope
from pendular_control.model.equations import Equations, equations_of, write_equations
from pendular_control.model.motors import MotorCommand
from pendular_control.model.payload import add_payload
from pendular_control.model.robot_model import Robot, RobotModel
from pendular_control.numerics.compiled import inner, kernel
from pendular_control.numerics.qp import QuadraticProgram, make_solver, solve_if_slack

JOINT_POWER_SHARE = 0.5  # of the envelope's power that one joint may take
HOLD = 0.001  # s: a command is held for a period, so on average it acts half a period later


class Gains(Record):
    swing_kp: float
    swing_kd: float
    stance_kd: float


class Memory(Record):
    robot: Robot
    equations: Equations
    limits: Envelope
    gains: Gains
    cost: whole_body_qp.Cost
    targets: targets.Targets
    forces: Array = array_field(4, 3)


@inner
def aim(
    memory: Records[Memory], state: Records[State], plan: Records[Plan], latency: float
) -> None:
    """Fill in the targets, and the torque that each joint may use at its target speed."""
    m, time = memory[0], state[0].time - plan[0].time + latency
    targets.aim_body(m.targets, plan[0], state[0], latency, m.robot.scale.time)
    targets.aim_contacts(m.targets, plan[0], state[0], time, m.robot.scale.speed)
    for leg in range(4):
        targets.aim_leg(m.targets, leg, plan[0], time, m.robot, m.limits)
    targets.aim_friction(m.targets, state[0].joint_damping, m.robot.dry_friction)
    for j in range(12):
        by_power = JOINT_POWER_SHARE * m.limits.power / (abs(m.targets.velocity[6 + j]) + 1e-9)
        m.cost.torque_limit[j] = min(m.limits.torque[j], by_power)


@inner
def pose_problem(
    memory: Records[Memory], mass_matrix: Array, bias: Array
) -> tuple[QuadraticProgram, Array]:
    """The QP, and the matrix that turns [x; 1] into torques."""
    maps = whole_body_qp.eliminate(memory[0].targets, mass_matrix, bias)
    return whole_body_qp.build(memory[0].targets, memory[0].cost, maps), maps.torque


@kernel
def _apply(
    memory: Records[Memory], x: Array, torque_map: Array, out: Records[MotorCommand]
) -> None:
    m, command = memory[0], out[0]
    whole_body_qp.unpack(x, m.targets, m.cost, torque_map, command.torque, m.forces)
    for j in range(12):
        planted = m.targets.feet[j // 3].planted
        command.position[j] = m.targets.joint_position[j]
        command.velocity[j] = m.targets.velocity[6 + j]
        command.kp[j] = 0.0 if planted and not m.targets.feet[j // 3].dropping else m.gains.swing_kp
        command.kd[j] = m.gains.stance_kd if planted else m.gains.swing_kd


@kernel
def _track_if_slack(
    memory: Records[Memory],
    state: Records[State],
    plan: Records[Plan],
    latency: float,
    out: Records[MotorCommand],
) -> tuple[QuadraticProgram, Array] | None:
    """Pose the QP and apply its optimum. If a limit binds, return it as it was posed."""
    aim(memory, state, plan, latency)
    equations, wanted = memory[0].equations, memory[0].targets
    write_equations(equations, wanted.attitude, wanted.joint_position, wanted.velocity)
    add_payload(equations.mass_matrix, equations.bias, state[0], wanted.attitude, wanted.velocity)
    problem, torque_map = pose_problem(memory, equations.mass_matrix, equations.bias)
    x = solve_if_slack(problem)
    if not len(x):
        return problem, torque_map
    _apply(memory, x, torque_map, out)
    return None


class PlanTracker:
    """Feed-forward torque from the QP; the motors' own PD loops do the fast feedback."""

    def __init__(self, model: RobotModel) -> None:
        self.solves = self.solver_calls = 0  # the rest found no limit binding, and needed no solver
        self._model = model
        self.memory = Memory.new()
        memory = self.memory[0]
        memory.robot, memory.equations = model.record[0], equations_of(model)
        whole_body_qp.set_weights(memory.cost, model.scale)
        self._forces = memory.forces

    @property
    def forces(self) -> Array:
        """The foot forces of the last command."""
        return self._forces.copy()

    def configure(self, config: Config) -> None:
        """Take settings that are fitted to the robot."""
        control, planner, memory = config.control, config.planner, self.memory[0]
        copy_fields(memory.gains, control)
        memory.limits = envelope(self._model, config.guard).record[0]
        alpha = planner.alpha if control.whole_body_alpha < 0 else control.whole_body_alpha
        memory.cost.alpha, memory.cost.task = alpha, planner.lambda_
        memory.cost.max_force = planner.max_force
        self._solver = make_solver(config.qp.solver)

    def track(self, state: State, plan: Plan, latency: float, out: Records[MotorCommand]) -> bool:
        """Write a command into `out`. If the solve fails, leave it as it is and return False."""
        memory = self.memory
        self.solves += 1
        # On most ticks no limit binds, and the optimum is found without leaving compiled code.
        unsolved = _track_if_slack(memory, state.record, plan.record, latency + HOLD, out)
        if unsolved is None:
            return True
        self.solver_calls += 1
        problem, torque_map = unsolved
        x = self._solver.solve(problem)
        if x is not None:
            _apply(memory, x, torque_map, out)
        return x is not None
