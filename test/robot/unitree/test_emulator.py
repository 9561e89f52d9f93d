import numpy as np
import pytest

from pendular_control.core.config import Config
from pendular_control.core.errors import InputError
from pendular_control.core.types import JointCommand
from pendular_control.robot.go1 import wire
from pendular_control.robot.go1.codec import decode_state, encode_command
from pendular_control.robot.go1.emulator import Go1Board, Go1Emulator
from pendular_control.robot.unitree.board import Condition
from pendular_control.robot.unitree.emulator import Channel, Network


def through(network, count=4000):
    """(sent at, came out at, intact) of each datagram that came out, in milliseconds."""
    channel, result = Channel(network, np.random.default_rng(0)), []
    for now in range(2 * count + 100):
        if now < 2 * count and now % 2 == 0:
            channel.put(bytes(8), ("127.0.0.1", now), now / 1000)
        result += [
            (peer[1], now, data == bytes(8)) for data, peer in channel.take(now / 1000 + 1e-9)
        ]
    return np.array(result).T


def test_the_network_does_what_it_is_told():
    sent, came, intact = through(Network(loss=0.1, delay=0.01, jitter=0.005, corrupt=0.2))
    assert len(sent) == pytest.approx(3600, rel=0.03)
    assert intact.mean() == pytest.approx(0.8, abs=0.03)
    assert (came - sent).min() in (10, 11) and (came - sent).max() == 15
    assert (np.diff(sent) > 0).all()
    sent, _, _ = through(Network(reorder=0.1))
    assert len(sent) == 4000 and (np.diff(sent) < 0).mean() == pytest.approx(0.09, abs=0.02)


def test_it_starts_lying_and_sends_820_bytes_of_raw_counts(lying_datagram):
    state = decode_state(lying_datagram)
    assert len(lying_datagram) == 820 and state.tick == 500
    assert (state.sensors(0).joint_position[2::3] < -2.721).all()  # outside the SDK's limits
    assert len(set(state.foot_counts)) == 4


@pytest.mark.parametrize("damp", [False, True])
def test_on_silence_it_holds_or_damps(damp):
    board = Go1Board(Config(), Condition(damp_on_silence=damp, hung=True))
    assert board.accept(encode_command(JointCommand(torque=np.full(12, 0.51))))
    for _ in range(100):
        board.step()
    assert board.driven != damp
    if not damp:
        np.testing.assert_allclose(board.simulator.truth().joint_torque, 130 / 256)


def test_damaged_commands_are_ignored_and_the_brake_mode_is_obeyed():
    board, command = Go1Board(Config()), JointCommand(torque=np.ones(12))
    assert not board.accept(encode_command(command)[:-1] + b"?") and not board.driven
    assert board.accept(encode_command(command, wire.BRAKE))
    assert not board.driven and board.command.kd.all()


def test_heat_and_battery_run_on():
    board = Go1Board(Config(), Condition(temperature=50, heating=100, charge=50, drain=100))
    state = decode_state([board.step() for _ in range(51)][-1])
    assert (state.motor_temperature == 60).all() and state.battery.charge == 39
    assert 18 < state.battery.voltage < 25.2


def test_a_port_in_use_is_named(peer):
    with pytest.raises(InputError, match=f"cannot listen on {peer.address}"):
        Go1Emulator(Go1Board(Config()), peer.address)
