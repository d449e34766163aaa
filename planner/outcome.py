"""What a plan does to a case, and its numbers: the same for the window, the files and scripts."""

from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from formats.errors import InputError
from formats.progress import Progress, silent
from meshing.distances import point_to_point, statistics, to_nearest_point
from meshing.scan import Side, Surface, other_side
from planner.case import Case
from planner.change import Change
from planner.lesions import diameters_mm
from planner.measures import Measures, measure
from planner.plan import SETTINGS, Plan, hour_in_words
from planner.result_names import result_names
from planner.variations import outcome_range, position_map
from regress.models import SHIPPED, load_model
from regress.regressor import Regressor, is_current
from simulate.body.site import QUADRANT_NAMES, Quadrant, Site
from simulate.operation import SIMULATOR_VERSION
from simulate.operations.base import Operation
from simulate.operations.excision import Excision
from simulate.operations.technique import CENTRAL_MM

DISCLAIMER = "A computer simulation, not checked against real outcomes. For research use."
LEFT_OUT = "how scars heal, color, swelling and earlier surgery"
ILLUSTRATION = (
    "An illustration: this shape is partly drawn and smoothed, and not the result of mechanics alone."
)
PUBLISHED_RATIOS = {"726 women, PMID 22050281": 2.5, "100 women, doi 10.3390/cancers16101813": 1.35}
"""Medians of the specimen's volume over that of a sphere of the tumor and 10 mm."""


