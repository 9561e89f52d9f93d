"""Settings of jumps, flips and self-righting."""

from __future__ import annotations

from dataclasses import dataclass

from pendular_control.core.settings.declare import choice, number, sized, switch


@dataclass(frozen=True)
class SkillSettings:
    """Jumps. The first five are the goal of the `jump` service, the viewer's key and a trial."""

    forward: float = sized(0.0, -3, 3, "m", "How far ahead the jump lands.")
    sideways: float = sized(0.0, -3, 3, "m", "How far to the left the jump lands.")
    up: float = sized(0.0, -2, 2, "m", "How far above the take-off the jump lands.")
    height: float = sized(
        0.0, 0, 2, "m", "The trunk's rise at the apex; 0 is the least that reaches the goal."
    )
    yaw: float = number(0.0, -7, 7, "rad", "How far the jump turns to the left.")
    effort: float = number(
        0.9,
        0.2,
        1,
        "",
        "Share of the allowed torque that a jump plans with. The rest is left for feedback.",
    )
    exact_turn: bool = switch(True, "Make the whole turn. Otherwise only λ asks for it, against α.")
    attempt: str = choice(
        "none",
        ("none", "jump", "flip", "recover"),
        "What a trial of `sim` or `sweep` does before its command. The nodes have services.",
        live=False,
    )
