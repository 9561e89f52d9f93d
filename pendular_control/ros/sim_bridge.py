"""The node that puts a simulator behind the robot's topics."""

from __future__ import annotations

import time
from concurrent.futures import Future
from typing import TYPE_CHECKING

import numpy as np

from pendular_control.core.config import Config
from pendular_control.core.constants import LONGEST_GAP
from pendular_control.core.errors import InputError, RefusedError
from pendular_control.core.stop_rule import StopRule
from pendular_control.core.types import JointCommand, Sensors
from pendular_control.messages import topics
from pendular_control.messages.cdr import pack_stamp, read_stamp, to_stamp
from pendular_control.robot.backends import as_simulation, build_backend, in_mujoco
from pendular_control.robot.sim.sensing import imu_errors
from pendular_control.robot.sim.simulator import Simulator
from pendular_control.robot.simulation import CONTROL_PERIOD
from pendular_control.ros.bridge import Bridge
from pendular_control.ros.services import finished, serve_dated
from pendular_control.ros.sim_topics import SimTopics
from pendular_control.ros.transport import Publisher

if TYPE_CHECKING:
    from pendular_control.ros.sim_window import SimWindow

_MAX_BACKLOG = 0.1  # s of delay that the clock makes up for; any more is lost
_SHORTEST_PERIOD = 0.7 * CONTROL_PERIOD  # free-running, since a robot sends no bursts
_POLL = 3e-4  # s between looks for the planner's word, which does not wake this node
_HELD_PERIOD = 0.01  # s between samples while waiting, which leaves the cores to the compiler
_RETRY = 0.2  # s between requests to stand
_RESET_GAP = LONGEST_GAP + 0.1  # s without samples, after which every stage starts afresh


