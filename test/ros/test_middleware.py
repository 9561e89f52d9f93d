import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pendular_control.ros import middleware

FAST, RANGE, FILE = (
    "rmw_fastrtps_cpp",
    "ROS_AUTOMATIC_DISCOVERY_RANGE",
    "FASTDDS_DEFAULT_PROFILES_FILE",
)
LOCAL = {RANGE: "LOCALHOST"}


@pytest.mark.parametrize(
    ("environment", "confined", "multicast"),
    [
        (LOCAL, True, False),
        ({"ROS_LOCALHOST_ONLY": "1", "ROS_DISTRO": "humble"}, True, False),
        ({RANGE: "a slip"}, True, False),  # as ROS reads it
        (LOCAL | {"ROS_STATIC_PEERS": "192.0.2.7"}, False, False),
        (LOCAL | {"ROS_DISTRO": "humble"}, False, True),  # which knows no such variable
        ({RANGE: "SUBNET"}, False, True),
        ({}, False, True),
    ],
)
def test_the_settings_reach_as_far_as_the_user_asked(environment, confined, multicast):
    applied = dict(environment)
    middleware.apply_settings(FAST, applied)
    profile = Path(applied[FILE]).read_text(encoding="utf-8")
    assert middleware.is_confined(FAST, environment) == confined
    assert middleware.is_confined(FAST, applied) == confined == ("interfaceWhiteList" in profile)
    assert ("UnicastLocatorList" not in profile) == multicast and "SHM" not in profile
    assert ("initialPeersList" not in profile) == multicast
    assert "<leaseAnnouncement>" in profile
    assert environment.get("ROS_STATIC_PEERS", "") in profile
    assert middleware.why_not_applied(FAST, applied) == ""


@pytest.mark.parametrize(
    ("name", "environment", "confined"),
    [
        (FAST, LOCAL | {FILE: "mine.xml"}, False),
        (FAST, LOCAL | {"FASTRTPS_DEFAULT_PROFILES_FILE": "mine.xml"}, False),
        (FAST, LOCAL | {"ROS_DISCOVERY_SERVER": "127.0.0.1:11811"}, False),
        (FAST, {RANGE: "OFF"}, True),
        ("rmw_cyclonedds_cpp", LOCAL, True),
        ("rmw_zenoh_cpp", LOCAL, False),
    ],
)
def test_any_other_set_up_is_left_as_it_is(name, environment, confined):
    applied = dict(environment)
    middleware.apply_settings(name, applied)
    assert applied == environment and middleware.why_not_applied(name, applied)
    assert middleware.is_confined(name, applied) == confined


# Two computers, each a network namespace. The watcher has only ROS's defaults and a peer.
NETWORK = """
set -e
ip link set lo up
ip link add near type veth peer name far
unshare -n sh -c 'until ip link set far up 2>/dev/null; do sleep 0.1; done
    ip link set lo up; ip address add 192.0.2.2/24 dev far
    unset ROS_AUTOMATIC_DISCOVERY_RANGE; ROS_STATIC_PEERS=192.0.2.1 exec "$0" -c "$1"' "$0" "$2" &
until [ "$(readlink /proc/$!/ns/net)" != "$(readlink /proc/$$/ns/net)" ]; do sleep 0.1; done
ip link set far netns $!
ip address add 192.0.2.1/24 dev near
ip link set near up
"$0" -c "$1"
kill $!
"""
NODE = """
import time, rclpy
from pendular_control.ros.lifetime import start_ros
from std_msgs.msg import String
start_ros([])
talker = rclpy.create_node("near").create_publisher(String, "news", 1)
end = time.monotonic() + {patience}
while time.monotonic() < end and not talker.get_subscription_count():
    time.sleep(0.1)
print(talker.get_subscription_count(), "/dev/shm/fast" in open("/proc/self/maps").read())
"""
WATCHER = """
import rclpy
from std_msgs.msg import String
rclpy.init()
node = rclpy.create_node("far")
node.create_subscription(String, "news", print, 1)
rclpy.spin(node)
"""


@pytest.mark.parametrize(
    ("environment", "seen"),
    [(LOCAL, 0), (LOCAL | {"ROS_STATIC_PEERS": "192.0.2.2"}, 1), ({RANGE: "SUBNET"}, 1)],
    ids=["localhost", "a peer", "subnet"],
)
def test_a_second_computer_can_watch_only_when_allowed(environment, seen):
    pytest.importorskip("rclpy")
    if not shutil.which("ip") or subprocess.call(["sh", "-c", "unshare -n true"]):
        pytest.skip("needs iproute2 and the right to make network namespaces")
    node = NODE.format(patience=120 if seen else 8)
    words = ["unshare", "-n", "sh", "-c", NETWORK, sys.executable, node, WATCHER]
    result = subprocess.run(words, env=os.environ | environment, capture_output=True, text=True)
    assert result.stdout.split() == [str(seen), "False"], result.stderr
