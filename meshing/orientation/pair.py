"""Two breasts beside a breastbone, told from buttocks, shoulder blades and the ends of a trunk.

The ranges hold what prone MRIs, the public torsos and generic bodies show, with room to spare.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from meshing.orientation.evidence import outside
from meshing.orientation.relief import CHORD, PIXEL_MM, Relief, doming_mm, rise_mm

_HALF_WIDTH = 28  # pixels from the midline
_HIDDEN, _FULL_MM = 13, 50.0  # pixels of breastbone, and how far ahead of it such breasts reach
_FOOT = 16  # pixels from a breast's summit, within which the chest begins
_CLEAR_HEIGHT_MM = 24.0  # A higher breast is no surer a sign.


@dataclass(frozen=True)
class BreastPair:
    relief: Relief
    middle_mm: np.ndarray  # (2,) the place on the midline between the summits
    half_spacing_mm: float
    ahead_mm: float  # of the breastbone
    evidence: float

    @property
    def summits_mm(self) -> np.ndarray:
        """(2, 2) places."""
        return self.middle_mm + np.outer([-1, 1], [self.half_spacing_mm, 0])


def best_pair(relief: Relief, midline_mm: float) -> BreastPair:
    """Tries every level and spacing, on the mean of the relief's two halves."""
    levels = relief.view.origin_mm[1] + PIXEL_MM * np.arange(relief.depths_mm.shape[1])
    across, up = np.meshgrid(PIXEL_MM * np.arange(_HALF_WIDTH), levels, indexing="ij")
    one, other = (np.dstack([midline_mm + sign * across, up]) for sign in (1, -1))
    depth, shown = (
        (relief.depth_mm(one) + relief.depth_mm(other)) / 2,
        relief.shows(one) & relief.shows(other),
    )
    seen = depth[:2].max(axis=0)
    bridged = scipy.ndimage.grey_closing(seen, _HIDDEN, mode="nearest")
    doming, roundness = doming_mm(depth, CHORD), _is_round(depth)

    def evidence_for(midline: np.ndarray) -> np.ndarray:
        ahead = midline - depth
        height = _over_feet(ahead, shown)
        return (
            np.minimum(height, 1.2 * doming).clip(max=_CLEAR_HEIGHT_MM) / 3
            # Shoulder blades are low and far apart, and shoulders lie behind the spine.
            + outside(across - height.clip(0, _CLEAR_HEIGHT_MM), 38, 100, 10)
            + outside(ahead - 0.6 * height, -10, 70, 6)
            + outside(scipy.ndimage.uniform_filter(shown * 1.0, (11, 17), mode="constant"), 0.85, 1, 0.08)
            + roundness
            + _is_breastbone(midline, shown[0])
        )

    # Full breasts can touch, and hide a stretch of the breastbone.
    is_full = bridged - depth > _FULL_MM
    evidence = np.where(is_full, evidence_for(bridged), evidence_for(seen))
    ahead = np.where(is_full, bridged, seen) - depth
    best = np.unravel_index(np.where(shown, evidence, -np.inf).argmax(), across.shape)
    middle = np.array([midline_mm, up[best]])
    return BreastPair(relief, middle, float(across[best]), float(ahead[best]), float(evidence[best]))


def _over_feet(ahead_mm: np.ndarray, shown: np.ndarray) -> np.ndarray:
    """A breast ends above and below, where a shoulder blade runs on into the back."""
    below, above = (
        scipy.ndimage.minimum_filter1d(
            np.where(shown, ahead_mm, np.inf), _FOOT + 1, origin=sign * _FOOT // 2, mode="nearest"
        )
        for sign in (1, -1)
    )
    return np.where(shown, ahead_mm - np.maximum(below, above), 0)


def _is_round(depth_mm: np.ndarray) -> np.ndarray:
    """A summit is smooth and round, where the edge of a cut trunk is a cliff."""
    close = doming_mm(depth_mm, 3)
    usual = scipy.ndimage.median_filter(close, 3)
    creased = scipy.ndimage.maximum_filter(np.abs(scipy.ndimage.laplace(depth_mm)), 5)
    return (
        outside(usual, 1, 12, 0.3)
        + outside(scipy.ndimage.minimum_filter(close, 5), 0, np.inf, 0.5)
        + outside(creased - 1.5 * usual, -np.inf, 2, 1.5)
        + outside(rise_mm(depth_mm, CHORD, 0), 0, 95, 10)
        + outside(rise_mm(depth_mm, CHORD, 1), 0, 75, 10)
    )


def _is_breastbone(depth_mm: np.ndarray, shown: np.ndarray) -> np.ndarray:
    """It runs on straight between the breasts, where the cleft of the buttocks bends and ends."""
    return (
        outside(rise_mm(depth_mm, CHORD, 0), -5, 12, 4)
        + outside(scipy.ndimage.maximum_filter1d(np.abs(np.gradient(depth_mm)), 17), 0, PIXEL_MM, 4)
        + outside(scipy.ndimage.uniform_filter1d(shown * 1.0, 17, mode="constant"), 0.9, 1, 0.1)
    )
