import argparse
import json
import shlex
from types import SimpleNamespace

import numpy as np
import pytest

from pendular_control import Command, Config, load_config
from pendular_control.cli.main import main
from pendular_control.cli.trial_options import add_trial_options, trial_from
from pendular_control.core.config import find_setting
from pendular_control.studies.bench import limits, soak, trials
from pendular_control.studies.bench.search import Ladder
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
    assert main(["bench", "--rows", "stares", "--out", str(tmp_path / "new.json")]) == 2


@pytest.mark.parametrize("quick", [False, True])
@pytest.mark.parametrize("name", SECTIONS)
def test_every_section_asks_for_valid_settings_and_survives_crashed_jobs(name, quick):
    section = SECTIONS[name](quick)
    for job in section.jobs:
        config = Config().updated(dict(job.changes))
        if job.function in (limits.terrain_limit, limits.sighted_limit, limits.handicap_limit):
            key, ladder, _ = job.arguments
            levels = ladder.levels(find_setting(key).low, find_setting(key).high)
            assert levels[ladder.start] == ladder.guess
            assert [config.updated({key: level}).as_dict()[key] for level in levels] == levels
    results = {job: {"error": "crash"} for job in section.jobs}
    assert "error" in section.as_markdown(results)
    assert "crash" in json.dumps(section.as_json(results), allow_nan=False)


def test_rows_can_be_chosen_and_a_failed_case_is_named():
    section = SECTIONS["faults"](True).with_rows(["worn"])
    assert list(section.rows) == ["6 mixes, worn"] and len(section.jobs) == 6
    results = {
        job: {"held": i != 2, "arguments": f"--vx={i}"} for i, job in enumerate(section.jobs)
    }
    assert section.as_markdown(results).endswith("```sh\npendular sim --vx=2\n```\n")


def test_the_push_limit_is_that_of_the_weakest_side_all_round_the_stride(monkeypatch):
    times = {}

    def weak_to_the_rear(command, duration, config, pushes):
        times[config.sim.seed] = pushes[0].time
        return SimpleNamespace(fell=abs(pushes[0].y) > 42 or not -27 < pushes[0].x < 60)

    monkeypatch.setattr(limits, "run_trial", weak_to_the_rear)
    found = limits.push_limit(Config(), Ladder(5, 5, 60), 10)
    assert (found["limit"], found["trials"][-1]["towards"]) == (25, "rear")
    assert len(times) == 9 and np.diff(sorted(times.values())).max() < 0.15 * trials.STRIDE


def test_top_speed_passes_the_default_cap_but_not_the_users(monkeypatch):
    def clamped(config, command, seed):
        return {"speed": min(command.vx, config.command.max_forward)}

    monkeypatch.setattr(limits, "steady", clamped)
    ladder, most = Ladder(0.5, 0.5, 1), find_setting("command.max_forward").high
    found = limits.top_speed(Config(), ladder, 10)
    assert (found["speed"], found["capped"]) == (most, True)
    found = limits.top_speed(Config().updated({"command.max_forward": 0.6}), ladder, 10)
    assert (found["limit"], found["capped"]) == (0.5, False)


def test_a_walk_ends_when_it_has_crossed_stalled_or_fallen():
    def outcome(**settings):
        return limits.cross(Config().updated(settings), 0.15, 0, patience=1.0)["outcome"]

    assert outcome(**{"sim.start_yaw": 2.5}) == "crossed"
    assert outcome(**{"command.max_forward": 0}) == "stalled"
    assert outcome(**{"sim.push_impulse": 200, "sim.push_period": 0.2}) == "fell"


def test_a_fault_mix_gives_arguments_that_repeat_it(monkeypatch):
    asked, real = [], soak.run_trial
    monkeypatch.setattr(soak, "MIX_TIME", 0.2)
    monkeypatch.setattr(soak, "run_trial", lambda *trial: asked.extend(trial) or real(*trial))
    mix = soak.fault_mix(load_config("worn", {"planner.alpha": 30}), 0)
    add_trial_options(parser := argparse.ArgumentParser())
    trial = trial_from(parser.parse_args(shlex.split(mix["arguments"])))
    assert [trial.command, trial.duration, trial.config] == asked
    assert mix["held"] and mix["arguments"].startswith("--config worn ")


def test_endurance_changes_the_command_and_weighs_the_process(monkeypatch):
    monkeypatch.setattr(soak, "WARM_UP", 1.0)
    figures = soak.endurance(Config(), 0.11)
    assert figures["held"] and figures["commands"] >= 2
    assert figures["last_command"] != str(Command())
    assert "--set=sim.random_commands=True" in figures["arguments"]
    assert not figures["warm_mb"] < 50  # NaN where there is no /proc
