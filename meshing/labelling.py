"""Which faces of a closed breast are skin, chest wall and cut, and where its nipple is."""

import numpy as np
import scipy

from meshing.scan import Pose, Surface
from meshing.solid import Region
from meshing.triangles import area_vectors, largest_patch, unit

_BACK = np.array([0.0, 1, 0])
_THICKEST_CUT_MM = 60.0
_SHOULDER_REACH_MM = 12.0


def regions_from_shape(surface: Surface) -> np.ndarray:
    """The wall faces back. A cut face is a low band at the outline, with chest skin on top of it."""
    points, triangles = surface.points_mm, surface.triangles
    centres = points[triangles].mean(axis=1)
    areas = area_vectors(points, triangles)
    normals = unit(areas)
    wall = _facing(triangles, areas, _BACK)
    return tidied(
        triangles,
        np.select(
            [wall, _cut_band(surface, centres, normals, wall)], [Region.CHEST_WALL, Region.CUT], Region.SKIN
        ),
    )


def _cut_band(surface: Surface, centres: np.ndarray, normals: np.ndarray, wall: np.ndarray) -> np.ndarray:
    """The steep faces on the wall's edge, unless they are the mound's own flank."""
    edge = surface.points_mm[np.intersect1d(surface.triangles[wall], surface.triangles[~wall])]
    inset, nearest = scipy.spatial.KDTree(edge[:, ::2]).query(centres[:, ::2])
    height = edge[nearest, 1] - centres[:, 1]
    steep = ~wall & (inset < 10) & (normals[:, 1] > -0.45)
    shoulders = centres[(normals[:, 1] < -0.6) & (height < _THICKEST_CUT_MM)]
    under_shoulder = scipy.spatial.KDTree(shoulders[:, ::2]).query(edge[:, ::2])[0] < _SHOULDER_REACH_MM
    if under_shoulder.mean() < 0.4:
        return np.zeros(len(centres), bool)
    # Where the flank runs straight into the band, the band is as high as it is elsewhere.
    usual = 2 * np.median(height[steep & under_shoulder[nearest]])
    return steep & (height < min(1.4 * usual, _THICKEST_CUT_MM))


def tidied(triangles: np.ndarray, regions: np.ndarray) -> np.ndarray:
    """The skin as one patch without holes, and without triangles that hang on by a corner."""
    skin = largest_patch(triangles, regions == Region.SKIN)
    skin = ~largest_patch(triangles, ~skin)
    held = np.zeros(triangles.max() + 1, bool)
    held[triangles[~skin]] = True
    skin = largest_patch(triangles, skin & ~held[triangles].all(axis=1))
    return np.where(skin, Region.SKIN, np.where(regions == Region.SKIN, Region.CUT, regions)).astype(np.int8)


def propose_nipple(surface: Surface, regions: np.ndarray, pose: Pose) -> np.ndarray:
    """The summit of the mound, looking along the direction in which that pose carries a nipple."""
    points, triangles = surface.points_mm, surface.triangles
    away = -unit(area_vectors(points, triangles[regions == Region.CHEST_WALL]).sum(axis=0))
    direction = {"prone": np.array([0.0, -1, 0]), "supine": away, "upright": unit(away - [0, 0, 0.2])}[pose]
    skin = points[np.unique(triangles[regions == Region.SKIN])]
    reach = skin @ direction
    weight = np.exp((reach - reach.max()) / 1.5)
    summit = weight @ skin / weight.sum()
    return summit + direction * (reach.max() - summit @ direction)


def _facing(triangles: np.ndarray, areas: np.ndarray, direction: np.ndarray) -> np.ndarray:
    """The largest patch that faces that way, with its steps and pits."""
    return ~largest_patch(triangles, ~largest_patch(triangles, unit(areas) @ direction > 0.45))
