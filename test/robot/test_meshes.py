import numpy as np
import pytest
import trimesh

from pendular_control import RobotModel
from pendular_control.core.errors import InputWarning
from pendular_control.model.profiles import load_model
from pendular_control.robot import meshes
from pendular_control.robot.meshes import robot_meshes

VISUAL = """<visual><origin xyz="0 0 -0.1" rpy="0 0 1.5707963"/>
<geometry><mesh filename="{}" scale="0.001 -0.001 0.001"/></geometry>
<material name="red"><color rgba="1 0 0 1"/></material></visual>"""


@pytest.fixture
def dressed(odd_urdf, tmp_path):
    """Makes the odd robot's package, with a mesh in millimetres on its front right thigh."""
    for folder in ("urdf", "meshes"):
        (tmp_path / "odd" / folder).mkdir(parents=True)
    trimesh.creation.box((20, 60, 200)).export(tmp_path / "odd/meshes/a thigh.STL")
    (tmp_path / "odd/meshes/torn.dae").write_text("<COLLADA")

    def make(filename):
        link, path = '<link name="rf2">', tmp_path / "odd/urdf/odd.urdf"
        path.write_text(odd_urdf.read_text().replace(link, link + VISUAL.format(filename)))
        return RobotModel.from_urdf(path), str(path)

    return make


@pytest.mark.parametrize(
    "folder", ["package://odd/meshes", "package://renamed/meshes", "../meshes"]
)
def test_a_urdfs_mesh_is_placed_scaled_and_coloured(dressed, folder):
    found = robot_meshes(*dressed(f"{folder}/a thigh.STL"))
    assert [len(part) for part in found] == [0, 0, 1] + [0] * 10
    vertices, faces, rgba = found[2][0]
    surface = trimesh.Trimesh(vertices, faces)
    assert surface.bounds == pytest.approx(np.array([[-3, -1, -20], [3, 1, 0]]) / 100, abs=1e-6)
    assert surface.volume > 0 and rgba == (1, 0, 0, 1)  # mirrored, and not inside out


@pytest.mark.parametrize(
    ("name", "why"), [("gone.stl", "not found"), ("torn.dae", "cannot be read")]
)
def test_shapes_stand_in_for_a_bad_mesh(dressed, name, why):
    with pytest.warns(InputWarning, match=f"{name}.* {why}") as caught:
        assert not any(robot_meshes(*dressed(f"../meshes/{name}")))
    assert len(caught) == 1


def test_a_profiles_meshes_are_found_from_its_urdf(dressed, tmp_path):
    robot, _ = dressed("../meshes/a thigh.STL")
    (tmp_path / "odd.yaml").write_text("urdf: odd/urdf/odd.urdf\r\n", encoding="utf-16")
    assert robot_meshes(robot, str(tmp_path / "odd.yaml"))[2]


def test_meshes_are_opened_only_for_the_model_that_the_user_names(dressed, go1, tmp_path):
    robot, path = dressed(tmp_path / "odd/meshes/a thigh.STL")
    with pytest.warns(InputWarning, match="name its URDF with --model"):
        assert not robot_meshes(robot)
    with pytest.warns(InputWarning, match="a robot with other legs"):
        assert not robot_meshes(go1, path)


@pytest.mark.parametrize("name", ["go1", "go2", "a1"])
def test_a_shipped_robots_calves_reach_its_feet(name):
    robot = load_model(name)
    found = robot_meshes(robot)
    assert len(found) == 13 and all(found)
    for leg, calf in zip(robot.skeleton.legs, found[3::3], strict=True):
        sole = leg.foot[2] - leg.parts[2].origin[2] - robot.foot_radius
        assert min(mesh.vertices[:, 2].min() for mesh in calf) == pytest.approx(sole, abs=0.01)


def test_without_the_extra_there_are_shapes(go1, monkeypatch):
    monkeypatch.setattr(meshes, "_PACKAGES", ("not_installed",))
    with pytest.warns(InputWarning, match="need the extra `view`"):
        assert not robot_meshes(go1)
