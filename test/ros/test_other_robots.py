"""The four nodes with a robot that is not a Go1."""

import pytest

pytest.importorskip("rclpy")

from geometry_msgs.msg import Twist, Vector3
from nav_msgs.msg import Odometry
from sensor_msgs.msg import JointState

from pendular_control.ros.processes import STAGES, start_node

CONTROLLER = "whole_body_controller"


def trot_a_metre(client, topic):
    client.watch(Odometry, topic)
    cmd_vel = client.node.create_publisher(Twist, "cmd_vel", 1)
    client.until(
        lambda: topic in client.latest and client.latest[topic].pose.pose.position.x > 1,
        "a metre",
        120,
        lambda: cmd_vel.publish(Twist(linear=Vector3(x=0.6))),
    )
    assert client.status(CONTROLLER, "mode") == "moving"


def test_a_robot_with_odd_names_and_axes_gets_up_and_trots(outside_client, odd, tmp_path):
    (urdf := tmp_path / "odd.urdf").write_text(odd.urdf)
    settings = {"robot.model": str(urdf), "sim.start_lying": True, "ros.lockstep_timeout": 60.0}
    with outside_client("odd") as client:
        for name in ("sim_bridge", *STAGES):
            client.processes.append(start_node(name, settings, client.namespace))
        client.watch(JointState, "joint_states")
        client.until_started(lambda: client.status(CONTROLLER) == "standing", "the robot to stand")
        trot_a_metre(client, "ground_truth/odom")
        assert tuple(client.latest["joint_states"].name) == odd.joint_names


def test_nodes_that_were_started_for_different_robots_do_not_stand(outside_client):
    with outside_client("mixed") as client:
        client.processes.append(start_node("sim_bridge", {"robot.model": "a1"}, client.namespace))
        client.processes += [start_node(name, {}, client.namespace) for name in STAGES]
        client.until_started(
            lambda: "was started with another robot.model" in client.status("sim_bridge"),
            "the refusal",
        )
        assert client.status(CONTROLLER, "mode") in ("", "passive")
