"""Each foot's story: where it stands, where it is going, and what to do when the ground differs."""

from __future__ import annotations

import math

import numpy as np

from pendular_control.core.plan import Plan
from pendular_control.core.records import Cell
from pendular_control.core.scale import Scale
from pendular_control.core.seams import Situation
from pendular_control.core.types import Array, State
from pendular_control.planning.behaviours.schedule import GaitSchedule

EARLY_FROM = 0.55  # share of the swing after which contact ends it
SURE_CONTACT = 0.8
LATE_WINDOW = (0.02, 0.1)  # s after a touchdown was due, in which the gait waits for the ground
REFLEX_SPEED = 1.8  # m/s, above which there is no time for reflexes

HIT_FORCE = 25.0  # N against the direction of travel
HIT_LAG = 0.012  # m by which the foot must also have fallen behind its path
OWN_LEG = 0.1  # m; with another foot this near, what was hit is that leg, not a step
STEP_DOWN = 0.05  # m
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
ROUGH_SPEED = 0.65  # m/s at full extra lift


class Feet:
    """Keeps the standing places and the reflexes' choices in a cell of `STEPS`."""

    def __init__(self, state: State, steps: Cell, scale: Scale) -> None:
        self._stood, self._target, self._apex = (
            steps[name][0] for name in ("stood", "target", "apex")
        )
        self._pinned, self._descent = steps["pinned"][0], steps["descent"][0]
        self._hurdling, self._blocked = steps["hurdling"][0], steps["blocked"][0]
        self._stood[:] = state.foot_position
        self._scale, self._most_lift = scale, MAX_EXTRA_LIFT * scale.length
        self.extra_lift = 0.0
        self.foot_speed = math.inf  # m/s at which the joints may lift a foot
        self.sees = False  # the map shows the ground underfoot, so its roughness is no surprise
        self._at_a_step = [False] * 4  # set down short, so its next swing starts as a hurdle
        self._since_landing = [1.0] * 4
        self._since_hit = math.inf

    @property
    def top_speed(self) -> float:
        """High steps take time."""
        return (
            ROUGH_SPEED * self._scale.speed * (self._most_lift / max(self.extra_lift, 1e-3)) ** 1.5
        )

    @property
    def steepness(self) -> float:
        return STEEPNESS * self.extra_lift / self._most_lift

    def time_to_lift(self, height: float) -> float:
        """The shortest swing that rises by `height`. A cubic peaks at 1.5 times its mean speed."""
        return 3 * height / self.foot_speed

    def follow(self, now: Situation, schedule: GaitSchedule, reflexes: bool, speed: float) -> None:
        """Advance the schedule, and bring it and the standing places in line with what is felt."""
        state, last, latency, dt = now.state, now.plan, now.latency, now.dt
        was_swinging = list(schedule.swinging)
        schedule.advance(dt)
        reflexes = reflexes and speed < REFLEX_SPEED * self._scale.speed
        felt = LIFT_PER_ROUGHNESS * (state.ground_roughness - EVEN_GROUND * self._scale.length)
        felt *= not self.sees
        self.extra_lift = max(
            self.extra_lift * (1 - dt / LIFT_MEMORY), min(felt * reflexes, self._most_lift)
        )
        waiting, self._since_hit = False, self._since_hit + dt
        for leg in range(4):
            if schedule.swinging[leg]:
                if not (reflexes and last and self._react(leg, now, last, schedule)):
                    continue
                schedule.land(leg)
                self._since_landing[leg] = latency
            else:
                self._since_landing[leg] = (
                    0.0 if was_swinging[leg] else self._since_landing[leg] + dt
                )
            if was_swinging[leg]:
                self._pinned[leg], self._hurdling[leg] = 0.0, self._at_a_step[leg]
                self._at_a_step[leg] = False
            # Until the delay has passed, the foot that is measured is still on its way.
            overdue = self._since_landing[leg] - latency
            if overdue > -0.005 or last is None:
                self._stood[leg] = state.foot_position[leg]
            elif was_swinging[leg]:
                self._stood[leg] = last.footholds[leg]
            late = LATE_WINDOW[0] < overdue < LATE_WINDOW[1] and state.contact[leg] < 0.5
            if reflexes and late and not waiting:
                waiting = True
                schedule.wait_for(leg, dt)

    def _react(self, leg: int, now: Situation, last: Plan, schedule: GaitSchedule) -> bool:
        """Deal with whatever a swinging foot has met. True if that is the ground."""
        state, progress, size = now.state, schedule.progress(leg, -now.latency), self._scale.length
        fx, fy, fz = state.foot_force[leg].tolist()
        shear, hit = math.hypot(fx, fy), HIT_FORCE * self._scale.mass
        if shear < fz:
            falling = schedule.time_to_land(leg) + now.latency < self._descent[leg]
            return bool(falling and progress > EARLY_FROM and state.contact[leg] > SURE_CONTACT)
        if shear < hit or progress < 0.1 or self._pinned[leg]:
            return False
        if self.sees and last.footholds[leg, 2] < self._stood[leg, 2] - STEP_DOWN * size:
            return False  # what it feels is its own shin on the edge behind it
        foot, (x, y, _) = state.foot_position[leg], last.footholds[leg] - self._stood[leg]
        ahead = np.array([x, y, 0.0]) / max(math.hypot(x, y), 0.03 * size)
        due = last.swing_points[leg, 0] + (now.dt - now.latency) * last.swing_velocities[leg, 0]
        if fx * ahead[0] + fy * ahead[1] > -hit or ahead @ (due - foot) < HIT_LAG * size:
            return False
        if np.count_nonzero(np.hypot(*(state.foot_position - foot).T[:2]) < OWN_LEG * size) == 1:
            late = progress > HURDLE_UNTIL and not self.sees  # short of a seen edge may be a hole
            self._step_over(leg, foot, ahead * size, late, last, schedule)
        return False

    def _step_over(
        self, leg: int, foot: Array, ahead: Array, late: bool, last: Plan, schedule: GaitSchedule
    ) -> None:
        """Go back, up and over what a foot has hit. If it is too `late`, set it down short."""
        self.extra_lift, self._since_hit = self._most_lift, 0.0
        self._pinned[leg] = self._blocked[leg] = 1.0
        floor, apex, size = self._stood[leg, 2], self._apex[leg], self._scale.length
        apex[:] = foot - HURDLE_BACK * ahead
        apex[2] = max(floor + HURDLE_HEIGHT * size, foot[2] + 0.05 * size)
        if late:
            self._at_a_step[leg], self._descent[leg] = True, 1.0
            self._target[leg] = *apex[:2], min(last.footholds[leg, 2], floor)
            left = max(schedule.time_to_land(leg), 0.06)
        else:
            left = max(HURDLE_TIME * self._scale.time, self.time_to_lift(apex[2] - foot[2]))
            self._hurdling[leg], self._descent[leg] = 1.0, left / 2
            self._target[leg] = foot + HURDLE_OVER * ahead
            self._target[leg, 2] = apex[2] - (HURDLE_HEIGHT - HURDLE_LANDING) * size
        schedule.wait_for(leg, max(left - schedule.time_to_land(leg), 0.0))

    def cone_axis(self, normal: Array) -> tuple[float, float, float]:
        """The normal of a smooth slope; but steps and rubble offer treads that are nearer level."""
        x, y, z = normal.tolist()
        rough = min(2 * self.extra_lift / self._most_lift, 1.0)
        share = 1 - rough * (LEVEL_TREADS if self._since_hit < RISER_MEMORY else MAYBE_TREADS)
        length = math.hypot(share * x, share * y, z)
        return share * x / length, share * y / length, z / length
