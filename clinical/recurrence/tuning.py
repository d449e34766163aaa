"""The searches for a forest's trees and depth, and the study of one objective for each indicator."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from clinical.recurrence.forest_grid import UNTUNED, ForestGrid
from clinical.recurrence.swarm import Problem, SearchResult, random_search, swarm

SEARCHES = ("forest-pso", "forest-mopso", "forest-random")
_NEGLIGIBLE = 0.005


@dataclass(frozen=True)
class SwarmBudget:
    particles: int = 30
    iterations: int = 30
    trials: int = 1
    max_trees: int = 500


PAPER_BUDGET = SwarmBudget(200, 500, 50)


def tune(grid: ForestGrid, name: str, budget: SwarmBudget, seed: int) -> tuple[tuple[int, int], SearchResult]:
    """The trees and depth, averaged over trials as in the paper, and the first trial's search."""
    problem: Problem = grid.at if name == "forest-mopso" else lambda positions: grid.at(positions)[:, :1]
    method = random_search if name == "forest-random" else swarm
    searches = [
        method(problem, grid.bounds, budget.particles, budget.iterations, seed + trial)
        for trial in range(budget.trials)
    ]
    trees, depth = np.rint(np.mean([np.rint(_pick(search)) for search in searches], axis=0))
    return (int(trees), int(depth)), searches[0]


def _pick(search: SearchResult) -> np.ndarray:
    """The smallest forest on the front whose error is negligibly above the least."""
    errors = search.objectives[:, 0]
    good = np.flatnonzero(errors <= errors.min() * (1 + _NEGLIGIBLE))
    return search.positions[good[search.objectives[good, -1].argmin()]]


def study_indicators(
    grids: Sequence[ForestGrid], names: Sequence[str], budget: SwarmBudget, seed: int
) -> dict[str, Any]:
    """One swarm whose objectives are the errors of forests on each indicator alone."""

    def problem(positions: np.ndarray) -> np.ndarray:
        return np.column_stack([grid.at(positions)[:, 0] for grid in grids])

    def solution(position: np.ndarray, errors: np.ndarray) -> dict[str, Any]:
        trees, depth = np.rint(position).astype(int).tolist()
        return {"trees": trees, "depth": depth, "errors": dict(zip(names, errors.tolist(), strict=True))}

    start = np.minimum(UNTUNED, grids[0].bounds[1])
    start_errors = problem(start[None])[0]
    search = swarm(problem, grids[0].bounds, budget.particles, budget.iterations, seed)
    order = np.argsort(search.objectives.sum(axis=1))
    front = [solution(search.positions[index], search.objectives[index]) for index in order]
    better = np.all(search.objectives[order] < start_errors, axis=1)
    best = np.minimum(search.objectives.min(axis=0), start_errors)
    gains = (start_errors - best) / np.maximum(start_errors, 1e-12)
    return {
        "start": solution(start, start_errors),
        "front": front,
        "better_on_all": [each for each, is_better in zip(front, better, strict=True) if is_better],
        "ranking": [
            {"indicator": names[index], "gain": float(gains[index]), "best_error": float(best[index])}
            for index in np.argsort(-gains, kind="stable")
        ],
    }
