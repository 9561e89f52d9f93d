"""The node that turns the robot's sensor topics into `state` and `odom`."""

from __future__ import annotations

from functools import partial
from time import monotonic, perf_counter, sleep

from std_msgs.msg import String

from pendular_control.core.config import Config
from pendular_control.core.constants import LONGEST_GAP
from pendular_control.core.errors import InputError
from pendular_control.core.plan import Plan
from pendular_control.core.types import State
from pendular_control.estimation.estimator import StateEstimator
from pendular_control.estimation.uncertainty import Uncertainty
from pendular_control.messages import topics
from pendular_control.messages.cdr import read_stamp, to_stamp, to_time
from pendular_control.messages.records import PLAN_CODEC, STATE_CODEC
from pendular_control.messages.synchroniser import DEPTH, Readings, Synchroniser
from pendular_control.messages.transforms import RobotTransforms
from pendular_control.model.published import published_text
from pendular_control.ros.loop import LATCHED, Inbox
from pendular_control.ros.node import SILENCE, ControlNode, run_node
from pendular_control.ros.outlet import publish_static
from pendular_control.stages import build_stage

_IMU_GRACE = (0.0, 1e-4, 2e-4, 4e-4)  # s of pauses, for a bridge that sends the IMU second
_STAMP_JITTER = 5e-4  # s
_TF_PERIOD = to_stamp(0.02)
_LONGEST_GAP = to_stamp(LONGEST_GAP)


class StateEstimatorNode(ControlNode):
    """Filters every `joint_states` with the nearest IMU and foot readings, and sends the newest."""

    def __init__(self) -> None:
        super().__init__("state_estimator", "estimator")
        self._estimator: StateEstimator = self.load(partial(build_stage, "estimator"))
        self._state_out = self.outlet(topics.STATE)
        self._planner_state = self.outlet(topics.PLANNER_STATE)
        self._planner_stamp, self._state_bytes = 0, b""
        self._odom = self.outlet(topics.ODOM)
        self._uncertainty = Uncertainty(self.config, self.model)
        self._transforms = RobotTransforms(self.model, self.frames, self.config.ros.odom_tf)
        has_tf = publish_static(self, self._transforms.encode_static(self.ros_time()))
        self._tf, self._tf_slot = self.outlet(topics.TF) if has_tf else None, 0
        self._resets = Inbox(self, topics.LAST_RESET, topics.TYPES[topics.LAST_RESET], latched=True)
        description = self.create_publisher(String, topics.ROBOT_DESCRIPTION, LATCHED)
        description.publish(String(data=published_text(self.model)))
        self._plans = self.inbox(topics.PLAN)
        self._imu_inbox = self.inbox(topics.IMU, DEPTH)
        self._feet_inbox = self.inbox(topics.FOOT_FORCES, DEPTH)
        self._joints = self.inbox(topics.JOINT_STATES, DEPTH)
        self.sleep_on(self._joints)
        self._synchroniser = Synchroniser(self.codec)
        self._imu, self._feet = self._synchroniser.imu, self._synchroniser.feet
        self._imu_shares_stamps = True
        self._plan: Plan | None = None
        self._state = State()
        self._joints_at = self._imu_at = self._state_at = -SILENCE

    def receive(self) -> None:
        began, before = perf_counter(), self._state
        for joints in self._joints.take_all():
            try:
                self._update(joints)
            except InputError as error:
                self.refuse(topics.JOINT_STATES, error)
                self._state = self._estimator.skip()
        state = self._state
        if state is before or not state.valid:
            return
        # After a hold-up the filter has seen every sample, but only the newest is worth answering.
        self._state_bytes = STATE_CODEC.encode(self.stamp, state)
        self._state_out.publish(self._state_bytes)
        self.timing.add(perf_counter() - began)
        self._feed_planner()
        self._state_at = self._joints_at
        self._publish_pose(state)
        self._plan = self.read(self._plans, PLAN_CODEC.decode) or self._plan

    def _feed_planner(self) -> None:
        """A planner that woke for every state would take a core when the controller needs it."""
        since = to_time(self.stamp - self._planner_stamp)
        if not 0 <= since < 1 / self.config.planner.rate - _STAMP_JITTER:
            self._planner_stamp = self.stamp
            self._planner_state.publish(self._state_bytes)

    def chores(self) -> None:
        self._feed_planner()  # after a rise of `planner.rate`, lockstep sends nothing until then

    def _update(self, joints: bytes) -> None:
        stamp, self._joints_at = read_stamp(joints), monotonic()
        if stamp - self.stamp > _LONGEST_GAP:
            self._follow_reset(stamp)
        for pause in _IMU_GRACE:
            if pause:
                sleep(pause)
            self._collect(self._imu_inbox, self._imu, stamp)
            if self._imu.has(stamp) or not self._imu_shares_stamps:
                break
        self._imu_shares_stamps = self._imu.has(stamp)
        self._collect(self._feet_inbox, self._feet, stamp)
        sensors = self._synchroniser.sample(stamp, joints)
        if self._synchroniser.matched:
            self._imu_at = self._joints_at
        state = self._estimator.update(sensors, self._plan) if sensors else self._estimator.skip()
        if state.valid and state is not self._state:
            self._state, self.stamp = state, stamp

    def _follow_reset(self, stamp: int) -> None:
        """If the simulator put the robot back during this gap, `odom` goes back with it."""
        reset = self.read(self._resets, read_stamp)
        if reset is not None and self.stamp <= reset < stamp:
            self._estimator.reset()
            self._uncertainty.reset()

    def _collect(self, inbox: Inbox, readings: Readings, stamp: int) -> None:
        """Read up to the message with `stamp`, or all that there are."""
        while not readings.has(stamp) and self.read(inbox, readings.add):
            pass

    def _publish_pose(self, state: State) -> None:
        self._uncertainty.follow(state)
        if self._odom.wanted:
            covariances = self._uncertainty.covariances(state, self._estimator.covariance)
            self._odom.publish(self.codec.encode_odometry(self.stamp, state, *covariances))
        if (tf := self._tf) and tf.wanted and self._tf_slot != self.stamp // _TF_PERIOD:
            self._tf_slot = self.stamp // _TF_PERIOD
            tf.publish(self._transforms.encode(self.stamp, state))

    def configure(self, config: Config) -> None:
        self._estimator.configure(config)
        self._uncertainty.configure(config)

    def waiting_for(self) -> str:
        since = monotonic() - SILENCE
        if self._joints_at < since:
            return f"{topics.JOINT_STATES} from sim_bridge or go1_bridge"
        if self._imu_at < since:
            return f"{topics.IMU} with stamps within 20 ms of those of {topics.JOINT_STATES}"
        return "a usable sample" if self._state_at < since else ""

    def report(self) -> dict[str, object]:
        return {
            "skipped_samples": self._estimator.skipped,
            "payload_kg": f"{self._state.payload:.2f}",
        }


def main() -> int:
    """Run the node."""
    return run_node(StateEstimatorNode)
