"""How much a change of the standing skin shows, apart from any symmetry."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from meshing.alignment import over_surface
from meshing.nearest import nearest_on_surface
from meshing.scan import Surface
from meshing.triangles import area_vectors, point_areas, point_normals, unit

_BLUR_MM = 30.0
_TURN_DEG, _TURN_FADE_DEG = 15.0, 4.0  # The threshold fades, so that the area does not jump by whole points.
_FORWARD = 0.3  # Skin faces forward if its normal has this much toward the viewer.


@dataclass(frozen=True)
class Defect:
    deepest_dent_mm: float  # the furthest that the skin sinks below the surface before surgery
    hollow_mm: float  # the same, less how far the skin around it sinks
    turned_cm2: float  # the area of forward-facing skin whose slope has changed by over 15°


@dataclass(frozen=True, eq=False)
class Contour:
    """A skin before surgery. Later ones have the same points and triangles."""

    skin: Surface

    def defect(self, after_mm: np.ndarray) -> Defect:
        """Each point is held against the nearest earlier skin, since sliding alone does not show."""
        before = self.skin
        nearest = nearest_on_surface(before, after_mm)
        # Skin that has slid past the outline has no surface of its own to have sunk from.
        over = over_surface(before, nearest)
        facet = unit(area_vectors(before.points_mm, before.triangles))[nearest.triangle]
        sunk = np.sum((nearest.points_mm - after_mm) * facet, axis=1) * over
        normals = point_normals(after_mm, before.triangles)
        cosines = np.sum(normals * unit(nearest.attachment.at(self._normals)), axis=1)
        turned = ((np.degrees(np.arccos(cosines.clip(-1, 1))) - _TURN_DEG) / _TURN_FADE_DEG + 0.5).clip(0, 1)
        shows = turned * (normals[:, 1] < -_FORWARD) * over
        return Defect(
            max(float(sunk.max()), 0.0),
            max(float(((sunk - self._blur @ sunk.astype(np.float32)) * over).max()), 0.0),
            float(shows @ point_areas(after_mm, before.triangles)) / 100,
        )

    @cached_property
    def _normals(self) -> np.ndarray:
        return point_normals(self.skin.points_mm, self.skin.triangles)

    @cached_property
    def _blur(self) -> np.ndarray:
        points = self.skin.points_mm
        squared = scipy.spatial.distance.cdist(points, points, "sqeuclidean").astype(np.float32)
        weights = np.exp(-squared / (2 * _BLUR_MM**2)) * point_areas(points, self.skin.triangles)
        return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
