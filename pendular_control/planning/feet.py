"""Each foot's story: where it stands, where it is going, and what to do when the ground differs."""

from __future__ import annotations

import math

import numpy as np

from pendular_control.core.types import Array, State
from pendular_control.core.vectors import Vector
from pendular_control.planning.gait import SPELLS, GaitSchedule
from pendular_control.planning.swing import redraw_swings

EARLY_FROM = 0.55  # share of the swing after which contact ends it
SURE_CONTACT = 0.8
LATE_WINDOW = (0.02, 0.1)  # s after a touchdown was due, in which the gait waits for the ground
REFLEX_SPEED = 1.8  # m/s, above which there is no time for reflexes

HIT_FORCE = 25.0  # N against the direction of travel
HIT_LAG = 0.012  # m by which the foot must also have fallen behind its path
OWN_LEG = 0.1  # m; with another foot this near, what was hit is that leg, not a step
HURDLE_UNTIL = 0.63  # share of the swing after which a blocked foot is set down short instead
HURDLE_TIME = 0.16  # s for a blocked foot to go back, up and over
HURDLE_BACK = 0.03  # m
HURDLE_OVER = 0.105  # m beyond the obstacle's face
HURDLE_HEIGHT = 0.19  # m above where the foot last stood
HURDLE_LANDING = 0.06  # m above that at which it expects the ground

MAX_EXTRA_LIFT = 0.085  # m
EVEN_GROUND = 0.018  # m of roughness that needs no extra lift
LIFT_PER_ROUGHNESS = 2.5
LIFT_MEMORY = 3.0  # s
STEEPNESS = 1.2  # take-off speed at full extra lift, as a share of the mean speed of the climb
LEVEL_TREADS = 0.8  # share of the slope that the cones ignore on rough ground with risers
MAYBE_TREADS = 0.3  # the same with none felt, since the foot of a ramp seems rough too
RISER_MEMORY = 4.0  # s
HEADROOM = 0.1  # m that a foot stays below its hip
ROUGH_SPEED = 0.65  # m/s at full extra lift


