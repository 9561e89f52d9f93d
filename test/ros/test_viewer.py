from contextlib import ExitStack, closing

import pytest

pytest.importorskip("rclpy")

from pendular_control.core.types import Mode
from pendular_control.ros.viewer import ViewerNode, Watcher
from pendular_control.viewing.page import Page


def test_it_shows_the_graph_and_its_fault_and_sends_nothing(stepped_graph, capsys):
    settings = {"robot.model": "go2", "sim.scene": "stairs"}
    with stepped_graph(settings) as graph, ExitStack() as stack:
        page, stages = stack.enter_context(closing(Page(0))), []
        page.set_stage = lambda stage, _: stages.append(stage)
        node, stranger = ViewerNode("/"), ViewerNode("/cat")
        stack.callback(node.destroy_node)
        stack.callback(stranger.destroy_node)
        watcher, lost = Watcher(node, page, "", ""), Watcher(stranger, page, "", "")
        fed = [each for each in node.subscriptions if each.topic_name != "/height_map"]
        graph.hold_until(lambda: all(each.get_publisher_count() for each in fed))

        graph.run(0.3, watcher.newest)
        graph.hold_until(lambda: watcher.newest() and len(stages))
        moment = watcher.newest()
        assert moment.mode == Mode.STANDING and not moment.notices
        assert moment.truth[:3] == pytest.approx(graph.truth.position, abs=0.005)
        assert moment.forces[:, 2].sum() == pytest.approx(9.81 * stages[-1].robot.mass, rel=0.2)
        assert stages[-1].model.body_geomnum[0] > 6  # the floor and the stairs

        graph.call("estop")
        graph.run(0.3, watcher.newest)
        assert any(n.level == 2 and "estop" in n.text for n in watcher.newest().notices)
        assert {each.topic_name for each in node.publishers} <= {"/parameter_events"}
        assert not list(node.clients)

        graph.hold_until(lambda: stranger.count_publishers("/planner_state"))
        graph.now += 5
        assert lost.newest() is None and lost.newest() is None
    (line,) = (each for each in capsys.readouterr().err.splitlines() if "No graph" in each)
    assert "under /cat" in line and "--namespace / has one" in line
