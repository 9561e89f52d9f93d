"""`rooms`, a user's MJCF file and the lidar."""

import math
from pathlib import Path

import mujoco
import numpy as np
import pytest

from pendular_control import Command, Controller, load_config
from pendular_control.core.errors import InputError
from pendular_control.robot.sim.lidar import Lidar
from pendular_control.robot.sim.simulator import Simulator

YARD = str(Path(__file__).parents[3] / "examples" / "yard.xml")
BEHIND, RIGHT, AHEAD, LEFT = 0, 90, 180, 270  # beams


def simulator(scene, **settings):
    settings = {f"sim.{key}": value for key, value in settings.items()}
    return Simulator(load_config(overrides={"sim.scene": str(scene), **settings}))


def world(folder, text):
    (folder / "world.xml").write_text(f"<mujoco><worldbody>{text}</worldbody></mujoco>")
    return folder / "world.xml"


@pytest.mark.parametrize("settings", [{}, {"start_yaw": 2.0}, {"payload": 3, "payload_x": 0.2}])
def test_the_lidar_measures_the_first_room_and_sees_through_its_doorway(settings):
    ranges = Lidar(simulator("rooms", **settings)).scan()
    assert ranges[[BEHIND, RIGHT, AHEAD, LEFT]] == pytest.approx([1.45, 1.95, 2.95, 1.95], abs=0.06)
    assert ranges.min() > 1.4 and ranges[AHEAD + 14] > 5


@pytest.mark.parametrize("model", ["go1", "go2", "a1"])
def test_the_lidar_sees_neither_the_robot_nor_a_level_floor(model):
    assert np.isposinf(Lidar(Simulator(load_config(None, {"robot.model": model}))).scan()).all()


def test_a_leaning_lidar_sees_the_floor_far_from_the_start():
    sim = simulator("flat", noise=0)
    lidar = Lidar(sim)
    sim.data.qpos[:7] = 50, 0, 0.3, math.cos(0.1), 0, math.sin(0.1), 0
    mujoco.mj_kinematics(sim.model, sim.data)
    height = 0.3 + lidar.mount[2] * math.cos(0.2)
    assert lidar.scan()[[AHEAD, BEHIND]] == pytest.approx([height / math.sin(0.2), math.inf])


def test_the_robot_pushes_a_carton_away_and_a_reset_brings_both_back():
    sim, controller = simulator(YARD), Controller()
    carton = sim.data.body("scene/carton").xpos
    assert sim.mass == Simulator().mass
    while sim.elapsed < 3.5:
        sim.step(controller.step(sim.sense(), Command(vx=0.6)))
        assert not sim.has_fallen()
    assert math.dist(carton[:2], (1.2, 0)) > 0.5 and sim.truth().position[0] > 1.2
    sim.reset()
    assert [carton[0], sim.truth().position[0]] == pytest.approx([1.2, 0], abs=0.02)


def test_a_file_keeps_its_degrees_and_turns_with_the_start(tmp_path):
    wall = '<geom type="box" pos="2 0 1" size="3 0.1 1" euler="0 0 90"/>'
    ranges = Lidar(simulator(world(tmp_path, wall), start_yaw=1.0)).scan()
    assert ranges[AHEAD] == pytest.approx(1.9, abs=0.05)


@pytest.mark.parametrize(
    ("text", "ground"),
    [
        ('<geom type="plane" size="0 0 1" pos="0 0 -0.5"/>', -0.5),
        ('<body><geom type="box" size="1 1 0.15"/></body>', 0.15),
    ],
)
def test_the_robot_starts_on_the_files_ground(tmp_path, text, ground):
    sim = simulator(world(tmp_path, text))
    usual = Simulator().truth().position[2]
    assert sim.truth().position[2] == pytest.approx(usual + ground, abs=0.005)
    assert np.isposinf(Lidar(sim).scan()).all()


def test_touching_a_wall_is_no_fall():
    sim = simulator("rooms")
    sim.data.qpos[0] = 2.8
    mujoco.mj_forward(sim.model, sim.data)
    assert sim.trunk in sim.model.geom_bodyid[sim.data.contact.geom] and not sim.has_fallen()
    sim.data.qpos[:3] = 0, 0, 0.04
    mujoco.mj_forward(sim.model, sim.data)
    assert sim.has_fallen()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("<geom", "XML"),
        ('<geom type="boks"/>', "boks"),
        ('<geom type="mesh" mesh="absent"/>', "absent"),
        ('<geom name="pillar" type="box" size="0.1 0.1 2"/>', "pillar is in the way"),
        ('<geom type="plane" size="0 0 1" pos="0 0 -5"/>', "no ground"),
    ],
)
def test_a_bad_file_is_refused_in_one_line(tmp_path, text, words):
    with pytest.raises(InputError, match=rf"^sim\.scene: .*world\.xml.*{words}.*\Z"):
        simulator(world(tmp_path, text))


def test_a_wrong_name_is_refused():
    with pytest.raises(InputError, match=r"'room' is refused.*rooms.*MJCF"):
        simulator("room")
    with pytest.raises(InputError, match=r"absent\.xml is not a file"):
        simulator("absent.xml")
