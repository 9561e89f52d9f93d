"""One stride in each laboratory's layout and signs must give the same torques."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from pendular_control import InputError
from pendular_control.planar_leg import read_motion, read_trial

OPENSIM = "Coordinates\nversion=1\ninDegrees={}\n\nUnits are S.I. units\n\nendheader\ntime,"
RIGHT = "pelvis_tilt,hip_flexion_r,knee_angle_r,ankle_angle_r"
PLAIN = "time,hip,knee,ankle"
CLINICAL = {"convention": "clinical"}


def german(text):
    return text.replace(",", ";").replace(".", ",")


def tilted(stride, forwards=1):
    """The pelvis's tilt and the joints' angles, for the same thigh."""
    tilt = 8 + 2 * np.sin(2 * np.pi * stride.time / 0.6)
    return np.column_stack([forwards * tilt, stride.clinical + np.outer(tilt, (1, 0, 0))])


def nexus(save, angles, names="RPelvis RHip RKnee RAnkle", before="", after="", edit=str):
    count, groups = len(names.split()), "".join(f"Ann B:{n}Angles,,," for n in names.split())
    header = (
        f"{before}Model Outputs\n100\n,,{groups}\n"
        f"Frame,Sub Frame{',X,Y,Z' * count}\n,{',deg' * 3 * count}"
    )
    xyz = np.stack([angles, 0.1 * angles, -angles], axis=-1).reshape(len(angles), -1)
    frames = 301 + np.arange(len(angles))
    return save(header, frames, 0 * frames, xyz, edit=lambda text: edit(text + after))


@pytest.mark.parametrize("knee", [1, -1], ids=["Rajagopal", "gait2392"])
@pytest.mark.parametrize(
    ("header", "scale"),
    [
        (OPENSIM.format("yes") + RIGHT, 1),
        (OPENSIM.format("no") + RIGHT, np.pi / 180),
        (OPENSIM.format("yes") + RIGHT.replace("_r", "_l"), 1),
        ("name walk\ndatacolumns 5\nrange 0 1.2\nendheader\n\n time," + RIGHT, 1),
        (
            OPENSIM.format("no") + ",".join(f"/set/a/{n}/value" for n in RIGHT.split(",")),
            np.pi / 180,
        ),
        ("time," + RIGHT, 1),
    ],
    ids=["degrees", "radians", "left", "SIMM", "paths", "no header"],
)
def test_opensim(save, torques, stride, header, scale, knee):
    angles = tilted(stride, -1) * (1, 1, knee, 1) * scale
    path = save(header, stride.time, angles, delimiter="\t")
    assert_allclose(torques(path), stride.torque, atol=0.002)


def test_opensim_with_speeds_beside_and_its_last_row_twice(save, torques, stride):
    speeds = ",".join(name + "_u" for name in RIGHT.split(","))
    rows = np.column_stack([stride.time, tilted(stride, -1), 9 * tilted(stride)])[
        [*range(121), 120]
    ]
    path = save(f"{OPENSIM.format('yes')}{RIGHT},{speeds}", rows, delimiter="   ")
    assert_allclose(torques(path), stride.torque, atol=0.002)


def test_degrees_overrule_a_header_that_cannot_be_right(save, torques, stride):
    path = save(OPENSIM.format("no") + RIGHT, stride.time, tilted(stride, -1))
    with pytest.raises(InputError, match="looks like degrees"):
        torques(path)
    assert_allclose(torques(path, degrees=True), stride.torque, atol=0.002)


OTHER_SECTIONS = {
    "before": "Events\n100\nSubject,Context,Name,Time (s)\nAnn B,Left,Foot Off,3.1\n\n"
    "Devices\n1000\n,,EMG - Voltage\nFrame,Sub Frame,1\n,,V\n301,0,0.1\n301,1,0.2\n\n",
    "after": "\nTrajectories\n100\n,,Ann B:RKNE,,\nFrame,Sub Frame,X,Y,Z\n,,mm,mm,mm\n1,0,1,2,3\n",
}


@pytest.mark.parametrize(
    "edit", [str, german, lambda text: text.replace(",", "\t").replace("\n", "\t\t\r\n")]
)
def test_nexus(save, torques, stride, edit):
    path = nexus(save, tilted(stride), **OTHER_SECTIONS, edit=edit)
    assert_allclose(torques(path), stride.torque, atol=0.002)
    assert_allclose(read_motion(path).time, 3 + stride.time)


def test_the_side_is_the_right_unless_asked(save, torques, stride, stride_at):
    left = stride_at(stride.time + 0.6)
    both = np.column_stack([left.clinical, stride.clinical])
    path = nexus(save, both, "LHip LKnee LAnkle RHip RKnee RAnkle")
    assert_allclose(torques(path), stride.torque, atol=0.002)
    assert_allclose(torques(path, side="left"), left.torque, atol=0.002)
    assert any("both legs, and this is the right" in note for note in read_trial(path).notes)
    with pytest.raises(InputError, match="only for the right side"):
        torques(nexus(save, tilted(stride)), side="left")


def test_nexus_gaps_are_trimmed_at_the_ends_and_refused_between(save, torques, stride):
    angles = tilted(stride)
    angles[:4] = angles[-2:] = np.nan
    assert_allclose(torques(nexus(save, angles)), stride.torque[4:-2], atol=0.01)
    angles[50] = np.nan
    with pytest.raises(InputError, match=r"line 56: no angles at 3\.5 s"):
        torques(nexus(save, angles))
    assert_allclose(torques(nexus(save, angles), window=(3.6, 4)), stride.torque[60:101], atol=0.01)


@pytest.mark.parametrize(("cutoff", "error"), [(None, 0.02), (6, 0.2)])
@pytest.mark.parametrize(
    ("header", "whole", "rows"),
    [
        ("% gait cycle,hip flexion,knee flexion,ankle dorsiflexion\n,(deg),(deg),(deg)", 100, 121),
        ("Normal cadence,,1.2 s\n%stride,Hip angle,Knee angle,Ankle angle", 100, 120),
        ("phase,Hip Flex/Ext (°),Knee Flex/Ext (°),Ankle Dorsi/Plantarflexion (°)", 1, 121),
        ("Time,RHipAngles_X,RKneeAngles_X,RAnkleAngles_X", 100, 121),
    ],
)
def test_by_percent_of_the_cycle(save, torques, stride, header, whole, rows, cutoff, error):
    rounded = (stride.time / 1.2).round(4) * whole
    path = save(header, rounded[:rows], stride.clinical[:rows])
    assert_allclose(torques(path, stride_time=1.2, cutoff=cutoff), stride.torque[:rows], atol=error)
    assert read_motion(path, stride_time=1.2).period == pytest.approx(1.2)
    with pytest.raises(InputError, match="--stride-time"):
        torques(path)


def test_means_beside_deviations_and_percent_signs(save, torques, stride):
    beside = np.insert(stride.clinical, [1, 2, 3], 4.5, axis=1)
    header = ",Hip,,Knee,,Ankle,\nCycle,Mean,SD,Mean,SD,Mean,SD"

    def signs(text):
        return "".join(s.replace(",", "%,", s[0].isdigit()) for s in text.splitlines(True))

    path = save(header, stride.time / 0.012, beside, edit=signs)
    assert_allclose(torques(path, stride_time=1.2), stride.torque, atol=0.002)


def test_part_of_a_cycle_is_not_periodic(save, torques, stride):
    path = save("%,hip flexion,knee,ankle", stride.time[:73] / 0.012, stride.clinical[:73])
    assert_allclose(torques(path, stride_time=1.2), stride.torque[:73], atol=0.01)
    with pytest.raises(InputError, match="not periodic"):
        torques(path, stride_time=1.2, periodic=True)


def test_plain_headings_need_the_convention(save, torques, stride):
    path = save("time,hip (deg),knee (deg),ankle (deg)", stride.time, stride.clinical)
    with pytest.raises(InputError, match=r"knee bends backwards.*--convention clinical"):
        torques(path)
    assert_allclose(torques(path, **CLINICAL), stride.torque, atol=0.002)
    assert_allclose(read_motion(path, convention="model").q, np.radians(stride.clinical), atol=1e-9)


@pytest.mark.parametrize(
    ("headings", "signs"),
    [
        ("pelvic tilt,hip extension,knee flexion,ankle plantar flexion", (1, -1, 1, -1)),
        ("posterior pelvic tilt,hip flexion,knee extension,ankle", (-1, 1, -1, 1)),
        ("pelvis tilt,hip Ext(-)/Flex(+),knee,ankle dorsi (-) plantar (+)", (1, 1, 1, -1)),
    ],
)
def test_a_heading_gives_the_positive_direction(save, torques, stride, headings, signs):
    path = save(f"time,{headings}", stride.time, tilted(stride) * signs)
    assert_allclose(torques(path), stride.torque, atol=0.002)


def test_the_user_maps_columns(save, torques, stride):
    header = "Versuch 3\nZeit (ms),Becken,Hüfte,Knie,Fuß,hip"
    angles = tilted(stride) * (1, 1, 1, -1)
    path = save(header, 1000 * stride.time, angles, stride.time, edit=german)
    columns = {"time": "zeit", "pelvis_tilt": "2", "hip": "Hüfte", "knee": "Knie", "ankle": "-Fuß"}
    assert_allclose(torques(path, columns=columns, **CLINICAL), stride.torque, atol=0.002)


def test_rounded_times_are_no_acceleration(save, torques, stride_at):
    right = stride_at(np.arange(60) / 60)
    path = save(PLAIN, right.time.round(3), right.clinical)
    assert_allclose(torques(path, **CLINICAL), right.torque, atol=0.1)


def test_a_standing_body_keeps_the_hips_own_angle(save, stride):
    motion = read_motion(nexus(save, tilted(stride)), on_foot=True)
    assert_allclose(np.degrees(motion.q[:, 0]), tilted(stride)[:, 1], atol=1e-6)


@pytest.mark.parametrize(
    ("header", "options", "message"),
    [
        ("Speeds\nendheader\ntime,hip_flexion_r,knee_angle_r,ankle_angle_r", {}, "'Speeds'"),
        ("time,RHipAngleX,RKneeAngleX,RAnkleAngleX", {}, "'RHipAngleX'; name one with --column"),
        ("time,hip velocity,knee,ankle", {}, "no column for hip"),
        ("time,hip (deg/s),knee,ankle", {}, "no column for hip"),
        ("time (min),hip,knee,ankle", {}, "no column for time"),
        ("time,hip,knee,ankle plantar/dorsiflexion", CLINICAL, "leaves the sign open"),
        ("time,hip flexion,knee flexion,ankle", {"convention": "model"}, "has clinical angles"),
        (PLAIN, {"stride_time": 2}, "has its own times"),
        (PLAIN, {"stride_time": 1200}, "in seconds"),
        (PLAIN, {"columns": {"hip": "thigh"}}, "matches 0 columns"),
        (PLAIN, {"columns": {"toe": "ankle"}}, "must be one of time"),
        (PLAIN, {"side": "port"}, "side must be one of right, left"),
        (PLAIN, {"window": (1, 0)}, "window must be"),
    ],
)
def test_what_is_ambiguous_or_wrong_is_refused(save, stride, header, options, message):
    with pytest.raises(InputError, match=message):
        read_trial(save(header, stride.time, stride.clinical), **options)


@pytest.mark.parametrize(
    ("scale", "shift", "message"),
    [
        ((1, 1, 1, 1), (0, 0, 0, 90), "ankle reaches .* no clinical angle"),
        ((1, 1, -1, 1), (0, 0, 180, 0), "knee reaches .* no clinical angle"),
        ((1000, 1, 1, 1), 0, "hardly looks like seconds"),
    ],
)
def test_other_zeros_and_clocks_are_refused(save, stride, scale, shift, message):
    path = save(PLAIN, np.column_stack([stride.time, stride.clinical]) * scale + shift)
    with pytest.raises(InputError, match=message):
        read_trial(path, **CLINICAL)


FLEXIONS = "hip flexion,knee flexion,ankle dorsiflexion"


@pytest.mark.parametrize("heading", ["Frame", "Frame #", "frame_number", "Sample No.", "time"])
@pytest.mark.parametrize("first", [0, 1, 350])
def test_numbered_frames_need_their_rate(stride, save, torques, heading, first):
    kept = np.delete(np.arange(121), 40)  # one frame was lost
    path = save(f"{heading},{FLEXIONS}", first + kept, stride.clinical[kept])
    assert_allclose(torques(path, rate=100), stride.torque[kept], atol=0.1)
    with pytest.raises(InputError, match="--rate"):
        torques(path)


def test_with_a_rate_the_rows_need_no_numbers(stride, save, torques):
    assert_allclose(torques(save(FLEXIONS, stride.clinical), rate=100), stride.torque, atol=0.1)


def test_a_rate_must_agree_with_a_files_own_times(stride, save, torques):
    timed = save(f"frame,time,{FLEXIONS}", np.arange(121), stride.time, stride.clinical)
    assert_allclose(torques(timed, rate=100), stride.torque, atol=0.1)
    with pytest.raises(InputError, match="own times, at 100 Hz"):
        torques(timed, rate=60)
    with pytest.raises(InputError, match="--rate is in Hz"):
        torques(timed, rate=0.01)
    with pytest.raises(InputError, match="own times, at 100 Hz"):
        torques(nexus(save, tilted(stride)), rate=60)


@pytest.mark.parametrize("top", ["", "Coordinates\ninDegrees=yes\nendheader\n"])
@pytest.mark.parametrize("level", [178, 4], ids=["facing one way", "facing the other"])
def test_a_bare_pelvis_is_not_taken_for_a_tilt(stride, save, torques, top, level):
    line = level + 5 * np.sin(stride.time)
    path = save(f"{top}time,{FLEXIONS},Pelvis", stride.time, stride.clinical, line)
    with pytest.raises(InputError, match=r"'Pelvis'.*pelvis_tilt=5.*pelvis_tilt=none"):
        torques(path)
    assert_allclose(torques(path, columns={"pelvis_tilt": "none"}), stride.torque, atol=0.1)


@pytest.mark.parametrize(
    ("heading", "columns"), [("pelvis", {"pelvis_tilt": "pelvis"}), ("Pelvis anterior", {})]
)
def test_a_pelvis_that_is_said_to_be_a_tilt_is_one(stride, save, torques, heading, columns):
    path = save(f"time,{heading},{FLEXIONS}", stride.time, tilted(stride))
    assert_allclose(torques(path, columns=columns), stride.torque, atol=0.1)


@pytest.mark.parametrize("level", [90, 175])
def test_a_segments_angle_is_no_tilt_whatever_its_heading(stride, save, torques, level):
    path = save(f"time,{FLEXIONS},pelvic tilt", stride.time, stride.clinical, level + stride.time)
    with pytest.raises(InputError, match=r"'pelvic tilt' is about.*pelvis_tilt=none"):
        torques(path)
