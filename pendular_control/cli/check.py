"""`pendular check`."""

from __future__ import annotations

import argparse
import sys
import time
from collections import deque
from contextlib import closing

import numpy as np

from pendular_control.cli.options import (
    add_config_options,
    add_link_options,
    link_from,
    settings_from,
)
from pendular_control.controller import freeze_garbage
from pendular_control.core.config import Config
from pendular_control.core.types import Command
from pendular_control.robot.guard import Guard
from pendular_control.robot.limits import LINKED, loosened_limits, real_config, with_model
from pendular_control.robot.links import open_link
from pendular_control.robot.simulation import CONTROL_PERIOD
from pendular_control.robot.unitree import preflight
from pendular_control.robot.unitree.finding import Finding, judge
from pendular_control.robot.unitree.link import WINDOW, Link
from pendular_control.robot.unitree.state import RobotState
from pendular_control.studies.trial import Tick, run_trial

NOT_READY = 1
_LISTENING = 1.5 * WINDOW  # s
_PROBE_PERIOD = 0.1  # s between commands until the robot answers
_STATES = 100  # that are judged
_TRIAL = 3.0  # s of simulated standing and trotting
_COMFORTABLE, _TOO_MUCH = 0.4, 0.8  # shares of the period; the nodes' messages cost as much again


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.epilog = "Put a Go1 in low-level mode first. Exits with 1 if a check fails."
    parser.add_argument("--robot", choices=LINKED, default=LINKED[0], help="(default: go1)")
    add_link_options(parser)
    add_config_options(parser)


def run(args: argparse.Namespace) -> int:
    """Print the pre-flight list."""
    config = real_config(with_model(args.robot, settings_from(args) | link_from(args)))
    with closing(open_link(config)) as link:
        findings = listen(link, config)
    for finding in findings:
        _show(finding)
    if len(findings) > 1:  # with no link, the rest is not worth the wait
        print("Timing the controller.", file=sys.stderr)
        looser = "; ".join(loosened_limits(config))
        findings += [_computer(config), judge("limits", "conservative", warn=looser)]
        for finding in findings[-2:]:
            _show(finding)
    failed = [finding.name for finding in findings if finding.verdict == "fail"]
    print(f"Not ready: {', '.join(failed)}" if failed else "Ready.")
    return NOT_READY if failed else 0


def listen(link: Link, config: Config) -> list[Finding]:
    """Run the bridge's loop for a moment, sending damping if it must, and judge what comes back."""
    damping = link.encode(Guard(config).output(None, 0.0))
    states: deque[RobotState] = deque(maxlen=_STATES)
    freeze_garbage()
    probe_at = due = now = time.monotonic()
    end = now + _LISTENING
    while now < end:
        # A Go1 only answers those who send. If another controller is holding it up, though,
        # more commands would fight that one: the first state decides.
        if link.must_ask and (states or now >= probe_at):
            link.send(damping)
            probe_at = now + _PROBE_PERIOD
        due = max(due + CONTROL_PERIOD, now)
        time.sleep(max(due - time.monotonic(), 0))
        now = time.monotonic()
        arrived = link.receive(now)
        if arrived and not states:
            end = now + _LISTENING
            motors = preflight.motors_idle(link, arrived, config)
            if link.must_ask and motors.verdict == "fail":
                return [motors]
        states.extend(arrived)
    return preflight.inspect(link, states, config, now)


def _computer(config: Config) -> Finding:
    """Time the real controller, trotting a simulated robot."""
    costs: list[float] = []

    def note(tick: Tick) -> None:
        costs.append(tick.cost)

    run_trial(Command(vx=0.3), _TRIAL, config, observers=[note])
    mean, worst = np.mean(costs), np.percentile(costs, 99)
    text = (
        f"a control tick takes {1e3 * mean:.2f} ms of the {1e3 * CONTROL_PERIOD:g} ms period, "
        f"{1e3 * worst:.2f} ms at p99"
    )
    return judge(
        "computer",
        text,
        fail=bool(mean > _TOO_MUCH * CONTROL_PERIOD) * f"{text}: too slow or too busy",
        warn=bool(mean > _COMFORTABLE * CONTROL_PERIOD) * f"{text}: little to spare",
    )


def _show(finding: Finding) -> None:
    print(f"{finding.verdict.upper():<5} {finding.name:<13} {finding.detail}", flush=True)
