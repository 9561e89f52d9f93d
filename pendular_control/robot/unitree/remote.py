"""The wireless remote. In low-level mode the robot only reports it, so its meaning is ours."""

from __future__ import annotations

import math
from dataclasses import dataclass

from pendular_control.core.settings.control import CommandSettings

_R1, _B, _UP, _DOWN = (1 << bit for bit in (0, 9, 12, 14))
STOP = _B  # with any other button too, so the factory's L2+B keeps its meaning
STAND = _R1 | _UP  # neither chord is part of the sequence that enters low-level mode
LIE_DOWN = _R1 | _DOWN
DEAD_ZONE = 0.08
_FULL_SCALE = 1.1  # a reading beyond this is not a stick's


@dataclass(frozen=True, slots=True)
class Remote:
    """Buttons as a bit mask. Sticks span −1 to 1, positive right and forward."""

    buttons: int = 0
    left_x: float = 0.0
    left_y: float = 0.0
    right_x: float = 0.0

    def holds(self, chord: int) -> bool:
        """Whether every button of `chord` is down."""
        return self.buttons & chord == chord

    @property
    def centred(self) -> bool:
        """Whether no stick asks for motion."""
        return not any(map(_deflection, (self.left_x, self.left_y, self.right_x)))

    def velocity(self, limits: CommandSettings) -> tuple[float, float, float]:
        """vx, vy and yaw rate. A stick at its end asks for the limit."""
        forward = _deflection(self.left_y)
        return (
            forward * (limits.max_forward if forward > 0 else limits.max_backward),
            _deflection(-self.left_x) * limits.max_sideways,
            _deflection(-self.right_x) * limits.max_yaw_rate,
        )


def _deflection(stick: float) -> float:
    if not DEAD_ZONE < abs(stick) < _FULL_SCALE:  # also a NaN
        return 0.0
    return math.copysign(min((abs(stick) - DEAD_ZONE) / (1 - DEAD_ZONE), 1.0), stick)
