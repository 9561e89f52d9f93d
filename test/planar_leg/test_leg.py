"""The closed forms against Pinocchio, and against the laws that they must obey."""

import numpy as np
import pinocchio as pin
import pytest
from numpy.testing import assert_allclose

from pendular_control import InputError, planar_leg
from pendular_control.planar_leg import Motion, PlanarLeg, Trunk, analyse_stance, passive_swing

ANTICLOCKWISE = np.array([0.0, -1.0, 0.0])  # seen with x to the right and z up
LINKS = {"lengths": [0.4] * 3, "masses": [2] * 3, "com_offsets": [0.2] * 3, "inertias": [0.1] * 3}


def random_leg(rng):
    lengths, masses = rng.uniform(0.1, 0.6, 3), rng.uniform(0.2, 9, 3)
    return PlanarLeg(lengths, masses, lengths * rng.uniform(0.2, 0.9, 3), rng.uniform(0, 0.2, 3))


def chain(offsets, masses, centres, inertias):
    """A Pinocchio chain whose joints and centres of mass lie along z."""
    model, joint, up = pin.Model(), 0, np.array([0.0, 0.0, 1.0])
    for offset, mass, centre, inertia in zip(offsets, masses, centres, inertias, strict=True):
        hinge = pin.JointModelRevoluteUnaligned(ANTICLOCKWISE)
        joint = model.addJoint(joint, hinge, pin.SE3(np.eye(3), offset * up), f"joint{joint}")
        body = pin.Inertia(mass, centre * up, inertia * np.eye(3))
        model.appendBodyToJoint(joint, body, pin.SE3.Identity())
    return model, model.createData()


@pytest.mark.parametrize("seed", range(30))
def test_agrees_with_pinocchio(seed):
    rng = np.random.default_rng(seed)
    leg, (q, dq, ddq, tau) = random_leg(rng), rng.uniform(-4, 4, (4, 3))
    model, data = chain([0, *-leg.lengths[:2]], leg.masses, -leg.com_offsets, leg.inertias)
    for ours, theirs in (
        (leg.mass_matrix(q), pin.crba(model, data, q).copy()),
        (leg.coriolis_matrix(q, dq), pin.computeCoriolisMatrix(model, data, q, dq).copy()),
        (leg.gravity_torque(q), pin.computeGeneralizedGravity(model, data, q).copy()),
        (leg.inverse_dynamics(q, dq, ddq), pin.rnea(model, data, q, dq, ddq).copy()),
        (leg.state_derivative([*q, *dq], tau), [*dq, *pin.aba(model, data, q, dq, tau)]),
        (leg.joint_positions(q)[:3], [frame.translation[::2] for frame in list(data.oMi)[1:]]),
    ):
        assert_allclose(ours, theirs, rtol=0, atol=1e-9)


@pytest.mark.parametrize("seed", range(10))
def test_a_moving_hip_and_a_loaded_foot_agree_with_pinocchio(seed):
    rng = np.random.default_rng(seed)
    leg, (q, dq, ddq, (x, z, _), wrench) = random_leg(rng), rng.uniform(-4, 4, (5, 3))
    model, data = chain([0, *-leg.lengths[:2]], leg.masses, -leg.com_offsets, leg.inertias)
    model.gravity.linear -= np.array([x, 0, z])  # as felt from the hip
    pin.forwardKinematics(model, data, q)
    about_hip = pin.Force(np.array([wrench[0], 0, wrench[1]]), wrench[2] * ANTICLOCKWISE)
    loads = [pin.Force.Zero()] * 3 + [data.oMi[3].actInv(about_hip)]
    split = leg.torque_split(q, dq, ddq, hip_acceleration=(x, z), foot_wrench=wrench)
    assert_allclose(split.total, pin.rnea(model, data, q, dq, ddq, loads), atol=1e-9)


@pytest.mark.parametrize("seed", range(10))
def test_mass_rate_less_twice_coriolis_is_skew(seed):
    rng = np.random.default_rng(seed)
    leg, (q, dq) = random_leg(rng), rng.uniform(-3, 3, (2, 3))
    rate = (leg.mass_matrix(q + 1e-6 * dq) - leg.mass_matrix(q - 1e-6 * dq)) / 2e-6
    skew = rate - 2 * leg.coriolis_matrix(q, dq)
    assert_allclose(skew, -skew.T, atol=1e-7)


def test_a_large_passive_swing_keeps_its_energy():
    swing = passive_swing(random_leg(np.random.default_rng(0)), (1.5, -1, 1), 1.5)
    assert np.ptp(swing.q[:, 0]) > 1
    assert np.ptp(swing.energy) < 1e-8 * swing.energy[0]


def test_each_mode_swings_alone_and_unlike_separate_pendulums():
    leg = planar_leg.human_leg()
    frequencies, shapes = leg.normal_modes()
    for frequency, shape in zip(frequencies, 1e-4 * shapes.T, strict=True):
        swing = passive_swing(leg, shape, 1.0)
        phase = 2 * np.pi * swing.time[:, None]
        assert_allclose(swing.q, shape * np.cos(frequency * phase), atol=1e-9)
        alone = shape.cumsum() * np.cos(swing.separate_frequencies * phase)
        assert_allclose(swing.separate_q.cumsum(axis=1), alone, atol=1e-9)
        assert np.abs(swing.q - swing.separate_q).max() > 3e-5


