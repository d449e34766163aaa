"""Other outcomes near a plan: the range that its uncertainty allows, and the same excision elsewhere."""

from dataclasses import dataclass, replace

import numpy as np

from formats.progress import Progress, portion, silent
from meshing.pivoting import farthest_points
from meshing.scan import Surface
from planner.outcome import Outcome
from regress.models import load_model
from simulate.clock import inward_at
from simulate.excision import Excision, Surgery, excise
from simulate.operation import USUAL_HEALING, operate

# All assumed: no study gives these spreads.
POSITION_MM = 5.0
MARGIN_MM = 2.5
_HEALING = {
    "milder": replace(USUAL_HEALING, end_volume=0.35, contraction_days=80.0, radiotherapy_loss=0.06),
    "stronger": replace(USUAL_HEALING, end_volume=0.05, contraction_days=25.0, radiotherapy_loss=0.18),
}
_MAP_POSITIONS = 60


@dataclass(frozen=True)
class OutcomeRange:
    """Simulated skins. They span assumptions about surgery and healing, and are no confidence interval."""

    milder: Surface
    expected: Surface
    stronger: Surface


def outcome_range(outcome: Outcome, progress: Progress = silent) -> OutcomeRange:
    """The tumor 5 mm away, the margin 2.5 mm smaller or larger, and weak or strong contraction."""
    site, surgery = outcome.site, outcome.excision.surgery
    shifts = POSITION_MM * np.vstack([site.axes[:2], -site.axes[:2]])
    at_radius = replace(surgery, percent=None, radius_mm=outcome.excision.radius_mm)
    shifted = [excise(site, replace(at_radius, tumor_mm=surgery.tumor_mm + shift)) for shift in shifts]
    shifted.sort(key=lambda excision: _mean_change_mm(outcome, excision))

    def healed(name: str, near: Excision, margin_mm: float, step: Progress) -> Surface:
        varied = replace(near.surgery, radius_mm=max(near.radius_mm + margin_mm, 0.5 * near.radius_mm))
        return outcome.case.breast.skin_at(operate(site.prepared, excise(site, varied), _HEALING[name], step))

    return OutcomeRange(
        healed("milder", shifted[0], -MARGIN_MM, portion(progress, 0, 0.4)),
        outcome.levelled.simulated or outcome.case.breast.skin_at(operate(site.prepared, outcome.excision)),
        healed("stronger", shifted[-1], MARGIN_MM, portion(progress, 0.5, 1)),
    )


def position_map(outcome: Outcome, progress: Progress = silent) -> np.ndarray:
    """For each skin point, the skin's mean predicted shift in mm if this volume were removed under it."""
    from scipy.interpolate import RBFInterpolator

    site, surgery = outcome.site, outcome.excision.surgery
    supine, scanned = site.prepared.skin("supine").points_mm, outcome.case.breast.skin.points_mm
    free = np.flatnonzero(~outcome.case.breast.anchored[outcome.case.breast.skin_nodes])
    chosen = free[farthest_points(scanned[free] - scanned.mean(axis=0), _MAP_POSITIONS)]
    changes = []
    for done, point in enumerate(supine[chosen]):
        progress(done / len(chosen), "Trying other positions")
        tumor_mm = point + 8 * inward_at(site, point)
        trial = Surgery(tumor_mm, outcome.excision.percent, None, surgery.months, surgery.radiotherapy)
        changes.append(_mean_change_mm(outcome, excise(site, trial)))
    return RBFInterpolator(scanned[chosen], changes, kernel="linear")(scanned).clip(0)


def _mean_change_mm(outcome: Outcome, excision: Excision) -> float:
    displacement = load_model().predict(outcome.site, excision).displacement_mm
    return float(np.linalg.norm(displacement, axis=1).mean())
