"""Questions about a chest mesh that landmarks, outlines and solids all ask."""

from functools import cached_property

import numpy as np
import scipy

from meshing.scan import Surface
from meshing.torso.samples import cell_means
from meshing.triangles import edges_with_counts, point_normals, unit


class ChestSkin:
    """A chest mesh with its lookup structures, each built when first needed."""

    def __init__(self, chest: Surface) -> None:
        self.points_mm, self.triangles = chest.points_mm, chest.triangles
        self.normals = point_normals(chest.points_mm, chest.triangles)
        self.tree = scipy.spatial.KDTree(chest.points_mm, balanced_tree=False)

    @cached_property
    def edge_lengths(self) -> "scipy.sparse.csr_array":
        """(points, points), with each edge once."""
        a, b = self._edges[0].T
        lengths = np.linalg.norm(self.points_mm[a] - self.points_mm[b], axis=1) + 1e-6
        return scipy.sparse.csr_array((lengths, (a, b)), shape=(len(self.points_mm),) * 2)

    def nearest(self, points_mm: np.ndarray) -> np.ndarray:
        return self.tree.query(points_mm)[1]

    def snapped(self, points_mm: np.ndarray) -> np.ndarray:
        """The points, (..., 3), moved onto the skin."""
        nearest = self.nearest(points_mm)
        offsets, normals = points_mm - self.points_mm[nearest], self.normals[nearest]
        offsets = offsets - normals * np.sum(offsets * normals, axis=-1, keepdims=True)
        overshoot = np.linalg.norm(offsets, axis=-1, keepdims=True) / self.edge_lengths.data.mean()
        return self.points_mm[nearest] + offsets / np.maximum(overshoot, 1)

    def to_border_mm(self, points_mm: np.ndarray) -> np.ndarray:
        """The vectors from the points to where the skin ends nearest to them."""
        edges, counts = self._edges
        border = self.points_mm[np.unique(edges[counts == 1])]
        if not len(border):
            return np.full(points_mm.shape, np.inf)
        return border[scipy.spatial.KDTree(border).query(points_mm)[1]] - points_mm

    def breastbone(self, midline_x_mm: float, low_mm: float, high_mm: float) -> np.ndarray | None:
        """The parabola y(z) of the midline between two heights, highest power first, if the skin shows it."""
        x, y, z = self.points_mm.T
        on = (np.abs(x - midline_x_mm) < 5) & (z > low_mm) & (z < high_mm) & (self.normals[:, 1] < -0.5)
        if on.sum() < 10 or np.ptp(z[on]) < 0.6 * (high_mm - low_mm):
            return None
        return np.linalg.lstsq(np.vander(z[on], 3), y[on])[0]

    def lesser_curvature(self, region_mm: np.ndarray, radius_mm: float) -> tuple[np.ndarray, np.ndarray]:
        """Points over a region, and their lesser curvature in 1/mm: high on a bump, nil on a ridge."""
        chosen = np.unique(self.nearest(cell_means(region_mm, radius_mm / 3.5)))
        points, normals = self.points_mm[chosen], self.normals[chosen]
        distances, neighbours = scipy.spatial.KDTree(points).query(points, min(45, len(points)))
        weights = np.exp(-((distances / radius_mm) ** 4))[..., None]
        across = unit(np.cross(normals, [0.0, 0.001, 1.0]))
        tangents = np.stack([across, np.cross(normals, across)], axis=2)
        offsets, tilts = (values[neighbours] @ tangents for values in (points, normals))
        offsets -= (weights * offsets).sum(axis=1, keepdims=True) / weights.sum(axis=1, keepdims=True)
        weighted = (weights * offsets).transpose(0, 2, 1)
        shape = np.linalg.solve(weighted @ offsets + 1e-6 * np.eye(2), weighted @ tilts)
        return points, np.linalg.eigvalsh(shape + shape.transpose(0, 2, 1))[:, 0] / 2

    @cached_property
    def doming(self) -> np.ndarray:
        """The lesser curvature at each point, at the scale of a breast."""
        points, curvature = self.lesser_curvature(self.points_mm, 28.0)
        return curvature[scipy.spatial.KDTree(points).query(self.points_mm)[1]]

    def sections(self, start_mm: np.ndarray, normal: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The two curves in which a plane cuts the skin, from ``start_mm`` on until the skin ends.

        The first sets out along ``normal`` × the skin's normal, and the second the opposite way.
        """
        heights = (self.points_mm - start_mm) @ normal
        above = (heights > 0).take(self.triangles)
        cut = np.flatnonzero((above[:, 0] != above[:, 1]) | (above[:, 0] != above[:, 2]))
        corners, above = self.triangles[cut], above[cut]
        if not len(corners):
            return start_mm[None], start_mm[None]
        following, rows = np.roll(corners, -1, axis=1), np.arange(len(corners))
        crossings, edges = [], []
        for side in (above, ~above):
            corner = (side & ~np.roll(side, -1, axis=1)).argmax(axis=1)
            a, b = corners[rows, corner], following[rows, corner]
            share = (heights[a] / (heights[a] - heights[b]))[:, None]
            crossings.append(self.points_mm[a] + share * (self.points_mm[b] - self.points_mm[a]))
            edges.append((np.minimum(a, b) * len(heights) + np.maximum(a, b)).tolist())
        first = int(np.linalg.norm(crossings[0] + crossings[1] - 2 * start_mm, axis=1).argmin())
        forward, backward = _chain(first, edges[0], edges[1]), _chain(first, edges[1], edges[0])
        return np.vstack([start_mm, crossings[1][forward]]), np.vstack([start_mm, crossings[0][backward]])

    @cached_property
    def _edges(self) -> tuple[np.ndarray, np.ndarray]:
        return edges_with_counts(self.triangles)


def _chain(first: int, entries: list[int], exits: list[int]) -> list[int]:
    """The triangles met by leaving each through its exit edge."""
    entered_by = {edge: index for index, edge in enumerate(entries) if index != first}
    chain = [first]
    while (following := entered_by.pop(exits[chain[-1]], None)) is not None:
        chain.append(following)
    return chain
