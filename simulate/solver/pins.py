"""Springs that draw nodes to given places."""

from dataclasses import dataclass

import numpy as np

from simulate.solver.elastic import Structure


@dataclass(frozen=True)
class Pins:
    nodes: np.ndarray
    goals_mm: np.ndarray  # (nodes, 3)
    stiffness: np.ndarray  # (nodes,)

    def add_gradient(self, rest: np.ndarray, points: np.ndarray, gradient: np.ndarray) -> float:
        misses = points[self.nodes] - self.goals_mm
        gradient[self.nodes] += self.stiffness[:, None] * misses
        return float(np.einsum("n,nd,nd->", self.stiffness, misses, misses)) / 2

    def add_tangent(
        self, rest: np.ndarray, points: np.ndarray, structure: Structure, blocks: np.ndarray
    ) -> None:
        blocks[structure.diagonal[self.nodes], :3, :3] += self.stiffness[:, None, None] * np.eye(3)
