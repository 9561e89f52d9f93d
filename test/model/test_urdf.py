import pickle
import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pinocchio as pin
import pytest

from pendular_control import Command, InputError, RobotModel, load_config
from pendular_control.core.errors import InputWarning
from pendular_control.model.dynamics import Dynamics
from pendular_control.model.fitting import fitted
from pendular_control.model.profiles import load_model
from pendular_control.model.published import published_model, published_text
from pendular_control.studies.trial import run_trial


def test_legs_and_imu_are_found_by_place_and_not_by_name(odd):
    assert odd.joint_names[::3] == ("rf_haa", "lf_haa", "rh_haa", "lh_haa")
    assert (odd.skeleton.trunk_link, odd.skeleton.imu_link) == ("body", "nav_imu")
    assert odd.mass == pytest.approx(35)
    assert odd.legs["bend"].tolist() == [-1, -1, 1, 1]
    assert np.ptp(odd.home_feet[:, 2]) < 1e-6


def test_the_dynamics_are_those_of_pinocchios_own_reader(odd):
    text = odd.urdf.replace("continuous", "revolute").replace('xyz="0 0 0.1"', 'xyz="0 0 0"')
    theirs = pin.buildModelFromXML(text, pin.JointModelFreeFlyer())
    order = np.r_[:6, [theirs.joints[theirs.getJointId(name)].idx_v for name in odd.joint_names]]
    angles, v, a = np.random.default_rng(0).normal(size=(3, 18))
    q, shuffled = np.r_[0, 0, 0, 0, 0, 0, 1, angles[6:]], np.empty((3, 18))
    shuffled[:, order] = angles, v, a
    expected = pin.rnea(theirs, theirs.createData(), np.r_[q[:7], shuffled[0, 6:]], *shuffled[1:])
    ours = Dynamics(replace(odd, armature=np.zeros(12))).inverse_dynamics(q, v, a)
    np.testing.assert_allclose(ours, expected[order], atol=1e-9)


@pytest.mark.parametrize(
    ("pattern", "replacement", "words"),
    [
        ("</robot>", "", "not well-formed"),
        ('value="20"', 'value="${mass}"', "xacro"),
        ('value="20"', 'value="0"', "link origin is massless"),
        ('value="20"', 'value="heavy"', "link body.*finite number"),
        ('effort="80"', 'effort="2"', "rf_haa is too weak.*torque_limit"),
        (' effort="80"', "", "rf_haa.*torque_limit"),
        (' velocity="18"', "", "rf_haa.*speed_limit"),
        ('(lf_kfe" type=)"revolute"', r'\1"prismatic"', "lf_kfe is prismatic"),
        ('(lf_ankle" type=)"fixed"', r'\1"continuous"', "lf_ankle.*locked"),
        (r'.*"lf.*\n', "", "3 legs, not four"),
        (r".*_toe.*\n", "", "no foot.*foot_position"),
        ('<link name="rh2">', '<link name="rh9">', "'rh2', which is not defined"),
    ],
)
def test_a_bad_urdf_is_refused_in_one_line(odd_urdf, tmp_path, pattern, replacement, words):
    (path := tmp_path / "bad.urdf").write_text(re.sub(pattern, replacement, odd_urdf.read_text()))
    with pytest.raises(InputError, match=words) as refusal:
        RobotModel.from_urdf(path)
    assert "\n" not in str(refusal.value) and "bad.urdf" in str(refusal.value)


def test_a_profiles_keywords_mend_a_urdf_and_travel_with_it(odd_urdf, tmp_path):
    (tmp_path / "weak.urdf").write_text("\n" + odd_urdf.read_text().replace(' effort="80"', ""))
    profile = tmp_path / "dog.yaml"
    profile.write_text("urdf: weak.urdf\ntorque_limit: [60, 60, 9e1]\nfoot_radius: 0.04\n")
    robot = load_model(str(profile))
    for copy in (robot, pickle.loads(pickle.dumps(robot)), published_model(published_text(robot))):
        assert copy.torque_limit.tolist() == [60, 60, 90] * 4 and copy.foot_radius == 0.04
        assert copy.record.tobytes() == robot.record.tobytes()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("home: 0", "needs a line `urdf: PATH`"),
        ("urdf: {}\nhoem: 0", "hoem is no keyword"),
        ("urdf: {}\nhome: [0, 1]", "home needs 12 numbers"),
        ("urdf: {}\nfoot_radius: 1\nfoot_radius: 2", "given twice"),
        ("urdf: {}\ntorque_limit:", "line 2: torque_limit needs a value"),
        ("urdf: {}\nhome: &a [*a, *a]", "line 2: home needs a value"),
        ("urdf: {}\n\thome: 0", "line 2.*tabs"),
        ("urdf: {}\nlocked: [7]", "names '7', which is no joint"),
        ("urdf: absent.urdf", "absent.urdf"),
    ],
)
def test_a_bad_profile_names_the_cause(odd_urdf, tmp_path, text, words):
    (path := tmp_path / "dog.yaml").write_text(text.format(odd_urdf))
    with pytest.raises(InputError, match=words):
        load_model(str(path))


def test_defaults_scale_with_the_robot_and_a_given_value_does_not(go1, odd):
    config = load_config(overrides={"control.swing_kp": 50})
    assert fitted(config, go1) == config
    assert fitted(config, odd).control.swing_kp == 50
    assert fitted(config, odd).planner.max_force == pytest.approx(250 * 35 / go1.mass, rel=0.01)
    with pytest.raises(InputError, match=r"gait\.body_height"):
        fitted(load_config(overrides={"gait.body_height": 0.2}), odd)


