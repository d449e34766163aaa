"""The skin of a left breast: a B-spline through egg-shaped rings, from the apex out to the outline.

Three profiles (upper, side and lower) give each ring. They are drawn in the chest's own coordinates: across,
up from the fold, and height off the skin. A place on the mound is a ring number and an angle from 12 o'clock.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
import scipy

from meshing.body.torso import Torso

FOLD_RING = 5.5
OUTLINE_RING = 8.0
_GAP_MM = 13.0  # under a hanging breast: four voxels, so that a mesh keeps the crease open
_MARGIN_MM = 6.0  # of flat skin between the breast and its outline


@cache
def _ring_weights() -> "scipy.interpolate.BSpline":
    """Of rings -1 to 9."""
    return scipy.interpolate.BSpline(np.arange(11 + 4) - 3.0, np.eye(11), 3)


@dataclass(frozen=True)
class Mound:
    inner_edge_mm: float  # from the midline
    width_mm: float  # along the chest
    fold_drop_mm: float  # of the fold below the sternal notch
    projection_mm: float  # of the apex off the chest
    droop_mm: float  # of the lowest point below the fold
    lower_pole_mm: float  # from the lowest point up to the apex
    upper_fullness: float  # 0 a straight upper slope, -1 hollow, 1 round
    splay_deg: float  # how far outward the breast points
    nipple_ring: float  # how far below the apex the nipple lies

    def skin_mm(self, torso: Torso, rings: np.ndarray, spokes: int) -> np.ndarray:
        """(rings, spokes, 3) points on rings about the nipple. Spoke 0 runs up, and the next ones outward."""
        angles = np.linspace(0, 2 * np.pi, spokes, endpoint=False)
        off_apex = self.nipple_ring * np.clip(1 - rings / FOLD_RING, 0, 1)
        across, up = np.outer(rings, np.sin(angles)), np.outer(rings, np.cos(angles)) - off_apex[:, None]
        around, z_mm, height_mm = self.place(torso, np.hypot(across, up), np.arctan2(across, up))
        splay = np.radians(self.splay_deg)
        points = torso.skin_mm(around, z_mm) + height_mm[..., None] * [np.sin(splay), -np.cos(splay), 0]
        return _with_nipple(points)

    def place(self, torso: Torso, ring: np.ndarray, angle: np.ndarray) -> tuple[np.ndarray, ...]:
        """The torso's (around, z) under each place on the mound, and the height off it in mm."""
        upper, side, lower, inner, outer = self._profiles()
        middle = (upper + lower) / 2
        terms = np.column_stack(
            [(outer + inner) / 2, middle, (upper - lower) / 2, side - middle, (outer - inner) / 2]
        )
        # Ring -1 is ring 1 seen across the apex, which makes the skin smooth there.
        terms = _ring_weights()(ring) @ np.vstack([terms[1] * [-1, 1, 1, -1, -1, 1, 1, 1], terms])
        sin, cos = np.sin(angle)[..., None], np.cos(angle)[..., None]
        up_and_height = terms[..., 1:3] + cos * terms[..., 3:5] + sin**2 * terms[..., 5:7]
        across_mm = (
            self.inner_edge_mm + self.width_mm / 2 + (sin * (terms[..., :1] + sin * terms[..., 7:]))[..., 0]
        )
        return across_mm / torso.quarter_mm, up_and_height[..., 0] - self.fold_drop_mm, up_and_height[..., 1]

    def _profiles(self) -> tuple[np.ndarray, ...]:
        """Rings 0 to 9: the upper, side and lower (up, height), and the inner and outer half width."""
        projection, droop, pole = self.projection_mm, self.droop_mm, self.lower_pole_mm
        apex = pole - droop
        top = min(1.1 * self.width_mm + 0.3 * droop, self.fold_drop_mm - 56)
        margin = _MARGIN_MM * np.array([0.5, 1.0, 1.5])

        resting = np.array(
            [
                [apex - 0.63 * pole, 0.72 * projection],
                [apex - 0.83 * pole, 0.40 * projection],
                [apex - 0.93 * pole, 0.16 * projection],
                [1, 0.05 * projection],
                [-1, 0],
            ]
        )
        bulb = projection - _GAP_MM
        hanging = np.array(
            [
                [apex - 0.78 * pole, _GAP_MM + 0.72 * bulb],
                [apex - 1.08 * pole, _GAP_MM + 0.36 * bulb],
                [-0.72 * droop, _GAP_MM + 0.02 * bulb],
                [4, _GAP_MM],
                [4, 0],
            ]
        )
        sag = 1 - np.exp(-droop / 10)
        cap = [[apex, projection], [apex - 0.34 * pole, 0.94 * projection]]
        lower = np.vstack([cap, resting + sag * (hanging - resting), np.c_[-1.6 * margin, np.zeros(3)]])

        shoulder = apex + 0.34 * pole
        up = np.r_[apex, shoulder + (top - shoulder) * np.array([0, 0.22, 0.43, 0.61, 0.78, 0.94])]
        heights = np.array([1, 0.94, 0.70, 0.44, 0.23, 0.075, 0, 0, 0, 0])
        heights += self.upper_fullness * np.array([0, 0, 0.08, 0.11, 0.08, 0.035, 0, 0, 0, 0])
        upper = np.c_[np.r_[up, top + margin], projection * heights]

        widest = np.array([0.5, 0.5, 0.46, 0.43, 0.43, 0.44, 0.45, 0.45, 0.45, 0.45])
        side_heights = projection * np.array([1, 0.94, 0.74, 0.44, 0.20, 0.06, 0, 0, 0, 0])
        side = np.c_[lower[:, 0] + widest * (upper[:, 0] - lower[:, 0]), side_heights]
        # A low mound fades into the chest, and so does every breast toward the breastbone.
        fading, steep = np.array([[0, 0.34, 0.62, 0.77, 0.86, 0.93, 1], [0, 0.34, 0.70, 0.92, 0.99, 0.99, 1]])
        half = self.width_mm / 2
        inner, outer = (
            np.r_[half * (fading + share * (steep - fading)), half + margin]
            for share in (0.7 * sag, 0.3 + 0.7 * sag)
        )
        return upper, side, lower, inner, outer


def _with_nipple(points: np.ndarray) -> np.ndarray:
    """Raise a low areola and nipple about the first ring, which is a single point."""
    quarter = points.shape[1] // 4
    near = points[1] - points[0]
    outward = np.cross(near[quarter] - near[3 * quarter], near[0] - near[2 * quarter])
    distance_mm = np.linalg.norm(points - points[0, 0], axis=-1, keepdims=True)
    height_mm = 1.8 * np.exp(-((distance_mm / 5.5) ** 3)) + 0.7 * np.exp(-((distance_mm / 16) ** 4))
    return points + height_mm * outward / np.linalg.norm(outward)
