import csv
import json
import os
import resource
import signal
import subprocess
import sys
import time
from contextlib import closing

import matplotlib
import pytest

from pendular_control import Command, Config, InputError
from pendular_control.cli.main import main
from pendular_control.studies.csv_file import write_csv
from pendular_control.studies.sweep import plot
from pendular_control.studies.sweep import runner as sweep
from pendular_control.studies.sweep.grid import TrialSpec, parse_grid, points
from pendular_control.studies.sweep.journal import NAME, Journal
from pendular_control.studies.sweep.statistics import Arms
from pendular_control.studies.workers import run_locally

GRID = ["--grid", "planner.alpha=10,1e3", "--grid", "sim.push_impulse=0,200", "--vx", "0.5"]
SWEEP = ["sweep", *GRID, "--duration", "1.6", "--set", "sim.push_period=0.5"]


def table(folder):
    with (folder / "results.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    folder = tmp_path_factory.mktemp("local")
    assert main([*SWEEP, "--out", str(folder), "--workers", "2"]) == 0
    return folder


def test_each_point_is_a_row_and_a_fall_is_one_too(local):
    rows = table(local)
    assert [(row["planner.alpha"], row["sim.push_impulse"], row["outcome"]) for row in rows] == [
        ("10.0", "0.0", "held"),
        ("10.0", "200.0", "fell"),
        ("1000.0", "0.0", "held"),
        ("1000.0", "200.0", "fell"),
    ]
    assert rows[0]["hdot_per_kg"] != rows[2]["hdot_per_kg"]
    assert (local / "results.png").read_bytes().startswith(b"\x89PNG")


def test_a_dask_cluster_gives_the_same_rows(local, tmp_path):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
        local_directory=str(tmp_path / "dask"),
    ) as cluster:
        assert cluster.scheduler_address.startswith("tcp://127.0.0.1:")
        out = ["--out", str(tmp_path / "out"), "--scheduler", cluster.scheduler_address]
        assert main([*SWEEP, *out]) == 0
    assert table(tmp_path / "out") == table(local)


@pytest.mark.parametrize("rows", [2, 4], ids=["in the journal", "in the plot"])
def test_a_full_disk_is_one_line_and_loses_no_row(local, tmp_path, rows):
    lines = (local / NAME).read_bytes().splitlines(keepends=True)
    room = len(b"".join(lines[: 1 + rows])) + 100
    words = [*SWEEP, "--out", str(tmp_path), "--workers", "1"]
    (tmp_path / NAME).write_bytes(b"".join(lines[:rows]))
    result = subprocess.run(
        [sys.executable, "-m", "pendular_control.cli", *words],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
    )
    (line,) = result.stderr.splitlines()
    assert result.returncode == 2 and "too large" in line and len(table(tmp_path)) >= rows
    assert main(words) == 0 and table(tmp_path) == table(local)


