"""How late the reported joint speeds are. Motor drivers filter them, and do not say by how much.

Behind a lag τ, the speed that the angles show exceeds the reported one by τ times its rate of
change. A running robot's legs change speed so fast that 4 ms read as 0.3 m/s of sinking.
"""

from __future__ import annotations

from pendular_control.core.records import Record, array_field
from pendular_control.core.types import Array, State
from pendular_control.numerics.compiled import copy_into, inner
from pendular_control.numerics.vectors import clamp

LONGEST_LAG = 0.01  # s
LONGEST_STEP = 0.005  # s between two samples that can still be compared
LEAST_CHANGE = 0.5  # rad/s between them, below which a change may be noise
FIRMNESS = (2e7, 1e9)  # (rad/s²)² of evidence that the first guess of zero counts for, and the most


class SpeedLag(Record):
    seconds: float
    evidence: float
    position: Array = array_field(12)
    speed: Array = array_field(12)


@inner
def learn_lag(lag: SpeedLag, state: State, dt: float) -> None:
    """Recursive least squares over all joints."""
    for j in range(12 if 0 < dt < LONGEST_STEP else 0):
        change = state.joint_velocity[j] - lag.speed[j]
        if abs(change) > LEAST_CHANGE:
            rate = change / dt
            surplus = (state.joint_position[j] - lag.position[j]) / dt - lag.speed[j] - change / 2
            lag.evidence = min(lag.evidence + rate * rate, FIRMNESS[1])
            step = rate * (surplus - lag.seconds * rate) / (FIRMNESS[0] + lag.evidence)
            lag.seconds = clamp(lag.seconds + step, 0.0, LONGEST_LAG)
    copy_into(lag.position, state.joint_position)
    copy_into(lag.speed, state.joint_velocity)
