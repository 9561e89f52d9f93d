"""The four nodes, over UDP or DDS against an emulator.

The emulator steps once per command, so the computer's speed does not matter. With
PENDULAR_REAL_TIME=1 and an idle computer it runs free instead, with the real robot's timeouts,
and `pytest -s` prints the figures of docs/hardware.md.
"""

# ruff: noqa: E402
import gc
import itertools
import math
import os
import signal
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

rclpy = pytest.importorskip("rclpy")

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Twist
from rcl_interfaces.srv import GetParameters
from rclpy.executors import SingleThreadedExecutor
from sensor_msgs.msg import BatteryState, JointState
from std_srvs.srv import Trigger

from pendular_control.core.config import Config
from pendular_control.core.priority import prioritise, receiver_threads
from pendular_control.messages.topics import CONTROLLER, SERVICES
from pendular_control.recording.black_box import black_box_folder
from pendular_control.recording.run import read_run
from pendular_control.robot.go1.emulator import Go1Board, Go1Emulator
from pendular_control.robot.go2.emulator import Go2Board, Go2Emulator
from pendular_control.robot.unitree import remote
from pendular_control.robot.unitree.emulator import Network
from pendular_control.ros.processes import STAGES, Processes, graph_settings, start_node

REAL_TIME = os.environ.get("PENDULAR_REAL_TIME") == "1"
BRIDGE = "go1_bridge"
PATIENT = {
    "guard.timeout": 1.5,
    "control.plan_timeout": 0.3,
    "control.stand_up_time": 0.8,
    "ros.cmd_vel_timeout": 5,
}
NUMBERS = itertools.count(100 * os.getpid())
PATIENCE = 600  # s, which allows for compiling on a slow computer


def priority_of(pid):
    return os.sched_getparam(pid).sched_priority


def keeper_of(bridge):
    children = Path(f"/proc/{bridge}/task/{bridge}/children").read_text().split()
    return next(
        int(pid) for pid in children if b"keeper" in Path(f"/proc/{pid}/cmdline").read_bytes()
    )


