"""Walking by a map: how fast, how high and in what rhythm, and where to stop."""

from __future__ import annotations

import cmath
import math

import numpy as np

from pendular_control.core.config import Config
from pendular_control.core.plan import Plan
from pendular_control.core.records import Record, Records, alone
from pendular_control.core.reference import Reference
from pendular_control.core.seams import Situation
from pendular_control.core.types import State
from pendular_control.model.robot_model import Robot, RobotModel
from pendular_control.numerics.compiled import kernel
from pendular_control.planning.behaviours.brief import Guide
from pendular_control.planning.behaviours.footholds import Steps
from pendular_control.planning.behaviours.placing import Placing, choose_footholds, clear_edges
from pendular_control.terrain.height_map import STEP, Grid, HeightMap
from pendular_control.terrain.seen import Search, SeenGround, anchor
from pendular_control.terrain.survey import DROP, OPEN, WALL, Survey, fit_ground, follow_track

# These figures are for a Go1.
BRAKING_SHARE = 0.8  # of the command's acceleration, with which the robot slows for what is ahead
CREEPING_TIME = 0.3  # s in which the last of the way is covered
STOP_AT, GO_AT = 0.03, 0.08  # m of way at which the robot stands, and at which it goes on again
BROKEN_SPEED = 0.6  # m/s among steps and gaps
SLOWING, DOWN_SLOWING = 0.8, 1.3  # m/s less for each metre of a step's rise, and of its drop
CAREFUL = 0.25  # m/s, the least that this leaves
SWING_PER_RISE = 0.4  # s that a swing takes longer for each metre of rise
SWING_PER_DROP = 0.2  # going down, short steps let the feet wait for the knees to clear
SWING_PER_GAP = 0.15  # the same for each metre of gap
OVERLAP = 1.15  # stance over swing on broken ground
CROUCH = 0.1  # m of body height given up for each metre of rise, so that the lower leg reaches
REACHING = 0.12  # s in which the body moves to where its legs can reach
TIPTOE = 0.15  # the same gained going down, which keeps the knees off the steps
NEARING = 0.2  # m from a step or a gap at which the robot has slowed for it
FADING = 0.6  # s in which a step that has been passed is forgotten
_ENDS = {
    DROP: "a drop, or ground that cannot be seen,",
    WALL: "a wall, or too high a step,",
    OPEN: "a step or a gap",
}


class _Memory(Record):
    robot: Robot
    corner: complex
    wary: bool
    survey: Survey
    placing: Placing


@kernel
def _survey(
    memory: Records[_Memory],
    search: Records[Search],
    grid: Records[Grid],
    states: Records[State],
    last: Records[Plan],
    angles: complex,
    dt: float,
) -> None:
    """`angles` is the yaw, + i the direction of travel from there."""
    m, state, ahead = memory[0], states[0], cmath.rect(1.0, angles.real)
    out, direction = m.survey, cmath.rect(1.0, angles.real + angles.imag)
    anchor(search[0], grid[0], state, dt)
    corner = complex(
        m.corner.real * math.hypot(state.rotation[0, 0], state.rotation[1, 0]), m.corner.imag
    )
    blend = dt / (REACHING * m.robot.scale.time + dt)
    fit_ground(out, (search[0], grid[0]), state, last[0], (ahead, corner), blend)
    out.rise, out.gap, out.smooth, out.way, out.end = 0.0, 0.0, math.inf, math.inf, 0
    for x in (-corner.real, corner.real):
        for y in (-corner.imag, corner.imag):
            hip = complex(state.position[0], state.position[1]) + complex(x, y) * ahead
            follow_track(out, (search[0], grid[0]), state, hip, direction, m.wary)


@kernel
def _place(
    memory: Records[_Memory],
    search: Records[Search],
    grid: Records[Grid],
    out: Records[Reference],
    steps: Records[Steps],
    state: Records[State],
    last: Records[Plan],
) -> None:
    m, past = memory[0], (state[0], last[0])
    choose_footholds(m.placing, out[0], steps[0], past, m.robot, (search[0], grid[0]))


@kernel
def _clear(
    memory: Records[_Memory],
    search: Records[Search],
    grid: Records[Grid],
    out: Records[Reference],
    steps: Records[Steps],
) -> None:
    m = memory[0]
    clear_edges(m.placing, out[0], steps[0], m.robot, (search[0], grid[0]))