def test_an_interrupted_sweep_resumes_where_it_stopped(local, tmp_path):
    words, journal = [*SWEEP, "--out", str(tmp_path), "--workers", "1"], tmp_path / NAME
    # A shell that runs the tests in the background would pass on an ignored SIGINT.
    process = subprocess.Popen(
        [sys.executable, "-m", "pendular_control.cli", *words],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while process.poll() is None and not (journal.exists() and journal.read_text().count("\n") > 1):
        time.sleep(0.01)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 130
    assert 0 < len(table(tmp_path)) < 4
    before = journal.read_text()
    journal.write_text(before + '{"trial": 3, "outc')  # as a kill in mid-line leaves it
    assert main(words) == 0
    assert table(tmp_path) == table(local)
    after = journal.read_text()
    assert after.startswith(before) and after.count("\n") == 5


def test_other_results_are_never_overwritten_silently(local, tmp_path, capsys):
    before = table(local)
    assert main([*SWEEP, "--out", str(local), "--set", "planner.gamma=2"]) == 2
    assert "planner.gamma is 1.0, not 2.0" in capsys.readouterr().err
    assert table(local) == before
    (tmp_path / "results.csv").write_text("mine")
    assert main([*SWEEP, "--out", str(tmp_path)]) == 2
    assert (tmp_path / "results.csv").read_text() == "mine"


def test_two_sweeps_cannot_share_a_folder(tmp_path):
    with closing(Journal(tmp_path, {}, False)), pytest.raises(InputError, match="another sweep"):
        Journal(tmp_path, {}, True)


def test_a_job_that_raises_or_kills_its_process_fails_alone():
    jobs = ["1 + 1", "1 / 0", "__import__('os')._exit(1)", "__import__('os').getpid()"]
    outcomes = dict(run_locally(eval, jobs, 1))
    assert outcomes[0] == 2 and isinstance(outcomes[1], ZeroDivisionError)
    assert "died" in str(outcomes[2])
    assert outcomes[3] != os.getpid()


def test_a_crashed_trial_is_a_row_and_is_tried_again(tmp_path):
    grid, base = parse_grid(["gait=stand,trot"]), TrialSpec(Command(), -1.0, Config())
    for attempts in (1, 2):
        sweep.run_sweep(base, grid, tmp_path)
        lines = (tmp_path / NAME).read_text().splitlines()[1:]
        assert [json.loads(line)["trial"] for line in lines] == [0, 1] * attempts
    assert [row["outcome"] for row in table(tmp_path)] == ["error", "error"]
    assert "duration" in table(tmp_path)[0]["reason"]


def test_a_grid_takes_lists_ranges_and_short_names():
    grid = parse_grid(
        ["planner.alpha=1:1e4:3:log", "vx = 0.1:0.3:3", "scene=flat, stairs", "seed=7"]
    )
    assert grid == {
        "planner.alpha": [1, 100, 10000],
        "vx": [0.1, 0.2, 0.3],
        "sim.scene": ["flat", "stairs"],
        "sim.seed": [7],
    }
    spec = TrialSpec(Command(vy=0.2), 5.0, Config()).at(points(grid)[-1])
    assert spec.command == Command(0.3, 0.2)
    assert (spec.config.planner.alpha, spec.config.sim.scene) == (1e4, "stairs")


@pytest.mark.parametrize(
    ("axes", "message"),
    [
        (["planner.alpah=1,2"], "nearest is planner.alpha"),
        (["planner.alpha=1,-2"], "'-2' is refused"),
        (["vx=nan"], "refused"),
        (["vx"], "write KEY=A,B,C"),
        (["vx=1,1.0"], "twice"),
        (["seed=1", "sim.seed=2"], "twice"),
        (["vx=0:1"], "FROM:TO:COUNT"),
        (["vx=0:1:3:log"], "positive"),
        (["vx=0:1:999999999999"], "limit is 100000"),
        (["vx=0:1:1000", "vy=0:1:1000"], "limit is 100000"),
    ],
)
def test_a_bad_grid_is_refused(axes, message):
    with pytest.raises(InputError, match=message):
        parse_grid(axes)


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    write_csv(tmp_path / "results.csv", ["a", "b", "c"], [["=1+1", -2.5, 'x,"y"\nz']])
    assert table(tmp_path) == [{"a": "'=1+1", "b": "-2.5", "c": 'x,"y"\nz'}]


def test_dollar_signs_are_plotted_as_text(tmp_path, monkeypatch):
    figures, names = [], ["a$_$.xml", "$x$.xml"]
    monkeypatch.setattr(plot, "save_figure", lambda figure, *_: figures.append(figure))
    grid = {"sim.scene": names, "robot.model": names}
    plot.plot_sweep(Arms(grid, [{"outcome": "held", "speed": 1.0}] * 4), ["speed"], tmp_path)
    with plot.plot_style(), matplotlib.rc_context({"svg.fonttype": "none"}):
        figures[0].savefig(tmp_path / "plot.svg")
    assert all((tmp_path / "plot.svg").read_text().count(f"{name}</text>") > 1 for name in names)
