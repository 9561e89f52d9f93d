import numpy as np
import pytest

from pendular_control import InputError, RobotModel
from pendular_control.core.settings.terrain import TerrainSettings
from pendular_control.terrain.mounting import Mountings

REALSENSE = "camera_depth_optical_frame"


def test_a_realsense_is_the_camera_of_the_settings_unless_they_name_another(go1):
    mountings = Mountings(TerrainSettings(camera_pitch=0.4), go1)
    assert (mountings.pose(REALSENSE) == mountings.pose("camera_optical_frame")).all()
    assert mountings.pose(REALSENSE)[:3, 2] == pytest.approx([np.cos(0.4), 0, -np.sin(0.4)])
    with pytest.raises(InputError, match="'odom' is unknown"):
        mountings.pose("odom")
    with pytest.raises(InputError, match="is unknown"):
        Mountings(TerrainSettings(camera_frame="front_depth_optical_frame"), go1).pose(REALSENSE)


def test_a_realsense_sits_where_the_urdf_has_its_link(odd_urdf, tmp_path):
    camera = """<link name="camera_link"/><joint name="eye" type="fixed"><parent link="body"/>
        <child link="camera_link"/><origin xyz="0.4 0.02 0.1" rpy="0 0.5 0"/></joint></robot>"""
    (tmp_path / "robot.urdf").write_text(odd_urdf.read_text().replace("</robot>", camera))
    robot = RobotModel.from_urdf(tmp_path / "robot.urdf")
    pose = Mountings(TerrainSettings(), robot, "dog/").pose(REALSENSE)
    assert pose[:3, 3] == pytest.approx([0.4, 0.02, 0.1])
    assert pose[:3, 2] == pytest.approx([np.cos(0.5), 0, -np.sin(0.5)])
