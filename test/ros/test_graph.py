"""`pendular up`, driven from outside. The tests share one graph, and each leaves it standing."""

import math
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("rclpy")

from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import Twist, Vector3
from nav_msgs.msg import Odometry
from rcl_interfaces.srv import DescribeParameters, GetParameters, SetParameters
from rclpy.parameter import Parameter, parameter_value_to_python
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from std_srvs.srv import Trigger
from visualization_msgs.msg import Marker, MarkerArray

from pendular_control.recording.run import read_run
from pendular_control.ros.processes import STAGES
from pendular_control.ros.transport import message_class
from pendular_control.telemetry.monitor import QUANTITIES

TRUTH = "ground_truth/odom"
PLANNER, CONTROLLER = "centroidal_planner", "whole_body_controller"


def seconds(message):
    return message.header.stamp.sec + 1e-9 * message.header.stamp.nanosec


@pytest.fixture(scope="module")
def client(outside_client, tmp_path_factory):
    log = tmp_path_factory.mktemp("graph") / "log"
    with outside_client("graph") as client, log.open("w") as output:
        words = [sys.executable, "-m", "pendular_control.cli", "up"]
        words += ["--namespace", client.namespace, "--set", "planner.alpha=1.2e2"]
        words += ["--set", "ros.lockstep_timeout=60"]
        words += ["--record", str(log.with_name("run.mcap"))]
        client.processes.append(subprocess.Popen(words, stdout=output, stderr=output))
        client.log = log
        client.cmd_vel = client.node.create_publisher(Twist, "cmd_vel", 10)
        client.watch(Odometry, TRUTH)
        client.until_started(lambda: client.status(CONTROLLER) == "standing", "the robot to stand")
        client.until(lambda: TRUTH in client.latest, TRUTH)
        yield client


def test_sim_time_can_be_turned_on_while_it_runs(client):
    client.watch(message_class("rosgraph_msgs/msg/Clock"), "/clock")
    for value in (True, False):
        change = Parameter("use_sim_time", value=value).to_parameter_msg()
        request = SetParameters.Request(parameters=[change])
        for node in ("sim_bridge", PLANNER):
            answer = client.call(SetParameters, f"{node}/set_parameters", request)
            assert answer.results[0].successful
        client.until(lambda: "/clock" in client.latest, "the clock")


def until_mode(client, mode):
    client.until(lambda: client.status(CONTROLLER, "mode") == mode, f"the mode {mode}", 120)


def set_parameter(client, key, value, node=PLANNER):
    request = SetParameters.Request(parameters=[Parameter(key, value=value).to_parameter_msg()])
    return client.call(SetParameters, f"{node}/set_parameters", request).results[0]


def get_parameter(client, key):
    request = GetParameters.Request(names=[key])
    response = client.call(GetParameters, f"{PLANNER}/get_parameters", request)
    return parameter_value_to_python(response.values[0])


def test_it_trots_on_cmd_vel_and_stands_when_that_stops(client):
    client.until(
        lambda: client.latest[TRUTH].pose.pose.position.x > 1.5,
        "a trot",
        300,
        lambda: client.cmd_vel.publish(Twist(linear=Vector3(x=0.8))),
    )
    until_mode(client, "standing")
    assert set_parameter(client, "planner.gait", "pace").successful


def test_the_four_nodes_share_one_process(client):
    (up,) = client.processes
    children = Path(f"/proc/{up.pid}/task/{up.pid}/children").read_text().split()
    assert [b"recorder" in Path(f"/proc/{pid}/cmdline").read_bytes() for pid in children] == [True]
    client.until(lambda: {"sim_bridge", *STAGES} <= set(client.statuses), "each node's report")


def test_a_default_subscriber_sees_every_monitor_topic(client):
    prefix, began = f"/{client.namespace}/", seconds(client.latest[TRUTH]) - 0.1
    kinds = {
        name.removeprefix(prefix): message_class(types[0])
        for name, types in client.node.get_topic_names_and_types()
        if name.startswith(prefix + "monitor/")
    }
    stages = ("estimator", "planner", "whole_body", "latency")
    assert set(kinds) == {*QUANTITIES, *(f"monitor/timing/{stage}" for stage in stages)}
    assert not [(a, b) for a in kinds for b in kinds if b.startswith(a + "/")]  # rqt_plot's rule
    subscriptions = [client.watch(kind, topic, 10) for topic, kind in kinds.items()]
    subscriptions.append(client.watch(MarkerArray, "markers", 10))
    client.until(lambda: {*kinds, "markers"} <= set(client.latest), "every monitor topic")
    for subscription in subscriptions:
        client.node.destroy_subscription(subscription)
    assert all(seconds(client.latest[topic]) > began for topic in kinds)
    weight = sum(client.latest["monitor/force/commanded"].position[2::3])
    assert weight == pytest.approx(12.7 * 9.81, rel=0.15)
    drawn = [m for m in client.latest["markers"].markers if m.action == Marker.ADD]
    assert [m.ns for m in drawn].count("forces") == 4
    assert {"cones", "support"} <= {m.ns for m in drawn}


