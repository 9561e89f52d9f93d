"""Video files of a run, written frame by frame."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

import imageio_ffmpeg

from pendular_control.core.errors import InputError
from pendular_control.robot.shapes import Shapes
from pendular_control.robot.sim.render import Renderer
from pendular_control.robot.sim.simulator import Simulator
from pendular_control.robot.simulation import CONTROL_PERIOD

FRAME_RATE = 25  # Hz; a whole number of both control periods and GIF's hundredths of a second
SIDES = range(16, 4097, 2)  # pixels; H.264 halves the colour planes, so sides must be even
# One palette for the whole film and no dither: flat areas then compress to almost nothing.
_GIF_FILTER = "split[a][b];[a]palettegen=max_colors=64[p];[b][p]paletteuse=dither=none"
_FORMATS = {
    ".mp4": ("libx264", "yuv420p", ["-crf", "20"]),
    ".gif": ("gif", "pal8", ["-vf", _GIF_FILTER]),
}


class VideoWriter:
    """Call `add` whenever `due`, and `close` at the end. It replaces a file at `path`."""

    def __init__(
        self, simulator: Simulator, path: Path, size: tuple[int, int], distance: float = 1.0
    ) -> None:
        """`distance` is the camera's, in metres for a Go1."""
        if path.suffix.lower() not in _FORMATS:
            raise InputError(f"{path}: a video's name must end in {' or '.join(_FORMATS)}")
        if not all(side in SIDES for side in size):
            raise InputError(
                f"a video's sides must be even and from {SIDES[0]} to {SIDES[-1]}, not {size}"
            )
        codec, pixels, options = _FORMATS[path.suffix.lower()]
        self._simulator = simulator
        self._renderer = Renderer(simulator, *size, distance=distance)
        self._next_frame = simulator.elapsed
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

    @property
    def due(self) -> bool:
        """Whether simulated time has reached the next frame."""
        return self._simulator.elapsed > self._next_frame - CONTROL_PERIOD / 2

    def add(self, overlay: Iterable[Shapes] = ()) -> None:
        """Render and encode one frame."""
        self._encoder.send(self._renderer.frame(overlay))
        self._next_frame += 1 / FRAME_RATE

    def close(self) -> None:
        """Finish the file."""
        self._encoder.close()
        self._renderer.close()
