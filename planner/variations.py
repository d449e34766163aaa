"""Other outcomes near a plan: the range that its uncertainty allows, and the same excision elsewhere."""

from dataclasses import replace

import numpy as np

from formats.progress import Progress, portion, silent
from meshing.pivoting import farthest_points
from planner.change import Change, OutcomeRange
from regress.models import load_model
from regress.regressor import Regressor
from simulate.body.clock import inward_at
from simulate.body.site import Site
from simulate.operation import operate
from simulate.operations.base import Operation
from simulate.operations.excision import excise

POSITION_MM, MARGIN_MM = 5.0, 2.5  # Assumed: no study gives these spreads.
# The dates are just beyond the slowest and the fastest study, and the losses are the two readings of
# PMID 39250322. The end volumes are assumed.
MILDER = {"end_volume": 0.35, "contraction_days": 65.0, "radiotherapy_loss": 0.12}
STRONGER = {"end_volume": 0.05, "contraction_days": 17.0, "radiotherapy_loss": 0.19}
_MAP_POSITIONS = 60


def outcome_range(change: Change, progress: Progress = silent) -> OutcomeRange:
    """The tumor 5 mm away, the margin 2.5 mm smaller or larger, and weak or strong contraction."""
    site, excision = change.site, change.placement.excision
    surgery = replace(excision.surgery, percent=None, radius_mm=excision.half_width_mm)
    shifts = POSITION_MM * np.vstack([site.axes[:2], -site.axes[:2]])
    shifted = [excise(site, replace(surgery, tumor_mm=surgery.tumor_mm + shift)) for shift in shifts]
    shifted.sort(key=lambda each: _mean_change_mm(load_model(), site, each))

    def healed(constants: dict[str, float], near: Operation, margin_mm: float, step: Progress) -> np.ndarray:
        radius_mm = max(near.half_width_mm + margin_mm, 0.5 * near.half_width_mm)
        healing = replace(site.prepared.tissue.physics.healing, **constants)
        varied = excise(site, replace(near.surgery, radius_mm=radius_mm))
        return operate(site.prepared, varied, healing, step)

    return OutcomeRange(
        healed(MILDER, shifted[0], -MARGIN_MM, portion(progress, 0, 0.5)),
        healed(STRONGER, shifted[-1], MARGIN_MM, portion(progress, 0.5, 1)),
    )


def position_map(change: Change, regressor: Regressor, progress: Progress = silent) -> np.ndarray:
    """For each skin point, the skin's mean predicted shift in mm if this volume were removed under it."""
    from scipy.interpolate import RBFInterpolator

    site, breast, excision = change.site, change.breast, change.placement.excision
    supine, scanned = site.prepared.skin("supine").points_mm, breast.skin.points_mm
    free = np.flatnonzero(~breast.anchored[breast.skin_nodes])
    chosen = free[farthest_points(scanned[free] - scanned.mean(axis=0), _MAP_POSITIONS)]
    changes = []
    for done, point in enumerate(supine[chosen]):
        progress(done / len(chosen), "Trying other positions")
        tumor_mm = point + 8 * inward_at(site, point)
        trial = replace(excision.surgery, tumor_mm=tumor_mm, percent=excision.percent, radius_mm=None)
        changes.append(_mean_change_mm(regressor, site, excise(site, trial)))
    return RBFInterpolator(scanned[chosen], changes, kernel="linear")(scanned).clip(0)


def _mean_change_mm(regressor: Regressor, site: Site, excision: Operation) -> float:
    return float(np.linalg.norm(regressor.predict(site, excision).displacement_mm, axis=1).mean())
