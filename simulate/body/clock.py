"""The radiologist's address of a tumor: clock hour, distance from the nipple along the skin, and depth.

All are taken on the supine breast, as at ultrasound. The clock is seen from the front, so 3 o'clock lies
toward the patient's left on both sides.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from meshing.breast import outward
from meshing.triangles import unit
from simulate.body.site import Site

_PROBE_MM = 12.0  # The skin's slope is averaged over about half the length of an ultrasound probe.


@dataclass(frozen=True)
class SkinPath:
    """The line on the skin from the nipple to the breast's outline, toward one hour."""

    points_mm: np.ndarray  # (points, 3)
    distances_mm: np.ndarray  # (points,) rising from 0

    def at(self, distance_mm: float) -> np.ndarray:
        return np.array([np.interp(distance_mm, self.distances_mm, column) for column in self.points_mm.T])


def skin_path(site: Site, hour: float) -> SkinPath:
    """Follow the cut of the skin by the plane through the nipple that stands on that hour's hand."""
    angle = np.pi * hour / 6
    hand = np.array([np.sin(angle), np.cos(angle)]) @ _dial(site)
    skin = site.prepared.skin("supine")
    offsets = skin.points_mm - site.nipple_mm
    height = offsets @ np.cross(hand, site.axes[2]) + 1e-6
    sides = np.stack([skin.triangles, skin.triangles[:, [1, 2, 0]]], axis=2).reshape(-1, 2)
    cut = np.sort(sides[height[sides[:, 0]] * height[sides[:, 1]] < 0], axis=1)
    # Each triangle that is cut has two sides cut, whose crossings are neighbours on the line.
    keys, links = np.unique(cut @ [len(height), 1], return_inverse=True)
    edges, links = np.column_stack(np.divmod(keys, len(height))), links.reshape(-1, 2)
    share = height[edges[:, 0]] / (height[edges[:, 0]] - height[edges[:, 1]])
    crossings = offsets[edges[:, 0]] + share[:, None] * (offsets[edges[:, 1]] - offsets[edges[:, 0]])
    ahead, reach = crossings @ hand > 1e-3, np.linalg.norm(crossings, axis=1)
    if not ahead.any():
        return SkinPath(site.nipple_mm[None], np.zeros(1))
    links = links[(ahead | (reach > 2 * _PROBE_MM))[links].all(axis=1)]
    lengths = np.linalg.norm(crossings[links[:, 0]] - crossings[links[:, 1]], axis=1) + 1e-9
    first = np.where(ahead, reach, np.inf).argmin()
    graph = sparse.csr_array((lengths, tuple(links.T)), shape=(len(edges),) * 2)
    distances = reach[first] + dijkstra(graph, directed=False, indices=first)
    order = np.argsort(distances)[: np.isfinite(distances).sum()]
    return SkinPath(
        site.nipple_mm + np.vstack([np.zeros(3), crossings[order]]), np.append(0, distances[order])
    )


def address_of(site: Site, skin_point_mm: np.ndarray) -> tuple[float, float]:
    """The hour, above 0 and up to 12, and the distance from the nipple of a point on the supine skin."""
    right, up = _dial(site) @ (skin_point_mm - site.nipple_mm)
    hour = float(np.arctan2(right, up) * 6 / np.pi % 12) or 12.0
    path = skin_path(site, hour)
    trials = np.linspace(0, path.distances_mm[-1], 600)
    line = np.column_stack([np.interp(trials, path.distances_mm, column) for column in path.points_mm.T])
    return hour, float(trials[np.linalg.norm(line - skin_point_mm, axis=1).argmin()])


def inward_at(site: Site, skin_point_mm: np.ndarray) -> np.ndarray:
    """The direction in which depth is measured under a point on the supine skin."""
    centres, areas = site.skin_facets
    return -unit(np.exp(-np.sum((centres - skin_point_mm) ** 2, axis=1) / (2 * _PROBE_MM**2)) @ areas)


def _dial(site: Site) -> np.ndarray:
    """Rows: toward 3 o'clock and toward 12."""
    return site.axes[:2] * [[outward(site.prepared.breast.side)], [1]]
