"""Walking by the depth camera in closed loop, judged from the simulator's truth."""

import numpy as np
import pytest

from pendular_control import Command, Mode, Scan, load_config, load_model
from pendular_control.robot.sim.camera import Camera
from pendular_control.robot.sim.simulator import Simulator
from pendular_control.robot.sim.terrain import START
from pendular_control.studies.trial import run_trial

FORWARD = Command(vx=0.5)


def walk(command, duration, settings, spoil=lambda scan: scan, until=np.inf):
    """The trunk's path, the notices and the last tick of a run that must not fall."""
    config = load_config(overrides=settings)
    simulator, path, notices, last = Simulator(config), [], [], []
    camera = Camera(simulator, config)

    def observe(tick):
        if (scan := camera.poll(simulator.time)) and (scan := spoil(scan)):
            tick.controller.observe(scan)
        path.append(tick.truth.position)
        notices.append(tick.controller.planner.parts.notice)
        last[:] = [tick]
        return tick.truth.position[0] > until

    result = run_trial(command, duration, config, simulator=simulator, observers=[observe])
    assert not result.fell, f"{result.fault} at {result.figures['time']:.2f} s"
    return np.array(path), notices, last[0]


def test_it_climbs_house_stairs_and_comes_down_again():
    path, _, _ = walk(FORWARD, 22, {"sim.stair_rise": 0.17}, until=6.2)
    assert path[:, 2].max() > 6 * 0.17 + 0.25 and path[-1, 0] > 6.2 and path[-1, 2] < 0.35


def test_another_robot_climbs_stairs_of_its_own_size():
    size = load_model("a1").scale.length
    settings = {"robot.model": "a1", "sim.stair_rise": 0.17 * size}
    path, _, _ = walk(FORWARD, 10, settings, until=2.7 * size)
    assert path[-1, 2] > (6 * 0.17 + 0.2) * size


@pytest.mark.parametrize("scene", ["gaps", "stones"])
def test_it_crosses_what_it_would_fall_into_blind(scene):
    blind = run_trial(
        FORWARD, 6, load_config(overrides={"sim.scene": scene, "terrain.use_map": False})
    )
    path, _, _ = walk(FORWARD, 7, {f"sim.{scene[:-1]}": 0.2}, until=2.4)
    assert blind.fell and path[-1, 0] > 2.4 and path[:, 2].min() > 0.2


def test_it_stands_at_a_cliff_and_still_turns():
    def script(time):
        return Command(vx=0.8, yaw_rate=1.0 * (time > 3.5))

    path, notices, tick = walk(script, 6, {"sim.gap": 0.6})
    assert "a drop" in notices[1700] and path[:, 0].max() < START - 0.15
    assert tick.truth.rotation[0, 0] < 0 and abs(path[-1, 1]) > 0.3


def test_it_stops_at_a_wall_says_why_and_backs_away():
    def script(time):
        return Command(vx=0.8 if time < 4 else -0.4)

    path, notices, _ = walk(script, 5.5, {"sim.stair_rise": 0.3})
    assert 0.1 < path[:, 0].max() < START - 0.3 and path[-1, 0] < path[:, 0].max() - 0.3
    assert "a wall" in notices[1990] and notices[-1] == ""


@pytest.mark.parametrize("reason", ["silent", "noise"])
def test_it_slows_down_while_the_camera_is_of_no_use(reason):
    rubbish = np.random.default_rng(0).uniform(-1, 1, (3000, 3))

    def spoil(scan):
        if not 1.5 < scan.time < 3.2:
            return scan
        return reason == "noise" and Scan(time=scan.time, points=rubbish, origin=scan.origin)

    path, notices, _ = walk(Command(vx=1.0), 6, {}, spoil)
    speed = (path[100:, 0] - path[:-100, 0]) / 0.2
    assert speed[1500] < 0.5 and reason in notices[1550]
    assert speed[-1] > 0.9 and notices[-1] == ""


def test_on_stairs_a_dead_camera_leaves_it_walking_blind():
    def spoil(scan):
        return scan.time < 3 and scan

    path, notices, tick = walk(FORWARD, 8, {"sim.stair_rise": 0.15}, spoil)
    assert tick.controller.mode == Mode.MOVING and path[-1, 2] > path[1500, 2] + 0.45
    assert "walking blind" in notices[-1] and "silent" in notices[-1]


def test_with_the_map_turned_off_it_walks_exactly_as_with_no_camera():
    off, _, _ = walk(FORWARD, 2, {"terrain.use_map": False})
    blind, _, _ = walk(FORWARD, 2, {}, spoil=lambda scan: None)
    assert np.array_equal(off, blind)
