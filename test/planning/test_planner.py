from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from pendular_control import Command, Mode, load_config
from pendular_control.centroidal import critical_accelerations, distribute_forces
from pendular_control.core.records import copy_fields
from pendular_control.core.types import ControlStatus
from pendular_control.model.envelope import envelope
from pendular_control.planning.gait import GAIT_TABLE
from pendular_control.planning.locomotion.command_filter import goal_of, trot_kink
from pendular_control.planning.locomotion.parameters import Parameters, write_settings
from pendular_control.planning.planner import Planner

UP = ControlStatus(Mode.MOVING)
STAND = Command(gait="stand")
KINDS = ["horizon", "instant"]


def plan_from(state, command=STAND, ticks=1, **settings):
    planner = Planner(load_config(overrides={k.replace("__", "."): v for k, v in settings.items()}))
    for tick in range(ticks):
        plan = planner.update(replace(state, time=0.01 * tick), command, UP)
    return plan


@pytest.mark.parametrize("kind", KINDS)
def test_standing_carries_the_weight_without_turning(resting, kind):
    plan = plan_from(resting, planner__kind=kind)
    assert not plan.moving and plan.stance.all()
    np.testing.assert_allclose(plan.forces[0].sum(axis=0), [0, 0, resting.mass * 9.81], atol=6)
    assert np.linalg.norm(plan.hdot) < 0.3


@pytest.mark.parametrize("kind", KINDS)
def test_forces_stay_in_their_cones_and_off_swinging_feet(resting, kind):
    sliding = replace(resting, com_velocity=np.array([0.4, 0.3, 0]), ground_friction=0.2)
    plan = plan_from(sliding, Command(), ticks=8, planner__kind=kind)
    assert not plan.stance.all() and not plan.forces[plan.stance == 0].any()
    margin = 0.2 * plan.forces[0, :, 2] - np.linalg.norm(plan.forces[0, :, :2], axis=1)
    assert -0.03 < margin[plan.stance[0] == 1].min() < 4


@pytest.mark.parametrize("kind", KINDS)
def test_alpha_lambda_and_gamma_each_act(resting, kind):
    tilted = replace(resting, rotation=Rotation.from_euler("y", 0.02).as_matrix().copy())
    spinning = replace(tilted, angular_momentum=np.array([0, 0.1, 0]))

    def plan(alpha=100, task=30, gamma=1):
        weights = {"planner__alpha": alpha, "planner__lambda": task, "planner__gamma": gamma}
        return plan_from(spinning, planner__kind=kind, **weights)

    def hdot(**weights):
        return plan(**weights).hdot[1]

    def unevenness(gamma):
        forces = plan(gamma=gamma).forces[0]
        return np.linalg.norm(forces - forces.mean(axis=0))

    assert hdot() < hdot(alpha=1000) < hdot(alpha=10000) < 0
    assert abs(hdot(task=3000) - hdot()) > 0.05
    assert unevenness(10) < 0.9 * unevenness(1)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("height", [-0.3, -1, 0])
def test_feet_above_the_trunk_do_not_break_it(resting, kind, height):
    upset = replace(resting, ground_point=resting.com - [0, 0, height])
    plan = plan_from(upset, ticks=3, planner__kind=kind)
    assert np.isfinite(plan.values).all() and (plan.forces[..., 2] > -0.03).all()


def test_instant_solves_the_papers_force_qp(resting):
    moving = replace(resting, com_velocity=np.array([0.1, 0.05, 0]))
    plan = plan_from(moving, planner__kind="instant", planner__lambda=0)
    net = plan.forces[0].sum(axis=0)
    exact = distribute_forces(resting.foot_position, resting.com, net, alpha=100, gamma=1, mu=0.6)
    np.testing.assert_allclose(plan.forces[0], exact.forces, atol=1e-3)
    np.testing.assert_allclose(plan.hdot, exact.hdot, atol=1e-3)


def test_the_mpcs_prediction_is_newtons_and_eulers_laws(resting):
    moving = replace(resting, com_velocity=np.array([0.3, 0.1, 0]))
    plan = plan_from(moving, Command(vx=0.3), ticks=10)
    dt = np.diff(plan.knot_times)[:, None]
    acceleration = plan.forces.sum(axis=1) / resting.mass - [0, 0, 9.81]
    np.testing.assert_allclose(np.diff(plan.com_velocity, axis=0), acceleration * dt, atol=1e-9)
    middle = (plan.com[1:] + plan.com[:-1]) / 2
    hdot = np.cross(plan.feet - middle[:, None], plan.forces).sum(axis=1)
    # The remainder is the product of two small departures, which the linearisation drops.
    np.testing.assert_allclose(np.diff(plan.angular_momentum, axis=0) / dt, hdot, atol=0.5)


def test_a_plan_turns_with_the_world(resting):
    state = replace(resting, com_velocity=np.array([0.3, 0.1, 0]))
    turn = Rotation.from_euler("z", 3.1).as_matrix()
    names = ("position", "com", "com_velocity", "foot_position", "ground_point")
    turned = replace(
        state,
        **{name: getattr(state, name) @ turn.T for name in names},
        rotation=turn.copy(),
        inertia=turn @ state.inertia @ turn.T,
    )
    first, second = (plan_from(s, Command(vx=0.5, yaw_rate=1), ticks=20) for s in (state, turned))
    np.testing.assert_allclose(first.forces @ turn.T, second.forces, atol=1e-3)
    np.testing.assert_allclose(first.footholds @ turn.T, second.footholds, atol=1e-6)


def test_both_solvers_give_the_same_plan(resting):
    moving = replace(resting, com_velocity=np.array([0.3, 0.1, 0]))
    daqp, osqp = (plan_from(moving, Command(), 8, qp__solver=name) for name in ("daqp", "osqp"))
    np.testing.assert_allclose(osqp.forces, daqp.forces, atol=0.5)


def test_a_failed_solve_gives_no_plan_and_is_counted(resting):
    planner = Planner()
    assert planner.update(replace(resting, mass=np.nan), STAND, UP) is None
    assert planner.failures == 1


def test_a_wild_command_is_clamped(go1):
    config, parameters = load_config(overrides={"command.max_forward": 3}), Parameters.new()[0]
    limits = config.command
    write_settings(parameters, config, go1, envelope(go1, config.guard))
    copy_fields(parameters.wanted, GAIT_TABLE["trot"])
    assert goal_of(parameters, 100 + 0j, np.inf, 0.7, 0) == (limits.max_forward, 0)
    parameters.request.yaw_rate = -100
    velocity, yaw_rate = goal_of(parameters, -100 + 100j, np.inf, 0.7, 0)
    assert yaw_rate == -limits.max_yaw_rate
    assert abs(velocity * yaw_rate) < 0.7 * 9.81


def test_the_ramps_kink_is_the_librarys_critical_acceleration():
    exact = critical_accelerations([[0.19, -0.12, 0], [-0.19, 0.12, 0]], [0, 0, 0.26], mu=0.4)
    assert trot_kink(0.4, 0.26, 0.19, 0.12) == pytest.approx(exact.cone_binds, rel=0.1)