def test_torques_are_put_down_to_their_causes():
    leg, q, still = planar_leg.human_leg(), (0.3, -0.8, 1.2), (0, 0, 0)
    split = leg.torque_split(q, still, (0, 2, 0))
    assert list(split.inertia != 0) == [False, True, False]
    assert list(split.inertial_coupling != 0) == [True, False, True]
    assert not split.velocity_coupling.any()
    stacked = leg.inverse_dynamics([still, q], still, (0, 2, 0))
    assert_allclose(stacked[1], split.total)


def test_human_scales_with_stature_and_mass():
    small, large = planar_leg.human_leg(1.0, 40), planar_leg.human_leg(2.0, 120)
    assert_allclose(large.mass_matrix((1, 2, 3)), 12 * small.mass_matrix((1, 2, 3)))
    assert large.masses.sum() + planar_leg.human_trunk(2.0, 120).mass == pytest.approx(120)
    with pytest.raises(InputError, match="height is in metres"):
        planar_leg.human_leg(175)


def test_stance_agrees_with_pinocchio_standing_on_its_ankle():
    leg, trunk = planar_leg.human_leg(), planar_leg.human_trunk()
    motion = planar_leg.vault_motion(leg)
    stance = analyse_stance(leg, trunk, motion)
    from_below = (leg.lengths - leg.com_offsets)[1::-1]
    model, data = chain(
        [0, *leg.lengths[1::-1]],
        [*leg.masses[1::-1], trunk.mass],
        [*from_below, trunk.com_offset],
        [*leg.inertias[1::-1], trunk.inertia],
    )
    foot_weight = 9.81 * leg.masses[2]
    for k in range(0, len(motion.time), 10):
        q, dq, ddq = (-series[k, ::-1] for series in (motion.q, motion.dq, motion.ddq))
        q[0] += np.pi / 2
        torque = pin.rnea(model, data, q, dq, ddq)
        assert_allclose(stance.joint_torque[k], -torque[::-1], atol=1e-9)
        moment = torque[0] + foot_weight * leg.com_offsets[2]
        force = (data.liMi[1].rotation @ data.f[1].linear)[::2] + np.array([0, foot_weight])
        assert_allclose(stance.ground_force[k], force, atol=1e-9)
        assert stance.centre_of_pressure[k] == pytest.approx(moment / force[1], abs=1e-12)
    assert_allclose(stance.gap, stance.hdot / stance.ground_force[:, 1], atol=1e-12)
    assert 0 < stance.centre_of_pressure.min() < stance.centre_of_pressure.max() < leg.lengths[2]


def test_stance_refuses_what_a_floor_cannot_do():
    leg, trunk, time = planar_leg.human_leg(), planar_leg.human_trunk(), np.linspace(0, 0.1, 9)
    with pytest.raises(InputError, match=r"ankle \+90°"):
        analyse_stance(leg, trunk, Motion.from_samples(time, np.zeros((9, 3))))
    dropping = np.outer(8 * time, (1, -2, 1)) + np.array([0, 0, np.pi / 2])
    with pytest.raises(InputError, match="pull on the foot"):
        analyse_stance(leg, trunk, Motion.from_samples(time, dropping))
    with pytest.raises(InputError, match="mass must be positive"):
        Trunk(0, 0.2, 1)


def test_derivatives_from_uneven_and_noisy_samples():
    rng = np.random.default_rng(0)
    time = 1e3 + np.arange(400) / 100 + rng.uniform(0, 0.004, 400)
    q = np.outer(np.sin(5 * time), (1, 2, 3))
    clean, noisy = Motion.from_samples(time, q), q + rng.normal(0, 0.003, q.shape)
    assert_allclose(clean.ddq, -25 * q, atol=0.01)
    assert not clean.looks_noisy
    assert Motion.from_samples(time, noisy).looks_noisy
    assert_allclose(Motion.from_samples(time, noisy, 4).ddq[30:-30], -25 * q[30:-30], atol=2)
    with pytest.raises(InputError, match="cutoff must be below"):
        Motion.from_samples(time, q, 60)


@pytest.mark.parametrize(
    "changes",
    [
        {"masses": [2, 0, 2]},
        {"lengths": [0.4, 0.4]},
        {"lengths": [0.4, -0.4, 0.4]},
        {"com_offsets": [0.2, 0.5, 0.2]},
        {"inertias": [0.1, np.nan, 0.1]},
        {"inertias": [0.1, 0.1, 0], "com_offsets": [0.2, 0.2, 0]},
    ],
)
def test_bad_links_are_named(changes):
    with pytest.raises(InputError, match=f"^{next(iter(changes))} "):
        PlanarLeg(**LINKS | changes)


def test_bad_states_are_named():
    leg = PlanarLeg(**LINKS)
    with pytest.raises(InputError, match=r"^tau must have shape"):
        leg.forward_dynamics([0] * 3, [0] * 3, [0] * 2)
    with pytest.raises(InputError, match=r"^dq must be finite"):
        leg.coriolis_matrix([0] * 3, [np.nan] * 3)
