import csv
import json

import numpy as np
import pytest
from scipy import stats

from pendular_control import Command, Config
from pendular_control.cli.main import main
from pendular_control.studies.bench.comparison import beside
from pendular_control.studies.bench.sections import SECTIONS
from pendular_control.studies.sweep import plot
from pendular_control.studies.sweep.grid import TrialSpec, parse_grid, points
from pendular_control.studies.sweep.statistics import Arms

GRID = parse_grid(["vx=1,2", "seed=0:7:8", "policy=default,a.yaml", "scene=flat,stairs"])
SPEEDS = np.random.default_rng(0).normal(1, 0.2, (2, 8, 2, 2))
HELD = np.ones(SPEEDS.shape, bool)
HELD[1, :3, 1, 0] = HELD[1, 7, 0, 0] = HELD[1, 1:, 0, 1] = HELD[1, :, 1, 1] = False
ROWS = [
    {"outcome": "held" if held else "fell", "speed": speed}
    for held, speed in zip(HELD.flat, SPEEDS.flat, strict=True)
]


def table(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def interval(row, name):
    return [float(row[f"{name}_{end}"]) for end in ("low", "high")]


def test_the_summary_agrees_with_scipy(tmp_path):
    Arms(GRID, ROWS).write(tmp_path)
    *_, ours, lone, theirs, none = rows = table(tmp_path / "summary.csv")
    assert len(rows) == 8 and (ours["robot.policy"], theirs["robot.policy"]) == (
        "default",
        "a.yaml",
    )
    assert [theirs[key] for key in ("trials", "held", "fell", "error")] == ["8", "5", "3", "0"]
    speeds = SPEEDS[1, 3:, 1, 0]
    assert float(theirs["speed_mean"]) == pytest.approx(speeds.mean())
    expected = stats.ttest_1samp(speeds, 0).confidence_interval()
    assert interval(theirs, "speed") == pytest.approx(expected)
    for row in rows:
        test = stats.binomtest(int(row["held"]), 8)
        assert float(row["held_share"]) == test.statistic
        assert interval(row, "held_share") == pytest.approx(test.proportion_ci())
    assert lone["speed_mean"] and lone["speed_low"] == none["speed_mean"] == ""


def test_paired_differences_agree_with_scipy(tmp_path):
    Arms(GRID, ROWS).write(tmp_path)
    rows = table(tmp_path / "differences.csv")
    row = [row for row in rows if row["differs_in"] == "robot.policy"][2]
    assert len(rows) == 12 and [*row.values()][:3] == ["2.0", "a.yaml", "flat"]
    assert [*row.values()][4:9] == ["default", "8", "4", "1", "3"]
    expected = stats.ttest_rel(SPEEDS[1, 3:7, 1, 0], SPEEDS[1, 3:7, 0, 0]).confidence_interval()
    assert interval(row, "speed") == pytest.approx(expected)
    assert float(row["held_p"]) == pytest.approx(stats.binomtest(1, 4).pvalue)


def test_the_plot_labels_every_arm_and_draws_its_interval(tmp_path, monkeypatch):
    figures = []
    monkeypatch.setattr(plot, "save_figure", lambda figure, *_: figures.append(figure))
    plot.plot_sweep(Arms(GRID, ROWS), ["speed"], tmp_path)
    labels = [text.get_text() for text in figures[0].legends[0].get_texts()]
    assert len(set(labels)) == 4 and labels[1] == "robot.policy = default, sim.scene = stairs"
    bar = figures[0].axes[0].containers[1].lines[2][0].get_segments()[0][:, 1]
    assert bar == pytest.approx(stats.ttest_1samp(SPEEDS[0, :, 0, 1], 0).confidence_interval())
    assert "45 of 64 trials held" in figures[0].get_suptitle()


def test_a_grid_ranges_over_settings_files():
    grid = parse_grid(["config=default,worn", "sim.jitter=0.01"])
    new, worn = (TrialSpec(Command(), 1.0, Config()).at(x).config.sim for x in points(grid))
    assert (new.delay, worn.delay, worn.jitter) == (0.004, 0.008, 0.01)


def test_a_sweep_notices_an_edited_model_or_settings_file(small_policy, tmp_path, capsys):
    settings, out = tmp_path / "mine.yaml", tmp_path / "out"
    text = "/**: {ros__parameters: {sim.noise: 2}}"
    settings.write_text(text)
    grid = [f"--grid=policy=default,{small_policy.write(tmp_path)}", f"--grid=config={settings}"]
    words = ["sweep", *grid, "--vx=0.5", "--duration=1.8", "--workers=1", f"--out={out}"]
    assert main(words) == 0
    ours, theirs = table(out / "summary.csv")
    assert float(ours["speed_mean"]) > 0.3 > float(theirs["speed_mean"])
    assert ours["commanded_hdot_per_kg_mean"] and not theirs["commanded_hdot_per_kg_mean"]
    settings.write_text(text.replace("2", "3"))
    assert main(words) == 2 and "mine.yaml is {'sim.noise': 2.0}" in capsys.readouterr().err
    settings.write_text(text)
    small_policy.write(tmp_path, gain=0.4)
    assert main(words) == 2 and "small.onnx, which has changed" in capsys.readouterr().err


def test_the_benchmark_puts_a_policy_beside_our_controller(small_policy, tmp_path):
    words = ["--only=energy", "--quick", "--workers=1", f"--out={tmp_path}/bench.json"]
    assert main(["bench", "--policy", small_policy.write(tmp_path), *words]) == 0
    energy = json.loads((tmp_path / "bench.json").read_text())["sections"]["energy"]
    assert list(energy["table"]) == ["trot, 1 m/s", "trot, 1 m/s, small"]
    ours, theirs = energy["table"].values()
    assert theirs["‖Ḣ‖/m (m²/s²)"] < 0.1 * ours["‖Ḣ‖/m (m²/s²)"]  # it only stands
    push, terrain = (beside(SECTIONS[x](False), "a/dog.yaml").rows for x in ("push", "terrain"))
    assert list(push) == ["as set", "dog", "instant"]
    assert "dog" in terrain["rubble (m)"] and "dog" not in terrain["rubble, seen (m)"]
