"""Figure 7: the trotting robot, with what the controller asks of its feet."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from matplotlib.lines import Line2D

from pendular_control.core.config import Config
from pendular_control.core.constants import LEGS
from pendular_control.core.types import Command
from pendular_control.robot.shapes import Shapes
from pendular_control.robot.sim.render import NoOpenGLError, Renderer
from pendular_control.robot.sim.simulator import Simulator
from pendular_control.robot.sim.stage import Stage
from pendular_control.studies.paper.closed_loop import SPEED
from pendular_control.studies.paper.findings import Findings, Plate, Row
from pendular_control.studies.plotting import new_figure
from pendular_control.studies.trial import Tick, run_trial
from pendular_control.telemetry.overlay import METRES_PER_NEWTON, overlay

_SHOWN = {
    "com": "centre of mass",
    "pendular": "pendular directions",
    "forces": "commanded forces",
    "cones": "friction cones",
}
_STANDING_AT, _TROTTING_FROM = 0.9, 3.0  # s
_INTO_STANCE = 0.07  # s on two feet, by which the others are well off the ground
_OPACITY = 0.3  # of the robot, so that the centre of mass shows inside it


def run(config: Config) -> Findings:
    """Render the robot on four feet and on two."""
    simulator = Simulator(config)
    stage = Stage(simulator.description, simulator.settings, None)
    colours, scale = stage.model.geom_rgba, simulator.description.scale
    colours[stage.model.geom_bodyid > 0, 3] *= _OPACITY
    try:
        renderer = Renderer(stage, 1200, 1000, azimuth=112, elevation=-14, distance=0.88)
    except NoOpenGLError as error:
        return Findings(text=[], skipped=f"Figure 7 was not drawn: {error}.")
    frames: dict[str, np.ndarray] = {}
    legend: dict[str, Shapes] = {}
    loaded, since = [True] * len(LEGS), 0.0  # the feet that carry the robot, and since when
    rows: list[Row] = []

    def observe(tick: Tick) -> bool:
        nonlocal loaded, since
        controller, elapsed = tick.controller, simulator.elapsed
        if loaded != (now := list(controller.forces[:, 2] > 0)):
            loaded, since = now, elapsed
        if not frames and elapsed >= _STANDING_AT:
            title = "(a) Standing"
        elif sum(loaded) == 2 and _TROTTING_FROM <= since <= elapsed - _INTO_STANCE:
            title = f"(b) Trotting at {SPEED:g} m/s"
        elif tick.fell:
            title = f"Fell at {elapsed:.1f} s"
        else:
            return False
        drawn = overlay(
            controller.model,
            controller.state,
            controller.plan,
            controller.forces,
            tick.truth.position,
        )
        shapes = [replace(each, size=1.2 * each.size) for each in drawn if each.name in _SHOWN]
        stage.pose(elapsed, simulator.data.qpos)
        frames[title] = renderer.frame(shapes)
        legend.update({each.name: each for each in shapes})
        rows.extend(
            {"time_s": elapsed, "foot": leg, "force_x_N": x, "force_y_N": y, "force_z_N": z}
            for leg, (x, y, z) in zip(LEGS, controller.forces, strict=True)
        )
        return len(frames) == 2

    with renderer:
        run_trial(
            Command(vx=SPEED), _TROTTING_FROM + 2, config, observers=[observe], simulator=simulator
        )

    figure, grid = new_figure(1, len(frames), height=3.45, squeeze=False)
    for axes, (title, frame) in zip(grid[0], frames.items(), strict=True):
        axes.imshow(frame)
        axes.set_title(title)
        axes.set_axis_off()
    styles = {"spheres": {"marker": "o", "ls": "", "ms": 7}, "arrows": {"lw": 3}, "lines": {}}
    handles = [
        Line2D([], [], color=each.rgba, label=_SHOWN[name], **styles[each.kind])  # type: ignore[arg-type]
        for name, each in legend.items()
    ]
    figure.legend(handles=handles, loc="outside lower center", ncols=len(_SHOWN))
    newtons = 0.1 / METRES_PER_NEWTON * scale.mass / scale.length
    return Findings(
        text=[
            "A MuJoCo render of the closed loop. No single force points at the centre of mass: "
            "each stays inside its cone, and their moments cancel between the feet."
        ],
        plates=[
            Plate(
                "fig7_go1",
                figure,
                "Figure 7: the robot with its centre of mass, the pendular directions and the "
                f"commanded forces. An arrow of 10 cm is {newtons:.0f} N.",
            )
        ],
        data={"figure_7": rows},
    )
