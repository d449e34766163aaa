"""Lumpectomy: the specimen goes, and its cavity is left open or sewn. The paper's is an open cylinder."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from meshing.nearest import Attachment
from meshing.solid import Region
from meshing.triangles import unit
from simulate.body.assembly import ramp
from simulate.body.prepared import PreparedBreast
from simulate.body.site import Site
from simulate.healing import Healing
from simulate.operations.base import Resection
from simulate.operations.marks import ALONG, Marks, arc_about, drawn_on, facing
from simulate.operations.rest_change import RestChange, Tuck, irradiated_volumes, skin_over
from simulate.operations.specimen import EDGE_MM, Specimen, cut_out, fine_shares, outside_mm, shares_of
from simulate.operations.technique import AREOLA_RADIUS_MM, Surgery

SIZES_PERCENT = {"small": 5.0, "medium": 7.5, "large": 10.0}
"""The paper's tumor sizes, as the share of the breast that is excised."""
# The gland around a cavity is freed before it is sewn, so the loss is shared over this many of its widths.
_SPREADS = (1.5, 1.9, 2.5, 3.5, 6.0)
# The shares of the closing across the seam, along it and in depth. A surgeon rounds a seam's ends off, and
# closing across it alone would leave a keel.
_SEWN, _GATHERED = (0.65, 0.2, 0.15), (0.45, 0.45, 0.1)
_SOFT_EDGE = 1.3  # in the specimen's half-widths
_MOST_LOSS, _MOST_SKIN_LOSS = 0.6, 0.4
_ELLIPSE_LENGTH = 3.0  # in its widths, so that it closes without dog ears


