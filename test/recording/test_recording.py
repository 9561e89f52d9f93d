import csv
import json
import re
import shutil
import struct
from contextlib import closing

import numpy as np
import pytest
import yaml
from mcap.reader import make_reader
from mcap.writer import Writer as McapWriter
from rosbags.highlevel import AnyReader
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore
from scipy.spatial.transform import Rotation

from pendular_control import Config, InputError
from pendular_control.cli.main import main
from pendular_control.core.constants import JOINT_NAMES
from pendular_control.messages import topics
from pendular_control.messages.cdr import NANOSECONDS, read_stamp
from pendular_control.messages.records import STATE_CODEC
from pendular_control.recording import types
from pendular_control.recording.run import read_run
from pendular_control.recording.storage import Storage
from pendular_control.recording.writer import METADATA_NAME, Recorder
from pendular_control.studies.report.page import missing_topics
from pendular_control.studies.report.summary import summary
from pendular_control.telemetry.monitor import QUANTITIES

SAMPLES = 1251


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    path = tmp_path_factory.mktemp("recording") / "run.mcap"
    settings = ["planner.alpha=30", "estimator.leg_noise=0.2", "sim.start_yaw=2"]
    words = [word for each in (*settings, "sim.clock_start=1.8e9") for word in ("--set", each)]
    assert main(["sim", "--vx", "0.5", "--duration", "2.5", "--record", str(path), *words]) == 0
    return path


@pytest.fixture(scope="module")
def run(recording):
    return read_run(recording)


def write_bag(folder, messages, plugin=StoragePlugin.SQLITE3, compression=None):
    """As `ros2 bag record` would, by a clock that is not the robot's."""
    writer, store = Writer(folder, version=8, storage_plugin=plugin), get_typestore(Stores.LATEST)
    if compression:
        writer.set_compression(compression, CompressionFormat.ZSTD)
    with writer:
        connections = {}
        for clock, (topic, kind, data) in enumerate(messages):
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=store)
            writer.write(connections[topic], clock, data)
    return folder


def test_an_independent_reader_opens_it(recording):
    with AnyReader([recording]) as reader:
        last = {connection.topic: (connection, data) for connection, _, data in reader.messages()}
        messages = {topic: reader.deserialize(d, c.msgtype) for topic, (c, d) in last.items()}
        assert reader.topics["/joint_states"].msgcount == SAMPLES
        assert reader.duration / 1e9 == pytest.approx(2.5, abs=1e-3)
    assert {f"/{topic}" for topic in QUANTITIES} < messages.keys()
    assert messages["/joint_states"].name == list(JOINT_NAMES)
    assert messages["/joint_states"].header.stamp.sec == 1_800_000_002
    assert messages["/cmd_vel"].linear.x == 0.5
    assert messages["/ground_truth/odom"].twist.twist.linear.x == pytest.approx(0.5, abs=0.15)
    assert messages["/robot_description"].data.startswith("<?xml")


def test_odom_has_covariances_that_cover_its_error(recording):
    last = {name: (kind, data) for name, kind, data in Storage(recording)}
    odom, truth = (types.decode(*last[name]) for name in ("/odom", "/ground_truth/odom"))
    for part in (odom.pose, odom.twist):
        assert np.linalg.eigvalsh(part.covariance.reshape(6, 6)).min() > 0
    error = odom.twist.twist.linear.x - truth.twist.twist.linear.x
    assert abs(error) < 3 * np.sqrt(odom.twist.covariance[0]) < 0.1


def test_it_holds_what_a_3d_viewer_needs(recording):
    with AnyReader([recording]) as reader:
        last = {c.topic: reader.deserialize(d, c.msgtype) for c, _, d in reader.messages()}
        assert reader.topics["/tf"].msgcount == reader.topics["/state"].msgcount > 120
    state = STATE_CODEC.decode(
        [data for name, _, data in Storage(recording) if name == "/state"][-1]
    )
    tree = {t.child_frame_id: t for name in ("/tf", "/tf_static") for t in last[name].transforms}
    for leg, foot in zip(("FR", "FL", "RR", "RL"), state.foot_position, strict=True):
        frame, point = f"{leg}_foot", np.zeros(3)
        while frame != "odom":
            t, q = tree[frame].transform.translation, tree[frame].transform.rotation
            point = Rotation.from_quat([q.x, q.y, q.z, q.w]).apply(point) + np.r_[t.x, t.y, t.z]
            frame = tree[frame].header.frame_id
        np.testing.assert_allclose(point, foot, atol=1e-3)
    drawn = {marker.ns for marker in last["/markers"].markers if marker.points}
    assert {"forces", "com"} <= drawn and last["/markers"].markers[0].header.frame_id == "odom"
    with recording.open("rb") as file:
        channels = make_reader(file).get_summary().channels.values()
    qos = {c.topic: yaml.safe_load(c.metadata["offered_qos_profiles"])[0] for c in channels}
    latched = {topic for topic, profile in qos.items() if profile["durability"] == 1}
    assert latched == {"/robot_description", "/tf_static"}


