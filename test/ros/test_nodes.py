"""The nodes started one by one, frozen, killed and fed by a foreign bridge."""

import math
import signal
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("rclpy")

from builtin_interfaces.msg import Time
from geometry_msgs.msg import Quaternion, Twist, TwistStamped, Vector3
from nav_msgs.msg import Odometry
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from rclpy.serialization import serialize_message
from sensor_msgs.msg import Imu, JointState
from std_msgs.msg import Float64MultiArray, Header
from std_srvs.srv import Trigger

from pendular_control.core.config import Config, all_settings
from pendular_control.core.constants import GRAVITY, JOINT_NAMES
from pendular_control.core.sensor_faults import UNUSABLE
from pendular_control.core.settings.guard import GuardSettings
from pendular_control.core.types import Command, ControlStatus, Mode
from pendular_control.messages.cdr import to_stamp
from pendular_control.messages.records import PLAN_CODEC, STATE_CODEC, STATUS_CODEC, ControlReport
from pendular_control.model.envelope import envelope
from pendular_control.model.profiles import load_model
from pendular_control.model.resting import resting_state
from pendular_control.planning.planner import Planner
from pendular_control.ros.parameters import PREFIXES, settings_of
from pendular_control.ros.processes import STAGES, start_node

TRUTH, CONTROLLER = "ground_truth/odom", "whole_body_controller"
PATIENCE = 600  # s


def place(client):
    return client.latest[TRUTH].pose.pose.position.x


def pause(client, duration):
    end = time.monotonic() + duration
    client.until(lambda: time.monotonic() > end, "a moment")


def test_every_setting_is_a_parameter_of_one_node_of_a_graph():
    of = {node: settings_of(node, Config(), load_model()) for node in PREFIXES}
    others = {"robot.controller", "use_sim_time"}  # of trials, and of every ROS node
    assert set().union(*of.values()) == set(all_settings()) - others
    for bridge in ("sim_bridge", "go1_bridge", "go2_bridge", "backend_bridge"):
        keys = [key for node in (bridge, *STAGES) for key in of[node]]
        assert len(keys) == len(set(keys))


def test_a_bad_parameter_at_start_up_is_one_line(outside_client):
    with outside_client("bad"):
        words = [sys.executable, "-m", "pendular_control.cli.node", "state_estimator"]
        words += ["--ros-args", "-p", "planner.alhpa:=3"]
        result = subprocess.run(words, capture_output=True, text=True, timeout=120)
    assert result.returncode == 2
    assert result.stderr.strip().endswith("the nearest is planner.alpha")
    assert len(result.stderr.splitlines()) == 1


