"""Subdividing and trimming a surface as matrices, so that one product serves each new shape of its mesh."""

import numpy as np
from scipy import sparse

from meshing.triangles import adjacency, averaging, edges_with_counts, incidence

_RIM_PASSES = 8


def tidy_rim(triangles: np.ndarray, point_count: int) -> sparse.csr_array:
    """The matrix that evens out the saw teeth of an open surface's edge, and the ring next to it."""
    edges, counts = edges_with_counts(triangles)
    rim = edges[counts == 1]
    on_rim = np.isin(np.arange(point_count), rim)
    beside = (adjacency(triangles, point_count) @ on_rim > 0) & ~on_rim
    step = (
        _rows(on_rim) @ averaging(rim, point_count)
        + _rows(beside) @ averaging(triangles, point_count)
        + _rows(~on_rim & ~beside)
    )
    return sparse.csr_array(sparse.linalg.matrix_power(step, _RIM_PASSES))


def subdivided(triangles: np.ndarray, point_count: int) -> tuple[sparse.csr_array, np.ndarray]:
    """The (new points, points) matrix, and four triangles for each one."""
    edges, counts = edges_with_counts(triangles)
    sides = np.sort(triangles[:, [[0, 1], [1, 2], [2, 0]]], axis=2)
    edge_of = np.searchsorted(edges @ [point_count, 1], sides @ [point_count, 1])
    ends = incidence(edges, point_count).T
    around = incidence(edge_of, len(edges)) @ incidence(triangles, point_count).T
    inner = counts == 2
    middles = _rows(inner) @ (ends + around) / 8 + _rows(~inner) @ ends / 2

    rim = edges[~inner]
    on_rim = np.isin(np.arange(point_count), rim)
    # With six neighbours, or two along the rim, these are Loop's weights.
    corners = _rows(~on_rim) @ (7 * averaging(triangles, point_count) + 9 * _rows(~on_rim)) / 16
    corners += _rows(on_rim) @ (3 * averaging(rim, point_count) + 5 * _rows(on_rim)) / 8
    (a, b, c), (ab, bc, ca) = triangles.T, edge_of.T + point_count
    finer = np.vstack([np.c_[a, ab, ca], np.c_[b, bc, ab], np.c_[c, ca, bc], np.c_[ab, bc, ca]])
    return sparse.csr_array(sparse.vstack([corners, middles])), finer


def clipped(triangles: np.ndarray, outside: np.ndarray) -> tuple[sparse.csr_array, np.ndarray]:
    """The matrix that draws triangles back to where ``outside`` is zero, and those that are left."""
    kept = triangles[(outside[triangles] < 0).any(axis=1)]
    inner, weights = np.arange(len(outside)), np.zeros(len(outside))
    deepest = kept[np.arange(len(kept)), outside[kept].argmin(axis=1)]
    for corner in kept.T:
        beyond = outside[corner] > 0
        inner[corner[beyond]] = deepest[beyond]
    np.divide(outside, outside - outside[inner], out=weights, where=inner != np.arange(len(outside)))
    pulled = sparse.csr_array((weights, (np.arange(len(outside)), inner)), shape=(len(outside),) * 2)
    return sparse.csr_array(pulled + sparse.diags_array(1 - weights)), kept


def _rows(chosen: np.ndarray) -> sparse.dia_array:
    return sparse.diags_array(chosen.astype(float))
