import mujoco
import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.spatial.transform import Rotation

from pendular_control import Config, JointCommand
from pendular_control.core.skills import Goal
from pendular_control.model.dynamics import Dynamics
from pendular_control.model.fitting import fitted
from pendular_control.model.poses import feet_at
from pendular_control.model.resting import resting_state
from pendular_control.planning.skills.jumper import Jumper, turn_between
from pendular_control.planning.skills.kernels import load_joints, pose_legs, tumble
from pendular_control.planning.skills.problem import JumpProblem
from pendular_control.planning.skills.search import optimise
from pendular_control.robot.sim.simulator import Simulator


def solved(model, goal, **settings):
    config = fitted(Config().updated(settings), model)
    problem = JumpProblem(Jumper(config, model, Dynamics(model), resting_state(model)), goal)
    steps = optimise(problem)
    while True:
        try:
            next(steps)
        except StopIteration as end:
            return problem.shoot(end.value[None]), problem.judge(end.value[None])


def test_tumbling_matches_an_integrator_through_a_whole_turn():
    inertia, momentum = np.diag([0.13, 0.38, 0.42]), np.array([0.1, -4.0, 0.2])

    def rate(_, flat):
        attitude = flat.reshape(3, 3)
        return np.cross(attitude, np.linalg.solve(inertia, momentum @ attitude)).ravel()

    exact = solve_ivp(rate, (0, 0.6), np.eye(3).ravel(), rtol=1e-9, atol=1e-9).y[:, -1]
    stacks = (
        np.tile(momentum, (1, 200, 1)),
        np.full((1, 200), 0.003),
        np.tile(inertia, (1, 200, 1, 1)),
    )
    attitudes, swept = tumble(np.eye(3)[None], *stacks, np.zeros((1, 200, 3)))
    assert Rotation.from_matrix(attitudes[0, -1].T @ exact.reshape(3, 3)).magnitude() < 0.01
    assert swept[0, 1] == pytest.approx(-6.3, abs=0.2)


def test_a_coasting_trunk_turns_against_its_legs_as_it_does_in_mujoco(go1):
    world = Simulator(Config())
    data, state = world.data, resting_state(go1)
    data.qpos[:19], data.qvel[:] = np.r_[0, 0, 5, 1, 0, 0, 0, go1.home], 0
    data.qvel[3:6] = 0.5, -4, 1
    mujoco.mj_forward(world.model, data)
    state.angular_momentum = world.truth().angular_momentum
    target, path = go1.home + np.tile((0.4, 0.6, -0.6), 4), [go1.home]
    for _ in range(15):
        for _ in range(10):
            world.step(JointCommand(position=target, kp=np.full(12, 8.0), kd=np.ones(12)))
        path.append(data.qpos[7:19].copy())
    jumper = Jumper(fitted(Config(), go1), go1, Dynamics(go1), state)
    moved, locked = jumper.coast(state, np.array([path, [go1.home] * 16]), np.full(15, 0.02))[:, -1]
    assert np.linalg.norm(turn_between(moved, world.truth().rotation)) < 0.02
    assert np.linalg.norm(turn_between(locked, world.truth().rotation)) > 0.1


def test_the_joints_do_the_work_of_the_feet(odd):
    rng = np.random.default_rng(0)
    feet = odd.home_feet + rng.uniform(-0.04, 0.04, (1, 4, 3))
    angles, _ = pose_legs(odd.record, feet, odd.command_lower, odd.command_upper)
    force, motion = rng.normal(size=(2, 1, 4, 3))
    torque, speed = load_joints(odd.record, angles, force, motion)
    moved = feet_at(odd.legs, (angles + 1e-6 * speed).ravel())
    assert (moved - feet[0]) / 1e-6 == pytest.approx(motion[0], abs=1e-3)
    assert (torque * speed).sum() == pytest.approx(-(force * motion).sum())


def test_a_plan_is_ballistic_and_keeps_to_the_cones(odd):
    course, verdict = solved(odd, Goal(forward=0.4, yaw=0.5))
    forces, times = course.forces[0], course.times[0]
    assert np.abs(verdict.miss).max() < 0.01 and verdict.excess.max() < 0.02
    assert (np.hypot(forces[..., 0], forces[..., 1]) <= 0.6 * forces[..., 2] + 4).all()
    total = forces.sum(axis=1)
    impulse = np.diff(times) @ (total[1:] + total[:-1]) / 2
    assert impulse / odd.mass - (0, 0, 9.81 * times[-1]) == pytest.approx(course.velocity[0, -1])


@pytest.mark.parametrize("ratio", [0.25, 1, 4])
def test_lambda_wins_its_share_of_the_turn(go1, ratio):
    weights = {"planner.alpha": 5e3, "planner.lambda": 5e3 * ratio, "skills.exact_turn": False}
    course, _ = solved(go1, Goal(height=0.22, yaw=1.0), **weights)
    assert course.angles[0, 2] == pytest.approx(ratio / (1 + ratio), abs=0.06)
