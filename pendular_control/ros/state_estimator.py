"""The node that turns the robot's sensor topics into `state` and `odom`."""

from __future__ import annotations

from time import monotonic, perf_counter, sleep

from geometry_msgs.msg import TransformStamped
from std_msgs.msg import String

from pendular_control.core.config import Config
from pendular_control.core.errors import InputError
from pendular_control.core.plan import Plan
from pendular_control.core.rotations import xyzw_from_matrix
from pendular_control.core.types import State
from pendular_control.estimation.estimator import StateEstimator
from pendular_control.messages import robot, topics
from pendular_control.messages.cdr import NANOSECONDS, read_stamp, to_time
from pendular_control.messages.records import PLAN_CODEC, STATE_CODEC
from pendular_control.model.description import go1_description
from pendular_control.ros.loop import LATCHED, Inbox, message_class
from pendular_control.ros.node import SILENCE, ControlNode, Outlet, run_node
from pendular_control.ros.readings import DEPTH, Readings

_IMU_GRACE = (0.0, 1e-4, 2e-4, 4e-4)  # s of pauses, for a bridge that sends the IMU second
_STAMP_JITTER = 5e-4  # s
_TF_PERIOD = 0.02  # s


class StateEstimatorNode(ControlNode):
    """Answers every `joint_states`, with the nearest IMU and foot readings."""

    def __init__(self) -> None:
        super().__init__("state_estimator", "estimator")
        self._estimator: StateEstimator = self.load(StateEstimator)
        xyzw_from_matrix(State().rotation)  # compile now
        self._state_out = self.outlet(topics.STATE)
        self._planner_state = self.outlet(topics.PLANNER_STATE)
        self._planner_stamp, self._state_bytes = 0, b""
        self._odom = self.outlet(topics.ODOM)
        self._tf = self._tf_outlet()
        description = self.create_publisher(String, topics.ROBOT_DESCRIPTION, LATCHED)
        description.publish(String(data=go1_description().urdf))
        self._plans = self.inbox(topics.PLAN)
        self._imu_inbox = self.inbox(topics.IMU, DEPTH)
        self._feet_inbox = self.inbox(topics.FOOT_FORCES, DEPTH)
        self._joints = self.inbox(topics.JOINT_STATES, DEPTH)
        self.sleep_on(self._joints)
        self._imu, self._feet = Readings(), Readings()
        self._imu_shares_stamps = True
        self._plan: Plan | None = None
        self._state = State()
        self._joints_at = self._imu_at = self._state_at = -SILENCE

    def _tf_outlet(self) -> Outlet | None:
        try:
            self._tf_message = message_class(topics.TYPES[topics.TF])
        except ImportError:  # the rclpy wheels have no tf2_msgs
            return None
        return self.outlet(topics.TF)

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
        for pause in _IMU_GRACE:
            if pause:
                sleep(pause)
            self._collect(self._imu_inbox, self._imu, stamp)
            if self._imu.has(stamp) or not self._imu_shares_stamps:
                break
        self._imu_shares_stamps = self._imu.has(stamp)
        self._collect(self._feet_inbox, self._feet, stamp)
        if self._imu.nearest(stamp):
            self._imu_at = self._joints_at
        if imu := self._imu.nearest(stamp) or self._imu.stand_in(stamp):
            sensors = robot.decode_sensors(joints, imu, self._feet.nearest(stamp))
            state = self._estimator.update(sensors, self._plan)
        else:
            state = self._estimator.skip()
        if state.valid and state is not self._state:
            self._state, self.stamp = state, stamp

    def _collect(self, inbox: Inbox, readings: Readings, stamp: int) -> None:
        """Read up to the message with `stamp`, or all that there are."""
        while not readings.has(stamp) and self.read(inbox, readings.add):
            pass

    def _publish_pose(self, state: State) -> None:
        tf = self._tf if self._tf and self._tf.wanted and self.every("tf", _TF_PERIOD) else None
        if not (self._odom.wanted or tf):
            return
        xyzw = xyzw_from_matrix(state.rotation)
        twist = state.velocity @ state.rotation, state.angular_velocity_body
        self._odom.publish(robot.encode_odometry(self.stamp, state.position, xyzw, *twist))
        if tf:
            message = TransformStamped(child_frame_id=topics.BASE_FRAME)
            header, pose = message.header, message.transform
            header.frame_id = topics.ODOM_FRAME
            header.stamp.sec, header.stamp.nanosec = divmod(self.stamp, NANOSECONDS)
            pose.translation.x, pose.translation.y, pose.translation.z = state.position.tolist()
            pose.rotation.x, pose.rotation.y, pose.rotation.z, pose.rotation.w = xyzw.tolist()
            tf.publish(self._tf_message(transforms=[message]))

    def configure(self, config: Config) -> None:
        self._estimator.configure(config)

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
