"""A step whose torques `analyse_stance` knows, as a laboratory would have recorded it."""

from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from pendular_control import InputError
from pendular_control.planar_leg import (
    analyse_stance,
    human_leg,
    human_trunk,
    read_trial,
    vault_motion,
)

HEADER = "walk\ninDegrees=yes\nendheader\ntime,"
PELVIS = "pelvis_tilt,pelvis_list,pelvis_rotation,pelvis_tx,pelvis_ty,pelvis_tz"
PLAIN = "time,hip,knee,ankle,hip x (mm),hip z (mm),force x,force z (N),cop x,cop z"


@pytest.fixture(scope="module")
def step():
    """Points and forces are (forward, up, right), with the ankle 2 m along and 7 cm up."""
    motion = vault_motion(human_leg())
    stance = analyse_stance(human_leg(), human_trunk(), motion)
    hip, knee = (stance.skeleton[:, joint] for joint in (3, 2))
    q = np.column_stack([np.arctan2(*((knee - hip) * (1, -1)).T), motion.q[:, 1:]])
    ankle, zero = np.array([2, 0.07, 0.08]), 0 * motion.time
    return SimpleNamespace(
        time=motion.time,
        q=q,
        clinical=np.degrees(q) * (1, -1, 1) - (0, 0, 90),
        hip=ankle + np.column_stack([hip, zero]),
        force=np.column_stack([stance.ground_force, zero]),
        cop=ankle + np.column_stack([stance.centre_of_pressure, zero, zero]),
        torque=stance.joint_torque,
    )


def opensim_motion(save, step, heading=0):
    """The pelvis leans 10° forward and faces `heading` degrees from the laboratory's x."""
    turn = Rotation.from_euler("y", heading, degrees=True)
    pelvis = turn * Rotation.from_euler("z", -10, degrees=True)
    origin = turn.apply(step.hip) - pelvis.apply([-0.071, -0.066, 0.08])
    angles = np.tile(pelvis.as_euler("ZXY", degrees=True), (len(origin), 1))
    header = f"{HEADER}{PELVIS},hip_flexion_r,knee_angle_r,ankle_angle_r"
    joints = step.clinical * (1, -1, 1) + (10, 0, 0)
    return save(header, step.time, angles, origin, joints, name="ik.mot")


def opensim_forces(save, step, plates, heading=0, rows=slice(None)):
    """Each plate is a name and how far its centre of pressure is from our foot's."""
    turn = Rotation.from_euler("y", heading, degrees=True)
    names = [f"{name}_{kind}{axis}" for name, _ in plates for kind in "vp" for axis in "xyz"]
    columns = [
        turn.apply(part)
        for _, shift in plates
        for part in (step.force * (0.9 if np.any(shift) else 1), step.cop + shift)
    ]
    table = np.column_stack([step.time, *columns])[rows]
    return save(HEADER + ",".join(names), table, name="grf.mot")


def test_a_plain_table(save, torques, step):
    columns = (step.time, step.q, 1000 * step.hip[:, :2], step.force[:, :2], step.cop[:, :2])
    assert_allclose(torques(save(PLAIN, *columns)), step.torque, atol=0.01)
    assert_allclose(torques(save(PLAIN.replace(" z", " y"), *columns)), step.torque, atol=0.01)
    assert read_trial(save(PLAIN, *columns), plate="none").foot_wrench is None


@pytest.mark.parametrize("heading", [0, 90, 180])
@pytest.mark.parametrize(
    "plates",
    [
        [("L_ground_force", (0.1, 0, 0)), ("R_ground_force", 0)],
        [("ground_force", (-0.6, 0, -0.16)), ("1_ground_force", 0)],
        [("ground_force", (0, 0, -0.2)), ("ground_force", 0)],
    ],
    ids=["named sides", "a step apart", "side by side"],
)
def test_opensim_forces_find_their_foot(save, torques, step, plates, heading):
    forces = opensim_forces(save, step, plates, heading)
    found = torques(opensim_motion(save, step, heading), forces=forces)
    assert_allclose(found, step.torque, atol=0.01)


