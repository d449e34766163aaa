"""The torso as triangles, with a hole for each breast."""

import numpy as np
import scipy

from meshing.body.patch import ring_triangles
from meshing.body.torso import Torso, row_heights_mm
from meshing.scan import Surface

_ROWS = 78
# The front gets most of the points, since it is what is looked at.
_HALF_COLUMNS = np.interp(np.arange(55), [0, 40, 54], [0, 1.15, 2])
_COLUMNS = np.r_[-_HALF_COLUMNS[:0:-1], _HALF_COLUMNS]
_CLEARANCE_MM = 3.5


def trunk_surface(torso: Torso, outlines: list[np.ndarray]) -> Surface:
    """`outlines` are convex rings of (around, z). The seam down the spine is left for welding."""
    heights_mm = row_heights_mm(_ROWS)
    grid = np.stack(np.meshgrid(_COLUMNS, heights_mm), axis=-1)
    # Staggered rows have only one Delaunay triangulation, so shading is even.
    grid[1:-1:2, 1:-1, 0] += np.diff(_COLUMNS)[1:] / 2
    places = grid.reshape(-1, 2)

    def flat_mm(some: np.ndarray) -> np.ndarray:
        return np.c_[some[:, 0] * torso.quarter_mm, some[:, 1]]

    for outline in outlines:
        sides = scipy.spatial.ConvexHull(flat_mm(outline)).equations
        places = places[(flat_mm(places) @ sides[:, :2].T + sides[:, 2]).max(axis=1) > _CLEARANCE_MM]
    hole = np.repeat(np.arange(len(outlines) + 1), [len(places), *map(len, outlines)])
    places = np.vstack([places, *outlines])
    triangles = scipy.spatial.Delaunay(flat_mm(places)).simplices
    triangles = triangles[(hole[triangles[:, 0]] == 0) | (np.ptp(hole[triangles], axis=1) > 0)]

    points = [torso.skin_mm(places[:, 0], places[:, 1])]
    faces = [triangles]
    for z_mm, upward in ((heights_mm[0], -1), (heights_mm[-1], 1)):
        cap = _cap_mm(torso.skin_mm(_COLUMNS[:-1], z_mm), upward)
        faces.append(ring_triangles(*cap.shape[:2])[:, ::upward] + sum(map(len, points)))
        points.append(cap.reshape(-1, 3))
    return Surface(np.vstack(points), np.vstack(faces))


def _cap_mm(rim_mm: np.ndarray, upward: int) -> np.ndarray:
    """(rings, spokes, 3) a flat end with a rounded edge."""
    middle = rim_mm.mean(axis=0)
    steps = ((1, 0), (0.992, 2), (0.97, 3), (0.94, 3), (0, 3))
    return np.stack([middle + share * (rim_mm - middle) + [0, 0, upward * rise] for share, rise in steps])
