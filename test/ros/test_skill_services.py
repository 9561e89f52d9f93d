"""The skills through the nodes. The tests share one graph, and each leaves it standing."""

import subprocess
import sys
from types import SimpleNamespace

import pytest

pytest.importorskip("rclpy")

from nav_msgs.msg import Odometry
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from std_srvs.srv import Trigger

from pendular_control.ros.bridge import Bridge

TRUTH, CONTROLLER = "ground_truth/odom", "whole_body_controller"


@pytest.fixture(scope="module")
def client(outside_client):
    with outside_client("skills") as client:
        words = [sys.executable, "-m", "pendular_control.cli", "up"]
        words += ["--namespace", client.namespace, "--set", "ros.lockstep_timeout=60"]
        client.processes.append(subprocess.Popen(words))
        client.watch(Odometry, TRUTH)
        client.until_started(lambda: client.status(CONTROLLER) == "standing", "the robot to stand")
        client.until(lambda: TRUTH in client.latest, TRUTH)
        yield client


def pose(client):
    return client.latest[TRUTH].pose.pose


def upright(client):
    """The cosine of the trunk's tilt."""
    return 1 - 2 * (pose(client).orientation.x ** 2 + pose(client).orientation.y ** 2)


def wait(client, seconds):
    def now():
        stamp = client.latest[TRUTH].header.stamp
        return stamp.sec + 1e-9 * stamp.nanosec

    end = now() + seconds
    client.until(lambda: now() > end, "the clock", 120)


def until_mode(client, mode):
    client.until(lambda: client.status(CONTROLLER, "mode") == mode, f"the mode {mode}", 120)


def set_parameters(client, node, values):
    changes = [Parameter(key, value=value).to_parameter_msg() for key, value in values.items()]
    request = SetParameters.Request(parameters=changes)
    results = client.call(SetParameters, f"{node}/set_parameters", request).results
    assert all(result.successful for result in results)


def refusal(client, service):
    """It asks again if a busy computer took too long to plan."""
    for _ in range(5):
        message = client.call(Trigger, service).message
        if "stale" not in message and "does not answer" not in message:
            break
    return message


def test_it_jumps_to_the_goal_of_the_parameters(client):
    set_parameters(client, "sim_bridge", {"guard.allow_jumps": False})
    assert "guard.allow_jumps" in refusal(client, "jump")
    set_parameters(client, "sim_bridge", {"guard.allow_jumps": True})
    assert "has fallen" in refusal(client, "recover")
    set_parameters(client, "centroidal_planner", {"skills.up": 0.1})
    assert "the nearest goal is forward=" in refusal(client, "jump")
    set_parameters(client, "centroidal_planner", {"skills.up": 0.0, "skills.forward": 0.6})
    start = pose(client).position.x
    assert refusal(client, "jump") == ""
    until_mode(client, "jumping")
    assert "jumping" in refusal(client, "flip")
    until_mode(client, "standing")
    assert pose(client).position.x - start == pytest.approx(0.6, abs=0.08)


def test_estop_wins_in_the_middle_of_a_flip(client):
    wait(client, 0.5)
    assert refusal(client, "flip") == ""
    client.until(lambda: upright(client) < 0.3, "the flip", 120)
    assert client.call(Trigger, "estop").success
    until_mode(client, "fault")
    wait(client, 1.5)
    assert "estop" in client.status("sim_bridge") and pose(client).position.z < 0.2
    for service in ("jump", "flip", "recover"):
        assert "call clear_fault first" in refusal(client, service)
    assert refusal(client, "clear_fault") == refusal(client, "recover") == ""
    until_mode(client, "standing")
    assert upright(client) > 0.99


def test_it_recovers_from_a_fall_with_no_clear_fault(client):
    set_parameters(client, "sim_bridge", {"sim.push_impulse": 70.0, "sim.push_period": 1.0})
    client.until(lambda: upright(client) < 0, "a shove to throw it over", 120)
    set_parameters(client, "sim_bridge", {"sim.push_impulse": 0.0})
    wait(client, 1.5)
    assert refusal(client, "recover") == ""
    until_mode(client, "standing")
    assert upright(client) > 0.99 and pose(client).position.z > 0.25


@pytest.mark.parametrize("running", [True, False])
def test_a_search_that_takes_too_long_is_not_taken_for_a_dead_planner(running):
    planner = SimpleNamespace(service_is_ready=lambda: running)
    unanswered = SimpleNamespace(call=lambda client, request, done: done(None))
    bridge = SimpleNamespace(_controller={"plan_jump": planner}, calls=unanswered)
    assert ("out of reach" in Bridge.tell_controller(bridge, "plan_jump").result()) == running
