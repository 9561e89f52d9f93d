import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pendular_control import InputError
from pendular_control.ros import middleware
from pendular_control.ros.processes import network_of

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
    assert middleware.set_up(FAST, applied, "auto") == []
    profile = Path(applied[FILE]).read_text(encoding="utf-8")
    assert middleware.is_confined(FAST, environment) == confined
    assert middleware.is_confined(FAST, applied) == confined == ("interfaceWhiteList" in profile)
    assert ("UnicastLocatorList" not in profile) == multicast and "SHM" not in profile
    assert ("initialPeersList" not in profile) == multicast
    assert "<leaseAnnouncement>" in profile
    assert environment.get("ROS_STATIC_PEERS", "") in profile


@pytest.mark.parametrize(
    ("name", "environment", "confined"),
    [
        (FAST, LOCAL | {FILE: "mine.xml"}, False),
        (FAST, LOCAL | {"FASTRTPS_DEFAULT_PROFILES_FILE": "mine.xml"}, False),
        (FAST, LOCAL | {"ROS_DISCOVERY_SERVER": "127.0.0.1:11811"}, False),
        (FAST, {RANGE: "OFF"}, True),
        ("rmw_cyclonedds_cpp", LOCAL, False),
        ("rmw_zenoh_cpp", LOCAL, False),
    ],
)
def test_any_other_set_up_is_left_as_it_is(name, environment, confined):
    applied = dict(environment)
    (note,) = middleware.set_up(name, applied, "auto")
    assert applied == environment and "left out" in note
    assert middleware.is_confined(name, applied) == confined


def test_kilted_is_not_confined_by_the_variable_that_it_ignores():
    assert not middleware.is_confined(FAST, {"ROS_LOCALHOST_ONLY": "1", "ROS_DISTRO": "kilted"})


@pytest.mark.parametrize(
    "environment",
    [
        {},
        {RANGE: "SUBNET"},
        {"ROS_DISTRO": "humble", "ROS_LOCALHOST_ONLY": "0"},
        LOCAL | {"ROS_STATIC_PEERS": "192.0.2.7"},
        {FILE: "mine.xml", "ROS_DISCOVERY_SERVER": "192.0.2.7:11811"},
    ],
)
def test_the_network_local_overrules_the_shell(environment):
    middleware.set_up(FAST, applied := dict(environment), "local")
    assert middleware.is_confined(FAST, applied) and applied[FILE] == str(middleware.PROFILE)


@pytest.mark.parametrize("name", ["rmw_cyclonedds_cpp", "rmw_zenoh_cpp"])
def test_a_middleware_that_cannot_be_confined_is_refused(name):
    with pytest.raises(
        InputError, match=r"RMW_IMPLEMENTATION=rmw_fastrtps_cpp.*ros.network=subnet"
    ):
        middleware.set_up(name, dict(LOCAL), "local")


@pytest.mark.parametrize("robot", ["go1", "backend", None])
def test_only_a_simulators_graph_follows_the_shell_by_default(robot):
    assert network_of(robot, {}) == "local" and network_of("sim", {}) == "auto"
    assert network_of(robot, {"ros.network": "subnet"}) == "subnet"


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
start_ros(network="{network}")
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
    ("environment", "network", "seen"),
    [
        ({RANGE: "SUBNET", "ROS_STATIC_PEERS": "192.0.2.2"}, "local", 0),
        (LOCAL | {"ROS_STATIC_PEERS": "192.0.2.2"}, "subnet", 1),
        ({RANGE: "SUBNET"}, "subnet", 1),
    ],
    ids=["local", "a peer", "subnet"],
)
def test_a_second_computer_can_watch_only_when_allowed(environment, network, seen):
    pytest.importorskip("rclpy")
    if not shutil.which("ip") or subprocess.call(["sh", "-c", "unshare -n true"]):
        pytest.skip("needs iproute2 and the right to make network namespaces")
    node = NODE.format(patience=120 if seen else 8, network=network)
    words = ["unshare", "-n", "sh", "-c", NETWORK, sys.executable, node, WATCHER]
    result = subprocess.run(words, env=os.environ | environment, capture_output=True, text=True)
    assert result.stdout.split() == [str(seen), "False"], result.stderr
