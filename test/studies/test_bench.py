import json
import shlex
from types import SimpleNamespace

import pytest

from pendular_control import Config
from pendular_control.cli.main import main
from pendular_control.studies.bench import trials
from pendular_control.studies.bench.sections import SECTIONS


def test_it_prints_a_table_and_writes_the_same_figures_as_json(tmp_path, capsys):
    out = tmp_path / "bench.json"
    words = ["bench", "--quick", "--only", "timing", "--out", str(out), "--set", "planner.rate=50"]
    assert main(words) == 0
    printed, written = capsys.readouterr().out, json.loads(out.read_text(encoding="utf-8"))
    table = {label: row["as set"] for label, row in written["sections"]["timing"]["table"].items()}
    ratio = table["tick mean (µs)"] / table["physics step (µs)"]
    assert table["tick mean (steps)"] == pytest.approx(ratio)
    assert table["stayed up"] and written["settings"]["planner.rate"] == 50
    assert all(f"| {label} " in printed for label in table)
    assert main(words) == 2  # the file exists now
    assert main(["bench", "--only", "sped", "--out", str(tmp_path / "new.json")]) == 2


@pytest.mark.parametrize("quick", [False, True])
@pytest.mark.parametrize("name", SECTIONS)
def test_every_section_asks_for_valid_settings_and_survives_crashed_jobs(name, quick):
    section = SECTIONS[name](quick)
    for job in section.jobs:
        config = Config().updated(dict(job.changes))
        if job.function in (trials.terrain_limit, trials.handicap_limit):
            key, levels = job.arguments
            assert [config.updated({key: level}).as_dict()[key] for level in levels] == list(levels)
    results = {job: {"error": "crash"} for job in section.jobs}
    assert "error" in section.as_markdown(results)
    assert "crash" in json.dumps(section.as_json(results), allow_nan=False)


def test_the_push_limit_is_that_of_the_weakest_side(monkeypatch):
    def weak_to_the_rear(command, duration, config, pushes):
        return SimpleNamespace(fell=abs(pushes[0].y) > 42 or not -27 < pushes[0].x < 60)

    monkeypatch.setattr(trials, "run_trial", weak_to_the_rear)
    assert trials.push_limit(Config(), range(5, 80, 5), [0.5])["limit"] == 25
    assert trials.push_limit(Config(), [5, 10], [0.5]) == {"limit": 10, "capped": True}
    assert trials.push_limit(Config(), [50], [0.5])["limit"] is None


def test_top_speed_stops_at_what_the_robot_does_not_what_it_is_told():
    config = Config().updated({"command.max_forward": 0.6, "command.acceleration": 4})
    found = trials.top_speed(config, [0.5, 1.0])
    assert (found["limit"], found["capped"]) == (0.5, False)
    assert found["speed"] == pytest.approx(0.5, abs=0.05)


def test_a_fault_mix_gives_arguments_that_pendular_sim_takes(capsys):
    mix = trials.fault_mix(Config(), 0)
    assert mix["held"]
    assert main(["sim", *shlex.split(mix["arguments"]), "--duration", "0.1", "--json"]) == 0
    assert not json.loads(capsys.readouterr().out)["fell"]


def test_endurance_changes_the_command_and_weighs_the_process(monkeypatch):
    monkeypatch.setattr(trials, "WARM_UP", 1.0)
    figures = trials.endurance(Config(), 0.11)
    assert figures["held"] and figures["commands"] >= 2
    assert not figures["warm_mb"] < 50  # NaN where there is no /proc
