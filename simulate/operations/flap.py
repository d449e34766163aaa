"""A chest-wall flap: skinless fat from beside the breast is turned in, and fills the cavity."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from formats.errors import InputError
from meshing.breast import outward
from meshing.scan import Surface
from simulate.body.site import Site
from simulate.healing import Healing
from simulate.operations.excision import Excision
from simulate.operations.marks import ALONG, Marks, drawn_on
from simulate.operations.technique import Surgery

MOST_ML = 280.0
"""An ellipse of 20 by 9 cm, the largest of doi 10.1186/s43046-021-00100-5, at an assumed 2 cm thick."""
_LEAST_RETURN, _MOST_RETURN = 0.75, 1.5


@dataclass(frozen=True, eq=False)
class Flap(Excision):
    """The hollow that it leaves at her side is not simulated; its scar is drawn."""

    @classmethod
    def planned(cls, site: Site, surgery: Surgery) -> Self:
        flap = super().planned(site, surgery)
        outer, upper, _ = site.axes @ (surgery.tumor_mm - site.nipple_mm)
        if outer < -20 and upper > 20:
            raise InputError("A flap from her side or her fold does not reach the upper inner breast.")
        added_ml = surgery.technique.volume_ml or min(flap.volume_ml, MOST_ML)
        survival = site.prepared.tissue.physics.healing.flap_survival
        if not _LEAST_RETURN / survival <= added_ml / flap.volume_ml <= _MOST_RETURN:
            raise InputError(
                f"A flap of {added_ml:.0f} mL does not suit a cavity of {flap.volume_ml:.0f} mL, which takes "
                f"{_LEAST_RETURN / survival * flap.volume_ml:.0f} to {_MOST_RETURN * flap.volume_ml:.0f} mL. "
                f"The chest wall gives {MOST_ML:.0f} mL at most."
            )
        return replace(flap, added_ml=added_ml)

    def marks(self, skin_mm: np.ndarray) -> Marks:
        """Along the breast's outer edge and back toward her side, or in her fold for an inner tumor."""
        prepared = self.site.prepared
        breast, half = prepared.breast, prepared.breast.simulated
        mirror = [outward(breast.side), 1]
        plan = half.wall.plan_mm(prepared.unloaded_mm[half.skin_nodes]) * mirror
        rim = plan[: len(breast.skin_nodes)][breast.anchored[breast.skin_nodes]]
        middle, reach = (rim.max(axis=0) + rim.min(axis=0)) / 2, np.ptp(rim, axis=0) / 2
        is_outer = (self.surgery.tumor_mm - self.site.nipple_mm) @ self.site.axes[0] > -20
        angles = (-0.15 + 1.3 * ALONG) if is_outer else (-np.pi / 2 + 1.6 * ALONG)
        line = middle + reach * np.hstack([np.cos(angles), np.sin(angles)])
        flat = Surface(np.pad(plan, [(0, 0), (0, 1)]), half.skin.triangles)
        marks = Marks.unchanged(prepared, drawn_on(flat, np.pad(line, [(0, 0), (0, 1)])))
        if self._skin_tucks:
            own = super().marks(skin_mm)
            return Marks(own.nipple, (*marks.incisions, *own.incisions))
        return marks

    def filled(self, healing: Healing) -> float:
        shrunk = (1 - healing.flap_survival) * healing.maturity(self.surgery.months)
        return self.added_ml / self.volume_ml * (1 - shrunk)
