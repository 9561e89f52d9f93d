"""The skills through the nodes. The tests share one graph, and each leaves it standing."""

import pytest


@pytest.fixture(scope="module")
def graph(stepped_graph):
    with stepped_graph({}) as graph:
        yield graph


def upright(graph):
    """The cosine of the trunk's tilt."""
    return graph.truth.rotation[2, 2]


def test_it_jumps_to_the_goal_of_the_parameters(graph):
    graph.set(graph.bridge, {"guard.allow_jumps": False})
    assert "guard.allow_jumps" in graph.call("jump")
    graph.set(graph.bridge, {"guard.allow_jumps": True})
    assert "has fallen" in graph.call("recover")
    graph.set(graph.planner, {"skills.up": 0.1})
    assert "the nearest goal is forward=" in graph.call("jump")
    graph.set(graph.planner, {"skills.up": 0.0, "skills.forward": 0.6})
    start = graph.truth.position[0]
    assert graph.call("jump") == ""
    graph.run(0.1)
    assert "jumping" in graph.call("flip")
    graph.until_mode("standing")
    assert graph.truth.position[0] - start == pytest.approx(0.6, abs=0.08)


def test_estop_wins_in_the_middle_of_a_flip(graph):
    graph.run(0.5)
    assert graph.call("flip") == ""
    graph.until(lambda: upright(graph) < 0.3)
    assert graph.call("estop") == ""
    graph.run(1.5)
    assert graph.mode == "fault" and "estop" in graph.bridge.fault()
    assert graph.truth.position[2] < 0.2
    for service in ("jump", "flip", "recover"):
        assert "call clear_fault first" in graph.call(service)
    assert graph.call("clear_fault") == graph.call("recover") == ""
    graph.until_mode("standing")
    assert upright(graph) > 0.99


def test_it_recovers_from_a_fall_with_no_clear_fault(graph):
    graph.set(graph.bridge, {"sim.push_impulse": 70.0, "sim.push_period": 1.0})
    graph.until_mode("fault")
    graph.set(graph.bridge, {"sim.push_impulse": 0.0})
    graph.run(2.0)
    assert graph.truth.position[2] < 0.2
    assert graph.call("recover") == ""
    graph.until_mode("standing")
    assert upright(graph) > 0.99 and graph.truth.position[2] > 0.25


def test_a_search_that_takes_too_long_is_not_taken_for_a_dead_planner(graph):
    graph.hold_until(lambda: graph.user.count_services("/centroidal_planner/plan_jump"))
    refusal = graph.bridge.tell_controller("plan_jump")
    graph.now += 2 * graph.bridge.patience
    graph.bridge.calls.poll()
    assert "out of reach" in refusal.result()
