"""The whole-body QP's rows and cost against Pinocchio, at a pose that is anything but level."""

from dataclasses import replace

import numpy as np
import pinocchio as pin
import pytest
from scipy.spatial.transform import Rotation

from pendular_control import Command, Config, Mode
from pendular_control.control.tracking import PlanTracker, aim, pose_problem
from pendular_control.core.types import ControlStatus
from pendular_control.model.dynamics import Dynamics
from pendular_control.model.fitting import fitted
from pendular_control.model.resting import resting_state
from pendular_control.numerics.splines import curve_at
from pendular_control.planning.planner import Planner


@pytest.mark.parametrize("name", ["go1", "odd"])
def test_rows_and_cost_follow_from_the_equations_of_motion(request, name):
    robot, rng = request.getfixturevalue(name), np.random.default_rng(0)
    attitude = Rotation.from_rotvec([0.1, -0.15, 0.2]).as_matrix()
    state = replace(resting_state(robot), rotation=attitude, velocity=(0.3, -0.2, 0.1))
    planner, tracker, dynamics = Planner(model=robot), PlanTracker(robot), Dynamics(robot)
    for tick in range(9):
        plan = planner.update(
            replace(state, time=0.01 * tick), Command(), ControlStatus(Mode.MOVING)
        )
    tracker.configure(fitted(Config(), robot))
    aim(tracker.memory, replace(state, time=plan.time).record, plan.record, 0.0)
    targets, weights = tracker.memory[0].targets, tracker.memory[0].cost
    xyzw = Rotation.from_matrix(targets.attitude).as_quat()
    q = np.r_[targets.position, xyzw, targets.joint_position]
    v, planted = targets.velocity, targets.feet["planted"] > 0
    mass_matrix = pin.crba(dynamics.model, dynamics.data, q).copy()
    bias = pin.nonLinearEffects(dynamics.model, dynamics.data, q, v).copy()
    problem, _ = pose_problem(tracker.memory, mass_matrix, bias)
    assert planted.sum() == 2

    model, frames = dynamics.model, []
    for index, leg in enumerate(robot.skeleton.legs):
        place = pin.SE3(np.eye(3), leg.foot - leg.parts[2].origin)
        frames.append(model.addFrame(pin.Frame(str(index), 4 + 3 * index, place, pin.OP_FRAME)))
    data, aligned = model.createData(), pin.LOCAL_WORLD_ALIGNED
    jacobians = [pin.computeFrameJacobian(model, data, q, f, aligned)[:3].copy() for f in frames]

    def outcome(x):
        forces = np.zeros((4, 3))
        forces[planted] = np.einsum(
            "la,lab->lb", x[12:].reshape(-1, 3), targets.feet["axes"][planted]
        )
        pushed = (
            sum(jacobian.T @ force for jacobian, force in zip(jacobians, forces, strict=True))
            - bias
        )
        trunk = np.linalg.solve(mass_matrix[:6, :6], pushed[:6] - mass_matrix[:6, 6:] @ x[:12])
        a = np.r_[trunk, x[:12]]
        torque = (mass_matrix @ a - pushed)[6:] + targets.friction_torque
        pin.forwardKinematics(model, data, q, v, a)
        feet = np.array([pin.updateFramePlacement(model, data, f).translation for f in frames])
        total = weights.smoothing * x[:12] @ x[:12] + np.sum((forces - targets.feet["force"]) ** 2)
        total += weights.net_force * np.sum((forces.sum(axis=0) - targets.net_force) ** 2)
        hdot = np.cross(feet - targets.com, forces).sum(axis=0)
        total += (weights.alpha + weights.task) * np.sum((hdot - targets.hdot) ** 2)
        turning = targets.attitude @ trunk[3:] - targets.trunk_acceleration
        total += weights.trunk * targets.steadiness * turning @ turning
        for leg, frame in enumerate(frames):
            wanted = np.zeros(3) if planted[leg] else curve_at(*swings[leg], 0.0)[2]
            miss = pin.getFrameClassicalAcceleration(model, data, frame, aligned).linear - wanted
            total += (weights.stance if planted[leg] else weights.swing) * miss @ miss
        return torque, total / 2

    swings = list(zip(plan.swing_times, plan.swing_points, plan.swing_velocities, strict=True))
    for x in rng.normal(0, 30, (10, 18)):
        torque, total = outcome(x)
        room = problem.upper[18:30] - problem.constraints[:12] @ x
        np.testing.assert_allclose(room, weights.torque_limit - torque, atol=1e-8)
        change = total - outcome(np.zeros(18))[1]
        assert x @ problem.hessian @ x / 2 + problem.gradient @ x == pytest.approx(change, 1e-7)
