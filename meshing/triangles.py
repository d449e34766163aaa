"""Small facts about triangle and tetrahedron meshes."""

import numpy as np
import scipy

from meshing.scan import Surface

_TETRAHEDRON_FACES = np.array([[1, 2, 3], [0, 3, 2], [0, 1, 3], [0, 2, 1]])


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)


def area_vectors(points: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """Each triangle's normal times its area, (triangles, 3)."""
    a, b, c = points[triangles.T]
    return np.cross(b - a, c - a) / 2


def incidence(cells: np.ndarray, point_count: int) -> "scipy.sparse.csr_array":
    """The (points, cells) matrix with a one where a point is a corner of a cell."""
    columns = np.repeat(np.arange(len(cells)), cells.shape[1])
    return scipy.sparse.csr_array(
        (np.ones(cells.size), (cells.ravel(), columns)), shape=(point_count, len(cells))
    )


def adjacency(cells: np.ndarray, point_count: int) -> "scipy.sparse.csr_array":
    """The (points, points) matrix with a one where two points share a cell, the diagonal included."""
    corners = incidence(cells, point_count)
    return (corners @ corners.T).sign().tocsr()


def averaging(cells: np.ndarray, point_count: int) -> "scipy.sparse.csr_array":
    """The matrix that replaces a value at each point by its mean over the point and its neighbours."""
    neighbours = adjacency(cells, point_count)
    return scipy.sparse.diags_array(1 / np.maximum(neighbours.sum(axis=1), 1)) @ neighbours


def point_normals(points: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    return unit(incidence(triangles, len(points)) @ area_vectors(points, triangles))


def point_areas(points: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """A third of the area of the triangles around each point."""
    return incidence(triangles, len(points)) @ np.linalg.norm(area_vectors(points, triangles), axis=1) / 3


def pierced(corners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of flat triangles, (triangles, 3, 2): the origin's weights in those that hold it, and their mask."""
    u, v = corners[..., 0], corners[..., 1]
    weights = u[:, [1, 2, 0]] * v[:, [2, 0, 1]] - u[:, [2, 0, 1]] * v[:, [1, 2, 0]]
    hit = (weights > 0).all(axis=1) | (weights < 0).all(axis=1)
    return weights[hit] / weights[hit].sum(axis=1, keepdims=True), hit


def edges_with_counts(triangles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every edge once, (edges, 2), and the number of triangles on each."""
    pairs = np.sort(triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), axis=1).astype(np.int64)
    base = pairs.max(initial=0) + 1
    keys, counts = np.unique(pairs[:, 0] * base + pairs[:, 1], return_counts=True)
    return np.column_stack(np.divmod(keys, base)), counts


def largest_patch(triangles: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """The mask of the largest group of ``chosen`` triangles that are joined along edges."""
    patch = np.zeros(len(triangles), bool)
    if chosen.any():
        corners = incidence(triangles[chosen], triangles.max() + 1)
        _, group = scipy.sparse.csgraph.connected_components((corners.T @ corners) > 1.5, directed=False)
        patch[chosen] = group == np.bincount(group).argmax()
    return patch


def submesh(points: np.ndarray, triangles: np.ndarray) -> tuple[np.ndarray, Surface]:
    """The indices of the points that ``triangles`` use, and the surface on those points alone."""
    used, renumbered = np.unique(triangles, return_inverse=True)
    return used, Surface(points[used], renumbered.reshape(-1, 3))


def enclosed_volume(points: np.ndarray, triangles: np.ndarray) -> float:
    """Positive when the triangles face outward."""
    return float(np.sum(area_vectors(points, triangles) * (points[triangles[:, 0]] - points[0]))) / 3


def tetrahedron_volumes(nodes: np.ndarray, tetrahedra: np.ndarray) -> np.ndarray:
    """Signed volumes; an inverted element has a negative one."""
    a, b, c, d = nodes[tetrahedra.T]
    return np.einsum("ij,ij->i", np.cross(b - a, c - a), d - a) / 6


def boundary_faces(tetrahedra: np.ndarray) -> np.ndarray:
    """The outward-facing triangles that belong to one tetrahedron only."""
    faces = tetrahedra[:, _TETRAHEDRON_FACES].reshape(-1, 3)
    keys = np.ravel_multi_index(tuple(np.sort(faces, axis=1).T), (tetrahedra.max() + 1,) * 3)
    _, first, counts = np.unique(keys, return_index=True, return_counts=True)
    return faces[first[counts == 1]]


def face_owners(tetrahedra: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """The element behind each face of the boundary."""
    shape = (tetrahedra.max() + 1,) * 3
    keys, wanted = (
        np.ravel_multi_index(tuple(np.sort(each, axis=1).T), shape)
        for each in (tetrahedra[:, _TETRAHEDRON_FACES].reshape(-1, 3), faces)
    )
    order = np.argsort(keys)
    return order[np.searchsorted(keys, wanted, sorter=order)] // 4


def plane_normals(patches: np.ndarray) -> np.ndarray:
    """The normal, of either sign, of the plane that best fits each of (patches, points, 3)."""
    offsets = patches - patches.mean(axis=1, keepdims=True)
    return np.linalg.eigh(offsets.transpose(0, 2, 1) @ offsets)[1][:, :, 0]