class Lab:
    """The emulator, the graph, and a client that uses it as a person would."""

    def __init__(self, network=None, composed=True, go2=None):
        """`go2` holds the settings of one. Without them the robot is a Go1."""
        robot = "go2" if go2 else "go1"
        if go2:
            config = Config().updated(go2)
            self.emulator = Go2Emulator(Go2Board(config), config.go2, network, not REAL_TIME)
        else:
            self.emulator = Go1Emulator(Go1Board(Config()), "127.0.0.1:0", network, not REAL_TIME)
        self.board, self.bridge = self.emulator.board, f"{robot}_bridge"
        self.simulator = self.board.simulator
        self.namespace = f"lab{next(NUMBERS)}"
        patient = {} if REAL_TIME else PATIENT | {f"{robot}.min_rate": 0}
        where = go2 or {"go1.address": self.emulator.address}
        self.settings = graph_settings(robot, where | patient)
        self.context = rclpy.Context()
        self.context.init(args=[])
        self.node = rclpy.create_node("user", namespace=self.namespace, context=self.context)
        self.executor = SingleThreadedExecutor(context=self.context)
        self.executor.add_node(self.node)
        self.clients = {name: self.node.create_client(Trigger, name) for name in SERVICES}
        self.cmd_vel = self.node.create_publisher(Twist, "cmd_vel", 1)
        self.node.create_subscription(DiagnosticArray, "/diagnostics", self._hear, 20)
        self.status, self.twist, self._client_due = {}, None, 0.0
        self.graph = Processes(robot, self.settings, self.namespace)
        self.beside = STAGES if composed else ()  # the nodes in the bridge's process
        self.graph.start(self.bridge, *self.beside)
        for stage in () if composed else STAGES:
            self.graph.start(stage)
        gc.freeze()  # a full collection would stall the emulator

    def close(self):
        self.graph.__exit__()
        self.executor.shutdown()
        self.node.destroy_node()
        self.context.shutdown()
        self.emulator.close()
        gc.unfreeze()

    def _hear(self, array):
        for status in array.status:
            namespace, _, name = status.name.partition("/")
            if namespace == self.namespace:
                self.status[name] = {"": status.message} | {v.key: v.value for v in status.values}

    def says(self, node, key=""):
        return self.status.get(node, {}).get(key, "")

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            self.emulator.spin_once()
            now = time.monotonic()
            if now > self._client_due:
                assert now < deadline, self.status
                self._client_due = now + 0.04
                if self.twist:
                    self.cmd_vel.publish(self.twist)
                self.executor.spin_once(0)

    def run(self, seconds):
        """Let the robot be driven for `seconds`. Returns its mean forward speed and yaw rate."""
        rates = []
        for end in self.simulator.elapsed + np.arange(0.05, seconds + 0.01, 0.05):
            self.until(lambda end=end: self.simulator.elapsed >= end)
            assert self.board.driven, self.explain()
            truth = self.simulator.truth()
            rates.append(((truth.velocity @ truth.rotation)[0], truth.angular_velocity_body[2]))
        return np.mean(rates, axis=0)

    def wait(self, seconds):
        end = self.simulator.elapsed + seconds
        self.until(lambda: self.simulator.elapsed > end)

    def explain(self):
        self.wait(1)
        return {name: self.says(name) for name in self.status}

    def call(self, service):
        """The refusal, or an empty string."""
        self.until(self.clients[service].service_is_ready)
        self.until((future := self.clients[service].call_async(Trigger.Request())).done)
        assert future.result().success == (not future.result().message)
        return future.result().message

    def insist(self, service, is_wanted, first=None):
        deadline = time.monotonic() + PATIENCE
        while not is_wanted(refusal := (first and self.call(first)) or self.call(service)):
            assert time.monotonic() < deadline, refusal

    def rest(self, seconds):
        """Let `seconds` pass, in which the robot must get only damping."""
        end = self.simulator.elapsed + seconds
        self.until(lambda: self.simulator.elapsed > end or self.board.driven)
        assert not self.board.driven and (self.board.command.kd > 0).all()

    def drive(self, vx=0.0, yaw_rate=0.0):
        self.twist = Twist()
        self.twist.linear.x, self.twist.angular.z = vx, yaw_rate

    def get_up(self):
        """From whatever the last test has left."""
        self.drive()
        self.board.remote = remote.Remote()
        if not self.board.driven:
            self.simulator.reset()
            self.insist("stand", lambda refusal: not refusal, first="clear_fault")
            self.until(lambda: self.board.driven)
            self.status.pop(CONTROLLER, None)
        while self.says(CONTROLLER) not in ("standing", "moving"):
            self.run(0.05)

    def restart(self, name):
        self.graph.processes[name].wait()
        self.status.pop(name, None)
        self.graph.processes[name] = start_node(name, self.settings, self.namespace, self.beside)
        self.until(lambda: self.says(name))


@pytest.fixture(scope="class")
def lab(request, tmp_path_factory, go2_settings):
    go2 = go2_settings if request.cls is TestGo2 else None
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ROS_HOME", str(tmp_path_factory.mktemp("ros")))
        with closing(Lab(composed=request.cls.composed, go2=go2)) as lab:
            lab.until(lambda: len(lab.status) == 4 and "waiting" not in lab.says(lab.bridge))
            yield lab


def lose(lab, name, number, restart=True):
    """A process is lost in mid-trot. That must end in damping, which its return does not undo."""
    lab.get_up()
    lab.drive(0.5)
    while lab.run(0.3)[0] < 0.2:
        pass
    if REAL_TIME:  # as `pendular emulate` does, or a busy computer would delay the measurement
        prioritise(threads := [0, *receiver_threads()], 21)
    process, began = lab.graph.processes[name], time.monotonic()
    process.send_signal(getattr(signal, number))
    try:
        lab.until(lambda: not lab.board.driven)
        delay = time.monotonic() - began
        lab.rest(0.1)
    finally:
        process.send_signal(signal.SIGCONT)
    if REAL_TIME:
        for thread in threads:
            os.sched_setscheduler(thread, os.SCHED_OTHER, os.sched_param(0))
        print(f"\n{number} to {name}: damping after {1e3 * delay:.0f} ms")
        assert delay < (0.06 if name in (lab.bridge, CONTROLLER) else math.inf)
    if restart and number != "SIGSTOP":
        lab.restart(name)
    lab.rest(0.5)


