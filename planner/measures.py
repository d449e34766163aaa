"""What changes, in the measures that surgeons use."""

from dataclasses import dataclass

import numpy as np

from meshing.nearest import nearest_on_surface
from meshing.scan import Surface
from meshing.symmetry import Symmetry, measure_symmetry
from meshing.triangles import area_vectors, enclosed_volume, unit
from planner.outcome import Outcome


@dataclass(frozen=True)
class Measures:
    nipple_shift_mm: float
    deepest_dent_mm: float  # the furthest that the skin sinks below the surface before surgery
    volume_change_ml: float
    before: Symmetry
    after: Symmetry


def measure(outcome: Outcome, after: Surface | None = None) -> Measures:
    """Of ``after``, or of the outcome's best answer. For a lying scan this stands the other breast up too."""
    case, pre = outcome.case, outcome.levelled.pre
    after = after or outcome.levelled.after
    nearest = nearest_on_surface(pre, after.points_mm)
    outward = unit(area_vectors(pre.points_mm, pre.triangles))[nearest.triangle]
    sunk = np.sum((nearest.points_mm - after.points_mm) * outward, axis=1)
    # The two skins share their outline, so together they enclose the difference.
    both = np.vstack([after.triangles, pre.triangles[:, ::-1] + len(pre.points_mm)])
    change_ml = enclosed_volume(np.vstack([after.points_mm, pre.points_mm]), both) / 1000

    nipples, skins, volumes = {}, {}, {}
    if other := case.other:
        prepared = None if other.pose == "upright" else case.site(outcome.plan.density, breast=other).prepared
        nipples[other.side] = prepared.nipple_mm() if prepared else other.nipple_mm
        skins[other.side] = prepared.skin() if prepared else other.skin
        volumes[other.side] = other.volume_ml

    def symmetry(skin: Surface, change_ml: float) -> Symmetry:
        return measure_symmetry(
            case.markup.notch_mm,
            {**nipples, case.side: outcome.nipple_on(skin)},
            {**skins, case.side: skin},
            {**volumes, case.side: case.breast.volume_ml + change_ml},
        )

    shift_mm = float(np.linalg.norm(outcome.nipple_on(after) - outcome.nipple_on(pre)))
    return Measures(
        shift_mm, max(float(sunk.max()), 0.0), change_ml, symmetry(pre, 0), symmetry(after, change_ml)
    )
