"""The real supervisor, guard and controller, joined by channels that delay and reorder."""

from concurrent.futures import Future
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pendular_control import Mode, RefusedError, Sensors
from pendular_control.control.requests import Requests
from pendular_control.control.whole_body import WholeBodyController
from pendular_control.messages.topics import SERVICES
from pendular_control.model.profiles import load_model
from pendular_control.model.resting import resting_state
from pendular_control.robot.guard import Guard
from pendular_control.robot.supervisor import NO_ANSWER, Supervisor

STEP, TIMEOUT = 0.02, 2.0  # s
parts = cache(lambda: (WholeBodyController(), resting_state(load_model())))


class Graph:
    """A hung-up robot. The motors are judged at every step."""

    def __init__(self, one_clock=True, delays=(0.0,)):
        self.now, self.one_clock, self.delays = 0.0, one_clock, list(delays)
        (self.controller, state), self.guard = parts(), Guard()
        self.controller.reset()
        self.state, self.guard.armed = replace(state, contact=np.zeros(4)), False
        self.requests = Requests(self.controller)
        self.supervisor = Supervisor(self, lambda: self.now, one_clock)
        self.mail = {"bridge": [], "controller": []}  # (arrival, action)
        self.frozen_until = dict.fromkeys(self.mail, 0.0)
        self.heard = []  # (made, service), of those that have reached the bridge
        self.replies, self.told = [], []

    patience = 2.0

    def prepare_stand(self):
        pass

    prepare_clear = prepare_recover = prepare_stand

    def post(self, node, action, delay=None):
        self.delays.append(self.delays.pop(0))
        self.mail[node].append((self.now + (self.delays[0] if delay is None else delay), action))

    def tell_controller(self, service):
        answer, made = Future(), self.now
        self.now += 1e-6

        def settle(refusal):
            return lambda: answer.done() or answer.set_result(refusal)

        def serve():
            try:
                self.requests.obey(service, made, self.now)
                self.post("bridge", settle(""))
            except RefusedError as error:
                self.post("bridge", settle(str(error)))

        if service.startswith("plan_"):  # the planner's part, which takes a while
            self.post("bridge", settle(""), 0.25)
            return answer
        self.told.append(service)
        self.post("controller", serve)
        self.post("bridge", settle(NO_ANSWER), TIMEOUT)
        return answer

    def ask(self, service, delay=0.0, skew=0.0):
        made = self.now = self.now + 1e-4

        def serve():
            self.heard.append((made, service))
            if service == "button":
                self.heard[-1] = (self.now, "estop")
                self.guard.trip("the stop button")
            else:
                self.replies.append(self.supervisor.request(service, made + skew))

        self.post("bridge", serve, delay)

    def run(self, seconds):
        for _ in range(round(seconds / STEP)):
            self.now += STEP
            awake = [node for node in self.mail if self.now > self.frozen_until[node]]
            for node in awake:
                due = [item for item in self.mail[node] if item[0] <= self.now]
                self.mail[node] = [item for item in self.mail[node] if item[0] > self.now]
                for _, action in reversed(due):  # the worst order
                    action()
            if "bridge" in awake:
                self.exchange("controller" in awake)

    def exchange(self, answered):
        if answered:
            command = self.controller.update(replace(self.state, time=self.now), None)
            self.guard.submit(command, self.now)
            self.supervisor.controller_drives = bool(command.kp.any())
        still = {"angular_velocity": np.zeros(3), "linear_acceleration": [0, 0, 9.81]}
        pose = {"joint_position": self.state.joint_position, "joint_velocity": np.zeros(12)}
        self.guard.output(Sensors(time=self.now, **pose, **still), self.now)
        self.supervisor.poll()
        if self.guard.driving:
            order = [service for _, service in sorted(self.heard)]
            if "estop" in order:
                order = order[len(order) - order[::-1].index("estop") :]
                assert "clear_fault" in order, self.heard
                order = order[order.index("clear_fault") :]
            assert {"stand", "recover"} & set(order), self.heard

    def call(self, service, **options):
        self.ask(service, **options)
        self.run(0.3)
        return self.replies[-1].result(0)


