"""What the robot does with each command. The tests share one graph, and each leaves it standing."""

import math

import numpy as np
import pytest

pytest.importorskip("rclpy")

from geometry_msgs.msg import Point, Pose, Quaternion, Vector3

from pendular_control.messages import topics


@pytest.fixture(scope="module")
def graph(stepped_graph):
    with stepped_graph({}) as graph:
        yield graph


def pitch(graph):
    return -math.asin(graph.truth.rotation[2, 0])


def test_nothing_is_encoded_until_someone_outside_listens(graph):
    publishers = {each.name: each for node in graph.nodes.values() for each in node.outputs}
    assert not any(publisher.wanted for publisher in publishers.values())
    for topic in ("/joint_states", "/state", "/plan", "/joint_commands"):
        assert graph.user.count_subscribers(topic)  # so rqt_graph shows who feeds whom
    commands = graph.listen(topics.JOINT_COMMANDS)
    assert [name for name, each in publishers.items() if each.wanted] == ["/joint_commands"]
    assert any(commands.take().effort)
    graph.user.destroy_subscription(commands.ros)


def test_it_trots_turns_and_stands_when_cmd_vel_stops(graph):
    odometry = graph.listen(topics.ODOM)
    assert graph.run(2.5, graph.twist(0.8)) == pytest.approx((0.8, 0.0), abs=0.08)
    assert graph.mode == "moving"
    assert graph.run(2.0, graph.twist(0.5, 0.8)) == pytest.approx((0.5, 0.8), abs=0.1)
    estimate = odometry.take()  # by now it heads along y, so this checks the twist's frame
    assert (estimate.header.frame_id, estimate.child_frame_id) == ("odom", "base_link")
    assert estimate.twist.twist.linear.x == pytest.approx(0.5, abs=0.2)
    graph.until_mode("standing")
    assert graph.run(1.0) == pytest.approx((0, 0), abs=0.03) and graph.truth.position[2] > 0.25
    believed = odometry.take().pose.pose.position
    assert math.dist((believed.x, believed.y, believed.z), graph.truth.position) < 0.25
    graph.user.destroy_subscription(odometry.ros)
    assert graph.bridge.missed_deadlines == 0 and graph.bridge.samples > 3000


def test_the_operator_overrules_the_navigator_while_it_speaks(graph):
    navigate = graph.twist(0.6)
    for vx in (-0.3, 0.0):
        operate = graph.twist(vx, topic=topics.CMD_VEL_OPERATOR)
        speed, _ = graph.run(2.0, lambda operate=operate: (operate(), navigate()))
        assert speed == pytest.approx(vx, abs=0.05)
    assert graph.run(3.0, navigate)[0] == pytest.approx(0.6, abs=0.05)
    speed, _ = graph.run(2.0, lambda: (graph.bridge.drive(0.2, 0, 0), navigate()))
    assert speed == pytest.approx(0.2, abs=0.05)  # as a remote or the viewer's keys would
    graph.until_mode("standing")


def test_a_task_turns_the_trunk_is_reported_as_limited_and_lapses(graph):
    graph.until(
        lambda: pitch(graph) > 0.12 and graph.planner.report()["hdot_task_limited"],
        meanwhile=lambda: graph.publish(topics.HDOT_TASK, Vector3(y=50.0)),
    )
    graph.until(lambda: abs(pitch(graph)) < 0.02)


def test_with_patience_set_a_zero_command_ends_in_a_stand(graph):
    graph.run(1.0, graph.twist(0.0))
    assert graph.mode == "moving"
    graph.set(graph.planner, {"ros.cmd_vel_idle": 0.5})
    graph.until_mode("standing", meanwhile=graph.twist(0.0))
    assert graph.run(2.0, graph.twist(0.4))[0] > 0.3
    graph.set(graph.planner, {"ros.cmd_vel_idle": 0})
    graph.until_mode("standing")


def test_body_pose_sets_height_and_attitude(graph):
    graph.run(1.0)
    usual = graph.truth.position[2]
    nose_down = Quaternion(y=-math.sin(0.075), w=-math.cos(0.075))
    graph.publish(topics.BODY_POSE, Pose(position=Point(z=-0.04), orientation=nose_down))
    graph.run(1.5)
    assert pitch(graph) == pytest.approx(0.15, abs=0.04)
    assert graph.truth.position[2] - usual == pytest.approx(-0.04, abs=0.015)
    graph.publish(topics.BODY_POSE, Pose())
    graph.run(1.0)


def test_the_gait_switches_live_and_a_wild_command_is_clamped_or_refused(graph, capfd):
    graph.set(graph.planner, {"command.max_forward": 0.4, "planner.gait": "pace"})
    graph.run(0.8, graph.twist(100.0))
    forces = graph.listen("monitor/force/planned", kind="sensor_msgs/msg/JointState", depth=100)
    assert graph.run(1.5, graph.twist(100.0))[0] == pytest.approx(0.4, abs=0.1)
    down = [np.array(message.position[2::3]) > 0 for message in forces.take_all()]
    on_two = {tuple(feet) for feet in down if feet.sum() == 2}
    assert on_two == {(True, False, True, False), (False, True, False, True)}  # one side
    graph.until_mode("standing", meanwhile=graph.twist(math.nan))
    assert "Command.vx must be a finite number, not nan" in capfd.readouterr().err
