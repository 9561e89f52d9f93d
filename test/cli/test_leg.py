import numpy as np
import pytest
from PIL import Image

from pendular_control.cli.main import main

RODS = "--lengths 1 1 1 --masses 2 2 2"


def leg(words, folder):
    return main(["leg", *words.split(), "--out", str(folder)])


def table(path):
    return np.genfromtxt(path, delimiter=",", names=True)


def test_torques_of_a_straight_leg_held_level(tmp_path, capsys):
    path = tmp_path / "held.csv"
    path.write_text("Time;Hip;Knee;Ankle\n0;90;0;0\n0,5;90;0;0\n1;90;0;0\n")
    words = f"torques --csv {path} --degrees {RODS}"
    assert leg(words, tmp_path) == 0
    assert table(tmp_path / "torques.csv")["hip_total_Nm"] == pytest.approx(6 * 9.81 * 1.5)
    before = (tmp_path / "torques.csv").read_bytes()
    assert leg("torques", tmp_path) == 2
    assert "--overwrite" in capsys.readouterr().err
    assert (tmp_path / "torques.csv").read_bytes() == before


def test_swing_is_animated(tmp_path):
    assert leg("swing --start 10 -5 0 --degrees --duration 0.2", tmp_path) == 0
    assert table(tmp_path / "swing.csv")["knee_rad"][0] == pytest.approx(np.radians(-5))
    with Image.open(tmp_path / "swing.gif") as animation:
        assert animation.n_frames == 5


def test_stance_carries_the_whole_person(tmp_path):
    assert leg("stance --height 1.6 --mass 50", tmp_path) == 0
    assert table(tmp_path / "stance.csv")["force_z_N"].mean() == pytest.approx(490, rel=0.15)
    assert {path.suffix for path in tmp_path.iterdir()} == {".csv", ".png", ".pdf"}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("torques --mass 0", "mass must be positive"),
        ("torques --lengths 1 1 1", "--masses"),
        (f"torques {RODS} --height 1.8", "your own links replace"),
        ("torques --csv nowhere.csv", "nowhere.csv"),
        ("stance --cutoff 6", "--csv"),
        ("swing --start 30 0 0", "--degrees"),
        ("swing --duration 1e9", "duration"),
        ("swing --lengths 1 1 1e-5 --masses 1 1 1 --duration 60", "fastest mode"),
    ],
)
def test_bad_input_writes_nothing(words, message, tmp_path, capsys):
    assert leg(words, tmp_path / "out") == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
