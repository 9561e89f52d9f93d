"""The benchmark's measurements. Each takes the settings first, and returns figures by name.

Levels, distances and the random commands are given for a Go1, and scale with the robot.
"""

from __future__ import annotations

import math
import mmap
from bisect import bisect_left
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from pendular_control.controller import freeze_garbage
from pendular_control.core.config import Config, find_setting
from pendular_control.core.types import Command
from pendular_control.model.profiles import model_of
from pendular_control.studies.trial import LYING_LEAD, UPRIGHT_LEAD, Push, Tick, run_trial

Figures = dict[str, Any]
SCORED = 2.0  # s at the end of a trial
SETTLING = 1.0  # s between the end of the command's ramp and the scoring
SPEED_TOLERANCE = 0.1  # share of the command
COPING = 0.15  # m/s of velocity error
RECOVERY = 2.0  # s that the robot must stay up after a push
CROSSING_SPEED, CROSSING_TIME = 0.5, 7.0  # m/s and s
CROSSED = 2.6  # m, which puts the hind feet on the top stair
SEEN_TIME = 20.0  # s
BEYOND = {"sim.stair_rise": 6.1, "sim.rubble_height": 5.8, "sim.gap": 4.0, "sim.stone": 4.3}  # m
LOADED_SPEED = 0.8  # m/s
WARM_UP = 60.0  # s after which memory must stay flat
# The random commands of each gait: least and most vx, then the largest vy and yaw rate.
ENVELOPES = {
    "stand": (0.0, 0.0, 0.0, 0.0),
    "walk": (-0.2, 0.3, 0.15, 0.5),
    "trot": (-1.0, 2.5, 0.5, 1.5),
    "pace": (-0.4, 1.0, 0.2, 0.6),
    "bound": (-0.4, 1.5, 0.2, 0.6),
    "pronk": (-0.3, 0.5, 0.2, 0.6),
    "gallop": (-0.3, 1.5, 0.2, 0.6),
}
MILD_FAULTS = {  # each is in half of the mixes, evenly within its range
    "sim.payload": (0.0, 4.0),
    "sim.payload_x": (-0.05, 0.05),
    "sim.friction": (0.45, 1.0),
    "sim.delay": (0.0, 0.016),
    "sim.noise": (1.0, 2.5),
    "sim.dropout": (0.0, 0.15),
    "sim.foot_offset": (0.0, 30.0),
    "sim.joint_damping": (0.0, 0.5),
    "sim.push_impulse": (5.0, 15.0),
}
MILD_TERRAIN = {"sim.slope_deg": 12.0, "sim.stair_rise": 0.06, "sim.rubble_height": 0.05}


def _scaled(config: Config, unit: str, value: float) -> float:
    ratio = model_of(config).scale.of(unit)
    return value if ratio == 1 else float(f"{ratio * value:.3g}")


def for_robot(config: Config, key: str, value: Any) -> Any:
    """What a Go1's value of a setting comes to on the robot of the settings."""
    setting = find_setting(key)
    return _scaled(config, setting.unit, value) if setting.sized else value


def _lead(config: Config) -> float:
    return LYING_LEAD if config.sim.start_lying else UPRIGHT_LEAD


def _passed(levels: Sequence[float], holds: Callable[[float], bool]) -> int:
    """How many of `levels`, from the easiest, hold. Bisection takes the first failure as final."""
    return bisect_left(levels, True, key=lambda level: not holds(level))


def _limit(levels: Sequence[float], passed: int) -> Figures:
    return {"limit": levels[passed - 1] if passed else None, "capped": passed == len(levels)}


def steady(config: Config, command: Command) -> Figures:
    """The figures of one command, once it is reached. A fall gives none."""
    ramp = max(
        math.hypot(command.vx, command.vy) / config.command.acceleration,
        abs(command.yaw_rate) / config.command.yaw_acceleration,
    )
    result = run_trial(command, _lead(config) + ramp + SETTLING + SCORED, config, scored=SCORED)
    return {"held": not result.fell, **({} if result.fell else result.figures)}


def top_speed(config: Config, levels: Sequence[float]) -> Figures:
    """The figures of the fastest forward command that is followed."""
    runs: dict[float, Figures] = {}
    levels = [_scaled(config, "m/s", level) for level in levels]

    def holds(speed: float) -> bool:
        runs[speed] = steady(config, Command(vx=speed))
        return bool(runs[speed].get("speed", 0.0) >= (1 - SPEED_TOLERANCE) * speed)

    found = _limit(levels, _passed(levels, holds))
    return runs.get(found["limit"], {}) | found


def push_limit(config: Config, levels: Sequence[float], delays: Sequence[float]) -> Figures:
    """The largest impulse held from four sides, at each of `delays` into a trot on the spot."""
    passed, levels = len(levels), [_scaled(config, "N s", level) for level in levels]
    shoves = [(side, delay) for delay in delays for side in (1j, -1j, 1, -1)]
    for index, (side, delay) in enumerate(shoves):
        at, direction = _lead(config) + delay, side * np.exp(1j * config.sim.start_yaw)

        def holds(impulse: float, at: float = at, direction: complex = direction) -> bool:
            push = Push(at, impulse * direction.real, impulse * direction.imag)
            return not run_trial(Command(), at + RECOVERY, config, pushes=[push]).fell

        if index == 0:
            passed = _passed(levels, holds)
        while index and passed and not holds(levels[passed - 1]):
            passed -= 1
    return _limit(levels, passed)


