"""What the commands that show or film a run share."""

from __future__ import annotations

import argparse
import os
import sys
import time
import webbrowser
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import TYPE_CHECKING, TextIO

from pendular_control.core.errors import InputError

if TYPE_CHECKING:
    from pendular_control.viewing.page import Page
    from pendular_control.viewing.playback import Playback

_POLL = 0.1  # s


def add_page_options(parser: argparse.ArgumentParser, optional: bool = True) -> None:
    """Add `--port`, and `--view` if the page is optional."""
    if optional:
        parser.add_argument("--view", action="store_true", help="watch in a browser")
    parser.add_argument(
        "--port", type=int, default=8080, help="of the page; 0 is any (default: %(default)s)"
    )


def add_file_options(parser: argparse.ArgumentParser) -> None:
    """Add `--model` and `--scene`, since a path that a recording or a graph names is not opened."""
    parser.add_argument("--model", default="", help="the robot's URDF or profile, for its meshes")
    parser.add_argument("--scene", default="", help="the MJCF file that the simulator was given")


def has_display() -> bool:
    """Whether a window can open."""
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def video_size(text: str, flag: str) -> tuple[int, int]:
    """Pixels, from WIDTHxHEIGHT."""
    try:
        width, height = map(int, text.lower().split("x"))
    except ValueError:
        raise InputError(f"{flag} {text}: write WIDTHxHEIGHT, such as 640x360") from None
    return width, height


def playback_from(args: argparse.Namespace) -> Playback:
    """Read the recording, and warn of what is amiss with it."""
    from pendular_control.viewing.playback import Playback

    playback = Playback(args.recording, args.namespace)
    for warning in playback.run.warnings:
        print(f"warning: {warning}", file=sys.stderr)
    return playback


def announce(page: Page, file: TextIO | None = None) -> None:
    """Print the page's address, and open it for a person at a desktop."""
    print(f"The page is at {page.url}", file=file, flush=True)
    if sys.stdout.isatty() and (has_display() or sys.platform == "darwin"):
        webbrowser.open(page.url)


@contextmanager
def attended(port: int) -> Iterator[Page]:
    """A page for a run that ends. In a terminal it waits to be opened, and outlasts the run."""
    from pendular_control.viewing.page import Page

    with closing(Page(port)) as page:
        announce(page, sys.stderr)
        if sys.stdout.isatty():
            print("The run starts when it is opened.", file=sys.stderr)
            while not page.server.get_clients():
                time.sleep(_POLL)
        yield page
        if sys.stdout.isatty():
            print("The page stays until Ctrl-C.", file=sys.stderr)
            with suppress(KeyboardInterrupt):
                page.server.sleep_forever()
