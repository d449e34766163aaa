"""The chest wall that a segmentation shows."""

import numpy as np
import scipy

from meshing.mri.anatomy import AIR, MUSCLE, TISSUE, Anatomy
from meshing.scan import Pose
from meshing.torso.footprint import Footprint
from meshing.torso.wall import Wall, estimated_wall

_SEARCH_MM = np.arange(35.0, -50.0, -1.0)  # along each ray, from the estimated wall
_MUSCLE_SEEN = 0.3  # of the rays


def labelled_wall(anatomy: Anatomy, footprint: Footprint, pose: Pose) -> Wall:
    """The front of the muscle; without one, the back of the tissue; where neither shows, the estimate."""
    estimate = estimated_wall(footprint, pose)
    rays = estimate.nodes[:, :, None] + _SEARCH_MM[:, None] * [0, 0, 1]
    kinds = anatomy.at(footprint.plane.placed(rays))
    in_tissue = kinds[..., :-1] == TISSUE
    ends = in_tissue & (kinds[..., 1:] == MUSCLE)
    if ends.any(axis=2).mean() < _MUSCLE_SEEN:
        nothing_behind = np.logical_and.accumulate(kinds[..., :0:-1] == AIR, axis=2)[..., ::-1]
        ends |= in_tissue & nothing_behind
    seen = ends.any(axis=2)
    if seen.mean() < _MUSCLE_SEEN:
        return estimate
    offsets = _SEARCH_MM[ends.argmax(axis=2)] - 0.5
    nearest_seen = scipy.ndimage.distance_transform_edt(~seen, return_distances=False, return_indices=True)
    offsets = scipy.ndimage.median_filter(offsets[tuple(nearest_seen)], 5)
    return estimate.with_heights(
        scipy.ndimage.gaussian_filter(estimate.heights + offsets, 1.5, mode="nearest")
    )
