"""From a filled region to an even, closed surface that lies on its boundary points."""

from collections.abc import Iterator

import numpy as np
import scipy

from meshing.scan import Surface
from meshing.solid import Solid
from meshing.triangles import (
    area_vectors,
    averaging,
    edges_with_counts,
    enclosed_volume,
    incidence,
    point_normals,
    unit,
)

_COUNT_FACTORS = (1.0, 1.07, 1.2, 1.5)  # Clustering can pinch a thin rim; another count rarely does too.


def candidate_surfaces(solid: Solid, elements_across: float) -> Iterator[Surface]:
    """Surfaces shaped like a sphere, with edges of the volume's cube root over ``elements_across``."""
    import pyacvd
    import pyvista as pv

    field = _smooth_field(solid)
    if field.max() < 0.9:
        return
    grid = pv.ImageData(dimensions=field.shape)
    contour = grid.contour([0.5], field.ravel(order="F"), method="flying_edges", progress_bar=False)
    edge = np.count_nonzero(field > 0.5) ** (1 / 3) / elements_across
    count = contour.area / (np.sqrt(3) / 2 * edge**2)
    clustering = pyacvd.Clustering(contour)
    while clustering.mesh.n_points < 12 * count:
        clustering.subdivide(1)
    for factor in _COUNT_FACTORS:
        clustering.cluster(round(count * factor), maxiter=40)
        mesh = clustering.create_mesh(moveclus=False)
        points = solid.origin_mm + (np.array(mesh.points, float) - 3) * solid.spacing_mm
        triangles = np.array(mesh.regular_faces, np.int64)
        edges, counts = edges_with_counts(triangles)
        if np.all(counts == 2) and len(points) - len(edges) + len(triangles) == 2:
            if enclosed_volume(points, triangles) < 0:
                triangles = triangles[:, ::-1]
            yield _fitted(Surface(points, triangles), solid.boundary_mm)


def offsets_from(surface: Surface, points_mm: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each point: the triangle with the nearest centre, the distance to that, and the height above it."""
    centres = surface.points_mm[surface.triangles].mean(axis=1)
    distance, nearest = scipy.spatial.KDTree(centres).query(points_mm)
    normals = unit(area_vectors(surface.points_mm, surface.triangles))
    return nearest, distance, np.einsum("ij,ij->i", points_mm - centres[nearest], normals[nearest])


def mean_edge_mm(surface: Surface) -> float:
    corners = surface.points_mm[surface.triangles]
    return float(np.linalg.norm(corners[:, 0] - corners[:, 1], axis=1).mean())


def _smooth_field(solid: Solid) -> np.ndarray:
    """One piece without cavities, blurred, with three empty voxels all round."""
    inside = scipy.ndimage.gaussian_filter(np.pad(solid.inside, 3).astype(np.float32), 0.8) > 0.5
    pieces, count = scipy.ndimage.label(inside)
    if count > 1:
        inside = pieces == np.bincount(pieces[inside]).argmax()
    return scipy.ndimage.gaussian_filter(scipy.ndimage.binary_fill_holes(inside).astype(np.float32), 0.8)


def _fitted(surface: Surface, boundary_mm: np.ndarray) -> Surface:
    """Even out the triangles, and move them until the boundary points lie on them on average."""
    points, triangles = surface.points_mm, surface.triangles
    edge = mean_edge_mm(surface)
    corners, mean = incidence(triangles, len(points)), averaging(triangles, len(points))
    for relaxation in (0.8, 0.8, 0.0):
        normals = point_normals(points, triangles)
        pull = mean @ points - points
        points = points + relaxation * (pull - normals * np.sum(pull * normals, axis=1, keepdims=True))
        nearest, distance, height = offsets_from(Surface(points, triangles), boundary_mm)
        weight = np.exp(-((distance / edge) ** 4))
        total, lift = (corners @ np.bincount(nearest, w, len(triangles)) for w in (weight, weight * height))
        shift = (total + mean @ total + 0.1) ** -1 * (lift + mean @ lift)
        points = points + normals * shift[:, None]
    return Surface(points, triangles)
