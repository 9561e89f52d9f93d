"""The values of `State.sensor_fault`. Zero is none, and 1 to 12 are the joints' encoders."""

from __future__ import annotations

from collections.abc import Sequence

IMU_FROZEN, ENCODERS_FROZEN, ALL_FROZEN, UNUSABLE = range(13, 17)
BLIND_SAMPLES = 25  # unusable samples in a row (50 ms) after which the last command is unsafe


def describe_sensor_fault(code: int, joint_names: Sequence[str]) -> str:
    """The fault in words that name the part."""
    if 0 < code <= len(joint_names):
        return f"the encoder of {joint_names[code - 1]} is frozen"
    return {
        IMU_FROZEN: "the IMU is frozen",
        ENCODERS_FROZEN: f"every encoder is frozen, from {joint_names[0]} to {joint_names[-1]}",
        ALL_FROZEN: "the whole state is frozen: the IMU and every encoder",
        UNUSABLE: f"{BLIND_SAMPLES} unusable samples in a row",
    }.get(code, f"sensor fault {code}")
