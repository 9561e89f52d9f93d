"""What the benchmark measures."""

from __future__ import annotations

from collections.abc import Callable, Mapping

import numpy as np

from pendular_control.core.types import Command
from pendular_control.studies.bench import skills, trials
from pendular_control.studies.bench.table import Cell, Changes, Job, Section

# Settings that a row changes. The first row of each table is the settings as given.
VARIANTS: dict[str, Changes] = {
    "as set": (),
    "OSQP": (("qp.solver", "osqp"),),
    "instant": (("planner.kind", "instant"),),
    "instant, OSQP": (("planner.kind", "instant"), ("qp.solver", "osqp")),
}
_HDOT = "‖Ḣ‖/m (m²/s²)"
# Label: how it is tried, the setting, then its easiest and hardest level and how many there are.
_LADDERS = {
    "slope (°)": (trials.terrain_limit, "sim.slope_deg", 7.5, 42.5, 15),
    "stair rise (m)": (trials.terrain_limit, "sim.stair_rise", 0.04, 0.18, 15),
    "rubble (m)": (trials.terrain_limit, "sim.rubble_height", 0.04, 0.18, 15),
    "stairs up and down, seen (m)": (trials.sighted_limit, "sim.stair_rise", 0.1, 0.24, 15),
    "rubble, seen (m)": (trials.sighted_limit, "sim.rubble_height", 0.1, 0.24, 15),
    "gap, seen (m)": (trials.sighted_limit, "sim.gap", 0.08, 0.36, 15),
    "least stone, seen (m)": (trials.sighted_limit, "sim.stone", 0.3, 0.1, 11),
    "least friction": (trials.handicap_limit, "sim.friction", 0.4, 0.1, 7),
    "payload (kg)": (trials.handicap_limit, "sim.payload", 2, 16, 15),
    "delay (s)": (trials.handicap_limit, "sim.delay", 0.008, 0.064, 15),
}
_COMMANDS = {
    "trot, 0.5 m/s": Command(0.5),
    "trot, 1 m/s": Command(1.0),
    "trot, 2 m/s": Command(2.0),
    "trot, 3 m/s": Command(3.0),
    "trot, 1 m/s sideways": Command(vy=1.0),
    "trot, 2 rad/s on the spot": Command(yaw_rate=2.0),
    "walk, 0.3 m/s": Command(0.3, gait="walk"),
    "pace, 1 m/s": Command(1.0, gait="pace"),
    "bound, 1.5 m/s": Command(1.5, gait="bound"),
    "pronk, 0.5 m/s": Command(0.5, gait="pronk"),
    "gallop, 2 m/s": Command(2.0, gait="gallop"),
}
_PUSH_DELAYS = (0.7, 0.78)  # s into the trot, a quarter of a stride apart


