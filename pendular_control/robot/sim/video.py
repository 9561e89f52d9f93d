"""Video files, written frame by frame."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

import imageio_ffmpeg

from pendular_control.core.errors import InputError
from pendular_control.core.types import Array
from pendular_control.robot.shapes import Shapes
from pendular_control.robot.sim.render import Renderer
from pendular_control.robot.sim.stage import VIEWS, Stage

FRAME_RATE = 25  # Hz; a whole number of both control periods and GIF's hundredths of a second
SIDES = range(16, 4097, 2)  # pixels; H.264 halves the colour planes, so sides must be even
# Metres to the camera, for a Go1. From the second, a robot on end fits the picture.
DISTANCE, LEAPING_DISTANCE = 1.1, 1.5
# One palette for the whole film and no dither: flat areas then compress to almost nothing.
_GIF_FILTER = "split[a][b];[a]palettegen=max_colors=128[p];[b][p]paletteuse=dither=none"
_FORMATS = {
    ".mp4": ("libx264", "yuv420p", ["-crf", "20"]),
    ".gif": ("gif", "pal8", ["-vf", _GIF_FILTER]),
}


def check_video(path: Path, size: tuple[int, int]) -> None:
    """Raises `InputError` if `VideoWriter` would."""
    if path.suffix.lower() not in _FORMATS:
        raise InputError(f"{path}: a video's name must end in {' or '.join(_FORMATS)}")
    if not all(side in SIDES for side in size):
        raise InputError(
            f"a video's sides must be even and from {SIDES[0]} to {SIDES[-1]}, not {size}"
        )


class VideoWriter:
    """Call `add` for each frame, and `close` at the end. It replaces a file at `path`."""

    def __init__(
        self,
        stage: Stage,
        path: Path,
        size: tuple[int, int],
        distance: float = DISTANCE,
        view: str = "quarter",
    ) -> None:
        check_video(path, size)
        codec, pixels, options = _FORMATS[path.suffix.lower()]
        self._stage, self._renderer = stage, Renderer(stage, *size, *VIEWS[view], distance)
        self._encoder = imageio_ffmpeg.write_frames(
            str(path.absolute()),  # ffmpeg reads a leading dash as a flag, and a colon as a URL
            size,
            fps=FRAME_RATE,
            codec=codec,
            pix_fmt_out=pixels,
            quality=None,
            macro_block_size=1,
            output_params=options,
            ffmpeg_log_level="error",
        )
        self._encoder.send(None)

    def add(self, time: float, qpos: Array, overlay: Iterable[Shapes] = ()) -> None:
        """Render and encode one frame. The first two arguments are those of `Stage.pose`."""
        self._stage.pose(time, qpos)
        self._encoder.send(self._renderer.frame(overlay))

    def close(self) -> None:
        """Finish the file."""
        self._encoder.close()
        self._renderer.close()
