from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from pendular_control import RobotModel
from pendular_control.messages.frames import Frames
from pendular_control.messages.transforms import RobotTransforms
from pendular_control.model.poses import feet_at
from pendular_control.model.resting import resting_state
from pendular_control.recording.types import decode


def tree_of(robot, state):
    """A function that gives a frame's place and rotation in `odom`."""
    codec, tree = RobotTransforms(robot, Frames(robot, "dog/")), {}
    for data in (codec.encode_static(7), codec.encode(7, state)):
        for each in decode("tf2_msgs/msg/TFMessage", data).transforms:
            assert each.header.stamp.nanosec == 7 and each.child_frame_id not in tree
            t, r = each.transform.translation, each.transform.rotation
            pose = np.array([t.x, t.y, t.z]), Rotation.from_quat([r.x, r.y, r.z, r.w])
            tree[each.child_frame_id] = each.header.frame_id, *pose

    def in_odom(frame):
        if frame == "dog/odom":
            return np.zeros(3), Rotation.identity()
        parent, place, rotation = tree[frame]
        origin, above = in_odom(parent)
        return origin + above.apply(place), above * rotation

    return in_odom


def test_the_tree_puts_the_feet_the_imu_and_the_footprint_where_they_are(odd):
    turn, angles = (
        Rotation.from_euler("xyz", [0.2, -0.3, 2.0]),
        odd.home + np.linspace(-0.4, 0.4, 12),
    )
    state = replace(
        resting_state(odd), position=(1, 2, 0.4), rotation=turn.as_matrix(), joint_position=angles
    )
    in_odom = tree_of(odd, state)
    feet = [in_odom(f"dog/{leg}_toe")[0] for leg in ("rf", "lf", "rh", "lh")]
    np.testing.assert_allclose(feet, state.position + turn.apply(feet_at(odd.legs, angles)))
    np.testing.assert_allclose(
        in_odom("dog/nav_imu")[1].as_matrix(), state.rotation @ odd.imu_rotation
    )
    np.testing.assert_allclose(in_odom("dog/origin")[0], state.position + turn.apply([0, 0, -0.1]))
    place, heading = in_odom("dog/base_footprint")
    assert [*place, *heading.as_rotvec()] == pytest.approx([1, 2, 0, 0, 0, 2])


@pytest.mark.parametrize("ground", [-3.0, 5.0])
def test_odom_ground_is_odom_at_the_height_of_the_ground_underfoot(odd, ground):
    flat, turn = resting_state(odd), Rotation.from_euler("xyz", [0.2, -0.3, 2.0]).as_matrix()
    shift = np.array([40, -7, ground])
    state = replace(
        flat, position=flat.position + shift, ground_point=flat.ground_point + shift, rotation=turn
    )
    place, rotation = tree_of(odd, state)("dog/odom_ground")
    assert [*place, *rotation.as_rotvec()] == pytest.approx([0, 0, ground, 0, 0, 0], abs=1e-9)


def fixed(parent, child, height):
    ends = f'<parent link="{parent}"/><child link="{child}"/><origin xyz="0 0 {height}"/>'
    return f'<link name="{child}"/><joint name="to {child}" type="fixed">{ends}</joint></robot>'


@pytest.mark.parametrize(
    ("changes", "footprint", "mast"),
    [
        ({'"origin"': '"base_footprint"'}, "base_footprint", 0.2),
        ({'"origin"': '"base_footprint"', '"0 0 0.1"': '"0 0 0"'}, "base_footprint", 0.3),
        ({"</robot>": fixed("body", "base_footprint", -0.1)}, "base_footprint", 0.2),
        ({'"body"': '"base_footprint"'}, "ground_footprint", 0.3),
    ],
    ids=["root", "root at the trunk", "leaf", "trunk"],
)
def test_a_urdfs_own_footprint_gets_one_transform(odd_urdf, tmp_path, changes, footprint, mast):
    text = odd_urdf.read_text().replace("</robot>", fixed("base_footprint", "mast", 0.3))
    for old, new in changes.items():
        text = text.replace(old, new)
    (tmp_path / "robot.urdf").write_text(text)
    robot = RobotModel.from_urdf(tmp_path / "robot.urdf")
    in_odom = tree_of(robot, replace(resting_state(robot), position=(1, 2, 0.4)))
    assert in_odom(f"dog/{footprint}")[0] == pytest.approx([1, 2, 0])
    assert in_odom("dog/mast")[0] == pytest.approx([1, 2, 0.4 + mast])


def test_the_transform_from_odom_can_be_left_to_an_outside_filter(odd):
    def pairs(with_odom):
        data = RobotTransforms(odd, Frames(odd), with_odom).encode(7, resting_state(odd))
        transforms = decode("tf2_msgs/msg/TFMessage", data).transforms
        return [
            (t.header.frame_id, t.child_frame_id, t.transform.translation.z) for t in transforms
        ]

    assert pairs(True)[0][0] == "odom" and pairs(False) == pairs(True)[1:]
