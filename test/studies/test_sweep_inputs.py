"""A sweep never reports figures of a file that has since been edited."""

import importlib
import sys
from contextlib import closing
from pathlib import Path

import pytest

from pendular_control import Command, Config, InputError
from pendular_control.cli.main import main
from pendular_control.studies.sweep import inputs
from pendular_control.studies.sweep.grid import TrialSpec
from pendular_control.studies.sweep.journal import READ, Journal
from pendular_control.studies.sweep.runner import run_point

STILL = """
from pathlib import Path
import sweep_helper
from pendular_control import JointCommand

class Still:
    def __init__(self, config, model):
        Path("gains.txt").read_text()
        Path("log.txt").write_text("mine")
        Path("log.txt").read_text()
    def step(self, sensors, command):
        return JointCommand()
"""
FILES = {
    "dog.yaml": "urdf: dog.urdf\n",
    "a$_$.xml": '<mujoco><include file="parts/rock.xml"/></mujoco>',
    "parts/rock.xml": '<mujoco><compiler meshdir="parts"/><asset><mesh file="rock.obj"/></asset>'
    '<worldbody><geom type="mesh" mesh="rock" pos="3 0 0"/></worldbody></mujoco>',
    "parts/rock.obj": "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n",
    "still.py": STILL,
    "sweep_helper.py": "",
    "gains.txt": "1",
}


@pytest.fixture
def folder(tmp_path, monkeypatch, go1):
    (tmp_path / "parts").mkdir()
    for name, text in {**FILES, "dog.urdf": go1.urdf}.items():
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield tmp_path
    for name in ("still", "sweep_helper"):
        sys.modules.pop(name, None)


@pytest.mark.parametrize("plugin", ["still.py:Still", "still:Still"])
def test_a_trial_knows_every_file_that_it_read(folder, plugin):
    importlib.import_module("sweep_helper")  # as an earlier trial of the same worker would have
    names = {"robot.model": "dog.yaml", "sim.scene": "a$_$.xml", "robot.controller": plugin}
    read = run_point(TrialSpec(Command(), 0.01, Config().updated(names)))[READ]
    paths = {Path(path).absolute() for path in read}
    assert {p for p in paths if folder in p.parents} == {folder / n for n in (*FILES, "dog.urdf")}


def test_a_sweep_resumes_only_while_its_files_are_as_they_were(folder, capsys):
    words = ["sweep", "--grid", "scene=a$_$.xml", "--model", "dog.yaml", "--duration", "0.01"]
    words += ["--out", "out"]
    assert main(words) == 0
    journal, urdf = Path("out/journal.jsonl").read_text(), Path("dog.urdf").read_text()
    Path("dog.urdf").write_text(urdf.replace('mass value="', 'mass value="1', 1))
    assert main(words) == 2 and "dog.urdf, which has changed" in capsys.readouterr().err
    Path("dog.urdf").write_text(urdf)
    assert main(words) == 0 and Path("out/journal.jsonl").read_text() == journal


def test_an_edit_during_a_sweep_stops_it(folder):
    with closing(Journal(folder / "out", {}, False)) as journal:
        journal.add({"trial": 0, READ: {"gains.txt": inputs.digest("gains.txt")}})
        Path("gains.txt").write_text("22")
        with pytest.raises(InputError, match=r"gains\.txt changed during the sweep"):
            journal.add({"trial": 1, READ: {"gains.txt": inputs.digest("gains.txt")}})
        assert list(journal.rows) == [0]


def test_the_packages_own_code_counts_too(folder, monkeypatch):
    monkeypatch.setattr(inputs, "_PACKAGE", folder)
    before = inputs.package_digest()
    Path("still.py").write_text("")
    assert inputs.package_digest() != before
