"""A turn and a shift."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from meshing.scan import Surface


@dataclass(frozen=True)
class RigidMotion:
    rotation: np.ndarray = field(default_factory=lambda: np.eye(3))  # never a reflection
    translation_mm: np.ndarray = field(default_factory=lambda: np.zeros(3))

    @classmethod
    def about(cls, centre_mm: np.ndarray, rotation: np.ndarray) -> Self:
        return cls(rotation, centre_mm - rotation @ centre_mm)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        """Raises ``ValueError`` unless it is a turn and a shift."""
        rotation = np.array(stored["rotation"], float).reshape(3, 3)
        if not (np.allclose(rotation @ rotation.T, np.eye(3)) and np.linalg.det(rotation) > 0):
            raise ValueError("not a rotation")
        return cls(rotation, np.asarray_chkfinite(stored["translation_mm"], float).reshape(3))

    def to_json(self) -> dict[str, Any]:
        return {"rotation": self.rotation.tolist(), "translation_mm": self.translation_mm.tolist()}

    @property
    def inverse(self) -> "RigidMotion":
        return RigidMotion(self.rotation.T, -self.translation_mm @ self.rotation)

    @property
    def angle_deg(self) -> float:
        return float(np.degrees(np.arccos(np.clip((np.trace(self.rotation) - 1) / 2, -1, 1))))

    def apply(self, points_mm: np.ndarray) -> np.ndarray:
        return points_mm @ self.rotation.T + self.translation_mm

    def moved(self, surface: Surface) -> Surface:
        return Surface(self.apply(surface.points_mm), surface.triangles)
