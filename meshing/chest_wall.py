"""The ribs and muscle under half a chest, as one smooth surface about an upright axis."""

from dataclasses import dataclass
from typing import Self

import numpy as np

BEHIND_BREASTBONE_MM = 85.0
PLAN_RADIUS_MM = 115.0
"""Turns an angle about the axis into roughly a length along the ribs."""
LEVEL_SCALE_MM = 120.0
_SMOOTHING = np.outer([0.01, 0.3, 6, 20], [1, 1, 2]).ravel()  # Higher harmonics need more evidence.


@dataclass(frozen=True)
class ChestWall:
    """Its radius is a sum of cos(2kθ) · tanh(z / 120 mm)^j, with θ = 0 at the breastbone."""

    origin_mm: np.ndarray  # (3,) on the midline, behind the breastbone, level with the breast
    coefficients_mm: np.ndarray  # (4, 3) by k and j

    @classmethod
    def fitted(cls, origin_mm: np.ndarray, points_mm: np.ndarray, weights: np.ndarray) -> Self:
        x, y, z = (points_mm - origin_mm).T
        terms = _terms(np.arctan2(x, -y), z)
        weighted = terms.T * weights
        solved = np.linalg.solve(weighted @ terms + np.diag(_SMOOTHING**2), weighted @ np.hypot(x, y))
        return cls(origin_mm, solved.reshape(4, 3))

    def radius_mm(self, angle: np.ndarray, z_mm: np.ndarray) -> np.ndarray:
        """``z_mm`` counts from the origin."""
        return _terms(*np.broadcast_arrays(angle, z_mm)) @ self.coefficients_mm.ravel()

    def height_mm(self, points_mm: np.ndarray) -> np.ndarray:
        """How far points, (..., 3), lie outside the wall, along the ray from its axis."""
        x, y, z = np.moveaxis(points_mm - self.origin_mm, -1, 0)
        return np.hypot(x, y) - self.radius_mm(np.arctan2(x, -y), z)

    def plan_mm(self, points_mm: np.ndarray) -> np.ndarray:
        """(..., 2): around the chest toward her left, and up."""
        x, y, z = np.moveaxis(points_mm - self.origin_mm, -1, 0)
        return np.stack([PLAN_RADIUS_MM * np.arctan2(x, -y), z], axis=-1)

    def point_mm(self, plan_mm: np.ndarray, height_mm: np.ndarray) -> np.ndarray:
        angle, z = plan_mm[..., 0] / PLAN_RADIUS_MM, plan_mm[..., 1]
        radius = self.radius_mm(angle, z) + height_mm
        return self.origin_mm + np.stack([radius * np.sin(angle), -radius * np.cos(angle), z], axis=-1)


def _terms(angle: np.ndarray, z_mm: np.ndarray) -> np.ndarray:
    around = np.cos(2 * np.arange(4) * angle[..., None])
    level = np.tanh(z_mm / LEVEL_SCALE_MM)[..., None] ** np.arange(3)
    return (around[..., None] * level[..., None, :]).reshape(*angle.shape, 12)
