"""The breast as the surgeon finds it on the table: quadrants, clock face, and the way to the chest wall."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
from scipy.spatial import KDTree

from meshing.breast import outward
from meshing.nearest import NEAR_ELEMENTS, Attachment, attach_to_tetrahedra
from meshing.scan import Side
from meshing.solid import Region
from meshing.triangles import area_vectors, pierced, tetrahedron_volumes, unit
from simulate.body.prepared import PreparedBreast

Quadrant = Literal["UOQ", "UIQ", "LOQ", "LIQ"]
QUADRANTS: tuple[Quadrant, ...] = ("UOQ", "UIQ", "LOQ", "LIQ")
QUADRANT_NAMES = {"UOQ": "upper outer", "UIQ": "upper inner", "LOQ": "lower outer", "LIQ": "lower inner"}
_WALL_BLUR_MM = 20.0
# The four-point Gauss rule of a tetrahedron.
_SAMPLES = np.full((4, 4), 0.1381966011250105) + np.eye(4) * 0.4472135954999580


def quadrant_of_hour(side: Side, hour: float) -> Quadrant:
    """The clock is seen from the front. A border hour goes with the quadrant that follows it on the left."""
    as_on_left = (hour * outward(side)) % 12
    return ("UOQ", "LOQ", "LIQ", "UIQ")[int(as_on_left // 3)]


@dataclass(frozen=True)
class Site:
    """All positions are those of the supine breast, where the paper defines the tumor (its 2.2.3)."""

    prepared: PreparedBreast
    memo: dict[type, Any] = field(default_factory=dict, init=False, repr=False, compare=False)
    """What operations work out once for a breast, by its kind."""

    @property
    def nodes_mm(self) -> np.ndarray:
        return self.prepared.poses_mm["supine"]

    @cached_property
    def nipple_mm(self) -> np.ndarray:
        return self.prepared.nipple_mm("supine")

    @cached_property
    def axes(self) -> np.ndarray:
        """Rows: outward, headward, forward. The first two are the normals of the paper's two planes."""
        forward = -unit(self._wall[1].sum(axis=0))
        across = unit(np.cross([0.0, 0, 1], forward))
        return np.array([across * outward(self.prepared.breast.side), [0, 0, 1], np.cross(across, [0, 0, 1])])

    @cached_property
    def samples_mm(self) -> np.ndarray:
        """Four points in each element, (elements, 4, 3), each standing for a quarter of it."""
        return _SAMPLES @ self.nodes_mm[self.prepared.breast.tetrahedra]

    @cached_property
    def volumes_mm3(self) -> np.ndarray:
        """Each element's volume as scanned, so that shares refer to the breast volume that is reported."""
        breast = self.prepared.breast
        return tetrahedron_volumes(breast.nodes_mm, breast.tetrahedra)

    def quadrant_indices(self, points_mm: np.ndarray) -> np.ndarray:
        """For each point, its quadrant's place in ``QUADRANTS``."""
        offsets = (points_mm - self.nipple_mm) @ self.axes[:2].T
        return (offsets[..., 0] < 0) + 2 * (offsets[..., 1] < 0)

    def quadrant_at(self, point_mm: np.ndarray) -> Quadrant:
        return QUADRANTS[int(self.quadrant_indices(point_mm))]

    def tissue_in(self, quadrant: Quadrant) -> tuple[np.ndarray, np.ndarray]:
        """Sample points in a quadrant, (points, 3), and the share of its volume that each stands for."""
        inside = self._sample_quadrants == QUADRANTS.index(quadrant)
        weights = self.volumes_mm3[np.nonzero(inside)[0]]
        return self.samples_mm[inside], weights / max(weights.sum(), 1e-9)

    def axis_through(self, point_mm: np.ndarray) -> np.ndarray:
        """The chest wall's outward normal at its nearest place, blurred so that it never jumps."""
        centres, areas = self._wall
        squared = np.sum((centres - point_mm) ** 2, axis=1)
        return -unit(np.exp((squared.min() - squared) / (2 * _WALL_BLUR_MM**2)) @ areas)

    def ends_along(self, point_mm: np.ndarray, direction: np.ndarray) -> Attachment:
        """Where the line through a point in the tissue leaves it: behind the point, and then ahead."""
        faces = self.prepared.breast.faces
        across = unit(np.cross(direction, np.eye(3)[np.abs(direction).argmin()]))
        local = (self.nodes_mm - point_mm) @ np.array([across, np.cross(direction, across), direction]).T
        weights, hit = pierced(local[faces, :2])
        if not hit.any():
            return self.attach(np.array([point_mm, point_mm]))
        along = np.sum(weights * local[faces[hit], 2], axis=1)
        ends = [np.where(sign * along > 0, sign * along, 1e6 - sign * along).argmin() for sign in (-1, 1)]
        return Attachment(faces[hit][ends], weights[ends])

    def attach(self, points_mm: np.ndarray) -> Attachment:
        tetrahedra = self.prepared.breast.tetrahedra
        near = np.unique(self._centres.query(points_mm, min(NEAR_ELEMENTS, len(tetrahedra)))[1])
        return attach_to_tetrahedra(self.nodes_mm, tetrahedra[near], points_mm)

    @cached_property
    def skin_facets(self) -> tuple[np.ndarray, np.ndarray]:
        """The centre and the area vector of each triangle of the skin."""
        return self._facets(Region.SKIN)

    @cached_property
    def _centres(self) -> KDTree:
        return KDTree(self.samples_mm.mean(axis=1), balanced_tree=False)

    @cached_property
    def _sample_quadrants(self) -> np.ndarray:
        return self.quadrant_indices(self.samples_mm)

    @cached_property
    def _wall(self) -> tuple[np.ndarray, np.ndarray]:
        return self._facets(Region.CHEST_WALL)

    def _facets(self, region: Region) -> tuple[np.ndarray, np.ndarray]:
        faces = self.prepared.breast.faces_of(region)
        return self.nodes_mm[faces].mean(axis=1), area_vectors(self.nodes_mm, faces)
