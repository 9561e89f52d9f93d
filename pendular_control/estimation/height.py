"""The height in `odom`, from the slope between the feet and the distance that they travel.

Integrated leg speeds drift in height, because soft feet lose a little at each step. All four feet
share that loss, so the slope between them is free of it. Slopes are complex numbers.
"""

from __future__ import annotations

import math

from pendular_control.core.constants import GRAVITY
from pendular_control.core.records import Record, array_field
from pendular_control.core.types import Array, State
from pendular_control.estimation.tilt import Tilt, interrupt, is_sloping, learn_tilt, squared
from pendular_control.numerics.compiled import copy_into, inner
from pendular_control.numerics.vectors import ZERO, Vec3, cross, norm, row, store

MEAN_TIME = 0.3  # s, about a stride, over which each foot's place is averaged
BEARING = 0.15  # weights; a foot that bears less may be landing or lifting, and hardly counts
LIGHTEST = 0.01  # weights that any planted foot counts for, since a robot may sense no force
STEP = 0.02  # m off the slope at which a foot has met a step
BEND = 0.035  # m more for each metre from its mean place, which a runner leaves far behind
STEP_TIME = 0.9  # s until the means have forgotten a step
LEAST_AREA = 0.01  # m² between the feet, below which they span no plane


class Height(Record):
    places: Array = array_field(4, 3)  # of the feet, averaged by their loads
    loads: Array = array_field(4)  # in weights, averaged over the same time
    slope: complex  # between those places, in `odom`
    unsettled: float  # s until they have forgotten the last step
    tilt: Tilt


@inner
def restart(height: Height, state: State) -> None:
    """Start again where the feet are. The tilt belongs to the robot, and is kept."""
    copy_into(height.places, state.foot_position)
    for leg in range(4):
        height.loads[leg] = 0.0
    interrupt(height.tilt)


@inner
def correction(height: Height, state: State, raised: bool, size: float, dt: float) -> float:
    """What to add to the height, so that the feet rise as their slope says.

    Among steps a slope says too little, and only the tilt is made up for.
    """
    moved, places, tilt = _average_places(height, state, size, dt), height.places, height.tilt
    ahead = 0.5 * (row(places, 0) + row(places, 1) - row(places, 2) - row(places, 3))
    left = 0.5 * (row(places, 1) + row(places, 3) - row(places, 0) - row(places, 2))
    normal = cross(ahead, left)
    if normal.z < LEAST_AREA * size**2:
        interrupt(tilt)
        return 0.0
    height.slope = complex(normal.x, normal.y) * (-1 / normal.z)
    heading, travel = complex(ahead.x, ahead.y), complex(moved.x, moved.y)
    heading *= 1 / math.sqrt(squared(heading))
    if height.unsettled > 0:
        interrupt(tilt)
        shift = -(tilt.value * heading * travel.conjugate()).real
    elif raised:
        distance = math.sqrt(squared(travel)) / size
        learn_tilt(tilt, height.slope, heading, distance, state.angular_velocity_body[2], dt)
        slope = height.slope - tilt.value * heading if is_sloping(tilt) else 0j
        shift = (slope * travel.conjugate()).real - moved.z
    else:  # it lies, and its feet need not be on the ground
        interrupt(tilt)
        shift = -moved.z
    for leg in range(4):
        places[leg, 2] += shift
    return shift


@inner
def _average_places(height: Height, state: State, size: float, dt: float) -> Vec3:
    """Take in the planted feet, and say how far the centre of the places has moved."""
    moved, blend = ZERO, dt / (MEAN_TIME + dt)
    height.unsettled -= dt
    for leg in range(4):
        borne = max(state.foot_force[leg, 2] / (state.mass * GRAVITY) - BEARING, 0.0)
        load = borne + LIGHTEST if state.contact[leg] > 0.5 else 0.0
        height.loads[leg] += blend * (load - height.loads[leg])
        if load > 0:
            gap = row(state.foot_position, leg) - height.places[leg]
            miss = gap.z - height.slope.real * gap.x - height.slope.imag * gap.y
            if load > 0.5 * height.loads[leg] and abs(miss) > STEP * size + BEND * norm(gap):
                height.unsettled = STEP_TIME
            change = blend * load / height.loads[leg] * gap
            store(height.places[leg], height.places[leg] + change)
            moved += 0.25 * change
    return moved