def restamped(message, stamp):
    name, kind, data = message
    return name, kind, data[:4] + struct.pack("<iI", *divmod(stamp, NANOSECONDS)) + data[12:]


@pytest.fixture(scope="module")
def sensed(recording):
    return [m for m in Storage(recording) if m[0] in ("/joint_states", "/imu/data", "/odom")]


@pytest.mark.parametrize("where", [0, 1, 1000])
def test_a_zero_stamp_does_not_stretch_the_run(sensed, tmp_path, where):
    stray = restamped(next(m for m in sensed if m[0] == "/joint_states"), 0)
    run = read_run(
        write_bag(tmp_path / "bag", [*sensed[:where], stray, *sensed[where:]]), replay={}
    )
    assert run.duration == pytest.approx(2.5, abs=0.01)
    assert run.warnings == ["a stamp of zero cannot be timed, and joint_states has 1"]


@pytest.mark.parametrize(("first", "second"), [(0, 0), (1.8e9, 1.8e9), (1.8e9, 0.5), (5, 1.8e9)])
def test_a_clock_that_restarts_gives_the_parts_end_to_end(sensed, tmp_path, first, second):
    began = read_stamp(sensed[0][2])
    messages = [
        restamped(message, int(start * NANOSECONDS) + read_stamp(message[2]) - began)
        for start in (first, second)
        for message in sensed
    ]
    with closing(Recorder(tmp_path / "live.mcap", Config())) as recorder:
        recorder.write(topics.CMD_VEL, topics.TYPES[topics.CMD_VEL], 0, bytes([0, 1] + [0] * 50))
        for at in range(0, len(messages), 97):  # topic by topic, as the live recorder takes them
            batch = sorted(messages[at : at + 97], key=lambda message: message[0])
            recorder.write_all((name, kind, read_stamp(data), data) for name, kind, data in batch)
    with AnyReader([recorder.path]) as reader:
        assert reader.duration / 1e9 == pytest.approx(5, abs=0.1)
    for path in (write_bag(tmp_path / "bag", messages), recorder.path):
        run = read_run(path, replay={})
        assert run.duration == pytest.approx(5, abs=0.03)
        assert re.search(r"restarts or leaps at 2\.(49|50)", run.warnings[-1])
        for name in ("odom", "replay/odom"):
            assert run.series[name].held_at(np.array([2.4, 2.9, 4.9]))[:, 6] == pytest.approx(
                [0.5, 0, 0.5], abs=0.15
            )


def test_the_plan_is_found_where_nav2_has_taken_its_name(recording, run, tmp_path):
    messages = [
        ("/dog" + {"/plan": "/centroidal_plan"}.get(n, n), *m) for n, *m in Storage(recording)
    ]
    bag = read_run(
        write_bag(tmp_path / "bag", [("/dog/plan", "nav_msgs/msg/Path", b""), *messages])
    )
    np.testing.assert_array_equal(bag.series["plan"].values, run.series["plan"].values)
    assert not bag.warnings


def test_it_holds_every_setting_and_the_format_version(recording):
    with recording.open("rb") as file:
        (about,) = (record.metadata for record in make_reader(file).iter_metadata())
    settings = json.loads(about["settings"])
    assert about["format_version"] == "1"
    assert settings.keys() == Config().as_dict().keys() and settings["planner.alpha"] == 30


