"""The limits of `command.`, for a controller that does not know of them."""

from __future__ import annotations

import math
from dataclasses import replace

from pendular_control.core.settings.control import CommandSettings
from pendular_control.core.types import Command


def limited(wanted: Command, last: Command, limits: CommandSettings, dt: float) -> Command:
    """`wanted`, with its velocity clamped, and ramped from that of `last`, which was `dt` ago."""
    vx = vy = yaw_rate = 0.0
    if wanted.gait != "stand":
        vx = min(max(wanted.vx, -limits.max_backward), limits.max_forward)
        vy = min(max(wanted.vy, -limits.max_sideways), limits.max_sideways)
        yaw_rate = min(max(wanted.yaw_rate, -limits.max_yaw_rate), limits.max_yaw_rate)
    gap, step = math.hypot(vx - last.vx, vy - last.vy), limits.acceleration * dt
    if gap > step:
        vx, vy = last.vx + step / gap * (vx - last.vx), last.vy + step / gap * (vy - last.vy)
    turn = limits.yaw_acceleration * dt
    yaw_rate = min(max(yaw_rate, last.yaw_rate - turn), last.yaw_rate + turn)
    return replace(wanted, vx=vx, vy=vy, yaw_rate=yaw_rate)
