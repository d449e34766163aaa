"""Particle swarms over a box, with one objective or several, and random search to hold against them.

All objectives are minimised. A problem maps positions (particles, dimensions) to (particles, objectives).
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

Problem = Callable[[np.ndarray], np.ndarray]

OWN_PULL, SOCIAL_PULL, INERTIA = 2.4, 2.2, 0.9
_PULL = OWN_PULL + SOCIAL_PULL
CONSTRICTION = 2 / abs(2 - _PULL - math.sqrt(_PULL**2 - 4 * _PULL))
"""Clerc and Kennedy's factor, our reading of the "shrinkage factor". Without it the swarm diverges."""
ARCHIVE_SIZE = 100


@dataclass(frozen=True)
class SearchResult:
    first: np.ndarray  # (particles, dimensions)
    last: np.ndarray  # (particles, dimensions)
    positions: np.ndarray  # (solutions, dimensions) that nothing found dominates
    objectives: np.ndarray  # (solutions, objectives)


def dominates(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Nowhere worse and somewhere better, along the last axis."""
    return np.all(first <= second, axis=-1) & np.any(first < second, axis=-1)


def non_dominated(objectives: np.ndarray) -> np.ndarray:
    """Indices of the Pareto front, with one index for each distinct point."""
    # In lexicographic order the first point left is never dominated.
    left = np.lexsort(objectives.T)
    front = []
    while left.size:
        front.append(left[0])
        left = left[np.any(objectives[left] < objectives[left[0]], axis=1)]
    return np.array(front)


def crowding(objectives: np.ndarray) -> np.ndarray:
    """Deb's distance of each point to its neighbours on the front. The ends are infinitely far."""
    distance = np.zeros(len(objectives))
    for column in objectives.T:
        order = np.argsort(column)
        distance[order[1:-1]] += (column[order[2:]] - column[order[:-2]]) / (np.ptp(column) or 1)
        distance[order[[0, -1]]] = np.inf
    return distance


def _archive(positions: np.ndarray, objectives: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    kept = non_dominated(objectives)
    kept = kept[np.argsort(-crowding(objectives[kept]), kind="stable")[:ARCHIVE_SIZE]]
    return positions[kept], objectives[kept]


def swarm(problem: Problem, bounds: np.ndarray, particles: int, iterations: int, seed: int) -> SearchResult:
    """Spend particles × iterations evaluations inside ``bounds`` (2, dimensions).

    With one objective the archive holds only the global best, which makes this the plain swarm.
    """
    random = np.random.default_rng(seed)
    first = positions = random.uniform(bounds[0], bounds[1], (particles, bounds.shape[1]))
    velocities = np.zeros_like(positions)
    own_best, own_objectives = positions.copy(), problem(positions).astype(float)
    front, front_objectives = _archive(positions, own_objectives)
    for _ in range(iterations - 1):
        # The archive is sorted by crowding, so the lesser of two draws favours sparse stretches of the front.
        leaders = front[random.integers(len(front), size=(2, particles)).min(axis=0)]
        own, social = random.random((2, *positions.shape))
        pull = OWN_PULL * own * (own_best - positions) + SOCIAL_PULL * social * (leaders - positions)
        velocities = CONSTRICTION * (INERTIA * velocities + pull)
        positions = np.clip(positions + velocities, *bounds)
        objectives = problem(positions)
        toss = random.random(particles) < 0.5
        moved = dominates(objectives, own_objectives) | (toss & ~dominates(own_objectives, objectives))
        own_best[moved], own_objectives[moved] = positions[moved], objectives[moved]
        front, front_objectives = _archive(
            np.vstack([front, positions]), np.vstack([front_objectives, objectives])
        )
    return SearchResult(first, positions, front, front_objectives)


def random_search(
    problem: Problem, bounds: np.ndarray, particles: int, iterations: int, seed: int
) -> SearchResult:
    """As many evaluations as the swarm, all at random."""
    return swarm(problem, bounds, particles * iterations, 1, seed)