def test_reading_gives_back_what_the_robot_did(run):
    assert (run.warnings, missing_topics(run)) == ([], [])
    assert run.duration == pytest.approx(2.5, abs=1e-3)
    truth = run.series[topics.GROUND_TRUTH]
    assert truth["yaw"][-1] == pytest.approx(2, abs=0.05)
    assert truth["vx"][-32:].mean() == pytest.approx(0.5, abs=0.06)
    assert [event.time for event in run.events if event.text == "moving"] == pytest.approx(
        [1], abs=0.1
    )
    figures = {name: float(text.split()[0]) for name, text in summary(run)}
    assert figures["Sensor rate"] == 500
    distance = np.linalg.norm(truth.values[-1, :2] - truth.values[0, :2])
    assert figures["Path length (true)"] == pytest.approx(distance, rel=0.1)


def test_a_replay_repeats_the_estimate_until_a_setting_changes(recording, run):
    recorded = run.series[topics.ODOM].values
    same, changed = (
        read_run(recording, replay=changes).series["replay/odom"].values
        for changes in ({}, {"estimator.leg_noise": 2.0})
    )
    np.testing.assert_allclose(same, recorded, atol=1e-4)
    assert np.abs(changed - recorded).max() > 1e-3


@pytest.mark.parametrize(
    ("plugin", "compression"),
    [
        (StoragePlugin.SQLITE3, None),
        (StoragePlugin.MCAP, None),
        (StoragePlugin.SQLITE3, CompressionMode.FILE),
    ],
)
def test_a_namespaced_bag_without_monitor_topics_gives_the_same_series(
    recording, run, tmp_path, plugin, compression
):
    messages = [
        (f"/lab/go1{name}", *rest) for name, *rest in Storage(recording) if "monitor" not in name
    ]
    bag = read_run(write_bag(tmp_path / "bag", messages, plugin, compression))
    for topic in (*QUANTITIES, topics.CMD_VEL, topics.ODOM):
        np.testing.assert_allclose(
            bag.series[topic].values[5:], run.series[topic].values[5:], atol=1e-3
        )
        np.testing.assert_allclose(bag.series[topic].time, run.series[topic].time, atol=1e-6)
    assert bag.settings == {} and "monitor/timing/planner" in missing_topics(bag)


def test_one_robot_of_two_is_chosen(recording, tmp_path):
    odometry = [rest for name, *rest in Storage(recording) if name == "/odom"]
    both = [("/a/odom", *each) for each in odometry] + [("/b/odom", *each) for each in odometry[:9]]
    fault = types.encode_diagnostics(0, "b/go1_bridge", types.ERROR, "too hot")
    both.append(("/diagnostics", topics.TYPES[topics.DIAGNOSTICS], fault))
    bag = write_bag(tmp_path / "bag", both)
    assert not read_run(bag).events and read_run(bag, "b").events[0].text == "too hot"
    assert "this is /a" in read_run(bag).warnings[0]
    assert read_run(bag, "/b").counts["odom"] == 9
    with pytest.raises(InputError, match="only under /a, /b"):
        read_run(bag, "c")


def test_split_files_are_read_in_order_without_metadata(tmp_path):
    for index in (10, 9):
        with closing(Recorder(tmp_path / f"bag_{index}.mcap", Config())) as recorder:
            recorder.write("text", "std_msgs/msg/String", 0, bytes([index]))
    assert [data[0] for name, _, data in Storage(tmp_path) if name == "/text"] == [9, 10]


@pytest.mark.parametrize("chunked", [True, False])
def test_reading_from_the_front_gives_what_the_index_gives(recording, tmp_path, chunked):
    with recording.open("rb") as file, (tmp_path / "copy.mcap").open("wb") as copy:
        messages = list(make_reader(file).iter_messages(log_time_order=False))
        writer, channels = McapWriter(copy, use_chunking=chunked), {}
        writer.start()
        for schema, channel, message in messages:
            if channel.id not in channels:
                schema_id = writer.register_schema(schema.name, schema.encoding, schema.data)
                channels[channel.id] = writer.register_channel(channel.topic, "cdr", schema_id)
            writer.add_message(channels[channel.id], 0, message.data, 0)
        writer.finish()
    expected = [(channel.topic, schema.name, message.data) for schema, channel, message in messages]
    assert list(Storage(tmp_path / "copy.mcap")) == expected


