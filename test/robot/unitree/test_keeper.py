import os
import signal
import subprocess
import sys
import time
from contextlib import closing

import pytest

from pendular_control.core.settings.hardware import Go1Settings
from pendular_control.robot.go1.link import Go1Link
from pendular_control.robot.unitree.keeper import DAMPING, NOTHING, Keeper

TIMEOUT = 0.5  # s, long enough for any computer
BRIDGE = f"""
import socket, sys, time
from pendular_control.robot.unitree.keeper import DRIVING, Keeper, Program
link = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
link.connect(("127.0.0.1", int(sys.argv[1])))
program = Program("pendular_control.robot.go1.keeper", [str(link.fileno())], [link])
keeper = Keeper(program, b"damp", {TIMEOUT})
while not (fault := keeper.fault(time.monotonic())):
    link.send(b"drive")
    keeper.beat(DRIVING)
    time.sleep(0.01)
print(fault)
keeper.close()
"""


@pytest.fixture
def bridge(peer):
    words = [sys.executable, "-c", BRIDGE, peer.address.split(":")[1]]
    with subprocess.Popen(
        words, stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as child:
        yield child
        child.kill()


def next_of(peer, wanted):
    while (received := peer.socket.recvfrom(2048))[0] != wanted:
        pass
    return received[1]


def wait_for_fault(keeper):
    for _ in range(6000):
        keeper.beat(DAMPING)
        if fault := keeper.fault(time.monotonic()):
            return fault
        time.sleep(0.01)
    return ""


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
def test_damping_comes_from_the_bridges_own_port(peer, bridge, number):
    sender = next_of(peer, b"drive")
    assert {peer.socket.recv(2048) for _ in range(70)} == {b"drive"}  # longer than the timeout
    os.killpg(bridge.pid, number)
    assert next_of(peer, b"damp") == sender
    assert {peer.socket.recv(2048) for _ in range(100)} == {b"damp"}


def test_a_thawed_bridge_is_told_to_latch(peer, bridge):
    next_of(peer, b"drive"), next_of(peer, b"drive")
    bridge.send_signal(signal.SIGSTOP)
    next_of(peer, b"damp"), next_of(peer, b"damp")
    bridge.send_signal(signal.SIGCONT)
    assert "keeper took over" in bridge.communicate(timeout=60)[0]


@pytest.mark.parametrize(("number", "word"), [(signal.SIGKILL, "died"), (signal.SIGSTOP, "frozen")])
def test_a_lost_keeper_is_a_fault_and_can_be_replaced(peer, number, word):
    with (
        closing(Go1Link(Go1Settings(address=peer.address))) as link,
        closing(Keeper(link.keeper(), b"damp", 0.04)) as keeper,
    ):
        os.kill(keeper.pid, number)
        assert word in wait_for_fault(keeper)
        keeper.revive()
        peer.drain()
        keeper.beat(DAMPING)
        next_of(peer, b"damp")  # we send no more beats, so the new keeper steps in
        assert keeper.fault(time.monotonic()) == ""


def test_a_robot_that_may_not_be_commanded_gets_nothing_from_the_keeper(peer):
    with closing(Go1Link(Go1Settings(address=peer.address))) as link:
        keeper = Keeper(link.keeper(), b"damp", 0.01)
        keeper.beat(NOTHING)
        time.sleep(0.1)  # a stall
        keeper._channel.close()  # and then death
        assert keeper._process.wait(60) == 0 and peer.drain() == []
