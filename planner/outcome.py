"""What a plan does to a case: the forest's answer at once, and the simulator's when asked."""

import time
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from formats.progress import Progress, silent
from meshing.scan import Pose, Surface
from planner.case import Case
from planner.placement import Placement, place
from planner.plan import Plan
from regress.models import load_model
from regress.regressor import Prediction, Regressor, outside_range
from simulate.excision import Excision
from simulate.operation import operate
from simulate.site import Quadrant, Site

DISCLAIMER = "A computer simulation, not checked against real outcomes. For research use."
LEFT_OUT = "scar, color, swelling, reshaping by the surgeon, implants and earlier surgery"


@dataclass(frozen=True)
class Skins:
    """The operated breast, standing. All have the same points and triangles."""

    pre: Surface
    predicted: Surface
    simulated: Surface | None

    @property
    def after(self) -> Surface:
        """The best answer so far: the simulator's, once there is one."""
        return self.simulated or self.predicted


@dataclass(frozen=True, eq=False)
class Outcome:
    """``pre``, ``predicted`` and ``simulated`` lie in the source's frame, and all else in the case's."""

    case: Case
    plan: Plan
    site: Site
    placement: Placement
    predicted_mm: np.ndarray  # (skin points, 3)
    predicted_by: str  # default, paper, a file's name or simulator
    prediction: Prediction | None = None  # the forest's details, unless the simulator answered
    simulated_nodes_mm: np.ndarray | None = None  # (nodes, 3)
    warnings: tuple[str, ...] = ()
    seconds: dict[str, float | None] = field(default_factory=dict)

    @property
    def excision(self) -> Excision:
        return self.placement.excision

    @property
    def quadrant(self) -> Quadrant:
        return self.placement.quadrant

    @cached_property
    def levelled(self) -> Skins:
        """In the case's own frame, in which she is drawn and measured."""
        pre, nodes = self.site.prepared.skin(), self.simulated_nodes_mm
        simulated = None if nodes is None else self.case.breast.skin_at(nodes)
        return Skins(pre, Surface(self.predicted_mm, pre.triangles), simulated)

    @property
    def pre(self) -> Surface:
        return self.case.to_source.moved(self.levelled.pre)

    @property
    def predicted(self) -> Surface:
        return self.case.to_source.moved(self.levelled.predicted)

    @property
    def simulated(self) -> Surface | None:
        return self.levelled.simulated and self.case.to_source.moved(self.levelled.simulated)

    def tumor_mm(self, pose: Pose = "upright") -> np.ndarray:
        return self.placement.tumor.at(self.site.prepared.poses_mm[pose])[0]

    def nipple_on(self, skin: Surface) -> np.ndarray:
        """Where the nipple lies on ``pre``, ``predicted`` or ``simulated``."""
        nipple = self.site.prepared.nipple
        return (
            nipple.weights[0] @ skin.points_mm[np.searchsorted(self.case.breast.skin_nodes, nipple.nodes[0])]
        )

    def wound_distance_mm(self) -> np.ndarray:
        """For each node, how far outside the cylinder it lay on the table; negative inside."""
        return self.excision.distance_from_axis_mm(self.site.nodes_mm) - self.excision.radius_mm

    def summary(self) -> dict[str, Any]:
        from planner.summary import summarise

        return summarise(self)


def predict(
    case: Case, plan: Plan, model: str | Path | Regressor = "default", progress: Progress = silent
) -> Outcome:
    """``model`` is ``default``, ``paper``, a file from ``study train``, or a loaded model."""
    regressor, name = (
        (load_model(model), Path(model).name) if isinstance(model, str | Path) else (model, "own model")
    )
    started = time.perf_counter()
    site = case.site(plan.density, progress)
    _ = site.prepared.standing_tangent
    prepared = time.perf_counter()
    placement = place(case, site, plan)
    warnings = (*case.warnings, *_warnings(case, site, plan))
    pre_mm = site.prepared.skin().points_mm
    outcome = Outcome(case, plan, site, placement, pre_mm, name, warnings=warnings)
    if reason := outside_range(regressor.card, site, placement.excision):
        outcome = simulate(outcome, progress)
        note = f"This case is outside the forest's range ({reason}), so the simulator answered."
        outcome = replace(
            outcome,
            predicted_mm=outcome.levelled.after.points_mm,
            predicted_by="simulator",
            warnings=(*warnings, note),
        )
    else:
        prediction = regressor.predict(site, placement.excision)
        outcome = replace(outcome, predicted_mm=pre_mm + prediction.displacement_mm, prediction=prediction)
    seconds = {
        "mesh": case.seconds.get("mesh", 0.0),
        "prepare": prepared - started,
        "predict": time.perf_counter() - prepared,
    }
    return replace(outcome, seconds={**seconds, "simulate": outcome.seconds.get("simulate")})


def simulate(outcome: Outcome, progress: Progress = silent) -> Outcome:
    """The outcome with the simulator's result added. Raises ``InputError`` if it finds no resting shape."""
    if outcome.simulated_nodes_mm is not None:
        return outcome
    started = time.perf_counter()
    nodes = operate(outcome.site.prepared, outcome.excision, progress=progress)
    return replace(
        outcome,
        simulated_nodes_mm=nodes,
        seconds=outcome.seconds | {"simulate": time.perf_counter() - started},
    )


def _warnings(case: Case, site: Site, plan: Plan) -> list[str]:
    firmness = site.prepared.tissue.firmness
    notes = {
        "This is a generic body, not a scan of the patient.": case.generic,
        "Her standing shape is simulated from a prone scan. Creases and flattening from an MRI coil stay "
        "in it, so judge the change and not the shape.": case.breast.pose == "prone",
        "The effect of radiotherapy rests on weak evidence: one study, from mammograms.": plan.radiotherapy,
        f"Tissue of density {plan.density} could not hold the scanned shape, so it was taken to be "
        f"{firmness:.1f} times as firm. Check the pose if that is unexpected.": firmness > 1,
        f"The MRI shows {len(case.tumors)} tumors in this breast; the plan removes one.": len(case.tumors)
        > 1,
    }
    return [note for note, applies in notes.items() if applies]