@dataclass(frozen=True, eq=False)
class Excision(Resection):
    @classmethod
    def planned(cls, site: Site, surgery: Surgery) -> Self:
        return cls._taking(site, surgery, *cut_out(site, surgery))

    def varied(self, shift_mm: np.ndarray | None = None, wider_mm: float = 0.0) -> Self:
        shift_mm = np.zeros(3) if shift_mm is None else shift_mm
        specimens = tuple(each.moved(shift_mm).widened(wider_mm) for each in self.specimens)
        return self._taking(self.site, self.surgery, specimens, outside_mm(specimens, self.site.samples_mm))

    @classmethod
    def _taking(
        cls, site: Site, surgery: Surgery, specimens: tuple[Specimen, ...], outside: np.ndarray
    ) -> Self:
        is_fine = surgery.percent is None and not specimens[0].through
        shares = fine_shares(site, specimens, outside) if is_fine else shares_of(outside)
        fractions = 100 * site.volumes_mm3 / site.volumes_mm3.sum()
        percent = float(np.einsum("i,i->", shares, fractions))
        ring_mm = site.prepared.tissue.physics.healing.closing_radii * specimens[0].half_width_mm
        wound = shares_of(outside, max(ring_mm, EDGE_MM))
        spread = float(np.einsum("i,i->", wound, fractions))
        if spread > percent:
            wound *= percent / spread
        elif spread < percent:
            wound = 1 - (1 - wound) * (100 - percent) / (100 - spread)
        return cls(site, surgery, specimens, shares, wound, percent)

    def rest_change(self, prepared: PreparedBreast, healing: Healing, part: float = 1.0) -> RestChange:
        """Each element mixes wound and tissue by its share."""
        months, body = self.surgery.months, prepared.standing_body
        count = len(body.structure.tetrahedra)
        wound = np.pad(self.wound, (0, count - len(self.wound)))
        tissue = irradiated_volumes(prepared, self.surgery, healing)
        scar = part * wound * self.filled(healing)
        if self.is_sewn:
            tucks = tuple(tuck.scaled(part) for tuck in self._seams)
            even = 1 + part * (tissue - 1)
            growth = even * np.prod([tuck.kept(count) for tuck in tucks], axis=0)
        else:
            even = growth = 1 - part + part * (1 - wound) * tissue + scar
            tucks = ()
            if healing.sinking:
                kept = (growth / (1 + part * (tissue - 1))).clip(max=1) ** healing.sinking
                tetrahedra, axis = prepared.breast.simulated.tetrahedra, self.specimens[0].axis
                tucks, even = (Tuck.of(prepared, tetrahedra, 1 - kept, axis),), growth / kept
        return RestChange(
            growth,
            1 + (healing.wound_stiffness(months) - 1) * scar / growth,
            skin_over(body, even),  # Skin that is kept over a sewn cavity goes slack.
            tucks,
            tuple(tuck.scaled(part) for tuck in self._skin_tucks),
        )

    def marks(self, skin_mm: np.ndarray) -> Marks:
        marks = Marks.unchanged(self.site.prepared, *map(self._incision, range(len(self.specimens))))
        return replace(marks, nipple=None) if self.surgery.technique.removes_nipple else marks

    def describe(self) -> str:
        technique, count = self.surgery.technique, len(self.specimens)
        shaped = technique.specimen == "ball" and len(self.surgery.tumors_mm[0]) > 1
        text = f"a {technique.specimen} {2 * self.half_width_mm:.0f} mm wide"
        if count > 1:
            text = f"{count} {technique.specimen}s"
        elif shaped:
            text = "a piece of the tumor's own shape"
        if technique.removes_nipple:
            return f"{text}, with the nipple"
        return text + f", with {technique.skin_ellipse_mm:g} mm of skin" * bool(technique.skin_ellipse_mm)

    @property
    def is_sewn(self) -> bool:
        return self.surgery.technique.closure != "open"

    def filled(self, healing: Healing) -> float:
        """What lies in the cavity, over its volume."""
        return 0.0 if self.is_sewn else healing.wound_volume(self.surgery.months)

    def _across_seam(self, specimen: Specimen) -> np.ndarray:
        """The direction that closes. An open cavity's incision runs around the nipple."""
        technique, radial = self.surgery.technique, specimen.radial(self.site)
        is_radial = technique.closure == "radial" or (not self.is_sewn and technique.specimen == "wedge")
        return np.cross(specimen.axis, radial) if is_radial else radial

    @cached_property
    def _seams(self) -> tuple[Tuck, ...]:
        """Together they take the specimens' volume."""
        site, tetrahedra = self.site, self.site.prepared.breast.simulated.tetrahedra
        for spread in _SPREADS:
            fields = np.array([self._spread_out(specimen, spread) for specimen in self.specimens])
            fields *= fields.max(axis=0) / (fields.sum(axis=0) + 1e-12)  # Where two overlap, they share.
            fields *= 1000 * self.volume_ml / (fields.sum(axis=0) @ site.volumes_mm3 + 1e-12)
            if fields.sum(axis=0).max() <= _MOST_LOSS:
                break
        # Each takes its part of what the earlier ones leave.
        kept = 1 - (fields / (1 - np.cumsum(fields, axis=0) + fields).clip(0.1)).clip(max=0.9)
        kept = np.pad(kept, [(0, 0), (0, len(tetrahedra) - len(self.wound))], constant_values=1)
        tucks = []
        for specimen, own in zip(self.specimens, kept, strict=True):
            parts = _GATHERED if self._is_gathered(specimen) else _SEWN
            for direction, part in zip(self._seam_axes(specimen), parts, strict=True):
                tucks.append(Tuck.of(site.prepared, tetrahedra, 1 - own**part, direction))
        return tuple(tucks)

    def _spread_out(self, specimen: Specimen, spread: float) -> np.ndarray:
        """The specimen's shares, drawn out across the seam and along it, and with a soft edge."""
        axes = self._seam_axes(specimen)
        spreads = spread ** np.array([1.0, 1.0 if self._is_gathered(specimen) else 0.8, 0.3])
        squeezed = specimen.centre_mm + (self.site.samples_mm - specimen.centre_mm) @ (
            axes.T / spreads @ axes
        )
        shares = shares_of(specimen.outside_mm(squeezed), max(_SOFT_EDGE * specimen.half_width_mm, EDGE_MM))
        # A loss that ended sharply at the outline would emboss it.
        return shares * ramp(self.site.prepared.assembly.elements_from_flank_mm, 0, 20)

    def _seam_axes(self, specimen: Specimen) -> np.ndarray:
        across = self._across_seam(specimen)
        return np.array([across, np.cross(specimen.axis, across), specimen.axis])

    def _is_gathered(self, specimen: Specimen) -> bool:
        """Where the nipple was, a seam that runs around it is a purse string."""
        technique = self.surgery.technique
        return technique.removes_nipple and technique.closure != "radial" and specimen is self.specimens[0]

    @cached_property
    def _ellipse(self) -> tuple[np.ndarray, np.ndarray, float]:
        """The middle of the skin that goes, the direction that closes it, and its width."""
        technique, first = self.surgery.technique, self.specimens[0]
        middle = self.site.nipple_mm if technique.removes_nipple else first.entry_mm(self.site)
        return middle, self._across_seam(first), technique.skin_mm

    @cached_property
    def _skin_tucks(self) -> tuple[Tuck, ...]:
        technique, prepared = self.surgery.technique, self.site.prepared
        if not technique.skin_mm:
            return ()
        middle, across, width = self._ellipse
        normal = facing(prepared.skin("supine"), middle)
        along = unit(np.cross(normal, across))
        triangles = prepared.breast.simulated.faces_of(Region.SKIN)
        offsets = prepared.half_chest_mm["supine"][triangles].mean(axis=1) - middle
        s, t, depth = (offsets @ np.array([along, np.cross(along, normal), -normal]).T).T
        on_breast = ramp(prepared.assembly.from_breast_mm[triangles].mean(axis=1), 20, 0)
        # A cosine bump across the seam, whose integral is the width that goes there.
        band = max(width / _MOST_SKIN_LOSS, 20.0)
        if self._is_gathered(self.specimens[0]):
            loss = on_breast * width / band / 2 * _bump(np.linalg.norm(offsets, axis=1) / band)
            return tuple(Tuck.of(prepared, triangles, loss, direction) for direction in (across, along))
        loss = width / band * _bump(s / (0.7 * _ELLIPSE_LENGTH * width)) * _bump(np.hypot(t, depth) / band)
        return (Tuck.of(prepared, triangles, loss * on_breast, across),)

    def _incision(self, number: int) -> Attachment:
        site, specimen = self.site, self.specimens[number]
        middle, across, width = specimen.entry_mm(site), self._across_seam(specimen), 0.0
        if number == 0:
            middle, across, width = self._ellipse
        skin, length = site.prepared.skin("supine"), max(2 * specimen.half_width_mm, _ELLIPSE_LENGTH * width)
        if self._is_gathered(specimen):
            length = 1.5 * AREOLA_RADIUS_MM
        from_nipple = float(np.linalg.norm(middle - site.nipple_mm))
        if width or abs(across @ specimen.radial(site)) < 0.5:
            along = unit(np.cross(facing(skin, middle), across))
            line = middle + length * ALONG * along
            drawn, prepared = drawn_on(skin, line), site.prepared
            # It stops at the areola, and short of the breast's outline.
            clear = np.sum(drawn.weights * prepared.from_outline_mm[drawn.nodes], axis=1) > 12
            beyond = np.linalg.norm(line - site.nipple_mm, axis=1) > AREOLA_RADIUS_MM
            if beyond[0] != beyond[-1] and not self.surgery.technique.removes_nipple:
                clear &= beyond
            return drawn[np.flatnonzero(clear)] if clear.sum() > len(line) / 4 else drawn
        if from_nipple < AREOLA_RADIUS_MM:  # along the areola's edge
            middle, from_nipple = site.nipple_mm + AREOLA_RADIUS_MM * across, AREOLA_RADIUS_MM
        axis = facing(skin, site.nipple_mm, 30)
        return drawn_on(skin, arc_about(site.nipple_mm, axis, middle, min(length / from_nipple, np.pi)))


def _bump(places: np.ndarray) -> np.ndarray:
    return np.cos(np.pi / 2 * places.clip(-1, 1)) ** 2


excise = Excision.planned
