"""Evidence is scaled like natural log-odds: 0 says nothing, and 3 is about twenty to one."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from meshing.breast import outward
from meshing.scan import SIDES, Side

DECISIVE = 3.0
"""What another reading must lead by to contradict the stated one."""


@dataclass(frozen=True)
class Reading:
    """One way of seeing a chest, or one breast, in the points."""

    axes: str  # that it gives the points
    likeness: float  # to breasts, whichever way up
    upright: float  # that her head is where the frame has it
    leftness: float  # that a lone breast is a left one

    def evidence(self, side: Side | None) -> float:
        lateral = max(self.leftness * outward(each) for each in ([side] if side else SIDES))
        return self.likeness + self.upright + lateral


def outside(value: Any, low: float, high: float, step: float) -> Any:
    """Against a measure that women have between ``low`` and ``high``: -1 at a ``step`` beyond."""
    return -(((value - np.clip(value, low, high)) / step) ** 2)


def capped(value: float, step: float, most: float) -> float:
    """A cue that counts 1 for each ``step``, up to what it can be trusted with."""
    return float(np.clip(value / step, -most, most))
