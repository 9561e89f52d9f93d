"""The Go2's DDS types. DDS matches them against the robot's, so every name is the vendor's."""

from __future__ import annotations

from typing import Any

from cyclonedds.idl import make_idl_struct, types

_CDR = b"\x00\x01\x00\x00"  # what precedes a body in plain, little-endian CDR
_array: Any = types.array
# Never `types.uint8`. The robot's Cyclone 0.10 does not know that kind, and crashes on reading it.
_byte, _u16, _i16, _u32 = types.byte, types.uint16, types.int16, types.uint32
_i32, _i64, _f32 = types.int32, types.int64, types.float32
_bytes: Any = types.sequence[types.byte]  # type: ignore[misc, valid-type]


def _struct(name: str, package: str, /, **fields: Any) -> Any:
    return make_idl_struct(name, f"unitree_{package}.msg.dds_.{name}_", fields)


def _as_bytes(kind: Any) -> Any:
    """Have samples carry their `body` unparsed. Parsing one in Python takes 0.4 ms."""

    def of(body: bytes) -> Any:
        sample = object.__new__(kind)
        sample.body = body
        return sample

    kind.of = staticmethod(of)
    kind.serialize = lambda sample, **_: _CDR + sample.body
    kind.deserialize = staticmethod(lambda data: of(data[4:] if data[:2] == _CDR[:2] else b""))
    return kind


_HEADER = {
    "head": _array[_byte, 2],
    "level_flag": _byte,
    "frame_reserve": _byte,
    "sn": _array[_u32, 2],
    "version": _array[_u32, 2],
    "bandwidth": _u16,
}
_MotorCmd = _struct(
    "MotorCmd",
    "go",
    mode=_byte,
    **dict.fromkeys(("q", "dq", "tau", "kp", "kd"), _f32),
    reserve=_array[_u32, 3],
)
LowCmd = _as_bytes(
    _struct(
        "LowCmd",
        "go",
        **_HEADER,
        motor_cmd=_array[_MotorCmd, 20],
        bms_cmd=_struct("BmsCmd", "go", off=_byte, reserve=_array[_byte, 3]),
        wireless_remote=_array[_byte, 40],
        led=_array[_byte, 12],
        fan=_array[_byte, 2],
        gpio=_byte,
        reserve=_u32,
        crc=_u32,
    )
)

_IMUState = _struct(
    "IMUState",
    "go",
    quaternion=_array[_f32, 4],
    **dict.fromkeys(("gyroscope", "accelerometer", "rpy"), _array[_f32, 3]),
    temperature=_byte,
)
_MotorState = _struct(
    "MotorState",
    "go",
    mode=_byte,
    **dict.fromkeys(("q", "dq", "ddq", "tau_est", "q_raw", "dq_raw", "ddq_raw"), _f32),
    temperature=_byte,
    lost=_u32,
    reserve=_array[_u32, 2],
)
_BmsState = _struct(
    "BmsState",
    "go",
    **dict.fromkeys(("version_high", "version_low", "status", "soc"), _byte),
    current=_i32,
    cycle=_u16,
    bq_ntc=_array[_byte, 2],
    mcu_ntc=_array[_byte, 2],
    cell_vol=_array[_u16, 15],
)
LowState = _as_bytes(
    _struct(
        "LowState",
        "go",
        **_HEADER,
        imu_state=_IMUState,
        motor_state=_array[_MotorState, 20],
        bms_state=_BmsState,
        foot_force=_array[_i16, 4],
        foot_force_est=_array[_i16, 4],
        tick=_u32,
        wireless_remote=_array[_byte, 40],
        bit_flag=_byte,
        adc_reel=_f32,
        temperature_ntc1=_byte,
        temperature_ntc2=_byte,
        power_v=_f32,
        power_a=_f32,
        fan_frequency=_array[_u16, 4],
        reserve=_u32,
        crc=_u32,
    )
)

Identity = _struct("RequestIdentity", "api", id=_i64, api_id=_i64)
Lease = _struct("RequestLease", "api", id=_i64)
RequestPolicy = _struct("RequestPolicy", "api", priority=_i32, noreply=bool)
RequestHeader = _struct(
    "RequestHeader", "api", identity=Identity, lease=Lease, policy=RequestPolicy
)
Request = _struct("Request", "api", header=RequestHeader, parameter=str, binary=_bytes)
Status = _struct("ResponseStatus", "api", code=_i32)
ResponseHeader = _struct("ResponseHeader", "api", identity=Identity, status=Status)
Response = _struct("Response", "api", header=ResponseHeader, data=str, binary=_bytes)

COMMAND_TOPIC, STATE_TOPIC = "rt/lowcmd", "rt/lowstate"
SWITCHER, SPORT = "motion_switcher", "sport"  # services
CHECK_MODE, SELECT_MODE, RELEASE_MODE, LIE_DOWN = 1001, 1002, 1003, 1005  # the last is SPORT's


def request_topic(service: str) -> str:
    """Where a service listens."""
    return f"rt/api/{service}/request"


def response_topic(service: str) -> str:
    """Where it answers."""
    return f"rt/api/{service}/response"
