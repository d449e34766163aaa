"""Colour scales that readers with any colour vision can order."""

from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True)
class ColorScale:
    title: str
    low: float
    high: float
    unit: str = "mm"
    palette: str = "YlGnBu"  # light to dark, so that the shape still shows where little moves

    @classmethod
    def covering(cls, title: str, *fields: np.ndarray, unit: str = "mm", signed: bool = False) -> Self:
        """From zero, or about zero if ``signed``, to a round number above every value."""
        largest = max(max(float(np.abs(field).max()) for field in fields), 0.1)
        high = float(_round_values(0, largest)[-1])
        return cls(title, -high, high, unit, "RdBu_r") if signed else cls(title, 0.0, high, unit)

    def colors(self, values: np.ndarray) -> np.ndarray:
        """(values, 3) from 0 to 1."""
        from matplotlib import colormaps

        shares = (np.asarray(values, float) - self.low) / ((self.high - self.low) or 1.0)
        return np.asarray(colormaps[self.palette](shares.clip(0, 1)))[..., :3]

    def ticks(self) -> list[float]:
        values = _round_values(self.low, self.high)
        slack = 1e-9 * (self.high - self.low)
        return [float(value) for value in values if self.low - slack <= value <= self.high + slack]


def _round_values(low: float, high: float) -> np.ndarray:
    from matplotlib.ticker import MaxNLocator

    return np.asarray(MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(low, high))