def tour(lab, seconds):
    lab.get_up()
    lab.drive(0.5)
    while lab.run(0.3)[0] < 0.3:  # until the command has come
        pass
    lab.run(1)
    speed, _ = lab.run(seconds)
    lab.drive(0.3, 0.6)
    while lab.run(0.1)[1] < 0.3:
        pass
    lab.run(0.5)
    _, yaw_rate = lab.run(max(seconds / 12, 1))
    assert lab.call("lie_down") == ""
    lab.until(lambda: not lab.board.driven)
    lab.until(lambda: lab.says(CONTROLLER) == "passive" and "until stand" in lab.says(lab.bridge))
    assert (speed, yaw_rate) == pytest.approx((0.5, 0.6), abs=0.08)
    assert lab.simulator.truth().position[2] < 0.13
    return speed, yaw_rate


@pytest.mark.skipif(not REAL_TIME, reason="needs an idle computer and PENDULAR_REAL_TIME=1")
@pytest.mark.parametrize(
    "network", [Network(), Network(loss=0.05, jitter=0.005)], ids=["clean", "poor"]
)
def test_a_minute_in_real_time(network):
    with closing(Lab(network)) as lab:
        lab.get_up()
        began = time.monotonic(), lab.simulator.elapsed
        figures = tour(lab, 60)
        pace = (lab.simulator.elapsed - began[1]) / (time.monotonic() - began[0])
        print(f"\n{network}: speed and yaw rate {np.round(figures, 3)}, pace {pace:.3f}")
        print(lab.status[BRIDGE])
        assert pace > 0.98


