"""A later scan of the patient, aligned on the part of her chest that surgery left alone."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from formats.errors import InputError
from formats.geometry import Geometry, read_geometry
from formats.progress import Progress, silent
from meshing import frames
from meshing.alignment import Alignment, align_rigidly, over_surface, shift_by
from meshing.checks import check_cloud
from meshing.distances import point_to_point, statistics
from meshing.mesher import mesh_cloud
from meshing.nearest import nearest_on_surface
from meshing.scan import Scan, Surface
from meshing.torso import Markup, crop_chest, is_single_closed_breast, propose_markup
from meshing.triangles import area_vectors, point_normals
from planner.outcome import Outcome

ON_CHEST = "the chest outside the treated breast"
ON_BREAST = "the breast's least changed skin as modelled (no chest is shared, which flatters the model)"
_USUAL_AXES = ("LPS", "RAS", "LSA")  # All are turns of one another, so trying them mirrors nothing.
# Assumed. Breathing and posture alone move the chest by a few millimetres between scans.
MOST_RESIDUAL_MM = 5.0
_CLOSE_MM = 1.0
_MOST_CHANGE_MM = 25.0
_CHEST_BAND_MM = (10.0, 170.0)


@dataclass(frozen=True)
class FollowUp:
    surface: Surface  # her standing chest, moved into the case's frame
    residual_mm: float  # the root-mean-square distance that is left where it was aligned
    aligned_on: str = ON_CHEST


def load_follow_up(
    outcome: Outcome,
    path: Path,
    axes: str | None = None,
    units: str | None = None,
    progress: Progress = silent,
    likely_axes: str | None = None,
) -> FollowUp:
    """Read a standing scan and align it. Without ``axes`` or a header, the likeliest axes are tried."""
    progress(0, "Reading the later scan")
    geometry = read_geometry(path)
    check_cloud(geometry.points)
    axes, units = axes or geometry.axes, units or geometry.units
    # A follow-up is reflected only when its own axes say so.
    likely = [frames.checked_axes(likely_axes)] if likely_axes and not frames.is_mirrored(likely_axes) else []
    causes = []
    for each_axes, each_units in product(
        [frames.checked_axes(axes)] if axes else dict.fromkeys([*likely, *_USUAL_AXES]),
        [units] if units else frames.propose_units(geometry.points),
    ):
        progress(0.3, "Aligning the later scan")
        try:
            return align_follow_up(outcome, _scan(geometry, each_axes, each_units))
        except InputError as error:
            causes.append(str(error))
    cause = causes[0] if causes else "It is not the size of a chest in any unit."
    hint = (
        ""
        if axes and units
        else " Or give its axes and units to 'breastplan predict' (--follow-up-axes, --follow-up-units)."
    )
    raise InputError(f"{path.name} cannot serve as the follow-up. {cause}{hint}")


def align_follow_up(outcome: Outcome, scan: Scan) -> FollowUp:
    """Raises ``InputError`` unless the scan fits her untreated skin and shows the treated breast."""
    side = outcome.case.side
    later = (
        mesh_cloud(scan.points_mm, side, "upright").skin
        if is_single_closed_breast(scan)
        else crop_chest(scan)
    )
    nipple_mm, markup = outcome.levelled.nipple_before_mm, Markup()
    with suppress(InputError):
        markup = propose_markup(scan, later, side)
    shifts = [markup.nipples_mm[side] - nipple_mm] if markup.nipples_mm else []
    aligned_on, untreated_mm = _untreated(outcome, later)
    fitting = []
    for shift in (*shifts, np.zeros(3), _middle(later) - _middle(outcome.levelled.pre)):
        with suppress(InputError):
            found = align_rigidly(untreated_mm, later, shift_by(shift))
            # One breast fits its twin nearly as well.
            midline = markup.midline_x_mm
            on_its_side = midline is None or (found.apply(nipple_mm)[0] > midline) == (side == "left")
            if on_its_side and _fits(found, outcome, later):
                fitting.append(found)
                if found.residual_mm < _CLOSE_MM:
                    break
    if fitting:
        best = min(fitting, key=lambda each: each.residual_mm)
        moved = best.inverse.moved(later)
        return FollowUp(moved, best.residual_mm, aligned_on)
    raise InputError(
        f"It does not fit her untreated skin within {MOST_RESIDUAL_MM:g} mm, or it lacks the treated breast. "
        "Check that it is a standing scan of the same patient."
    )


def follow_up_distances(outcome: Outcome, follow_up: FollowUp) -> dict[str, np.ndarray]:
    """From each point to the other surface, in both directions, over the treated breast."""
    later = follow_up.surface
    distances = {}
    for name, skin in (("predicted", outcome.levelled.predicted), ("pre", outcome.levelled.pre)):
        distances[f"{name}_to_follow_up"] = nearest_on_surface(later, skin.points_mm).distance_mm
        back = nearest_on_surface(skin, later.points_mm)
        over = over_surface(skin, back) & (back.distance_mm < 2 * _MOST_CHANGE_MM)
        distances[f"follow_up_to_{name}"] = back.distance_mm[over]
    return distances


def follow_up_summary(outcome: Outcome, follow_up: FollowUp) -> dict[str, Any]:
    return {
        "alignment_residual_mm": follow_up.residual_mm,
        "aligned_on": follow_up.aligned_on,
        "distances": {
            name: statistics(each) for name, each in follow_up_distances(outcome, follow_up).items()
        },
        "measured_against": "the surface of her later scan",
    }


def _scan(geometry: Geometry, axes: str, units: str) -> Scan:
    triangles = None if geometry.triangles is None else frames.to_lps_winding(geometry.triangles, axes)
    return Scan(frames.to_lps_mm(geometry.points, axes, units), "upright", triangles)


def _middle(surface: Surface) -> np.ndarray:
    return surface.points_mm.mean(axis=0)


def _area_mm2(surface: Surface) -> float:
    return float(np.linalg.norm(area_vectors(surface.points_mm, surface.triangles), axis=1).sum())


def _untreated(outcome: Outcome, later: Surface) -> tuple[str, np.ndarray]:
    """Points that should not have moved. Where both scans show the chest, only the chest will do."""
    case = outcome.case
    if (chest := case.chest) and _area_mm2(later) > 1.5 * _area_mm2(outcome.levelled.pre):
        gap_mm = nearest_on_surface(case.breast.skin, chest.points_mm).distance_mm
        chosen = (gap_mm > _CHEST_BAND_MM[0]) & (gap_mm < _CHEST_BAND_MM[1])
        chosen &= point_normals(chest.points_mm, chest.triangles)[:, 1] < 0
        if case.other and (case.other.pose != "upright" or outcome.plan.other_breast):
            chosen &= nearest_on_surface(case.other.skin, chest.points_mm).distance_mm > _CHEST_BAND_MM[0]
        if chosen.sum() > 200:
            return ON_CHEST, chest.points_mm[chosen]
    change_mm = point_to_point(outcome.levelled.pre.points_mm, outcome.levelled.after.points_mm)
    # Even that skin moves by millimetres, so it is taken where the model puts it.
    return ON_BREAST, outcome.levelled.after.points_mm[change_mm <= np.median(change_mm)]


def _fits(alignment: Alignment, outcome: Outcome, later: Surface) -> bool:
    # A rebuilt breast can lie anywhere but near the one before.
    skin = outcome.levelled.after if outcome.is_illustration else outcome.levelled.pre
    nearest = nearest_on_surface(later, alignment.apply(skin.points_mm))
    shown = over_surface(later, nearest) & (nearest.distance_mm < _MOST_CHANGE_MM)
    return alignment.residual_mm <= MOST_RESIDUAL_MM and alignment.overlap > 0.4 and shown.mean() > 0.7
