"""The paper's lumpectomy: a cylinder normal to the chest wall, from skin to muscle, and left open."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import brentq

from simulate.body.prepared import PreparedBreast
from simulate.body.site import Site
from simulate.healing import Healing
from simulate.operations.base import Operation, RestChange, Surgery, irradiated_volumes
from simulate.solver.skin import Skin
from simulate.solver.vectors import dot, kernel, row

SIZES_PERCENT = {"small": 5.0, "medium": 7.5, "large": 10.0}
"""The paper's tumor sizes, as the share of the breast that is excised."""
_EDGE_MM = 4.0  # The cylinder's side fades over this width, so that shares change smoothly as it moves.


@dataclass(frozen=True)
class Excision(Operation):
    axis: np.ndarray  # (3,) from muscle to skin, through the tumor
    radius_mm: float

    def rest_change(self, prepared: PreparedBreast, healing: Healing, part: float = 1.0) -> RestChange:
        """Each element mixes wound and tissue by its share."""
        months, body = self.surgery.months, prepared.standing_body
        wound = np.pad(self.wound, (0, len(body.structure.tetrahedra) - len(self.wound)))
        tissue = irradiated_volumes(prepared, self.surgery, healing)
        scar = part * wound * healing.wound_volume(months)
        growth = 1 - part + part * (1 - wound) * tissue + scar
        volumes = body.rest_shapes[0]
        # The skin shrinks with the tissue beneath it.
        around = body.at_nodes(growth * volumes) / body.at_nodes(volumes)
        return RestChange(
            growth,
            1 + (healing.wound_stiffness(months) - 1) * scar / growth,
            np.cbrt(around[body.term(Skin).triangles].mean(axis=1)),
        )

    def outside_mm(self, supine_mm: np.ndarray) -> np.ndarray:
        return _distances(supine_mm, self.surgery.tumor_mm, self.axis) - self.radius_mm

    @property
    def half_width_mm(self) -> float:
        return self.radius_mm

    def describe(self) -> str:
        return f"a cylinder {2 * self.radius_mm:.0f} mm wide"

    def facts(self) -> dict[str, float]:
        return {"cylinder_radius_mm": self.radius_mm}

    def to_arrays(self, prefix: str) -> dict[str, np.ndarray]:
        return {
            f"{prefix}.cylinder": np.array(
                [self.surgery.tumor_mm, self.axis, [self.radius_mm, self.volume_ml, self.percent]]
            ),
            f"{prefix}.shares": np.array([self.shares, self.wound]),
        }

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, np.ndarray], prefix: str, months: float, radiotherapy: bool, elements: int
    ) -> Self:
        tumor_mm, axis, sizes = np.asarray_chkfinite(arrays[f"{prefix}.cylinder"], float).reshape(3, 3)
        radius_mm, volume_ml, percent = sizes.tolist()
        both = np.asarray(arrays[f"{prefix}.shares"], float).reshape(2, elements)
        if not (np.all((both >= 0) & (both <= 1)) and 0 <= percent <= 100 and abs(axis @ axis - 1) < 1e-6):
            raise ValueError("not an excision")
        surgery = Surgery(tumor_mm, percent, None, months, radiotherapy)
        return cls(surgery, both[0], both[1], volume_ml, percent, axis, radius_mm)


def excise(site: Site, surgery: Surgery) -> Excision:
    axis = site.axis_through(surgery.tumor_mm)
    distances = _distances(site.samples_mm.reshape(-1, 3), surgery.tumor_mm, axis).reshape(-1, 4)
    fractions = 100 * site.volumes_mm3 / site.volumes_mm3.sum()
    radius = surgery.radius_mm
    if radius is None:
        radius = brentq(
            lambda radius: (
                np.einsum("i,i->", _shares(distances, radius, _EDGE_MM), fractions) - surgery.percent
            ),
            -_EDGE_MM,
            distances.max() + _EDGE_MM,
            xtol=1e-3,
        )
    radius = float(radius)
    shares = _shares(distances, radius, _EDGE_MM)
    percent = float(np.einsum("i,i->", shares, fractions))
    wound = _shares(
        distances, radius, max(site.prepared.tissue.physics.healing.closing_radii * radius, _EDGE_MM)
    )
    spread = float(np.einsum("i,i->", wound, fractions))
    if spread > percent:
        wound *= percent / spread
    elif spread < percent:
        wound = 1 - (1 - wound) * (100 - percent) / (100 - spread)
    return Excision(
        surgery, shares, wound, percent / 100 * site.prepared.breast.volume_ml, percent, axis, radius
    )


@kernel
def _distances(points: np.ndarray, through: np.ndarray, axis: np.ndarray) -> np.ndarray:
    distances = np.empty(len(points))
    for index in range(len(points)):
        x, y, z = row(points, index)
        offset = (x - through[0], y - through[1], z - through[2])
        distances[index] = np.sqrt(
            max(dot(offset, offset) - dot(offset, (axis[0], axis[1], axis[2])) ** 2, 0.0)
        )
    return distances


@kernel
def _shares(distances: np.ndarray, radius: float, width: float) -> np.ndarray:
    shares = np.zeros(len(distances))
    for element in range(len(distances)):
        for sample in range(4):
            depth = min(max((radius - distances[element, sample]) / width + 0.5, 0.0), 1.0)
            shares[element] += depth * depth * (3 - 2 * depth) / 4
    return shares