def test_a_killed_run_keeps_what_was_written(recording, tmp_path):
    with closing(Recorder(tmp_path / "live.mcap", Config())) as recorder:
        samples = (message for message in Storage(recording) if message[0] == "/joint_states")
        for index, (name, kind, data) in enumerate(samples):
            recorder.write(name, kind, 2_000_000 * index, data)
        killed = read_run(shutil.copy(recorder.path, tmp_path / "killed.mcap"))
    assert killed.counts["joint_states"] >= SAMPLES - 250
    assert "cut off" in killed.warnings[0] and killed.settings


@pytest.mark.parametrize("damage", ["cut", "flip", "sqlite"])
def test_a_damaged_file_is_read_as_far_as_it_goes(recording, tmp_path, damage):
    path = tmp_path / "run.mcap"
    if damage == "sqlite":
        recording = path = next(write_bag(tmp_path / "bag", Storage(recording)).glob("*.db3"))
    data = bytearray(recording.read_bytes())
    at = len(data) * 6 // 10
    data[at:] = b"\xff" * 64 + data[at + 64 :] if damage == "flip" else b""
    path.write_bytes(data)
    run = read_run(path)
    assert 0.9 < run.duration < 2.4 and "cut off or damaged" in run.warnings[0]


def test_what_is_no_recording_is_refused(tmp_path):
    (tmp_path / "empty.mcap").touch()
    (tmp_path / "text.mcap").write_text("time,x\n")
    (tmp_path / "text.db3").write_text("time,x\n")
    (tmp_path / "folder").mkdir()
    with (tmp_path / "future.mcap").open("wb") as file:
        writer = McapWriter(file)
        writer.start()
        writer.add_metadata(METADATA_NAME, {"format_version": "2"})
        writer.finish()
    Recorder(tmp_path / "blank.mcap", Config()).close()
    for name, message in {
        "absent.mcap": "No such file",
        "empty.mcap": "is empty",
        "text.mcap": "neither MCAP nor",
        "text.db3": "neither MCAP nor",
        "absent.db3": "No such file",
        "folder": "not a bag",
        "future.mcap": "format version '2'",
        "blank.mcap": "none of the graph's topics",
        ".": "several recordings",
    }.items():
        with pytest.raises(InputError, match=message):
            read_run(tmp_path / name)


def test_the_report_is_one_page_and_the_export_has_every_series(recording, run, tmp_path):
    page, words = tmp_path / "run.html", ["report", str(recording), "--csv", str(tmp_path / "csv")]
    assert main([*words, "--out", str(page)]) == 0
    text = page.read_text(encoding="utf-8")
    assert text.count("<img") == text.count('src="data:image/png') == 5
    assert "Not recorded" not in text and "<td>planner.alpha</td><td>30.0</td>" in text
    exported = np.genfromtxt(tmp_path / "csv/monitor_hdot_per_kg.csv", delimiter=",", names=True)
    np.testing.assert_array_equal(exported["floor"], run.series["monitor/hdot_per_kg"]["floor"])
    assert main([*words, "--out", str(page)]) == 2
    assert main([*words, "--out", str(recording), "--overwrite"]) == 2
    assert page.read_text(encoding="utf-8") == text


def test_a_sparse_bag_gives_what_it_can_and_its_text_stays_text(recording, tmp_path, capsys):
    hostile = "=<script>alert(1)</script>"
    fault = types.encode_diagnostics(0, hostile, types.ERROR, hostile)
    messages = [message for message in Storage(recording) if message[0] == "/odom"]
    messages += [("/diagnostics", topics.TYPES[topics.DIAGNOSTICS], fault)]
    messages += [("/state", topics.TYPES[topics.STATE], b"junk")]
    messages += [("/plan", "nav_msgs/msg/Path", b"")]
    bag, page = write_bag(tmp_path / "<b>", messages), tmp_path / "page.html"
    words = ["report", str(bag), "--out", str(page), "--csv", str(tmp_path / "csv"), "--overwrite"]
    assert main(words) == 0
    text, warned = page.read_text(encoding="utf-8"), capsys.readouterr().err
    assert text.count("<img") == 1 and "<script" not in text and "<b>" not in text
    assert "&lt;script&gt;" in text
    for part in ("monitor/hdot_per_kg", "state is unreadable", "nav_msgs/msg/Path"):
        assert part in text and part in warned
    with (tmp_path / "csv/events.csv").open() as file:
        assert next(csv.DictReader(file))["text"] == "'" + hostile
    assert main([*words, "--replay"]) == 2
    assert "lacks joint_states and imu/data" in capsys.readouterr().err
