"""`pendular emulate`."""

from __future__ import annotations

import argparse
import math
import signal
import time
from contextlib import ExitStack, closing, suppress
from dataclasses import fields
from typing import Any

from pendular_control.cli.options import (
    add_config_options,
    add_link_options,
    link_from,
    settings_from,
)
from pendular_control.controller import freeze_garbage
from pendular_control.core.config import Config
from pendular_control.core.errors import InputError
from pendular_control.core.priority import lock_memory, prioritise, receiver_threads
from pendular_control.core.settings.declare import Setting
from pendular_control.robot.go1.emulator import Go1Board, Go1Emulator
from pendular_control.robot.go2.interface import check_interface
from pendular_control.robot.limits import LINKED, with_model
from pendular_control.robot.unitree.board import SILENCE, Condition
from pendular_control.robot.unitree.emulator import Emulator, Network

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
    parser.epilog = (
        "It runs on loopback only. Without --address, a Go1 takes a free port and prints it. "
        "Example: pendular emulate --robot go2 --interface lo --loss 0.05 --jitter 0.005"
    )
    parser.add_argument("--robot", choices=LINKED, default=LINKED[0], help="(default: go1)")
    add_link_options(parser)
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
        "--built-in", action="store_true", help="start a Go2 with its built-in controller on"
    )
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
    config = Config().updated(with_model(args.robot, settings_from(args) | link_from(args)))
    with ExitStack() as stack:
        emulator = stack.enter_context(closing(_build(args, config, condition, network)))
        board = emulator.board
        viewer = None
        if args.viewer:
            from pendular_control.robot.sim.viewer import Viewer

            viewer = stack.enter_context(closing(Viewer(board.simulator, config)))
        stack.callback(
            signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, signal.default_int_handler)
        )
        freeze_garbage()
        if not (viewer or args.lockstep or prioritise([0, *receiver_threads()], _PRIORITY)):
            lock_memory()
        print(f"Emulating a {args.robot.title()} on {emulator.address}", flush=True)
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
        if board.refused:
            print(f"Refused {board.refused} commands; of the last: {board.refusal}")
        print(f"Obeyed {emulator.commands} commands, at {pace:.2f} of real time")
    return 0


def _build(
    args: argparse.Namespace, config: Config, condition: Condition, network: Network
) -> Emulator:
    if args.robot == "go1":
        if args.built_in:
            raise InputError("--built-in needs --robot go2")
        address = args.address or "127.0.0.1:0"  # never go1.address, which is the real robot's
        return Go1Emulator(Go1Board(config, condition), address, network, args.lockstep)
    check_interface(config.go2.interface, "the emulator")
    from pendular_control.robot.go2.emulator import Go2Board, Go2Emulator

    board = Go2Board(config, condition)
    board.select("normal" * args.built_in)
    return Go2Emulator(board, config.go2, network, args.lockstep)


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _activity(emulator: Emulator) -> str:
    if not emulator.commands:
        refusal = emulator.board.refusal
        return f"refusing commands: {refusal}" if refusal else "waiting for a command"
    doing = "driven" if emulator.board.driven else "damping"
    silent = not emulator.lockstep and time.monotonic() - emulator.commanded_at > SILENCE
    return f"no commands; still {doing}" if silent else doing
