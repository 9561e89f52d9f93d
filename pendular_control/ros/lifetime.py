"""Starting ROS, and running a node until a signal asks it to stop."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Callable
from typing import Any

import rclpy
from rclpy.signals import SignalHandlerOptions
from rclpy.utilities import get_rmw_implementation_identifier

from pendular_control.core.errors import InputError
from pendular_control.ros.middleware import apply_settings

_BAD_INPUT = 2
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def start_ros(arguments: list[str] | None = None) -> None:
    """Initialise rclpy with the shipped middleware settings, and leave signals to the caller."""
    apply_settings(get_rmw_implementation_identifier(), os.environ)
    try:
        rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise InputError(f"ROS cannot start: {error}") from None


def run_node(build: Callable[[], Any]) -> int:
    """Build a node, run it until a signal asks it to stop, and return the exit status.

    The node needs `spin`, `close`, `stopping` and `exit_status`, as a `ControlNode` has them.
    """
    node: Any = None

    def stop(*_: object) -> None:
        if node is None:  # an exception would be lost inside the compiler's callbacks
            rclpy.try_shutdown()
            os._exit(0)
        node.stopping = True

    for number in _STOP_SIGNALS:
        signal.signal(number, stop)
    try:
        start_ros()
        node = build()
        node.spin()
    except InputError as error:
        print(f"pendular: {error}", file=sys.stderr)
        return _BAD_INPUT
    finally:
        for number in _STOP_SIGNALS:  # launch repeats the Ctrl-C that the terminal has sent
            signal.signal(number, signal.SIG_IGN)
        if node is not None:
            node.close()
            node.destroy_node()
        rclpy.try_shutdown()
    return int(node.exit_status)
