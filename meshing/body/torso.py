"""The mannequin without its breasts: a stack of rounded cross-sections, with the bones' relief in front.

A place on it is (around, z). `around` is 0 on the breastbone, 1 at her left side and ±2 on the spine.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
import scipy

NOMINAL_GIRTH_MM = 770.0
_ASPECT = 1.3  # of the rays that `around` counts, which makes it nearly proportional to length on the ribs

# Control sections, drawn by eye, with the sternal notch near the origin. Squareness is a superellipse's
# exponent. Bulk is how fully the section follows a change of girth.
_SECTIONS = np.array(
    [
        # z, half width, front y, side y, back y, squareness, bulk
        [-440, 160, -72, 32, 134, 2.3, 1.0],
        [-390, 142, -72, 28, 118, 2.3, 1.1],
        [-335, 121, -66, 27, 114, 2.3, 1.1],
        [-285, 127, -66, 32, 125, 2.4, 1.05],
        [-235, 137, -68, 38, 138, 2.5, 1.0],
        [-185, 143, -67, 44, 149, 2.6, 1.0],
        [-145, 146, -61, 49, 155, 2.6, 0.95],
        [-112, 152, -52, 53, 158, 2.6, 0.9],
        [-82, 168, -41, 57, 158, 2.45, 0.8],
        [-52, 186, -28, 61, 156, 2.3, 0.7],
        [-24, 191, -14, 64, 151, 2.2, 0.65],
        [-2, 180, -3, 67, 145, 2.05, 0.6],
        [11, 152, 5, 72, 139, 1.8, 0.6],
        [22, 112, 9, 73, 133, 1.7, 0.55],
        [36, 72, 9, 69, 125, 1.9, 0.5],
        [52, 54, 6, 62, 116, 2.1, 0.5],
        [72, 52, 0, 55, 109, 2.1, 0.5],
        [92, 52, -6, 49, 104, 2.1, 0.5],
    ]
)


@cache
def _section_at() -> "scipy.interpolate.CubicSpline":
    samples = _samples()
    return scipy.interpolate.CubicSpline(samples[:, 0], samples[:, 1:])


def _samples() -> np.ndarray:
    spline = scipy.interpolate.BSpline(np.arange(len(_SECTIONS) + 4) - 2.0, _SECTIONS, 3)
    return spline(np.linspace(1, len(_SECTIONS) - 2, 150))


def row_heights_mm(count: int) -> np.ndarray:
    """Heights from waist to neck, closer where the shoulders run level."""
    samples = _samples()
    steps = np.hypot(np.diff(samples[:, 0]), 0.7 * np.diff(samples[:, 1]))
    along = np.r_[0, np.cumsum(steps * np.interp(samples[1:, 0], [-300, -40], [0.7, 1.2]))]
    return np.interp(np.linspace(0, along[-1], count), along, samples[:, 0])


@dataclass(frozen=True)
class Torso:
    scale: float = 1.0  # of the rib cage's cross-section
    depth_ratio: float = 1.0  # above 1 a rounder chest, below 1 a flatter one

    @property
    def quarter_mm(self) -> float:
        """About the length of skin per unit of `around`."""
        return self.scale * NOMINAL_GIRTH_MM / 4

    def skin_mm(self, around: np.ndarray, z_mm: np.ndarray) -> np.ndarray:
        """(..., 3) points, with the sternal notch at the origin."""
        around, z_mm = np.broadcast_arrays(around, z_mm)
        # The notch rides along as a last point, since a call costs more than a point.
        points = self._unplaced_mm(np.append(around, 0.0), np.append(z_mm, 0.0))
        return (points[:-1] - points[-1]).reshape(*around.shape, 3)

    def beneath_mm(self, around: np.ndarray, z_mm: np.ndarray, depth_mm: float) -> np.ndarray:
        """(..., 3) points at a depth under the skin."""
        skin, beside, above = self.skin_mm(
            np.stack([around, around + 1e-3, around]), np.stack([z_mm, z_mm, z_mm + 0.1])
        )
        outward = np.cross(beside - skin, above - skin)
        return skin - depth_mm * outward / np.linalg.norm(outward, axis=-1, keepdims=True)

    def _unplaced_mm(self, around: np.ndarray, z_mm: np.ndarray) -> np.ndarray:
        half_width, front, side, back, squareness, bulk = _section_at()(z_mm).T
        across, forward = _ASPECT * np.sin(around * np.pi / 2), np.cos(around * np.pi / 2)
        half_depth = np.where(forward > 0, side - front, back - side)
        reach = (np.abs(across / half_width) ** squareness + np.abs(forward / half_depth) ** squareness) ** (
            -1 / squareness
        )
        x, y = reach * across, side - reach * forward
        y -= _relief_mm(np.abs(x), z_mm) * np.clip(2.5 * forward, 0, 1) ** 2
        growth = 1 + bulk * (self.scale - 1)
        return np.stack([x * growth, (y - side) * growth * self.depth_ratio + side, z_mm], axis=-1)


def _bell(offset: np.ndarray, width: float) -> np.ndarray:
    return np.exp(-((offset / width) ** 2))


def _relief_mm(x: np.ndarray, z: np.ndarray) -> np.ndarray:
    """How far bone and muscle bring the skin forward, at a distance x from the midline."""
    above_clavicle = z - (-5 + 0.09 * x)
    clavicle = 4.5 * _bell(above_clavicle, 10) * (1 - _bell(x, 15)) * _bell(x - 45, 95)
    hollow_above = -5 * _bell(above_clavicle - 17, 10) * _bell(x - 62, 30)
    hollow_below = -4 * _bell(above_clavicle + 32, 24) * _bell(x - 115, 26)
    notch = -5 * _bell(x, 13) * _bell(z - 8, 13)
    neck_muscle = 2.5 * _bell(x - 12 - 0.4 * z, 9) * _bell(z - 30, 26)
    midline = -2 * _bell(x, 20) * _bell(z + 130, 70) - 2 * _bell(x, 24) * _bell(z + 290, 70)
    rib_margin = 2.5 * _bell(z + 215 + 0.6 * x, 30) * _bell(x - 75, 40)
    belly = 5 * _bell(x, 70) * _bell(z + 375, 55) - 3 * _bell(x - 72, 24) * _bell(z + 335, 45)
    return clavicle + hollow_above + hollow_below + notch + neck_muscle + midline + rib_margin + belly
