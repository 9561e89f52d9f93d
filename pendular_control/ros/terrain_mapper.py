"""The node that turns a camera's clouds and `planner_state` into `height_map`."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from time import monotonic, perf_counter

from pendular_control.core.config import Config
from pendular_control.core.errors import InputError
from pendular_control.core.scan import Scan
from pendular_control.messages import topics
from pendular_control.messages.cdr import to_time
from pendular_control.messages.cloud import decode_cloud
from pendular_control.messages.height_map import encode_map
from pendular_control.messages.markers import encode_markers
from pendular_control.messages.records import STATE_CODEC
from pendular_control.ros.node import SILENCE, ControlNode
from pendular_control.ros.transport import camera_topic
from pendular_control.telemetry.overlay import ground_shapes
from pendular_control.terrain.height_map import HeightMap
from pendular_control.terrain.mapper import Mapper
from pendular_control.terrain.mounting import Mountings

_STATES = 50  # that may wait while a cloud is dealt with
_CLOUDS = 5  # that may be on their way; with room for one, each would displace the last half done
_BUFFER = 4 * 2**20  # bytes that fastdds.xml asks for
_MOST_BUFFER = Path("/proc/sys/net/core/rmem_max")
_MARKER_PERIOD = 0.2  # s of wall time


def buffer_advice(size: int, limit: Path = _MOST_BUFFER) -> str:
    """What to change if the system's socket buffers are too small for clouds of `size` bytes."""
    with suppress(OSError):  # a container may hide it
        if (most := int(limit.read_text())) < min(size, _BUFFER):
            return (
                f"many clouds will be lost, since they take {size / 1e6:.1f} MB and a socket may "
                f"hold {most / 1e6:.1f}. Run: sudo sysctl -w net.core.rmem_max={_BUFFER}"
            )
    return ""


class TerrainMapperNode(ControlNode):
    """No other node waits for this one."""

    rank = -2

    def __init__(self) -> None:
        super().__init__(topics.MAPPER, "mapper")
        self._mapper: Mapper = self.load(Mapper)
        self._mountings = Mountings(self.config.terrain, self.model, self.frames.prefix)
        self._maps = self.advertise(topics.HEIGHT_MAP)
        self._markers = self.advertise(topics.TERRAIN_MARKERS)
        self._states = self.subscribe(topics.PLANNER_STATE, STATE_CODEC.decode_stamped, _STATES)
        # A full image is far larger than a socket's buffer, so by best effort few arrive whole.
        settings, kind = self.config.terrain, topics.TYPES[topics.POINTS]
        self.trigger = self.subscribe(
            camera_topic(self.config), depth=_CLOUDS, kind=kind, reliable=settings.camera_reliable
        )
        self._map = self._mapper.map
        self._state_at = self._cloud_at = -SILENCE

    def receive(self) -> None:
        began, clouds = perf_counter(), self.trigger.take_all()
        if not clouds:
            return
        data = clouds[-1]
        if self._cloud_at < 0 and (advice := buffer_advice(len(data))):
            self.log.warning(advice)
        self._cloud_at = monotonic()
        self._take_states()
        try:
            self._map = self._mapper.update(self._scan(data))
        except InputError as error:
            self.refuse(self.trigger.topic, error)
            self._map = HeightMap(self._map.record, str(error))
        self._maps.publish(encode_map(self._map))
        self.timing.add(perf_counter() - began)

    def _scan(self, data: bytes) -> Scan:
        stamp, frame, points = decode_cloud(data)
        pose = self._mountings.pose(frame)
        points[~(abs(points) < 1e6)] = float("nan")  # infinity would raise warnings below
        origin = pose[:3, 3]
        return Scan(time=to_time(stamp), points=points @ pose[:3, :3].T + origin, origin=origin)

    def _take_states(self) -> None:
        while taken := self._states.take():
            (self.stamp, self._state), self._state_at = taken, monotonic()
            self._mapper.remember(self._state)

    def on_timer(self) -> None:
        self._take_states()
        if self._cloud_at < monotonic() - SILENCE and self.every("silence", SILENCE):
            # Even a map of nothing tells the planner that there should be a camera.
            self._maps.publish(encode_map(HeightMap(self._map.record)))
        if self._markers.wanted and self._state_at > 0 and self.every("markers", _MARKER_PERIOD):
            shapes = ground_shapes(self._map, self._state.position, 1.5)
            self._markers.publish(encode_markers(self.stamp, self.frames.odom, shapes))

    def configure(self, config: Config) -> None:
        self._mapper.configure(config)

    def waiting_for(self) -> str:
        since = monotonic() - SILENCE
        if self._state_at < since:
            return f"{topics.PLANNER_STATE} from state_estimator"
        if self._cloud_at < since:
            return f"{self.trigger.topic} from a depth camera"
        return self._map.problem and f"a scan that is of use: {self._map.problem}"

    def summary(self) -> str:
        return "mapping"
