"""What the benchmark's measurements share, and the plain ones.

A measurement takes the settings first, and returns figures by name.
"""

from __future__ import annotations

import math
import shlex
from typing import Any

from pendular_control.controller import freeze_garbage
from pendular_control.core.config import Config, find_setting
from pendular_control.core.config_file import preset_names, read_preset
from pendular_control.core.types import Command
from pendular_control.model.profiles import model_of
from pendular_control.studies.bench.search import SEEDS, Figures
from pendular_control.studies.trial import LYING_LEAD, UPRIGHT_LEAD, run_trial

SCORED = 2.0  # s at the end of a trial
SETTLING = 1.0  # s between the end of the command's ramp and the scoring
STRIDE = 0.5  # s over which the seeds spread an event: a Go1's stride, or more
_GOLDEN = (math.sqrt(5) - 1) / 2  # its multiples fill an interval evenly, in step with no stride


def scaled(config: Config, unit: str, value: float) -> float:
    """What a Go1's value comes to on the robot of the settings."""
    ratio = model_of(config).scale.of(unit)
    return value if ratio == 1 else float(f"{ratio * value:.3g}")


def for_robot(config: Config, key: str, value: Any) -> Any:
    """The same for the value of a setting."""
    setting = find_setting(key)
    return scaled(config, setting.unit, value) if setting.sized else value


def lead(config: Config) -> float:
    """The seconds that a trial stands before its command."""
    return LYING_LEAD if config.sim.start_lying else UPRIGHT_LEAD


def seeded(config: Config, seed: int) -> Config:
    """The settings for the seed of this number. Each `sim.seed` has its own ten."""
    return config.updated({"sim.seed": (SEEDS * config.sim.seed + seed) % 2**31})


def phase(config: Config, seed: int) -> float:
    """Where in a stride or a tread that seed puts an event, from 0 to 1."""
    return _GOLDEN * seeded(config, seed).sim.seed % 1


def rerun(config: Config, command: Command, duration: float) -> str:
    """The arguments of `pendular sim` that repeat a trial."""
    values, words = config.as_dict(), []
    changes = {key: values[key] for key in sorted(config.given)}
    for name in preset_names():
        if (preset := read_preset(name)).keys() <= changes.keys():
            words += ["--config", name]
            changes = {key: value for key, value in changes.items() if preset.get(key) != value}
    twist = {"vx": command.vx, "vy": command.vy, "yaw-rate": command.yaw_rate}
    words += [f"--{name}={value}" for name, value in twist.items() if value]
    words += [f"--gait={command.gait}", f"--duration={duration:g}"]
    return shlex.join([*words, *(f"--set={key}={value}" for key, value in changes.items())])


def steady(config: Config, command: Command, seed: int | None = None) -> Figures:
    """The figures of one command, once it is reached. A fall gives none.

    With a seed, the robot first steps on the spot for that seed's part of a stride.
    """
    ramp = max(
        math.hypot(command.vx, command.vy) / config.command.acceleration,
        abs(command.yaw_rate) / config.command.yaw_acceleration,
    )
    start, waiting = lead(config), Command(gait=command.gait)
    if seed is not None:
        start += scaled(config, "s", STRIDE) * phase(config, seed)
        config = seeded(config, seed)
    result = run_trial(
        lambda time: command if time >= start else waiting,
        start + ramp + SETTLING + SCORED,
        config,
        scored=SCORED,
    )
    return {"held": not result.fell, **({} if result.fell else result.figures)}


def energy(config: Config, speed: float, seeds: int) -> Figures:
    """The mean and the worst cost of a trot over some seeds. A fall gives neither."""
    runs = [steady(config, Command(scaled(config, "m/s", speed)), seed) for seed in range(seeds)]
    figures: Figures = {"held": all(run["held"] for run in runs)}
    for name in ("transport_cost", "hdot_per_kg") if figures["held"] else ():
        values = [run[name] for run in runs]
        figures |= {name: sum(values) / seeds, f"worst_{name}": max(values)}
    return figures


def timing(config: Config, seconds: float) -> Figures:
    """The cost of a 1 m/s trot, also in physics steps of the same run."""
    freeze_garbage()
    result = run_trial(Command(vx=1.0), lead(config) + seconds, config)
    step = result.figures["physics_step_us"]
    ratios = {
        name.removesuffix("us") + "steps": value / step
        for name, value in result.figures.items()
        if name.endswith("_us")
    }
    return {"held": not result.fell, **result.figures, **ratios}
