"""A coarse relief of the points, as seen from one direction."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import scipy

from meshing.torso.front_view import FrontView, front_view

PIXEL_MM = 7.0
CHORD = 8  # pixels from the middle of a chord to its ends: about a breast's radius


@dataclass(frozen=True)
class Relief:
    """Places are (..., 2) in mm: toward her left, and up."""

    frame: np.ndarray  # (3, 3) with her left, back and up as rows
    view: FrontView

    @classmethod
    def of(cls, points_mm: np.ndarray, frame: np.ndarray) -> Self:
        return cls(frame, front_view(points_mm @ frame.T, PIXEL_MM))

    @cached_property
    def depths_mm(self) -> np.ndarray:
        return scipy.ndimage.gaussian_filter(self.view.depth_mm, 0.7, mode="nearest")

    def depth_mm(self, places_mm: np.ndarray) -> np.ndarray:
        return self._at(self.depths_mm, places_mm)

    def shows(self, places_mm: np.ndarray) -> np.ndarray:
        return self._at(self.view.silhouette.astype(float), places_mm) > 0.5

    def place_mm(self, pixels: np.ndarray) -> np.ndarray:
        return self.view.origin_mm + PIXEL_MM * pixels

    def point_mm(self, place_mm: np.ndarray) -> np.ndarray:
        """The skin at that place, in the frame of the points."""
        return np.array([place_mm[0], self.depth_mm(place_mm[None])[0], place_mm[1]]) @ self.frame

    def steeper_toward(self, summit_mm: np.ndarray, direction: np.ndarray) -> float:
        """The logarithm of how much steeper a mound falls that way than the other, as at its fold."""
        sideways = np.array([-2, 0, 2])[:, None, None] * [-direction[1], direction[0]]
        places = summit_mm + PIXEL_MM * (np.arange(-17, 18)[:, None] * direction + sideways)
        profile = self.depth_mm(places).mean(axis=0)
        falls = np.arctan((profile[2:] - profile[:-2]) / (2 * PIXEL_MM))
        return float(np.log(max(falls.max(), 0.1) / max(-falls.min(), 0.1)))

    def _at(self, image: np.ndarray, places_mm: np.ndarray) -> np.ndarray:
        pixels = np.moveaxis((places_mm - self.view.origin_mm) / PIXEL_MM, -1, 0)
        return scipy.ndimage.map_coordinates(image, pixels, order=1, mode="nearest")


def rise_mm(depths_mm: np.ndarray, pixels: int, axis: int) -> np.ndarray:
    """How far the skin stands in front of its chord along an axis. A tilt hardly changes that."""
    chord = np.zeros(2 * pixels + 1)
    chord[[0, pixels, -1]] = 0.5, -1, 0.5
    return scipy.ndimage.correlate1d(depths_mm, chord, axis, mode="nearest")


def doming_mm(depths_mm: np.ndarray, pixels: int) -> np.ndarray:
    """The lesser rise: high on a dome, and nil on a ridge or a limb."""
    return np.minimum(rise_mm(depths_mm, pixels, 0), rise_mm(depths_mm, pixels, 1))
