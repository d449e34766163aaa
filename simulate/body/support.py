"""The tissue slides on the chest wall, held against it firmly and along it loosely.

A node of area A stores A/2 · (kn (φ(x) − φ(X))² + kt |x − X|²), where φ is the height over the wall and X the
node's unloaded place.
"""

import math
from dataclasses import dataclass

import numpy as np

from meshing.chest_wall import LEVEL_SCALE_MM, ChestWall
from meshing.triangles import unit
from simulate.solver.elastic import Structure
from simulate.solver.vectors import kernel


@dataclass(frozen=True)
class Support:
    wall: ChestWall
    nodes: np.ndarray
    springs: np.ndarray  # (nodes, 2) A kn and A kt

    def add_gradient(self, rest: np.ndarray, points: np.ndarray, gradient: np.ndarray) -> float:
        heights, slopes = heights_over(self.wall, points, self.nodes)
        lifts = heights - heights_over(self.wall, rest, self.nodes)[0]
        return _add_springs(rest, points, self.nodes, self.springs, lifts, slopes, gradient)

    def add_tangent(
        self, rest: np.ndarray, points: np.ndarray, structure: Structure, blocks: np.ndarray
    ) -> None:
        """Without the wall's curvature, which could make it indefinite."""
        slopes = heights_over(self.wall, points, self.nodes)[1]
        across, along = self.springs.T[:, :, None, None]
        blocks[structure.diagonal[self.nodes], :3, :3] += across * _outer(slopes, slopes) + along * np.eye(3)

    def pulled_back(self, rest: np.ndarray, points: np.ndarray, inverse_gradients: np.ndarray) -> np.ndarray:
        """For unloading: a node that lifts off the wall where it is must lift off it where it was."""
        nodes = self.nodes[self.springs[:, 0] > 0]
        now, before = (unit(heights_over(self.wall, each, nodes)[1]) for each in (points, rest))
        mapped = inverse_gradients.copy()
        sliding = (np.eye(3) - _outer(before, before)) @ mapped[nodes] @ (np.eye(3) - _outer(now, now))
        mapped[nodes] = sliding + _outer(before, now)
        return mapped


def heights_over(wall: ChestWall, points: np.ndarray, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """``wall.height_mm`` of those nodes, with its gradient."""
    return _heights(points, nodes, wall.origin_mm, wall.coefficients_mm)


def _outer(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return a[:, :, None] * b[:, None, :]


@kernel
def _heights(
    points: np.ndarray, nodes: np.ndarray, origin: np.ndarray, coefficients: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    heights, slopes = np.empty(len(nodes)), np.empty((len(nodes), 3))
    for index, node in enumerate(nodes):
        x, y = points[node, 0] - origin[0], points[node, 1] - origin[1]
        level = math.tanh((points[node, 2] - origin[2]) / LEVEL_SCALE_MM)
        squared = x * x + y * y + 1e-9
        turn_cos, turn_sin = (y * y - x * x) / squared, -2 * x * y / squared  # of twice the angle
        cos, sin = 1.0, 0.0
        radius = per_angle = per_level = 0.0
        for k in range(len(coefficients)):
            a, b, c = coefficients[k, 0], coefficients[k, 1], coefficients[k, 2]
            radius += (a + level * (b + level * c)) * cos
            per_angle -= 2 * k * (a + level * (b + level * c)) * sin
            per_level += (b + 2 * level * c) * cos
            cos, sin = cos * turn_cos - sin * turn_sin, sin * turn_cos + cos * turn_sin
        reach = math.sqrt(squared)
        heights[index] = reach - radius
        slopes[index, 0] = x / reach + per_angle * y / squared
        slopes[index, 1] = y / reach - per_angle * x / squared
        slopes[index, 2] = -per_level * (1 - level * level) / LEVEL_SCALE_MM
    return heights, slopes


@kernel
def _add_springs(
    rest: np.ndarray,
    points: np.ndarray,
    nodes: np.ndarray,
    springs: np.ndarray,
    lifts: np.ndarray,
    slopes: np.ndarray,
    gradient: np.ndarray,
) -> float:
    energy = 0.0
    for index, node in enumerate(nodes):
        pull = springs[index, 0] * lifts[index]
        energy += pull * lifts[index] / 2
        for axis in range(3):
            shift = points[node, axis] - rest[node, axis]
            energy += springs[index, 1] * shift * shift / 2
            gradient[node, axis] += pull * slopes[index, axis] + springs[index, 1] * shift
    return energy