@pytest.mark.parametrize("name", ["go2", "a1", "odd"])
def test_another_robot_gets_up_and_trots_untuned(name, odd_urdf):
    settings = {"robot.model": str(odd_urdf) if name == "odd" else name, "sim.start_lying": True}
    result = run_trial(Command(vx=1, yaw_rate=0.3), 6, load_config(overrides=settings))
    assert not result.fell and result.figures["failed_solves"] == 0
    assert result.figures["velocity_error"] < 0.06 and result.figures["estimate_error"] < 0.04


def edited(odd_urdf, pattern, replacement, count=0, **keywords):
    text = re.sub(pattern, replacement, odd_urdf.read_text(), count=count)
    return RobotModel.from_text(text, keywords)


MOMENTS = r'(ixx|iyy|izz)="[^"]*"'
MIMIC = '(<joint name="lf_kfe" type="revolute">)', r'\1<mimic joint="lf_hfe" multiplier="-2"/>'


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        ((MOMENTS, r'\1="1"'), r"link rf1 has an inertia of 1 kg m².*keyword inertias"),
        ((MOMENTS, r'\1="2e5"', 1), r"link body has an inertia of 2e\+05"),
        (('iyy="0.02"', 'iyy="-0.02"'), "link rf2.*negative.*keyword inertias"),
        (('ixy="0"', 'ixy="3"', 1), "link body.*negative"),
        (('velocity="18"', 'velocity="1"'), "joint rf_haa.*1 rad/s.*keyword speed_limit"),
        (('velocity="18"', 'velocity="1.5"', 1), "joint lh_haa.*keyword speed_limit"),
        (MIMIC, "joint lf_kfe has a <mimic> of 'lf_hfe'.*keyword locked"),
    ],
)
def test_what_no_walking_robot_has_is_refused(odd_urdf, edit, words):
    with pytest.raises(InputError, match=words):
        edited(odd_urdf, *edit)


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (('izz="0.9"', 'izz="1.5"'), "link body.*exceed the other two.*keyword inertias"),
        (('velocity="18"', 'velocity="3.14"'), "slow walk.*keyword speed_limit"),
    ],
)
def test_what_is_doubtful_but_walks_draws_a_warning(odd_urdf, edit, words):
    with pytest.warns(InputWarning, match=words):
        edited(odd_urdf, *edit)


@pytest.mark.filterwarnings("error")
def test_harmless_placeholders_and_given_keywords_pass_in_silence(odd_urdf):
    imu = '<link name="nav_imu"><inertial><mass value="1e-6"/><inertia izz="1e-3"/></inertial>'
    assert edited(odd_urdf, '<link name="nav_imu">', imu).mass == pytest.approx(35)
    assert edited(odd_urdf, '(name="bolt" type="fixed">)', r'\1<mimic joint="lf_hfe"/>').mass
    assert edited(odd_urdf, 'velocity="18"', 'velocity="1"', speed_limit=1).speed_limit.max() == 1
    kept = edited(odd_urdf, MOMENTS, r'\1="1"', inertias="urdf")
    np.testing.assert_allclose(kept.skeleton.legs[0].parts[2].inertia, np.eye(3), atol=1e-12)


def test_a_robot_with_estimated_inertias_walks(go1, tmp_path):
    (tmp_path / "ones.urdf").write_text(re.sub(MOMENTS, r'\1="1"', go1.urdf))
    (tmp_path / "dog.yaml").write_text("urdf: ones.urdf\ninertias: estimate\n")
    robot = load_model(str(tmp_path / "dog.yaml"))
    ours, true = (np.trace(each.skeleton.trunk.inertia) for each in (robot, go1))
    assert ours == pytest.approx(true, rel=0.3)
    result = run_trial(Command(vx=0.5), 3, model=robot)
    assert not result.fell and result.figures["velocity_error"] < 0.05


def hung(count, kind="fixed", inside=""):
    """Links in a row under the trunk."""
    names = ["body", *(f"c{k}" for k in range(count))]
    return "".join(
        f'<link name="{child}">{inside}</link><joint name="{child}" type="{kind}">'
        f'<parent link="{parent}"/><child link="{child}"/></joint>'
        for parent, child in pairwise(names)
    )


@pytest.mark.parametrize(
    ("extra", "words"),
    [
        ("<gazebo>" * 3000 + "</gazebo>" * 3000, "nested too deeply: the limit is 100"),
        (hung(20_000), "20,019 links, and the limit is 1,000"),
        (hung(1, inside="<visual><geometry><box/></geometry></visual>" * 3000), "limit is 2,000"),
        ("<gazebo/>" * 100_000, "limit is 100,000"),
        (hung(980, "continuous"), "^a leg must be three joints in a row.{,500}$"),
    ],
    ids=["deep", "wide", "shapes", "elements", "a long chain"],
)
def test_a_vast_urdf_is_refused(odd_urdf, extra, words):
    with pytest.raises(InputError, match=words):
        edited(odd_urdf, "</robot>", f"{extra}</robot>")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_urdf_is_the_same_however_an_editor_saved_it(odd_urdf, tmp_path, encoding):
    text = '<?xml version="1.0" encoding="utf-8"?>' + odd_urdf.read_text().replace("odd", "Bär")
    (tmp_path / "dog.urdf").write_text(text, encoding)
    assert RobotModel.from_urdf(tmp_path / "dog.urdf").name == "Bär"
