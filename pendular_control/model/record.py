"""The description's figures as one record, for kernels."""

from __future__ import annotations

import numpy as np

from pendular_control.core.compiled import layout
from pendular_control.model.description import Description
from pendular_control.model.legs import leg_geometry

_COPIED = layout(
    mass=float,
    command_lower=(12,),
    command_upper=(12,),
    torque_limit=(12,),
    speed_limit=(12,),
    damping=(12,),
    dry_friction=(12,),
    thigh_length=float,
    foot_radius=float,
    imu_position=(3,),
    payload_height=float,
)
ROBOT = np.dtype([*_COPIED.descr, ("geometry", float, (4, 6))], align=True)


def robot_record(description: Description) -> np.ndarray:
    """A one-element array of `ROBOT`."""
    record = np.zeros(1, ROBOT)
    for name in _COPIED.names or ():
        record[name] = getattr(description, name)
    record["geometry"] = leg_geometry(description)
    return record
