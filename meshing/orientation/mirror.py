"""The plane in which a body mirrors itself."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import scipy

from meshing.torso.samples import cell_means
from meshing.triangles import unit

_POINTS = 6000
_STEPS = 20
_SETTLED_MM = 0.03
_TILTS = np.tan(np.radians([-14, 0, 14]))
_SHIFTS_MM = (-40, -20, 0, 20, 40)
# Where the skin leaves a turn open, as a flat phantom does, the stated axes settle it: a turn of 10° weighs
# as much as a misfit of 1 mm.
_PRIOR_MM = 1 / np.radians(10)


@dataclass(frozen=True)
class Plane:
    normal: np.ndarray  # (3,) of length 1
    point_mm: np.ndarray  # (3,)
    misfit_mm: float = 0.0  # the median distance from the mirrored skin to the skin

    def reflected(self, points_mm: np.ndarray) -> np.ndarray:
        return points_mm - 2 * np.outer((points_mm - self.point_mm) @ self.normal, self.normal)


class Mirror:
    """Even points of a scan, with what the search for their plane needs."""

    def __init__(self, samples_mm: np.ndarray, spacing_mm: float) -> None:
        self._cell_mm = spacing_mm * max(np.sqrt(len(samples_mm) / _POINTS), 1)
        self.points_mm = points = cell_means(samples_mm, self._cell_mm)
        self._tree = scipy.spatial.KDTree(points, balanced_tree=False)
        patches = points[self._tree.query(points, min(9, len(points)))[1]]
        patches -= patches.mean(axis=1, keepdims=True)
        self._normals = np.linalg.eigh(patches.transpose(0, 2, 1) @ patches)[1][:, :, 0]

    def plane_near(self, axis: np.ndarray) -> Plane:
        """The best plane whose normal lies within some 25° of that axis."""
        sideways, middle = np.linalg.svd(axis[None])[2][1:], self.points_mm.mean(axis=0)
        normals = unit(axis + np.array(list(product(_TILTS, repeat=2))) @ sideways)
        # A long body must be met more exactly than those tilts do, and its principal axes do that.
        principal = np.linalg.eigh(np.cov(self.points_mm.T))[1].T
        normals = np.vstack(
            [normals, (principal * np.sign(principal @ axis)[:, None])[np.abs(principal @ axis) > 0.9]]
        )
        planes = [Plane(normal, middle + shift * normal) for normal in normals for shift in _SHIFTS_MM]
        probes, reach = _some(self.points_mm, 150), 3 * self._cell_mm
        gaps = self._tree.query([plane.reflected(probes) for plane in planes], distance_upper_bound=reach)[0]
        start = planes[int(gaps.clip(max=reach).mean(axis=1).argmin())]
        return self.refined(start, axis, self.points_mm, 600)

    def refined(self, plane: Plane, axis: np.ndarray, skin_mm: np.ndarray, count: int = 2000) -> Plane:
        """Gauss-Newton on the distances from ``count`` mirrored points of that skin to its tangent planes."""
        probes_mm = _some(skin_mm, count)
        for _ in range(_STEPS):
            images = plane.reflected(probes_mm)
            distances, nearest = self._tree.query(images)
            normals, offsets = self._normals[nearest], probes_mm - plane.point_mm
            gaps = np.sum((images - self.points_mm[nearest]) * normals, axis=1)
            # Skin whose twin was not scanned, and an arm that she holds otherwise, count for little.
            weights = 1 / np.hypot(1, gaps / max(2 * float(np.median(np.abs(gaps))), 0.5))
            weights *= np.exp(-((distances / (3 * self._cell_mm)) ** 2))
            weights /= np.linalg.norm(weights) + 1e-9
            sideways, facing = np.linalg.svd(plane.normal[None])[2][1:], normals @ plane.normal
            turns = facing[:, None] * (offsets @ sideways.T)
            turns += (offsets @ plane.normal)[:, None] * (normals @ sideways.T)
            rows = np.vstack(
                [2 * np.c_[turns, -facing] * weights[:, None], np.diag([_PRIOR_MM] * 2 + [0.01])]
            )
            step = np.linalg.lstsq(rows, np.r_[gaps * weights, _PRIOR_MM * sideways @ axis, 0])[0]
            plane = Plane(unit(plane.normal + step[:2] @ sideways), plane.point_mm + step[2] * plane.normal)
            if np.linalg.norm(rows @ step) < _SETTLED_MM:
                break
        beyond = np.maximum(np.abs(gaps), distances - self._cell_mm)
        return replace(plane, misfit_mm=float(np.median(beyond)))


def _some(points_mm: np.ndarray, count: int) -> np.ndarray:
    return points_mm[np.random.default_rng(0).permutation(len(points_mm))[:count]]
