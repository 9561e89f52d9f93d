"""A policy in the composed nodes. The tests share one graph, and each leaves it standing."""

from threading import Event

import pytest

from pendular_control.learning.network import Network

FL_THIGH = 4


@pytest.fixture(scope="module")
def graph(stepped_graph, small_policy, tmp_path_factory):
    path = small_policy.write(tmp_path_factory.mktemp("policy"))
    settings = {"robot.policy": path, "command.max_forward": 0.6, "ros.lockstep": False}
    with stepped_graph(settings) as graph:
        yield graph


def test_it_follows_cmd_vel_within_the_limits_and_then_stands(graph):
    graph.run(0.6, graph.twist(3.0))
    assert graph.mode == "moving"
    assert graph.planner._plan.joint_position[0, FL_THIGH] == pytest.approx(0.8 + 0.6 / 4)
    graph.until_mode("standing")


def test_a_late_action_is_a_fault_and_holds_up_no_other_node(graph, monkeypatch):
    graph.until_mode("moving", meanwhile=graph.twist(0.3))
    release, infer = Event(), Network.__call__
    monkeypatch.setattr(Network, "__call__", lambda *given: release.wait() and infer(*given))
    graph.awaits_worker = False
    graph.until_mode("fault", 0.3, graph.twist(0.3))
    assert graph.controller.fault() == "no plan for 0.15 s"
    release.set()
    graph.awaits_worker = True
    graph.run(0.6)
    assert graph.mode == "fault" and not graph.bridge.guard.driving
    assert graph.call("clear_fault") == graph.call("stand") == ""
    graph.until_mode("standing")
