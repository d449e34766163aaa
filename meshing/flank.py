"""The layer of skin and fat around a left breast, from just past the midline to behind her side.

It is her own where the source shows it. Elsewhere it carries on as thick as it was last seen, and fades to
an ordinary thickness.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy

from meshing.breast import Breast
from meshing.chest_wall import BEHIND_BREASTBONE_MM, PLAN_RADIUS_MM, ChestWall
from meshing.scan import Surface
from meshing.solid import Region
from meshing.torso.samples import points_on_triangles
from meshing.triangles import area_vectors, point_normals, unit

CELL_MM = 4.0
PAST_MIDLINE_MM = 14.0  # Meshing rounds the edge off, and it must not do that to the breastbone.
_MIDLINE_GAP_MM = 4.0  # from a lone breast's inner edge
_HALF_WIDTH_MM = 128.0  # of an ordinary rib cage with its muscles
_REAR_ANGLE = 1.85
_ABOVE_AND_BELOW_MM = 125.0
_USUAL_MM = (14.0, 22.0)  # the layer's thickness in front and at her side
_THINNEST_MM, _THINNEST_UNDER_BREAST_MM, _THICKEST_MM = 12.0, 8.0, 45.0
_FADE_MM, _RELIEF_FADE_MM = 50.0, 25.0
_FOLD_GAP_MM = 6.0  # Voxels would fuse a hanging breast to skin that is any nearer.


@dataclass(frozen=True)
class Flank:
    """Heights over ``wall``, on a grid of its plan."""

    wall: ChestWall
    corner_mm: np.ndarray  # (2,) the plan of the first cell
    floor_mm: np.ndarray  # (around, up) the muscle, which under the breast is the breast's own
    cover_mm: np.ndarray  # the skin, carried on beneath the breast
    outside_mm: np.ndarray  # how far each cell lies from the breast's foot

    @classmethod
    def around(cls, breast: Breast, chest: Surface | None, midline_x_mm: float | None) -> Self:
        (skin, skin_normals), (foot, _) = (
            _samples(breast, each) for each in (Region.SKIN, Region.CHEST_WALL)
        )
        origin = _origin(foot, breast.nodes_mm, midline_x_mm)
        seen = np.empty((0, 3)) if chest is None else _chest_beside(chest, skin, origin)
        wall = _fitted_wall(origin, foot, seen, is_hanging=breast.pose == "prone")
        grid = _Grid.around(wall, foot, skin)

        floor, outside = grid.spread(foot)
        floor *= np.exp(-((outside / _RELIEF_FADE_MM) ** 2))
        rim = breast.nodes_mm[breast.anchored & np.isin(np.arange(len(breast.nodes_mm)), breast.skin_nodes)]
        # The chest's own skin is the better witness, as the breast's mesh rolls off at its rim.
        if len(seen):
            rim = rim[scipy.spatial.KDTree(seen).query(rim)[0] > 20]
        cover, unseen = grid.spread(np.vstack([rim, seen]), blur=1.0 if len(seen) else 2.0)
        usual = np.interp(grid.plan_mm[..., 0], [0, 140], _USUAL_MM)
        cover = usual + (cover.clip(max=_THICKEST_MM) - usual) * np.exp(-((unseen / _FADE_MM) ** 2))

        thinnest = np.interp(outside, [0, 20], [_THINNEST_UNDER_BREAST_MM, _THINNEST_MM])
        if not len(seen):
            cover = np.maximum(cover, floor + thinnest)
        # It stays within the breast where it meets it, and clear of it where the breast hangs over.
        rays = unit((skin - origin) * [1, 1, 0])
        hangs_over = np.sum(skin_normals * rays, axis=1) < -0.3
        gap = _FOLD_GAP_MM * (outside / CELL_MM - 1).clip(0, 1)
        ceiling = np.minimum(grid.lowest(skin) + 2, grid.lowest(skin[hangs_over]) - gap)
        cover -= scipy.ndimage.gaussian_filter(
            scipy.ndimage.maximum_filter((cover - ceiling).clip(0), 2), 0.7
        )
        lacking = scipy.ndimage.maximum_filter((floor + thinnest - cover).clip(0), 3)
        floor -= scipy.ndimage.gaussian_filter(lacking, 1.5)
        return cls(wall, grid.corner_mm, floor, cover, outside)

    @property
    def bounds_mm(self) -> np.ndarray:
        """(2, 2) the plan's lowest and highest corner."""
        return self.corner_mm + np.outer([0, CELL_MM], np.array(self.floor_mm.shape) - 1)

    def at(self, values: np.ndarray, plan_mm: np.ndarray) -> np.ndarray:
        cells = np.moveaxis((plan_mm - self.corner_mm) / CELL_MM, -1, 0)
        return scipy.ndimage.map_coordinates(values, cells, order=1, mode="nearest")

    def points_mm(self, heights_mm: np.ndarray) -> np.ndarray:
        """(around, up, 3) at those heights over each cell."""
        return self.wall.point_mm(_Grid(self.wall, self.corner_mm, heights_mm.shape).plan_mm, heights_mm)


