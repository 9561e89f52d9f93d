import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
from cyclonedds.idl import IdlStruct

from pendular_control.core.errors import InputError
from pendular_control.core.types import JointCommand
from pendular_control.robot.go2 import messages, wire
from pendular_control.robot.go2.codec import decode_command, decode_state, encode_command
from pendular_control.robot.unitree import remote
from pendular_control.robot.unitree.wire import DatagramError

VENDOR = json.loads((Path(__file__).parent / "data" / "go2_messages.json").read_text())
KINDS = {"low_cmd": (wire.COMMANDS, messages.LowCmd), "low_state": (wire.STATES, messages.LowState)}
ALL = [(kind, name) for kind in KINDS for name in VENDOR[kind]]
NAMES = {"position": "q", "velocity": "dq", "torque": "tau", "kp": "kp", "kd": "kd"}


def body_of(kind, name):
    return bytes.fromhex(VENDOR[kind][name]["cdr"])[4:]


def state_with(**changes):
    image = bytearray(wire.STATES.image(body_of("low_state", "standing_remote_B_and_R1")))
    fields = np.frombuffer(image, wire.STATE)[0]
    for name, value in changes.items():
        (fields["motors"] if name == "temperature" else fields)[name] = value
    return decode_state(wire.STATES.seal(image))[0]


@pytest.mark.parametrize(("kind", "name"), ALL)
def test_every_message_is_framed_and_sealed_as_the_vendors(kind, name):
    case, (framing, dds_type) = VENDOR[kind][name], KINDS[kind]
    image, cdr = bytes.fromhex(case["image"]), bytes.fromhex(case["cdr"])
    body = dds_type.deserialize(cdr).body
    assert framing.image(body) == image + case["fields"]["crc"].to_bytes(4, "little")
    assert dds_type.of(framing.seal(bytearray(image + bytes(4)))).serialize() == cdr


@pytest.mark.parametrize(("kind", "name"), ALL)
def test_the_dds_types_describe_the_vendors_fields(kind, name):
    case = VENDOR[kind][name]
    parsed = IdlStruct.deserialize.__func__(KINDS[kind][1], bytes.fromhex(case["cdr"]))
    assert json.loads(json.dumps(asdict(parsed), default=list)) == case["fields"]


@pytest.mark.parametrize(
    ("name", "digest"),
    [
        ("LowCmd", "52cc8eb0d427d692aa2b20a90540"),
        ("LowState", "08f239c471d3a27e67e7c7723184"),
        ("Request", "c47a4429fcbf539486498753c48f"),
        ("Response", "d1c32cc02214901a464a6c51325d"),
    ],
)
def test_the_dds_types_have_the_hashes_of_the_vendors_on_cyclone_0_10(name, digest):
    assert bytes(getattr(messages, name).__idl__.get_type_id().value).hex() == digest


@pytest.mark.parametrize("name", ["idle_stop_values", "damping", "stand_with_torque"])
def test_commands_equal_the_vendors_byte_for_byte(name):
    motors = VENDOR["low_cmd"][name]["fields"]["motor_cmd"][:12]
    values = {ours: np.array([each[theirs] for each in motors]) for ours, theirs in NAMES.items()}
    assert encode_command(JointCommand(**values)) == body_of("low_cmd", name)
    read, modes = decode_command(body_of("low_cmd", name))
    assert all((getattr(read, field) == values[field]).all() for field in NAMES)
    assert (modes == wire.SERVO).all()


@pytest.mark.parametrize("name", ["standing_remote_B_and_R1", "every_field_distinct"])
def test_states_read_as_the_vendor_reads_them(name):
    fields = VENDOR["low_state"][name]["fields"]
    state, sealed = decode_state(body_of("low_state", name))
    sensors, imu, battery = state.sensors(0), fields["imu_state"], fields["bms_state"]
    for ours, theirs in (
        (sensors.joint_position, "q"),
        (sensors.joint_velocity, "dq"),
        (sensors.joint_torque, "tau_est"),
        (state.motor_temperature, "temperature"),
    ):
        assert ours.tolist() == [each[theirs] for each in fields["motor_state"][:12]]
    assert np.roll(sensors.orientation_xyzw, 1).tolist() == imu["quaternion"]
    assert sensors.angular_velocity.tolist() == imu["gyroscope"]
    assert sensors.linear_acceleration.tolist() == imu["accelerometer"]
    assert sealed and state.tick == fields["tick"]
    assert state.foot_counts.tolist() == fields["foot_force"]
    assert state.battery.charge == battery["soc"]
    assert state.battery.voltage == pytest.approx(sum(battery["cell_vol"]) / 1000)
    assert state.battery.temperature == max(battery["bq_ntc"] + battery["mcu_ntc"])


def test_the_remote_is_read_as_a_go1s():
    assert state_with().remote == remote.Remote(remote.STOP | 1, 0.25, 1.0, -0.5)


def test_what_the_protocol_leaves_open_is_read_the_safe_way():
    assert state_with(temperature=-126).motor_temperature.max() == 130
    assert state_with(temperature=-5).motor_temperature.max() == -5
    assert state_with(charge=0).health.charge == 0
    assert np.isnan(state_with(charge=0, cells=0).health.charge)


def test_padding_on_the_wire_is_no_part_of_the_crc():
    body = bytearray(body_of("low_state", "every_field_distinct"))
    body[22] = body[78] = body[109] = body[125] = body[1141] = body[1150] = 0xAA
    assert decode_state(bytes(body))[1]


@pytest.mark.parametrize(("field", "value"), [("kd", -1), *((field, np.nan) for field in NAMES)])
def test_what_no_motor_should_get_is_refused(field, value):
    command = JointCommand()
    getattr(command, field)[7] = value
    with pytest.raises(InputError, match=rf"{field}\[7\]"):
        encode_command(command)


@pytest.mark.parametrize(
    ("offset", "value", "cause"),
    [
        (0, 0, "starts with"),
        (2, 0, "starts with"),
        (60, 0x0A, "mode is 10"),
        (744, 0xA5, "battery"),
    ],
)
def test_the_emulator_refuses_an_irregular_command(offset, value, cause):
    image = bytearray(wire.COMMANDS.image(body := encode_command(JointCommand())))
    image[offset] = value
    for wrong, words in (
        (wire.COMMANDS.seal(image), cause),
        (body[:-1], "807 bytes"),
        (body[:99] + b"?" + body[100:], "wrong CRC"),
    ):
        with pytest.raises(DatagramError, match=words):
            decode_command(wrong)