DELAYS = st.sampled_from([0.0, 0.0, 0.0, 0.03, 0.1, 0.6, 1.5, 3.0])
ASK = st.tuples(st.sampled_from([*SERVICES, "stand", "clear_fault", "button", "recover"]), DELAYS)
FREEZE = st.tuples(st.sampled_from(["bridge", "controller", "both"]), DELAYS)
EVENTS = st.lists(st.tuples(ASK | ASK | FREEZE, st.sampled_from([0, 0, 0.02, 0.2, 1])), max_size=14)


@settings(max_examples=200)
@given(EVENTS, st.lists(DELAYS, min_size=1, max_size=7), st.booleans())
@example([(("clear_fault", 0.1), 0), (("stand", 0.1), 0), (("estop", 0.0), 1)], [0.0], True)
@example([(("stand", 0.0), 0.02), (("estop", 0.0), 0.2), (("clear_fault", 0), 1)], [0.3], True)
def test_after_a_stop_only_a_later_clear_fault_and_stand_drive_the_motors(
    events, delays, one_clock
):
    graph = Graph(one_clock, delays)
    for (what, duration), pause in events:
        frozen = [node for node in graph.mail if what in (node, "both")]
        graph.frozen_until |= dict.fromkeys(frozen, graph.now + duration)
        if not frozen:
            graph.ask(what, duration)
        graph.run(pause)
    graph.run(3.1)  # all that was asked has arrived, but stale stops may still be between the nodes
    graph.delays = [0.0]
    graph.run(TIMEOUT)
    assert all(reply.done() for reply in graph.replies)
    assert (graph.call("clear_fault"), graph.call("stand")) == ("", "")
    graph.run(1.5)
    assert graph.guard.driving


def test_a_stop_that_reaches_the_controller_late_does_not_damp_the_next_stand():
    graph = Graph()
    graph.call("stand")
    graph.delays = [3.0]
    graph.ask("estop")
    graph.run(STEP)
    graph.delays = [0.0]
    assert (graph.call("clear_fault"), graph.call("stand")) == ("", "")
    graph.run(4)
    assert graph.guard.driving and graph.controller.status.mode == Mode.STANDING_UP


@pytest.mark.parametrize("one_clock", [True, False])
def test_a_late_stop_wins_unless_it_is_certainly_the_older(one_clock):
    graph = Graph(one_clock)
    graph.ask("estop", delay=2.0)
    assert (graph.call("clear_fault"), graph.call("stand")) == ("", "")
    graph.run(2)
    assert graph.guard.driving == one_clock


@pytest.mark.parametrize(("skew", "words"), [(-8, "8.0 s ago"), (8, "8.0 s from now")])
def test_a_wrong_clock_is_named_and_can_still_stop(skew, words):
    graph = Graph(one_clock=False)
    assert words in graph.call("stand", skew=skew) and not graph.guard.driving
    assert graph.call("stand") == "" and graph.guard.driving
    assert graph.call("estop", skew=skew) == "" and not graph.guard.driving


def test_a_controller_that_outlived_its_bridge_is_made_passive():
    graph = Graph()
    graph.controller.stand()
    graph.run(0.5)
    assert graph.controller.status.mode == Mode.PASSIVE


def test_a_stop_voids_a_jump_that_is_being_planned():
    graph = Graph()
    graph.call("stand")
    graph.ask("jump")
    graph.run(0.1)
    assert graph.call("estop") == ""
    assert "stopped" in graph.replies[-2].result(0) and "jump" not in graph.told


def test_a_jump_is_void_if_the_bridge_slept_through_its_planning():
    graph = Graph()
    graph.call("stand")
    graph.ask("jump")
    graph.run(0.1)
    graph.frozen_until["bridge"] = graph.now + 4
    graph.run(4.5)
    assert graph.replies[-1].result(0) and "jump" not in graph.told


def test_recover_ends_the_guards_fall_but_no_stop():
    graph = Graph()
    graph.call("stand")
    graph.guard.trip("fall")
    graph.guard.fallen = True
    graph.run(0.1)
    assert graph.call("recover") == "" and graph.controller.status.mode == Mode.RIGHTING
    graph.call("estop")
    assert "call clear_fault first" in graph.call("recover")
