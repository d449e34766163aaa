"""From a raw scan to a clean mesh of the chest."""

import numpy as np
import scipy

from formats.errors import InputError
from meshing.checks import FEWEST_POINTS, check_cloud, check_size
from meshing.scan import Scan, Surface
from meshing.torso.closed import check_not_a_broken_closed_breast
from meshing.torso.front_view import PIXEL_MM, FrontView, Mounds, find_mounds, front_view
from meshing.torso.notch import propose_notch
from meshing.torso.reconstruction import body_field, relaxed, zero_level
from meshing.torso.samples import OrientedSamples, even_samples, oriented
from meshing.triangles import incidence, largest_patch, submesh

_FARTHEST_MM = 1300.0  # from the middle of the scan; beyond lies the room
_TRIANGLES = 23_000
_TRIANGLES_PER_CELL = 2.75  # what contouring makes of one square cell of curved surface
_WIDEST_BRIDGE_MM = 28.0  # from the middle of a hole that is filled to its edge
# The crop, from the middle of the breasts and the sternum between them.
_ABOVE_MM, _BELOW_MM, _BESIDE_MM, _BEHIND_MM = 240.0, 165.0, 115.0, 125.0
_BESIDE_ONE_MM = 150.0
_ABOVE_NOTCH_MM = 44.0
_CLIFF_MM = 14.0


def crop_chest(scan: Scan) -> Surface:
    """The front of the chest as one smooth sheet, without head, back or couch, with small holes filled."""
    check_cloud(scan.points_mm)
    check_size(scan.points_mm)
    check_not_a_broken_closed_breast(scan)
    samples = even_samples(scan)
    middle = np.median(samples, axis=0)
    samples = samples[np.abs(samples - middle).max(axis=1) < _FARTHEST_MM]
    view = front_view(samples)
    mounds = find_mounds(view, scan.breastbone_mm)
    low, high = _chest_box(samples, view, mounds)
    margin = np.array([8, 0, 8])  # the surface is sound up to the box, but the back stays out
    samples = _without_lids(samples[((samples > low - margin) & (samples < high + margin)).all(axis=1)])
    if len(samples) < FEWEST_POINTS:
        raise InputError("The scan has too few points on the chest. Export it at a higher resolution.")
    skin = oriented(samples, _in_plain_sight(samples, view))
    if len(skin.points_mm) < FEWEST_POINTS:
        raise InputError("No skin faces the front. Check the axes, and that the scan includes the breast.")
    cell_mm = float(np.sqrt(_TRIANGLES_PER_CELL * skin.areas_mm2.sum() / _TRIANGLES))
    field = body_field(skin, cell_mm)
    return relaxed(_without_arms(_trimmed(zero_level(field), skin, view, (low, high)), mounds), field)


def _in_plain_sight(samples: np.ndarray, view: FrontView) -> np.ndarray:
    """Not at the rim of an overhang, where the back of a hanging breast lies as far forward as its front."""
    at_cliff = scipy.ndimage.maximum_filter(np.abs(scipy.ndimage.laplace(view.depth_mm)), 5) > _CLIFF_MM
    pixels = view.pixels(samples)
    return (samples[:, 1] < view.depth_mm[pixels] + 10) & ~at_cliff[pixels]


def _chest_box(samples: np.ndarray, view: FrontView, mounds: Mounds) -> tuple[np.ndarray, np.ndarray]:
    centres = np.array(mounds.centres_mm)
    x, _, z = centres.mean(axis=0)
    beside = _BESIDE_MM if len(centres) == 2 else _BESIDE_ONE_MM
    notch = propose_notch(view, mounds)
    top = z + _ABOVE_MM if notch is None else notch[2] + _ABOVE_NOTCH_MM
    column = samples[(np.abs(samples[:, 0] - x) < 60) & (np.abs(samples[:, 2] - z) < 110)]
    fronts = view.depth_mm[view.pixels(column)]
    y = (
        np.percentile(np.append(fronts, centres[0, 1]), 75)
        if mounds.sternum_mm is None
        else mounds.sternum_mm[1]
    )
    # Whatever lies well behind the chest is her back, a couch or a scanner's false back.
    hidden = column[column[:, 1] > np.maximum(fronts, y) + 30, 1]
    back = np.percentile(hidden, 5) - 8 if len(hidden) > 0.15 * len(column) else np.inf
    low = np.array([centres[0, 0] - beside, centres[:, 1].min() - 100, z - _BELOW_MM])
    return low, np.array([centres[-1, 0] + beside, min(y + _BEHIND_MM, back), top])


def _without_lids(samples: np.ndarray) -> np.ndarray:
    """Without the flat faces with which a scanner closes a torso above and below."""
    for sign in (-1, 1):
        inward = (sign * samples[:, 2]).max(initial=-np.inf) - sign * samples[:, 2]
        if np.count_nonzero(inward < 5) > 3 * np.count_nonzero((inward > 10) & (inward < 15)):
            samples = samples[inward >= 5]
    return samples


def _trimmed(
    surface: Surface, skin: OrientedSamples, view: FrontView, box: tuple[np.ndarray, np.ndarray]
) -> Surface:
    """The part that the scan supports: near a sample, or across a small hole within the silhouette."""
    points, triangles = surface.points_mm, surface.triangles
    distance, nearest = scipy.spatial.KDTree(skin.points_mm).query(
        points, distance_upper_bound=_WIDEST_BRIDGE_MM
    )
    reach = 0.6 * np.sqrt(np.append(skin.areas_mm2, 0)[nearest]) + 1.5
    inner = scipy.ndimage.binary_erosion(view.silhouette, iterations=round(10 / PIXEL_MM))
    supported = (distance < reach) | (np.isfinite(distance) & inner[view.pixels(points)])
    kept = (supported & ((points > box[0]) & (points < box[1])).all(axis=1))[triangles].all(axis=1)
    kept = _with_gaps_closed(triangles, kept, np.isfinite(distance)[triangles].all(axis=1))
    return submesh(points, triangles[largest_patch(triangles, kept)])[1]


def _without_arms(chest: Surface, mounds: Mounds) -> Surface:
    """Cut off what hangs free beside the chest, at the highest level where it does."""
    if mounds.sternum_mm is None:
        return chest
    points, triangles = chest.points_mm, chest.triangles
    x, y, z = points[triangles].mean(axis=1).T
    beside = (x < mounds.centres_mm[0][0] - 45) | (x > mounds.centres_mm[1][0] + 45)
    arms = np.zeros(len(triangles), bool)
    for level in mounds.sternum_mm[2] + np.arange(0, 101, 20):
        loose = (z < level) & ~largest_patch(triangles, z < level)
        while (piece := largest_patch(triangles, loose)).sum() > 20:
            if beside[piece].mean() > 0.9 and y[piece].mean() > mounds.sternum_mm[1]:  # not a hanging breast
                arms |= piece
            loose &= ~piece
    return submesh(points, triangles[largest_patch(triangles, ~arms)])[1]


def _with_gaps_closed(triangles: np.ndarray, kept: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """A morphological closing and opening on the mesh, which fills slits and takes off whiskers."""
    corners = incidence(triangles, int(triangles.max()) + 1)

    def grown(mask: np.ndarray, rings: int) -> np.ndarray:
        for _ in range(rings):
            mask = corners.T @ (corners @ mask.astype(float)) > 0
        return mask

    return grown(~grown(~grown(kept, 3), 5), 2) & allowed
