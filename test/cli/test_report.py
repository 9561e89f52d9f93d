from pendular_control.cli.main import main
from pendular_control.recording.run import read_run
from pendular_control.studies.report import plots


def test_shoves_are_marked_and_the_plots_come_as_pdf(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shoves = ["--set=sim.push_impulse=8", "--set=sim.push_period=1.2", "--hdot", "0", "0", "1"]
    assert main(["sim", "--duration=3", "--record=run.mcap", *shoves]) == 0
    assert main(["report", "run.mcap", "--pdf", "plots"]) == 0
    files = list((tmp_path / "plots").iterdir())
    assert len(files) == 5 and all(path.read_bytes().startswith(b"%PDF") for path in files)
    run = read_run("run.mcap")
    assert [event.text for event in run.events if event.source == "shove"] == ["80 N"] * 2
    marks = plots.line_figure(run, plots.HDOT, (1, 2)).axes[0].collections[-1].get_segments()
    assert [round(mark[0, 0], 1) for mark in marks] == [1.2, 2.4]
