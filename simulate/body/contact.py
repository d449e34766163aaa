"""What her skin cannot pass: the muscle, the skin of her chest around the breast, and her midline.

All three are rigid and frictionless. The first two are smooth heights over the chest wall.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from meshing.breast import Breast, outward
from meshing.chest_wall import PLAN_RADIUS_MM, ChestWall
from meshing.solid import Region
from meshing.triangles import point_areas, point_normals, unit
from simulate.body.support import heights_over
from simulate.solver.elastic import Structure
from simulate.solver.vectors import kernel

_CELL_MM = 6.0
_CELLS = 101
_CUSHION_MM = 1.5  # Pressure starts this far out, which keeps the energy smooth and the skin outside.
# The gap at which a layer starts, and its stiffness over the first's. The soft one carries ordinary loads and
# is easy on the solver; the hard one stops the rare node on which a whole fold presses.
_LAYERS = ((_CUSHION_MM, 1.0), (-1.0, 20.0))


@dataclass(frozen=True)
class Contact:
    wall: ChestWall
    outward: float  # the sign of x away from the midline
    heights: np.ndarray  # (2, cells, cells) on the wall's plan: the muscle, and the cover's thickness
    nodes: np.ndarray
    traits: np.ndarray  # (nodes, 2): stiffness, and the share of the cover that is felt
    allowances_mm: np.ndarray  # (nodes, 2) toward the chest and toward the midline

    @classmethod
    def around(cls, breast: Breast, pressure_pa_mm2: float) -> Self:
        half, nodes = breast.simulated, breast.skin_nodes
        wall, points = half.wall, half.nodes_mm
        plan, height = wall.plan_mm(points), wall.height_mm(points)
        under = np.unique(half.faces_of(Region.CHEST_WALL))
        muscle = _field(plan[under], height[under])

        rim = nodes[breast.anchored[nodes]]
        around = np.union1d(rim, half.skin_nodes[len(nodes) :])
        cover = _field(plan[around], height[around])
        rays = unit((points - wall.origin_mm) * [1, 1, 0])
        facing = np.sum(point_normals(points, half.faces_of(Region.SKIN)) * rays, axis=1)[nodes]
        raised = height[nodes] - _sampled(cover, plan[nodes])
        mound = np.clip(np.maximum((raised - 4) / 12, (0.3 - facing) / 0.4), 0, 1) * ~breast.anchored[nodes]
        # Under the mound's base there is no cover to rest on.
        bare = np.union1d(around, nodes[mound < 0.5])
        is_open = KDTree(plan[bare]).query(_grid())[0] < 12
        is_open |= KDTree(plan[under[under < len(breast.nodes_mm)]]).query(_grid())[0] > 12
        presence = ndimage.gaussian_filter(is_open.reshape(_CELLS, _CELLS) * 1.0, 1.2)

        # Only the lower half of a breast hangs over. Above, the scanned cover would prop it up in a ridge.
        presence *= (0.5 - _grid()[:, 1] / 50).clip(0, 1).reshape(_CELLS, _CELLS)

        traits = np.column_stack(
            [pressure_pa_mm2 * point_areas(points, breast.faces_of(Region.SKIN))[nodes], mound]
        )
        heights = np.array([muscle, (cover - muscle).clip(0) * presence])
        exact = cls(wall, outward(breast.side), heights, nodes, traits, np.zeros((len(nodes), 2)))
        # The scan is the truth: where the smooth chest would touch it, the chest gives way.
        return cls(
            wall, exact.outward, heights, nodes, traits, (_CUSHION_MM - exact._gaps(points)[0]).clip(0)
        )

    def gaps_mm(self, points: np.ndarray) -> np.ndarray:
        """The distance of each of ``nodes`` from its nearest obstacle; negative where it has sunk in."""
        return self._gaps(points)[0].min(axis=1)

    def add_gradient(self, rest: np.ndarray, points: np.ndarray, gradient: np.ndarray) -> float:
        return _add_pressure(*self._gaps(points), self.nodes, self.traits, gradient)

    def add_tangent(
        self, rest: np.ndarray, points: np.ndarray, structure: Structure, blocks: np.ndarray
    ) -> None:
        blocks[structure.diagonal[self.nodes], :3, :3] += self.stiffness(points)

    def stiffness(self, points: np.ndarray) -> np.ndarray:
        """A (3, 3) block for each of ``nodes``, without the obstacles' curvature."""
        gaps, slopes = self._gaps(points)
        springs = self.traits[:, :1] * sum(2 * k * np.maximum(start - gaps, 0) for start, k in _LAYERS)
        return np.einsum("nk,nki,nkj->nij", springs, slopes, slopes)

    def _gaps(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """To the chest and to the midline, (nodes, 2), and their gradients."""
        over_wall = heights_over(self.wall, points, self.nodes)
        gaps, slopes = _gaps(
            points, self.nodes, *over_wall, self.wall.origin_mm, self.outward, self.heights, self.traits
        )
        return gaps + self.allowances_mm, slopes


def _grid() -> np.ndarray:
    steps = (np.arange(_CELLS) - _CELLS // 2) * _CELL_MM
    return np.stack(np.meshgrid(steps, steps, indexing="ij"), axis=-1).reshape(-1, 2)


def _field(plan_mm: np.ndarray, heights_mm: np.ndarray) -> np.ndarray:
    return ndimage.gaussian_filter(heights_mm[KDTree(plan_mm).query(_grid())[1]].reshape(_CELLS, _CELLS), 1.5)


def _sampled(field: np.ndarray, plan_mm: np.ndarray) -> np.ndarray:
    return ndimage.map_coordinates(field, (plan_mm / _CELL_MM + _CELLS // 2).T, order=1, mode="nearest")


@kernel
def _spline(position: float) -> tuple:
    """The first cell, and a quadratic B-spline's three weights and slopes."""
    place = min(max(position / _CELL_MM + _CELLS // 2, 1.0), _CELLS - 2.0)
    cell = int(place + 0.5)
    t = place - cell
    return cell - 1, ((0.5 - t) ** 2 / 2, 0.75 - t * t, (0.5 + t) ** 2 / 2), (t - 0.5, -2 * t, t + 0.5)


@kernel
def _gaps(
    points: np.ndarray,
    nodes: np.ndarray,
    over_wall: np.ndarray,
    wall_slopes: np.ndarray,
    origin: np.ndarray,
    outward: float,
    heights: np.ndarray,
    traits: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    gaps, slopes = np.empty((len(nodes), 2)), np.zeros((len(nodes), 2, 3))
    for index, node in enumerate(nodes):
        x, y = points[node, 0] - origin[0], points[node, 1] - origin[1]
        i, weights_u, slopes_u = _spline(PLAN_RADIUS_MM * np.arctan2(x, -y))
        j, weights_v, slopes_v = _spline(points[node, 2] - origin[2])
        floor = rise_u = rise_v = 0.0
        for a in range(3):
            for b in range(3):
                height = heights[0, i + a, j + b] + traits[index, 1] * heights[1, i + a, j + b]
                floor += height * weights_u[a] * weights_v[b]
                rise_u += height * slopes_u[a] * weights_v[b] / _CELL_MM
                rise_v += height * weights_u[a] * slopes_v[b] / _CELL_MM
        turning = rise_u * PLAN_RADIUS_MM / (x * x + y * y + 1e-9)
        gaps[index, 0], gaps[index, 1] = over_wall[index] - floor, outward * x
        slopes[index, 0, 0] = wall_slopes[index, 0] + turning * y
        slopes[index, 0, 1] = wall_slopes[index, 1] - turning * x
        slopes[index, 0, 2] = wall_slopes[index, 2] - rise_v
        slopes[index, 1, 0] = outward
    return gaps, slopes


@kernel
def _add_pressure(
    gaps: np.ndarray, slopes: np.ndarray, nodes: np.ndarray, traits: np.ndarray, gradient: np.ndarray
) -> float:
    energy = 0.0
    for index in range(len(nodes)):
        for obstacle in range(2):
            for start, stiffness in _LAYERS:
                depth = max(start - gaps[index, obstacle], 0.0)
                force = stiffness * traits[index, 0] * depth**2
                energy += force * depth / 3
                for axis in range(3):
                    gradient[nodes[index], axis] -= force * slopes[index, obstacle, axis]
    return energy