def test_a_force_at_the_origin_with_its_moment(save, torques, step):
    names = ["ground_force_r_v", "ground_force_r_p", "ground_torque_r_"]
    header = HEADER + ",".join(name + axis for name in names for axis in "xyz")
    forces = save(header, step.time, step.force, 0 * step.cop, np.cross(step.cop, step.force))
    assert_allclose(torques(opensim_motion(save, step), forces=forces), step.torque, atol=0.01)


def test_a_plate_that_the_foot_passes_over_is_not_its_own(save, step):
    passing = np.outer(step.time - step.time.mean(), (-2, 0, 0))
    forces = opensim_forces(save, step, [("ground_force", passing)])
    trial = read_trial(opensim_motion(save, step), forces=forces, window=(0.15, 0.27))
    assert not trial.foot_wrench.any()
    assert "No measured force is under this foot" in trial.notes[-1]


def test_the_user_names_the_plate(save, torques, step):
    forces = opensim_forces(save, step, [("a_force", (0.02, 0, 0)), ("b_force", 0)])
    found = torques(opensim_motion(save, step), forces=forces, plate="b_force")
    assert_allclose(found, step.torque, atol=0.01)


def test_nexus_plates_and_pelvis(save, torques, step):
    """The walk is along y, with z up. A plate has two samples in each frame."""
    to_lab, count = np.array([[0, 1, 0], [0, 0, 1], [1, 0, 0]]), len(step.time)
    rate, frames = 1 / step.time[1], 1 + np.arange(count)
    names = ",,FP1 - Force,,,FP1 - CoP,,,Combined Force,,,Combined CoP\nFrame,Sub Frame"
    plate = np.hstack([-step.force @ to_lab, 1000 * step.cop @ to_lab] * 2).repeat(2, axis=0)
    devices = save(
        f"Devices\n{2 * rate}\n{names}{',Fx,Fy,Fz,Cx,Cy,Cz' * 2}\n,{',N,N,N,mm,mm,mm' * 2}",
        frames.repeat(2),
        np.tile([0, 1], count),
        plate,
    ).read_text()
    path = save(
        f"{devices}\nModel Outputs\n{rate}\n,,A:RHipAngles,A:RKneeAngles,A:RAnkleAngles,A:PEL\n"
        f"Frame,Sub Frame,X,X,X,RX,RY,RZ,TX,TY,TZ\n,{',deg' * 6},mm,mm,mm",
        frames,
        0 * frames,
        step.clinical,
        np.tile([0, 0, 90], (count, 1)),
        1000 * (step.hip - (0, 0, 0.08)) @ to_lab,
    )
    assert_allclose(torques(path), step.torque, atol=0.01)


def test_a_force_that_cannot_be_placed_is_left_out_with_a_note(save, step):
    path = save("time,hip,knee,ankle,vertical GRF (N/kg)", step.time, step.q, step.force[:, 1] / 70)
    trial = read_trial(path)
    assert trial.foot_wrench is None
    assert "ground force is left out" in trial.notes[-1]
    with pytest.raises(InputError, match=r"grf\.mot: .*hip's position"):
        read_trial(path, forces=opensim_forces(save, step, [("ground_force", 0)]))


def test_a_leg_of_the_wrong_length_is_noticed(save, step):
    motion, forces = opensim_motion(save, step), opensim_forces(save, step, [("r_force", 0)])
    assert "length is wrong" not in read_trial(motion, forces=forces).notes[-1]
    assert "length is wrong" in read_trial(motion, human_leg(1.95), forces=forces).notes[-1]


@pytest.mark.parametrize(
    ("plate", "rows", "options", "message"),
    [
        (("r_force", (1, 0, 0)), slice(None), {}, "m from the foot"),
        (("r_force", 0), slice(50), {}, "choose a part with --window"),
        (("r_force", 0), slice(None), {"plate": "FP3"}, "must name one of 'r_force'"),
        (("force", np.outer(np.arange(141) > 75, (1, 0, 0))), slice(None), {}, "only in part"),
        (("force", (np.nan, 0, 0)), slice(None), {}, "line 5: 'force' lacks a value"),
    ],
)
def test_forces_that_do_not_fit_are_refused(save, step, plate, rows, options, message):
    forces = opensim_forces(save, step, [plate], rows=rows)
    forces.write_text(forces.read_text().replace(",,,\n", ",NaN,NaN,NaN\n"))
    with pytest.raises(InputError, match=message):
        read_trial(opensim_motion(save, step), forces=forces, **options)
