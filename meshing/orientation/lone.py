"""One breast alone. Its ribs fall back toward her arm and her head, and it is longer than it is wide."""

import numpy as np
import scipy

from meshing.frames import ROTATIONS, axes_matrix
from meshing.orientation.evidence import Reading, capped
from meshing.orientation.pair import BreastPair
from meshing.orientation.relief import CHORD, PIXEL_MM, Relief, doming_mm
from meshing.triangles import area_vectors, unit

_FRAMES = {axes: axes_matrix(axes).T for axes in ROTATIONS}
_SHARPNESS = (6, 10, 15, 15, 15, 15)  # of the cone of normals that counts as one side of the hull
_CLEAR_DOME_MM = 30.0
_COLUMN_MM = 14.0


def closed_readings(points_mm: np.ndarray) -> list[Reading]:
    """For a closed cloud, whose chest wall is the broadest side of its convex hull."""
    hull = scipy.spatial.ConvexHull(points_mm[:: len(points_mm) // 4000 + 1])
    normals = hull.equations[:, :3]
    areas = np.linalg.norm(area_vectors(hull.points, hull.simplices), axis=1)
    readings = []
    for axes, frame in _FRAMES.items():
        side = frame[1]
        for sharpness in _SHARPNESS:
            weights = areas * np.exp(sharpness * (normals @ side - 1))
            side = unit(weights @ normals)
        # A side that was found from another direction is that direction's.
        likeness = 12 * np.log(weights.sum() / areas.sum() / 0.1) - 40 * max(0.72 - side @ frame[1], 0)
        local = points_mm @ frame.T
        wall = _rearmost(local)
        across, up = _slopes(wall[:, ::2], wall[:, 1])
        width, length = np.diff(np.percentile(local[:, ::2], [1, 99], axis=0), axis=0)[0] + 1e-9
        upright = capped(up, 0.06, 1.5) + capped(np.log(length / width), 0.12, 2)
        readings.append(Reading(axes, float(likeness), upright, capped(across, 0.033, 3)))
    return readings


def open_readings(points_mm: np.ndarray) -> list[Reading]:
    """For skin with one dome on it, such as half a chest. The higher the dome, the likelier."""
    readings = []
    for axes, frame in _FRAMES.items():
        relief = Relief.of(points_mm, frame)
        summit, height_mm = _dome(relief)
        fold = relief.steeper_toward(summit, np.array([0, -1.0]))
        places = relief.place_mm(np.argwhere(relief.view.silhouette))
        distances = np.linalg.norm(places - summit, axis=1)
        ring = places[(distances < 14 * PIXEL_MM) & (distances > min(10 * PIXEL_MM, 0.7 * distances.max()))]
        across = _slopes(ring, relief.depth_mm(ring))[0]
        likeness = min(height_mm, _CLEAR_DOME_MM) / 3
        readings.append(Reading(axes, float(likeness), capped(fold, 0.25, 3), capped(across, 0.15, 3)))
    return readings


def has_central_dome(pair: BreastPair) -> bool:
    """A phantom on a wide plate is as symmetric as a trunk, but about its one breast."""
    summit, height_mm = _dome(pair.relief)
    return height_mm > 0.7 * _CLEAR_DOME_MM and abs(summit[0] - pair.middle_mm[0]) < 40


def _dome(relief: Relief) -> tuple[np.ndarray, float]:
    """The place and height of the highest dome that has skin all round it."""
    surrounded = scipy.ndimage.uniform_filter(relief.view.silhouette * 1.0, 13, mode="constant") > 0.85
    heights = np.minimum(doming_mm(relief.depths_mm, CHORD), 9 * doming_mm(relief.depths_mm, 3))
    heights = scipy.ndimage.minimum_filter(heights, 3) * surrounded
    return relief.place_mm(np.array(np.unravel_index(heights.argmax(), heights.shape))), float(heights.max())


def _rearmost(points_mm: np.ndarray) -> np.ndarray:
    """The last point of each column but the rim's. A column is wide enough to span a gap between slices."""
    cells = np.rint((points_mm[:, ::2] - points_mm[:, ::2].mean(axis=0)) / _COLUMN_MM).astype(int)
    cells -= cells.min(axis=0)
    order = points_mm[:, 1].argsort()
    last = np.full(cells.max(axis=0) + 1, -1)
    last[tuple(cells[order].T)] = order
    return points_mm[
        last[(last >= 0) & scipy.ndimage.binary_erosion(scipy.ndimage.binary_fill_holes(last >= 0))]
    ]


def _slopes(places_mm: np.ndarray, depths_mm: np.ndarray) -> np.ndarray:
    """Of the plane that fits best, toward her left and her head."""
    if len(places_mm) < 3:
        return np.zeros(2)
    return np.linalg.lstsq(places_mm - places_mm.mean(axis=0), depths_mm - depths_mm.mean())[0]
