"""The node that turns the robot's sensor topics into `state` and `odom`."""

from __future__ import annotations

from functools import partial
from time import monotonic, perf_counter

from std_msgs.msg import String

from pendular_control.core.config import Config
from pendular_control.core.constants import LONGEST_GAP
from pendular_control.core.plan import Plan
from pendular_control.core.types import Sensors, State
from pendular_control.estimation.estimator import StateEstimator
from pendular_control.estimation.uncertainty import Uncertainty
from pendular_control.messages import topics
from pendular_control.messages.cdr import read_stamp, to_stamp, to_time
from pendular_control.messages.records import PLAN_CODEC, STATE_CODEC
from pendular_control.messages.transforms import RobotTransforms
from pendular_control.model.published import published_text
from pendular_control.ros.node import SILENCE, ControlNode
from pendular_control.ros.samples import Samples
from pendular_control.ros.transport import Publisher, publish_static
from pendular_control.stages import build_stage

_STAMP_JITTER = 5e-4  # s
_TF_PERIOD = to_stamp(0.02)
_LONGEST_GAP = to_stamp(LONGEST_GAP)


class StateEstimatorNode(ControlNode):
    """Filters every sample, and sends the newest state."""

    place = 1

    def __init__(self) -> None:
        super().__init__("state_estimator", "estimator")
        self._estimator: StateEstimator = self.load(partial(build_stage, "estimator"))
        self._states = self.advertise(topics.STATE, STATE_CODEC.encode)
        self._planner_states = self.advertise(topics.PLANNER_STATE, STATE_CODEC.encode)
        self._odom = self.advertise(topics.ODOM)
        self._uncertainty = Uncertainty(self.config, self.model)
        self._transforms = RobotTransforms(self.model, self.frames, self.config.ros.odom_tf)
        has_tf = publish_static(self, self._transforms.encode_static(self.ros_time()))
        self._tf, self._tf_slot = self.advertise(topics.TF) if has_tf else None, 0
        description = Publisher(self, topics.ROBOT_DESCRIPTION, latched=True)
        description.publish(String(data=published_text(self.model)))
        self._resets = self.subscribe(topics.LAST_RESET, read_stamp, latched=True)
        self._plans = self.subscribe(topics.PLAN, PLAN_CODEC.decode_stamped)
        self._samples = Samples(self)
        self.trigger = self._samples.joints
        self._plan: Plan | None = None
        self._state = self._posed = State()
        self._planner_stamp, self._state_at = 0, -SILENCE

    def receive(self) -> None:
        began, before = perf_counter(), self._state
        if plan := self._plans.take():
            self._plan = plan[1]
        for sample in self._samples.take_all():
            self._update(*sample or (self.stamp, None))
        # After a hold-up the filter has seen every sample, but only the newest is worth answering.
        if self._state is not before:
            self._states.send(self.stamp, self._state)
            self.timing.add(perf_counter() - began)
            self._state_at = self._samples.joints_at
            self._feed_planner()

    def _update(self, stamp: int, sensors: Sensors | None) -> None:
        if stamp - self.stamp > _LONGEST_GAP:
            self._follow_reset(stamp)
        state = self._estimator.update(sensors, self._plan) if sensors else self._estimator.skip()
        if state.valid and state is not self._state:
            self._state, self.stamp = state, stamp

    def _follow_reset(self, stamp: int) -> None:
        """If the simulator put the robot back during this gap, `odom` goes back with it."""
        reset = self._resets.take()
        if reset is not None and self.stamp <= reset < stamp:
            self._estimator.reset()
            self._uncertainty.reset()

    def _feed_planner(self) -> None:
        since = to_time(self.stamp - self._planner_stamp)
        if not 0 <= since < 1 / self.config.planner.rate - _STAMP_JITTER:
            self._planner_stamp = self.stamp
            self._planner_states.send(self.stamp, self._state)

    def on_timer(self) -> None:
        self._feed_planner()  # after a rise of `planner.rate`, lockstep sends nothing until then

    def follow_up(self) -> None:
        if (state := self._state) is self._posed:
            return
        self._posed = state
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
        if self._samples.joints_at < since:
            return f"{topics.JOINT_STATES} from a bridge"
        if self._samples.imu_at < since:
            return f"{topics.IMU} with stamps within 20 ms of those of {topics.JOINT_STATES}"
        return "a usable sample" if self._state_at < since else ""

    def report(self) -> dict[str, object]:
        return {
            "skipped_samples": self._estimator.skipped,
            "payload_kg": f"{self._state.payload:.2f}",
        }