def _levels(first: float, last: float, count: int, quick: bool) -> tuple[float, ...]:
    levels = tuple(np.linspace(first, last, count).round(4).tolist())
    return levels[count // 4 :: (count + 1) // 4] if quick else levels  # three, for two trials


def _variants(quick: bool, count: int = len(VARIANTS)) -> dict[str, Changes]:
    return dict(list(VARIANTS.items())[: 1 if quick else count])


def _planners(quick: bool) -> dict[str, Changes]:
    """For the long searches. The solvers solve the same problems, and OSQP takes much longer."""
    return {name: changes for name, changes in _variants(quick).items() if "OSQP" not in name}


def _cells(job: Job, figures: Mapping[str, str]) -> dict[str, Cell]:
    return {column: Cell([job], figure) for column, figure in figures.items()}


def _push(changes: Changes, quick: bool) -> Cell:
    arguments = _levels(10, 80, 15, quick), _PUSH_DELAYS[: 1 if quick else None]
    return Cell([Job(trials.push_limit, arguments, changes)], "limit")


def _ladder(label: str, changes: Changes, quick: bool) -> Cell:
    function, key, *span = _LADDERS[label]
    return Cell([Job(function, (key, _levels(*span, quick)), changes)], "limit")  # type: ignore


def _speed(quick: bool) -> Section:
    columns = {
        "command (m/s)": "limit",
        "speed (m/s)": "speed",
        "tilt (°)": "tilt_deg",
        "cost of transport": "transport_cost",
    }
    levels = _levels(0.5, 4.0, 15, quick)
    return Section(
        "Top speed",
        f"The fastest trot that stays within {trials.SPEED_TOLERANCE:.0%} of its command over "
        f"{trials.SCORED:g} s, by bisection.",
        {
            name: _cells(Job(trials.top_speed, (levels,), changes), columns)
            for name, changes in _variants(quick, 3).items()
        },
    )


def _pushes(quick: bool) -> Section:
    return Section(
        "Largest push",
        f"A 0.1 s shove during a trot on the spot, held from all four sides at "
        f"{'one point' if quick else 'two points'} of the stride.",
        {name: {"impulse (N s)": _push(each, quick)} for name, each in _planners(quick).items()},
    )


def _terrain(quick: bool) -> Section:
    variants = _planners(quick)
    return Section(
        "Terrain and handicaps",
        f"By bisection, on one seed. Terrain is crossed if the robot covers {trials.CROSSED} m in "
        f"{trials.CROSSING_TIME:g} s at a command of {trials.CROSSING_SPEED} m/s. The others must "
        f"leave a {trials.LOADED_SPEED} m/s trot within {trials.COPING} m/s.",
        {
            label: {name: _ladder(label, changes, quick) for name, changes in variants.items()}
            for label in _LADDERS
        },
    )


def _tracking(quick: bool) -> Section:
    columns = {
        "velocity error (m/s)": "velocity_error",
        "yaw rate error (rad/s)": "yaw_rate_error",
        "tilt (°)": "tilt_deg",
        "estimate error (m/s)": "estimate_error",
        "drift (%)": "drift_percent",
        _HDOT: "hdot_per_kg",
        "cost of transport": "transport_cost",
    }
    slowest = next(iter(_COMMANDS))
    jobs = {name: Job(trials.steady, (command,)) for name, command in _COMMANDS.items()}
    jobs = dict(list(jobs.items())[: 3 if quick else None])
    for name, changes in list(_variants(quick).items())[1:]:
        jobs[f"{slowest}, {name}"] = Job(trials.steady, (_COMMANDS[slowest],), changes)
    return Section(
        "Tracking and estimation",
        f"Against the simulator's truth, over {trials.SCORED:g} s at a steady command.",
        {name: _cells(job, columns) for name, job in jobs.items()},
    )


def _switches(quick: bool) -> Section:
    def steady(speed: float, figure: str, *scene: tuple[str, float]) -> Callable[[Changes], Cell]:
        return lambda off: Cell([Job(trials.steady, (Command(speed),), (*scene, *off))], figure)

    def ladder(label: str) -> Callable[[Changes], Cell]:
        return lambda off: _ladder(label, off, quick)

    ice, load = ("sim.friction", 0.2), ("sim.payload", 6.0)
    probes = (
        ("planner.choose_footholds", f"{_HDOT} at 1 m/s", steady(1.0, "hdot_per_kg")),
        ("planner.choose_footholds", f"{_HDOT} at 2 m/s", steady(2.0, "hdot_per_kg")),
        ("planner.choose_footholds", "largest push (N s)", lambda off: _push(off, quick)),
        ("planner.ease_off", "least friction", ladder("least friction")),
        ("planner.ease_off", "speed (m/s) for 2 asked, μ 0.2", steady(2.0, "speed", ice)),
        ("gait.reflexes", "stair rise (m)", ladder("stair rise (m)")),
        ("gait.reflexes", "rubble (m)", ladder("rubble (m)")),
        ("estimator.adapt", "payload (kg)", ladder("payload (kg)")),
        ("estimator.adapt", "trunk height (m) under 6 kg", steady(0.8, "height", load)),
        ("estimator.adapt", "least friction", ladder("least friction")),
    )
    return Section(
        "What each switch buys",
        "The measurements of the other tables, with one switch turned off.",
        {
            f"{key}: {label}": {"as set": probe(()), "off": probe(((key, False),))}
            for key, label, probe in probes
        },
    )


def _timing(quick: bool) -> Section:
    jobs = {name: _timing_job(changes, quick) for name, changes in _variants(quick).items()}
    rows = {
        f"{stage.replace('_', ' ')} {statistic} ({unit.replace('us', 'µs')})": {
            name: Cell([job], f"{stage}_{statistic}_{unit}") for name, job in jobs.items()
        }
        for unit in ("us", "steps")
        for stage in ("tick", "estimator", "planner", "whole_body")
        for statistic in ("mean", "p50", "p99")[stage != "tick" :]
    }
    more = {"whole-body QPs that reach the solver": "solver_share"}
    for label, figure in (
        more | {"physics step (µs)": "physics_step_us", "stayed up": "held"}
    ).items():
        rows[label] = {name: Cell([job], figure) for name, job in jobs.items()}
    return Section(
        "Time per stage",
        "A 1 m/s trot, with nothing else running. Steps are 1 ms MuJoCo steps of the same run. The "
        "planner's time is per plan; the tick's is over all ticks, with a plan or without. A QP "
        "in which no limit binds is solved directly, whichever solver is chosen.",
        rows,
        alone=True,
    )


def _timing_job(changes: Changes, quick: bool) -> Job:
    return Job(trials.timing, (1.5 if quick else 4.0,), changes)


def _horizon(quick: bool) -> Section:
    rows = {}
    for steps in (6, 20) if quick else (6, 10, 15, 20, 30):
        job = _timing_job((("planner.kind", "horizon"), ("planner.horizon", steps)), True)
        columns = {"plan p50 (µs)": "planner_p50_us", "plan p99 (µs)": "planner_p99_us"}
        columns |= {"plan p50 (steps)": "planner_p50_steps", "stayed up": "held"}
        rows[f"{steps} intervals"] = _cells(job, columns)
    return Section("Cost of the horizon", "As for the time per stage.", rows, alone=True)


def _faults(quick: bool) -> Section:
    jobs = [Job(trials.fault_mix, (seed,)) for seed in range(6 if quick else 100)]
    return Section(
        "Random mixes of mild faults",
        "Each is a 7 s trot with its own seed, heading, sensor faults, load, delay, friction, "
        "shoves and terrain. The JSON has the arguments of `pendular sim` that repeat each.",
        {f"{len(jobs)} mixes": {"survived": Cell(jobs, "held")}},
    )


def _endurance(quick: bool) -> Section:
    columns = {
        "stayed up": "held",
        "minutes": "minutes",
        "commands": "commands",
        "failed solves": "failed_solves",
        "memory at 1 min (MB)": "warm_mb",
        "at the end (MB)": "last_mb",
    }
    return Section(
        "Endurance",
        "A new random gait and velocity every 1 to 5 s. Memory is the process's resident set.",
        {"as set": _cells(Job(trials.endurance, (1.5 if quick else 30.0,)), columns)},
    )


SECTIONS: dict[str, Callable[[bool], Section]] = {
    "speed": _speed,
    "push": _pushes,
    "terrain": _terrain,
    "tracking": _tracking,
    "switches": _switches,
    "timing": _timing,
    "horizon": _horizon,
    "skills": skills.section,
    "faults": _faults,
    "endurance": _endurance,
}
USUAL = tuple(SECTIONS)[:-3]  # the last three take minutes each
QUICK = tuple(name for name in USUAL if name != "switches")
