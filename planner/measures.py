"""What changes, in the measures that surgeons use."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from meshing.nearest import nearest_on_surface
from meshing.scan import Side, Surface
from meshing.symmetry import Symmetry, measure_symmetry
from meshing.triangles import area_vectors, enclosed_volume, unit
from planner.case import Case
from planner.change import Change
from simulate.body.tissue import Density


@dataclass(frozen=True)
class Measures:
    nipple_shift_mm: float
    deepest_dent_mm: float  # the furthest that the skin sinks below the surface before surgery
    volume_change_ml: float
    before: Symmetry
    after: Symmetry


def measure(case: Case, changes: Mapping[Side, Change], after: Surface | None = None) -> Measures:
    """Of the best answer, or of ``after`` in place of the treated breast's."""
    change = changes[case.side]
    pre, after = change.pre, after or change.after
    nearest = nearest_on_surface(pre, after.points_mm)
    outward = unit(area_vectors(pre.points_mm, pre.triangles))[nearest.triangle]
    sunk = np.sum((nearest.points_mm - after.points_mm) * outward, axis=1)
    standing = {side: _standing(case, side, change.site.prepared.tissue.density) for side in case.breasts}
    healed = {side: each.after for side, each in changes.items()} | {case.side: after}

    def symmetry(skins: Mapping[Side, Surface]) -> Symmetry:
        return measure_symmetry(
            case.markup.notch_mm,
            {s: changes[s].nipple_on(skins[s]) if s in skins else standing[s][1] for s in standing},
            {s: skins.get(s, standing[s][0]) for s in standing},
            {
                s: case.breasts[s].volume_ml + (_gain_ml(standing[s][0], skins[s]) if s in skins else 0)
                for s in standing
            },
        )

    shift_mm = float(np.linalg.norm(change.nipple_on(after) - change.nipple_on(pre)))
    return Measures(
        shift_mm, max(float(sunk.max()), 0.0), _gain_ml(pre, after), symmetry({}), symmetry(healed)
    )


def _standing(case: Case, side: Side, density: Density) -> tuple[Surface, np.ndarray]:
    """Its skin and its nipple."""
    breast = case.breasts[side]
    if breast.pose == "upright":
        return breast.skin, breast.nipple_mm
    prepared = case.site(density, side=side).prepared
    return prepared.skin(), prepared.nipple_mm()


def _gain_ml(pre: Surface, after: Surface) -> float:
    # The two skins share their outline, so together they enclose the difference.
    both = np.vstack([after.triangles, pre.triangles[:, ::-1] + len(pre.points_mm)])
    return enclosed_volume(np.vstack([after.points_mm, pre.points_mm]), both) / 1000
