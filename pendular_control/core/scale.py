"""How big a robot is. The defaults and constants are given for a Go1, and follow from this."""

from __future__ import annotations

import re
from typing import NamedTuple

_POWERS = {"": 1, "²": 2, "³": 3}


class Scale(NamedTuple):
    """Ratios to a Go1. Gravity is the same for all, so forces go with the mass."""

    length: float = 1.0  # of a leg
    time: float = 1.0  # √(h / g)
    mass: float = 1.0

    @property
    def speed(self) -> float:
        return self.length / self.time

    @property
    def torque(self) -> float:
        return self.mass * self.length

    def of(self, unit: str) -> float:
        """The ratio of a quantity with a unit such as `N m s/rad` or `1/s²`."""
        ratios = {"m": self.length, "s": self.time, "kg": self.mass, "N": self.mass, "rad": 1.0}
        ratios["W"] = self.torque / self.time
        above, _, below = unit.partition("/")
        ratio = 1.0
        for side, sign in ((above, 1), (below, -1)):
            for name, power in re.findall(r"([A-Za-z]+)([²³]?)", side):
                ratio *= ratios[name] ** (sign * _POWERS[power])
        return ratio


# The robots that the settings' ranges allow for: from about 0.5 kg to 250 kg.
SMALLEST, LARGEST = Scale(0.25, 0.5, 0.04), Scale(4.0, 2.0, 20.0)
