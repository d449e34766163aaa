"""What every displacement regressor offers, and the range of cases that it may be trusted on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from meshing.scan import Surface
from meshing.triangles import area_vectors, averaging
from regress.cohort import CaseRecord
from simulate.body.site import Site
from simulate.operation import SIMULATOR_VERSION
from simulate.operations.base import Operation
from simulate.operations.excision import Excision
from simulate.physics import Physics

INTERVAL_LEVEL = 0.9


@dataclass(frozen=True)
class Prediction:
    """One row for each point of the standing skin."""

    displacement_mm: np.ndarray  # (points, 3)
    spread_mm: np.ndarray  # (points,) the trees' root-mean-square distance from their mean
    interval_mm: np.ndarray | None  # (points,) the simulator's point is this near, 9 times in 10
    features: np.ndarray  # (points, features)
    feature_names: tuple[str, ...]


class Regressor(Protocol):
    @property
    def card(self) -> dict[str, Any]:
        """What the model was fitted on."""

    def predict(self, site: Site, excision: Excision) -> Prediction: ...

    def to_arrays(self) -> dict[str, np.ndarray]: ...


def trained_range(records: Sequence[CaseRecord]) -> dict[str, list[Any]]:
    bounds = {
        name: [float(bound(getattr(record, name) for record in records)) for bound in (min, max)]
        for name in ("volume_ml", "percent", "months", "radiotherapy", "skin_mm")
    }
    return bounds | {
        name: sorted({getattr(record, name) for record in records}) for name in ("specimen", "closure")
    }


def is_current(card: dict[str, Any]) -> bool:
    return bool(card["simulator_version"] == SIMULATOR_VERSION)


def outside_range(card: dict[str, Any], site: Site, excision: Operation) -> str | None:
    """Why the model should not answer this case, if so. A forest flattens outside its data."""
    surgery, ranges = excision.surgery, card["range"]
    if not is_current(card):
        return f"it was fitted to simulator {card['simulator_version']}, so train it again"
    if site.prepared.tissue.physics != Physics():
        return "it was trained on other physics"
    if surgery.radiotherapy > ranges["radiotherapy"][1]:
        return "it was not trained on radiotherapy"
    technique = surgery.technique
    if technique.operation != "lumpectomy":
        return "it knows only lumpectomies"
    if technique.specimen not in ranges["specimen"] or technique.closure not in ranges["closure"]:
        return "it was not trained on this specimen or this closure"
    if technique.skin_mm > ranges["skin_mm"][1]:
        return "it was not trained on removing this much skin"
    # The slack covers the gap between a random sample's extremes and the limits it was drawn from.
    for name, value, slack, words in (
        (
            "volume_ml",
            site.prepared.breast.volume_ml,
            0.1 * site.prepared.breast.volume_ml,
            "breasts of {} to {} mL",
        ),
        ("percent", excision.percent, 0.3, "excisions of {} to {} %"),
        ("months", surgery.months, 0.5, "{} to {} months of healing"),
    ):
        low, high = ranges[name]
        if not low - slack <= value <= high + slack:
            return f"it was trained on {words.format(round(low), round(high))}"
    return None


def without_flips(skin: Surface, displacement_mm: np.ndarray) -> np.ndarray:
    """The displacement, smoothed just where it would turn a triangle over."""
    before = area_vectors(skin.points_mm, skin.triangles)
    mean = None
    for sweep in range(500):
        flipped = np.sum(area_vectors(skin.points_mm + displacement_mm, skin.triangles) * before, axis=1) <= 0
        if not flipped.any():
            break
        mean = averaging(skin.triangles, len(displacement_mm)) if mean is None else mean
        near = np.isin(np.arange(len(displacement_mm)), skin.triangles[flipped])
        for _ in range(sweep // 8):
            near = mean @ near > 0
        smoother = (displacement_mm + mean @ displacement_mm) / 2
        displacement_mm = np.where(near[:, None], smoother, displacement_mm)
    return displacement_mm