def test_any_start_order_then_lockstep_then_free_running(outside_client):
    settings = {
        "ros.cmd_vel_stamped": True,
        "ros.lockstep_timeout": 60.0,
        "ros.cmd_vel_timeout": 10,
    }
    with outside_client("order") as client:
        nodes = {}

        def start(*names, options=()):
            for name in names:
                nodes[name] = start_node(name, settings, client.namespace, options)
            client.processes[:] = nodes.values()

        def until_says(node, words):
            client.until_started(lambda: words in client.status(node), f"{node} to say {words}")

        client.watch(Odometry, TRUTH)
        start(CONTROLLER, "sim_bridge")
        until_says(CONTROLLER, "waiting for state from state_estimator")
        until_says("sim_bridge", "waiting for joint_commands")
        start("state_estimator")
        until_says("sim_bridge", "waiting for centroidal_planner")
        assert client.latest[TRUTH].pose.pose.position.z > 0.25  # the world waits too
        start("centroidal_planner")
        until_says(CONTROLLER, "standing")

        cmd_vel, forward = client.node.create_publisher(TwistStamped, "cmd_vel", 1), TwistStamped()
        forward.twist.linear.x = 0.5

        def trot(distance):
            def has_arrived():
                return place(client) > end and client.status(CONTROLLER) == "moving"

            end = place(client) + distance
            client.until(has_arrived, "a trot", 120, lambda: cmd_vel.publish(forward))

        trot(0.4)
        for name in STAGES:  # in lockstep a slow node slows the clock, and trips nothing
            nodes[name].send_signal(signal.SIGSTOP)
            pause(client, 0.5)  # ten times what the guard allows
            nodes[name].send_signal(signal.SIGCONT)
            trot(0.1)

        def restart_simulator(ending, *options):
            nodes["sim_bridge"].send_signal(ending)
            nodes["sim_bridge"].wait(60)
            start("sim_bridge", options=options)
            client.until(lambda: place(client) < 0.1, "the new world", PATIENCE)

        def stands_and_trots():
            trot(0.4)

        restart_simulator(signal.SIGKILL)
        stands_and_trots()

        # A new simulator may be slow to find the controller. Its motors are not dead meanwhile.
        restart_simulator(signal.SIGTERM, "--ros-args", "-r", "joint_commands:=unheard", "--")
        until_says(CONTROLLER, "standing_up")
        pause(client, 2.5)
        assert client.status(CONTROLLER, "mode") == "standing_up"
        restart_simulator(signal.SIGTERM)
        stands_and_trots()

        nodes[CONTROLLER].send_signal(signal.SIGSTOP)
        change = Parameter("ros.lockstep", value=False).to_parameter_msg()
        request = SetParameters.Request(parameters=[change])
        assert (
            client.call(SetParameters, "sim_bridge/set_parameters", request).results[0].successful
        )
        until_says("sim_bridge", "the controller is silent")
        assert int(client.status("sim_bridge", "missed_deadlines")) >= 15  # the watchdog's 40 ms
        client.until(lambda: client.latest[TRUTH].pose.pose.position.z < 0.2, "the robot to sink")
        nodes[CONTROLLER].send_signal(signal.SIGCONT)
        client.until(lambda: client.status(CONTROLLER, "mode") == "fault", "the controller to stop")

        client.processes.clear()
        for process in nodes.values():
            process.send_signal(signal.SIGINT)
        assert [process.wait(60) for process in nodes.values()] == [0] * 4


def test_the_estimator_takes_a_foreign_bridge(outside_client):
    """Shuffled joints, no torques, no foot sensors, and an IMU with stamps of its own."""
    robot, order = load_model(), np.random.default_rng(0).permutation(12)
    with outside_client("foreign") as client:
        client.processes.append(start_node("state_estimator", {}, client.namespace))
        joints = client.node.create_publisher(JointState, "joint_states", 10)
        imu = client.node.create_publisher(Imu, "imu/data", 10)
        client.watch(Odometry, "odom")
        stamps = iter(range(1_000_007, 10**15, 2_000_000))

        def send(angles=robot.home, names=JOINT_NAMES):
            sec, nanosec = divmod(next(stamps), 10**9)
            message = Imu(header=Header(stamp=Time(sec=sec, nanosec=nanosec - 300_000)))
            message.orientation = Quaternion(z=-0.6, w=-0.8)
            message.linear_acceleration = Vector3(z=GRAVITY)
            imu.publish(message)
            message = JointState(header=Header(stamp=Time(sec=sec, nanosec=nanosec)))
            message.name = [names[index] for index in order]
            message.position, message.velocity = angles[order].tolist(), [0.0] * 12
            joints.publish(message)

        def until_counted(key, **fault):
            before = int(client.status("state_estimator", key))
            client.until(
                lambda: int(client.status("state_estimator", key)) > before,
                key,
                meanwhile=lambda: send(**fault),
            )

        client.until_started(lambda: "joint_states" in client.status("state_estimator"), "the node")
        client.until(lambda: "odom" in client.latest, "odom", meanwhile=send)
        until_counted("refused_messages", names=("elbow", *JOINT_NAMES[1:]))
        until_counted("skipped_samples", angles=np.full(12, math.nan))
        del client.latest["odom"]
        client.until(lambda: "odom" in client.latest, "odom", meanwhile=send)

        odom = client.latest["odom"]
        legs = 2 * 0.213 * math.cos(robot.home[1])
        assert odom.pose.pose.position.z == pytest.approx(legs + robot.foot_radius, abs=0.005)
        assert odom.pose.pose.orientation.z == pytest.approx(0.6, abs=0.01)
        assert odom.header.stamp.nanosec % 1_000_000 == 7  # the joints' own stamp, exactly

        client.watch(Float64MultiArray, "state")

        def says_unusable():
            message = client.latest.get("state")
            return (
                message and STATE_CODEC.decode(serialize_message(message)).sensor_fault == UNUSABLE
            )

        client.until(says_unusable, "a fault", meanwhile=lambda: send(np.full(12, math.nan)))
        client.until(lambda: not says_unusable(), "its end", meanwhile=send)


