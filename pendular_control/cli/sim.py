"""`pendular sim`."""

from __future__ import annotations

import argparse
import json
import math
import sys
from collections.abc import Callable
from contextlib import ExitStack, closing, nullcontext
from dataclasses import fields, replace
from pathlib import Path

from pendular_control.cli.trial_options import add_trial_options, trial_from
from pendular_control.cli.view_options import add_page_options, attended, video_size
from pendular_control.core.errors import InputError, RefusedError
from pendular_control.core.files import new_file
from pendular_control.core.skills import JUMPS, Goal
from pendular_control.core.types import Command
from pendular_control.learning.network import check_policy
from pendular_control.learning.policy_file import PolicyFile, read_policy
from pendular_control.model.profiles import model_of
from pendular_control.recording.writer import Recorder, check_destination
from pendular_control.robot.backends import as_simulation, build_backend, in_mujoco
from pendular_control.robot.sim.stage import Stage
from pendular_control.robot.sim.video import DISTANCE, LEAPING_DISTANCE, VideoWriter, check_video
from pendular_control.robot.sim.viewer import Viewer
from pendular_control.studies.demonstration import Demonstration
from pendular_control.studies.sweep.grid import TrialSpec
from pendular_control.studies.trial import Observer, TrialResult, run_trial
from pendular_control.studies.trial_log import FIGURES
from pendular_control.studies.trial_observers import Recording, filming, paging, showing
from pendular_control.viewing.page import Page

_GOAL = tuple(item.name for item in fields(Goal))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.epilog = "Example: pendular sim --vx 0.5 --scene stairs --video stairs.mp4"
    add_trial_options(parser)
    skill = parser.add_mutually_exclusive_group()
    skill.add_argument(
        "--jump",
        nargs="*",
        metavar="PART=X",
        help=f"first jump to a goal made of {', '.join(_GOAL)}, as in --jump forward=0.8 yaw=1",
    )
    skill.add_argument("--flip", action="store_true", help="first do a backflip")
    skill.add_argument(
        "--recover", action="store_true", help="first fall at random, by the seed, and get up"
    )
    parser.add_argument(
        "--viewer",
        action="store_true",
        help="watch and drive in a window; without --duration, until it is closed",
    )
    add_page_options(parser)
    parser.add_argument("--video", metavar="FILE", help="film the run, as .mp4 or .gif")
    parser.add_argument(
        "--video-size", metavar="WxH", default="960x540", help="pixels (default: %(default)s)"
    )
    parser.add_argument("--record", metavar="FILE.mcap", help="keep the run for `pendular report`")
    parser.add_argument(
        "--demonstration", metavar="FILE.npz", help="keep its observations and actions, for cloning"
    )
    parser.add_argument(
        "--terms", metavar="FILE", help="the policy's YAML file that defines them (default: all)"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace files that exist")
    parser.add_argument("--json", action="store_true", help="print only the figures, as JSON")


def run(args: argparse.Namespace) -> int:
    """Run one trial. A fall is a result, so the status is still 0."""
    trial, size = _with_skill(trial_from(args), args), video_size(args.video_size, "--video-size")
    video_path = args.video and new_file(args.video, overwrite=args.overwrite)
    if video_path:
        check_video(video_path, size)
    if args.record:
        check_destination(args.record, args.overwrite)
    with attended(args.port) if args.view else nullcontext() as page:
        return _run(args, trial, video_path, size, page)


def _run(
    args: argparse.Namespace,
    trial: TrialSpec,
    video_path: Path | None,
    size: tuple[int, int],
    page: Page | None,
) -> int:
    shown_path = args.demonstration and new_file(args.demonstration, overwrite=args.overwrite)
    model = model_of(trial.config)
    if args.terms and not args.demonstration:
        raise InputError("--terms needs --demonstration")
    policy = PolicyFile.usual(model)
    if trial.config.robot.policy:  # before a recording or a video is begun
        policy = check_policy(trial.config.robot.policy, model)
    if args.terms:
        policy = read_policy(args.terms, model)
    simulator = as_simulation(build_backend(trial.config, model), trial.config, model)
    command: Command | Callable[[float], Command] = trial.command
    observers: list[Observer] = []
    with ExitStack() as stack:
        stack.callback(simulator.close)
        if page:
            observers.append(stack.enter_context(paging(page, simulator, trial.config)))
        if args.viewer:
            viewer = Viewer(in_mujoco(simulator, "--viewer"), trial.config, trial.command)
            stack.callback(viewer.close)
            observers.append(showing(viewer))
            command = lambda _: viewer.keys.command  # noqa: E731
        if video_path:
            distance = LEAPING_DISTANCE if trial.config.skills.attempt in JUMPS else DISTANCE
            settings = in_mujoco(simulator, "--video").settings
            stage = Stage(model, settings, trial.config.robot.model)
            video = VideoWriter(stage, video_path, size, distance)
            observers.append(filming(stack.enter_context(closing(video))))
        if args.record:
            recorder = Recorder(args.record, trial.config, model, overwrite=args.overwrite)
            observers.append(Recording(stack.enter_context(closing(recorder))))
        if args.demonstration:
            observers.append(demonstration := Demonstration(policy, trial.config, model))
        duration = math.inf if args.viewer and args.duration is None else trial.duration
        try:
            result = run_trial(
                command, duration, trial.config, observers=observers, simulator=simulator
            )
        except RefusedError as error:
            raise InputError(f"{trial.config.skills.attempt} is refused: {error}") from None
    if args.demonstration:
        demonstration.save(shown_path)
    print(_as_json(result) if args.json else _as_text(result))
    for path in filter(None, (args.video, args.record, args.demonstration)):
        print(f"Wrote {path}", file=sys.stderr if args.json else sys.stdout)
    return 0


def _with_skill(trial: TrialSpec, args: argparse.Namespace) -> TrialSpec:
    """After a skill's flag, the robot stands unless it is told to step."""
    if args.jump is None and not args.flip and not args.recover:
        return trial
    changes = {"skills.attempt": "flip" if args.flip else "recover" if args.recover else "jump"}
    for word in " ".join(args.jump or ()).replace(",", " ").split():
        name, equals, value = word.partition("=")
        if name not in _GOAL or not equals:
            raise InputError(f"--jump {word}: write PART=X, with a part of {', '.join(_GOAL)}")
        changes[f"skills.{name}"] = value
    steps = args.gait or args.vx or args.vy or args.yaw_rate
    command = trial.command if steps else replace(trial.command, gait="stand")
    return replace(trial, command=command, config=trial.config.updated(changes))


def _as_json(result: TrialResult) -> str:
    figures = {name: None if math.isnan(value) else value for name, value in result.figures.items()}
    return json.dumps(
        {"fell": result.fell, "fault": result.fault, "notice": result.notice, **figures}
    )


def _as_text(result: TrialResult) -> str:
    figures = result.figures
    outcome = "Fell after" if result.fell else "Stayed up for"
    lines = [f"{outcome} {figures['time']:.2f} s" + (f": {result.fault}" if result.fault else "")]
    if result.notice:
        lines.append(f"Note: {result.notice}")
    for name, label in {**FIGURES, "tick_mean_us": "mean control tick (µs)"}.items():
        if name != "time" and not math.isnan(figures[name]):
            lines.append(f"  {label:<34} {figures[name]:.4g}")
    return "\n".join(lines)
