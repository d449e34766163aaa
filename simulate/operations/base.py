"""What every operation tells the rest of the program."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from formats.progress import Progress, portion
from simulate.body.prepared import PreparedBreast
from simulate.body.site import Site
from simulate.healing import Healing
from simulate.operations.marks import Marks
from simulate.operations.rest_change import RestChange
from simulate.operations.specimen import Specimen, outside_mm
from simulate.operations.technique import Surgery
from simulate.solver.equilibrium import Start, approach, settle

_MOST_STRAIN_IN_A_STEP = 0.3  # logarithmic, of the skin


@dataclass(frozen=True, eq=False)
class Operation(ABC):
    """Laid out on the supine breast. A saved case holds these fields, and all else follows from them."""

    site: Site
    surgery: Surgery
    specimens: tuple[Specimen, ...]
    shares: np.ndarray  # (the breast's elements,) how much of each is removed
    wound: np.ndarray  # the same volume, spread over the tissue that closes the cavity
    percent: float
    added_ml: float = 0.0  # by a flap or an implant

    is_illustration: ClassVar[bool] = False
    """Its shape is partly drawn or smoothed, and not the result of mechanics alone."""

    @classmethod
    @abstractmethod
    def planned(cls, site: Site, surgery: Surgery) -> Self:
        """Raises ``InputError``, with the reason, if it does not suit the breast."""

    @abstractmethod
    def healed(self, prepared: PreparedBreast, healing: Healing, progress: Progress) -> np.ndarray:
        """The half chest's nodes, standing, at the surgery's date. Raises ``NotConverged``."""

    @abstractmethod
    def marks(self, skin_mm: np.ndarray) -> Marks:
        """``skin_mm`` is the healed skin of the half chest; a lumpectomy needs only the breast's part."""

    @abstractmethod
    def describe(self) -> str:
        """What goes, as in "a cylinder 38 mm wide"."""

    def at(self, months: float) -> Self:
        """The same operation, seen at another date."""
        return replace(self, surgery=replace(self.surgery, months=months))

    @property
    def volume_ml(self) -> float:
        return self.percent / 100 * self.site.prepared.breast.volume_ml

    @property
    def half_width_mm(self) -> float:
        """Of the first specimen, as the surgeon sees it."""
        return self.specimens[0].half_width_mm if self.specimens else 0.0

    def outside_mm(self, supine_mm: np.ndarray) -> np.ndarray:
        """How far each point lies outside what goes; negative inside. Without a specimen, all are outside."""
        return outside_mm(self.specimens, supine_mm) if self.specimens else np.full(len(supine_mm), 1e3)


class Resection(Operation):
    """An operation that leaves her own shape to mechanics: it only changes what is natural for each cell."""

    @abstractmethod
    def rest_change(self, prepared: PreparedBreast, healing: Healing, part: float = 1.0) -> RestChange:
        """At the surgery's date. ``part`` scales the whole change, from 0 to 1."""

    def healed(self, prepared: PreparedBreast, healing: Healing, progress: Progress) -> np.ndarray:
        whole, start = self.rest_change(prepared, healing), prepared.standing
        # Skin stiffens exponentially, so it is drawn together a little at a time.
        count = len(whole.skin_shrinkage)
        natural = whole.skin_shrinkage * np.prod([tuck.kept(count) for tuck in whole.skin_tucks], axis=0)
        strain, least = -np.log(natural.min()), min(whole.growth.min(), 0.9)
        steps = int(np.ceil(strain / _MOST_STRAIN_IN_A_STEP))
        for step in range(1, steps):
            part = (1 - least ** (step / steps)) / (1 - least)
            body = self.rest_change(prepared, healing, part).applied_to(prepared.standing_body)
            start = approach(body, start.points_mm, start.pressures, portion(progress, 0, 0))
        body = whole.applied_to(prepared.standing_body)
        if steps > 1:
            start = Start.of(body, start.points_mm, start.pressures)
        return settle(body, start, progress)