class Sight:
    """What the map means for locomotion. Call `look` first in each plan."""

    def __init__(self, model: RobotModel, steps: Records[Steps]) -> None:
        self._scale, self._steps, self._memory = model.scale, steps, _Memory.new()
        memory = self._memory[0]
        memory.robot, memory.corner = model.record[0], complex(model.half_length, model.half_width)
        self._found = np.asarray(alone(memory.survey))
        self._ground = Search.new(), HeightMap.blank().record
        self._ground[0][0].length = 1.0
        self.reset()

    def warm_up(self) -> None:
        """Compile the kernels now, not while the robot moves."""
        _survey(self._memory, *self._ground, State().record, Plan().record, 0j, 0.0)
        self.place(Reference.blank(), State(), Plan())
        self.clear(Reference.blank())

    def configure(self, config: Config) -> None:
        """`config` is fitted to the robot."""
        self._settings, self._braking = config.terrain, BRAKING_SHARE * config.command.acceleration

    def reset(self) -> None:
        self.ground, self.slope = 0.0, 0j  # as a `Path` has them
        self.known = False  # the ground underfoot has been seen
        self.blocked = self._climbing = False  # there is no way on; the way leads up
        self.top_speed, self.notice = math.inf, ""
        self._rise = self._gap = self._bearing = 0.0
        memory = self._memory[0]
        memory.survey.reach[:] = memory.placing.on_map[:] = memory.placing.hurdling[:] = 0.0

    def look(self, now: Situation, terrain: SeenGround, last: Plan) -> None:
        """Survey the ground in the direction of the command."""
        command, scale, dt = now.command, self._scale, now.dt
        going = command.gait != "stand" and bool(command.vx or command.vy)
        if going:
            self._bearing = math.atan2(command.vy, command.vx)
        stale = not abs(now.state.time - terrain.map.time) < self._settings.timeout
        self._ground, self._memory[0].wary = (terrain.search, terrain.map.record), stale
        angles = complex(now.body.roll_pitch_yaw.item(2), self._bearing)
        _survey(self._memory, *self._ground, now.state.record, last.record, angles, dt)
        self.ground, self.slope, _, known, rise, gap, smooth, way, end = self._found.item()
        kept = math.exp(-dt / (FADING * scale.time))
        self._rise, self._gap = max(rise, kept * self._rise), max(gap, kept * self._gap)
        self.known = known >= (1 if self.known and self.broken else 3)
        terrain.search[0].among_steps = self.known and self._rise > STEP * scale.length
        if stale and smooth - NEARING * scale.length < way:
            way, end = smooth - NEARING * scale.length, OPEN
        self.blocked = going and way < (GO_AT if self.blocked else STOP_AT) * scale.length

        climb = (self.slope * cmath.rect(1.0, -angles.real - self._bearing)).real
        self._climbing = climb > -0.02
        slowing = SLOWING if self._climbing else DOWN_SLOWING
        careful = max(BROKEN_SPEED - slowing * self._rise / scale.length, CAREFUL) * scale.speed
        smooth = 0.0 if self.broken else max(smooth - NEARING * scale.length, 0.0)
        way = 0.0 if self.blocked else max(way, 0.0)
        self.top_speed = min(
            math.sqrt(careful**2 + 2 * self._braking * smooth),
            math.sqrt(2 * self._braking * way),
            way / (CREEPING_TIME * scale.time),
        )
        notices = [f"stopped: {_ENDS[end]} is in the way"] if self.blocked else []
        if stale:
            self.top_speed = min(self.top_speed, self._settings.blind_speed)
            notices.append(f"the camera is of no use: {terrain.map.problem or 'it is silent'}")
        self.notice = "; ".join(notices)

    @property
    def broken(self) -> bool:
        """Whether there are steps or gaps around the legs."""
        return max(self._rise, self._gap / 2) > STEP * self._scale.length

    def guide(self, foot_speed: float) -> Guide:
        """What `look` has found, for feet that can be lifted at `foot_speed`."""
        per_rise = SWING_PER_RISE if self._climbing else SWING_PER_DROP
        return Guide(
            top_speed=self.top_speed,
            sees=self.known,
            has_ground=True,
            ground=self.ground,
            slope=self.slope,
            crouch=(CROUCH if self._climbing else -TIPTOE) * self._rise,
            overlap=OVERLAP * self.broken,
            longer_swing=max(per_rise * self._rise, SWING_PER_GAP * self._gap) / self._scale.speed,
            least_swing=2.5 * self._rise / foot_speed,
        )

    def place(self, reference: Reference, state: State, last: Plan) -> None:
        _place(
            self._memory, *self._ground, reference.record, self._steps, state.record, last.record
        )

    def clear(self, reference: Reference) -> None:
        _clear(self._memory, *self._ground, reference.record, self._steps)
