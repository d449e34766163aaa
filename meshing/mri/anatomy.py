"""A segmentation on an upright grid: where the body and its muscle are, and the skin of its front."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import scipy

from formats.errors import InputError
from formats.volumes import LabelVolume
from meshing.mri.roles import LabelRoles

AIR, TISSUE, MUSCLE, _GLAND = 0, 1, 2, 3
_VOXEL_MM = 1.5
_LONGEST_MM = 900.0


@dataclass(frozen=True)
class Anatomy:
    kinds: np.ndarray  # (x, y, z) AIR, TISSUE or MUSCLE, along the LPS axes
    origin_mm: np.ndarray  # (3,)
    gland: np.ndarray | None = None  # (x, y, z) bool, where the labels tell it from fat

    def at(self, points_mm: np.ndarray) -> np.ndarray:
        """The kind at each point, (..., 3); the grid's outermost voxels are air."""
        return self.kinds[self._voxels(points_mm)]

    def gland_shares(self, corners_mm: np.ndarray) -> np.ndarray | None:
        """Of each tetrahedron, (elements, 4, 3)."""
        if self.gland is None:
            return None
        samples = np.random.default_rng(0).dirichlet(np.ones(4), 32) @ corners_mm
        return np.asarray(self.gland[self._voxels(samples)].mean(axis=1))

    def _voxels(self, points_mm: np.ndarray) -> tuple[np.ndarray, ...]:
        index = np.rint((points_mm - self.origin_mm) / _VOXEL_MM).astype(int)
        return tuple(np.moveaxis(index.clip(0, np.array(self.kinds.shape) - 1), -1, 0))

    def front_skin_mm(self) -> np.ndarray:
        """Points between the body and the air in front of it, (points, 3)."""
        body = self.kinds != AIR
        # Segmentations stop at the muscle, so all that lies behind the last labelled voxel is body too.
        air = np.logical_or.accumulate(body[:, ::-1], axis=1)[:, ::-1] & ~body
        pieces = scipy.ndimage.label(air | ~body.any(axis=1, keepdims=True))[0]
        air = (pieces == pieces[0, 0, 0]) & (air | _overhung(body))
        tissue, faces = self.kinds == TISSUE, []
        for axis, step in product(range(3), (-1, 1)):
            exposed = np.argwhere(tissue & np.roll(air, -step, axis))
            faces.append(exposed + np.eye(3)[axis] * step / 2)
        return self.origin_mm + _VOXEL_MM * np.concatenate(faces)


def anatomy_of(volume: LabelVolume, roles: LabelRoles) -> Anatomy:
    kinds = np.zeros_like(volume.labels, np.uint8)
    present = set(volume.values())
    # Gland alone says nothing of the fat's share: the label then stands for the whole breast.
    has_gland = bool(present & set(roles.gland) and present & set(roles.tissue))
    dense = {*roles.gland, *roles.malignant, *roles.benign}
    for value in present & {*roles.tissue, *roles.skin, *roles.muscle, *dense}:
        kind = MUSCLE if value in roles.muscle else _GLAND if has_gland and value in dense else TISSUE
        np.copyto(kinds, np.uint8(kind), where=volume.labels == value)
    if not present & {*roles.tissue, *roles.gland}:
        raise InputError(f"No voxel has a tissue label. The volume's labels are {sorted(present)}.")
    spans = [np.flatnonzero(kinds.any(axis=tuple({0, 1, 2} - {axis})))[[0, -1]] for axis in range(3)]
    corners = volume.positions_mm(np.array(list(product(*spans))))
    if np.ptp(corners, axis=0).max() > _LONGEST_MM:
        raise InputError(
            "The labelled region is over 90 cm long. Crop it to the chest, and check its spacing."
        )
    margin = 2 * _VOXEL_MM + volume.spacing_mm.max()
    shape = ((np.ptp(corners, axis=0) + 2 * margin) / _VOXEL_MM).astype(int) + 1
    origin = corners.mean(axis=0) - (shape - 1) * _VOXEL_MM / 2
    to_index = np.linalg.inv(volume.affine_mm)
    matrix, offset = to_index[:3, :3] * _VOXEL_MM, to_index[:3, :3] @ origin + to_index[:3, 3]
    upright = scipy.ndimage.affine_transform(kinds, matrix, offset, tuple(shape), order=0)
    gland = upright == _GLAND
    upright[gland] = TISSUE
    return Anatomy(upright, origin, gland if has_gland else None)


def _overhung(body: np.ndarray) -> np.ndarray:
    """Columns without any body, in front of the chest: the air beside a breast that overhangs the rest."""
    last = np.flatnonzero(body.any(axis=(0, 2)))[-1]
    sternum = np.percentile(body.argmax(axis=1)[body.any(axis=1)], 60)
    in_front = np.arange(body.shape[1])[None, :, None] < min(sternum, last)
    return in_front & ~body.any(axis=1, keepdims=True)
