"""A camera without perspective that keeps her head up, so that left and right cannot swap by a roll."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from meshing.breast import outward
from meshing.scan import Side

PRESETS = {0: "Front", 40: "Oblique", 90: "Side"}
"""By their degrees from the front, toward the operated side."""


@dataclass(frozen=True)
class Camera:
    target_mm: tuple[float, float, float] = (0.0, 0.0, 0.0)
    span_mm: tuple[float, float] = (300.0, 300.0)  # the width and height that fit in any view
    azimuth: float = 0.0  # degrees from the front toward her left
    elevation: float = 0.0

    @classmethod
    def framing(cls, points_mm: np.ndarray, room: float = 1.2) -> Self:
        low, high = points_mm.min(axis=0), points_mm.max(axis=0)
        x, y, z = ((low + high) / 2).tolist()
        width, depth, height = (room * (high - low)).tolist()
        return cls((x, y, z), (max(width, depth, 1.0), max(height, 1.0)))

    def preset(self, degrees: float, side: Side) -> Self:
        return replace(self, azimuth=degrees * outward(side), elevation=0.0)

    def turned(self, azimuth: float, elevation: float) -> Self:
        return replace(
            self, azimuth=self.azimuth + azimuth, elevation=min(max(self.elevation + elevation, -89), 89)
        )

    def zoomed(self, factor: float) -> Self:
        factor = min(max(factor, min(self.span_mm) / 3000), min(self.span_mm) / 10)
        return replace(self, span_mm=(self.span_mm[0] / factor, self.span_mm[1] / factor))

    def looking_at(self, point_mm: np.ndarray) -> Self:
        x, y, z = point_mm.tolist()
        return replace(self, target_mm=(x, y, z))

    @cached_property
    def axes(self) -> np.ndarray:
        """Rows: to the picture's right, to its top, and toward the viewer."""
        turn, tilt = np.radians([self.azimuth, self.elevation])
        toward = np.array([np.sin(turn) * np.cos(tilt), -np.cos(turn) * np.cos(tilt), np.sin(tilt)])
        right = np.array([np.cos(turn), np.sin(turn), 0.0])
        return np.array([right, np.cross(toward, right), toward])

    def faces(self, point_mm: np.ndarray) -> bool:
        """False for a mark on the far side of the body, which would seem to name the near breast."""
        return bool((point_mm - self.target_mm) @ self.axes[2] > -0.36 * self.span_mm[0])

    def pixels_per_mm(self, size: tuple[float, float]) -> float:
        return max(min(size[0] / self.span_mm[0], size[1] / self.span_mm[1]), 1e-6)

    def project(self, points_mm: np.ndarray, size: tuple[float, float]) -> np.ndarray:
        """(..., 3): pixels from the left, pixels from the top, and millimetres toward the viewer."""
        scale = self.pixels_per_mm(size)
        return (points_mm - self.target_mm) @ self.axes.T * [scale, -scale, 1] + [size[0] / 2, size[1] / 2, 0]
