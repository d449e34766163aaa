"""The other breast, made to match: it loses volume evenly, its skin is tightened, and its nipple is moved."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.optimize import brentq

from formats.progress import Progress, portion
from meshing.nearest import Attachment
from meshing.scan import Surface
from meshing.solid import Region
from simulate.body.assembly import ramp
from simulate.body.clock import skin_path
from simulate.body.prepared import PreparedBreast
from simulate.body.site import Site
from simulate.healing import Healing
from simulate.operations.base import Resection
from simulate.operations.marks import Marks, around_areola, drawn_on, nipple_place, too_low_mm
from simulate.operations.rest_change import RestChange, skin_over
from simulate.operations.technique import AREOLA_RADIUS_MM, Surgery

_TIGHTEST = 0.8  # the skin's natural length, over that which follows the volume
_NEAR_MM = 4.0
_VERTICAL_FROM_PERCENT = 12.0  # Assumed: beyond this, a scar around the areola does not gather enough.


@dataclass(frozen=True, eq=False)
class Match(Resection):
    tightness: float = 1.0

    is_illustration = True

    @classmethod
    def planned(cls, site: Site, surgery: Surgery) -> Self:
        assert surgery.technique.volume_ml
        share = max(1 - surgery.technique.volume_ml / site.prepared.breast.volume_ml, 0.0)
        # The mound gives the volume, and its edge stays smooth.
        inside, volumes = ramp(site.prepared.assembly.elements_from_flank_mm, -5, 45), site.volumes_mm3
        rate = brentq(lambda rate: -np.expm1(-rate * inside) @ volumes / volumes.sum() - share, 0, 1e3)
        wound = -np.expm1(-rate * inside)
        return cls(site, surgery, (), wound, wound, 100 * share)

    def rest_change(self, prepared: PreparedBreast, healing: Healing, part: float = 1.0) -> RestChange:
        half, body = prepared.breast.simulated, prepared.standing_body
        growth = 1 - part * np.pad(self.wound, (0, len(half.tetrahedra) - len(self.wound)))
        inward = np.pad(prepared.assembly.from_flank_mm, (0, len(half.nodes_mm)))[half.faces_of(Region.SKIN)]
        tightened = 1 + part * (self.tightness - 1) * ramp(inward.mean(axis=1), 0, 40)
        return RestChange(growth, np.ones(len(growth)), skin_over(body, growth) * tightened)

    def healed(self, prepared: PreparedBreast, healing: Healing, progress: Progress) -> np.ndarray:
        """The skin is tightened or left slack until the nipple is near its level; moving it does the rest."""
        tried: list[tuple[float, float, np.ndarray]] = []
        tightness = 1.0
        for turn in range(3):
            step = portion(progress, turn / 3, (turn + 1) / 3)
            nodes = Resection.healed(replace(self, tightness=tightness), prepared, healing, step)
            low_mm = float(too_low_mm(prepared.nipple.at(nodes)[0], self.surgery.technique))
            tried.append((tightness, low_mm, nodes))
            # At first: tightening by a tenth lifts it by about an eighth of the breast's size.
            slope = 12 * np.cbrt(prepared.breast.volume_ml)
            if turn:
                slope = max((tried[-1][1] - tried[-2][1]) / (tried[-1][0] - tried[-2][0]), 0.3 * slope)
            tightness = float(np.clip(tightness - low_mm / slope, _TIGHTEST, 1.15))
            if abs(low_mm) < _NEAR_MM or abs(tightness - tried[-1][0]) < 0.01:
                break
        return min(tried, key=lambda each: abs(each[1]))[2]

    def marks(self, skin_mm: np.ndarray) -> Marks:
        skin, (meridian, own) = (
            Surface(skin_mm, self.site.prepared.breast.simulated.skin.triangles),
            self._meridian,
        )
        line_mm = meridian.at(skin_mm)
        place = nipple_place(line_mm, self.surgery.technique, own)
        incisions = [around_areola(skin, line_mm[place])]
        below = np.linalg.norm(line_mm[:place] - line_mm[place], axis=1) > AREOLA_RADIUS_MM
        if self.percent > _VERTICAL_FROM_PERCENT and below.sum() > 1:
            incisions.append(meridian[np.flatnonzero(below)])
        return Marks(meridian[[place]], tuple(incisions))

    def describe(self) -> str:
        return f"{self.volume_ml:.0f} mL, to match" if self.volume_ml >= 1 else "only skin, to match"

    @cached_property
    def _meridian(self) -> tuple[Attachment, int]:
        """Upward through the nipple, with the nipple's place on it."""
        down, up = (skin_path(self.site, hour) for hour in (6, 12))
        below = [down.at(mm) for mm in np.arange(0.75 * down.distances_mm[-1], 0, -2)]
        above = [up.at(mm) for mm in np.arange(0, up.distances_mm[-1] + 1, 2)]
        return drawn_on(self.site.prepared.skin("supine"), np.array(below + above)), len(below)
