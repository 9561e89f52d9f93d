from dataclasses import replace

import numpy as np
import pytest

from pendular_control import Command, Plan, State
from pendular_control.centroidal import critical_accelerations, distribute_forces
from pendular_control.core.constants import GRAVITY
from pendular_control.model.profiles import load_model
from pendular_control.model.resting import resting_state
from pendular_control.studies.trial import run_trial
from pendular_control.telemetry.monitor import QUANTITIES, Monitor
from pendular_control.telemetry.overlay import METRES_PER_NEWTON, overlay

ROBOT = load_model()
STATE = replace(resting_state(ROBOT), ground_friction=0.6)
CONTACTS = STATE.foot_position - (0, 0, ROBOT.foot_radius)
DIAGONAL = [0, 3]


def on_two_feet(acceleration, alpha):
    forces, net = np.zeros((4, 3)), STATE.mass * np.array([acceleration, 0, GRAVITY])
    result = distribute_forces(CONTACTS[DIAGONAL], STATE.com, net, alpha=alpha, mu=0.6)
    forces[DIAGONAL] = result.forces
    return forces, result


def test_each_foot_is_measured_and_drawn_in_its_own_cone():
    normals = [[0, 0, 1], [0.6, 0, 0.8], [0, 0, 1], [0, -0.6, 0.8]]
    plan = Plan(knot_times=np.arange(7.0), normals=normals, frictions=[0.5, 0.5, 0.2, 1.0])
    forces = np.tile([0, 0, 50.0], (4, 1))
    margins = Monitor(ROBOT).measure(STATE, plan, forces)["monitor/friction_margin"]
    assert margins == pytest.approx([25, 0.5 * 40 - 30, 10, 40 - 30])
    cones = next(each for each in overlay(ROBOT, STATE, plan, forces) if each.name == "cones")
    for lines, normal, mu in zip(
        np.split(cones.points, 4), normals, plan.frictions[0], strict=True
    ):
        side = lines[-1, 1] - lines[-1, 0]
        assert side @ normal / np.linalg.norm(side) == pytest.approx(1 / np.hypot(1, mu))


def test_the_optimal_split_sits_on_the_floor_and_an_even_one_above_it():
    forces, result = on_two_feet(2.0, 1e7)
    values = Monitor(ROBOT).measure(STATE, None, forces)
    commanded, _, floor = values["monitor/hdot_per_kg"]
    assert commanded == pytest.approx(floor, rel=1e-3)
    np.testing.assert_allclose(values["monitor/hdot/commanded"], result.hdot, atol=1e-6)
    margins = values["monitor/friction_margin"]
    np.testing.assert_allclose(margins[DIAGONAL], result.friction_margin, atol=1e-6)
    limits = critical_accelerations(CONTACTS[DIAGONAL], STATE.com, mu=0.6)
    expected = np.array([limits.cone_binds, limits.floor_lost, limits.infeasible]) - 2.0
    np.testing.assert_allclose(values["monitor/acceleration_margin"], expected, atol=1e-4)
    even = Monitor(ROBOT).measure(STATE, None, on_two_feet(2.0, 0)[0])["monitor/hdot_per_kg"]
    assert even[0] > 1.2 * even[2] and even[2] == pytest.approx(floor, rel=1e-4)


def test_the_zmp_leaves_the_pivot_by_hdot():
    forces, result = on_two_feet(3.0, 1.0)
    values = Monitor(ROBOT).measure(STATE, None, forces)
    gap = values["monitor/zmp"] - values["monitor/virtual_pivot"]
    np.testing.assert_allclose(
        gap, np.cross((0, 0, 1), result.hdot) / forces[:, 2].sum(), atol=1e-6
    )


@pytest.mark.parametrize("feet", range(5))
def test_every_topic_is_finite_on_any_number_of_feet(feet):
    forces = np.zeros((4, 3))
    forces[:feet] = 2, 1, 40
    values = Monitor(ROBOT).measure(STATE, None, forces)
    assert {topic: value.shape for topic, value in values.items()} == {
        topic: (len(quantity.labels) or 12,) for topic, quantity in QUANTITIES.items()
    }
    assert all(np.isfinite(value).all() for value in values.values())
    assert all(np.isfinite(shapes.points).all() for shapes in overlay(ROBOT, STATE, None, forces))


def test_only_what_is_wanted_and_has_a_meaning_is_measured():
    monitor, forces = Monitor(ROBOT), np.zeros((4, 3))
    upside_down = replace(STATE, com=STATE.ground_point - (0, 0, 0.2))
    wanted = ["monitor/dcm", "monitor/contact"]
    assert list(monitor.measure(STATE, None, forces, wanted)) == wanted
    assert list(monitor.measure(upside_down, None, forces, wanted)) == ["monitor/contact"]
    assert monitor.measure(State(), None, forces) == {}


def test_no_topic_is_a_prefix_of_another():
    assert not [(a, b) for a in QUANTITIES for b in QUANTITIES if a != b and b.startswith(a)]


def test_in_a_trot_the_measurements_follow_the_simulator():
    monitor, rows = Monitor(ROBOT), []

    def watch(tick):
        if round(tick.simulator.elapsed * 500) % 10 == 0:
            controller = tick.controller
            values = monitor.measure(controller.state, controller.plan, controller.forces)
            rows.append((values, tick.simulator.truth()))

    run_trial(Command(vx=1.0, gait="bound"), 2.5, observers=[watch])
    values, truths = zip(*rows[60:], strict=True)

    def correlation(measured, true):
        return np.corrcoef(np.ravel(measured), np.ravel(true))[0, 1]

    true_hdot = np.diff([truth.angular_momentum for truth in truths], axis=0) / 0.02
    assert correlation([v["monitor/hdot/measured"] for v in values[1:]], true_hdot) > 0.9
    true_forces = [truth.foot_force for truth in truths]
    for kind in ("planned", "commanded", "measured"):
        assert correlation([v[f"monitor/force/{kind}"] for v in values], true_forces) > 0.7
    totals = [sum(v[topic] for topic in v if "/torque/" in topic) for v in values]
    assert correlation(totals, [truth.joint_torque for truth in truths]) > 0.85


def test_the_overlay_draws_the_forces_and_cones_at_the_true_position():
    forces, drift = on_two_feet(2.0, 100)[0], np.array([1.0, -2.0, 0.5])
    shapes = {each.name: each.points for each in overlay(ROBOT, STATE, None, forces)}
    moved = {
        each.name: each.points
        for each in overlay(ROBOT, STATE, None, forces, STATE.position + drift)
    }
    for name, points in shapes.items():
        np.testing.assert_allclose(moved[name], points + drift)
    starts, tips = shapes["forces"].swapaxes(0, 1)
    np.testing.assert_allclose(tips - starts, METRES_PER_NEWTON * forces[DIAGONAL])
    np.testing.assert_allclose(starts[:, :2], CONTACTS[DIAGONAL, :2])
    edge = shapes["cones"][0, 0] - starts[0]
    assert np.hypot(*edge[:2]) / edge[2] == pytest.approx(0.6)
    assert len(shapes["support"]) == 1
