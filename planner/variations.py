"""Other outcomes near a plan: the range that its uncertainty allows, and the same excision elsewhere."""

from dataclasses import replace

import numpy as np

from formats.errors import InputError
from formats.progress import Progress, portion, silent
from meshing.pivoting import farthest_points
from planner.change import Change, OutcomeRange
from regress.models import load_model
from regress.regressor import Regressor
from simulate.body.clock import inward_at
from simulate.body.site import Site
from simulate.operation import operate
from simulate.operations.excision import Excision
from simulate.operations.specimen import is_behind_nipple
from simulate.operations.technique import Surgery

POSITION_MM, MARGIN_MM = 5.0, 2.5  # Assumed: no study gives these spreads.
# The dates are just beyond the slowest and the fastest study, and the losses are the two readings of
# PMID 39250322. The others are assumed.
MILDER = {
    "end_volume": 0.35,
    "contraction_days": 65.0,
    "radiotherapy_loss": 0.12,
    "flap_survival": 0.95,
    "sagging": 1.4,
}
STRONGER = {
    "end_volume": 0.05,
    "contraction_days": 17.0,
    "radiotherapy_loss": 0.19,
    "sinking": 1.0,
    "flap_survival": 0.7,
    "sagging": 0.6,
}
_MAP_POSITIONS = 60


def outcome_range(change: Change, progress: Progress = silent) -> OutcomeRange:
    """Weak or strong healing and, for a lumpectomy, the tumor 5 mm away and the margin 2.5 mm off."""
    site, operation = change.site, change.placement.excision
    ends = [operation, operation]
    if type(operation) is Excision:
        shifts = POSITION_MM * np.vstack([site.axes[:2], -site.axes[:2]])
        shifted = sorted(map(operation.varied, shifts), key=lambda each: _mean_change_mm(site, each))
        ends = [
            shifted[0].varied(wider_mm=-min(MARGIN_MM, operation.half_width_mm / 2)),
            shifted[-1].varied(wider_mm=MARGIN_MM),
        ]

    def healed(end: int, constants: dict[str, float]) -> np.ndarray:
        # A flap fills its cavity, which cannot then sink.
        own = constants if type(operation) is Excision else constants | {"sinking": 0.0}
        healing = replace(site.prepared.tissue.physics.healing, **own)
        return operate(site.prepared, ends[end], healing, portion(progress, end / 2, (end + 1) / 2))

    return OutcomeRange(healed(0, MILDER), healed(1, STRONGER))


def position_map(change: Change, regressor: Regressor, progress: Progress = silent) -> np.ndarray:
    """For each skin point, the predicted turned area in cm² if the same lumpectomy lay under it."""
    from scipy.interpolate import RBFInterpolator

    site, breast, excision = change.site, change.breast, change.placement.excision
    own = excision.surgery
    if own.technique.operation != "lumpectomy":
        raise InputError("The map of positions is for a lumpectomy.")
    supine, scanned = site.prepared.skin("supine").points_mm, breast.skin.points_mm
    free = np.flatnonzero(~breast.anchored[breast.skin_nodes])
    chosen = free[farthest_points(scanned[free] - scanned.mean(axis=0), _MAP_POSITIONS)]
    turned = []
    for done, point in enumerate(supine[chosen]):
        progress(done / len(chosen), "Trying other positions")
        technique = replace(own.technique, removes_nipple=False)
        tumor_mm = point + 8 * inward_at(site, point)
        if technique.specimen == "wedge" and is_behind_nipple(site, tumor_mm):
            technique = replace(technique, specimen="cylinder")
        trial = Excision.planned(
            site, Surgery(tumor_mm, excision.percent, None, own.months, own.radiotherapy, technique)
        )
        turned.append(
            change.defect(change.pre.points_mm + regressor.predict(site, trial).displacement_mm).turned_cm2
        )
    return RBFInterpolator(scanned[chosen], turned, kernel="linear")(scanned).clip(0)


def _mean_change_mm(site: Site, excision: Excision) -> float:
    return float(np.linalg.norm(load_model().predict(site, excision).displacement_mm, axis=1).mean())
