"""A chest's own frame: the midline from its symmetry, forward from its breasts, and up from their folds."""

from dataclasses import dataclass
from itertools import permutations, product

import numpy as np
import scipy

from meshing.frames import nearest_rotation
from meshing.orientation.evidence import Reading, capped, outside
from meshing.orientation.mirror import Mirror, Plane
from meshing.orientation.pair import BreastPair, best_pair
from meshing.orientation.relief import PIXEL_MM, Relief
from meshing.scan import Pose
from meshing.triangles import unit

_MOST_MISFIT_MM = 3.5
_NARROWEST_TRUNK_MM = 260.0
_USUAL_LEAN_DEG = 7.0
# How far a breastbone leans back. Within these, the file's own vertical is the better witness.
_LEANS_DEG = {"upright": (-1.0, 15.0), "prone": (-2.0, 15.0), "supine": (-12.0, 25.0)}
_BREAST_RADIUS_MM = 95.0


@dataclass(frozen=True)
class ChestReading(Reading):
    frame: np.ndarray  # (3, 3) with her left, back and up as rows
    is_trunk: bool  # as wide and as symmetric as one
    pair: BreastPair
    lean_deg: float  # of the breastbone, backward toward her head
    fold: float  # the logarithm of how much steeper the breasts are below than above


def chest_readings(samples_mm: np.ndarray, mirror: Mirror) -> list[ChestReading]:
    """For each of the 24 rotations, LPS first, the best that it can make of the points as a chest."""
    planes = [mirror.plane_near(axis) for axis in np.eye(3)]
    readings = []
    for (across, behind), sign in product(permutations(range(3), 2), (1, -1)):
        plane, back = planes[across], sign * np.eye(3)[behind]
        pair = best_pair(Relief.of(samples_mm, _frame(plane.normal, back)), plane.point_mm @ plane.normal)
        likeness = pair.evidence + outside(plane.misfit_mm, 0, _MOST_MISFIT_MM, 1.2)
        lean, fold, upright = _way_up(samples_mm, pair) if likeness > 0 else (0.0, 0.0, 0.0)
        width_mm = PIXEL_MM * pair.relief.view.silhouette.sum(axis=0).max()
        is_trunk = plane.misfit_mm < _MOST_MISFIT_MM and width_mm > _NARROWEST_TRUNK_MM
        for way in (1, -1):
            turn = np.diag([way, 1, way])
            axes = nearest_rotation((turn @ _frame(np.eye(3)[across], back)).T)
            frame = turn @ pair.relief.frame
            readings.append(
                ChestReading(axes, likeness, way * upright, 0, frame, is_trunk, pair, way * lean, way * fold)
            )
    return readings


def levelled_frame(reading: ChestReading, mirror: Mirror, pose: Pose) -> tuple[np.ndarray, np.ndarray]:
    """Her left, back and up as rows, and a point of her breastbone, for a reading that is nearly LPS.

    The trunk alone gives the midline. The breasts would turn it to level them, hiding their asymmetry.
    """
    pair, frame = reading.pair, reading.frame
    breastbone = pair.relief.point_mm(pair.middle_mm)
    across, behind, up = ((mirror.points_mm - breastbone) @ frame.T).T
    is_breast = np.hypot(np.abs(across) - pair.half_spacing_mm, up) < _BREAST_RADIUS_MM
    is_breast = (is_breast & (behind < 45)) | ((behind < -25) & (np.abs(across) > 25))
    trunk = mirror.points_mm[~is_breast & (np.abs(across) < pair.half_spacing_mm + 90) & (np.abs(up) < 230)]
    plane = Plane(frame[0], breastbone)
    if len(trunk) > 0.5 * is_breast.sum():
        plane = mirror.refined(plane, np.eye(3)[0], trunk)
    breastbone = (breastbone + plane.reflected(breastbone[None])[0]) / 2
    low, high = _LEANS_DEG[pose]
    excess_deg = 0 if low <= reading.lean_deg <= high else reading.lean_deg - _USUAL_LEAN_DEG
    return _pitched(_frame(plane.normal, frame[1]), excess_deg), breastbone


def _frame(left: np.ndarray, back: np.ndarray) -> np.ndarray:
    back = unit(back - left * (left @ back))
    return np.array([left, back, np.cross(left, back)])


def _pitched(frame: np.ndarray, lean_deg: float) -> np.ndarray:
    return scipy.spatial.transform.Rotation.from_euler("x", lean_deg, degrees=True).as_matrix() @ frame


def _way_up(samples_mm: np.ndarray, pair: BreastPair) -> tuple[float, float, float]:
    """The breastbone's lean, the folds, and the evidence that the pair's frame has her head up."""
    seen = pair.relief
    up = PIXEL_MM * np.arange(-15, 16)
    midline = pair.middle_mm + np.outer(up, [0, 1])
    depth = np.max([seen.depth_mm(midline + np.array([shift, 0])) for shift in (-7, 0, 7)], axis=0)
    first, second = np.array(np.triu_indices(len(up), 5))
    both = seen.shows(midline)[first] & seen.shows(midline)[second]
    slopes = ((depth[second] - depth[first]) / (up[second] - up[first]))[both]
    lean_deg = float(np.degrees(np.arctan(np.median(slopes)))) if both.any() else 0.0

    # Seen square to the breastbone, the cues below do not depend on how the scan is pitched.
    square = Relief.of(samples_mm, _pitched(seen.frame, lean_deg))
    middle, *summits = ((square.frame @ seen.point_mm(at))[::2] for at in (pair.middle_mm, *pair.summits_mm))
    fold = float(np.mean([square.steeper_toward(summit, np.array([0, -1.0])) for summit in summits]))
    ribs = _flank_mm(square, middle, -1) - _flank_mm(square, middle, 1)
    neck = np.log(_narrowest_mm(square, middle, -1) / _narrowest_mm(square, middle, 1))
    cues = [capped(fold, 0.15, 4.5), capped(lean_deg, 3, 1.2), capped(ribs, 8, 1), capped(neck, 0.3, 1.5)]
    return lean_deg, fold, float(np.nansum(cues))


def _flank_mm(relief: Relief, middle_mm: np.ndarray, way: int) -> float:
    """How far the skin falls away beside the midline: more on the ribs than toward the shoulders."""
    across, up = np.meshgrid(np.arange(70, 140, PIXEL_MM), way * np.arange(80, 140, PIXEL_MM))
    places = np.array([middle_mm + np.dstack([side * across, up]) for side in (-1, 0, 1)])
    right, midline, left = relief.depth_mm(places)
    shown = relief.shows(places).all(axis=0)
    return float(np.median(((right + left) / 2 - midline)[shown])) if shown.sum() > 8 else np.nan


def _narrowest_mm(relief: Relief, middle_mm: np.ndarray, way: int) -> float:
    """The body's least width beyond the chest, which is the neck's or the waist's."""
    across, up = np.meshgrid(np.arange(-210, 211, PIXEL_MM), way * np.arange(160, 300, PIXEL_MM))
    widths = PIXEL_MM * relief.shows(middle_mm + np.dstack([across, up])).sum(axis=1)
    return float(widths[widths > 60].min()) if np.count_nonzero(widths > 60) > 2 else np.nan
