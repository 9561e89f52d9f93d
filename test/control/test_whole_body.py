from dataclasses import replace

import numpy as np
import pinocchio as pin
import pytest
from scipy.spatial.transform import Rotation

from pendular_control import Command, Mode, RefusedError
from pendular_control.control.output import WORKING, Output
from pendular_control.control.tracking import HOLD, PlanTracker
from pendular_control.control.whole_body import WholeBodyController
from pendular_control.core.config import Config
from pendular_control.core.types import ControlStatus
from pendular_control.model.dynamics import Dynamics
from pendular_control.model.motors import MotorCommand, from_record
from pendular_control.numerics.splines import curve_at
from pendular_control.planning.planner import Planner


def plan_for(state, gait="stand", ticks=1):
    planner, status = Planner(), ControlStatus(Mode.MOVING)
    for tick in range(ticks):
        plan = planner.update(replace(state, time=0.01 * tick), Command(gait=gait), status)
    return replace(plan, time=state.time)


def is_damping(command):
    return not (command.kp.any() or command.torque.any()) and (command.kd > 0).all()


@pytest.fixture
def standing(resting):
    """A controller that is up, and the plan that it follows, at time 1."""
    controller, plan = WholeBodyController(), plan_for(replace(resting, time=1.0))
    controller.stand()
    controller.update(resting, None)
    controller.update(replace(resting, time=1.0), plan)
    assert controller.status.mode == Mode.STANDING
    return controller, plan


def test_its_torques_give_the_planned_foot_motion_under_the_full_dynamics(go1, resting):
    robot = replace(go1, dry_friction=np.zeros(12))
    state = replace(resting, joint_damping=np.zeros(12))
    plan = plan_for(state, "trot", ticks=9)
    plan.angular_momentum[:] = 0  # so that the trunk is taken to be at rest, as it is here
    tracker = PlanTracker(robot)
    tracker.configure(Config())
    cell = MotorCommand.new()
    assert tracker.track(state, plan, -HOLD, cell)
    command = from_record(0.0, cell)

    model = Dynamics(go1).model
    foot = pin.SE3(np.eye(3), np.array([0, 0, -go1.legs["calf"][0]]))
    frames = [
        model.addFrame(pin.Frame(str(leg), 4 + 3 * leg, foot, pin.OP_FRAME)) for leg in range(4)
    ]
    data, aligned = model.createData(), pin.LOCAL_WORLD_ALIGNED
    q = np.r_[state.position, 0, 0, 0, 1, command.position]
    v, applied = np.r_[np.zeros(6), command.velocity], np.r_[np.zeros(6), command.torque]
    for frame, force in zip(frames, tracker.forces, strict=True):
        applied += pin.computeFrameJacobian(model, data, q, frame, aligned)[:3].T @ force
    pin.forwardKinematics(model, data, q, v, pin.aba(model, data, q, v, applied))
    assert plan.stance[0].tolist() == [0, 1, 1, 0]
    for leg, frame in enumerate(frames):
        swing = (plan.swing_times[leg], plan.swing_points[leg], plan.swing_velocities[leg])
        wanted = np.zeros(3) if plan.stance[0, leg] else curve_at(*swing, 0.0)[2]
        actual = pin.getFrameClassicalAcceleration(model, data, frame, aligned).linear
        # A swing gives a little way to the trunk's task; a planted foot does not.
        np.testing.assert_allclose(actual, wanted, atol=0.05 + 0.2 * np.linalg.norm(wanted))


def test_an_impossible_plan_meets_the_torque_and_friction_limits(go1, standing, resting):
    controller, plan = standing
    greedy = replace(plan, forces=plan.forces + np.array([900.0, 300.0, 2000.0]))
    command = controller.update(replace(resting, time=1.002), greedy)
    assert (np.abs(command.torque) / go1.torque_limit).max() == pytest.approx(1, abs=1e-3)
    assert (np.abs(command.torque) <= go1.torque_limit).all()
    forces = controller.forces
    assert (np.linalg.norm(forces[:, :2], axis=1) <= plan.frictions[0] * forces[:, 2] + 0.03).all()