class Feet:
    """Places of contact and swing curves. Times are seconds from the moment a plan takes effect."""

    def __init__(self, state: State, hips: Array) -> None:
        self._hips = hips
        self.places = np.repeat(state.foot_position[:, None], SPELLS, axis=1)
        self.pinned = np.zeros(4)  # 1 where a reflex has chosen the next foothold
        self.extra_lift = 0.0
        self.foot_speed = math.inf  # m/s at which the joints may lift a foot
        self.times = np.tile([1.0, 2.0, 3.0], (4, 1))
        self.points = np.repeat(state.foot_position[:, None], 3, axis=1)
        self.velocities = np.zeros((4, 3, 3))
        self._apex, self._descent, self._hurdling = np.zeros((4, 3)), np.zeros(4), np.zeros(4)
        self._at_a_step = [False] * 4  # set down short, so its next swing starts as a hurdle
        self._since_landing = [1.0] * 4
        self._since_hit = math.inf

    @property
    def top_speed(self) -> float:
        """High steps take time."""
        return ROUGH_SPEED * (MAX_EXTRA_LIFT / max(self.extra_lift, 1e-3)) ** 1.5

    def time_to_lift(self, height: float) -> float:
        """The shortest swing that rises by `height`. A cubic peaks at 1.5 times its mean speed."""
        return 3 * height / self.foot_speed

    def follow(
        self,
        state: State,
        schedule: GaitSchedule,
        latency: float,
        reflexes: bool,
        speed: float,
        dt: float,
    ) -> None:
        """Advance the schedule, and bring it and the standing places in line with what is felt."""
        was_swinging = list(schedule.swinging)
        schedule.advance(dt)
        reflexes = reflexes and speed < REFLEX_SPEED
        felt = LIFT_PER_ROUGHNESS * (state.ground_roughness - EVEN_GROUND) if reflexes else 0.0
        self.extra_lift = max(self.extra_lift * (1 - dt / LIFT_MEMORY), min(felt, MAX_EXTRA_LIFT))
        waiting, self._since_hit = False, self._since_hit + dt
        for leg in range(4):
            if schedule.swinging[leg]:
                if not (reflexes and self._react(leg, state, schedule, latency, dt)):
                    continue
                schedule.land(leg)
                self._since_landing[leg] = latency
            else:
                self._since_landing[leg] = (
                    0.0 if was_swinging[leg] else self._since_landing[leg] + dt
                )
            if was_swinging[leg]:
                self.pinned[leg], self._hurdling[leg] = 0.0, self._at_a_step[leg]
                self._at_a_step[leg] = False
            # Until the delay has passed, the foot that is measured is still on its way.
            overdue = self._since_landing[leg] - latency
            if overdue > -0.005:
                self.places[leg, 0] = state.foot_position[leg]
            elif was_swinging[leg]:
                self.places[leg, 0] = self.points[leg, 2]
            late = LATE_WINDOW[0] < overdue < LATE_WINDOW[1] and state.contact[leg] < 0.5
            if reflexes and late and not waiting:
                waiting = True
                schedule.wait_for(leg, dt)

    def _react(
        self, leg: int, state: State, schedule: GaitSchedule, latency: float, dt: float
    ) -> bool:
        """Deal with whatever a swinging foot has met. True if that is the ground."""
        progress = schedule.progress(leg, -latency)
        fx, fy, fz = state.foot_force[leg].tolist()
        shear = math.hypot(fx, fy)
        if shear < fz:
            falling = schedule.time_to_land(leg) + latency < self._descent[leg]
            return falling and progress > EARLY_FROM and state.contact[leg] > SURE_CONTACT
        if shear < HIT_FORCE or progress < 0.1 or self.pinned[leg]:
            return False
        foot, (x, y, _) = state.foot_position[leg], self.points[leg, 2] - self.places[leg, 0]
        ahead = np.array([x, y, 0.0]) / max(math.hypot(x, y), 0.03)
        lag = ahead @ (self.points[leg, 0] + (dt - latency) * self.velocities[leg, 0] - foot)
        if fx * ahead[0] + fy * ahead[1] > -HIT_FORCE or lag < HIT_LAG:
            return False
        if np.count_nonzero(np.hypot(*(state.foot_position - foot).T[:2]) < OWN_LEG) > 1:
            return False
        self.extra_lift, self.pinned[leg], self._since_hit = MAX_EXTRA_LIFT, 1.0, 0.0
        floor = self.places[leg, 0, 2]
        self._apex[leg] = foot - HURDLE_BACK * ahead
        self._apex[leg, 2] = max(floor + HURDLE_HEIGHT, foot[2] + 0.05)
        if progress > HURDLE_UNTIL:
            self._at_a_step[leg] = True
            self.places[leg, 1] = *self._apex[leg, :2], min(self.points[leg, 2, 2], floor)
            left = max(schedule.time_to_land(leg), 0.06)
            self._descent[leg] = 1.0
        else:
            left = max(HURDLE_TIME, self.time_to_lift(self._apex[leg, 2] - foot[2]))
            self._hurdling[leg], self._descent[leg] = 1.0, left / 2
            self.places[leg, 1] = foot + HURDLE_OVER * ahead
            self.places[leg, 1, 2] = self._apex[leg, 2] - HURDLE_HEIGHT + HURDLE_LANDING
        schedule.wait_for(leg, max(left - schedule.time_to_land(leg), 0.0))
        # The new curve starts from the foot as it is, at rest against the obstacle.
        self.points, self.velocities = self.points.copy(), self.velocities.copy()  # the plan's
        self.points[leg], self.velocities[leg] = foot, 0.0
        return False

    def cone_axis(self, normal: Array) -> Vector:
        """The normal of a smooth slope; but steps and rubble offer treads that are nearer level."""
        x, y, z = normal.tolist()
        rough = min(2 * self.extra_lift / MAX_EXTRA_LIFT, 1.0)
        share = 1 - rough * (LEVEL_TREADS if self._since_hit < RISER_MEMORY else MAYBE_TREADS)
        length = math.hypot(share * x, share * y, z)
        return share * x / length, share * y / length, z / length

    def redraw(
        self,
        liftoff: Array,
        touchdown: Array,
        lift: float,
        state: State,
        dt: float,
    ) -> None:
        """Aim every swing at its place in `places`."""
        self.times, self.points, self.velocities = redraw_swings(
            self.times,
            self.points,
            self.velocities,
            dt,
            liftoff,
            touchdown,
            self.places,
            lift + self.extra_lift,
            STEEPNESS * self.extra_lift / MAX_EXTRA_LIFT,
            state.position[2] - HEADROOM + self._hips @ state.rotation[2],
            self._apex,
            self._descent,
            self._hurdling,
        )
