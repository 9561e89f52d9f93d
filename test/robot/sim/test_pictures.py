import os
import shutil
import subprocess
import sys

import imageio_ffmpeg
import numpy as np
import pytest

from pendular_control import Command, Config, InputError
from pendular_control.robot.shapes import Shapes
from pendular_control.robot.sim import keys
from pendular_control.robot.sim.render import NoOpenGLError, Renderer
from pendular_control.robot.sim.simulator import Simulator
from pendular_control.robot.sim.stage import Stage
from pendular_control.robot.sim.video import VideoWriter


@pytest.fixture
def stage(go1):
    stage = Stage(go1, Config().sim, None)
    stage.pose(0.0, np.r_[0, 0, go1.height - 0.01, 1, 0, 0, 0, go1.home])  # on its soft feet
    try:
        Renderer(stage, 16, 16, 0, 0, 1).close()
    except NoOpenGLError as error:
        pytest.skip(str(error))
    return stage


def top_red_row(frame):
    red = (frame[..., 0] > 150) & (frame[..., 1] < 80)
    return np.flatnonzero(red.any(axis=1)).min(initial=len(frame))


def test_an_arrow_ends_where_it_is_told_to(stage):
    start, tip, red = (0.35, 0, 0), (0.35, 0, 0.4), (1, 0, 0, 1)
    with Renderer(stage, 240, 160, 90, -16, 1) as renderer:
        bare = renderer.frame()
        arrow = renderer.frame([Shapes("", "arrows", np.array([[start, tip]]), 0.03, red)])
        ball = renderer.frame([Shapes("", "spheres", np.array([tip]), 0.02, red)])
    assert top_red_row(bare) == 160
    assert top_red_row(ball) < 40  # and so the picture is the right way up
    assert top_red_row(arrow) == pytest.approx(top_red_row(ball), abs=6)


def test_the_picture_keeps_up_with_a_jump(stage):
    with Renderer(stage, 96, 64, 120, -16, 1) as renderer:
        stage.pose(0.002, np.array([0, 0, 0.9]))
        above = Shapes("", "spheres", np.array([[0, 0, 1.02]]), 0.04, (1, 0, 0, 1))
        assert 0 < top_red_row(renderer.frame([above])) < 32


@pytest.mark.parametrize("name", ["-fall.mp4", "fall.gif"])
def test_a_video_holds_its_frames_at_its_frame_rate(stage, tmp_path, name):
    video = VideoWriter(stage, tmp_path / name, (96, 64))
    for frame in range(5):
        video.add(frame / 25, np.array([0, 0, 0.3 - frame / 25]))
    video.close()
    about, *frames = imageio_ffmpeg.read_frames(str(tmp_path / name))
    assert (about["size"], about["fps"], len(frames)) == ((96, 64), 25, 5)
    assert frames[0] != frames[-1]


@pytest.mark.parametrize(("name", "size"), [("a.avi", (64, 64)), ("a.mp4", (63, 64))])
def test_a_bad_video_is_refused_before_anything_is_written(go1, tmp_path, name, size):
    with pytest.raises(InputError, match="video's"):
        VideoWriter(Stage(go1, Config().sim, None), tmp_path / name, size)
    assert not any(tmp_path.iterdir())


def test_a_stage_has_the_simulators_own_rubble():
    simulator = Simulator(Config().updated({"sim.scene": "rubble", "sim.seed": 5}))
    drawn, solid = Stage(simulator.description, simulator.settings, None).model, simulator.model
    count = solid.body_geomnum[0]
    assert count > 100 and (drawn.geom_pos[:count] == solid.geom_pos[:count]).all()


def test_a_key_asks_for_a_skill_once():
    pad = keys.Keys(Command(gait="stand"), Config().command)
    pad.press(keys.DELETE)
    assert (pad.take_skill(), pad.take_skill(), pad.command.gait) == ("flip", "", "stand")


def test_keys_drive_within_the_limits():
    pad = keys.Keys(Command(gait="stand"), Config().command)
    for key in (keys.UP, keys.UP, keys.LEFT, keys.PERIOD, ord("Q")):
        pad.press(key)
    assert (pad.command, pad.presses) == (Command(0.4, -0.1, 0.3, "trot"), 4)
    for key in (keys.ENTER, *[keys.DOWN] * 50):
        pad.press(key)
    assert (pad.command.gait, pad.command.vx) == ("pace", -Config().command.max_backward)
    pad.press(keys.SPACE)
    assert pad.command == Command(gait="stand")


VIEWER = """
from pendular_control import Config
from pendular_control.robot.sim.simulator import Simulator
from pendular_control.robot.sim.viewer import Viewer
simulator = Simulator(Config().updated({"robot.model": "go2"}))
viewer = Viewer(simulator)
simulator.push((0, 10, 0))
viewer.show()
print(viewer.is_open, simulator.push_force[1])
viewer.close()
"""


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs xvfb-run")
def test_the_viewer_opens_leaves_the_physics_alone_and_closes_cleanly():
    command = ["xvfb-run", "-a", sys.executable, "-c", VIEWER]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    if "needs a display with OpenGL" in done.stderr + done.stdout:
        pytest.skip("the virtual display has no OpenGL")
    assert (done.returncode, done.stdout.split()[-2:]) == (0, ["True", "100.0"])


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack a display")
def test_the_viewer_says_so_when_there_is_no_display():
    environment = {k: v for k, v in os.environ.items() if "DISPLAY" not in k and "XDG" not in k}
    command = [sys.executable, "-c", VIEWER]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    assert "InputError: the viewer needs a display" in done.stderr
