"""ChestSkin, cut face and chest wall, joined into a solid."""

import numpy as np
import scipy

from meshing.solid import Region, Solid
from meshing.torso.footprint import Footprint
from meshing.torso.samples import points_on_triangles
from meshing.torso.wall import Wall, clear_of_skin
from meshing.triangles import area_vectors

_VOXEL_MM = 3.0
_WALL_RINGS = 24
_CUT_RINGS = 5


def closed_solid(footprint: Footprint, wall: Wall) -> Solid:
    points, triangles, regions = closed_surface(footprint, wall)
    boundary, owners = points_on_triangles(points, triangles, _VOXEL_MM)
    inside, origin = _voxels(points, triangles)
    # One point of each region in every 2 mm cube, as slim triangles would crowd them.
    cubes = np.rint((boundary - origin) / 2).astype(np.int64) @ [2**32, 2**17, 2**2]
    kept = np.unique(cubes + regions[owners], return_index=True)[1]
    return Solid(inside, origin, _VOXEL_MM, boundary[kept], regions[owners[kept]])


def closed_surface(footprint: Footprint, wall: Wall) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Points in LPS, outward triangles, and the region of each triangle."""
    skin, wall = footprint.skin, clear_of_skin(wall, footprint)
    rim, ends = np.unique(footprint.rim, return_inverse=True)
    top = skin.points_mm[rim]
    cut = np.linspace(top, wall.under(top), _CUT_RINGS, endpoint=False)
    rings = np.concatenate([cut, wall.under(np.linspace(top, 0 * top, _WALL_RINGS))])
    starts = len(skin.points_mm) + len(rim) * np.arange(len(rings) - 1)[:, None]
    a, b = (starts + end for end in ends.reshape(-1, 2).T)
    strips = np.stack([b, a, a + len(rim), b, a + len(rim), b + len(rim)], axis=2).reshape(-1, 3)
    regions = np.full(len(skin.triangles) + len(strips), Region.CHEST_WALL, np.int8)
    regions[: len(skin.triangles) + 2 * _CUT_RINGS * len(footprint.rim)] = Region.CUT
    regions[: len(skin.triangles)] = Region.SKIN
    points = footprint.plane.placed(np.vstack([skin.points_mm, rings.reshape(-1, 3)]))
    return points, np.vstack([skin.triangles, strips]), regions


def _voxels(points_mm: np.ndarray, triangles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Inside is where more of the surface has been entered than left, coming from the front.

    Unlike ``voxels_inside``, this counts direction, so skin that touches across the fold stays inside.
    """
    low, high = points_mm.min(axis=0), points_mm.max(axis=0)
    shape = np.ceil((high - low) / _VOXEL_MM).astype(int) + 5
    origin = (low + high - (shape - 1) * _VOXEL_MM) / 2
    samples, owners = points_on_triangles(points_mm, triangles, _VOXEL_MM / 3)
    entering = -(area_vectors(points_mm, triangles)[:, 1] / np.bincount(owners))[owners] / _VOXEL_MM**2
    cells = np.floor((samples - origin) / _VOXEL_MM + [0.5, 1, 0.5]).astype(int)
    crossings = np.bincount(np.ravel_multi_index(tuple(cells.T), shape), entering, shape.prod()).reshape(
        shape
    )
    return scipy.ndimage.gaussian_filter(crossings.cumsum(axis=1), (0.4, 0, 0.4)) > 0.5, origin
