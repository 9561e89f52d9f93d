"""The MPC's Hessian, gradient and rows against its cost, written out in plain NumPy."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from pendular_control import Config
from pendular_control.planning.forces.horizon import HorizonPlanner, outcome, pose_problem

SETTINGS = Config().planner


def cost(body, reference, forces, footholds):
    s, shifts = SETTINGS, reference.per_interval(footholds - reference.footholds)
    total = s.foothold_weight * np.sum((footholds - reference.footholds) ** 2)
    com, velocity, angles, momentum = body.com, body.velocity, body.roll_pitch_yaw, body.momentum
    target, pitch = reference.roll_pitch_yaw, reference.roll_pitch_yaw[0, 1]
    rate_axes = np.array([[np.cos(pitch), 0, 0], [0, 1, 0], [-np.sin(pitch), 0, 1]])
    for k, dt in enumerate(np.diff(reference.times)):
        even = reference.stance[k, :, None] * reference.even_force[k]
        acceleration = forces[k].sum(axis=0) / body.mass - (0, 0, 9.81)
        centre = reference.com[k : k + 2].mean(axis=0)
        astray = com + velocity * dt / 2 + acceleration * dt**2 / 6 - centre
        hdot = np.cross(reference.feet[k] - centre, forces[k]) + np.cross(shifts[k] - astray, even)
        hdot = hdot.sum(axis=0)
        turn = Rotation.from_euler("z", target[k : k + 2, 2].mean() - target[0, 2]).as_matrix()
        to_rates = np.linalg.inv(turn @ body.inertia @ rate_axes)
        com, velocity = com + velocity * dt + acceleration * dt**2 / 2, velocity + acceleration * dt
        angles, momentum = angles + dt * to_rates @ (momentum + hdot * dt / 2), momentum + hdot * dt
        tilt, spin = angles - target[k + 1], to_rates @ momentum - (0, 0, reference.yaw_rate)
        spin -= reference.spin[k + 1]
        heading = Rotation.from_euler("z", target[k + 1, 2])
        task = reference.hdot_task[k] + heading.apply(-s.attitude_gain * tilt - s.spin_gain * spin)
        running = s.alpha * hdot @ hdot + s.lambda_ * np.sum((hdot - task) ** 2)
        running += s.gamma * np.sum((forces[k] - even) ** 2)
        tracking = tilt**2 @ (s.attitude_weight, s.attitude_weight, s.yaw_weight)
        tracking += (
            s.spin_weight * spin @ spin + s.height_weight * (com - reference.com[k + 1])[2] ** 2
        )
        tracking += s.velocity_weight * np.sum((velocity - reference.velocity[k + 1]) ** 2)
        total += dt / 0.04 * (running + tracking) + tracking * (k == reference.count - 1)
    return total / 2


@pytest.fixture
def posed(go1, setting_off):
    body, reference = setting_off
    weights = HorizonPlanner(Config(), go1).weights
    problem, _ = pose_problem(body.record, reference.record, weights, False)
    return problem, lambda x: outcome(x, body.record, reference.record)[:2]


def test_the_hessian_and_gradient_are_those_of_the_stated_cost(setting_off, posed):
    (problem, meaning), rng = posed, np.random.default_rng(0)
    size = len(problem.gradient)
    assert size > 3 * setting_off[1].stance.sum()  # footholds are among the variables
    origin = cost(*setting_off, *meaning(np.zeros(size)))
    for x in (*np.eye(size), *rng.normal(0, 20, (10, size))):
        expected = cost(*setting_off, *meaning(x)) - origin
        assert x @ problem.hessian @ x / 2 + problem.gradient @ x == pytest.approx(expected, 1e-7)


def test_the_rows_are_pyramids_inside_the_cones_and_the_bounds_are_the_regions(setting_off, posed):
    (problem, meaning), reference = posed, setting_off[1]
    size = len(problem.gradient)
    x = np.random.default_rng(0).normal(0, 20, size)
    forces = meaning(x)[0][reference.stance]
    margins = (problem.constraints @ x - problem.lower[size:]).reshape(-1, 4).min(axis=1)
    np.testing.assert_allclose(margins, 0.6 * forces[:, 2] - np.abs(forces[:, :2]).sum(axis=1))
    for side, bound in enumerate((problem.lower, problem.upper)):
        shifts = (meaning(bound[:size].clip(-99, 99))[1] - reference.footholds)[..., :2]
        moved = shifts.any(axis=2)
        np.testing.assert_allclose(shifts[moved], reference.regions[moved][..., side], atol=2e-5)


def test_a_users_term_is_minimised_along_with_the_mpcs_own(go1, setting_off):
    class Level:
        def residuals(self, prediction, reference):
            return 3000 * prediction.com[:, 1] - 2 * prediction.forces[0, 0, 0]

    body, reference = setting_off

    def total(solution):
        extra = 3000 * solution.motion[:, 0, 1] - 2 * solution.forces[0, 0, 0]
        return cost(body, reference, solution.forces, solution.footholds) + extra @ extra / 2

    class Half(Level):
        def residuals(self, *values):
            return 0.8 * super().residuals(*values)

    plans = [
        HorizonPlanner(Config(), go1, terms).plan(body, reference)
        for terms in ([Level()], [Half()], [])
    ]
    assert total(plans[0]) < total(plans[1]) < total(plans[2])
