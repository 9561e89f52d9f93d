"""The benchmark's long searches for rare falls: mixes of mild faults, and random commands."""

from __future__ import annotations

import math
import mmap
from pathlib import Path

import numpy as np

from pendular_control.core.config import Config
from pendular_control.core.config_file import read_preset
from pendular_control.core.types import Command
from pendular_control.studies.bench.search import Figures
from pendular_control.studies.bench.table import Cell, Changes, Job, Section
from pendular_control.studies.bench.trials import for_robot, lead, rerun, scaled
from pendular_control.studies.random_commands import HELD
from pendular_control.studies.trial import Tick, run_trial

MIX_TIME = 6.0  # s of trotting
WARM_UP = 60.0  # s after which memory must stay flat
MILD_FAULTS = {  # for a Go1; each is in half of the mixes, evenly within its range
    "sim.payload": (0.0, 4.0),
    "sim.payload_x": (-0.05, 0.05),
    "sim.friction": (0.45, 1.0),
    "sim.delay": (0.0, 0.012),  # on top of the settings' own
    "sim.noise": (1.0, 2.5),
    "sim.dropout": (0.0, 0.15),
    "sim.foot_offset": (0.0, 30.0),
    "sim.joint_damping": (0.0, 0.5),
    "sim.push_impulse": (5.0, 15.0),
}
MILD_TERRAIN = {"sim.slope_deg": 12.0, "sim.stair_rise": 0.06, "sim.rubble_height": 0.05}


def fault_mix(config: Config, seed: int) -> Figures:
    """One trot under a random mix of mild faults, and the arguments that repeat it."""
    rng = np.random.default_rng((config.sim.seed, seed))
    mix: dict[str, object] = {"sim.seed": seed, "sim.start_yaw": round(rng.uniform(-3.14, 3.14), 2)}
    for key, (low, high) in MILD_FAULTS.items():
        if rng.random() < 0.5:
            value = rng.uniform(low, high) + config.sim.delay * (key == "sim.delay")
            mix[key] = for_robot(config, key, round(value, 3))
    mix["sim.foot_sensors"] = str(rng.choice((config.sim.foot_sensors, "faulty", "none")))
    if rng.random() < 0.5:
        key = str(rng.choice(list(MILD_TERRAIN)))
        mix[key] = for_robot(config, key, round(rng.uniform(0, MILD_TERRAIN[key]), 3))
    drawn = rng.uniform((0.2, -0.2, -0.3), (1.0, 0.2, 0.3)).round(2).tolist()
    vx, vy, yaw_rate = map(scaled, [config] * 3, ("m/s", "m/s", "rad/s"), drawn)
    on_terrain = mix.keys() & MILD_TERRAIN.keys()  # go straight, so as not to walk off its side
    command = Command(vx) if on_terrain else Command(vx, vy, yaw_rate)
    config, duration = config.updated(mix), lead(config) + MIX_TIME
    result = run_trial(command, duration, config)
    return {
        "held": not result.fell,
        "fault": result.fault,
        "time": result.figures["time"],
        "arguments": rerun(config, command, duration),
    }


def _resident_megabytes() -> float:
    statm = Path("/proc/self/statm")
    return int(statm.read_text().split()[1]) * mmap.PAGESIZE / 1e6 if statm.exists() else math.nan


def endurance(config: Config, minutes: float) -> Figures:
    """One run of random commands, and the memory in use."""
    config = config.updated({"sim.random_commands": True})
    command, changes = None, 0
    memory = {"warm_mb": math.nan, "last_mb": math.nan}

    def watch(tick: Tick) -> None:
        nonlocal command, changes
        elapsed = tick.simulator.elapsed
        changes += command is not None and tick.command is not command
        command = tick.command
        if elapsed >= WARM_UP and abs(math.remainder(elapsed, 1.0)) < 1e-6:
            memory["last_mb"] = _resident_megabytes()
            if math.isnan(memory["warm_mb"]):
                memory["warm_mb"] = memory["last_mb"]

    result = run_trial(Command(), 60 * minutes, config, observers=[watch])
    return {
        "held": not result.fell,
        "fault": result.fault,
        "minutes": result.figures["time"] / 60,
        "commands": changes,
        "failed_solves": result.figures["failed_solves"],
        "last_command": str(command),
        "arguments": rerun(config, Command(), math.ceil(result.figures["time"])),
        **memory,
    }


def _worn() -> Changes:
    return tuple(read_preset("worn").items())


def faults_section(quick: bool) -> Section:
    seeds = range(6 if quick else 100)
    return Section(
        "Random mixes of mild faults",
        f"Each is a {MIX_TIME:g} s trot with its own seed, command, heading, sensor faults, load, "
        "extra delay, friction, shoves and terrain.",
        {
            f"{len(seeds)} mixes{suffix}": {
                "survived": Cell([Job(fault_mix, (seed,), changes) for seed in seeds], "held")
            }
            for suffix, changes in (("", ()), (", worn", _worn()))
        },
    )


def endurance_section(quick: bool) -> Section:
    columns = {
        "stayed up": "held",
        "minutes": "minutes",
        "commands": "commands",
        "failed solves": "failed_solves",
        "memory at 1 min (MB)": "warm_mb",
        "at the end (MB)": "last_mb",
    }
    jobs = {
        label: Job(endurance, (1.5 if quick else 30.0,), changes)
        for label, changes in (("as set", ()), ("worn", _worn()))
    }
    return Section(
        "Endurance",
        f"A new random gait and velocity, or a stop, every {HELD[0]:g} to {HELD[1]:g} s. Memory is "
        "the process's resident set.",
        {label: job.cells(columns) for label, job in jobs.items()},
    )
