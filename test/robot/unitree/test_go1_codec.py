import json
from pathlib import Path

import numpy as np
import pytest

from pendular_control.core.errors import InputError
from pendular_control.core.settings.control import CommandSettings
from pendular_control.core.types import JointCommand
from pendular_control.robot.go1 import wire
from pendular_control.robot.go1.codec import decode_command, decode_state, encode_command
from pendular_control.robot.unitree import remote
from pendular_control.robot.unitree.wire import DatagramError, crc

VENDOR = json.loads((Path(__file__).parent / "data" / "go1_datagrams.json").read_text())
FIELDS = ("position", "velocity", "torque", "kp", "kd")
STATE = bytes.fromhex(VENDOR["states"]["all_fields_distinct"]["hex"])


def bitwise_crc(data):
    register = 0xFFFFFFFF
    for word in np.frombuffer(data, "<u4").tolist():
        register ^= word
        for _ in range(32):
            register = (register << 1 ^ 0x04C11DB7 * (register >> 31)) & 0xFFFFFFFF
    return register


def test_the_fast_crc_equals_the_bitwise_one():
    rng = np.random.default_rng(0)
    assert crc(bytes(4)) == 0xC704DD7B
    for words in (1, 2, 7, 152, 200):
        data = rng.bytes(4 * words)
        assert crc(data) == bitwise_crc(data)


@pytest.mark.parametrize("name", VENDOR["commands"])
def test_commands_equal_the_vendors_byte_for_byte(name):
    case = VENDOR["commands"][name]
    command = JointCommand(**{field: np.array(case[field]) for field in FIELDS})
    assert encode_command(command, case["mode"]).hex() == case["hex"]


@pytest.mark.parametrize("name", VENDOR["states"])
@pytest.mark.parametrize("tail", [b"", b"\x55" * 13])
def test_states_read_as_the_vendor_reads_them(name, tail):
    case = VENDOR["states"][name]
    state = decode_state(bytes.fromhex(case["hex"]) + tail)
    for source, values in ((state.sensors(0), case["sensors"]), (state, case["state"])):
        for field, expected in values.items():
            np.testing.assert_array_equal(getattr(source, field), expected, err_msg=field)
    assert state.battery.charge == case["charge"]
    assert state.battery.current == case["current_ma"] / 1000
    cells = [millivolts / 1000 for millivolts in case["cell_mv"] if millivolts > 1000]
    assert state.battery.cell_voltages == pytest.approx(cells)


def test_the_remote_is_read_in_the_robots_axes():
    held = decode_state(bytes.fromhex(VENDOR["states"]["prone_overheat_remote"]["hex"])).remote
    assert held.holds(remote.STOP) and not held.holds(remote.STAND)  # L2 and B
    vx, vy, yaw_rate = held.velocity(CommandSettings())  # full back, half right, turning left
    assert vx == -CommandSettings().max_backward
    assert vy < 0 < yaw_rate


@pytest.mark.parametrize("stick", [0.05, np.nan, np.inf, 1e20])
def test_a_stick_at_rest_or_garbled_asks_for_nothing(stick):
    held = remote.Remote(0, stick, stick, stick)
    assert held.centred and held.velocity(CommandSettings()) == (0, 0, 0)


@pytest.mark.parametrize(
    ("field", "value"),
    [("torque", 130), ("torque", -129), ("kp", -1), ("kd", -0.5), ("kp", 2048), ("position", 1e39)]
    + [(field, np.nan) for field in FIELDS],
)
def test_what_would_wrap_is_refused(field, value):
    command = JointCommand()
    getattr(command, field)[7] = value
    with pytest.raises(InputError, match=rf"{field}\[7\]"):
        encode_command(command)


def test_the_board_reads_what_was_sent_to_within_one_step():
    rng = np.random.default_rng(1)
    sent = JointCommand(0, *rng.uniform(0, 30, (5, 12)))
    datagram = encode_command(sent)
    read, modes = decode_command(datagram)
    assert (modes == wire.SERVO).all()
    assert not any(datagram[562:610])  # the battery's off switch is among these
    for field, step in zip(FIELDS, (1e-5, 1e-5, 1 / 256, 1 / 32, 1 / 16), strict=True):
        np.testing.assert_allclose(getattr(read, field), getattr(sent, field), atol=step)


def test_every_single_bit_flip_under_the_crc_is_refused():
    for bit in [*range(800 * 8), *range(803 * 8, 807 * 8)]:
        damaged = bytearray(STATE)
        damaged[bit // 8] ^= 1 << bit % 8
        with pytest.raises(DatagramError):
            decode_state(bytes(damaged))


def test_fuzzed_datagrams_are_accepted_only_if_intact():
    rng, accepted = np.random.default_rng(2), 0
    for _ in range(5000):
        data = bytearray(STATE + rng.bytes(int(rng.choice((0, 13, 3000)))))
        for _ in range(rng.integers(4)):
            data[rng.integers(len(data))] ^= 1 << int(rng.integers(8))
        if rng.random() < 0.3:
            del data[rng.integers(len(data)) :]
        intact = data[:800] == STATE[:800] and data[803:807] == STATE[803:807]
        try:
            decode_state(bytes(data))
        except DatagramError:
            assert not intact
        else:
            assert intact
            accepted += 1
    assert 500 < accepted < 4500
