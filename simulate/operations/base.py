"""What every operation tells the rest of the program."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from simulate.body.assembly import ramp
from simulate.body.prepared import PreparedBreast
from simulate.healing import Healing
from simulate.solver.elastic import ElasticBody
from simulate.solver.skin import Skin

_FIELD_FADE_MM = 30.0  # A sharp edge would emboss a ring on her chest.


@dataclass(frozen=True)
class Surgery:
    """What a plan resolves to. One of ``percent`` and ``radius_mm`` is given."""

    tumor_mm: np.ndarray  # (3,) in the supine breast
    percent: float | None = None
    radius_mm: float | None = None
    months: float = 12.0
    radiotherapy: bool = False


@dataclass(frozen=True)
class RestChange:
    """The natural state after an operation, over that before it. It covers the whole half chest."""

    growth: np.ndarray  # (elements,) of volume
    stiffening: np.ndarray  # (elements,) of the moduli
    skin_shrinkage: np.ndarray  # (skin triangles,) of length

    def applied_to(self, body: ElasticBody) -> ElasticBody:
        body = replace(body, growth=self.growth, stiffening=body.stiffening * self.stiffening)
        return body.with_term(replace(body.term(Skin), shrinkage=self.skin_shrinkage))


def irradiated_volumes(prepared: PreparedBreast, surgery: Surgery, healing: Healing) -> np.ndarray | float:
    """Each element's natural volume after radiotherapy, over what it was."""
    if not surgery.radiotherapy:
        return 1.0
    dose = ramp(prepared.assembly.elements_from_breast_mm, _FIELD_FADE_MM, 0)
    return 1 - dose * (1 - healing.irradiated_volume(surgery.months))


@dataclass(frozen=True)
class Operation(ABC):
    """Laid out on the supine breast."""

    surgery: Surgery
    shares: np.ndarray  # (the breast's elements,) how much of each is removed
    wound: np.ndarray  # the same volume, spread over the tissue that closes the cavity
    volume_ml: float
    percent: float

    @abstractmethod
    def rest_change(self, prepared: PreparedBreast, healing: Healing, part: float = 1.0) -> RestChange:
        """At the surgery's date. ``part`` scales the whole change, from 0 to 1."""

    @abstractmethod
    def outside_mm(self, supine_mm: np.ndarray) -> np.ndarray:
        """How far each point lies outside the specimen; negative inside."""

    @property
    @abstractmethod
    def half_width_mm(self) -> float:
        """Of the specimen, as the surgeon sees it."""

    @abstractmethod
    def describe(self) -> str:
        """The specimen, as in "a cylinder 38 mm wide"."""

    @abstractmethod
    def facts(self) -> dict[str, float]:
        """What ``summary.json`` says of its shape."""

    @abstractmethod
    def to_arrays(self, prefix: str) -> dict[str, np.ndarray]: ...

    @classmethod
    @abstractmethod
    def from_arrays(
        cls, arrays: Mapping[str, np.ndarray], prefix: str, months: float, radiotherapy: bool, elements: int
    ) -> Self:
        """Raises ``KeyError`` or ``ValueError`` for what only a damaged file holds."""
