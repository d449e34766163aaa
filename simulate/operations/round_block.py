"""Round block: the cavity is sewn, a ring of skin around the areola goes, and a purse string closes it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from meshing.solid import Region
from meshing.triangles import area_vectors, unit
from simulate.body.assembly import ramp
from simulate.operations.excision import Excision
from simulate.operations.marks import Marks, around_areola
from simulate.operations.rest_change import Tuck
from simulate.operations.technique import AREOLA_RADIUS_MM

MOST_PERCENT = 25.0
"""From this share on, a round block failed in the series that docs/operations.md names."""
_ECCENTRICITY = 0.4  # The ring is drawn wider above, which lifts the nipple.
_BAND = 2.2  # in the ring's widths


@dataclass(frozen=True, eq=False)
class RoundBlock(Excision):
    def marks(self, skin_mm: np.ndarray) -> Marks:
        prepared = self.site.prepared
        return Marks.unchanged(prepared, around_areola(prepared.skin(), prepared.nipple_mm()))

    def describe(self) -> str:
        return f"{super().describe()}, and a ring of skin {self.surgery.technique.ring_mm:g} mm wide"

    @cached_property
    def _skin_tucks(self) -> tuple[Tuck, ...]:
        prepared, ring_mm = self.site.prepared, self.surgery.technique.ring_mm
        nodes, triangles = prepared.half_chest_mm["supine"], prepared.breast.simulated.faces_of(Region.SKIN)
        offsets = nodes[triangles].mean(axis=1) - self.site.nipple_mm
        radial, beyond_mm = unit(offsets), np.linalg.norm(offsets, axis=1) - AREOLA_RADIUS_MM
        band_mm = _BAND * max(ring_mm, 10.0)
        inside = ramp(beyond_mm, -5, 5) * ramp(beyond_mm, 1.4 * band_mm, 0.6 * band_mm)
        inside *= ramp(prepared.assembly.from_breast_mm[triangles].mean(axis=1), 20, 0)
        loss = inside * ring_mm / band_mm * (1 + _ECCENTRICITY * radial[:, 2])
        # Skin that is drawn toward the nipple lies on a smaller circle, and the purse string gathers it.
        drawn_mm = ring_mm * (beyond_mm / band_mm).clip(0, 1)
        gathered = drawn_mm / (AREOLA_RADIUS_MM + beyond_mm.clip(0)) * ramp(beyond_mm, 2 * band_mm, band_mm)
        hoop = unit(np.cross(area_vectors(nodes, triangles), radial))
        return Tuck.of(prepared, triangles, loss, radial), Tuck.of(prepared, triangles, gathered / 2, hoop)
