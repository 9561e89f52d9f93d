"""What launch and rqt read must keep up with the code, even where neither is installed."""

import ast
import json
import re
from pathlib import Path

from pendular_control.core.config import all_settings
from pendular_control.core.settings.sim import SCENES
from pendular_control.ros.processes import STAGES
from pendular_control.telemetry.monitor import QUANTITIES

ROOT = Path(__file__).parents[2]


def constant(file, name):
    body = ast.parse((ROOT / "launch" / file).read_text(encoding="utf-8")).body
    assignments = {item.targets[0].id: item.value for item in body if isinstance(item, ast.Assign)}
    return ast.literal_eval(assignments[name])


def test_the_launch_files_name_real_nodes_settings_and_scenes():
    assert constant("graph.launch.py", "STAGES") == STAGES
    shortcuts, arguments = (
        constant("graph.launch.py", "SHORTCUTS"),
        constant("sim.launch.py", "ARGUMENTS"),
    )
    assert {*shortcuts["sim"].values(), *shortcuts["go1"].values()} <= set(all_settings())
    assert set(arguments) == set(shortcuts["sim"])
    assert set(re.findall(r"\w+", arguments["scene"])) == {*SCENES, "or"}


def test_the_perspective_plots_whole_topics_that_exist():
    text = (ROOT / "config" / "monitor.perspective").read_text(encoding="utf-8")
    assert json.loads(text)
    curves = re.findall(r"'/(monitor/[\w/]+)/position\[(\d+)\]'", text)
    assert curves
    for topic, _ in curves:
        indices = [int(index) for name, index in curves if name == topic]
        assert indices == list(range(len(QUANTITIES[topic].labels)))


def test_the_manual_lists_every_monitor_topic():
    page = (ROOT / "docs" / "monitoring.md").read_text(encoding="utf-8")
    assert [
        topic for topic in QUANTITIES if f"`{topic.removeprefix('monitor/')}`" not in page
    ] == []
