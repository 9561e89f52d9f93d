"""A report of the live graph knows of the simulator's shoves."""

import subprocess
import sys

import numpy as np
import pytest

pytest.importorskip("rclpy")

from diagnostic_msgs.msg import DiagnosticArray

from pendular_control.recording.run import read_run
from pendular_control.studies.report import plots


def test_they_are_marked_at_their_own_times(outside_client, tmp_path):
    path, heard = tmp_path / "run.mcap", []
    settings = ("sim.push_impulse=2", "sim.push_period=0.73", "ros.lockstep_timeout=60")
    with outside_client("shoves") as client:
        words = [sys.executable, "-m", "pendular_control.cli", "up", f"--record={path}"]
        words += [f"--namespace={client.namespace}", *(f"--set={each}" for each in settings)]
        client.processes.append(subprocess.Popen(words))
        client.node.create_subscription(
            DiagnosticArray, "/diagnostics", lambda array: heard.append(array.status[0].name), 20
        )
        client.until_started(lambda: heard.count(f"{client.namespace}/shove") > 4, "five shoves")
        assert client.status("shove") == "20 N"
    figure = plots.line_figure(read_run(path), plots.HDOT, (1, 2))
    times = [mark[0, 0] for mark in figure.axes[0].collections[-1].get_segments()]
    assert len(times) > 2
    np.testing.assert_allclose(np.diff(times), 0.73, atol=0.003)
