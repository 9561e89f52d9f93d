"""A run with the camera, from the command line to its report."""

import numpy as np

from pendular_control.cli.main import main
from pendular_control.recording.run import read_run
from pendular_control.studies.report.page import export_pdf, report_page


def test_a_scene_turns_the_camera_on_and_the_report_shows_its_map(tmp_path):
    path = tmp_path / "gaps.mcap"
    assert main(["sim", "--scene=gaps", "--vx=0.5", "--duration=4", f"--record={path}"]) == 0
    run = read_run(path)
    for x in (run.ground.safe[:, 0], run.ground.footholds[:, 0]):
        assert x.min() < 0.7 and x.max() > 0.9 and not np.any(abs(x - 0.8) < 0.09)
    assert "planned footholds" in report_page(run)
    export_pdf(run, None, tmp_path)
    assert (tmp_path / "ground.pdf").read_bytes().startswith(b"%PDF")
