"""Walking by touch: what steps that only the feet have found mean for the body."""

from __future__ import annotations

import cmath
import math

from pendular_control.core.seams import Situation
from pendular_control.model.robot_model import RobotModel
from pendular_control.planning.behaviours import schedule as timetable
from pendular_control.planning.behaviours.brief import Guide
from pendular_control.planning.behaviours.feet import Feet
from pendular_control.terrain.footprints import STAIR, Footprints, Profile

# These figures are for a Go1.
FASTEST, SLOWING, SLOWEST = 0.8, 1.8, 0.3  # m/s; less for each metre of a step; the least
LEAD, LEAD_RANGE = 0.14, 0.07  # m ahead of its feet at which the body waits, and slows before that
GROPING = 0.7  # share of the speed that is left while a foot has yet to find the ground
BEYOND_RISER = 0.1  # m past a riser at which a hip waits for its foot to get up
TOE = 0.045  # m behind the leading feet at which the centre of mass waits
CREEPING_TIME = 0.25  # s in which the last of the way to either is covered
TIPPING = 0.02  # m from the leading feet within which the capture point counts as past them
NEAR = 0.3  # m from a foot within which a step counts
FADING = 1.0  # s in which a step that has been passed is forgotten
LEVELLING = 0.08  # s in which the body follows the feet's levels
FOLLOW_UP, FOLLOW_DOWN = 0.5, 0.65  # shares of a swing's change of level that it follows early
READY = 0.3  # share of a riser just ahead by which it rises beforehand
LONGEST = 0.358  # m to which a leg may stretch
STEEPEST = 0.6  # gradient
SWING, SWING_PER_RISE, OVERLAP = 0.17, 0.22, 1.19  # s; s per m; stance over swing
CLEARANCE = 0.05  # m by which a foot passes over an edge
SPREAD = complex(0.029, 0.018)  # m, as a `Guide` has it, from steps of 10 cm on


class Touch:
    """The blind counterpart of `Sight`."""

    def __init__(self, model: RobotModel, feet: Feet) -> None:
        self._model, self._feet = model, feet
        self.bearing, self.direction = 0.0, 1 + 0j  # of travel: from the heading, and in `odom`
        self.profiles: list[Profile] = []  # along each foot's track
        self._rise, self._looked = 0.0, -math.inf
        self._levels = [0.0, 0.0]  # of the front and the rear feet

    def look(self, now: Situation, height: float, foot_speed: float) -> Guide:
        """`height` is the trunk's above the feet, and `foot_speed` how fast they can be lifted."""
        state, command, scale = now.state, now.command, self._model.scale
        yaw, since = now.body.roll_pitch_yaw.item(2), state.time - self._looked
        self._looked = state.time
        if command.vx or command.vy:
            self.bearing = math.atan2(command.vy, command.vx)
        self.direction = cmath.rect(1.0, yaw + self.bearing)
        stood = [(complex(x, y), z) for x, y, z in self._feet.steps.stood.tolist()]
        planted = (self._feet.since_landing > 0) & (state.contact > 0.5)
        standing = [foot for foot, is_down in zip(stood, planted, strict=True) if is_down]
        found = Footprints(self._feet.found, scale.length)
        self.profiles = [found.profile(*foot, self.direction, standing) for foot in stood]
        edges = (edge for profile in self.profiles for edge in profile.edges)
        near = (abs(edge.rise) for edge in edges if abs(edge.middle) < NEAR * scale.length)
        self._rise = max([self._rise * math.exp(-since / (FADING * scale.time)), *near])

        hips = self._model.legs["hip"] @ state.rotation.T + state.position
        past = [self._along(complex(*hips[leg, :2]) - stood[leg][0]) for leg in range(4)]
        blend = 1 - math.exp(-since / (LEVELLING * scale.time))
        for end in range(2):
            self._levels[end] += blend * (self._level(now, end, past, height) - self._levels[end])
        front, rear = self._levels
        sine = min(max((front - rear) / (2 * self._model.half_length), -0.9), 0.9)
        gradient = min(max(sine / math.sqrt(1 - sine**2), -STEEPEST), STEEPEST)
        top_speed, left_behind = self._pace(now, past)
        swing = SWING * scale.time + SWING_PER_RISE * self._rise / scale.speed
        return Guide(
            top_speed=top_speed,
            feels=True,
            has_ground=True,
            ground=(front + rear) / 2,
            slope=cmath.rect(gradient, yaw),
            overlap=OVERLAP,
            least_swing=max(swing, 2.5 * (self._rise + CLEARANCE * scale.length) / foot_speed),
            spread=SPREAD * min(self._rise / 0.1, scale.length),
            left_behind=left_behind,
        )

    def _along(self, offset: complex) -> float:
        return (offset / self.direction).real

    def _riser(self, leg: int) -> tuple[float, float]:
        """The distance to a riser that is just ahead of a foot, and its height."""
        edge = next((e for e in self.profiles[leg].edges if e.far > 0), None)
        size = self._model.scale.length
        if edge and edge.rise > STAIR * size and edge.near < BEYOND_RISER * size:
            return edge.near, edge.rise
        return math.inf, 0.0

    def _level(self, now: Situation, end: int, past: list[float], height: float) -> float:
        """Where the front or the rear of the body takes the ground to be. Both legs reach it."""
        feet, size = self._feet, self._model.scale.length
        total, highest = 0.0, math.inf
        for leg in (2 * end, 2 * end + 1):
            lowest, off = feet.steps.stood.item(leg, 2), past[leg]
            level = lowest + READY * self._riser(leg)[1]
            if feet.schedule.swinging[leg] and now.plan:
                aim = now.plan.footholds.item(leg, 2)
                progress = timetable.progress(feet.schedule, leg, 0.0)
                share = (FOLLOW_UP if aim > level else FOLLOW_DOWN) * min(2 * progress, 1.0)
                level += (1.0 if feet.steps.sinking[leg] else share) * (aim - level)
                lowest, off = min(aim, level), 0.0
            reach = math.sqrt(max((LONGEST * size) ** 2 - off**2, 0.07 * size**2))
            total, highest = total + level, min(highest, lowest + reach - height)
        return min(total / 2, highest)

    def _pace(self, now: Situation, past: list[float]) -> tuple[float, int]:
        """The speed at which the body stays over its feet, and the feet that it has left behind."""
        state, feet, scale = now.state, self._feet, self._model.scale
        size = scale.length
        ahead = [
            self._along(complex(x, y)) for x, y, _ in (state.foot_position - state.com).tolist()
        ]
        third, fourth = sorted(ahead)[2:]
        way = (third + fourth) / 2 - TOE * size
        for leg in range(4):
            if not feet.schedule.swinging[leg]:
                way = min(way, self._riser(leg)[0] + BEYOND_RISER * size - past[leg])
        groping = feet.hits.any() or feet.since_miss < 0.015
        share = min(
            max((LEAD + sum(ahead) / 4 / size) / LEAD_RANGE, 0.0), GROPING if groping else 1.0
        )
        speed = share * max(FASTEST - SLOWING * self._rise / size, SLOWEST) * scale.speed
        capture = self._along(complex(*state.com_velocity[:2])) * self._model.pendulum_time
        tipping = (third + fourth) / 2 - capture < TIPPING * size
        left_behind = sum(1 << leg for leg in range(4) if tipping and ahead[leg] < third)
        return min(speed, max(way, 0.0) / (CREEPING_TIME * scale.time)), left_behind
