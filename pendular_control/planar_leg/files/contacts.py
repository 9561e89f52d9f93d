"""Which of a laboratory's forces are on this leg's foot."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from pendular_control.core.constants import GRAVITY
from pendular_control.core.errors import InputError
from pendular_control.core.types import Array
from pendular_control.planar_leg.files.pelvis import HipPath
from pendular_control.planar_leg.files.plates import Plate
from pendular_control.planar_leg.leg import PlanarLeg
from pendular_control.planar_leg.motion import Motion

# Forces are in units of the leg's weight and lengths in units of its length, to suit any leg.
_TOUCHING, _LOADED = 0.25, 2.0
_REACH = 0.25  # from the middle of the sole, with room for a leg of the wrong size
_APART = 0.1  # sideways, between two feet rather than between two parts of one
_ANKLE_HEIGHT = (0.02, 0.17)  # what is plausible for a foot that stands on the floor
_SLIDING = 1.5  # m/s; a centre of pressure is slower along its own foot, and a passing foot faster
_OURS, _OTHER = 0.7, 0.4  # shares of a contact's impulse that were under this foot


@dataclass(frozen=True, eq=False)
class _Contact:
    plate: Plate
    during: slice
    across: float  # m to the right


def foot_wrench(
    plates: Sequence[Plate],
    time: Array,
    *,
    leg: PlanarLeg,
    motion: Motion,
    hip: HipPath,
    side: str,
    notes: list[str],
) -> Array:
    """(F_x, F_z, moment about the hip) at the motion's times, from `plates` sampled at `time`.

    A plate that names no side counts while its centre of pressure keeps under this foot.
    """
    slack = time[1] - time[0]
    if motion.time[0] < time[0] - slack or motion.time[-1] > time[-1] + slack:
        raise InputError(
            f"the force runs from {time[0]:g} to {time[-1]:g} s and the motion from "
            f"{motion.time[0]:g} to {motion.time[-1]:g} s; choose a part with --window"
        )
    hip_position = np.asarray(motion.hip_position)
    joints = hip_position[:, None] + leg.joint_positions(motion.q)
    weight, length = GRAVITY * leg.masses.sum(), leg.lengths[:2].sum()
    reach = max(_REACH * length, 0.8 * leg.lengths[2])
    ours = [_resampled(p, time, motion.time, hip.axes) for p in plates if p.side in ("", side)]
    contacts = [c for plate in ours for c in _contacts(plate, motion.time, joints, weight, reach)]
    outwards = 1 if side == "right" else -1
    wrench, used = np.zeros((len(motion.time), 3)), []
    for contact in contacts:
        # With the feet side by side both plates are in reach, and the outer one is ours.
        beside = [other.across for other in contacts if _overlap(contact, other)]
        if not any(outwards * (across - contact.across) > _APART * length for across in beside):
            plate, during = contact.plate, contact.during
            wrench[during] += np.column_stack([plate.force[:, :2], plate.moment[:, 2]])[during]
            start, end = motion.time[during][[0, -1]]
            used.append(repr(plate.name) + f" from {start:.2f} to {end:.2f} s" * (not plate.side))
    if not wrench.any():
        notes.append("No measured force is under this foot, so it is taken to be in the air.")
        return wrench
    listed = ", ".join(used[:4]) + (f" and {len(used) - 4} more" if len(used) > 4 else "")
    notes.append(
        f"The ground force is {listed}, at most {wrench[:, 1].max():.0f} N upwards. Wherever it is "
        "zero the foot is taken to be in the air."
    )
    height = joints[wrench[:, 1] >= wrench[:, 1].max() / 2, 2, 1].min()
    if not _ANKLE_HEIGHT[0] < height / length < _ANKLE_HEIGHT[1]:
        notes.append(
            f"The loaded ankle is at a height of {100 * height:.0f} cm. If the floor is at zero, "
            "the leg's length is wrong, and so are its levers; see --height and --lengths."
        )
    x, z = hip_position.T
    wrench[:, 2] -= x * wrench[:, 1] - z * wrench[:, 0]
    return wrench


def _resampled(plate: Plate, time: Array, wanted: Array, axes: Array) -> Plate:
    """The plate at other times, in the axes forward, up and right."""
    force, moment = (
        np.column_stack([np.interp(wanted, time, part) for part in axes @ series.T])
        for series in (plate.force, plate.moment)
    )
    return Plate(plate.name, plate.side, force, moment)


def _contacts(
    plate: Plate, time: Array, joints: Array, weight: float, reach: float
) -> Iterator[_Contact]:
    """The stretches in which a plate is under the foot. One that names the side is so always."""
    (along, up, sideways), (x, z) = plate.force.T, (0.75 * joints[:, 2] + 0.25 * joints[:, 3]).T
    if up.min() < -_LOADED * weight:
        raise InputError(f"{plate.name!r} pulls the foot down; it must be the ground's force on it")
    # Where the force's line passes the foot's level: ahead of the foot, and to the right.
    load = np.maximum(up, _TOUCHING * weight)
    ahead = (plate.moment[:, 2] - x * up + z * along) / load
    across = (z * sideways - plate.moment[:, 0]) / load
    under = np.abs(ahead) < reach
    if plate.side:
        loaded = up > _LOADED * weight
        if loaded.any() and np.average(under, weights=up * loaded) < _OURS:
            raise InputError(
                f"{plate.name!r} acts {np.median(np.abs(ahead[loaded])):.2f} m from the foot; it "
                "must share the hip's axes, origin and clock, or be left out with --plate none"
            )
        yield _Contact(plate, slice(None), np.nan)
        return
    under &= np.abs(np.gradient(ahead, time)) < _SLIDING
    for (during,) in ndimage.find_objects(ndimage.label(up > _TOUCHING * weight)[0]):
        share = np.average(under[during], weights=up[during])
        if share >= _OURS:
            yield _Contact(plate, during, float(np.average(across[during], weights=up[during])))
        elif share > _OTHER and up[during].max() > _LOADED * weight:
            raise InputError(
                f"{plate.name!r} from {time[during][0]:.2f} to {time[during][-1]:.2f} s is under "
                "this foot only in part; name the foot's plate with --plate, or use --window"
            )


def _overlap(one: _Contact, other: _Contact) -> bool:
    """Whether `other` lasts through most of `one`."""
    if one.plate.side or other.plate.side:
        return False
    shared = min(one.during.stop, other.during.stop) - max(one.during.start, other.during.start)
    return 2 * shared > one.during.stop - one.during.start
