"""Starting ROS, and running the nodes of a process until a signal asks them to stop."""

from __future__ import annotations

import os
import signal
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from tempfile import TemporaryFile
from typing import Any

import rclpy
from rclpy.logging import get_logger, get_logging_directory
from rclpy.signals import SignalHandlerOptions
from rclpy.utilities import get_rmw_implementation_identifier

from pendular_control.core.errors import InputError
from pendular_control.ros.loop import Loop
from pendular_control.ros.middleware import set_up

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def start_ros(arguments: Sequence[str] = (), network: str = "local") -> None:
    """Initialise rclpy to reach as far as `network` says, and leave signals to the caller."""
    notes = set_up(get_rmw_implementation_identifier(), os.environ, network)
    no_file = [] if _can_log() else ["--ros-args", "--disable-external-lib-logs", "--"]
    try:
        rclpy.init(args=[*no_file, *arguments], signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise InputError(f"ROS cannot start: {error}") from None
    for note in notes:
        get_logger("pendular").warning(note)


def _can_log() -> bool:
    """ROS would not start without its log file, which no robot needs."""
    try:
        os.makedirs(folder := get_logging_directory(), exist_ok=True)
        with TemporaryFile(dir=folder, buffering=0) as file:
            return bool(file.write(b"\n"))
    except (OSError, RuntimeError):
        return False


@contextmanager
def running_ros(arguments: Sequence[str], network: str) -> Iterator[Callable[[Any], None]]:
    """Yields a function that names the object whose `stopping` a signal is to set.

    Until it is called, a signal ends the process at once.
    """
    runners: list[Any] = []

    def stop(*_: object) -> None:
        if not runners:  # an exception would be lost inside the compiler's callbacks
            rclpy.try_shutdown()
            os._exit(0)
        runners[0].stopping = True

    for number in _STOP_SIGNALS:
        signal.signal(number, stop)
    try:
        start_ros(arguments, network)
        yield runners.append
    finally:
        for number in _STOP_SIGNALS:  # launch repeats the Ctrl-C that the terminal has sent
            signal.signal(number, signal.SIG_IGN)
        rclpy.try_shutdown()


def run_nodes(
    builders: Sequence[Callable[[], Any]],
    arguments: Sequence[str] = (),
    network: str = "local",
    watch: Callable[[], Iterable[str]] = tuple,
) -> None:
    """Build `ControlNode`s and run them on one control thread. The first is the first to close.

    `arguments` are for ROS. `watch` is called with the nodes' timers, and gives lines to log.
    """
    with running_ros(arguments, network) as on_signal, ExitStack() as cleanup:
        nodes: list[Any] = []
        cleanup.callback(lambda: [node.destroy_node() for node in nodes])
        try:
            for build in builders:
                nodes.append(build())
            loop = Loop(nodes, watch)
            cleanup.callback(loop.close)
            on_signal(loop)
            loop.spin()
        finally:
            for node in nodes:
                node.close()
