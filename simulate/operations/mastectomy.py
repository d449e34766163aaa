"""Mastectomy, to compare with: closed flat, or over an implant."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from formats.errors import InputError
from simulate.body.site import Site
from simulate.operations.marks import ALONG, Marks
from simulate.operations.mould import Dome
from simulate.operations.rebuilding import Rebuilding, mould_of
from simulate.operations.technique import Surgery

IMPLANTS_ML = (100.0, 800.0)
"""Assumed: the usual range of sizes."""
_IMPLANT_WIDTH = 17.0  # mm, per cube root of its mL: a round one of 300 mL is 114 mm wide.
_DRAPE_MM = 10.0
_USUAL_RISE, _STEEPEST_RISE = (
    0.9,
    1.2,
)  # Assumed: the most height over half the width, by default and if asked


@dataclass(frozen=True, eq=False)
class Mastectomy(Rebuilding):
    firmness = 4.0

    @classmethod
    def planned(cls, site: Site, surgery: Surgery) -> Self:
        """All goes but the skin flaps."""
        mould = mould_of(site)
        share = max(1 - mould.volume_ml(mould.flat_mm) / site.prepared.breast.volume_ml, 0.0)
        shares = np.full(len(site.volumes_mm3), share)
        return cls(site, surgery, (), shares, shares, 100 * share)

    @property
    def dome(self) -> Dome | None:
        return None

    def outside_mm(self, supine_mm: np.ndarray) -> np.ndarray:
        return np.full(len(supine_mm), -1.0)

    def marks(self, skin_mm: np.ndarray) -> Marks:
        """Across the breast, rising toward her armpit; or in the fold, where the nipple is kept."""
        foot, mould = self.dome or self.mould.foot, self.mould
        if self.surgery.technique.removes_nipple:
            length = 1.3 if self.dome else 2.0
            return Marks(None, (mould.drawn(foot.centre_mm + length * ALONG * foot.reach_mm * [1, 0.2]),))
        nipple = foot.centre_mm + foot.reach_mm * [0.05, -0.1]
        return Marks(mould.drawn(nipple[None]), (mould.drawn(foot.along_fold(1.5)),))

    def describe(self) -> str:
        return "the whole breast" + (
            " with the nipple" if self.surgery.technique.removes_nipple else " but for the nipple"
        )


@dataclass(frozen=True, eq=False)
class Implant(Mastectomy):
    firmness = 9.0

    @classmethod
    def planned(cls, site: Site, surgery: Surgery) -> Self:
        flat = super().planned(site, surgery)
        asked_ml = surgery.technique.volume_ml
        usual_ml = min(flat.volume_ml, (surgery.technique.at_most_ml or np.inf) - flat.kept_ml)
        added_ml = asked_ml or float(np.clip(round(usual_ml / 5) * 5, *IMPLANTS_ML))
        most = _STEEPEST_RISE if asked_ml else _USUAL_RISE
        while (implant := replace(flat, added_ml=added_ml)).rise > most and added_ml >= IMPLANTS_ML[0] + 25:
            added_ml -= 25
        if asked_ml and added_ml < asked_ml:
            raise InputError(
                f"Her breast's base is {2 * flat.mould.foot.reach_mm[0]:.0f} mm wide, which does not hold an "
                f"implant of {asked_ml:.0f} mL. It holds about {added_ml:.0f} mL."
            )
        return implant

    @cached_property
    def dome(self) -> Dome:
        foot = self.mould.foot
        radius_mm = min(_IMPLANT_WIDTH * np.cbrt(self.added_ml) / 2 + _DRAPE_MM, foot.reach_mm[0] + _DRAPE_MM)
        return self.sized(foot.on_fold(np.array([radius_mm, 1.12 * radius_mm]), fullness=0.3))

    @property
    def rise(self) -> float:
        return float(self.dome.height_mm / self.dome.reach_mm[0])