@dataclass(frozen=True)
class _Grid:
    wall: ChestWall
    corner_mm: np.ndarray
    shape: tuple[int, ...]

    @classmethod
    def around(cls, wall: ChestWall, foot_mm: np.ndarray, skin_mm: np.ndarray) -> Self:
        foot, skin = wall.plan_mm(foot_mm), wall.plan_mm(skin_mm)
        low = -PAST_MIDLINE_MM, min(-_ABOVE_AND_BELOW_MM, foot[:, 1].min() - 60, skin[:, 1].min() - 15)
        high = (
            max(PLAN_RADIUS_MM * _REAR_ANGLE, foot[:, 0].max() + 50),
            max(_ABOVE_AND_BELOW_MM, foot[:, 1].max() + 30),
        )
        return cls(wall, np.array(low), tuple(np.ceil(np.subtract(high, low) / CELL_MM).astype(int) + 1))

    @property
    def plan_mm(self) -> np.ndarray:
        return self.corner_mm + CELL_MM * np.moveaxis(np.indices(self.shape), 0, -1)

    def lowest(self, points_mm: np.ndarray) -> np.ndarray:
        """The least height of the points in each cell, and infinity in the others."""
        cells = np.rint((self.wall.plan_mm(points_mm) - self.corner_mm) / CELL_MM).astype(int)
        within = ((cells >= 0) & (cells < self.shape)).all(axis=1)
        heights = np.full(self.shape, np.inf)
        np.minimum.at(heights, tuple(cells[within].T), self.wall.height_mm(points_mm[within]))
        return heights

    def spread(self, points_mm: np.ndarray, blur: float = 1.0) -> tuple[np.ndarray, np.ndarray]:
        """The points' heights, carried on ever more smoothly; and each cell's distance from the points."""
        cells = np.rint((self.wall.plan_mm(points_mm) - self.corner_mm) / CELL_MM).astype(int)
        within = ((cells >= 0) & (cells < self.shape)).all(axis=1)
        places = np.ravel_multi_index(tuple(cells[within].T), self.shape)
        sums, counts = (
            np.bincount(places, weights, int(np.prod(self.shape))).reshape(self.shape)
            for weights in (self.wall.height_mm(points_mm[within]), np.ones(len(places)))
        )
        total, weight = (
            sum(scipy.ndimage.gaussian_filter(each, blur * 2**k, truncate=6) / 30**k for k in range(5))
            for each in (sums, counts)
        )
        is_seen = scipy.ndimage.binary_closing(np.pad(counts > 0, 2, "edge"), iterations=2)[2:-2, 2:-2]
        return np.divide(total, weight + 1e-30), CELL_MM * scipy.ndimage.distance_transform_edt(~is_seen)


def _samples(breast: Breast, region: Region) -> tuple[np.ndarray, np.ndarray]:
    """Points and their normals."""
    faces = breast.faces_of(region)
    points, owners = points_on_triangles(breast.nodes_mm, faces, 0.7 * CELL_MM)
    return points, unit(area_vectors(breast.nodes_mm, faces))[owners]


def _origin(foot_mm: np.ndarray, nodes_mm: np.ndarray, midline_x_mm: float | None) -> np.ndarray:
    level = (foot_mm[:, 2].min() + foot_mm[:, 2].max()) / 2
    middle = foot_mm[np.abs(foot_mm[:, 2] - level) < 30]
    inner = middle[middle[:, 0] < middle[:, 0].min() + 25]
    x = nodes_mm[:, 0].min() - _MIDLINE_GAP_MM if midline_x_mm is None else midline_x_mm
    return np.array([x, np.median(inner[:, 1]) + BEHIND_BREASTBONE_MM, level])


def _chest_beside(chest: Surface, breast_skin_mm: np.ndarray, origin_mm: np.ndarray) -> np.ndarray:
    """Points of her trunk's skin on this side, outside the breast."""
    points = chest.points_mm
    facing = np.sum(point_normals(points, chest.triangles) * unit((points - origin_mm) * [1, 1, 0]), axis=1)
    x, y, z = (points - origin_mm).T
    is_near = (x > 0) & (y < 60) & (np.abs(z) < 220) & (facing > 0.35)
    samples = points_on_triangles(points, chest.triangles[is_near[chest.triangles].all(axis=1)], CELL_MM)[0]
    return samples[scipy.spatial.KDTree(breast_skin_mm).query(samples, distance_upper_bound=4)[0] > 4]


def _fitted_wall(
    origin_mm: np.ndarray, foot_mm: np.ndarray, seen_mm: np.ndarray, is_hanging: bool
) -> ChestWall:
    """Through the breast's own wall and to an ordinary width, but never out through her skin."""
    angles, levels = np.meshgrid([1.5, 1.57], np.linspace(-_ABOVE_AND_BELOW_MM, _ABOVE_AND_BELOW_MM, 40))
    side = origin_mm + np.column_stack(
        [_HALF_WIDTH_MM * np.sin(angles.ravel()), -_HALF_WIDTH_MM * np.cos(angles.ravel()), levels.ravel()]
    )
    seen_mm = seen_mm[np.abs(seen_mm[:, 2] - origin_mm[2]) < _ABOVE_AND_BELOW_MM + 20]
    rays = unit((seen_mm - origin_mm) * [1, 1, 0])
    side_trust = 1.0 if is_hanging or np.count_nonzero(rays[:, 0] > 0.95) < 100 else 0.01
    depths = np.interp(rays[:, 0], [0, 1], _USUAL_MM)
    points = np.vstack([foot_mm, side, seen_mm - depths[:, None] * rays])
    # A hanging breast draws the flank's fat forward, so that skin then only bounds the wall.
    trust = np.full(len(seen_mm), 0.0 if is_hanging else 0.2)
    for _ in range(3 if len(seen_mm) else 1):
        weights = np.concatenate(
            [np.full(len(foot_mm), 400 / len(foot_mm)), np.full(len(side), side_trust), trust]
        )
        wall = ChestWall.fitted(origin_mm, points, weights)
        trust = np.where(wall.height_mm(seen_mm) < _THINNEST_MM, 0.3, trust)
    return wall
