"""Telling a closed cloud of one breast from a scan of skin."""

import numpy as np
import scipy

from formats.errors import InputError
from meshing.scan import Scan
from meshing.triangles import unit

_WIDEST_BREAST_MM, _NARROWEST_CHEST_MM = 290.0, 260.0
_WIDEST_GAP_DEGREES = 24.0  # from the middle of the gap to its edge, as seen from inside
_MOST_POINTS = 6000
_DIRECTIONS = (("right", "left"), ("front", "back"), ("lower", "upper"))


def is_single_closed_breast(scan: Scan) -> bool:
    """Whether the scan is the size of a breast and encloses its middle from every direction."""
    points = _breast_sized_sample(scan)
    if points is None:
        return False
    # From between two close breasts, a small chest fills nearly every direction too.
    is_sheet = np.ptp(points, axis=0).max() > _NARROWEST_CHEST_MM and any(
        _two_layer_share(np.roll(points, turn, axis=1)) < 0.15 for turn in range(3)
    )
    return widest_gap(points)[0] < _WIDEST_GAP_DEGREES and not is_sheet


def check_not_a_broken_closed_breast(scan: Scan) -> None:
    """Refuse one breast with a chest wall behind it that is not closed, as a part of it is then missing."""
    points = _breast_sized_sample(scan)
    if points is None:
        return
    gap, direction = widest_gap(points)
    if gap >= _WIDEST_GAP_DEGREES and direction[1] < 0.7 and _two_layer_share(points) > 0.5:
        raise InputError(
            f"The breast is cut off: its {part_name(direction)} is missing. "
            "Export the whole breast, or a scan of the whole chest."
        )


def part_name(direction: np.ndarray) -> str:
    """The part of a breast that lies in an LPS direction, in words."""
    axis = int(np.abs(direction).argmax())
    name = _DIRECTIONS[axis][int(direction[axis] > 0)]
    return f"part toward the patient's {name}" if axis == 0 else f"{name} part"


def widest_gap(points_mm: np.ndarray) -> tuple[float, np.ndarray]:
    """Half-angle in degrees, and direction, of the widest cone from the middle that meets no point."""
    offsets = points_mm - points_mm.mean(axis=0)
    variances, axes = np.linalg.eigh(offsets.T @ offsets / len(offsets))
    rounding = axes / np.sqrt(variances.clip(1.0)) @ axes.T  # so that a flat breast is judged like a full one
    # The centroid of a shallow breast lies almost on its hollow back, so look from a roomier place.
    eyes = np.outer([0, 0.15, 0.3], offsets[offsets[:, 1] <= np.percentile(offsets[:, 1], 3)].mean(axis=0))
    offsets = offsets - max(eyes, key=lambda eye: np.linalg.norm(offsets - eye, axis=1).min())
    try:
        # Each facet of the directions' hull cuts an empty cap off the unit sphere.
        facets = scipy.spatial.ConvexHull(unit(offsets @ rounding)).equations
    except scipy.spatial.QhullError:
        return 180.0, np.array([0.0, 1.0, 0.0])
    widest = facets[facets[:, 3].argmax()]
    return float(np.degrees(np.arccos(np.clip(-widest[3], -1, 1)))), unit(rounding @ widest[:3])


def _breast_sized_sample(scan: Scan) -> np.ndarray | None:
    points = scan.points_mm
    if len(points) > _MOST_POINTS:
        points = points[np.random.default_rng(0).choice(len(points), _MOST_POINTS, replace=False)]
    low, high = np.percentile(points, [1, 99], axis=0)
    if len(points) < 4 or (high - low).max() > _WIDEST_BREAST_MM:
        return None
    return points[((points >= low - 30) & (points <= high + 30)).all(axis=1)]


def _two_layer_share(points_mm: np.ndarray) -> float:
    """The share of the front view in which one surface lies well behind another."""
    cells = np.floor(points_mm[:, ::2] / 12).astype(int) @ [1000, 1]
    order = np.lexsort((points_mm[:, 1], cells))
    jumps = (np.diff(cells[order]) == 0) & (np.diff(points_mm[order, 1]) > 15)
    return len(np.unique(cells[order][1:][jumps])) / len(np.unique(cells))
