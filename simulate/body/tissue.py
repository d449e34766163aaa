"""What the breast is made of: a mixture of fat and gland."""

from dataclasses import dataclass, field
from typing import Literal

from meshing.scan import Pose
from simulate.physics import Physics
from simulate.solver.elastic import Material

Density = Literal["A", "B", "C", "D"]
DENSITIES: tuple[Density, ...] = ("A", "B", "C", "D")
GLAND_SHARES = {"A": 0.1, "B": 0.35, "C": 0.6, "D": 0.85}
"""Zolfagharnasab and others 2018, Table 2."""
_GRAVITY_M_S2 = 9.81
_DOWN = {"upright": (0, 0, -1), "prone": (0, -1, 0), "supine": (0, 1, 0)}
ELEMENT_BULK_RATIO = 4.0
"""The bulk modulus that each element carries itself, over the shear modulus."""


@dataclass(frozen=True)
class Tissue:
    density: Density
    physics: Physics = field(default_factory=Physics)
    firmness: float = 1.0  # A factor on every modulus, raised where a scan shows that it must be.

    @property
    def material(self) -> Material:
        shear = self.firmness * self._mixed(self.physics.fat_shear_pa, self.physics.gland_shear_pa)
        return Material(shear, self.firmness * self.physics.bulk_pa, ELEMENT_BULK_RATIO * shear)

    @property
    def skin_modulus_pa_mm(self) -> float:
        return self.firmness * self.physics.skin_young_pa / 3 * self.physics.skin_thickness_mm

    def weight_pa_mm(self, pose: Pose) -> tuple[float, float, float]:
        mass = self._mixed(self.physics.fat_kg_m3, self.physics.gland_kg_m3)
        x, y, z = (mass * _GRAVITY_M_S2 / 1000 * part for part in _DOWN[pose])
        return x, y, z

    def _mixed(self, fat: float, gland: float) -> float:
        return fat + GLAND_SHARES[self.density] * (gland - fat)
