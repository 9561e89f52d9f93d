"""What the benchmark measures."""

from __future__ import annotations

from collections.abc import Callable

from pendular_control.core.types import Command
from pendular_control.studies.bench import courses, limits, skills, soak, trials
from pendular_control.studies.bench.search import SEEDS, Ladder, needed
from pendular_control.studies.bench.table import Cell, Changes, Job, Section

# Settings that a row changes. The first row of each table is the settings as given.
VARIANTS: dict[str, Changes] = {
    "as set": (),
    "OSQP": (("qp.solver", "osqp"),),
    "instant": (("planner.kind", "instant"),),
    "instant, OSQP": (("planner.kind", "instant"), ("qp.solver", "osqp")),
}
_HDOT = "‖Ḣ‖/m (m²/s²)"
# A ladder's guess only saves trials: the search goes up or down from it as far as it must.
_SPEEDS, _IMPULSES = Ladder(0.4, 0.2, 5.0), Ladder(5, 5, 55)
_LADDERS = {  # label: how it is tried, the setting, and its levels
    "slope (°)": (limits.terrain_limit, "sim.slope_deg", Ladder(7.5, 2.5, 30)),
    "stair rise (m)": (limits.terrain_limit, "sim.stair_rise", Ladder(0.04, 0.01, 0.19)),
    "stairs down (m)": (limits.terrain_limit, "sim.stair_rise", Ladder(-0.04, -0.01, -0.17)),
    "rubble (m)": (limits.terrain_limit, "sim.rubble_height", Ladder(0.04, 0.02, 0.16)),
    "stairs up and down, seen (m)": (
        limits.sighted_limit,
        "sim.stair_rise",
        Ladder(0.1, 0.02, 0.2),
    ),
    "rubble, seen (m)": (limits.sighted_limit, "sim.rubble_height", Ladder(0.1, 0.02, 0.2)),
    "gap, seen (m)": (limits.sighted_limit, "sim.gap", Ladder(0.08, 0.02, 0.34)),
    "least stone, seen (m)": (limits.sighted_limit, "sim.stone", Ladder(0.3, -0.02, 0.12)),
    "least friction": (limits.handicap_limit, "sim.friction", Ladder(0.4, -0.05, 0.15)),
    "payload (kg)": (limits.handicap_limit, "sim.payload", Ladder(2, 2, 16)),
    "delay (s)": (limits.handicap_limit, "sim.delay", Ladder(0.008, 0.008, 0.064)),
}
_TOO_HIGH = (0.25, 0.28)  # m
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


def _seeds(quick: bool) -> int:
    return 1 if quick else SEEDS


def _rule(quick: bool) -> str:
    if quick:
        return "A limit is the level that holds on one seed, while the next does not."
    return (
        f"A limit is the level that holds on at least {needed(SEEDS)} of {SEEDS} seeds, while the "
        "next does not."
    )


def _variants(quick: bool, count: int = len(VARIANTS)) -> dict[str, Changes]:
    return dict(list(VARIANTS.items())[: 1 if quick else count])


def _planners(quick: bool) -> dict[str, Changes]:
    """For the long searches. The solvers solve the same problems, and OSQP takes much longer."""
    return {name: changes for name, changes in _variants(quick).items() if "OSQP" not in name}


def _push(changes: Changes, quick: bool) -> Cell:
    return Cell([Job(limits.push_limit, (_IMPULSES, _seeds(quick)), changes)], "limit")


def _ladder(label: str, changes: Changes, quick: bool) -> Cell:
    function, key, ladder = _LADDERS[label]
    return Cell([Job(function, (key, ladder, _seeds(quick)), changes)], "limit")


