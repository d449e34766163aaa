"""The nipple: a small round bump near where the pose carries it, or else that place."""

import numpy as np
import scipy

from meshing.breast import outward
from meshing.scan import Pose, Side
from meshing.torso.footprint import Footprint
from meshing.torso.skin import ChestSkin

_SUMMIT_MM = 3.0  # a broad top has no sharp highest point, so all within this of it count
_SEARCH_MM = {"upright": 30.0, "prone": 28.0, "supine": 40.0}
_USUAL_HEIGHT_MM = 65.0  # on a larger standing breast, the nipple strays further from the summit
_SUPINE_SHIFT_MM = 30.0  # a breast that lies on the ribs slides outward
_DROOP_MM, _MOST_DOWNWARD = 130.0, 0.6  # it points down at a slope of its overhang over this, up to that
_BUMP_RADIUS_MM = 10.0
_CLEAR_BUMP = 1 / 160  # 1/mm of curvature beyond that of the surrounding mound


def propose_nipple(skin: ChestSkin, footprint: Footprint, side: Side, pose: Pose) -> np.ndarray:
    expected = skin.snapped(_expected_place(footprint, side, pose))
    spread = _SEARCH_MM[pose] * max(1, footprint.skin.points_mm[:, 2].max() / _USUAL_HEIGHT_MM) ** (
        pose == "upright"
    )
    near = skin.points_mm[skin.tree.query_ball_point(expected, 2 * spread + 10)]
    points, bumps = skin.lesser_curvature(near, _BUMP_RADIUS_MM)
    around = scipy.spatial.KDTree(points).query(points, min(120, len(points)))[1]
    bumps = bumps - np.percentile(bumps[around], 60, axis=1).clip(0)
    scores = bumps * np.exp(-0.5 * (np.linalg.norm(points - expected, axis=1) / spread) ** 2)
    best = scores.argmax()
    if scores[best] < _CLEAR_BUMP:
        return expected
    weights = (np.linalg.norm(points - points[best], axis=1) < 12) * (bumps - 0.4 * bumps[best]).clip(0)
    return skin.snapped(weights @ points / weights.sum())


def _expected_place(footprint: Footprint, side: Side, pose: Pose) -> np.ndarray:
    """A hanging breast ends in its nipple. Otherwise that is highest over the base, not most forward."""
    local, plane = footprint.skin.points_mm, footprint.plane
    if pose == "supine":  # too flat to have a summit
        return plane.placed(
            local[np.hypot(local[:, 0] - outward(side) * _SUPINE_SHIFT_MM, local[:, 1]).argmin()]
        )
    placed = plane.placed(local)
    # The further a standing breast hangs over its fold, the further down it points.
    overhang_mm = plane.placed(footprint.curve)[:, 2].min() - placed[:, 2].min()
    downward = np.clip(overhang_mm / _DROOP_MM, 0, _MOST_DOWNWARD)
    reach = -placed[:, 1] if pose == "prone" else local[:, 2] - downward * placed[:, 2]
    weights = (reach - reach.max() + _SUMMIT_MM).clip(0)
    return plane.placed(weights @ local / weights.sum())