def terrain_limit(config: Config, key: str, levels: Sequence[float]) -> Figures:
    """The hardest value of a terrain setting that is crossed."""
    levels = [for_robot(config, key, level) for level in levels]
    command = Command(vx=_scaled(config, "m/s", CROSSING_SPEED))

    def holds(level: float) -> bool:
        duration = _lead(config) + _scaled(config, "s", CROSSING_TIME)
        result = run_trial(command, duration, config.updated({key: level}))
        return not result.fell and result.figures["travelled"] >= _scaled(config, "m", CROSSED)

    return _limit(levels, _passed(levels, holds))


def sighted_limit(config: Config, key: str, levels: Sequence[float]) -> Figures:
    """The hardest value of a terrain setting that is crossed to its far end, with the camera."""
    levels = [for_robot(config, key, level) for level in levels]
    command, end = (
        Command(vx=_scaled(config, "m/s", CROSSING_SPEED)),
        _scaled(config, "m", BEYOND[key]),
    )
    duration = _lead(config) + _scaled(config, "s", SEEN_TIME)

    def holds(level: float) -> bool:
        seen = config.updated({key: level, "sim.camera": True})
        arrived = [lambda tick: math.hypot(*tick.truth.position[:2]) > 1.02 * end]
        result = run_trial(command, duration, seen, observers=arrived)
        return not result.fell and result.figures["travelled"] >= end

    return _limit(levels, _passed(levels, holds))


def handicap_limit(config: Config, key: str, levels: Sequence[float]) -> Figures:
    """The hardest value of a setting at which a trot on level ground is still followed."""
    levels = [for_robot(config, key, level) for level in levels]

    def holds(level: float) -> bool:
        figures = steady(config.updated({key: level}), Command(vx=LOADED_SPEED))
        return bool(figures.get("velocity_error", math.inf) <= COPING)

    return _limit(levels, _passed(levels, holds))


def timing(config: Config, seconds: float) -> Figures:
    """The cost of a 1 m/s trot, also in physics steps of the same run."""
    freeze_garbage()
    result = run_trial(Command(vx=1.0), _lead(config) + seconds, config)
    step = result.figures["physics_step_us"]
    ratios = {
        name.removesuffix("us") + "steps": value / step
        for name, value in result.figures.items()
        if name.endswith("_us")
    }
    return {"held": not result.fell, **result.figures, **ratios}


def fault_mix(config: Config, seed: int) -> Figures:
    """One trot under a random mix of mild faults, and the arguments that repeat it."""
    rng = np.random.default_rng((config.sim.seed, seed))
    mix: dict[str, object] = {"sim.seed": seed, "sim.start_yaw": round(rng.uniform(-3.14, 3.14), 2)}
    for key, (low, high) in MILD_FAULTS.items():
        if rng.random() < 0.5:
            mix[key] = for_robot(config, key, round(rng.uniform(low, high), 3))
    mix["sim.foot_sensors"] = str(rng.choice(("good", "faulty", "none")))
    if rng.random() < 0.5:
        key = str(rng.choice(list(MILD_TERRAIN)))
        mix[key] = for_robot(config, key, round(rng.uniform(0, MILD_TERRAIN[key]), 3))
    vx, vy, yaw_rate = rng.uniform((0.2, -0.2, -0.3), (1.0, 0.2, 0.3)).round(2).tolist()
    on_terrain = mix.keys() & MILD_TERRAIN.keys()  # go straight, so as not to walk off its side
    command = Command(vx) if on_terrain else Command(vx, vy, yaw_rate)
    result = run_trial(command, 7.0, config.updated(mix))
    words = [f"--vx={command.vx} --vy={command.vy} --yaw-rate={command.yaw_rate}"]
    words += [f"--set {key}={value}" for key, value in mix.items()]
    return {"held": not result.fell, "arguments": " ".join(words)}


def _resident_megabytes() -> float:
    statm = Path("/proc/self/statm")
    return int(statm.read_text().split()[1]) * mmap.PAGESIZE / 1e6 if statm.exists() else math.nan


def endurance(config: Config, minutes: float) -> Figures:
    """A new random gait and velocity every 1 to 5 s, and the memory in use."""
    rng = np.random.default_rng(config.sim.seed)
    command, change_at, changes = Command(), 0.0, 0
    scale = model_of(config).scale
    pace = scale.speed, scale.speed, scale.speed, 1 / scale.time
    memory = {"warm_mb": math.nan, "last_mb": math.nan}

    def script(time: float) -> Command:
        nonlocal command, change_at, changes
        if time >= change_at:
            gait = str(rng.choice(list(ENVELOPES)))
            back, ahead, side, turn = np.multiply(ENVELOPES[gait], pace)
            vx, vy, yaw_rate = rng.uniform((back, -side, -turn), (ahead, side, turn)).tolist()
            command, change_at = Command(vx, vy, yaw_rate, gait), time + rng.uniform(1, 5)
            changes += 1
        return command

    def weigh(tick: Tick) -> None:
        elapsed = tick.simulator.elapsed
        if elapsed >= WARM_UP and abs(math.remainder(elapsed, 1.0)) < 1e-6:
            memory["last_mb"] = _resident_megabytes()
            if math.isnan(memory["warm_mb"]):
                memory["warm_mb"] = memory["last_mb"]

    result = run_trial(script, 60 * minutes, config, observers=[weigh])
    return {
        "held": not result.fell,
        "minutes": result.figures["time"] / 60,
        "commands": changes,
        "failed_solves": result.figures["failed_solves"],
        "last_command": str(command),
        **memory,
    }
