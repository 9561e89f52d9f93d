import mujoco
import numpy as np
import pinocchio as pin
import pytest
from scipy.spatial.transform import Rotation

from pendular_control import InputError, State, load_config
from pendular_control.core.constants import LEGS
from pendular_control.model import legs
from pendular_control.model.dynamics import Dynamics
from pendular_control.model.equations import equations_of, write_equations
from pendular_control.model.payload import GYRATION, add_payload
from pendular_control.numerics.vectors import Vec3, vec
from pendular_control.robot.sim.simulator import Simulator


@pytest.fixture(params=["go1", "odd"])
def robot(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=range(2))
def posed(request, robot):
    """MuJoCo in a random motion, and the same motion in Pinocchio's coordinates."""
    rng = np.random.default_rng(request.param)
    simulator = Simulator(load_config(overrides={"sim.joint_damping": 0}), robot)
    model, data = simulator.model, simulator.data
    rotation = Rotation.random(random_state=request.param)
    q = np.r_[0.3, -0.2, 2.0, rotation.as_quat(), robot.home + rng.uniform(-0.6, 0.6, 12)]
    v = rng.normal(size=18)
    data.qpos[:] = np.r_[q[:3], np.roll(q[3:7], 1), q[7:]]
    data.qvel[:] = np.r_[rotation.apply(v[:3]), v[3:]]
    mujoco.mj_forward(model, data)
    return model, data, rotation, q, v


def by_pinocchio(dynamics, q, v):
    model, data = dynamics.model, dynamics.data
    return pin.crba(model, data, q).copy(), pin.nonLinearEffects(model, data, q, v).copy()


def test_the_kernels_equations_are_pinocchios_whatever_they_held_before(robot, posed):
    *_, rotation, q, v = posed
    equations = equations_of(robot)
    write_equations(equations, np.eye(3), robot.home, np.ones(18))
    write_equations(equations, rotation.as_matrix(), q[7:], v)
    mass_matrix, bias = by_pinocchio(Dynamics(robot), q, v)
    np.testing.assert_allclose(equations.mass_matrix, mass_matrix, atol=1e-12)
    np.testing.assert_allclose(equations.bias, bias, atol=1e-10)


def test_inverse_dynamics_agree_with_mujoco(robot, posed):
    model, data, rotation, q, v = posed
    a, dynamics = np.random.default_rng(0).normal(size=18), Dynamics(robot)
    world = np.r_[rotation.apply(a[:3] + np.cross(v[3:6], v[:3])), a[3:]]
    expected = np.zeros(18)
    mujoco.mj_mulM(model, data, expected, world)
    expected += data.qfrc_bias
    expected[:3] = rotation.inv().apply(expected[:3])
    np.testing.assert_allclose(dynamics.inverse_dynamics(q, v, a), expected, atol=1e-6)
    mass_matrix, bias = by_pinocchio(dynamics, q, v)
    np.testing.assert_allclose(mass_matrix @ a + bias, expected, atol=1e-6)


def test_centroidal_quantities_agree_with_mujoco(robot, posed):
    model, data, _, q, v = posed
    mujoco.mj_subtreeVel(model, data)
    trunk = model.body("base_link").id
    mass, com, velocity, momentum, _ = Dynamics(robot).centroidal(q, v)
    assert mass == pytest.approx(model.body_subtreemass[trunk]) == pytest.approx(robot.mass)
    np.testing.assert_allclose(com, data.subtree_com[trunk], atol=1e-9)
    np.testing.assert_allclose(velocity, data.subtree_linvel[trunk], atol=1e-9)
    np.testing.assert_allclose(momentum, data.subtree_angmom[trunk], atol=1e-7)


def test_leg_kinematics_agree_with_mujoco_and_finite_differences(robot, posed):
    model, data, rotation, q, v = posed
    for index, leg in enumerate(robot.legs):
        angles, speeds = (vec(x, 3 * index) for x in (q[7:], v[6:]))
        links, jacobian = legs.pose_leg(leg, angles), np.empty((3, 3))
        before, now, after = (
            np.array(legs.foot_position(leg, legs.pose_leg(leg, angles + time * speeds)))
            for time in (-1e-4, 0.0, 1e-4)
        )
        foot = data.body(f"{LEGS[index]}_foot")
        np.testing.assert_allclose(q[:3] + rotation.apply(now), foot.xpos, atol=1e-9)
        legs.write_jacobian(leg, links, jacobian)
        np.testing.assert_allclose(jacobian @ speeds, (after - before) / 2e-4, atol=1e-6)
        bias = legs.foot_bias_acceleration(leg, links, speeds)
        np.testing.assert_allclose(bias, (after - 2 * now + before) / 1e-8, atol=1e-5)
        spin = rotation.apply(v[3:6] + legs.calf_angular_velocity(leg, links, speeds))
        np.testing.assert_allclose(spin, data.cvel[model.body(foot.name).id, :3], atol=1e-9)


def test_inverse_kinematics_invert_and_stay_within_limits(robot):
    rng = np.random.default_rng(0)
    for index in np.repeat(range(4), 20):
        leg = robot.legs[index]
        lower, home, upper = (
            vec(x, 3 * index) for x in (robot.command_lower, robot.home, robot.command_upper)
        )
        q = home + rng.uniform(-0.4, 0.4, 3)
        foot = legs.foot_position(leg, legs.pose_leg(leg, q))
        np.testing.assert_allclose(legs.joint_angles(leg, foot, lower, upper), q, atol=1e-9)
        far = np.array(legs.joint_angles(leg, Vec3(*rng.normal(size=3)), lower, upper))
        assert (far == far.clip(np.array(lower), np.array(upper))).all()


def test_a_payload_off_the_axis_changes_the_equations_as_in_pinocchio(robot, posed):
    *_, rotation, q, v = posed
    mass, centre, bare, loaded = (
        4.0,
        np.array([0.07, -0.04, 0.09]),
        Dynamics(robot),
        Dynamics(robot),
    )
    mass_matrix, bias = by_pinocchio(bare, q, v)
    state = State(payload=mass, payload_moment_body=mass * centre)
    add_payload(mass_matrix, bias, state.record[0], rotation.as_matrix(), v)
    loaded.model.inertias[1] += pin.Inertia(mass, centre, mass * GYRATION**2 * np.eye(3))
    expected_matrix, expected_bias = by_pinocchio(loaded, q, v)
    np.testing.assert_allclose(mass_matrix, expected_matrix, atol=1e-12)
    np.testing.assert_allclose(bias, expected_bias, atol=1e-9)


def test_a_pinocchio_that_is_too_old_is_refused_and_located(go1, monkeypatch):
    monkeypatch.setattr("pinocchio.__version__", "2.7.0")
    with pytest.raises(InputError, match=r"Pinocchio 2\.7\.0 in /.*pinocchio is too old"):
        Dynamics(go1)
