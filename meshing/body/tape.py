"""A tape measure for triangle surfaces."""

import numpy as np
import scipy

from meshing.body.patch import Patch
from meshing.scan import Surface
from meshing.triangles import enclosed_volume

_FORWARD = np.array([0.0, -1.0, 0.0])


def breast_measures(patch: Patch, skin: Surface) -> dict[str, float]:
    """A left breast's measurements. The tape from the notch lies on `skin`."""
    return {
        "notch_to_nipple_mm": _from_notch_mm(skin, patch.nipple_mm),
        "nipple_to_fold_mm": length_mm(patch.nipple_to_fold_path_mm),
        "base_width_mm": length_mm(patch.base_edges_mm),
        "volume_ml": volume_ml(patch),
    }


def volume_ml(patch: Patch) -> float:
    boundary = patch.boundary()
    return enclosed_volume(boundary.points_mm, boundary.triangles) / 1000


def girth_mm(ribs: Surface, z_mm: float) -> float:
    """The length of a taut, level tape."""
    return float(scipy.spatial.ConvexHull(_section_mm(ribs, ribs.points_mm[:, 2] - z_mm)[:, :2]).area)


def _from_notch_mm(skin: Surface, end_mm: np.ndarray) -> float:
    """A taut tape from the origin, straight in front view. It bridges hollows."""
    chord_mm = float(np.linalg.norm(end_mm))
    along = end_mm / chord_mm
    outward = _FORWARD - (_FORWARD @ along) * along
    outward /= np.linalg.norm(outward)
    section = _section_mm(skin, skin.points_mm @ np.cross(along, outward)) @ np.c_[along, outward]
    section = section[(section > 0).all(axis=1) & (section[:, 0] < chord_mm)]
    # A point behind the chord closes the hull, whose two sides to it are then taken off.
    corners = np.array([[0, 0], [chord_mm / 2, -1], [chord_mm, 0]])
    return float(scipy.spatial.ConvexHull(np.vstack([corners, section])).area) - length_mm(corners)


def _section_mm(surface: Surface, level: np.ndarray) -> np.ndarray:
    """(points, 3) where edges cross the zero of `level`, given at each point."""
    start, end = surface.triangles.ravel(), np.roll(surface.triangles, 1, axis=1).ravel()
    crossing = (level[start] < 0) & (level[end] >= 0)
    start, end = start[crossing], end[crossing]
    share = (level[start] / (level[start] - level[end]))[:, None]
    return (1 - share) * surface.points_mm[start] + share * surface.points_mm[end]


def length_mm(path_mm: np.ndarray) -> float:
    return float(np.linalg.norm(np.diff(path_mm, axis=0), axis=1).sum())
