"""An elimination order for a mesh's nodes, by nested dissection."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import maximum_bipartite_matching

_LEAF_NODES = 24
_THINNED_FROM_NODES = 120
_DIRECTIONS = np.array(
    [[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, -1, 0], [1, 0, 1], [1, 0, -1], [0, 1, 1], [0, 1, -1]]
)


@dataclass(frozen=True)
class Cluster:
    """Nodes that are eliminated together, after those of ``children``."""

    nodes: np.ndarray
    children: tuple[int, ...]


def dissect(points: np.ndarray, neighbours: sparse.csr_array) -> list[Cluster]:
    """Clusters in elimination order. Each separates its children from one another."""
    clusters: list[Cluster] = []
    heights = points @ _DIRECTIONS.T
    lower = np.zeros(heights.shape, np.float32)
    links = neighbours.astype(np.float32)

    def split(nodes: np.ndarray) -> int:
        children: tuple[int, ...] = ()
        if len(nodes) > _LEAF_NODES:
            rows = links[nodes]
            below = heights[nodes] < np.sort(heights[nodes], axis=0)[len(nodes) * 9 // 20]
            lower[nodes] = below
            border = ~below & (rows @ lower > 0)
            lower[nodes] = 0
            sides = np.minimum(below.sum(axis=0), (~below & ~border).sum(axis=0))
            best = np.argmin((border.sum(axis=0) + 1) / (np.sqrt(sides) + 1e-9))
            below, border = below[:, best], border[:, best]
            if sides[best] and border.any():
                if len(nodes) > _THINNED_FROM_NODES:
                    border = _thinned(rows[:, nodes], below, border)
                children = tuple(
                    split(nodes[side & ~border]) for side in (below, ~below) if (side & ~border).any()
                )
                nodes = nodes[border]
        clusters.append(Cluster(nodes, children))
        return len(clusters) - 1

    split(np.arange(len(points)))
    return clusters


def _thinned(links: sparse.csr_array, below: np.ndarray, border: np.ndarray) -> np.ndarray:
    """The fewest nodes, from either side, that cover every link across the cut (König's theorem)."""
    across = links[np.flatnonzero(border)][:, np.flatnonzero(below)]
    partner = maximum_bipartite_matching(across, perm_type="column")
    reached = partner < 0
    while True:
        touched = reached @ across > 0
        further = (partner < 0) | touched[partner]
        if np.array_equal(further, reached):
            cover = np.zeros_like(border)
            cover[border], cover[below] = ~reached, touched
            return cover
        reached = further
