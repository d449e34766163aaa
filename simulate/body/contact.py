"""The chest as a rigid, frictionless obstacle for the breast's skin.

It is two smooth height fields over the plane of the chest wall: the ribs, and the layer of skin and
fat that covers them around the mound. Both go on beyond the mesh. No skin passes the ribs, and the
mound also rests on the cover.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from meshing.breast import Breast, outward
from meshing.solid import Region
from meshing.triangles import area_vectors, incidence, point_normals, unit
from simulate.solver.elastic import Structure
from simulate.solver.vectors import add_to, combine, dot, kernel, row

_CELL_MM = 6.0
_CELLS = 91
_CUSHION_MM = 1.5  # Pressure starts this far out, which keeps the energy smooth and the skin outside.
# The gap at which a layer starts, and its stiffness over the first's. The soft one carries ordinary
# loads and is easy on the solver; the hard one stops the rare node on which a whole fold presses.
_LAYERS = ((_CUSHION_MM, 1.0), (-0.3, 300 / 7))


@dataclass(frozen=True)
class Contact:
    frame: np.ndarray  # (4, 3): outward, headward and forward along the wall, then the origin
    heights: np.ndarray  # (2, cells, cells): the ribs, and the cover's thickness
    nodes: np.ndarray  # (skin nodes,) those that can move
    traits: np.ndarray  # (skin nodes, 3): stiffness, share of the cover that is felt, and allowance in mm

    @classmethod
    def behind(cls, breast: Breast, pressure_pa_mm2: float) -> Self:
        points = breast.nodes_mm
        wall, skin = breast.faces_of(Region.CHEST_WALL), breast.faces_of(Region.SKIN)
        forward = -unit(area_vectors(points, wall).sum(axis=0))
        across = unit(np.cross([0.0, 0, 1], forward))
        axes = np.array([across * outward(breast.side), np.cross(forward, across), forward])
        frame = np.vstack([axes, points[wall].mean(axis=(0, 1))])
        local = (points - frame[3]) @ axes.T
        ribs = _rib_heights(local[np.unique(wall)])

        on_skin = local[breast.skin_nodes]
        place = (on_skin[:, :2] / _CELL_MM + _CELLS // 2).T
        height = on_skin[:, 2] - ndimage.map_coordinates(ribs, place, order=1, mode="nearest")
        rim = breast.anchored[breast.skin_nodes]
        nearness = 1 / (cdist(on_skin[:, :2], on_skin[rim, :2], "sqeuclidean") + 100) ** 2
        above_rim = height - nearness @ height[rim] / nearness.sum(axis=1)
        facing = point_normals(points, skin)[breast.skin_nodes] @ forward
        mound = np.where(rim, 0, np.clip(np.maximum((above_rim - 4) / 12, (0.5 - facing) / 0.4), 0, 1))
        cover = _cover_thickness(on_skin[:, :2], np.maximum(height, 0), mound, rim)

        areas = incidence(skin, len(points)) @ np.linalg.norm(area_vectors(points, skin), axis=1) / 3
        nodes = breast.skin_nodes[~rim]
        traits = np.column_stack([pressure_pa_mm2 * areas[nodes], mound[~rim], np.zeros(len(nodes))])
        heights = np.array([ribs, cover])
        # The scan is the truth: where the smooth chest would touch it, the chest gives way.
        traits[:, 2] = np.maximum(_CUSHION_MM - cls(frame, heights, nodes, traits).gaps_mm(points), 0)
        return cls(frame, heights, nodes, traits)

    def gaps_mm(self, points: np.ndarray) -> np.ndarray:
        """The height of each of ``nodes`` above its obstacle; negative where it has sunk in."""
        return _gaps(points, self.frame, self.heights, self.nodes, self.traits)[0]

    def add_gradient(self, rest: np.ndarray, points: np.ndarray, gradient: np.ndarray) -> float:
        gaps, slopes = _gaps(points, self.frame, self.heights, self.nodes, self.traits)
        return _add_pressure(gaps, slopes, self.nodes, self.traits, gradient)

    def add_tangent(
        self, rest: np.ndarray, points: np.ndarray, structure: Structure, blocks: np.ndarray
    ) -> None:
        blocks[structure.diagonal[self.nodes], :3, :3] += self.stiffness(points)

    def stiffness(self, points: np.ndarray) -> np.ndarray:
        """A (3, 3) block for each of ``nodes``, without the obstacle's curvature."""
        gaps, slopes = _gaps(points, self.frame, self.heights, self.nodes, self.traits)
        springs = self.traits[:, 0] * sum(2 * k * np.maximum(start - gaps, 0) for start, k in _LAYERS)
        return springs[:, None, None] * slopes[:, :, None] * slopes[:, None, :]


