"""Operations that give the breast a new shape: flat mastectomy, implant and reduction."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from scipy.optimize import brentq

from formats.progress import Progress, portion
from simulate.body.contact import Contact
from simulate.body.prepared import PreparedBreast
from simulate.body.site import Site
from simulate.healing import Healing
from simulate.operations.base import Operation
from simulate.operations.mould import Dome, Mould
from simulate.operations.rest_change import RestChange, irradiated_volumes, skin_over
from simulate.solver.equilibrium import Start, settle


@dataclass(frozen=True, eq=False)
class Rebuilding(Operation):
    """Its unloaded shape is moulded, and then gravity acts on it."""

    is_illustration = True
    firmness: ClassVar[float]
    """Assumed: how much less it sags than ordinary tissue at 1,000 mL. Any size then sags in proportion."""

    @property
    @abstractmethod
    def dome(self) -> Dome | None: ...

    @property
    def mould(self) -> Mould:
        return mould_of(self.site)

    @property
    def kept_ml(self) -> float:
        return self.site.prepared.breast.volume_ml - self.volume_ml + self.added_ml

    def healed(self, prepared: PreparedBreast, healing: Healing, progress: Progress) -> np.ndarray:
        if not self._moulded:
            self._moulded.append(self._unloaded(portion(progress, 0, 0.8)))
        return self._standing(self._moulded[0], healing, portion(progress, 0.8, 1))

    def at(self, months: float) -> Self:
        later = super().at(months)
        later._moulded.extend(self._moulded)
        return later

    def _unloaded(self, progress: Progress) -> np.ndarray:
        return self.mould.filled(self.dome, progress)

    def _standing(self, rest: np.ndarray, healing: Healing, progress: Progress) -> np.ndarray:
        prepared, count = self.site.prepared, len(self.shares)
        body = prepared.assembly.body(prepared.tissue, "upright", rest).without(Contact)
        volumes = body.rest_shapes[0]
        shrunk = irradiated_volumes(prepared, self.surgery, healing)
        shrunk[:count] += (1 - shrunk[:count]) * self.added_ml / self.kept_ml  # An implant does not shrink.
        shrunk[:count] *= 1000 * self.kept_ml / volumes[:count].sum()  # Moulding misses by a few percent.
        weight = np.ones(len(volumes))
        weight[:count] = (
            healing.sagging * prepared.tissue.firmness / self.firmness / np.cbrt(self.kept_ml / 1000)
        )
        change = RestChange(shrunk, np.ones(len(volumes)), skin_over(body, shrunk))
        body = change.applied_to(replace(body, heaviness=body.heaviness * weight))
        return settle(body, Start.of(body, rest, np.zeros(len(rest))), progress)

    def sized(self, dome: Dome) -> Dome:
        """As high as the volume that is kept asks."""

        def excess_ml(height_mm: float) -> float:
            return (
                self.mould.volume_ml(self.mould.skin_with(replace(dome, height_mm=height_mm))) - self.kept_ml
            )

        return replace(dome, height_mm=brentq(excess_ml, -20, 4000, xtol=0.1))

    @cached_property
    def _moulded(self) -> list[np.ndarray]:
        """Kept for the range and for other dates, which differ only in how it settles."""
        return []


def mould_of(site: Site) -> Mould:
    return site.memo.setdefault(Mould, Mould(site.prepared))
