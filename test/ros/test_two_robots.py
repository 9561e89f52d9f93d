"""Two graphs in one domain, from one settings file."""

import subprocess
import sys

import pytest

pytest.importorskip("rclpy")

from geometry_msgs.msg import Twist, Vector3
from nav_msgs.msg import Odometry

SETTINGS = """\
/**:
  ros__parameters:
    ros.lockstep_timeout: 60.0
    ros.cmd_vel_timeout: 10.0
/dog1/**:
  ros__parameters:
    ros.frame_prefix: dog1/
    command.max_forward: 0.3
/dog2/**:
  ros__parameters:
    ros.frame_prefix: dog2/
    command.max_forward: 0.8
"""
LIMITS = {"dog1": 0.3, "dog2": 0.8}


def test_each_robot_has_its_own_frames_and_limit(outside_client, tmp_path):
    (path := tmp_path / "two.yaml").write_text(SETTINGS)
    with outside_client("two") as client:
        publishers = []
        for dog in LIMITS:
            words = [sys.executable, "-m", "pendular_control.cli", "up", f"--config={path}"]
            client.processes.append(subprocess.Popen([*words, f"--namespace={dog}"]))
            publishers.append(client.node.create_publisher(Twist, f"/{dog}/cmd_vel", 1))
            client.watch(Odometry, f"/{dog}/odom")
        trails = {dog: [] for dog in LIMITS}

        def drive():
            for dog, publisher in zip(LIMITS, publishers, strict=True):
                publisher.publish(Twist(linear=Vector3(x=3.0)))
                odom = client.latest.get(f"/{dog}/odom")
                if odom and (x := odom.pose.pose.position.x) > 0.3:
                    trails[dog].append(
                        (odom.header.stamp.sec + 1e-9 * odom.header.stamp.nanosec, x)
                    )

        def both_have_run():
            return all(trail and trail[-1][0] > trail[0][0] + 1 for trail in trails.values())

        client.until(both_have_run, "both robots to run", 600, drive)
        for dog, ((start, first), *_, (end, last)) in trails.items():
            assert (last - first) / (end - start) == pytest.approx(LIMITS[dog], abs=0.08)
            assert client.latest[f"/{dog}/odom"].header.frame_id == f"{dog}/odom"
