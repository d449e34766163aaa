"""The lesions of a segmentation."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import scipy

from formats.errors import InputError
from formats.volumes import LabelVolume
from meshing.mri.roles import LabelRoles
from meshing.scan import Side

SMALLEST_LESION_ML = 0.03  # a ball of 4 mm; below 5 mm, BI-RADS speaks of a focus and not of a mass
_JOINING_GAP_MM = 2.0
_MOST_BALLS = 200


@dataclass(frozen=True)
class Lesion:
    centroid_mm: np.ndarray  # (3,) LPS
    volume_ml: float
    diameter_mm: float  # the longest
    side: Side
    malignant: bool
    balls_mm: np.ndarray | None = None  # (balls, 4) centres and radii, which together have its shape

    @property
    def shape_mm(self) -> np.ndarray:
        """A case that stored no shape has one ball of the longest diameter."""
        round_one = np.append(self.centroid_mm, self.diameter_mm / 2)[None]
        return round_one if self.balls_mm is None else self.balls_mm


def find_lesions(volume: LabelVolume, roles: LabelRoles, midline_x_mm: float) -> list[Lesion]:
    """Malignant and benign lesions, largest first. Specks join a lesion that they touch, or are dropped."""
    lesions = []
    for values, malignant in ((roles.malignant, True), (roles.benign, False)):
        for voxels in _clusters(volume, values):
            if len(voxels) * volume.voxel_ml >= SMALLEST_LESION_ML:
                centroid = volume.positions_mm(voxels.mean(axis=0))
                side: Side = "left" if centroid[0] > midline_x_mm else "right"
                size_ml = len(voxels) * volume.voxel_ml
                diameter, balls = _diameter_mm(volume, voxels), _balls_mm(volume, voxels)
                lesions.append(Lesion(centroid, size_ml, diameter, side, malignant, balls))
    return sorted(lesions, key=lambda lesion: -lesion.volume_ml)


def tumors_on(lesions: list[Lesion], side: Side) -> list[Lesion]:
    """The malignant lesions of that side. If only the other side has any, the side is refused."""
    malignant = [lesion for lesion in lesions if lesion.malignant]
    chosen = [lesion for lesion in malignant if lesion.side == side]
    if malignant and not chosen:
        raise InputError(
            f"The MRI's tumor is in the patient's {malignant[0].side.upper()} breast, but the {side.upper()} "
            "was asked for. Check the side."
        )
    return chosen


def _clusters(volume: LabelVolume, values: tuple[int, ...]) -> list[np.ndarray]:
    """The voxel indices, (voxels, 3), of each group of those labels."""
    mask = np.zeros_like(volume.labels, bool)
    for value in values:
        mask |= volume.labels == value
    if not mask.any():
        return []
    spans = [np.flatnonzero(mask.any(axis=tuple({0, 1, 2} - {axis})))[[0, -1]] for axis in range(3)]
    mask = mask[tuple(slice(first, last + 1) for first, last in spans)]
    reach = 1 + np.rint(_JOINING_GAP_MM / volume.spacing_mm).astype(int)
    groups = scipy.ndimage.label(scipy.ndimage.maximum_filter(mask, reach), np.ones((3, 3, 3)))[0][mask]
    voxels = np.argwhere(mask)[np.argsort(groups, kind="stable")] + [first for first, _ in spans]
    return np.split(voxels, np.cumsum(np.bincount(groups)[1:-1]))


def _balls_mm(volume: LabelVolume, voxels: np.ndarray) -> np.ndarray:
    """Each is the largest that fits about a voxel which the earlier ones miss. Together they hold all."""
    inside = tuple((voxels - voxels.min(axis=0) + 1).T)
    mask = np.zeros(np.ptp(voxels, axis=0) + 3, bool)
    mask[inside] = True
    depths = scipy.ndimage.distance_transform_edt(mask, volume.spacing_mm)[inside]
    points = volume.positions_mm(voxels)
    for slack_mm in 0.25 * 2.0 ** np.arange(10):
        left = np.argsort(-depths, kind="stable")
        chosen: list[int] = []
        while len(left) and len(chosen) < _MOST_BALLS:
            chosen.append(first := left[0])
            left = left[np.linalg.norm(points[left] - points[first], axis=1) > depths[first] + slack_mm]
        if not len(left):
            break
    return np.column_stack([points[chosen], depths[chosen] + slack_mm])


def _diameter_mm(volume: LabelVolume, voxels: np.ndarray) -> float:
    # A little thickness gives a flat lesion a hull too.
    corners = (voxels[:, None] + np.array(list(product((-0.01, 0.01), repeat=3)))[[0, 3, 5, 6]]).reshape(
        -1, 3
    )
    outermost = volume.positions_mm(corners[scipy.spatial.ConvexHull(corners).vertices])
    return float(scipy.spatial.distance.pdist(outermost).max() + volume.spacing_mm.min() / 2)