def _grid() -> np.ndarray:
    steps = (np.arange(_CELLS) - _CELLS // 2) * _CELL_MM
    return np.stack(np.meshgrid(steps, steps, indexing="ij"), axis=-1).reshape(-1, 2)


def _rib_heights(wall: np.ndarray) -> np.ndarray:
    """A barrel-shaped trend, plus the wall's own relief where there is wall."""

    def terms(plan: np.ndarray) -> np.ndarray:
        return np.column_stack([np.ones(len(plan)), plan, plan[:, 0] ** 2])

    trend = np.linalg.lstsq(terms(wall[:, :2]), wall[:, 2], rcond=None)[0]
    trend[3] = np.clip(trend[3], -1 / 400, 0)  # No tighter than a radius of 200 mm, and never hollow.
    trend[0] += np.mean(wall[:, 2] - terms(wall[:, :2]) @ trend)
    gap, nearest = KDTree(wall[:, :2]).query(_grid())
    relief = (wall[:, 2] - terms(wall[:, :2]) @ trend)[nearest] * np.exp(-gap / 60)
    smooth = ndimage.gaussian_filter(relief.reshape(_CELLS, _CELLS), 1.5)
    return (terms(_grid()) @ trend).reshape(_CELLS, _CELLS) + smooth


def _cover_thickness(plan: np.ndarray, height: np.ndarray, mound: np.ndarray, rim: np.ndarray) -> np.ndarray:
    """The height of the nearest chest skin, falling to nothing under the mound's base."""
    flat = mound < 0.5
    gap, nearest = KDTree(plan[flat]).query(_grid())
    rim_gap, nearest_rim = KDTree(plan[rim]).query(_grid())
    beyond = np.linalg.norm(_grid(), axis=1) > np.linalg.norm(plan[rim][nearest_rim], axis=1)
    presence = np.where(beyond, 1, np.clip(2 - np.minimum(gap, rim_gap) / 10, 0, 1))
    thickness = ndimage.gaussian_filter(height[flat][nearest].reshape(_CELLS, _CELLS), 2.0)
    return thickness * ndimage.gaussian_filter(presence.reshape(_CELLS, _CELLS), 1.0)


@kernel
def _spline(position: float) -> tuple:
    """The first cell, and a quadratic B-spline's three weights and slopes."""
    place = min(max(position / _CELL_MM + _CELLS // 2, 1.0), _CELLS - 2.0)
    cell = int(place + 0.5)
    t = place - cell
    return cell - 1, ((0.5 - t) ** 2 / 2, 0.75 - t * t, (0.5 + t) ** 2 / 2), (t - 0.5, -2 * t, t + 0.5)


@kernel
def _gaps(
    points: np.ndarray, frame: np.ndarray, heights: np.ndarray, nodes: np.ndarray, traits: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    gaps, slopes = np.empty(len(nodes)), np.zeros((len(nodes), 3))
    across, up, forward, origin = row(frame, 0), row(frame, 1), row(frame, 2), row(frame, 3)
    for index in range(len(nodes)):
        point = row(points, nodes[index])
        i, weights_u, slopes_u = _spline(dot(point, across) - dot(origin, across))
        j, weights_v, slopes_v = _spline(dot(point, up) - dot(origin, up))
        floor = rise_u = rise_v = 0.0
        for a in range(3):
            for b in range(3):
                height = heights[0, i + a, j + b] + traits[index, 1] * heights[1, i + a, j + b]
                floor += height * weights_u[a] * weights_v[b]
                rise_u += height * slopes_u[a] * weights_v[b] / _CELL_MM
                rise_v += height * weights_u[a] * slopes_v[b] / _CELL_MM
        gaps[index] = dot(point, forward) - dot(origin, forward) - floor + traits[index, 2]
        add_to(slopes, index, combine((-rise_u, -rise_v, 1.0), across, up, forward))
    return gaps, slopes


@kernel
def _add_pressure(
    gaps: np.ndarray, slopes: np.ndarray, nodes: np.ndarray, traits: np.ndarray, gradient: np.ndarray
) -> float:
    energy = 0.0
    for index in range(len(nodes)):
        for start, stiffness in _LAYERS:
            depth = max(start - gaps[index], 0.0)
            force = stiffness * traits[index, 0] * depth**2
            energy += force * depth / 3
            for axis in range(3):
                gradient[nodes[index], axis] -= force * slopes[index, axis]
    return energy
