import numpy as np
import pytest
from PIL import Image

from pendular_control.cli.main import main
from pendular_control.planar_leg import human_leg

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


def test_a_clinical_stride_by_percent(tmp_path, capsys):
    phase = np.linspace(0, 2 * np.pi, 51)
    left = np.column_stack([20 * np.cos(phase), 30 + 0 * phase, 0 * phase])
    rows = np.column_stack([np.linspace(0, 100, 51), left, 0 * left])
    path = tmp_path / "stride.csv"
    np.savetxt(path, rows, delimiter=",", header="%,l hip,Knie,l ankle,r hip,r knee,r ankle")
    options = "--side left --stride-time 2 --convention clinical --column knee=Knie --cutoff 6"
    assert leg(f"torques --csv {path} {options}", tmp_path) == 0
    result = table(tmp_path / "torques.csv")
    q, ddq = np.radians([20, -30, 90]), (-np.radians(20) * np.pi**2, 0, 0)
    first = [result[f"{joint}_total_Nm"][0] for joint in ("hip", "knee", "ankle")]
    assert first == pytest.approx(human_leg().inverse_dynamics(q, (0, 0, 0), ddq), abs=0.01)
    assert not result["uncertain"].any()
    assert "taken to be in degrees" in capsys.readouterr().err


def test_a_leg_that_is_lifted_while_it_stands_on_its_toe(tmp_path):
    time = np.linspace(0, 1, 11)
    rows = [f"{t},0,0,1.570796327,0,{2.1 + t**2},0,300,1,{0.1 + t**2}" for t in time]
    path = tmp_path / "lift.csv"
    path.write_text(
        "\n".join(["time,hip,knee,ankle,hip_x,hip_z,force_x,force_z,cop_x,cop_z", *rows])
    )
    assert leg(f"torques --csv {path} --lengths 1 1 2 --masses 2 2 2", tmp_path) == 0
    result = table(tmp_path / "torques.csv")
    assert result["ankle_hip_motion_Nm"] == pytest.approx(2 * 2 * 1)
    assert result["ankle_ground_force_Nm"] == pytest.approx(-300)
    assert result["ankle_total_Nm"] == pytest.approx(2 * (9.81 + 2) - 300)
    assert list(result["uncertain"]) == [1] * 3 + [0] * 5 + [1] * 3


def test_a_partner_holds_the_leg_that_would_fall(tmp_path):
    start, path = np.radians([30, -20, 10]), tmp_path / "hold.csv"
    hold = ",".join(map(str, human_leg().gravity_torque(start)))
    path.write_text(f"time,hip,knee,ankle\n0,{hold}\n0.2,{hold}\n")
    assert leg(f"swing --start 30 -20 10 --degrees --torques {path}", tmp_path) == 0
    result = table(tmp_path / "swing.csv")
    assert result["time_s"][-1] == 0.2
    assert result["hip_driven_rad"] == pytest.approx(start[0])
    assert result["hip_rad"][-1] < start[0] - 0.1


def test_swing_is_animated(tmp_path):
    assert leg("swing --start 10 -5 0 --degrees --duration 0.2", tmp_path) == 0
    assert table(tmp_path / "swing.csv")["knee_rad"][0] == pytest.approx(np.radians(-5))
    with Image.open(tmp_path / "swing.gif") as animation:
        assert animation.n_frames == 5


def test_stance_carries_the_whole_person(tmp_path):
    assert leg("stance --height 1.6 --mass 50", tmp_path) == 0
    result = table(tmp_path / "stance.csv")
    assert result["force_z_N"].mean() == pytest.approx(490, rel=0.15)
    foot = human_leg(1.6, 50).gravity_torque((0, 0, np.pi / 2))[2]
    floor = result["force_z_N"] * result["centre_of_pressure_m"]
    assert result["ankle_torque_Nm"] == pytest.approx(foot - floor)
    assert {path.suffix for path in tmp_path.iterdir()} == {".csv", ".png", ".pdf"}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("torques --mass 0", "mass must be positive"),
        ("torques --lengths 1 1 1", "--masses"),
        (f"torques {RODS} --height 1.8", "your own links replace"),
        ("torques --csv nowhere.csv", "nowhere.csv"),
        ("stance --cutoff 6", "--csv"),
        ("torques --stride-time 1.1", "--stride-time describes the file that --csv"),
        ("torques --csv a.csv --column hip", "ROLE=HEADING"),
        ("stance --csv a.csv --column cop_x=a", "must be one of time"),
        ("swing --side left", "--torques"),
        ("swing --start 30 0 0", "--degrees"),
        ("swing --duration 1e9", "duration"),
        ("swing --lengths 1 1 1e-5 --masses 1 1 1 --duration 60", "fastest mode"),
    ],
)
def test_bad_input_writes_nothing(words, message, tmp_path, capsys):
    assert leg(words, tmp_path / "out") == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
