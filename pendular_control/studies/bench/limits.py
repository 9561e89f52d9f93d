"""The benchmark's limits. Levels, speeds and distances are for a Go1, and scale with the robot."""

from __future__ import annotations

import math
from collections.abc import Callable

from pendular_control.core.config import Config, find_setting
from pendular_control.core.types import Command
from pendular_control.model.fitting import settings_for
from pendular_control.model.profiles import model_of
from pendular_control.robot.sim import terrain
from pendular_control.studies.bench.search import Figures, Ladder, find_limit
from pendular_control.studies.bench.trials import (
    STRIDE,
    for_robot,
    lead,
    phase,
    rerun,
    scaled,
    seeded,
    steady,
)
from pendular_control.studies.trial import Push, Tick, run_trial

SPEED_TOLERANCE = 0.1  # share of the command
LOADED_SPEED, COPING = 0.8, 0.15  # m/s, and the velocity error that is allowed there
TROTTING, RECOVERY = 0.5, 2.0  # s before the earliest push, and to stay up after one
SIDES = {"left": 1j, "right": -1j, "front": 1, "rear": -1}  # towards which it is pushed
CROSSING_SPEED = 0.5  # m/s
CROSSED = 2.7  # m, which puts the hind feet past the sixth stair
PROGRESS, PATIENCE = 0.1, 3.0  # a robot has stalled if it gains fewer metres in so many seconds
LEANING = 6.0  # s of such patience where the stall itself is the question
_FAR_END = {"sim.stair_rise": 6.1, "sim.rubble_height": 5.8, "sim.gap": 2.9, "sim.stone": 4.3}  # m
_SPEED_CAP = "command.max_forward"


def _search(
    config: Config, key: str, ladder: Ladder, seeds: int, trial: Callable[[float, int], Figures]
) -> Figures:
    """The ladder ends only with the range of the setting `key`."""
    setting = find_setting(key)
    own = settings_for(model_of(config)).get(key, setting)
    levels = [for_robot(config, key, level) for level in ladder.levels(setting.low, setting.high)]
    return find_limit(trial, [x for x in levels if own.low <= x <= own.high], ladder.start, seeds)


def top_speed(config: Config, ladder: Ladder, seeds: int) -> Figures:
    """The fastest forward command that is followed. Only a cap that the user gave is kept."""
    if _SPEED_CAP not in config.given:
        config = config.updated({_SPEED_CAP: settings_for(model_of(config))[_SPEED_CAP].high})

    def trial(speed: float, seed: int) -> Figures:
        figures = steady(config, Command(vx=speed), seed)
        return figures | {"held": figures.get("speed", 0.0) >= (1 - SPEED_TOLERANCE) * speed}

    return _search(config, _SPEED_CAP, ladder, seeds, trial)


def push_limit(config: Config, ladder: Ladder, seeds: int) -> Figures:
    """The largest impulse that is held from all four sides, during a trot on the spot."""
    sides, yaw = list(SIDES), config.sim.start_yaw

    def trial(impulse: float, seed: int) -> Figures:
        at = lead(config) + scaled(config, "s", TROTTING + STRIDE * phase(config, seed))
        duration = at + scaled(config, "s", RECOVERY)
        for side in sides:
            shove = impulse * SIDES[side] * complex(math.cos(yaw), math.sin(yaw))
            pushes = [Push(at, shove.real, shove.imag)]
            if run_trial(Command(), duration, seeded(config, seed), pushes=pushes).fell:
                sides.sort(key=side.__ne__)  # the weakest goes first from now on
                return {"held": False, "towards": side, "at": f"{at:.3f} s"}
        return {"held": True}

    return _search(config, "sim.push_impulse", ladder, seeds, trial)


def handicap_limit(config: Config, key: str, ladder: Ladder, seeds: int) -> Figures:
    """The hardest value of a setting at which a trot on level ground is still followed."""
    command, allowed = Command(scaled(config, "m/s", LOADED_SPEED)), scaled(config, "m/s", COPING)

    def trial(level: float, seed: int) -> Figures:
        figures = steady(config.updated({key: level}), command, seed)
        return {"held": figures.get("velocity_error", math.inf) <= allowed}

    return _search(config, key, ladder, seeds, trial)


def terrain_limit(config: Config, key: str, ladder: Ladder, seeds: int) -> Figures:
    """The hardest value of a terrain setting that is crossed blind. Its sign is dropped."""

    def trial(level: float, seed: int) -> Figures:
        return cross(config.updated({key: level}), scaled(config, "m", CROSSED), seed)

    found = _search(config, key, ladder, seeds, trial)
    return found | {"limit": found["limit"] and abs(found["limit"])}


def sighted_limit(config: Config, key: str, ladder: Ladder, seeds: int) -> Figures:
    """The hardest value of a terrain setting that is crossed to its far end, with the camera."""

    def trial(level: float, seed: int) -> Figures:
        end = scaled(config, "m", _FAR_END[key]) + 3 * level * (key == "sim.gap")
        return cross(config.updated({key: level, "sim.camera": True}), end, seed)

    return _search(config, key, ladder, seeds, trial)


def too_high(config: Config, rise: float, seed: int) -> Figures:
    """How a blind walk into tall stairs ends. The trunk may bump a riser."""
    changes = {"sim.stair_rise": for_robot(config, "sim.stair_rise", rise), "sim.bumps": True}
    run = cross(config.updated(changes), scaled(config, "m", CROSSED), seed, LEANING)
    outcomes = {name: run["outcome"] == name for name in ("crossed", "stalled", "fell")}
    return run | outcomes | {"held": not outcomes["fell"]}


def cross(config: Config, distance: float, seed: int, patience: float = PATIENCE) -> Figures:
    """Walk ahead until the robot has crossed, stalled or fallen. The seed moves the terrain."""
    shift = round(scaled(config, "m", terrain.TREAD) * phase(config, seed), 3)
    config = seeded(config, seed).updated({"sim.terrain_shift": shift})
    cos, sin = math.cos(config.sim.start_yaw), math.sin(config.sim.start_yaw)
    gain, patience = scaled(config, "m", PROGRESS), scaled(config, "s", patience)
    ahead, mark, marked_at = 0.0, 0.0, lead(config)

    def is_decided(tick: Tick) -> bool:
        nonlocal ahead, mark, marked_at
        ahead = float(cos * tick.truth.position[0] + sin * tick.truth.position[1])
        if ahead > mark + gain:
            mark, marked_at = ahead, tick.simulator.elapsed
        return bool(ahead >= distance + shift or tick.simulator.elapsed > marked_at + patience)

    command = Command(vx=scaled(config, "m/s", CROSSING_SPEED))
    result = run_trial(command, math.inf, config, observers=[is_decided])
    outcome = "fell" if result.fell else "crossed" if ahead >= distance + shift else "stalled"
    arguments = rerun(config, command, math.ceil(result.figures["time"]))
    return {"held": outcome == "crossed", "outcome": outcome, "arguments": arguments}