def test_a_late_subscriber_gets_the_robot_description(client):
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    client.watch(String, "robot_description", latched)
    client.until(lambda: "robot_description" in client.latest, "the description")
    assert '<joint name="RL_calf_joint"' in client.latest["robot_description"].data


def test_numbers_may_be_written_in_any_way(client):
    assert get_parameter(client, "planner.alpha") == 120.0
    for value in (30, 30.0, "3e1"):
        assert set_parameter(client, "planner.alpha", value).successful
        assert repr(get_parameter(client, "planner.alpha")) == "30.0"
        assert set_parameter(client, "planner.alpha", 100).successful


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [
        ("planner.alpha", -1, "planner.alpha: -1 is refused; it must be a number from 0 to"),
        ("planner.alpha", math.nan, "planner.alpha: nan is refused"),
        ("planner.alpha", "much", "planner.alpha: 'much' is refused"),
        ("planner.alpha", None, "planner.alpha: None is refused"),
        ("planner.alhpa", 3, "the nearest is planner.alpha"),
        ("planner.gait", "canter", "one of stand, walk, trot"),
        ("ros.cmd_vel_stamped", True, "only at start-up"),
        ("control.damping", 2.0, "set it on whole_body_controller"),
    ],
)
def test_a_refused_change_says_why_and_leaves_the_old_value(client, key, value, words):
    before = get_parameter(client, "planner.alpha")
    result = set_parameter(client, key, value)
    assert not result.successful and words in result.reason
    assert get_parameter(client, "planner.alpha") == before


def test_a_slider_has_a_range_a_description_and_a_unit(client):
    request = DescribeParameters.Request(names=["planner.rate"])
    (rate,) = client.call(DescribeParameters, f"{PLANNER}/describe_parameters", request).descriptors
    assert rate.description.endswith("[Hz]")
    assert rate.floating_point_range[0].from_value < 100 < rate.floating_point_range[0].to_value


def test_the_other_nodes_follow_a_change(client):
    """The planner owns the friction, but the cones take theirs from the estimator."""
    subscription = client.watch(JointState, "monitor/friction_margin")
    usual = get_parameter(client, "planner.friction")

    def margin():
        return sum(client.latest["monitor/friction_margin"].position)

    client.latest.pop("monitor/friction_margin", None)
    client.until(lambda: "monitor/friction_margin" in client.latest, "the margins")
    before = margin()
    assert set_parameter(client, "planner.friction", usual / 2).successful
    client.until(lambda: margin() < 0.6 * before, "narrower cones")
    assert set_parameter(client, "planner.friction", usual).successful
    client.node.destroy_subscription(subscription)


def test_the_four_services(client):
    assert client.call(Trigger, "lie_down").success
    until_mode(client, "passive")
    client.until(lambda: client.latest[TRUTH].pose.pose.position.z < 0.15, "the floor")
    assert client.call(Trigger, "estop").success
    until_mode(client, "fault")
    client.until(lambda: client.status("sim_bridge", "level") == DiagnosticStatus.ERROR, "an error")
    refusal = client.call(Trigger, "stand")
    assert not refusal.success and "estop" in refusal.message and "clear_fault" in refusal.message
    assert client.call(Trigger, "clear_fault").success
    until_mode(client, "passive")
    assert client.call(Trigger, "stand").success
    until_mode(client, "standing")
    client.until(lambda: client.latest[TRUTH].pose.pose.position.z > 0.22, "its full height")


def test_ctrl_c_ends_every_node_quietly(client):
    process = client.processes.pop()
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 0
    client.until(lambda: client.node.count_publishers("/diagnostics") == 0, "the nodes to leave")
    assert "Traceback" not in client.log.read_text()


def test_the_recording_holds_the_run_and_the_reason_for_its_fault(client):
    for process in client.processes:
        process.terminate()
        process.wait(60)
    path = client.log.with_name("run.mcap")
    run = read_run(path)
    assert run.settings["planner.alpha"] == 120 and not run.warnings
    assert run.series["odom"]["vx"].max() > 0.7 and "monitor/hdot_per_kg" in run.series
    assert np.median(run.sample_intervals) == pytest.approx(0.002, abs=1e-6)
    events = [event.text for event in run.events]
    assert {"the estop service was called", "planner.gait = pace"} <= set(events)
