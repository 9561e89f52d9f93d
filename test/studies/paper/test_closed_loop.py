import json
import os
import subprocess
import sys

import numpy as np
import pytest

from pendular_control import Config
from pendular_control.studies.paper import closed_loop, picture
from pendular_control.studies.paper.findings import AGREES, DIFFERS, OURS, UNKNOWN, Claim


@pytest.mark.parametrize("alpha", [1, 1e4])
def test_horizon_trots_with_a_small_moment(alpha):
    row = closed_loop.trot(Config().updated({"planner.alpha": alpha}))
    assert not row["fell"]
    assert row["speed_m_s"] == pytest.approx(0.5, abs=0.05)
    assert row["true_hdot_per_kg"] < 0.3


def test_a_fall_is_a_result(monkeypatch):
    monkeypatch.setattr(closed_loop, "ALPHAS", (100.0,))
    monkeypatch.setattr(closed_loop, "WIDE_ALPHAS", (100.0,))
    shoved = Config().updated({"sim.push_impulse": 200, "sim.push_period": 1.2})
    ended = []
    found = closed_loop.run(shoved, 1, lambda: ended.append(True))
    assert [row["fell"] for row in found.data["test_d"]] == ended == [True] * 10
    assert "fell at" in list(found.table[0].values())[1]
    assert [(claim.measured, claim.verdict) for claim in found.claims] == [(100, DIFFERS)] * 5


def test_springs_in_the_joints_hold_up_algorithm_1_which_falls_alone():
    alone, held = (
        closed_loop.trot(closed_loop.PAPERS[name].at(Config(), 10))
        for name in ("instant, λ = 0", "λ = 0, joint PD")
    )
    assert alone["fell"] and not held["fell"]


def test_figure_7_shows_both_stances_and_their_forces():
    found = picture.run(Config())
    if found.skipped:
        pytest.skip(found.skipped)
    loads = np.reshape([row["force_z_N"] for row in found.data["figure_7"]], (2, 4))
    assert list((loads > 0).sum(axis=1)) == [4, 2]
    for axes in found.plates[0].figure.axes:
        red, _, blue = np.moveaxis(axes.images[0].get_array().astype(int), -1, 0)
        assert np.sum(red - blue > 120) > 500  # the arrows


@pytest.mark.skipif(sys.platform != "linux", reason="hides OpenGL by removing the display")
def test_without_opengl_the_rest_carries_on(tmp_path):
    environment = {k: v for k, v in os.environ.items() if not k.endswith("DISPLAY")}
    command = [sys.executable, "-m", "pendular_control.cli", "reproduce", "--out", str(tmp_path)]
    done = subprocess.run(
        [*command, "--only", "fig7", "T7"],
        env={**environment, "MUJOCO_GL": "glfw"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert "libosmesa6" in done.stderr
    parts = json.loads((tmp_path / "results.json").read_text(encoding="utf-8"))["parts"]
    assert parts["fig7"]["skipped"]
    assert (tmp_path / parts["T7"]["figures"][0]).exists()


@pytest.mark.parametrize(
    ("paper", "closed_form", "measured", "known", "verdict"),
    [
        (1, 1.05, 1.02, True, AGREES),
        (2, 1.05, 1.02, True, DIFFERS),
        (2, 1.05, 1.02, False, UNKNOWN),
        (1, 1.0, 1.5, False, DIFFERS),
        (None, 1.0, np.nan, True, DIFFERS),
        (None, 1.0, 1.0, True, OURS),
        (None, 1.0, 1.0, False, OURS),
    ],
)
def test_verdicts(paper, closed_form, measured, known, verdict):
    values = {"paper": paper, "closed_form": closed_form, "measured": measured}
    assert Claim(key="", text="", tolerance=0.1, inputs_known=known, **values).verdict == verdict
