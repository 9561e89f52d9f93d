import json
import os
import resource
import signal
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pendular_control import Config, JointCommand, Mode, Plan
from pendular_control.messages import topics
from pendular_control.messages.cdr import NANOSECONDS
from pendular_control.messages.records import ControlReport
from pendular_control.messages.robot import RobotCodec
from pendular_control.recording import ring, types
from pendular_control.recording.black_box import BlackBox, black_box_folder
from pendular_control.recording.black_box_file import prune
from pendular_control.recording.black_box_watcher import KILLED
from pendular_control.recording.run import read_run
from pendular_control.recording.storage import Storage

EPOCH = 1_800_000_000 * NANOSECONDS
UNTIL_CLOSED = 3600  # s of aftermath, so that what a recording holds does not depend on timing


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_HOME", str(tmp_path / "ros home"))
    return tmp_path / "ros home"


@pytest.fixture
def box():
    with closing(BlackBox(Config(), aftermath=UNTIL_CLOSED)) as box:
        yield box


def at(seconds):
    return EPOCH + round(seconds * NANOSECONDS)


def files(home):
    return [path for path in home.rglob("*") if path.is_file()]


@given(st.lists(st.binary(max_size=40), max_size=60), st.integers(60, 400))
def test_the_ring_gives_back_its_newest_records_whole(records, room):
    with closing(ring.Ring(ring.LARGEST + room)) as memory:
        memory.add(0, 0, bytes(ring.LARGEST - 200))  # so that the rest straddle the seam
        for stamp, data in enumerate(records, 1):
            memory.add(stamp % 7, stamp, data)
        copy = ring.copy_of(memory.descriptor)
    found = [entry[1:] for entry in copy.newest_first()]
    written = [(stamp % 7, stamp, data) for stamp, data in enumerate(records, 1)][::-1]
    assert found[: len(written)] == written[: len(found)]
    assert len(copy.data) >= room - 13 and len(found) >= min(len(written), 1) * (room > 66)


def test_it_records_the_minute_before_the_event_and_what_follows(
    box, home, go1, still_sample, resting
):
    command = JointCommand(0.0, *np.arange(60.0).reshape(5, 12))
    box.configure(Config().updated({"guard.max_power": 321}))
    for step in range(721):
        now = step / 10
        box.keep(topics.JOINT_STATES, at(now), still_sample(now, joint_velocity=np.full(12, now)))
        box.keep(topics.JOINT_COMMANDS, at(now), command)
        if step == 700:
            box.write("flat battery: 9%")
            box.write("flat battery: 9%")
        if step == 710:
            box.write("fall")
    for tick in range(1, 16):  # at 500 Hz, of which 50 are kept, and each change of mode
        stamp = at(72 + tick / 500)
        box.keep(topics.STATE, stamp, resting)
        box.keep(topics.PLAN, stamp, Plan())
        box.keep(topics.CONTROL_STATUS, stamp, ControlReport(mode=Mode(5 if tick > 13 else 3)))
    box.keep(topics.DIAGNOSTICS, 5, types.encode_diagnostics(5, "bridge", types.WARN, "weak link"))
    box.close()

    (path,) = files(home)
    assert path.parent == black_box_folder() and str(path) in box.news()[0]
    run = read_run(path)
    speeds = run.series[topics.JOINT_STATES][f"{go1.joint_names[0]}_velocity"]
    assert speeds == pytest.approx(np.arange(100, 721) / 10)
    assert [(event.time, event.text) for event in run.events if event.source != "mode"] == [
        (pytest.approx(60), "flat battery: 9%"),
        (pytest.approx(61), "fall"),
        (pytest.approx(62.028), "weak link"),
    ]
    assert run.settings["guard.max_power"] == 321 and not run.warnings
    assert [run.counts[topic] for topic in ("state", "plan", "control_status")] == [2, 2, 3]
    last, codec = {name: data for name, _, data in Storage(path)}, RobotCodec(go1)
    sensors = codec.decode_sensors(last["/joint_states"], last["/imu/data"], last["/foot_forces"])
    assert sensors.joint_torque is None and sensors.foot_force.tolist() == [31] * 4
    assert sensors.linear_acceleration[2] == 9.81 and sensors.orientation_xyzw[3] == 1
    assert last["/joint_commands"] == codec.encode_joint_commands(at(72), command)


DOOMED = """
import json, os, sys, numpy as np
from pendular_control import Config, JointCommand
from pendular_control.recording.black_box import BlackBox
box = BlackBox(Config())
box.keep("joint_commands", 1, JointCommand(kp=np.ones(12)))
box.keep("joint_commands", 2, JointCommand(**{k: np.ones(12) for k in json.loads(sys.argv[1])}))
os.kill(os.getpid(), 9)
"""


@pytest.mark.parametrize(("gains", "driven"), [(["torque"], True), (["kd", "position"], False)])
def test_a_killed_graph_leaves_a_record_if_it_drove_the_motors(home, gains, driven):
    # This returns once the watcher, which inherits the pipe, has ended too.
    ended = subprocess.run([sys.executable, "-c", DOOMED, json.dumps(gains)], capture_output=True)
    assert ended.returncode == -signal.SIGKILL and len(files(home)) == driven
    for path in files(home):
        assert str(path) in ended.stderr.decode()
        assert any(KILLED.encode() in data for _, _, data in Storage(path))


def test_an_orderly_end_leaves_nothing(box, home):
    box.keep(topics.JOINT_COMMANDS, at(0), JointCommand(kp=np.ones(12)))
    box.close()
    box.write("too late")
    assert not files(home) and not box.news()


def test_a_disk_that_fills_gets_one_line_and_leaves_no_file(box, home, still_sample):
    resource.prlimit(box.pid, resource.RLIMIT_FSIZE, (50_000, 50_000))
    for step, noise in enumerate(np.random.default_rng(0).normal(size=(2000, 12))):
        box.keep(topics.JOINT_STATES, at(step / 500), still_sample(0, joint_velocity=noise))
    box.write("fall")
    box.close()
    (line,) = box.news()
    assert "was not written" in line and line.endswith("File too large") and not files(home)


def test_an_unwritable_ros_home_is_named_at_the_start(home):
    home.write_text("a file")
    with closing(BlackBox(Config())) as box:
        (line,) = box.news()
    assert str(home) in line and "set ROS_HOME" in line


def test_a_frozen_or_dead_watcher_does_not_hold_the_robot_up(box):
    os.kill(box.pid, signal.SIGSTOP)
    for count in range(5000):  # far more than the socket holds
        box.write(f"reason {count}")
    os.kill(box.pid, signal.SIGKILL)
    os.waitid(os.P_PID, box.pid, os.WEXITED | os.WNOWAIT)
    assert ["has died" in line for line in box.news()] == [True]
    box.write("fall")
    assert not box.news()


def test_only_its_own_oldest_files_are_deleted(tmp_path):
    own = [f"2026-01-0{day}_10-00-00.000.mcap" for day in (2, 3, 4)]
    newest, draft = "1970-01-01_00-00-09.000.mcap", "2026-01-01_10-00-00.000.mcap.part"
    others = ["2025-01-01_10-00-00.000 stairs.mcap", "run.mcap", "report.html"]
    for name in (*own, newest, draft, *others):
        (tmp_path / name).write_bytes(bytes(100))
    prune(tmp_path, tmp_path / newest, most_bytes=300)
    assert {path.name for path in tmp_path.iterdir()} == {newest, *own[1:], *others}
