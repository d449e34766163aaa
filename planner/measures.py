"""What changes, in the measures that surgeons use."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass

import numpy as np

from meshing.scan import Side, Surface
from meshing.symmetry import Symmetry, measure_symmetry
from planner.case import Case
from planner.change import Change
from simulate.body.tissue import Density

_Standing = tuple[np.ndarray | None, Surface, float]
"""A breast's nipple, skin and volume."""


@dataclass(frozen=True)
class Measures:
    """``meshing.contour.Defect`` defines the dent, the hollow and the turned area."""

    nipple_shift_mm: float | None  # None where it was removed
    deepest_dent_mm: float
    hollow_mm: float
    turned_cm2: float
    volume_change_ml: float
    before: Symmetry
    after: Symmetry


def measure(case: Case, changes: Mapping[Side, Change]) -> Measures:
    """Of the best answer."""
    change = changes[case.side]
    density = change.site.prepared.tissue.density
    sides = case.breasts if case.breast.pose == "upright" or case.can_pose(density) else changes
    before = {side: _standing(case, side, density) for side in sides}
    healed = {
        side: (each.nipple_after_mm, each.after, each.breast.volume_ml + each.gain_ml)
        for side, each in changes.items()
    }

    def symmetry(breasts: Mapping[Side, _Standing]) -> Symmetry:
        nipples, skins, volumes = (
            {side: each[k] for side, each in breasts.items() if each[k] is not None} for k in range(3)
        )
        return measure_symmetry(case.markup.notch_mm, nipples, skins, volumes)  # type: ignore[arg-type]

    nipple_mm = change.nipple_after_mm
    return Measures(
        None if nipple_mm is None else float(np.linalg.norm(nipple_mm - change.nipple_before_mm)),
        **asdict(change.defect(change.after.points_mm)),
        volume_change_ml=change.gain_ml,
        before=symmetry(before),
        after=symmetry(before | healed),
    )


def _standing(case: Case, side: Side, density: Density) -> _Standing:
    breast = case.breasts[side]
    if breast.pose == "upright":
        return breast.nipple_mm, breast.skin, breast.volume_ml
    prepared = case.site(density, side=side).prepared
    return prepared.nipple_mm(), prepared.skin(), breast.volume_ml
