"""`pendular emulate`."""

from __future__ import annotations

import argparse
import math
import signal
import time
from contextlib import ExitStack, closing, suppress
from dataclasses import fields
from typing import Any

from pendular_control.cli.options import add_config_options, config_from
from pendular_control.controller import freeze_garbage
from pendular_control.core.priority import lock_memory, prioritise
from pendular_control.core.settings.declare import Setting
from pendular_control.robot.go1.board import SILENCE, Board, Condition
from pendular_control.robot.go1.emulator import Emulator, Network

_PRIORITY = 21  # above the nodes', where allowed: a robot's clock does not wait for a computer
_NUMBERS = {
    "loss": Setting(0.0, "share of datagrams that are lost, each way", "", 0, 1),
    "delay": Setting(0.0, "delay each way", "s", 0, 0.5),
    "jitter": Setting(0.0, "random extra delay, up to this", "s", 0, 0.5),
    "reorder": Setting(0.0, "share of datagrams that later ones overtake", "", 0, 1),
    "corrupt": Setting(0.0, "share of datagrams with a flipped bit", "", 0, 1),
    "temperature": Setting(Condition.temperature, "of the motors at the start", "°C", -20, 127),
    "heating": Setting(0.0, "how fast the motors warm", "°C/s", 0, 100),
    "charge": Setting(Condition.charge, "of the battery at the start", "percent", 0, 100),
    "drain": Setting(0.0, "how fast the battery empties", "percent/s", 0, 100),
    "first_tick": Setting(0, "the robot's clock at the start", "ms", 0, 2**32 - 1),
    "duration": Setting(0.0, "how long to run; 0 is until Ctrl-C", "s", 0, 1e9),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.epilog = "Example: pendular emulate --address 127.0.0.1:8007 --loss 0.05 --jitter 0.005"
    parser.add_argument(
        "--address",
        metavar="HOST:PORT",
        default="127.0.0.1:0",
        help="where to listen, on loopback (default: a free port, which is printed)",
    )
    for name, setting in _NUMBERS.items():
        unit = f", in {setting.unit}" if setting.unit else ""
        parser.add_argument(
            _flag(name),
            metavar="X",
            default=setting.default,
            help=f"{setting.description}{unit} (default: {setting.default:g})",
        )
    parser.add_argument(
        "--on-silence",
        choices=("hold", "damp"),
        default="hold",
        help="what the motors do when commands stop (default: hold the last one)",
    )
    parser.add_argument("--hung", action="store_true", help="hang the robot up by its trunk")
    parser.add_argument(
        "--lockstep", action="store_true", help="step once per new command, not by the clock"
    )
    parser.add_argument("--viewer", action="store_true", help="watch in a window")
    add_config_options(parser)


def run(args: argparse.Namespace) -> int:
    """Serve until the time is up or a signal comes, and say what the motors are told."""
    values: dict[str, Any] = {
        name: setting.check(_flag(name), getattr(args, name)) for name, setting in _NUMBERS.items()
    }
    values |= {"hung": args.hung, "damp_on_silence": args.on_silence == "damp"}
    network = Network(**{item.name: values[item.name] for item in fields(Network)})
    condition = Condition(**{item.name: values[item.name] for item in fields(Condition)})
    config = config_from(args)
    board = Board(config, condition)
    with ExitStack() as stack:
        emulator = stack.enter_context(
            closing(Emulator(board, args.address, network, args.lockstep))
        )
        viewer = None
        if args.viewer:
            from pendular_control.robot.sim.viewer import Viewer

            viewer = stack.enter_context(closing(Viewer(board.simulator, config)))
        stack.callback(
            signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, signal.default_int_handler)
        )
        freeze_garbage()
        if not (viewer or args.lockstep or prioritise([0], _PRIORITY)):
            lock_memory()
        print(f"Emulating a Go1 on {emulator.address}", flush=True)
        began, said = time.monotonic(), ""
        end = began + (values["duration"] or math.inf)
        with suppress(KeyboardInterrupt):
            while time.monotonic() < end and (viewer is None or viewer.is_open):
                emulator.spin_once()
                if viewer and viewer.due:
                    viewer.show()
                if (news := _activity(emulator)) != said:
                    said = news
                    print(f"{board.simulator.elapsed:8.3f} s  {news}", flush=True)
        pace = board.simulator.elapsed / (time.monotonic() - began)
        print(f"Obeyed {emulator.commands} commands, at {pace:.2f} of real time")
    return 0


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _activity(emulator: Emulator) -> str:
    if not emulator.commands:
        return "waiting for a command"
    doing = "driven" if emulator.board.driven else "damping"
    silent = not emulator.lockstep and time.monotonic() - emulator.commanded_at > SILENCE
    return f"no commands; still {doing}" if silent else doing