class TestComposed:
    composed = True

    def test_it_damps_and_reports_until_stand(self, lab):
        heard = {}
        kinds = {
            "battery_state": BatteryState,
            "motor_temperatures": JointState,
            "link_quality": JointState,
        }
        subscriptions = [
            lab.node.create_subscription(kind, topic, lambda m, t=topic: heard.update({t: m}), 1)
            for topic, kind in kinds.items()
        ]
        lab.drive(0.5)
        lab.until(lambda: len(heard) == 3 or lab.board.driven)
        for subscription in subscriptions:
            lab.node.destroy_subscription(subscription)
        assert not lab.board.driven and (lab.board.command.kd > 0).all()
        assert heard["battery_state"].percentage == pytest.approx(0.9)
        assert heard["battery_state"].current == -2.5
        assert list(heard["motor_temperatures"].position) == [40] * 12
        assert heard["link_quality"].name[0] == "rate" and heard["link_quality"].position[0] > 0

    def test_stand_is_refused_beside_another_robot(self, lab):
        lab.board.remote = remote.Remote(left_x=1.0)  # keeps it down until the rival is discovered
        lab.rest(0.1)
        rival = lab.node.create_publisher(JointState, "joint_states", 1)
        lab.insist("stand", lambda refusal: "another node publishes joint_states" in refusal)
        lab.node.destroy_publisher(rival)

    def test_gets_up_trots_turns_and_lies_down(self, lab):
        tour(lab, 2)

    def test_the_remote_raises_drives_and_stops_it(self, lab):
        lab.twist = None
        for _ in range(20):  # pre-flight refuses until the robot has settled
            lab.board.remote = remote.Remote()
            lab.wait(0.3)
            lab.board.remote = remote.Remote(remote.STAND)
            lab.wait(0.3)
            if lab.board.driven:
                break
        lab.board.remote = remote.Remote(left_y=1.0)
        lab.until(lambda: lab.says(CONTROLLER) == "moving")
        lab.run(1)
        assert lab.run(1)[0] == pytest.approx(0.6, abs=0.08)
        lab.board.remote = remote.Remote(remote.STOP)
        lab.until(lambda: "stop button" in lab.says(BRIDGE))
        assert not lab.board.driven
        assert "still held" in lab.call("clear_fault")

    def test_only_clear_fault_releases_an_estop(self, lab):
        lab.get_up()
        assert lab.call("estop") == ""
        lab.until(lambda: "estop" in lab.says(BRIDGE))
        assert "clear_fault" in lab.call("stand")
        assert lab.call("clear_fault") == ""
        lab.rest(0.5)

    def test_that_stop_has_left_a_recording_with_its_reason(self, lab):
        def explains():
            lab.wait(0.5)
            runs = map(read_run, black_box_folder().glob("*.mcap"))
            return next((r for r in runs if any("estop" in e.text for e in r.events)), None)

        lab.until(explains)
        assert {"odom", "monitor/hdot_per_kg"} <= set(explains().series)

    def test_requests_that_race_with_a_stop_or_come_late_do_nothing(self, lab):
        for _ in range(4):
            assert lab.call("estop") == ""
            names = ("clear_fault", "stand", "stand", "estop")
            answers = [lab.clients[name].call_async(Trigger.Request()) for name in names]
            lab.until(lambda answers=answers: all(answer.done() for answer in answers))
            assert "clear_fault" in lab.call("stand")
        assert lab.call("clear_fault") == ""
        lab.graph.processes[BRIDGE].send_signal(signal.SIGSTOP)
        late = lab.clients["stand"].call_async(Trigger.Request())
        time.sleep(1.2)
        lab.graph.processes[BRIDGE].send_signal(signal.SIGCONT)
        lab.until(late.done)
        assert "stale" in late.result().message
        lab.rest(0.5)

    @pytest.mark.parametrize("number", ["SIGSTOP", "SIGKILL", "SIGTERM"])
    def test_losing_the_graph_in_mid_trot_ends_in_damping(self, lab, number):
        lose(lab, BRIDGE, number)

    def test_the_keeper_is_not_below_the_loop_and_nor_is_a_new_one(self, lab):
        bridge = lab.graph.processes[BRIDGE].pid
        lab.get_up()
        assert priority_of(keeper_of(bridge)) >= priority_of(bridge)
        os.kill(keeper_of(bridge), signal.SIGKILL)
        lab.until(lambda: not lab.board.driven)
        lab.get_up()
        assert priority_of(keeper_of(bridge)) >= priority_of(bridge)


class TestGo2:
    """The rest is the Go1's code."""

    composed = True

    def test_gets_up_trots_turns_and_lies_down(self, lab):
        tour(lab, 1)
        assert lab.says(lab.bridge, "battery_percent") == "90" and not lab.board.refused

    def test_its_keeper_damps_a_frozen_graph_and_is_no_rival(self, lab):
        lose(lab, lab.bridge, "SIGSTOP")
        assert lab.call("clear_fault") == ""

    def test_its_keeper_damps_when_the_graph_is_killed(self, lab):
        lose(lab, lab.bridge, "SIGKILL", restart=False)


class TestProcesses:
    composed = False

    @pytest.mark.parametrize("number", ["SIGSTOP", "SIGKILL"])
    @pytest.mark.parametrize("name", STAGES)
    def test_losing_a_stage_in_mid_trot_ends_in_damping(self, lab, name, number):
        lose(lab, name, number)

    def test_a_bare_bridge_has_the_limits_and_refuses_simulated_time(self, lab):
        lab.settings = {"go1.address": lab.emulator.address, "use_sim_time": True}
        lab.graph.processes[BRIDGE].terminate()
        lab.restart(BRIDGE)
        assert "use_sim_time" in lab.call("stand")
        client = lab.node.create_client(GetParameters, f"{BRIDGE}/get_parameters")
        lab.until(client.service_is_ready)
        answer = client.call_async(GetParameters.Request(names=["guard.max_power"]))
        lab.until(answer.done)
        assert answer.result().values[0].double_value == 400