def _speed(quick: bool) -> Section:
    columns = {
        "command (m/s)": "limit",
        "speed (m/s)": "speed",
        "tilt (°)": "tilt_deg",
        "cost of transport": "transport_cost",
    }
    return Section(
        "Top speed",
        f"The fastest trot that stays within {limits.SPEED_TOLERANCE:.0%} of its command over "
        f"{trials.SCORED:g} s, with `command.max_forward` lifted unless you set it. {_rule(quick)} "
        "The other columns are medians of the runs that held there.",
        {
            name: Job(limits.top_speed, (_SPEEDS, _seeds(quick)), changes).cells(columns)
            for name, changes in _variants(quick, 3).items()
        },
    )


def _pushes(quick: bool) -> Section:
    return Section(
        "Largest push",
        "A 0.1 s shove during a trot on the spot. Each seed has its own point of the stride, and "
        f"must hold it from all four sides. {_rule(quick)}",
        {name: {"impulse (N s)": _push(each, quick)} for name, each in _planners(quick).items()},
    )


def _terrain(quick: bool) -> Section:
    variants = _planners(quick)
    return Section(
        "Terrain and handicaps",
        f"{_rule(quick)} Terrain is walked at a command of {limits.CROSSING_SPEED} m/s, from a "
        f"distance that differs with the seed: for {limits.CROSSED} m blind, and to its far end if "
        f"seen. A fall, a bump of the trunk or {limits.PATIENCE:g} s without headway fails. The "
        f"handicaps must leave a {limits.LOADED_SPEED} m/s trot within {limits.COPING} m/s.",
        {
            label: {name: _ladder(label, changes, quick) for name, changes in variants.items()}
            for label in _LADDERS
        },
    )


def _stalls(quick: bool) -> Section:
    columns = {"crossed": "crossed", "stalled upright": "stalled", "fell": "fell"}
    seeds = range(2 if quick else SEEDS)
    jobs = {rise: [Job(limits.too_high, (rise, seed)) for seed in seeds] for rise in _TOO_HIGH}
    return Section(
        "Stairs past the limit",
        f"How a blind walk at {limits.CROSSING_SPEED} m/s ends on each of {len(seeds)} seeds. A "
        f"stall is {limits.LEANING:g} s without headway. The trunk may bump a riser.",
        {
            f"stairs of {rise} m": {column: Cell(each, name) for column, name in columns.items()}
            for rise, each in jobs.items()
        },
    )


def _energy(quick: bool) -> Section:
    columns = {
        "cost of transport": "transport_cost",
        "worst cost": "worst_transport_cost",
        _HDOT: "hdot_per_kg",
        "worst ‖Ḣ‖/m": "worst_hdot_per_kg",
    }
    return Section(
        "Energy and angular momentum",
        f"Over {trials.SCORED:g} s at a steady command: the mean and the worst of "
        f"{'one seed' if quick else f'{SEEDS} seeds'}.",
        {
            f"trot, {speed:g} m/s": Job(trials.energy, (speed, _seeds(quick))).cells(columns)
            for speed in (1.0, 2.0, 3.0)[: 1 if quick else None]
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
        {name: job.cells(columns) for name, job in jobs.items()},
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
        ("gait.economy", f"{_HDOT} at 1 m/s", steady(1.0, "hdot_per_kg")),
        ("gait.economy", "cost of transport at 1 m/s", steady(1.0, "transport_cost")),
        ("gait.economy", "stair rise (m)", ladder("stair rise (m)")),
        ("gait.reflexes", "largest push (N s)", lambda off: _push(off, quick)),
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
        rows[f"{steps} intervals"] = job.cells(columns)
    return Section("Cost of the horizon", "As for the time per stage.", rows, alone=True)


SECTIONS: dict[str, Callable[[bool], Section]] = {
    "speed": _speed,
    "push": _pushes,
    "terrain": _terrain,
    "courses": courses.section,
    "stalls": _stalls,
    "energy": _energy,
    "tracking": _tracking,
    "switches": _switches,
    "timing": _timing,
    "horizon": _horizon,
    "skills": skills.section,
    "faults": soak.faults_section,
    "endurance": soak.endurance_section,
}
USUAL = tuple(SECTIONS)[:-3]  # the last three take minutes each
QUICK = tuple(name for name in USUAL if name != "switches")
