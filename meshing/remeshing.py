"""From a filled region to an even, closed surface that lies on its boundary points, and to tetrahedra."""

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
    tetrahedron_volumes,
    unit,
)

_COUNT_FACTORS = (1.0, 1.07, 1.2, 1.5)  # Clustering can pinch a thin rim; another count rarely does too.


def candidate_surfaces(solid: Solid, elements_across: float) -> Iterator[Surface]:
    """Surfaces shaped like a sphere, with edges of the volume's cube root over ``elements_across``."""
    field = _smooth_field(solid)
    if field.max() < 0.9:
        return
    contour = contour_of(field, solid.origin_mm - 3 * solid.spacing_mm, solid.spacing_mm)
    edge_mm = solid.spacing_mm * np.count_nonzero(field > 0.5) ** (1 / 3) / elements_across
    for surface in clustered_surfaces(contour, edge_mm):
        yield fitted(surface, solid.boundary_mm)


def contour_of(field: np.ndarray, origin_mm: np.ndarray, spacing_mm: float) -> Surface:
    import pyvista as pv

    grid = pv.ImageData(dimensions=field.shape)
    contour = grid.contour([0.5], field.ravel(order="F"), method="flying_edges", progress_bar=False)
    return Surface(origin_mm + spacing_mm * np.array(contour.points, float), np.array(contour.regular_faces))


def clustered_surfaces(contour: Surface, edge_mm: np.ndarray | float) -> Iterator[Surface]:
    """Even triangles, of one length of edge or of one for each of the contour's points."""
    import pyacvd
    import pyvista as pv

    mesh = pv.PolyData.from_regular_faces(contour.points_mm, contour.triangles)
    density = np.ones(mesh.n_points) / (np.sqrt(3) / 2 * edge_mm**2)
    areas = np.linalg.norm(area_vectors(contour.points_mm, contour.triangles), axis=1)
    count = areas @ density[contour.triangles].mean(axis=1)
    clustering = pyacvd.Clustering(mesh)
    if np.ndim(edge_mm):
        # With its own `weights`, pyacvd's areas and weighted centres disagree, and the clusters tear.
        clustering.area = clustering.area * (density / density.max()) ** 1.25
        clustering.wcent = clustering.area[:, None] * contour.points_mm
    while not np.ndim(edge_mm) and clustering.mesh.n_points < 12 * count:
        clustering.subdivide(1)
    for factor in _COUNT_FACTORS:
        clustering.cluster(round(count * factor), maxiter=40)
        mesh = clustering.create_mesh(moveclus=False)
        points, triangles = np.array(mesh.points, float), np.array(mesh.regular_faces, np.int64)
        edges, counts = edges_with_counts(triangles)
        if np.all(counts == 2) and len(points) - len(edges) + len(triangles) == 2:
            yield Surface(points, triangles if enclosed_volume(points, triangles) > 0 else triangles[:, ::-1])


def tetrahedra_in(surface: Surface, largest_mm3: float) -> tuple[np.ndarray, np.ndarray] | None:
    """Nodes and elements that keep the surface's triangles. None if it crosses itself."""
    import tetgen

    try:
        nodes, tetrahedra, *_ = tetgen.TetGen(
            surface.points_mm, np.ascontiguousarray(surface.triangles, np.int32)
        ).tetrahedralize(
            nobisect=True,
            minratio=1.4,
            mindihedral=18.0,
            optmaxdihedral=145.0,
            fixedvolume=True,
            maxvolume=largest_mm3,
            # Or a failure leaves her shape in the working folder, as _skipped.node and _skipped.face.
            nofacewritten=True,
        )
    except RuntimeError:
        return None
    volumes = tetrahedron_volumes(nodes, tetrahedra)
    expected = enclosed_volume(surface.points_mm, surface.triangles)
    sound = len(volumes) and volumes.min() > 0 and abs(volumes.sum() / expected - 1) < 1e-3
    return (np.array(nodes), tetrahedra.astype(np.int64)) if sound else None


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


def fitted(surface: Surface, boundary_mm: np.ndarray) -> Surface:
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
