"""One model's answer for one case, and its distances from the simulator's."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from meshing.distances import point_to_point, statistics, to_nearest_both_ways
from meshing.triangles import area_vectors
from regress.cohort import SimulatedCase
from simulate.body.site import Site
from simulate.operations.base import Operation

DISTANCES = {
    "p2p": "point to point",
    "global_predicted_to_simulated": "global, predicted to simulated",
    "global_simulated_to_predicted": "global, simulated to predicted",
}
WOUND_BINS_MM = np.arange(0, 101, 10)
"""Bin 0 lies inside the cylinder, and the last one beyond 100 mm."""
SCORE_SHAPES: dict[str, tuple[int, ...]] = {
    "flipped_triangles": (),
    **dict.fromkeys(("points_by_wound", "error_sum_by_wound"), (len(WOUND_BINS_MM) + 1,)),
    **{
        f"{surface}{name}_{key}_mm": ()
        for surface, name, key in product(("", "whole_"), DISTANCES, ("mean", "sd", "p95", "max"))
    },
}
"""What ``score_case`` gives for every model."""


@dataclass(frozen=True)
class Answer:
    """One row for each point of the standing skin."""

    displacement_mm: np.ndarray  # (points, 3)
    spread_mm: np.ndarray | None = None
    interval_mm: np.ndarray | None = None
    hidden_mm: np.ndarray | None = None  # at `hidden_nodes`, for a model that moves them

    def packed(self) -> np.ndarray:
        """(points, 5), with NaN for what the model lacks."""
        absent = np.full(len(self.displacement_mm), np.nan)
        extras = [absent if values is None else values for values in (self.spread_mm, self.interval_mm)]
        return np.column_stack([self.displacement_mm, *extras]).astype(np.float32)

    @staticmethod
    def unpacked(packed: np.ndarray, point_count: int) -> "Answer":
        """Raises ``ValueError`` for anything but what ``packed`` gives."""
        if packed.shape != (point_count, 5) or packed.dtype != np.float32:
            raise ValueError("not this case's answer")
        np.asarray_chkfinite(packed[:, :3])
        spread, interval = (c if np.isfinite(c).all() else None for c in packed.T[3:].astype(float))
        return Answer(packed[:, :3].astype(float), spread, interval)


def hidden_nodes(site: Site) -> np.ndarray:
    """The surface that nobody sees: the chest wall and the cut faces."""
    breast = site.prepared.breast
    return np.setdiff1d(breast.faces, breast.skin_nodes)


def wound_distance_mm(site: Site, excision: Operation) -> np.ndarray:
    """For each skin point, how far outside the cylinder it lay on the table; negative inside."""
    return excision.outside_mm(site.prepared.skin("supine").points_mm)


def score_case(case: SimulatedCase, answer: Answer) -> dict[str, float | np.ndarray]:
    """Named like ``p2p_mean_mm`` on the visible skin, and ``whole_p2p_mean_mm`` on the whole surface."""
    prepared, hidden = case.site.prepared, hidden_nodes(case.site)
    skin = prepared.skin()
    surface, visible = np.concatenate([prepared.breast.skin_nodes, hidden]), len(skin.points_mm)
    hidden_mm = np.zeros((len(hidden), 3)) if answer.hidden_mm is None else answer.hidden_mm
    pre = prepared.poses_mm["upright"][surface]
    # Rounded as it is stored, so that the tables hold what the workbench later reads at a point.
    predicted = pre + np.vstack([answer.displacement_mm, hidden_mm]).astype(np.float32)
    simulated = pre + case.displacement_mm[surface]

    scores: dict[str, float | np.ndarray] = {}
    for prefix, a, b in (("", predicted[:visible], simulated[:visible]), ("whole_", predicted, simulated)):
        for name, values in zip(DISTANCES, (point_to_point(a, b), *to_nearest_both_ways(a, b)), strict=True):
            scores |= {f"{prefix}{name}_{key}": value for key, value in statistics(values).items()}
    errors = point_to_point(predicted, simulated)[:visible]
    before, after = (area_vectors(points, skin.triangles) for points in (pre, predicted))
    scores["flipped_triangles"] = float(np.sum(np.sum(before * after, axis=1) <= 0))
    if answer.interval_mm is not None:
        scores["interval_coverage"] = float(np.mean(errors <= answer.interval_mm))
        scores["interval_mean_mm"] = float(answer.interval_mm.mean())
    bins = np.digitize(wound_distance_mm(case.site, case.excision), WOUND_BINS_MM)
    scores["points_by_wound"] = np.bincount(bins, minlength=len(WOUND_BINS_MM) + 1)
    scores["error_sum_by_wound"] = np.bincount(bins, errors, minlength=len(WOUND_BINS_MM) + 1)
    return scores
