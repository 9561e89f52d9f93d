"""Scenes as vendors publish them, and scenes that are too large."""

import struct

import mujoco
import pytest

from pendular_control import InputError, load_config
from pendular_control.core.errors import InputWarning
from pendular_control.robot.sim.simulator import Simulator

LEGS = "".join(
    f'<body pos="{k} 0 0"><joint name="j{k}"/><geom name="toe{k}" size="0.02"/></body>'
    for k in range(12)
)
MOTORS = '<actuator><motor joint="j0"/></actuator>'
DOG = f"""<mujoco><compiler meshdir="assets"/><asset><mesh name="shell" file="absent.stl"/></asset>
<!-- a rule ---- that strict XML forbids -->
<worldbody><light mode="targetbodycom" target="trunk" pos="0 0 2"/>
<body name="trunk" pos="{{}} 0 0.4"><freejoint/><geom size="0.2"/><geom type="mesh" mesh="shell"/>
<site name="imu"/>{LEGS}</body></worldbody>{{}}<sensor><gyro site="imu"/></sensor>
<keyframe><key qpos="0 0 0.3 1 {"0 " * 15}"/></keyframe></mujoco>"""
FLOOR = '<geom name="floor" type="plane" size="0 0 1" pos="0 0 -0.1" {}/>'


def simulator(folder, body, more="", **settings):
    (folder / "scene.xml").write_text(f"<mujoco>{more}<worldbody>{body}</worldbody></mujoco>")
    settings = {f"sim.{key}": value for key, value in settings.items()}
    return Simulator(load_config(overrides={"sim.scene": str(folder / "scene.xml"), **settings}))


@pytest.mark.parametrize(
    ("x", "motors", "floor", "more"),
    [
        (0, MOTORS, "", ""),
        (0, "", "", ""),
        (5, MOTORS, "", ""),
        (0, MOTORS, 'priority="1" friction="1.2"', ""),
        (
            0,
            MOTORS,
            'contype="0" conaffinity="0"',
            '<contact><pair geom1="floor" geom2="toe0"/></contact>',
        ),
    ],
    ids=["usual", "no motors", "elsewhere", "a floor with priority", "a floor by pairs"],
)
def test_a_vendors_robot_is_left_out(tmp_path, x, motors, floor, more):
    (tmp_path / "dog.xml").write_text(DOG.format(x, motors))
    with pytest.warns(InputWarning, match="its own robot, trunk, is left out"):
        more = f'<include file="dog.xml"/>{more}'
        sim = simulator(tmp_path, FLOOR.format(floor), more, friction=0.4)
    assert (sim.model.nq, sim.model.nu, sim.model.nmesh) == (19, 0, 0)
    assert sim.truth().position[2] == pytest.approx(Simulator().truth().position[2] - 0.1, abs=0.01)
    assert set(sim.data.contact.friction[:, 0]) == {0.4}


@pytest.mark.filterwarnings("error")
def test_a_driven_cart_and_a_chain_stay(tmp_path):
    cart = '<body pos="3 0 0.2"><freejoint/><geom size="0.1"/>'
    cart += '<body><joint name="j"/><geom size="0.1"/></body></body>'
    chain = f'<body pos="0 3 0.2"><freejoint/><geom size="0.1"/>{LEGS}</body>'
    sim = simulator(tmp_path, cart + chain, '<actuator><motor joint="j"/></actuator>')
    assert sim.model.nq == 19 + 8 + 19


@pytest.mark.parametrize("priority", [2, 3])
def test_a_geom_of_high_priority_keeps_its_own_friction(tmp_path, priority):
    sim = simulator(tmp_path, FLOOR.format(f'priority="{priority}" friction="0.25"'))
    assert set(sim.data.contact.friction[:, 0]) == {0.25}


def copies(count, inside):
    return f'<replicate count="{count}" offset="1 0 0">{inside}</replicate>'


BALL = '<geom size="0.1" pos="5 5 0"/>'
ATTACHED = '<asset><model name="part" file="part.xml"/></asset>'


@pytest.mark.parametrize(
    ("body", "more", "limit"),
    [
        (copies(1000, copies(1000, BALL)), "", "40,000"),
        (copies(1000, BALL * 1000), "", "20,000"),
        (copies(1000, '<include file="part.xml"/>'), "", "20,000"),
        (copies(1000, '<attach model="part" prefix="a"/>'), ATTACHED, "20,000"),
        (copies(2000, f"<body><freejoint/>{BALL}</body>"), "", "1,000"),
        ('<flexcomp name="a" count="20 20 20"/>', "", "1,000"),
        ("<body>" * 3000 + "</body>" * 3000, "", "200"),
        ("", '<include file="scene.xml"/>', "200"),
        ("", '<asset><hfield name="a" nrow="9000" ncol="9000"/></asset>', "20,000,000"),
        ("", '<asset><hfield file="vast.png"/></asset>', "20,000,000"),
    ],
    ids=range(10),
)
def test_a_vast_scene_is_refused_before_mujoco_sees_it(tmp_path, body, more, limit):
    (tmp_path / "part.xml").write_text(f"<mujoco><worldbody>{BALL * 100}</worldbody></mujoco>")
    (tmp_path / "vast.png").write_bytes(b"\x89PNG".ljust(16) + struct.pack(">II", 9000, 9000))
    with pytest.raises(InputError, match=rf"scene\.xml.*the limit is {limit}$"):
        simulator(tmp_path, body, more)


def test_a_field_of_a_thousand_tiles_loads(tmp_path):
    model = simulator(tmp_path, copies(40, copies(25, BALL))).model
    assert sum(model.geom_type[model.geom_bodyid == 0] == mujoco.mjtGeom.mjGEOM_SPHERE) == 1000