def test_it_is_passive_until_asked_and_rises_from_the_measured_pose(go1, resting):
    pose = go1.lying + np.tile([0.3, 0.2, 0.1], 4)
    lying = replace(resting, joint_position=pose, contact=np.zeros(4))
    controller = WholeBodyController()
    assert is_damping(controller.update(lying, None))
    controller.stand()
    commands = [controller.update(replace(lying, time=0.002 * k), None) for k in range(1, 1500)]
    np.testing.assert_allclose(commands[0].position, pose)
    assert not commands[0].kp.any()
    assert np.abs(np.diff([c.position for c in commands], axis=0)).max() < 0.01
    np.testing.assert_allclose(commands[-1].position, go1.home)


def test_a_robot_that_is_hung_up_holds_its_pose(resting):
    hung, controller = replace(resting, contact=np.zeros(4)), WholeBodyController()
    controller.stand()
    controller.update(hung, None)
    later = replace(hung, time=10.0)
    assert controller.update(later, plan_for(later)).kp.all()
    assert controller.status.mode == Mode.STANDING_UP


def test_a_stale_plan_is_kept_to_briefly_and_then_it_damps(standing, resting):
    controller, plan = standing
    assert not is_damping(controller.update(replace(resting, time=1.1), plan))
    assert is_damping(controller.update(replace(resting, time=1.2), plan))
    assert "no plan" in controller.fault


def test_a_plan_from_a_slightly_newer_state_is_followed(standing, resting):
    controller, plan = standing
    assert not is_damping(controller.update(replace(resting, time=1.002), replace(plan, time=1.01)))


def test_a_failed_solve_is_never_applied(standing, resting):
    controller, plan = standing
    good = controller.update(replace(resting, time=1.002), plan)
    poisoned = replace(plan, forces=plan.forces * np.nan)
    held = controller.update(replace(resting, time=1.004), poisoned)
    np.testing.assert_array_equal(held.torque, good.torque)
    assert is_damping(controller.update(replace(resting, time=1.04), poisoned))
    assert controller.failures == 2 and "QP" in controller.fault


def test_a_stop_latches_until_it_is_cleared(standing, resting):
    controller, plan = standing
    controller.estop("smoke")
    assert is_damping(controller.update(replace(resting, time=1.002), plan))
    for request in (controller.stand, controller.lie_down):
        with pytest.raises(RefusedError, match="smoke"):
            request()
    controller.clear_fault()
    assert controller.status.mode == Mode.PASSIVE
    assert is_damping(controller.update(replace(resting, time=1.004), plan))


def test_after_a_fall_it_gets_up_only_when_upright(standing, resting):
    controller, plan = standing
    on_its_side = Rotation.from_euler("x", 1.5).as_matrix().copy()
    assert is_damping(controller.update(replace(resting, time=1.002, rotation=on_its_side), plan))
    with pytest.raises(RefusedError, match="86°"):
        controller.stand()
    controller.update(replace(resting, time=1.004), plan)
    controller.stand()
    assert controller.status.mode == Mode.STANDING_UP and not controller.fault


@pytest.mark.parametrize("steps", [0, 7, 20])
def test_the_delay_is_found_from_the_torques(go1, resting, steps):
    torques = 0.2 * np.cumsum(np.random.default_rng(0).normal(size=(500, 12)), axis=0)
    output = Output(go1)
    output.configure(Config().guard)
    for tick in range(30, 500):
        state = replace(resting, time=0.002 * tick, joint_torque=torques[tick - 1 - steps])
        output.record[0].torque = torques[tick]
        output.send(state, WORKING, 0.002)
    assert output.latency == pytest.approx(0.002 * steps)
