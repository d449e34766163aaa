"""What the breast is made of: a mixture of fat and gland."""

import math
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from meshing.scan import Pose
from simulate.physics import Physics
from simulate.solver.elastic import Material

Density = Literal["A", "B", "C", "D"]
DENSITIES: tuple[Density, ...] = ("A", "B", "C", "D")
GLAND_SHARES = {"A": 0.1, "B": 0.35, "C": 0.6, "D": 0.85}
"""Zolfagharnasab and others 2018, Table 2."""
_GRAVITY_M_S2 = 9.81
ELEMENT_BULK_RATIO = 4.0
"""The bulk modulus that each element carries itself, over the shear modulus."""


def density_of(gland_share: float) -> Density:
    """By the paper's Table 1, whose letters are the quarters of the gland's share."""
    return DENSITIES[min(int(4 * gland_share), 3)]


@dataclass(frozen=True)
class Tissue:
    density: Density
    physics: Physics = field(default_factory=Physics)
    firmness: float = 1.0  # A factor on every modulus; see `posing.usual_firmness`.

    @property
    def material(self) -> Material:
        shear = self.firmness * self._mixed(self.physics.fat_shear_pa, self.physics.gland_shear_pa)
        return Material(shear, self.firmness * self.physics.bulk_pa, ELEMENT_BULK_RATIO * shear)

    @property
    def skin_modulus_pa_mm(self) -> float:
        return self.firmness * self.physics.skin_young_pa / 3 * self.physics.skin_thickness_mm

    def weight_pa_mm(self, pose: Pose) -> tuple[float, float, float]:
        mass = self._mixed(self.physics.fat_kg_m3, self.physics.gland_kg_m3)
        tilt = math.radians(self.physics.supine_tilt_deg)
        down = {"upright": (0, 0, -1), "prone": (0, -1, 0), "supine": (0, math.cos(tilt), -math.sin(tilt))}
        x, y, z = (mass * _GRAVITY_M_S2 / 1000 * part for part in down[pose])
        return x, y, z

    def contrasts(self, gland: np.ndarray | None, elements: int) -> tuple[np.ndarray, np.ndarray]:
        """Each element's shear modulus and mass over the mixture's, where the first have a labelled share."""
        physics, shares = self.physics, np.full(elements, GLAND_SHARES[self.density])
        if gland is not None:
            shares = np.pad(gland, (0, elements - len(gland)))
        stiffer, heavier = (
            (fat + shares * (gland - fat)) / self._mixed(fat, gland)
            for fat, gland in (
                (physics.fat_shear_pa, physics.gland_shear_pa),
                (physics.fat_kg_m3, physics.gland_kg_m3),
            )
        )
        return stiffer, heavier

    def _mixed(self, fat: float, gland: float) -> float:
        return fat + GLAND_SHARES[self.density] * (gland - fat)
