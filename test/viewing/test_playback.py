from dataclasses import replace

import imageio_ffmpeg
import mujoco
import numpy as np
import pytest

from pendular_control.cli.main import main
from pendular_control.core.constants import LEGS
from pendular_control.core.errors import InputWarning
from pendular_control.telemetry.monitor import Monitor
from pendular_control.viewing.playback import Playback, stage_of


def test_the_drawn_feet_stand_on_the_floor_under_their_forces(fall):
    playback = Playback(fall)
    stage, simulated = playback.stage(), playback.at(0.9)
    assert (stage.model.geom_type[stage.model.geom_bodyid == 0] == mujoco.mjtGeom.mjGEOM_BOX).any()
    real = replace(playback.at(0.9), truth=None)
    for drifted in (real.state.position, real.state.foot_position, real.state.ground_point):
        drifted[..., 2] += 3
    for moment in (simulated, real):
        stage.pose(moment.time, moment.qpos(stage.robot))
        feet = np.array([stage.data.body(f"{leg}_foot").xpos for leg in LEGS])
        (arrows,) = (each.points for each in moment.shapes(stage.robot) if each.name == "forces")
        assert feet[:, 2] == pytest.approx(stage.robot.foot_radius, abs=0.015)
        assert arrows[:, 0] == pytest.approx(feet, abs=0.02)


def test_the_plotted_rate_of_momentum_is_that_of_the_monitor(fall):
    playback, topic = Playback(fall), "monitor/hdot_per_kg"
    monitor, recorded = Monitor(playback.run.robot), playback.run.series[topic]
    moments = playback.reported(1.205, 1.45)
    plotted = [monitor.measure(m.state, m.plan, m.forces, [topic])[topic] for m in moments]
    assert len(moments) == 12
    assert np.array(plotted[1:]) == pytest.approx(recorded.between(1.225, 1.45).values, abs=1e-4)


def test_slow_motion_moves_between_messages(fall):
    playback = Playback(fall)
    ahead = [playback.at(time).truth[0] for time in np.arange(1.4, 1.44, 0.004)]
    assert (np.diff(ahead) > 0).all()


def test_a_recording_that_was_cut_off_is_filmed_up_to_the_cut(fall, tmp_path, capsys):
    cut, film = tmp_path / "cut.mcap", tmp_path / "cut.mp4"
    cut.write_bytes(fall.read_bytes()[: fall.stat().st_size // 2])
    end = Playback(cut).end
    assert 0.4 < end < 1.1
    words = f"--size 64x48 --view top --speed 0.5 --no-overlay --start {end - 0.05}".split()
    assert main(["video", str(cut), "--out", str(film), *words]) == 0
    assert "cut off" in capsys.readouterr().err
    about, *frames = imageio_ffmpeg.read_frames(str(film))
    assert (about["size"], len(frames)) == ((64, 48), 3)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--speed 0", "--speed 0 must be from"),
        ("--distance nan", "--distance nan must be from"),
        ("--start 50", "leave nothing of the recording"),
        ("--end nan", "leave nothing of the recording"),
        ("--size 63x48", "must be even"),
    ],
)
def test_a_bad_film_is_refused(fall, tmp_path, capsys, words, message):
    assert main(["video", str(fall), "--out", str(tmp_path / "a.mp4"), *words.split()]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line and not any(tmp_path.iterdir())


def test_a_scene_is_opened_only_if_the_user_names_it(odd, tmp_path):
    (scene := tmp_path / "yard.xml").write_text(
        '<mujoco><asset><hfield name="h" nrow="2" ncol="3" size="3 2 .5 1" '
        'elevation="0 0 0 0 1 0"/></asset>'
        '<worldbody><geom type="hfield" hfield="h"/></worldbody></mujoco>'
    )
    heard = {"sim.scene": str(scene), "sim.of_another_release": 1}
    with pytest.warns(InputWarning, match="unless --scene names it"):
        assert stage_of(odd, heard, "", "").model.nhfield == 0
    stage = stage_of(odd, heard, "", str(scene))
    (ground,) = (mesh for body, mesh in stage.solids() if stage.model.body_weldid[body] == 0)
    assert not stage.floors and ground.vertices.max(axis=0) == pytest.approx([3, 2, 0.5])
