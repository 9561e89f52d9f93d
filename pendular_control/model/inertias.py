"""Finding the inertias in a URDF that no part of its size could have, and estimating others.

Parts are judged whole. Vendors' small links, such as an IMU's, often have placeholders that do no
harm beside the part that carries them.
"""

from __future__ import annotations

import math
import warnings
from dataclasses import replace

import numpy as np

from pendular_control.core.errors import InputError, InputWarning
from pendular_control.core.types import Array
from pendular_control.model.skeleton import Part, Skeleton

CHOICES = ("urdf", "estimate")
# Radii of gyration, over a leg's length; for the trunk, over that plus the hips' diagonal. Vendors'
# parts reach 0.32. A Go1 whose calves are at 0.8 still walks as commanded, and at 1.3 does not.
_DOUBTFUL, _IMPOSSIBLE = 0.5, 1.0
_ROUNDING = 0.05  # share of a part's greatest moment by which the others may be too small
_THICKNESS = 0.06  # leg lengths, rms about an estimated part's axis
_CURE = "mend the <inertia>, or give the keyword inertias: estimate (or urdf, to keep it)"


def with_sound_inertias(skeleton: Skeleton, choice: str | None) -> Skeleton:
    """Estimate the flawed inertias if `choice` says so. With no choice, refuse them or warn."""
    if choice == "urdf":
        return skeleton
    points = np.array([[*(part.origin for part in leg.parts), leg.foot] for leg in skeleton.legs])
    spans = np.diff(points, axis=1)
    length = float(np.linalg.norm(spans[:, 1:], axis=2).sum(axis=1).mean())
    doubts: list[str] = []

    def sound(part: Part, size: float, edges: Array) -> Part:
        flaw, is_grave = _flaw(part, size)
        if flaw and choice == "estimate":
            spread = edges / 12 + (_THICKNESS * length) ** 2 * np.eye(3)
            solid = part.mass * (np.trace(spread) * np.eye(3) - spread)
            return replace(part, inertia=part.inertia - sum(part.link_inertias.values()) + solid)
        if is_grave:
            raise InputError(f"{flaw}; {_CURE}")
        doubts.extend([flaw] if flaw else [])
        return part

    hips = np.ptp(points[:, 0], axis=0)
    trunk = sound(skeleton.trunk, length + float(np.linalg.norm(hips)), np.diag(hips**2))
    legs = []
    for leg, rods in zip(skeleton.legs, spans, strict=True):
        pairs = zip(leg.parts, rods, strict=True)
        parts = tuple(sound(part, length, np.outer(rod, rod)) for part, rod in pairs)
        legs.append(replace(leg, parts=parts))
    if doubts:
        warnings.warn(f"{doubts[0]}; {_CURE}", InputWarning, stacklevel=1)
    return replace(skeleton, trunk=trunk, legs=tuple(legs))


def _flaw(part: Part, size: float) -> tuple[str, bool]:
    """What is wrong with the part's inertia, if anything, and whether it is unusable."""
    own = {name: np.linalg.eigvalsh(tensor) for name, tensor in part.link_inertias.items()}
    total = np.linalg.eigvalsh(sum(part.link_inertias.values(), np.zeros((3, 3))))
    radius = math.sqrt(max(total[2], 0.0) / part.mass)
    if radius > _DOUBTFUL * size:
        name = max(own, key=lambda name: own[name][2])
        flaw = (
            f"link {name} has an inertia of {own[name][2]:.3g} kg m², as if the {part.mass:.3g} kg "
            f"that turn with it lay {radius:.2g} m from their centre"
        )
        return flaw, radius > _IMPOSSIBLE * size
    least, middle, most = np.linalg.eigvalsh(part.inertia)
    if least + middle >= most - _ROUNDING * abs(most):
        return "", False
    name = max(own, key=lambda name: own[name] @ (-1, -1, 1))
    moments = ", ".join(f"{moment:.3g}" for moment in own[name])
    is_negative = least < -_ROUNDING * abs(most)
    reason = "none can be negative" if is_negative else "none can exceed the other two together"
    return f"link {name} has principal inertias of {moments} kg m², but {reason}", is_negative
