import subprocess
from contextlib import closing

import numpy as np
import pytest
from cyclonedds.idl import make_idl_struct, types

from pendular_control.cli.check import listen
from pendular_control.core.errors import InputError, RefusedError
from pendular_control.core.types import Command, JointCommand, Mode
from pendular_control.robot.go2 import dds, messages, release, wire
from pendular_control.robot.go2.codec import encode_command
from pendular_control.robot.limits import real_config
from pendular_control.robot.links import check_link, open_link
from pendular_control.robot.unitree import preflight, remote
from pendular_control.robot.unitree.emulator import Network

DAMPING = messages.LowCmd.of(encode_command(JointCommand(kd=np.ones(12))))


@pytest.fixture
def rig(make_rig, go2_settings):
    return make_rig(settings=go2_settings)


@pytest.fixture
def driven(rig):
    rig.run(1.1)
    rig.stand()
    rig.run(0.05)
    assert rig.board.driven
    return rig


@pytest.fixture
def stranger(go2_settings):
    with closing(dds.Participant("lo", go2_settings["go2.domain"])) as participant:
        yield participant


def sent(rig):
    return rig.emulator.commands + rig.board.refused


def doubts(rig):
    driver = rig.driver
    found = preflight.inspect(driver.link, driver.states, driver.config, rig.now)
    return {it.name: f"{it.verdict}: {it.detail}" for it in found if it.verdict != "ok"}


def rewrite_states(rig, change):
    """`change` gets each state's fields. The CRC stays zero, as in the vendor's simulator."""
    seal = rig.board._seal
    rig.board._seal = lambda: change(rig.board._fields) or seal()[:-4] + bytes(4)


def test_gets_up_trots_and_lies_down_on_a_poor_network(make_rig, go2_settings):
    network = Network(0.05, 0.001, 0.003, 0.02, 0.005)
    rig = make_rig(network, controller=True, settings=go2_settings, first_tick=2**32 - 4000)
    truth = rig.board.simulator.truth
    rig.run(1.1)
    rig.stand()
    rig.run(2.5)
    assert rig.controller.mode == Mode.STANDING and rig.samples[-1].foot_force is None
    rig.command = Command(vx=5)
    rig.run(1)
    start = truth().position
    rig.run(1.5)
    assert (truth().position - start)[0] == pytest.approx(1.5 * 0.6, abs=0.12)
    rig.controller.lie_down()
    rig.run(5, until=lambda: not rig.board.driven)
    assert (rig.guard.fault, rig.controller.mode) == ("", Mode.PASSIVE)
    assert release.is_lying(rig.driver.states[-1]) and rig.board.refusal


def run_release(rig):
    stages = release.release(rig.driver.link)
    next(stages)
    for step in range(10**5):
        rig.emulator.exchange(now := rig.now + step / 500)
        rig.emulator.step(now)
        assert rig.board.mode or release.is_lying(rig.driver.link._decode(rig.board.state()))
        try:
            stages.send(now)
        except StopIteration as end:
            return end.value
    return None


def test_nothing_is_sent_until_the_built_in_controller_has_laid_it_down_and_is_off(rig):
    rig.board.select("normal")
    rig.run(1.6)
    assert rig.board.simulator.truth().position[2] > 0.25
    assert "controller ('normal') is on; `pendular release`" in rig.driver.refusal(rig.now)
    assert "The robot lies" in run_release(rig) and not rig.board.mode
    assert (sent(rig), rig.guard.fault) == (0, "")


def test_a_robot_that_does_not_lie_down_is_not_released(rig, monkeypatch):
    monkeypatch.setattr(release, "PATIENCE", 1.5)
    rig.board.select("normal")
    rig.board.lie_down = lambda: None
    rig.run(0.6)
    with pytest.raises(RefusedError, match="has not lain down"):
        run_release(rig)
    assert rig.board.mode


@pytest.mark.parametrize("answer", [(7002, '{"name": ""}'), (0, ""), (0, "{}"), (0, '{"name": 0}')])
def test_an_answer_that_does_not_say_off_is_not_taken_for_one(rig, answer):
    rig.emulator._serve = lambda *_: answer
    rig.run(0.7)
    assert sent(rig) == 0 and "not known to be off" in doubts(rig)["built-in"]


def test_a_simulator_without_service_tick_crc_or_battery_can_be_driven(make_rig, go2_settings):
    def blank(fields):
        fields["tick"] = fields["charge"] = fields["cells"] = 0

    rig = make_rig(settings=go2_settings | {"go2.simulated": True})
    rig.emulator._services = {}
    rewrite_states(rig, blank)
    rig.run(1.1)
    assert {name: text[:4] for name, text in doubts(rig).items()} == dict.fromkeys(
        ("checksum", "battery"), "warn"
    )
    rig.stand()
    rig.run(0.05)
    assert rig.board.driven
    np.testing.assert_allclose(np.diff([each.time for each in rig.samples]), 0.002)


