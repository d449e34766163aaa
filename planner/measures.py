"""What changes, in the measures that surgeons use."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from meshing.alignment import over_surface
from meshing.nearest import nearest_on_surface
from meshing.scan import Side, Surface
from meshing.symmetry import Symmetry, measure_symmetry
from meshing.triangles import area_vectors, unit
from planner.case import Case
from planner.change import Change
from simulate.body.tissue import Density

_Standing = tuple[np.ndarray, Surface, float]
"""A breast's nipple, skin and volume."""


@dataclass(frozen=True)
class Measures:
    nipple_shift_mm: float
    deepest_dent_mm: float  # the furthest that the skin sinks below the surface before surgery
    volume_change_ml: float
    before: Symmetry
    after: Symmetry


def measure(case: Case, changes: Mapping[Side, Change]) -> Measures:
    """Of the best answer."""
    change = changes[case.side]
    pre, after, density = change.pre, change.after, change.site.prepared.tissue.density
    nearest = nearest_on_surface(pre, after.points_mm)
    outward = unit(area_vectors(pre.points_mm, pre.triangles))[nearest.triangle]
    # Skin that has slid past the outline has no surface of its own to have sunk from.
    sunk = np.sum((nearest.points_mm - after.points_mm) * outward, axis=1) * over_surface(pre, nearest)
    sides = case.breasts if case.breast.pose == "upright" or case.can_pose(density) else changes
    before = {side: _standing(case, side, density) for side in sides}
    healed = {
        side: (each.nipple_on(each.after), each.after, each.breast.volume_ml + each.gain_ml)
        for side, each in changes.items()
    }

    def symmetry(breasts: Mapping[Side, _Standing]) -> Symmetry:
        nipples, skins, volumes = ({side: each[k] for side, each in breasts.items()} for k in range(3))
        return measure_symmetry(case.markup.notch_mm, nipples, skins, volumes)  # type: ignore[arg-type]

    shift_mm = float(np.linalg.norm(change.nipple_on(after) - change.nipple_on(pre)))
    return Measures(
        shift_mm, max(float(sunk.max()), 0.0), change.gain_ml, symmetry(before), symmetry(before | healed)
    )


def _standing(case: Case, side: Side, density: Density) -> _Standing:
    breast = case.breasts[side]
    if breast.pose == "upright":
        return breast.nipple_mm, breast.skin, breast.volume_ml
    prepared = case.site(density, side=side).prepared
    return prepared.nipple_mm(), prepared.skin(), breast.volume_ml
