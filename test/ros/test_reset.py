"""The simulator's `reset`. The tests share one graph, and each leaves it standing."""

import math

import pytest

from pendular_control.messages import topics


@pytest.fixture(scope="module")
def graph(stepped_graph):
    with stepped_graph({}) as graph:
        yield graph


def reset(graph):
    refusal = graph.ask("reset")
    graph.until(refusal.done)
    assert refusal.result() == ""
    assert math.hypot(*graph.truth.position[:2]) < 0.05 and graph.truth.position[2] > 0.25


def test_it_drives_is_reset_in_mid_trot_and_drives_again(graph):
    odometry = graph.listen(topics.ODOM)
    for _ in range(2):
        graph.run(1.5, graph.twist(0.6, 0.4))
        believed, true = odometry.take().pose.pose.position, graph.truth.position[:2]
        assert true[0] > 0.5 and math.dist(true, (believed.x, believed.y)) < 0.05
        before = graph.bridge.stamp
        reset(graph)
        assert graph.bridge.stamp > before
        graph.until_mode("standing")


def test_a_reset_ends_a_fall_and_a_trip_of_the_guard(graph):
    for tilt, words in ((3.0, "the robot fell"), (0.3, "stopped by the bridge")):
        shoves = {"sim.push_period": 0.2, "sim.push_impulse": 100}
        graph.set(graph.bridge, {"guard.max_tilt": tilt, **shoves})
        graph.until_mode("fault")
        assert graph.controller.fault() == words
        graph.set(graph.bridge, {"sim.push_impulse": 0})
        reset(graph)
        graph.until_mode("standing")


def test_a_reset_does_not_undo_a_stop(graph):
    assert graph.call("estop") == ""
    for service in ("clear_fault", "stand"):
        reset(graph)
        graph.until(lambda: graph.truth.position[2] < 0.15)
        graph.run(0.5)
        assert graph.call(service) == ""
    graph.until_mode("standing")
