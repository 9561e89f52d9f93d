"""Contact, ground and loads, each on its own and against plain NumPy or Pinocchio."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from pendular_control.core.plan import Plan
from pendular_control.estimation import contact, ground, kinematics, loads
from pendular_control.estimation.base_filter import Filter
from pendular_control.estimation.sample import Sample
from pendular_control.estimation.speed_lag import SpeedLag, learn_lag
from pendular_control.model.dynamics import Dynamics
from pendular_control.model.equations import equations_of, write_equations
from pendular_control.numerics.vectors import Vec3


def test_contact_is_the_logistic_of_the_schedules_and_the_forces_odds(go1, resting):
    shares = np.array([0.0, 0.11, 0.14, 0.6])
    state = replace(resting, foot_force=np.outer(shares * go1.mass * 9.81, (0, 0, 1)))
    contacts, plan = (
        contact.Contacts.new()[0],
        Plan(liftoff=(1, 1, 1, 0), touchdown=(2, 2, 2, 0.2)),
    )
    contact.read_schedule(contacts, plan.record[0], 0.05)
    contact.fuse(contacts, state.record[0], go1.record[0], 1.0, 0.002)
    np.testing.assert_allclose(state.contact, expit([1 - 0.11 / 0.03, 1, 2, 5 - 4]))
    assert contacts.age.tolist() == [0, 0.002, 0.002, 0.002]


def test_a_knee_that_presses_on_its_stop_is_no_contact(go1, resting):
    angles = resting.joint_position.copy()
    angles[2] = go1.command_upper[2]
    state = replace(resting, joint_position=angles, foot_force=np.tile([0.0, 0, 60], (4, 1)))
    contact.fuse(contact.Contacts.new()[0], state.record[0], go1.record[0], 1.0, 0.002)
    assert state.contact[0] < 0.2 and state.contact[1:].min() > 0.9


def test_a_foot_sensor_is_zeroed_in_the_air_whatever_its_offset_and_gain():
    contacts, sample = contact.Contacts.new()[0], Sample.new()[0]
    sample.has_feet = True
    for down in np.tile(np.repeat([0, 1], 80), 20):
        contacts.airborne = not down
        sample.foot_force = np.array([1, 1, 4, 0]) * 80 * down + (0, 50, -20, 30)
        contact.read_sensors(contacts, sample, 125.0, 0.002)
    np.testing.assert_allclose(contacts.load, [80, 80, 150, 0], atol=6)
    assert contacts.trust.tolist() == [1, 1, 1, 0]


def test_the_plane_is_the_least_squares_fit_to_the_footprints(go1, resting):
    feet = resting.foot_position + np.outer([0.08, 0.05, -0.03, -0.01], (0.3, -0.2, 1))
    memory, state = ground.Ground.new()[0], replace(resting, foot_position=feet)
    for _ in range(1500):
        ground.fit_plane(memory, state.record[0], np.ones(4), go1.record[0].scale, 0.002)
    slope = np.linalg.lstsq(np.c_[feet[:, :2], np.ones(4)], feet[:, 2], rcond=None)[0][:2]
    np.testing.assert_allclose(-state.ground_normal[:2] / state.ground_normal[2], slope, atol=1e-6)
    np.testing.assert_allclose(state.ground_point, feet.mean(axis=0))


@pytest.mark.parametrize(
    ("roughness", "slide", "change"), [(0, 0.5, -1), (0.08, 0.5, 0), (0, 0, 1), (0.08, 0, 1)]
)
def test_a_slip_lowers_the_friction_on_even_ground_and_a_grip_raises_it_on_any(
    go1, resting, roughness, slide, change
):
    forces = np.tile([-20.0, 0, 50], (4, 1))
    state = replace(resting, foot_force=forces, ground_friction=0.5, ground_roughness=roughness)
    legs, velocity = kinematics.LegMotion.new()[0], Vec3(slide, 0.0, 0.0)
    learnt = ground.learnt_friction(
        state.record[0], legs, velocity, np.ones(4), go1.record[0].scale, 0.01
    )
    assert np.sign(round(learnt - 0.5, 3)) == change


def test_torques_reveal_the_foot_forces_and_the_trunks_balance_reveals_the_load(go1, resting):
    forces = np.random.default_rng(0).normal((0, 0, 40), 5, (4, 3))
    truth, dynamics = replace(resting, foot_force=forces), Dynamics(go1)
    torque = sum(dynamics.torque_split(truth, np.zeros(12)).values())
    memory, legs, state = loads.Loads.new()[0], kinematics.LegMotion.new()[0], replace(resting)
    trunk = Filter.new()[0]
    trunk.rotation = np.eye(3)
    kinematics.measure(legs, state.record[0], go1.record[0], trunk)
    equations = equations_of(go1)
    write_equations(equations, np.eye(3), go1.home, np.zeros(18))
    loads.filter_residual(memory, torque, np.zeros(12), equations.mass_matrix, equations.bias, 1e9)
    loads.read_foot_forces(memory, state.record[0], legs, 0.03)
    np.testing.assert_allclose(state.foot_force, forces, atol=1e-6)
    loads.learn_loads(memory, state.record[0], go1.record[0], True, True)
    net = forces.sum(axis=0)
    assert state.payload == pytest.approx((net[2] / 9.81 - go1.mass) * 0.03 / loads.PAYLOAD_TIME)
    np.testing.assert_allclose(state.pull[:2], -net[:2] * 0.03 / loads.PULL_TIME)


@pytest.mark.parametrize("seconds", [0.0, 0.004])
def test_the_lag_of_the_joint_speeds_is_learnt(resting, seconds):
    lag, rng = SpeedLag.new()[0], np.random.default_rng(0)
    for time in np.arange(0, 2, 0.002):
        phases = 30 * time + np.arange(12)
        resting.joint_position = 0.6 * np.sin(phases)
        resting.joint_velocity = 18 * np.cos(phases - 30 * seconds) + rng.normal(0, 0.05, 12)
        learn_lag(lag, resting.record[0], 0.002)
    assert lag.seconds == pytest.approx(seconds, abs=0.0005)
