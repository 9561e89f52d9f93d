"""MuJoCo's viewer on the graph: it draws the plan, and its keys act through ROS like any user."""

from __future__ import annotations

from concurrent.futures import Future
from functools import partial
from typing import Any

from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter

from pendular_control.core.plan import Plan
from pendular_control.core.types import Command, State
from pendular_control.messages import topics
from pendular_control.messages.height_map import decode_map
from pendular_control.messages.records import PLAN_CODEC, STATE_CODEC
from pendular_control.robot.sim.simulator import Simulator
from pendular_control.robot.sim.viewer import Viewer
from pendular_control.ros.bridge import Bridge
from pendular_control.telemetry.moment import Moment
from pendular_control.terrain.height_map import HeightMap


class SimWindow:
    """Closing the window leaves the simulation running."""

    def __init__(self, bridge: Bridge, simulator: Simulator) -> None:
        self._bridge, self._simulator = bridge, simulator
        self._states = bridge.subscribe(topics.STATE, STATE_CODEC.decode_stamped)
        self._plans = bridge.subscribe(topics.PLAN, PLAN_CODEC.decode_stamped)
        self._maps, self._map = bridge.subscribe(topics.HEIGHT_MAP, decode_map), HeightMap.blank()
        self._planner: Any = bridge.create_client(
            SetParameters, "centroidal_planner/set_parameters"
        )
        self._state = State()
        self._plan: Plan | None = None
        self._gait = Command().gait
        self._viewer = Viewer(simulator, bridge.config)

    def refresh(self) -> None:
        """Draw, and pass the keys on, if it is time to."""
        bridge, viewer = self._bridge, self._viewer
        if not (viewer.due and viewer.is_open):
            return
        self._state = state = (self._states.take() or (0, self._state))[1]
        self._plan = (self._plans.take() or (0, self._plan))[1]
        self._map = self._maps.take() or self._map
        truth = self._simulator.data.qpos[[0, 1, 2, 4, 5, 6, 3]]  # xyz and xyzw
        moment = Moment(state.time, state, self._plan, bridge.status.forces, None, truth, self._map)
        viewer.show(moment.shapes(bridge.model))
        if skill := viewer.keys.take_skill():
            bridge.request(skill).add_done_callback(partial(self._log_refusal, skill))
        command = viewer.keys.command
        if command.gait == "stand":  # silence stands the robot, and leaves it to `cmd_vel`
            return
        bridge.drive(command.vx, command.vy, command.yaw_rate)
        if command.gait != self._gait:
            self._gait = command.gait
            change = Parameter("planner.gait", value=command.gait).to_parameter_msg()
            request = SetParameters.Request(parameters=[change])
            bridge.calls.call(self._planner, request, bridge.patience)

    def _log_refusal(self, skill: str, refusal: Future[str]) -> None:
        if refusal.result():
            self._bridge.log.warning(f"{skill} is refused: {refusal.result()}")

    def close(self) -> None:
        """Close the window."""
        self._viewer.close()
