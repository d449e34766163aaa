"""Hollows get less light, as they do in a room. Lights alone make a dent look too shallow."""

import numba
import numpy as np
from scipy import sparse

from meshing.scan import Surface
from meshing.triangles import averaging
from simulate.vectors import add_to, cross, dot, edge, row

_PASSES = 10
_DARKEST, _DEEP_MM = 0.14, 1.5


class Shading:
    """Built once for a surface, and then quick for each new shape of it."""

    def __init__(self, surface: Surface) -> None:
        self._triangles = np.ascontiguousarray(surface.triangles, np.int64)
        self._mean = sparse.csr_array(averaging(surface.triangles, len(surface.points_mm)))
        self._first_mm = np.array(surface.points_mm, float)
        self._around_mm = self._blurred(self._first_mm)

    def of(self, points_mm: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each point's normal, and the share of the light that reaches it."""
        normals = _normals(points_mm, self._triangles)
        around_mm = self._around_mm + self._blurred(points_mm - self._first_mm)
        hollow_mm = self._mean @ np.einsum("ij,ij->i", around_mm - points_mm, normals)
        return normals, 1 - _DARKEST * np.tanh(hollow_mm.clip(0) / _DEEP_MM)

    def _blurred(self, vectors: np.ndarray) -> np.ndarray:
        return _blurred(vectors, self._mean.indptr, self._mean.indices)


@numba.njit(cache=True, nogil=True)
def _normals(points: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    normals = np.zeros(points.shape)
    for index in range(len(triangles)):
        a, b, c = triangles[index, 0], triangles[index, 1], triangles[index, 2]
        area = cross(edge(points, a, b), edge(points, a, c))
        for corner in (a, b, c):
            add_to(normals, corner, area)
    for point in range(len(normals)):
        length = max(np.sqrt(dot(row(normals, point), row(normals, point))), 1e-30)
        for axis in range(3):
            normals[point, axis] /= length
    return normals


@numba.njit(cache=True, nogil=True)
def _blurred(vectors: np.ndarray, starts: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """Repeated means over each point and its neighbours, of only those points that are not zero by then."""
    reached = (vectors[:, 0] != 0) | (vectors[:, 1] != 0) | (vectors[:, 2] != 0)
    points = np.empty(len(vectors), np.int64)
    done, count = 0, reached.sum()
    points[:count] = np.flatnonzero(reached)
    old, new = vectors.copy(), np.zeros(vectors.shape)
    for _ in range(_PASSES):
        newest, done = points[done:count], count
        for point in newest:
            for neighbour in neighbours[starts[point] : starts[point + 1]]:
                if not reached[neighbour]:
                    reached[neighbour], points[count] = True, neighbour
                    count += 1
        for point in points[:count]:
            x = y = z = 0.0
            for link in range(starts[point], starts[point + 1]):
                other = np.uint64(neighbours[np.uint64(link)])
                x, y, z = x + old[other, 0], y + old[other, 1], z + old[other, 2]
            share = 1 / max(starts[point + 1] - starts[point], 1)
            new[point, 0], new[point, 1], new[point, 2] = share * x, share * y, share * z
        old, new = new, old
    return old
