"""The slope that a level floor seems to have, through joint offsets and an IMU that sits askew.

This tilt turns with the robot, and a real slope does not. On a straight path nothing tells them
apart, so a slight slope is taken for the tilt if it is the first, or lasts longer than ramps do.
Slopes and headings are complex numbers, and the tilt's parts are ahead and to the left.
"""

from __future__ import annotations

from pendular_control.core.records import Record
from pendular_control.numerics.compiled import inner

LEVEL = (0.009, 0.012)  # rad ahead and aside by which the tilt varies with the speed and the gait
LARGEST = 4.5  # times that; joint zeros and an IMU that are each off by 0.02 rad stay within it
SMOOTHING_TIME = 0.2  # s, against the rocking of a bound or a pace
FOLLOWING_DISTANCE = 2.0  # m of level floor in which the tilt follows a change
FIRST_TIME = 0.4  # s for which the first slope must be steady
LONGEST_RAMP = 20.0  # m
TURN_MEMORY = (3.0, 10.0)  # rad and m in which the slopes of a turn are forgotten
FASTEST_TURN = 1.5  # rad/s; any faster, and the mean places of the feet draw together
TURN_SPREAD = 0.25  # the variance of the headings in a turn of about 110°
PLANE_MISS = 0.003  # rad, rms, by which the slopes of a turn may miss one plane


class Turn(Record):
    """Sums over the recent past, weighted by the angle turned."""

    angle: float
    heading: complex
    slope: complex
    product: complex  # of the slope and the heading's conjugate
    heading_squared: float
    slope_squared: float


class Tilt(Record):
    value: complex
    known: bool
    slope: complex  # as it seems, in `odom`; smoothed, as is the next
    heading: complex
    steady: complex  # the mean of a slope that has not changed of late, in the tilt's axes
    steady_time: float
    steady_distance: float
    turn: Turn


@inner
def squared(a: complex) -> float:
    return a.real**2 + a.imag**2


@inner
def _is_level(slope: complex, times: float = 1.0) -> bool:
    return (slope.real / LEVEL[0]) ** 2 + (slope.imag / LEVEL[1]) ** 2 < times**2


@inner
def _seeming(tilt: Tilt) -> complex:
    """The smoothed slope in the tilt's axes. Both averages start from zero, which cancels."""
    return tilt.slope * tilt.heading.conjugate() * (1 / squared(tilt.heading))


@inner
def is_sloping(tilt: Tilt) -> bool:
    """Whether the ground slopes by more than the tilt can explain."""
    return not _is_level(_seeming(tilt) - tilt.value, 1.0 if tilt.known else LARGEST)


@inner
def interrupt(tilt: Tilt) -> None:
    """The slopes to come may be of other ground."""
    tilt.slope = tilt.heading = 0j
    tilt.steady_time = 0.0
    _fade(tilt.turn, 0.0)


@inner
def learn_tilt(
    tilt: Tilt, slope: complex, heading: complex, distance: float, yaw_rate: float, dt: float
) -> None:
    """Take in the slope that the ground seems to have, `distance` further on."""
    blend = dt / (SMOOTHING_TIME + dt)
    tilt.slope += blend * (slope - tilt.slope)
    tilt.heading += blend * (heading - tilt.heading)
    seeming = _seeming(tilt)
    _fit_turn(tilt, abs(yaw_rate) * dt * (abs(yaw_rate) < FASTEST_TURN), distance)
    if tilt.known and _is_level(seeming - tilt.value):
        tilt.value += (seeming - tilt.value) * min(distance / FOLLOWING_DISTANCE, 1.0)
        tilt.steady_time = 0.0
        return
    if tilt.steady_time == 0 or not _is_level(seeming - tilt.steady):
        tilt.steady_time = tilt.steady_distance = 0.0
    tilt.steady_time += dt
    tilt.steady_distance += distance
    tilt.steady += (seeming - tilt.steady) * (dt / tilt.steady_time)
    lasting = tilt.steady_distance > LONGEST_RAMP if tilt.known else tilt.steady_time > FIRST_TIME
    if lasting and _is_level(seeming, LARGEST):
        tilt.value, tilt.known = seeming, True


@inner
def _fade(turn: Turn, kept: float) -> None:
    turn.angle *= kept
    turn.heading *= kept
    turn.slope *= kept
    turn.product *= kept
    turn.heading_squared *= kept
    turn.slope_squared *= kept


@inner
def _fit_turn(tilt: Tilt, angle: float, distance: float) -> None:
    """Fit slope = plane + tilt × heading by least squares, and let it overrule a wrong tilt."""
    turn, slope, heading = tilt.turn, tilt.slope, tilt.heading
    _fade(turn, 1 / (1 + angle / TURN_MEMORY[0] + distance / TURN_MEMORY[1]))
    turn.angle += angle
    turn.heading += angle * heading
    turn.slope += angle * slope
    turn.product += angle * slope * heading.conjugate()
    turn.heading_squared += angle * squared(heading)
    turn.slope_squared += angle * squared(slope)
    if turn.angle < 1:
        return
    share = 1 / turn.angle
    spread = share * (turn.heading_squared - share * squared(turn.heading))
    if spread < TURN_SPREAD:
        return
    fitted = (turn.product - share * turn.slope * turn.heading.conjugate()) * (share / spread)
    miss = share * (turn.slope_squared - share * squared(turn.slope)) - spread * squared(fitted)
    agrees = tilt.known and _is_level(fitted - tilt.value)
    if miss < PLANE_MISS**2 and _is_level(fitted, LARGEST) and not agrees:
        tilt.value, tilt.known = fitted, True
