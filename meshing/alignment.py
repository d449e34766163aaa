"""Rigid alignment of points on a surface, by iterated nearest points with the point-to-plane step."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy

from formats.errors import InputError
from formats.progress import Progress, silent
from meshing.nearest import Nearest, nearest_on_surface
from meshing.rigid import RigidMotion
from meshing.scan import Surface
from meshing.triangles import area_vectors, edges_with_counts, plane_normals, unit

_SAMPLE_POINTS = 4000
_FEWEST_POINTS = 12
_MOST_STEPS = 60
_SETTLED_MM = 0.01
_Match = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray, np.ndarray]]
"""For each point: its foot, the normal there, and whether it lies over the shape."""


@dataclass(frozen=True)
class Alignment(RigidMotion):
    residual_mm: float = 0.0  # root-mean-square distance of the points that lie over the surface
    overlap: float = 1.0  # their share of all the points


def shift_by(translation_mm: np.ndarray) -> Alignment:
    return Alignment(np.eye(3), translation_mm)


def align_rigidly(
    moving_mm: np.ndarray,
    fixed: Surface | np.ndarray,
    start: Alignment | None = None,
    progress: Progress = silent,
) -> Alignment:
    """The turn and shift that lay ``moving_mm``, (points, 3), on ``fixed``, a surface or a cloud.

    It is a local search from ``start``, or from matched centroids, and copes with some 30 degrees. Points
    beyond an open surface's edge do not count, and distant ones count little.
    """
    sample = np.random.default_rng(0).permutation(len(moving_mm))[:_SAMPLE_POINTS]
    points = np.asarray(moving_mm[sample], float)
    fixed_mm, match = (
        (fixed.points_mm, _on_surface(fixed)) if isinstance(fixed, Surface) else (fixed, _on_cloud(fixed))
    )
    found = start or shift_by(fixed_mm.mean(axis=0) - points.mean(axis=0))
    for step in range(_MOST_STEPS):
        progress(step / _MOST_STEPS, "Aligning")
        moved = found.apply(points)
        feet, normals, over = match(moved)
        if over.sum() < _FEWEST_POINTS:
            raise InputError(
                "The two shapes do not overlap, so they cannot be aligned. Check axes and units."
            )
        offsets, normal, moved = (feet - moved)[over], normals[over], moved[over]
        distances, centre = np.linalg.norm(offsets, axis=1), moved.mean(axis=0)
        # Cauchy weights, on a scale that shrinks as the fit closes.
        weights = 1 / np.hypot(1, distances / max(3 * float(np.median(distances)), 0.01))
        rows = np.hstack([np.cross(moved - centre, normal), normal])
        gaps = np.sum(offsets * normal, axis=1)
        twist = np.linalg.lstsq(rows * weights[:, None], gaps * weights, rcond=1e-6)[0]
        turn = scipy.spatial.transform.Rotation.from_rotvec(twist[:3]).as_matrix()
        found = Alignment(
            turn @ found.rotation,
            turn @ (found.translation_mm - centre) + centre + twist[3:],
            float(np.sqrt(np.mean(distances**2))),
            float(over.mean()),
        )
        if np.abs(rows @ twist).max() < _SETTLED_MM:
            break
    return found


def _on_surface(surface: Surface) -> _Match:
    normals, on_rim = unit(area_vectors(surface.points_mm, surface.triangles)), _rim(surface)

    def match(points_mm: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        nearest = nearest_on_surface(surface, points_mm)
        return nearest.points_mm, normals[nearest.triangle], _off_rim(on_rim, nearest)

    return match


def _on_cloud(cloud_mm: np.ndarray) -> _Match:
    """Each point of the cloud stands for a disc that reaches its neighbours."""
    tree = scipy.spatial.KDTree(cloud_mm)
    distances, neighbours = tree.query(cloud_mm, min(12, len(cloud_mm)))
    normals = plane_normals(cloud_mm[neighbours])

    def match(points_mm: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        nearest = tree.query(points_mm)[1]
        normal = normals[nearest]
        feet = points_mm + normal * np.sum((cloud_mm[nearest] - points_mm) * normal, axis=1, keepdims=True)
        return feet, normal, np.linalg.norm(feet - cloud_mm[nearest], axis=1) < distances[nearest, -1]

    return match


def over_surface(surface: Surface, nearest: Nearest) -> np.ndarray:
    """The mask of the points that lie over ``surface``, and not beyond its edge."""
    return _off_rim(_rim(surface), nearest)


def _rim(surface: Surface) -> np.ndarray:
    edges, counts = edges_with_counts(surface.triangles)
    return np.isin(np.arange(len(surface.points_mm)), edges[counts == 1])


def _off_rim(on_rim: np.ndarray, nearest: Nearest) -> np.ndarray:
    return np.sum(nearest.attachment.weights * on_rim[nearest.attachment.nodes], axis=1) < 0.999
