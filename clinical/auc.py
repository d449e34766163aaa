"""The area under the ROC curve: the chance that a positive outscores a negative. A tie counts a half."""

import numpy as np


def auc(positive: np.ndarray, scores: np.ndarray) -> float:
    return float(
        _count_below(scores[positive], scores[~positive]).sum() / (positive.sum() * (~positive).sum())
    )


def auc_within_folds(positive: np.ndarray, scores: np.ndarray, folds: np.ndarray) -> tuple[float, np.ndarray]:
    """With each woman's influence on it, for DeLong's interval. NaN if no fold holds both classes.

    Only women of one fold are compared, since each fold has a model of its own.
    """
    won, pairs = np.zeros(len(scores)), np.zeros(len(scores))
    for fold in np.unique(folds):
        cases, others = (np.flatnonzero((folds == fold) & side) for side in (positive, ~positive))
        won[cases], pairs[cases] = _count_below(scores[cases], scores[others]), len(others)
        won[others], pairs[others] = _count_below(-scores[others], -scores[cases]), len(cases)
    if not pairs.any():
        return np.nan, won
    area = won.sum() / pairs.sum()
    return area, (won - area * pairs) / (pairs.sum() / 2)


def _count_below(values: np.ndarray, others: np.ndarray) -> np.ndarray:
    others = np.sort(others)
    return (np.searchsorted(others, values, "left") + np.searchsorted(others, values, "right")) / 2
