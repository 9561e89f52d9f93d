"""The mapper: scans and the robot's recent poses in, a `HeightMap` out."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import deque
from operator import attrgetter

import numpy as np

from pendular_control.core.config import Config
from pendular_control.core.scan import Scan, thinning
from pendular_control.core.types import Array, State
from pendular_control.model.robot_model import RobotModel
from pendular_control.terrain.footing import grade
from pendular_control.terrain.fusion import Field, drop_points, fuse
from pendular_control.terrain.height_map import CELL, CELLS, HeightMap

KEPT_STATES = 500  # a second's worth
NEAREST_STATE = 0.03  # s from a scan's stamp, beyond which a state does not give its pose
LEAST_AGREEMENT = 0.4  # share of neighbouring cells at one height, below which a scan is noise
MOVING = 0.1  # m/s at which two scans cannot be the same
LEAD = 35  # cells by which the map's centre is ahead of the trunk, towards the sensor
SLACK = 8  # cells by which it may lag before the map rolls
UPRIGHT = 0.5  # cosine of the tilt beyond which the robot has fallen, and odometry is lost
CARRIED = 0.6  # share of the weight off the feet at which, in a second, it is lost too
_LAYERS = {"height": math.nan, "variance": 0.0, "doubt": 0.0, "stamp": -math.inf}


class Mapper:
    """A rolling height map of a fixed size. A scan of no use leaves it as it was, and says why."""

    def __init__(self, config: Config, model: RobotModel, warm: bool = True) -> None:
        """Unless `warm`, the kernels compile at the first scan, and not now."""
        self._side = CELL * model.scale.length
        self._field = Field.new()
        self._field[0].robot, self._field[0].side = model.record[0], self._side
        self._states: deque[State] = deque(maxlen=KEPT_STATES)
        self.remember = self._states.append  # to be called with every `State`
        self.configure(config)
        self.reset()
        if warm:
            self._warm_up()

    def _warm_up(self) -> None:
        nothing = self._field, State().record, np.zeros((0, 3)), np.zeros(3)
        drop_points(*nothing)
        fuse(self._field, State().record, np.zeros(3), 1.0)
        grade(self._field, 0.0, HeightMap.blank().record)

    def configure(self, config: Config) -> None:
        self._lifetime = config.terrain.memory

    def reset(self) -> None:
        """Forget the ground."""
        field = self._field[0]
        field.lowest[:], field.highest[:], field.corner[:] = math.inf, -math.inf, 0.0
        for name, blank in _LAYERS.items():
            self._field[name][:] = blank
        self._corner = np.zeros(2, int)  # in cells
        self._last = np.zeros((0, 3))
        self.map = HeightMap.blank(side=self._side)

    def update(self, scan: Scan) -> HeightMap:
        """The map with this scan in it."""
        problem = self._take(scan)
        if problem:
            self.map = HeightMap(self.map.record, problem)
        return self.map

    def _take(self, scan: Scan) -> str:
        states = self._states
        if not states:
            return "there is no state yet"
        newest = states[-1]
        if newest.time < self.map.time:  # the clock has been set back, and odometry with it
            self.reset()
        if newest.rotation[2, 2] < UPRIGHT or all(each.carried > CARRIED for each in states):
            self.reset()
            return "the robot is not on its feet"
        state = self._state_at(scan.time)
        if not state.valid or abs(state.time - scan.time) > NEAREST_STATE:
            age = newest.time - scan.time
            return f"its scans are stamped {abs(age):.1f} s {'ago' if age > 0 else 'ahead'}"
        points = scan.points.take(thinning(len(scan.points)), axis=0).astype(float, order="C")
        self._roll(state, scan.origin)
        agreement = drop_points(self._field, state.record, points, scan.origin)
        if math.isnan(agreement):
            return "it sees no ground"
        if agreement < LEAST_AGREEMENT:
            return "its scans are noise"
        repeated, self._last = points.tobytes() == self._last.tobytes(), points
        if repeated and np.linalg.norm(state.velocity) > MOVING:
            return "its picture is frozen"
        fuse(self._field, state.record, scan.origin, self._lifetime)
        self.map = HeightMap.blank(max(state.time, self.map.time))
        grade(self._field, state.ground_point.item(2), self.map.record)
        return ""

    def _state_at(self, time: float) -> State:
        states = self._states
        while states[0].time > states[-1].time:  # from before the clock was set back
            states.popleft()
        after = bisect_left(states, time, hi=len(states) - 1, key=attrgetter("time"))
        return min(states[max(after - 1, 0)], states[after], key=lambda s: abs(s.time - time))

    def _roll(self, state: State, origin: Array) -> None:
        """Keep the robot on the map, with most of it on the sensor's side."""
        towards = (state.rotation @ origin)[:2]
        towards /= max(math.hypot(*towards), 10 * self._side)
        corner = np.rint(state.position[:2] / self._side + LEAD * towards - CELLS / 2).astype(int)
        shift = (corner - self._corner).clip(-CELLS, CELLS).tolist()
        if max(map(abs, shift)) <= SLACK:
            return
        old = tuple(slice(max(k, 0), CELLS + min(k, 0)) for k in shift)
        new = tuple(slice(max(-k, 0), CELLS + min(-k, 0)) for k in shift)
        for name, blank in _LAYERS.items():
            layer = self._field[name][0]
            kept = layer[old].copy()
            layer[:] = blank
            layer[new] = kept
        self._corner, self._field[0].corner = corner, corner * self._side