def test_a_plan_from_a_later_state_stops_nothing(outside_client):
    """The planner can overtake a controller that was held up."""
    state, planner = resting_state(load_model()), Planner()
    with outside_client("overtaken") as client:
        client.processes.append(start_node(CONTROLLER, {}, client.namespace))
        states = client.node.create_publisher(Float64MultiArray, "state", 10)
        plans = client.node.create_publisher(Float64MultiArray, "plan", 10)
        client.watch(JointState, "joint_commands")

        def exchange(plan_ahead=0.0):
            state.time += 0.01
            later = replace(state, time=state.time + plan_ahead)
            plan = planner.update(later, Command(gait="stand"), ControlStatus(Mode.STANDING))
            plans.publish(PLAN_CODEC.encode(to_stamp(plan.time), plan))
            states.publish(STATE_CODEC.encode(to_stamp(state.time), state))

        client.until_started(lambda: client.status(CONTROLLER), "the controller")
        client.until(lambda: "joint_commands" in client.latest, "an answer", meanwhile=exchange)
        exchange()
        assert client.call(Trigger, f"{CONTROLLER}/stand").success
        client.until(lambda: client.status(CONTROLLER) == "standing", "a stand", meanwhile=exchange)
        exchange(plan_ahead=0.002)
        awaited = to_stamp(state.time) % 10**9
        client.until(lambda: client.latest["joint_commands"].header.stamp.nanosec == awaited, "it")
        answer = client.latest["joint_commands"]
        assert any(answer.effort) and client.status(CONTROLLER, "mode") == "standing"


def test_a_node_that_starts_later_learns_the_guards_limits(outside_client):
    state = resting_state(load_model())
    with outside_client("later") as client:
        client.processes.append(
            start_node("sim_bridge", {"guard.max_power": 150}, client.namespace)
        )
        client.until_started(lambda: client.status("sim_bridge"), "the bridge")
        client.processes.append(start_node("centroidal_planner", {}, client.namespace))
        states = client.node.create_publisher(Float64MultiArray, "planner_state", 10)
        statuses = client.node.create_publisher(Float64MultiArray, "control_status", 10)
        cmd_vel = client.node.create_publisher(Twist, "cmd_vel", 1)
        client.watch(Float64MultiArray, "plan")

        def planned_speed():
            plan = client.latest.get("plan")
            return PLAN_CODEC.decode(serialize_message(plan)).twist[0] if plan else 0.0

        def feed():
            """A robot that does as planned. One that lagged would be taken to have stalled."""
            state.time += 0.05
            state.com_velocity[0] = planned_speed()
            stamp = to_stamp(state.time)
            statuses.publish(STATUS_CODEC.encode(stamp, ControlReport(mode=Mode.MOVING)))
            states.publish(STATE_CODEC.encode(stamp, state))
            cmd_vel.publish(Twist(linear=Vector3(x=3.0)))

        def tracks_the_limit():
            return planned_speed() == pytest.approx(top_speed)

        top_speed = envelope(load_model(), GuardSettings(max_power=150)).top_speed
        client.until_started(lambda: client.status("centroidal_planner"), "the planner")
        client.until(tracks_the_limit, "the speed that 150 W allow", meanwhile=feed)
