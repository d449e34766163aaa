"""Reduction by an inverted T: the tumor goes with the lower pole, and the nipple moves up on its pedicle."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from formats.errors import InputError
from formats.progress import Progress, portion
from meshing.nearest import Attachment
from meshing.scan import Surface
from simulate.body.site import Site
from simulate.operations.marks import ALONG, Marks, around_areola, nipple_place, too_low_mm
from simulate.operations.mould import Dome
from simulate.operations.rebuilding import Rebuilding, mould_of
from simulate.operations.specimen import Specimen, cut_out, outside_mm, shares_of, widening_mm
from simulate.operations.technique import AREOLA_RADIUS_MM, Surgery

_USUAL_LOSS = 0.4  # of the mound. Of the whole breast that is within the 20 to 50 % that surgeons remove.
_LEAST_MOUND_ML = 100.0
_SUMMIT = 95  # along the meridian
_MOST_TILT, _OFF_SUMMIT_MM = 0.35, 28.0
_WIDTH = 20.5  # mm, per cube root of the mound's mL


@dataclass(frozen=True, eq=False)
class Reduction(Rebuilding):
    firmness = 5.0

    @classmethod
    def planned(cls, site: Site, surgery: Surgery) -> Self:
        """A match has no tumor to remove."""
        whole_ml, mould = site.prepared.breast.volume_ml, mould_of(site)
        specimens: tuple[Specimen, ...] = ()
        most_ml = whole_ml
        if surgery.percent or surgery.reach_mm is not None:
            specimens, outside = cut_out(site, surgery)
            most_ml -= shares_of(outside) @ site.volumes_mm3 / 1000
        # A match must be able to follow a small mound that radiotherapy has shrunk.
        mound_ml = _LEAST_MOUND_ML if specimens else _LEAST_MOUND_ML / 3
        flat_ml = mould.volume_ml(mould.flat_mm)
        least_ml, usual_ml = flat_ml + mound_ml, whole_ml - _USUAL_LOSS * (whole_ml - flat_ml)
        if most_ml < least_ml:
            raise InputError(
                f"This breast is too small to reduce: without the specimen {most_ml:.0f} mL are left, "
                f"and a mound on her chest takes {least_ml:.0f} mL."
            )
        keep_ml = surgery.technique.volume_ml or np.clip(usual_ml, least_ml, most_ml)
        if not least_ml <= keep_ml <= most_ml:
            cause = "leave tumor or its margin behind" if keep_ml > most_ml else "leave no mound"
            raise InputError(
                f"Keeping {keep_ml:.0f} mL would {cause}. "
                f"This breast can keep {np.ceil(least_ml):.0f} to {np.floor(most_ml):.0f} mL."
            )
        percent = float(100 * (1 - keep_ml / whole_ml))
        if percent > 100 * (1 - most_ml / whole_ml) + 0.5:
            specimens = (*specimens, _lower_pole(site, specimens, percent))
        shares = shares_of(outside_mm(specimens, site.samples_mm)) if specimens else 0 * site.volumes_mm3
        return cls(site, surgery, specimens, shares, shares, percent)

    @cached_property
    def dome(self) -> Dome:
        foot = self.mould.foot
        mound_ml = self.kept_ml - self.mould.volume_ml(self.mould.flat_mm)
        across_mm = np.clip(_WIDTH * np.cbrt(mound_ml) / 2, 0.75 * foot.reach_mm[0], foot.reach_mm[0] + 8)
        # It is tall enough that its summit is no lower than her nipple was.
        prepared = self.site.prepared
        nipple_mm = prepared.breast.simulated.wall.plan_mm(prepared.nipple_mm())[1]
        up_mm = np.clip(nipple_mm + 8 - (foot.centre_mm - foot.reach_mm)[1], 1.1 * across_mm, 1.5 * across_mm)
        return self.sized(foot.on_fold(np.array([across_mm, up_mm]), fullness=0.3))

    def _unloaded(self, progress: Progress) -> np.ndarray:
        """Once it has stood, the mound is tilted so that its summit comes toward the nipple's place."""
        prepared, technique = self.site.prepared, self.surgery.technique
        if not technique.moves_nipple:
            return super()._unloaded(progress)
        rest = super()._unloaded(portion(progress, 0, 0.4))
        standing = self._standing(rest, prepared.tissue.physics.healing, portion(progress, 0.4, 0.6))
        line_mm = self._meridian.at(standing[prepared.breast.simulated.skin_nodes])
        most_mm = _MOST_TILT * self.dome.height_mm
        lift_mm = np.clip(too_low_mm(line_mm[_SUMMIT], technique), -most_mm, most_mm)
        if abs(lift_mm) < 5:
            return rest
        return self.mould.filled(
            self.sized(replace(self.dome, lift_mm=float(lift_mm))), portion(progress, 0.6, 1)
        )

    @cached_property
    def _meridian(self) -> Attachment:
        """From the fold to the top of the mound."""
        upward = np.column_stack([np.full(201, 0.05), np.linspace(-0.94, 1, 201)])
        return self.mould.drawn(self.dome.centre_mm + self.dome.reach_mm * upward)

    def marks(self, skin_mm: np.ndarray) -> Marks:
        dome, mould, meridian, technique = self.dome, self.mould, self._meridian, self.surgery.technique
        skin = Surface(skin_mm, self.site.prepared.breast.simulated.skin.triangles)
        if abs(off_mm := too_low_mm(meridian.at(skin_mm)[_SUMMIT], technique)) > _OFF_SUMMIT_MM:
            way, excess_mm = "above" if off_mm > 0 else "below", np.ceil(abs(off_mm) - _OFF_SUMMIT_MM)
            raise InputError(
                f"That place for the nipple lies too far {way} the summit of a {self.kept_ml:.0f} mL mound. "
                f"Put it at least {excess_mm:.0f} mm {'lower' if off_mm > 0 else 'higher'}, "
                "or keep another volume."
            )
        if not technique.moves_nipple:  # On the summit, unless that would lower it.
            summit_mm, own_mm = meridian.at(skin_mm)[_SUMMIT, 2], self.site.prepared.nipple_mm()[2]
            technique = replace(technique, nipple_level_mm=np.clip(own_mm, summit_mm, summit_mm + 15))
        place = nipple_place(meridian.at(skin_mm), technique, _SUMMIT)
        nipple = meridian[[place]]
        nipple_mm = nipple.at(skin_mm)[0]
        below = np.flatnonzero(
            np.linalg.norm(meridian.at(skin_mm)[:place] - nipple_mm, axis=1) > AREOLA_RADIUS_MM
        )
        vertical = meridian[below[::2]]
        fold = mould.drawn(dome.along_fold(2.2))
        if self.surgery.technique.removes_nipple:
            return Marks(None, (meridian[np.arange(0, place, 2)], fold))
        return Marks(nipple, (around_areola(skin, nipple_mm), fold, *[vertical] * (len(below) > 2)))

    def describe(self) -> str:
        return f"a reduction that keeps {self.kept_ml:.0f} mL"


def _lower_pole(site: Site, taken: tuple[Specimen, ...], percent: float) -> Specimen:
    """An inverted T, as wide as makes up ``percent`` with what is ``taken``. It only shows what goes."""
    outer, up, _ = site.axes
    points = site.samples_mm.reshape(-1, 3)
    low = site.nipple_mm - np.percentile((site.nipple_mm - points) @ up, 92) * up
    lines = np.vstack([np.linspace(site.nipple_mm - 30 * up, low, 6), low + 120 * ALONG[::5] * outer])
    pole = Specimen(low, site.axis_through(low), np.pad(lines, [(0, 0), (0, 1)]), True)
    own = pole.outside_mm(site.samples_mm)
    others = outside_mm(taken, site.samples_mm) if taken else np.inf
    return pole.widened(widening_mm(site, own, percent, others))
