"""Even samples of a scan, with normals that point out of the body."""

from dataclasses import dataclass

import numpy as np
import scipy

from meshing.scan import Scan

SAMPLE_SPACING_MM = 3.0
_NEIGHBOURS = 18
_LONGEST_EDGE_MM = 150.0  # a longer one belongs to a backdrop or a lid, not to skin


@dataclass(frozen=True)
class OrientedSamples:
    points_mm: np.ndarray  # (samples, 3)
    normals: np.ndarray  # (samples, 3)
    areas_mm2: np.ndarray  # (samples,) of the skin that each stands for


def even_samples(scan: Scan) -> np.ndarray:
    """About one point in every 3 mm cube that the scan passes through, without strays."""
    points = scan.points_mm
    if scan.triangles is not None:
        longest = _longest_edges(points, scan.triangles)
        coarse = scan.triangles[(longest > SAMPLE_SPACING_MM) & (longest < _LONGEST_EDGE_MM)]
        points = np.vstack([points, points_on_triangles(points, coarse, SAMPLE_SPACING_MM)[0]])
    samples = cell_means(points, SAMPLE_SPACING_MM)
    room = scipy.spatial.KDTree(samples, balanced_tree=False).query(samples, [min(6, len(samples))])[0][:, 0]
    return samples[room <= 3.5 * np.median(room)]


def cell_means(points_mm: np.ndarray, cell_mm: float) -> np.ndarray:
    """The mean of the points in each cube of a grid that moves and mirrors with them."""
    cells = np.rint((points_mm - points_mm.mean(axis=0)) / cell_mm).clip(-(2**19), 2**19).astype(np.int64)
    _, cell_of, counts = np.unique(cells @ [2**42, 2**21, 1], return_inverse=True, return_counts=True)
    return np.column_stack([np.bincount(cell_of, column) for column in points_mm.T]) / counts[:, None]


def points_on_triangles(
    points_mm: np.ndarray, triangles: np.ndarray, spacing_mm: float
) -> tuple[np.ndarray, np.ndarray]:
    """Points at most ``spacing_mm`` apart inside the triangles, and the triangle of each."""
    divisions = np.ceil(_longest_edges(points_mm, triangles) / spacing_mm).astype(int).clip(1)
    samples, owners = [np.empty((0, 3))], [np.empty(0, int)]
    for count in np.unique(divisions):
        chosen = np.flatnonzero(divisions == count)
        lattice = np.array([(i, j, count - 1 - i - j) for i in range(count) for j in range(count - i)])
        samples.append((((lattice + 1 / 3) / count) @ points_mm[triangles[chosen]]).reshape(-1, 3))
        owners.append(np.repeat(chosen, len(lattice)))
    return np.concatenate(samples), np.concatenate(owners)


def oriented(samples_mm: np.ndarray, in_sight: np.ndarray) -> OrientedSamples:
    """Samples ``in_sight`` from the front get normals that face forward, and pass that on to the rest."""
    distances, neighbours = scipy.spatial.KDTree(samples_mm, balanced_tree=False).query(
        samples_mm, _NEIGHBOURS
    )
    patches = samples_mm[neighbours] - samples_mm[neighbours].mean(axis=1, keepdims=True)
    normals = np.linalg.eigh(patches.transpose(0, 2, 1) @ patches)[1][:, :, 0]
    normals *= np.where(normals[:, 1] > 0, -1, 1)[:, None]
    signs = _agreeing_signs(samples_mm, normals, neighbours[:, 1:9], in_sight & (normals[:, 1] < -0.5))
    areas = np.pi * distances[:, -1] ** 2 / _NEIGHBOURS
    known = signs != 0
    return OrientedSamples(
        samples_mm[known], (normals * signs[:, None])[known], areas.clip(max=6 * np.median(areas))[known]
    )


def _longest_edges(points_mm: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    longest = np.zeros(len(triangles))
    for corner in range(3):
        edges = points_mm[triangles[:, corner]] - points_mm[triangles[:, corner - 1]]
        np.maximum(longest, np.einsum("ij,ij->i", edges, edges), out=longest)
    return np.sqrt(longest)


def _agreeing_signs(
    points: np.ndarray, normals: np.ndarray, neighbours: np.ndarray, seeds: np.ndarray
) -> np.ndarray:
    """±1 for each normal, handed on from the seeds along the flattest links; 0 where no link leads."""
    count = len(points)
    a, b = np.repeat(np.arange(count), neighbours.shape[1]), neighbours.ravel()
    a, b = a[~seeds[a]], b[~seeds[a]]
    links = points[b] - points[a]
    # A link that leaves the tangent plane may join two layers, such as the breast and the skin under it.
    off_plane = np.abs(np.sum(links * normals[a], axis=1)) / (np.linalg.norm(links, axis=1) + 1e-9)
    costs = 1.01 - np.abs(np.sum(normals[a] * normals[b], axis=1)) + 0.5 * off_plane
    roots = np.flatnonzero(seeds)
    graph = scipy.sparse.csr_array(
        (
            np.append(costs, np.full(len(roots), 1e-6)),
            (np.append(a, roots), np.append(b, [count] * len(roots))),
        ),
        shape=(count + 1, count + 1),
    )
    parent = scipy.sparse.csgraph.breadth_first_order(
        scipy.sparse.csgraph.minimum_spanning_tree(graph), count, directed=False
    )[1]
    reached = parent >= 0
    parent[~reached] = count
    padded = np.vstack([normals, np.zeros(3)])
    signs = np.where(np.sum(padded * padded[parent], axis=1) < 0, -1, 1)
    while (parent != count).any():  # multiplies the signs along each path, doubling the stride
        signs, parent = signs * signs[parent], parent[parent]
    return (signs * reached)[:count]
