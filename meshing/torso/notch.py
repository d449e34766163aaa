"""The sternal notch."""

import numpy as np
import scipy

from meshing.torso.front_view import PIXEL_MM, FrontView, Mounds

_ABOVE_BREASTS_MM = (125.0, 300.0)
_COLLARBONE_HEAD_MM = 20.0  # from the midline
_SHOULDER_MM = 76.0
_NECK_MM = 28.0  # above the pit, where the shoulders must have fallen away
_BELOW_PIT_MM = 10.0  # the bone's edge is the lower rim of the pit that shows
_FLOOR_MM = 3.0


def propose_notch(view: FrontView, mounds: Mounds) -> np.ndarray | None:
    """The rim of the pit between the collarbones, if the scan reaches the neck."""
    if mounds.sternum_mm is None:
        return None
    depth = scipy.ndimage.gaussian_filter(view.depth_mm, 1.0)
    column, level = (int(index) for index in view.pixels(mounds.sternum_mm))
    head, shoulder, neck = (round(mm / PIXEL_MM) for mm in (_COLLARBONE_HEAD_MM, _SHOULDER_MM, _NECK_MM))
    columns = np.arange(column - 5, column + 6)[:, None]
    first, last = (level + round(mm / PIXEL_MM) for mm in _ABOVE_BREASTS_MM)
    rows = np.arange(first, min(last, depth.shape[1] - neck))
    if not len(rows) or not shoulder + 2 <= column < len(depth) - shoulder - 2:
        return None
    pit = depth[columns, rows] - np.maximum(depth[columns - head, rows], depth[columns + head, rows])
    beside = np.where(view.silhouette, depth, np.inf)[[column - shoulder, column + shoulder]].min(axis=0)
    has_neck_above = beside[rows + neck] > depth[column, rows + neck] + 8
    is_under_chin = np.minimum.accumulate(np.diff(depth[column], append=np.inf)[rows]) < -3 * PIXEL_MM
    pit = np.where(has_neck_above & ~is_under_chin & view.silhouette[column, rows + neck - 1], pit, -np.inf)
    if pit.max() < 0:
        return None
    # The middle of the pit's floor, as its deepest pixel would put the midline up to a pixel off.
    is_near = np.abs(rows - rows[pit.max(axis=0).argmax()]) <= 3
    floor = (pit - pit.max() + _FLOOR_MM).clip(0) * is_near
    across, up = (np.sum(floor * index) / floor.sum() for index in (columns, rows))
    return view.point_mm(across, up - _BELOW_PIT_MM / PIXEL_MM)
