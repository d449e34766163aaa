"""From a closed cloud to a filled region, by ball pivoting. Open3D can crash: call this in isolation."""

from collections.abc import Iterator

import numpy as np
import scipy

from meshing.scan import Surface
from meshing.solid import Solid, voxels_inside
from meshing.triangles import edges_with_counts, largest_patch, plane_normals

# Fewer points bridge wider gaps, so these are tried in turn. The paper's clouds have 1,900.
_SAMPLE_COUNTS = (1500, 1000, 600)
_BALL_RADII = (1.0, 1.5, 2.2, 3.3)  # in sample spacings
_VOXELS_ACROSS = 33  # along the cube root of the bounding box's volume
_MOST_POINTS = 40_000


def candidate_solids(points_mm: np.ndarray) -> Iterator[Solid]:
    """Ever more forgiving reconstructions of a centred cloud. The caller checks each against the cloud."""
    cloud = without_strays(points_mm[:: -(-len(points_mm) // _MOST_POINTS)])
    ranked = farthest_points(cloud, _SAMPLE_COUNTS[0])
    for count in _SAMPLE_COUNTS:
        for propagate in (False, True):
            surface = pivot(cloud[ranked[:count]], propagate)
            if len(surface.triangles) > 20:
                yield _filled(_capped(surface), cloud)


def without_strays(points_mm: np.ndarray) -> np.ndarray:
    """The cloud without points and specks that lie apart from its main body."""
    cell_mm = np.linalg.norm(np.subtract(*np.percentile(points_mm, [98, 2], axis=0))) / 25
    close, loose = (_main_body(points_mm, scale * cell_mm) for scale in (1, 2.5))
    # Outlines on slices that lie far apart are one body too, and far more than a few specks.
    return points_mm[loose if loose.sum() > 1.05 * close.sum() else close]


def _main_body(points_mm: np.ndarray, cell_mm: float) -> np.ndarray:
    cells = np.floor(points_mm / cell_mm).clip(-(2**19), 2**19 - 1).astype(np.int64)
    _, first, cell_of = np.unique(cells @ [2**40, 2**20, 1], return_index=True, return_inverse=True)
    touching = scipy.spatial.KDTree(cells[first]).query_pairs(1.8, output_type="ndarray")
    group = _groups(touching, len(first))[cell_of]
    return np.asarray(group == np.bincount(group).argmax())


def farthest_points(points_mm: np.ndarray, count: int) -> np.ndarray:
    """Indices of up to ``count`` distinct points, each as far as possible from those before it."""
    x, y, z = np.ascontiguousarray(points_mm.T)
    # Clouds on a grid are full of ties. Breaking them by position keeps row order and rounding out of it.
    bias = 1 + 0.02 * _ripple(points_mm)[:, 0]
    gap = bias * (x * x + y * y + z * z + 1e6)
    chosen: list[int] = []
    while len(chosen) < count and gap[best := int(gap.argmax())] > 0:
        chosen.append(best)
        np.minimum(gap, bias * ((x - x[best]) ** 2 + (y - y[best]) ** 2 + (z - z[best]) ** 2), out=gap)
    return np.array(chosen)


def pivot(samples_mm: np.ndarray, propagate: bool) -> Surface:
    """The largest piece of surface that a rolling ball finds. It may have holes.

    Normals point to the emptier side, which suits closed and thin shapes, or with ``propagate`` agree
    with their neighbours, which suits open ones.
    """
    import open3d as o3d

    samples = samples_mm[np.argsort(samples_mm @ [0.8017, 0.5345, 0.2673])]
    tree = scipy.spatial.KDTree(samples)
    distances, neighbours = tree.query(samples, min(10, len(samples)))
    spacing = float(distances[:, 1].mean())
    normals = plane_normals(samples[neighbours])
    probes = normals * spacing * np.array([1.0, 2.0, 4.0, 8.0, 16.0])[:, None, None]
    room = (tree.query(samples + probes)[0] - tree.query(samples - probes)[0]).sum(axis=0)
    normals *= np.where(room < 0, -1, 1)[:, None]

    # The ball stalls on four points of one circle, which gridded clouds have everywhere.
    cloud = o3d.geometry.PointCloud(o3d.utility.Vector3dVector(samples + 0.01 * spacing * _ripple(samples)))
    cloud.normals = o3d.utility.Vector3dVector(normals)
    if propagate:
        cloud.orient_normals_consistent_tangent_plane(10)
        if np.sum(np.asarray(cloud.normals) * normals) < 0:
            cloud.normals = o3d.utility.Vector3dVector(-np.asarray(cloud.normals))
    radii = o3d.utility.DoubleVector([spacing * radius for radius in _BALL_RADII])
    mesh = o3d.geometry.TriangleMesh.create_from_point_cloud_ball_pivoting(cloud, radii)
    triangles = np.array(mesh.triangles)
    return Surface(
        np.array(mesh.vertices), triangles[largest_patch(triangles, np.ones(len(triangles), bool))]
    )


def _ripple(points_mm: np.ndarray) -> np.ndarray:
    """Values in -1 to 1, (points, 3), that look random but follow smoothly from position."""
    return np.sin(points_mm @ np.array([[0.71, 0.37, -0.53], [-0.43, 0.83, 0.31], [0.59, -0.29, 0.79]]))


def _groups(links: np.ndarray, count: int) -> np.ndarray:
    graph = scipy.sparse.coo_array((np.ones(len(links)), tuple(links.T)), shape=(count, count))
    return scipy.sparse.csgraph.connected_components(graph, directed=False)[1]


def _capped(surface: Surface) -> Surface:
    """A fan on every hole. Each edge then has an even number of triangles, pinched or not."""
    edges, counts = edges_with_counts(surface.triangles)
    rim = edges[counts % 2 == 1]
    points = surface.points_mm
    holes, hole_of = np.unique(_groups(rim, len(points))[rim[:, 0]], return_inverse=True)
    centres = [points[rim[hole_of == hole]].mean(axis=(0, 1)) for hole in range(len(holes))]
    fans = np.column_stack([rim, len(points) + hole_of])
    return Surface(np.vstack([points, *centres]), np.vstack([surface.triangles, fans]))


def _filled(surface: Surface, cloud_mm: np.ndarray) -> Solid:
    # Rounded, so that the grid stays put when the cloud changes in its last digits.
    spacing = round(float(np.prod(np.ptp(cloud_mm, axis=0)) ** (1 / 3)) / _VOXELS_ACROSS / 1.4, 1)
    origin = (np.floor(cloud_mm.min(axis=0) / spacing) - 2) * spacing
    shape = np.ceil((cloud_mm.max(axis=0) - origin) / spacing).astype(int) + 3
    return Solid(voxels_inside(surface, origin, spacing, shape), origin, spacing, cloud_mm)
