"""The body as seen from the front, and where the breasts are in that view."""

from dataclasses import dataclass

import numpy as np
import scipy

from formats.errors import InputError

PIXEL_MM = 4.0
_MOUND_SCALE_MM = 18.0
_HALF_SPACING_MM = (44.0, 140.0)  # from the midline to the middle of a breast
_USUAL_HALF_SPACING_MM = 90.0
_BREAST_ROUNDNESS = 1 / 110
_MOST_UNEVEN_MM = 70.0
_NARROWEST_CHEST_MM = 215.0
_WHOLE_BODY_MM = 1000.0
_BREAST_REACH_MM = 90.0


@dataclass(frozen=True)
class FrontView:
    depth_mm: np.ndarray  # (x, z) the least y, continued beyond the silhouette
    silhouette: np.ndarray  # (x, z) bool, without its holes
    origin_mm: np.ndarray  # (2,) x and z of pixel (0, 0)
    pixel_mm: float

    def pixels(self, points_mm: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        index = np.rint((points_mm[..., ::2] - self.origin_mm) / self.pixel_mm).astype(int)
        index = index.clip(0, np.array(self.depth_mm.shape) - 1)
        return index[..., 0], index[..., 1]

    def point_mm(self, column: float, row: float) -> np.ndarray:
        x, z = self.origin_mm + self.pixel_mm * np.array([column, row])
        return np.array([x, self.depth_mm[round(column), round(row)], z])


@dataclass(frozen=True)
class Mounds:
    """Roughly where the breasts are."""

    centres_mm: tuple[np.ndarray, ...]  # one, or her right and her left
    sternum_mm: np.ndarray | None  # between the two


def front_view(points_mm: np.ndarray, pixel_mm: float = PIXEL_MM) -> FrontView:
    low, high = points_mm[:, ::2].min(axis=0), points_mm[:, ::2].max(axis=0)
    shape = np.ceil((high - low) / pixel_mm).astype(int) + 13
    origin = (low + high - (shape - 1) * pixel_mm) / 2
    view = FrontView(np.full(shape, np.inf), np.zeros(shape, bool), origin, pixel_mm)
    np.minimum.at(view.depth_mm, view.pixels(points_mm), points_mm[:, 1])
    seen = np.isfinite(view.depth_mm)
    silhouette = scipy.ndimage.binary_fill_holes(
        scipy.ndimage.binary_closing(seen, np.ones((3, 3)), iterations=2)
    )
    nearest = scipy.ndimage.distance_transform_edt(~seen, return_distances=False, return_indices=True)
    depth = view.depth_mm[tuple(nearest)]
    # Her back shows between sparse points and through holes; the opening takes it out again.
    closed_over = np.maximum(
        scipy.ndimage.grey_opening(depth, (1, 13)), scipy.ndimage.grey_opening(depth, (13, 1))
    )
    depth = np.where(depth > closed_over + 60, closed_over, scipy.ndimage.grey_opening(depth, 3))
    return FrontView(depth, silhouette, origin, pixel_mm)


def find_mounds(view: FrontView, breastbone_mm: np.ndarray | None = None) -> Mounds:
    """A pair of mounds, side by side with a valley between; or one, where the scan has room for no more."""
    smooth = scipy.ndimage.gaussian_filter(view.depth_mm, 1.5, mode="nearest")
    roundness = _roundness(view)
    rows = np.flatnonzero(view.silhouette.any(axis=0))
    if np.ptp(rows) * PIXEL_MM > _WHOLE_BODY_MM:  # knees and thighs come in pairs too
        roundness[:, : int(rows[-1] - 0.48 * np.ptp(rows))] = 0
    if breastbone_mm is not None:  # and so do a chin and a raised arm
        levels_mm = view.origin_mm[1] + PIXEL_MM * np.arange(roundness.shape[1])
        roundness[:, np.abs(levels_mm - breastbone_mm[2]) > _BREAST_REACH_MM] = 0
    if roundness.max() < 1 / 900:
        raise InputError(
            "No breast shows from the front: the scan is flat or hollow there. Check the axes, "
            "and that the scan includes the breast."
        )
    forward = np.exp((smooth.min() - smooth) / 60)  # a shoulder is as round as a breast, but further back
    column, row = np.unravel_index((roundness * forward).argmax(), roundness.shape)
    lone = Mounds((view.point_mm(int(column), int(row)),), None)
    if view.silhouette.sum(axis=0).max() * PIXEL_MM < _NARROWEST_CHEST_MM:
        return lone
    pair = _best_pair(view, smooth, roundness)
    if pair is None:
        return lone
    # Half a torso offers neck and shoulder as a pair, above and behind its breast. A belly is less round.
    centres = np.array(pair.centres_mm)
    is_below_and_before = (centres[:, 1:] - lone.centres_mm[0][1:] > [50, 80]).all()
    return lone if is_below_and_before and roundness[column, row] > _BREAST_ROUNDNESS else pair


def _roundness(view: FrontView) -> np.ndarray:
    """The lesser curvature of the depth, in 1/mm: high on a dome, nil on an arm or a flank."""
    scale = _MOUND_SCALE_MM / PIXEL_MM
    depth = view.depth_mm - np.median(view.depth_mm)
    # A step at the edge of an arm or a chin is no curvature, so slopes are limited first.
    slopes = [np.gradient(depth, PIXEL_MM, axis=axis) for axis in (0, 1)]
    sines = [slope / np.sqrt(1 + slopes[0] ** 2 + slopes[1] ** 2) for slope in slopes]
    (xx, xz), (zx, zz) = (
        [scipy.ndimage.gaussian_filter(sine, scale, order=order) / PIXEL_MM for order in ((1, 0), (0, 1))]
        for sine in sines
    )
    lesser = (xx + zz) / 2 - np.hypot((xx - zz) / 2, (xz + zx) / 2)
    return np.where(scipy.ndimage.binary_erosion(view.silhouette, iterations=3), lesser.clip(0), 0)


def _best_pair(view: FrontView, depth: np.ndarray, roundness: np.ndarray) -> Mounds | None:
    best, pair = 0.0, None
    level_or_near = scipy.ndimage.maximum_filter(roundness, (3, 9))  # breasts are seldom quite level
    centrality = _centrality(view.silhouette)
    for half in range(*(round(spacing / PIXEL_MM) for spacing in _HALF_SPACING_MM)):
        right, middle, left = slice(0, -2 * half), slice(half, -half), slice(2 * half, None)
        valley = depth[middle] - (depth[right] + depth[left]) / 2
        both = np.sqrt(level_or_near[right]) + np.sqrt(level_or_near[left])
        both += np.sqrt(roundness[right]) + np.sqrt(roundness[left])
        score = both * (valley + 15).clip(0, 40) * centrality[middle]
        score *= np.exp(-0.5 * ((half * PIXEL_MM - _USUAL_HALF_SPACING_MM) / 50) ** 2)
        # A breast and an arm, or the two slopes of one breast, are no pair.
        score *= (np.abs(depth[right] - depth[left]) < _MOST_UNEVEN_MM) & (valley > -6)
        score *= view.silhouette[right] & view.silhouette[left] & (both > np.sqrt(roundness.max()))
        score *= level_or_near[middle] < 0.5 * np.maximum(level_or_near[right], level_or_near[left])
        if score.size and score.max() > best:
            column, row = np.unravel_index(score.argmax(), score.shape)
            best, pair = score.max(), (int(column), int(column) + half, int(column) + 2 * half, int(row))
    if pair is None:
        return None
    right_mm, sternum_mm, left_mm = (view.point_mm(column, pair[3]) for column in pair[:3])
    return Mounds((right_mm, left_mm), sternum_mm)


def _centrality(silhouette: np.ndarray) -> np.ndarray:
    """Near 1 in the middle of the silhouette's rows, which is where a sternum is."""
    columns = np.arange(len(silhouette))[:, None]
    middle = (silhouette * columns).sum(axis=0) / silhouette.sum(axis=0).clip(1)
    return np.exp(-0.5 * ((columns - middle) * PIXEL_MM / 50) ** 2)
