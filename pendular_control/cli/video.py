"""`pendular video`."""

from __future__ import annotations

import argparse
import math
from contextlib import closing

from tqdm import tqdm

from pendular_control.cli.view_options import add_file_options, playback_from, video_size
from pendular_control.core.errors import InputError
from pendular_control.core.files import new_file
from pendular_control.core.types import Mode
from pendular_control.recording.collector import MODE
from pendular_control.robot.sim.stage import VIEWS
from pendular_control.robot.sim.video import (
    DISTANCE,
    FRAME_RATE,
    LEAPING_DISTANCE,
    VideoWriter,
    check_video,
)

_LIMITS = {"speed": (0.01, 100.0), "distance": (0.3, 30.0)}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.epilog = "Example: pendular video run.mcap --out run.mp4 --view side --speed 0.25"
    add = parser.add_argument
    add("recording", metavar="RECORDING", help="an .mcap file, or a `ros2 bag` folder")
    add("--out", required=True, metavar="FILE", help="the film, as .mp4 or .gif")
    add("--view", choices=VIEWS, default="quarter", help="of the camera (default: %(default)s)")
    add("--distance", type=float, metavar="M", help=f"to the camera, for a Go1 ({DISTANCE:g})")
    add("--speed", type=float, default=1.0, metavar="X", help="below 1 is slow motion")
    add("--start", type=float, default=0.0, metavar="S", help="leave out what comes before")
    add("--end", type=float, default=math.inf, metavar="S", help="leave out what comes after")
    add("--no-overlay", action="store_true", help="only the robot and the ground")
    add("--size", metavar="WxH", default="960x540", help="pixels (default: %(default)s)")
    add("--overwrite", action="store_true", help="replace a file that exists")
    add("--namespace", metavar="NAME", help="the robot to film, in a bag that has several")
    add_file_options(parser)


def run(args: argparse.Namespace) -> int:
    """Write the film."""
    for name, (least, most) in _LIMITS.items():
        if (value := getattr(args, name)) is not None and not least <= value <= most:
            raise InputError(f"--{name} {value:g} must be from {least:g} to {most:g}")
    path, size = new_file(args.out, overwrite=args.overwrite), video_size(args.size, "--size")
    check_video(path, size)
    playback = playback_from(args)
    start, end = max(args.start, playback.start), min(args.end, playback.end)
    if not start <= end:
        raise InputError(
            f"--start and --end leave nothing of the recording, which runs from "
            f"{playback.start:.2f} to {playback.end:.2f} s"
        )
    stage, step = playback.stage(args.model, args.scene), args.speed / FRAME_RATE
    modes = {event.text for event in playback.run.events if event.source == MODE}
    distance = args.distance or (
        LEAPING_DISTANCE if Mode.JUMPING.name.lower() in modes else DISTANCE
    )
    frames = range(1 + math.floor((end - start) / step + 1e-9))
    with closing(VideoWriter(stage, path, size, distance, args.view)) as video:
        for frame in tqdm(frames, unit=" frames", delay=2, leave=False, disable=None):
            moment = playback.at(start + frame * step)
            shapes = [] if args.no_overlay else moment.shapes(stage.robot)
            video.add(moment.time, moment.qpos(stage.robot), shapes)
    print(f"Wrote {path}")
    return 0
