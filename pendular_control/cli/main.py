"""Entry point of `pendular`. Each command is a module with `add_arguments` and `run`."""

from __future__ import annotations

import argparse
import os
import re
import sys
import warnings
from collections.abc import Sequence
from difflib import get_close_matches
from importlib import import_module
from typing import NoReturn

from pendular_control import __version__
from pendular_control.core.errors import InputError

COMMANDS = {
    "sim": "One closed-loop run in MuJoCo, without ROS.",
    "up": "Start the four nodes without `ros2 launch`.",
    "demo": "Start the nodes, drive the simulated robot and say what it did.",
    "reproduce": "Run the paper's tests and draw its figures.",
    "leg": "Studies of the planar three-link leg.",
    "view": "Show the running graph, or a recording, in a browser.",
    "video": "Turn a recording into a film.",
    "check": "Pre-flight checks of a Go1 or a Go2. Never moves it.",
    "release": "Lay a Go2 down, and switch its built-in controller off.",
    "emulate": "A simulated Go1 or Go2 behind the real protocol.",
    "report": "Turn a recording into one HTML page.",
    "sweep": "Closed-loop trials over a grid of settings.",
    "bench": "Measure what the controller can do and what it costs.",
}
BAD_INPUT = 2
INTERRUPTED = 130
PIPE_CLOSED = 141


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(BAD_INPUT, f"{self.prog}: {message} (see --help)\n")

    def refuse(self, words: list[str]) -> NoReturn:
        """Name what is not understood, and the option that was probably meant."""
        options = re.findall(r"--[\w-]+", self.format_usage())
        nearest = get_close_matches(words[0].partition("=")[0], options, 1, 0.7)
        hint = "".join(f"; the nearest option is {option}" for option in nearest)
        self.error(f"unrecognized arguments: {' '.join(words)}{hint}")


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    # The matrices are tiny, so BLAS threads would only fight the other nodes for cores.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    warnings.formatwarning = lambda message, *_, **__: f"warning: {message}\n"
    words = list(sys.argv[1:] if argv is None else argv)
    parser = _Parser(prog="pendular", description="Make a Unitree Go1 walk and run.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if words[:1] == [name]:  # only the chosen command's imports are paid for
            module = import_module(f"pendular_control.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    args, unknown = parser.parse_known_args(words)
    if unknown:
        commands.choices[args.command].refuse(unknown)
    try:
        status = int(args.run(args))
        sys.stdout.flush()
        return status
    except InputError as error:
        print(f"pendular {args.command}: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except OSError as error:  # such as a disk that fills while results are written
        print(f"pendular {args.command}: {error}", file=sys.stderr)
        return BAD_INPUT