def test_the_built_in_controllers_return_is_a_stop_after_which_nothing_is_sent(driven):
    driven.board.select("ai")
    driven.run(1.2)
    before = sent(driven)
    driven.run(0.1)
    assert "('ai') is on" in driven.guard.fault and sent(driven) == before


def test_a_robot_that_has_been_silent_is_asked_again_before_any_command(driven):
    driven.emulator.outbound.network = Network(loss=1)
    driven.run(1.2)
    assert "stale state" in driven.guard.fault and not driven.board.driven
    driven.board.select("normal")  # it has restarted
    driven.emulator.outbound.network = Network()
    driven.run(0.7)
    assert driven.board.refused == 0


def test_another_writer_is_a_fault_but_our_keeper_is_not(driven, stranger):
    keeper = stranger.writer(messages.COMMAND_TOPIC, messages.LowCmd, driven.driver.link._mark)
    keeper.write(DAMPING)
    writer = stranger.writer(messages.COMMAND_TOPIC, messages.LowCmd)
    driven.run(0.05)
    assert not driven.guard.fault and "warn" in doubts(driven)["commands"]
    writer.write(DAMPING)
    driven.run(0.03)
    assert "another program writes commands on rt/lowcmd" in driven.guard.fault
    assert driven.driver.lasting_fault(driven.now) and not driven.board.driven
    driven.run(1.1)
    assert not driven.driver.lasting_fault(driven.now)


def test_a_writer_that_cannot_be_heard_is_a_fault_at_once(driven, stranger):
    other = make_idl_struct("Other", "unitree_go.msg.dds_.LowCmd_", {"crc": types.uint32})
    stranger.writer(messages.COMMAND_TOPIC, other)
    driven.run(0.03)
    assert "another program" in driven.guard.fault


def test_a_robot_that_another_program_commands_is_left_to_it(rig, stranger):
    writer = stranger.writer(messages.COMMAND_TOPIC, messages.LowCmd)
    for _ in range(10):
        writer.write(DAMPING)
        rig.run(0.1)
    assert sent(rig) == 10 and "another program writes" in rig.driver.refusal(rig.now)


def spoil(rig, name, value):
    seal = rig.board._seal
    rig.board._seal = lambda: rig.board._fields.__setitem__(name, value) or seal()


CAUSES = {
    "angular_velocity is not finite": lambda rig: spoil(rig, "gyroscope", np.nan),
    "stale state": lambda rig: spoil(rig, "tick", 7),
    "wrong CRC": lambda rig: rewrite_states(rig, lambda _: None),
    "stop button": lambda rig: setattr(rig.board, "remote", remote.Remote(remote.STOP)),
}


@pytest.mark.parametrize("reason", CAUSES)
def test_each_cause_puts_damping_on_the_wire_promptly(driven, reason):
    CAUSES[reason](driven)
    driven.run(0.046)
    assert reason in driven.guard.fault and not driven.board.driven


def test_its_limits_on_health_are_its_own(make_rig, go2_settings):
    rig = make_rig(settings=go2_settings | {"go2.min_charge": 50}, charge=52)
    rig.run(0.01)
    assert "go2.min_charge" in rig.driver.health.concern


def test_silence_is_explained_and_check_sends_nothing(go2_settings, stranger):
    config = real_config(go2_settings)
    heard = stranger.reader(messages.COMMAND_TOPIC, messages.LowCmd, 1)
    with closing(open_link(config)) as link:
        (finding,) = listen(link, config)
        assert "no state from domain" in finding.detail and "the interface" in finding.detail
        assert dds.take(heard, 1) == []
        with pytest.raises(InputError, match="in use by another go2_bridge"):
            open_link(config)
        short = make_idl_struct("Short", "unitree_go.msg.dds_.LowState_", {"tick": types.uint32})
        other = stranger.writer(messages.STATE_TOPIC, short)
        assert dds.write(other, short(1)) and link.receive(0.0) == []
        assert "another type" in link.explain_silence(0.0)
        writer = stranger.writer(messages.STATE_TOPIC, messages.LowState)
        dds.write(writer, messages.LowState.of(bytes(wire.STATE.itemsize - 8)))
        assert link.receive(0.0) == [] and "too short" in link.explain_silence(0.0)


def test_dds_listens_on_its_interface_alone(go2_settings, stranger):
    first = 7400 + 250 * go2_settings["go2.domain"]  # RTPS gives each domain 250 ports
    ports = f"sport >= {first} and sport < {min(first + 250, 65535)}"
    listed = subprocess.run(["ss", "-Huln", ports], capture_output=True, text=True, check=True)
    addresses = [line.split()[3] for line in listed.stdout.splitlines()]
    assert addresses and all("%lo:" in address for address in addresses)


def test_an_open_ros_graph_may_not_share_the_robots_domain(go2_settings, monkeypatch):
    config = real_config(go2_settings | {"ros.network": "subnet", "go2.domain": 0})
    check_link(config)
    monkeypatch.delenv("ROS_DOMAIN_ID")
    with pytest.raises(InputError, match="export another ROS_DOMAIN_ID"):
        check_link(config)
