"""Why it fell: the report's account of the seconds before a fault."""

import csv
from contextlib import closing

import numpy as np
import pytest
from rosbags.typesys import Stores, get_typestore

from pendular_control import Config, JointCommand
from pendular_control.cli.main import main
from pendular_control.messages import topics
from pendular_control.messages.cdr import to_stamp
from pendular_control.messages.monitor import MonitorCodec
from pendular_control.messages.robot import RobotCodec
from pendular_control.recording import types
from pendular_control.recording.catalogue import BLACK_BOX, RECORDED
from pendular_control.recording.run import read_run
from pendular_control.recording.writer import Recorder
from pendular_control.robot.guard import Guard
from pendular_control.robot.limits import real_config
from pendular_control.studies.report.limits import mean_power
from pendular_control.studies.report.page import fault_view

RATE, SECONDS, FAULT = 200, 14, 13.0


def battery(charge):
    store, kind = get_typestore(Stores.ROS2_HUMBLE), RECORDED[topics.BATTERY]
    stamp = store.types["builtin_interfaces/msg/Time"](0, 0)
    header, cells = store.types["std_msgs/msg/Header"](stamp, ""), np.full(6, 3.5, "f4")
    numbers = 21, 30, -5, 0, 0, 0, charge / 100, 2, 0, 0, True
    return bytes(
        store.serialize_cdr(store.types[kind](header, *numbers, cells, cells, "", ""), kind)
    )


@pytest.fixture
def recording(tmp_path, go1, still_sample):
    """A fault at 1 s is long over. One sample at 12.005 s is too fast, and the battery runs low."""
    codec, path = RobotCodec(go1), tmp_path / "box.mcap"
    heat, link = MonitorCodec(go1.joint_names), MonitorCodec(("rate", "gap_max"))
    command = JointCommand(position=go1.home + 0.1, kp=np.arange(12.0))
    with closing(Recorder(path, real_config({}))) as recorder:
        for step in range(SECONDS * RATE):
            now = step / RATE
            stamp, speed = to_stamp(100 + now), np.eye(12)[4] * (-29 if now == 12.005 else 1)
            sample = still_sample(now, joint_velocity=speed)
            messages = {
                topics.JOINT_STATES: codec.encode_joint_states(stamp, sample),
                topics.IMU: codec.encode_imu(stamp, sample),
                topics.FOOT_FORCES: codec.encode_foot_forces(stamp, sample),
                topics.JOINT_COMMANDS: codec.encode_joint_commands(stamp, command),
            }
            if step % RATE == 0:
                messages[topics.BATTERY] = battery(27.5 - now)
                messages[topics.TEMPERATURES] = heat.encode(stamp, 40 + np.arange(12.0))
                messages[topics.LINK] = link.encode(stamp, [RATE, 0.005])
            for when, source, text in ((1, "bridge", "estop"), (FAULT, BLACK_BOX, "low <battery>")):
                if now == when:
                    messages[topics.DIAGNOSTICS] = types.encode_diagnostics(
                        stamp, source, types.ERROR, text
                    )
            recorder.write_all((name, RECORDED[name], stamp, m) for name, m in messages.items())
    return path


def test_it_names_what_was_nearest_to_each_limit_before_the_black_boxs_event(recording, go1):
    rows = {name: rest for name, *rest in fault_view(read_run(recording)).rows()}
    most = f"{-0.8 * go1.speed_limit[4]:.4g} rad/s"
    assert rows["Speed of FL_thigh_joint"] == [
        "-29 rad/s",
        most,
        "guard.speed_fraction",
        "12.005",
        True,
    ]
    assert rows["Torque of RL_thigh_joint"][0] == "1 N m"  # as asked, since none was measured
    assert rows["Motor temperature of RL_calf_joint"][0] == "51 °C"
    assert rows["Charge"][:2] == ["14.5 %", "15 %"] and rows["Charge"][3:] == ["13.000", True]
    assert rows["Motoring power"][:3] == ["0.4 W", "400 W", "guard.max_power"]
    assert {name for name, row in rows.items() if row[-1]} == {
        "Speed of FL_thigh_joint",
        "Charge",
        "Link rate",
    }


def test_only_the_seconds_around_a_fault_are_kept_in_full(recording):
    times = read_run(recording).samples[topics.IMU].time
    assert np.count_nonzero((times > 6.1) & (times < 7.9)) == 0
    assert np.count_nonzero((times >= 9) & (times < 14)) == 5 * RATE


def test_the_page_gives_the_reason_and_the_export_every_sample(recording, tmp_path, capsys):
    page, words = tmp_path / "page.html", ["report", str(recording), "--full-rate", "--out"]
    assert main([*words, str(page)]) == 2 and "add --csv" in capsys.readouterr().err
    assert main([*words, str(page), "--csv", str(tmp_path / "csv")]) == 0
    text = page.read_text(encoding="utf-8")
    assert "at 13.00 s</span> black_box: low &lt;battery&gt;" in text and text.count("<img") == 3
    assert "timing" not in capsys.readouterr().err
    for name, column, value in (
        ("joint_states", "FR_hip_joint_effort", ""),
        ("joint_commands", "RL_calf_joint_kp", "11.0"),
        ("imu_data", "linear_acceleration_z", "9.81"),
        ("foot_forces", "RR", "31.0"),
    ):
        with (tmp_path / "csv" / f"{name}.csv").open(encoding="utf-8") as file:
            assert [row[column] for row in csv.DictReader(file)] == [value] * SECONDS * RATE


def test_the_power_that_is_drawn_is_the_guards(go1, still_sample):
    torque, speed = np.random.default_rng(0).normal(0, 4, (2, 200, 12))
    time, guard = np.cumsum(np.resize([0.002, 0.002, 0.009], 200)), Guard(Config(), go1)
    for now, torques, speeds in zip(time, torque, speed, strict=True):
        guard.submit(JointCommand(position=go1.home, kp=np.ones(12)), now)
        guard.output(still_sample(now, joint_velocity=speeds, joint_torque=torques), now)
    assert mean_power(time, torque, speed)[-1] == pytest.approx(guard._limits.power)