class SimBridge(Bridge):
    """Holds the world still until the other nodes are there, then asks the robot to stand."""

    def __init__(self) -> None:
        super().__init__("sim_bridge")
        backend = self.load(build_backend)
        self.simulator = as_simulation(backend, self.config, self.model)
        self._window: SimWindow | None = None
        if self.config.ros.viewer:
            from pendular_control.ros import sim_window

            self._window = sim_window.SimWindow(self, in_mujoco(self.simulator, "the viewer"))
        self._topics = SimTopics(self, self.simulator)
        self._last_reset = Publisher(self, topics.LAST_RESET, latched=True)
        serve_dated(self, topics.RESET, self._reset)
        self._resetting: Future[str] | None = None
        self._trips_seen = 0  # of the guard, when it was last free of faults
        self._stand_at_trips: int | None = 0  # any other count of trips forbids standing unasked
        self._promises = self.subscribe(topics.PLANNED_UNTIL, lambda data: (read_stamp(data), None))
        # rqt_plot subtracts the wall time from stamps, even with use_sim_time, so they start there.
        self._epoch = 0.0 if self.config.sim.clock_start else round(time.time(), 3)
        self._began = self._due = self._stepped_at = time.monotonic()
        self._held_periods = 0  # since `_began`
        self._started = False
        self._standing: Future[str] | None = None
        self._sensors: Sensors | None = None  # the last that was published
        self._in_step = False  # whether the controller is worth waiting for
        self._planned_until: int | None = None  # None while the planner is not
        self._pace = (self._began, 0.0)
        self._follow(self.config)

    def now(self) -> float:
        return self.simulator.elapsed

    def on_command(self, command: JointCommand) -> None:
        self._in_step = True

    def tick(self) -> float:
        now = time.monotonic()
        if now < self._due:
            return self._due - now
        lockstep = self.config.ros.lockstep
        if not lockstep and now < self._stepped_at + _SHORTEST_PERIOD:
            return self._stepped_at + _SHORTEST_PERIOD - now
        if self._started and lockstep and self._is_behind():
            if now < self._stepped_at + self.config.ros.lockstep_timeout:
                return _POLL if self.answered == self.stamp else CONTROL_PERIOD
            self._in_step = self.answered == self.stamp
            self._planned_until = None
        self._stepped_at = now
        self._advance(now)
        self._due = max(self._due + CONTROL_PERIOD, now - _MAX_BACKLOG)
        if not self._started:
            self._due = now + _HELD_PERIOD
        return self._due - time.monotonic()

    def _is_behind(self) -> bool:
        """Whether the controller or the planner still owes an answer."""
        if self._in_step and self.answered != self.stamp:
            return True
        if self._planned_until is not None and self.stamp > self._planned_until:
            self._hear_planner()
            return self.stamp > self._planned_until
        return False

    def _hear_planner(self) -> None:
        if promise := self._promises.take():
            self._planned_until = promise[0]

    def _advance(self, now: float) -> None:
        """Publish the next sample."""
        guard = self.guard
        if not guard.fault:
            self._trips_seen = guard.trips
        if not (self._started or self._resetting):
            self._started = guard.driving or guard.trips != self._stand_at_trips
        if not self._started:  # only the stamps move
            self._held_periods = int((now - self._began) / CONTROL_PERIOD)
        fresh = self._step()
        stamp = to_stamp(self._time())
        self._topics.publish_clock(stamp)
        if self._resetting:
            if now < self._began + _RESET_GAP:
                return
            self._end_reset(self._resetting, fresh)
        if fresh:
            self.publish_sensors(fresh)
            self._sensors = fresh
        self._topics.publish(stamp)

    def _step(self) -> Sensors | None:
        """The next sample, unless it is lost."""
        simulator = self.simulator
        if self._started:
            simulator.step(self.guard.output(self._sensors, self.now()))
        fresh = None if simulator.sample_lost() else simulator.sense()
        if fresh:
            fresh.time = self._time()
            if not (self._started or self._in_step):
                # A controller that outlived the last simulator may be driving, unheard. It would
                # take the torques of the held pose for those of motors that obey it only in part.
                fresh.joint_torque = np.zeros(12)
        return fresh

    def _time(self) -> float:
        return self._epoch + self.simulator.time + self._held_periods * CONTROL_PERIOD

    def _reset(self, made: float) -> Future[str]:
        """Put the robot back and hold the world, as at the start."""
        if self._resetting:
            return self._resetting
        try:
            StopRule().check(made, time.monotonic())
            self.simulator.reset()
        except (InputError, RefusedError) as error:
            return finished(str(error))
        self._allow_standing(made)
        self._last_reset.publish(pack_stamp(self.stamp))
        self._epoch += self._held_periods * CONTROL_PERIOD
        self._began, self._held_periods = time.monotonic(), 0
        self._started = False
        self._resetting = Future()
        return self._resetting

    def _allow_standing(self, made: float) -> None:
        """A fault from the robot's own motion, such as a fall, goes with it. An `estop` stays."""
        guard = self.guard
        own = guard.trips == self._trips_seen + 1 and "estop" not in guard.fault
        allowed = guard.armed and (own or not guard.fault)
        self._stand_at_trips = guard.trips if allowed else None
        if allowed:
            self.request("clear_fault", made)

    def _end_reset(self, outcome: Future[str], fresh: Sensors | None) -> None:
        """The guard must forget the last command and sample, which were of another place."""
        self.guard.submit(JointCommand(), self.now())
        self.guard.output(fresh, self.now())
        self._resetting = None
        outcome.set_result("")

    def _follow(self, config: Config) -> None:
        ros = config.ros
        self.patience = ros.lockstep_timeout if ros.lockstep else Bridge.patience
        self.deadline = Bridge.deadline if ros.lockstep else CONTROL_PERIOD
        if isinstance(self.simulator, Simulator):
            self.codec.set_imu_errors(*imu_errors(self.simulator.settings))

    def on_timer(self) -> None:
        super().on_timer()
        self._hear_planner()
        self._topics.check_clock()
        if self._window:
            self._window.refresh()
        free = self.guard.trips == self._stand_at_trips and not self._resetting
        ready = free and self._in_step and self._planned_until is not None
        asking = self._standing is not None and not self._standing.done()
        if ready and not self._started and not asking and self.every("stand", _RETRY):
            self._standing = self.request("stand")

    def configure(self, config: Config) -> None:
        self.simulator.configure(config)
        super().configure(config)
        self._follow(config)

    def waiting_for(self) -> str:
        lacking = super().waiting_for()
        if lacking or self._started:
            return lacking
        if self._planned_until is None:
            return "centroidal_planner"
        refusal = self._standing.result() if self._standing and self._standing.done() else ""
        return f"the robot to stand: {refusal}" if refusal else "the robot to stand"

    def report(self) -> dict[str, object]:
        (wall, simulated), self._pace = self._pace, (time.monotonic(), self.simulator.elapsed)
        factor = (self._pace[1] - simulated) / (self._pace[0] - wall)
        return {"real_time_factor": f"{factor:.3f}", **super().report()}

    def close(self) -> None:
        if self._window:
            self._window.close()
        self.simulator.close()