@dataclass(frozen=True, eq=False)
class Outcome:
    """``pre``, ``predicted`` and ``simulated`` lie in the source's frame, and all else in the case's."""

    case: Case
    plan: Plan
    changes: dict[Side, Change]  # of the breast with the tumor, and of the other if it is operated on too
    predicted_by: str  # default, paper, a file's name or simulator
    warnings: tuple[str, ...] = ()
    seconds: dict[str, float | None] = field(default_factory=dict)
    regressor: Regressor | None = field(default=None, repr=False)  # A saved case holds only its name.

    @property
    def levelled(self) -> Change:
        """The breast with the tumor."""
        return self.changes[self.case.side]

    @property
    def site(self) -> Site:
        return self.levelled.site

    @property
    def excision(self) -> Operation:
        return self.levelled.placement.excision

    @property
    def quadrant(self) -> Quadrant | None:
        """None for a mastectomy whose tumor was not given."""
        return self.levelled.placement.quadrant

    @property
    def address(self) -> tuple[float, float] | None:
        """The tumor's clock hour and its distance from the nipple, however its place was given."""
        if self.plan.clock_hour is not None and self.plan.from_nipple_mm is not None:
            return self.plan.clock_hour, self.plan.from_nipple_mm
        return self.levelled.address

    @property
    def place_in_words(self) -> str | None:
        """Such as "upper outer", "central" or, on the border of two quadrants, "6 o'clock"."""
        if not (self.address and self.quadrant):
            return None
        hour, from_nipple_mm = self.address
        if not self.plan.quadrant and from_nipple_mm <= CENTRAL_MM:
            return "central"
        if not self.plan.quadrant and abs(hour - (border := 3 * round(hour / 3))) < 0.25:
            return hour_in_words(border)
        return QUADRANT_NAMES[self.quadrant]

    @property
    def is_illustration(self) -> bool:
        return any(change.placement.excision.is_illustration for change in self.changes.values())

    @property
    def specimen_ratio(self) -> float | None:
        """A lumpectomy's volume over that of a sphere of each focus with its margin."""
        radii_mm = np.array(diameters_mm(self.case, self.plan)) / 2 + self.plan.margin_mm
        if not (len(radii_mm) and isinstance(self.excision, Excision)):
            return None
        return float(1000 * self.excision.volume_ml / np.sum(4 / 3 * np.pi * radii_mm**3))

    @property
    def pre(self) -> Surface:
        return self.case.to_source.moved(self.levelled.pre)

    @property
    def predicted(self) -> Surface:
        return self.case.to_source.moved(self.levelled.predicted)

    @property
    def simulated(self) -> Surface | None:
        return self.levelled.simulated and self.case.to_source.moved(self.levelled.simulated)

    @property
    def tumor_diameter_mm(self) -> float | None:
        """None where the plan gives only a share of the breast."""
        return next(iter(diameters_mm(self.case, self.plan)), None)

    def check_is_current(self) -> None:
        if self.case.simulator_version != SIMULATOR_VERSION:
            raise InputError(
                f"This result is simulator {self.case.simulator_version}'s, so it shows only what it stored. "
                f"Change the plan, or choose the model again, to use simulator {SIMULATOR_VERSION}."
            )

    def with_change(self, **fields: Any) -> Self:
        """With these fields of the treated breast's change replaced."""
        return replace(self, changes=self.changes | {self.case.side: replace(self.levelled, **fields)})

    def with_range(self, progress: Progress = silent) -> Self:
        """Needs the simulator's result. Raises ``InputError`` if it finds no resting shape."""
        if self.levelled.range:
            return self
        self.check_is_current()
        return self.with_change(range=outcome_range(self.levelled, progress))

    def completed(self, progress: Progress = silent) -> Self:
        """With its range if it was simulated, or else with the reason why it has none."""
        try:
            return self.with_range(progress) if self.levelled.simulated else self
        except InputError as error:
            note = f"There is no range, and so no page for the patient. {error}"
            return replace(self, warnings=tuple(dict.fromkeys([*self.warnings, note])))

    @cached_property
    def measures(self) -> Measures:
        """Of the best answer. For a lying scan this stands the other breast up too."""
        return measure(self.case, self.changes)

    @cached_property
    def range_measures(self) -> dict[str, Measures]:
        if not (ends := self.levelled.ends_of_range):
            return {}
        milder, stronger = (measure(self.case, self.changes | {self.case.side: end}) for end in ends)
        return {"milder": milder, "expected": self.measures, "stronger": stronger}

    def position_map(self, progress: Progress = silent) -> np.ndarray:
        """By the forest that was asked for this outcome."""
        self.check_is_current()
        if not (self.regressor or self.predicted_by in (*SHIPPED, "simulator")):
            raise InputError(f"The case was predicted by {self.predicted_by}. Choose that model for the map.")
        name = self.predicted_by if self.predicted_by in SHIPPED else "default"
        regressor = self.regressor or load_model(name)
        return position_map(
            self.levelled, regressor if is_current(regressor.card) else load_model(), progress
        )

    def point_fields(self) -> dict[str, np.ndarray]:
        """Distances at each skin point. Errors are against the simulator, and need its result."""
        change = self.levelled
        pre, predicted = change.pre.points_mm, change.predicted_mm
        fields = {"predicted_displacement_mm": point_to_point(pre, predicted)}
        if change.prediction and change.prediction.interval_mm is not None:
            fields["interval_90_mm"] = change.prediction.interval_mm
        if simulated := change.simulated:
            fields["simulated_displacement_mm"] = point_to_point(pre, simulated.points_mm)
        if simulated and self.predicted_by != "simulator":  # Against itself it would score a false zero.
            fields |= {
                "p2p_mm": point_to_point(predicted, simulated.points_mm),
                "global_predicted_to_simulated_mm": to_nearest_point(predicted, simulated.points_mm),
                "global_simulated_to_predicted_mm": to_nearest_point(simulated.points_mm, predicted),
            }
        return fields

    def summary(self) -> dict[str, Any]:
        """What ``summary.json`` holds. For a simulated outcome, the first call simulates its range."""
        case, excision, change, whole = self.case, self.excision, self.levelled, self._completed
        own, technique, tumor_mm = SETTINGS[self.plan.operation], self.plan.technique, change.tumor_mm()
        hour, from_nipple_mm = self.address or (None, None)
        is_cylinder = "specimen" in own and technique.specimen == "cylinder"
        other = self.changes.get(other_side(case.side))
        return {
            "side": case.side,
            "side_verified": case.side_verified,
            "anatomy_overruled": case.overruled,
            "levelled_by_deg": case.to_source.angle_deg,
            "source": case.kind,
            "generic": case.generic,
            "scanned_pose": case.breast.pose,
            "plan": asdict(self.plan),
            "operation": self.plan.operation,
            "specimen": technique.specimen if "specimen" in own else None,
            "closure": technique.closure if "closure" in own else None,
            "illustration": self.is_illustration,
            "quadrant": self.quadrant,
            "place": self.place_in_words,
            "clock_hour": hour,
            "from_nipple_mm": from_nipple_mm,
            **self._facts(change),
            "cylinder_radius_mm": excision.half_width_mm if is_cylinder else None,
            "specimen_ratio": self.specimen_ratio,
            "published_specimen_ratios": PUBLISHED_RATIOS,
            "tumor_mm": None if tumor_mm is None else case.to_source.apply(tumor_mm).tolist(),
            "other_breast": other and self._facts(other) | {"volume_change_ml": other.gain_ml},
            "lesions": [
                {
                    "number": number,
                    "volume_ml": tumor.volume_ml,
                    "diameter_mm": tumor.diameter_mm,
                    "scanned_mm": tumor.centroid_mm.tolist(),
                }
                for number, tumor in enumerate(case.tumors, 1)
            ],
            "simulator_version": case.simulator_version,
            "gland_share": case.breast.gland_share,
            "predicted_by": self.predicted_by,
            "distances": {
                name.removesuffix("_mm"): statistics(values) for name, values in self.point_fields().items()
            },
            "errors_measured_against": "the simulator, not real surgical outcomes",
            "warnings": list(whole.warnings),
            "disclaimer": DISCLAIMER,
            "seconds": self.seconds,
            "measures": {"of": "simulated" if change.simulated else "predicted", **_plain(whole.measures)},
            "range": {name: _plain(each) for name, each in whole.range_measures.items()} or None,
            "follow_up": None,
            "files": result_names(bool(change.simulated), bool(whole.levelled.range), matched=bool(other)),
        }

    def _facts(self, change: Change) -> dict[str, Any]:
        operation, nipple_mm, to_source = (
            change.placement.excision,
            change.nipple_after_mm,
            self.case.to_source,
        )
        return {
            "breast_volume_ml": change.breast.volume_ml,
            "excised_ml": operation.volume_ml,
            "excised_percent": operation.percent,
            "added_ml": operation.added_ml,
            "nipple_mm": to_source.apply(change.nipple_before_mm).tolist(),
            "nipple_after_mm": None if nipple_mm is None else to_source.apply(nipple_mm).tolist(),
            "incisions_mm": [to_source.apply(line).round(2).tolist() for line in change.incisions_mm],
        }

    @cached_property
    def _completed(self) -> Self:
        return self.completed()


def _plain(measures: Measures) -> dict[str, Any]:
    return asdict(
        measures, dict_factory=lambda pairs: {k: list(v) if type(v) is tuple else v for k, v in pairs}
    )
