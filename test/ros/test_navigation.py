"""The graph as a base for other programs: clock, frames, covariances and lidar."""

import math
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("rclpy")

from nav_msgs.msg import Odometry
from rclpy.qos import DurabilityPolicy, QoSProfile
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Imu, JointState, LaserScan

EXAMPLE = Path(__file__).parents[2] / "examples" / "go_to_goal.py"
TRUTH, CONTROLLER = "ground_truth/odom", "whole_body_controller"
UP = [sys.executable, "-m", "pendular_control.cli", "up", "--set=ros.lockstep_timeout=60"]


def seconds(stamp):
    return stamp.sec + 1e-9 * stamp.nanosec


def now(client, topic=TRUTH):
    return seconds(client.latest[topic].header.stamp)


def place(client, topic=TRUTH):
    position = client.latest[topic].pose.pose.position
    return position.x, position.y


def look(client, kind, topic):
    """One new message. Subscriptions that stayed would slow the graph down."""
    client.latest.pop(topic, None)
    subscription = client.watch(kind, topic)
    client.until(lambda: topic in client.latest, topic)
    client.node.destroy_subscription(subscription)
    return client.latest[topic]


def wait(client, duration):
    end = now(client) + duration
    client.until(lambda: now(client) > end, "the clock", 300)


@pytest.fixture(scope="module")
def client(outside_client):
    settings = ("use_sim_time=true", "ros.frame_prefix=dog/", "sim.scene=rooms", "sim.lidar=true")
    with outside_client("base") as client:
        words = [*UP, f"--namespace={client.namespace}", *(f"--set={x}" for x in settings)]
        client.processes.append(subprocess.Popen(words))
        client.watch(Odometry, TRUTH)
        client.until_started(lambda: client.status(CONTROLLER) == "standing", "the robot to stand")
        client.until(lambda: TRUTH in client.latest, TRUTH)
        yield client


def test_the_stamps_follow_the_clock_which_none_of_our_nodes_listens_to(client):
    assert client.node.count_subscribers("/clock") == 0
    before = seconds(look(client, Clock, "/clock").clock)
    wait(client, 0.1)
    stamp = seconds(look(client, JointState, "joint_states").header.stamp)
    after = seconds(look(client, Clock, "/clock").clock)
    assert 0 < before < stamp <= after + 0.011


def test_frames_are_prefixed_and_covariances_are_filled(client):
    odom, imu = look(client, Odometry, "odom"), look(client, Imu, "imu/data")
    frames = odom.header.frame_id, odom.child_frame_id, imu.header.frame_id
    assert frames == ("dog/odom", "dog/base_link", "dog/imu_link")
    for covariance in (odom.pose.covariance, odom.twist.covariance):
        assert 0 < np.linalg.eigvalsh(covariance.reshape(6, 6)).min() < covariance.max() < 0.01
    assert imu.angular_velocity_covariance[0] == pytest.approx(0.01**2 + 0.003**2)
    assert imu.orientation_covariance[8] > 0 and imu.linear_acceleration_covariance[4] > 0


def test_the_scan_shows_the_first_room(client):
    scan = look(client, LaserScan, "scan")
    assert scan.header.frame_id == "dog/sim_lidar"
    for angle, distance in ((0, 2.95), (math.pi / 2, 1.95), (-math.pi, 1.45)):
        beam = round((angle - scan.angle_min) / scan.angle_increment)
        assert scan.ranges[beam] == pytest.approx(distance, abs=0.08)


def test_a_curve_is_an_entry_of_its_quantity(client):
    curve = look(client, JointState, "curves/friction_margin/RL")
    whole = look(client, JointState, "monitor/friction_margin")
    assert curve.name == ["RL"] and curve.position[0] == pytest.approx(whole.position[3], rel=0.3)


@pytest.mark.skipif(not find_spec("tf2_msgs"), reason="the rclpy wheels have no tf2_msgs")
def test_the_transforms_make_one_tree(client):
    from tf2_msgs.msg import TFMessage

    parents = {}

    def note(message):
        parents.update({each.child_frame_id: each.header.frame_id for each in message.transforms})

    latched = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    client.node.create_subscription(TFMessage, "/tf_static", note, latched)
    note(look(client, TFMessage, "/tf"))
    client.until(lambda: {"dog/sim_lidar", "dog/imu_link"} <= set(parents), "the static frames")
    assert set(parents.values()) - set(parents) == {"dog/odom"}
    assert parents["dog/base_footprint"] == "dog/base_link"


def test_the_example_finds_its_way_through_a_doorway(client):
    words = [sys.executable, EXAMPLE, "4", "-0.3", "--ros-args", "-r", f"__ns:=/{client.namespace}"]
    trail = []
    with subprocess.Popen(words) as example:
        try:
            client.until(
                lambda: example.poll() is not None, "it", 600, lambda: trail.append(place(client))
            )
        finally:
            example.kill()
    assert example.returncode == 0 and math.dist(place(client), (4, -0.3)) < 0.3
    in_the_wall = [y for x, y in trail if abs(x - 3) < 0.1]
    assert 0.55 < min(in_the_wall) <= max(in_the_wall) < 1.25  # the doorway is from 0.35 to 1.45
