"""Scores of a two-class decision."""

from dataclasses import replace

import numpy as np

from clinical.auc import auc
from clinical.microwave.learning.results import FALSE_RATES, Performance


def auc_interval(positive: np.ndarray, scores: np.ndarray, groups: np.ndarray) -> tuple[float, float]:
    """95 %, from 500 bootstrap draws of whole groups. It takes the fitted models as given."""
    rng = np.random.default_rng(0)
    members = [np.flatnonzero(groups == group) for group in np.unique(groups)]
    draws = (
        np.concatenate([members[at] for at in rng.integers(len(members), size=len(members))])
        for _ in range(500)
    )
    return spread(
        [auc(positive[rows], scores[rows]) for rows in draws if 0 < positive[rows].sum() < len(rows)]
    )


def spread(values: list[float]) -> tuple[float, float]:
    low, high = np.percentile(values, [2.5, 97.5])
    return float(low), float(high)


def _operating_points(positive: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct scores, falling, with the false and true positive rates of calling each and above."""
    levels, rank = np.unique(-scores, return_inverse=True)
    false, true = (
        np.bincount(rank[side], minlength=len(levels)).cumsum() / side.sum() for side in (~positive, positive)
    )
    return -levels, false, true


def roc(positive: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The true positive rate at ``FALSE_RATES``. Tied scores make a sloping line."""
    _, false, true = _operating_points(positive, scores)
    return np.interp(FALSE_RATES + 1e-9, np.append(0, false), np.append(0, true))


def best_threshold(positive: np.ndarray, scores: np.ndarray) -> float:
    """The cut with the highest Youden's index, half way between two scores; ½ if none beats chance."""
    levels, false, true = _operating_points(positive, scores)
    best = int(np.argmax(true - false))
    return float(levels[best : best + 2].mean()) if true[best] > false[best] else 0.5


def confusion(positive: np.ndarray, called: np.ndarray) -> np.ndarray:
    """[[true negatives, false positives], [false negatives, true positives]]."""
    return np.bincount(2 * positive + called, minlength=4).reshape(2, 2)


def rates(matrix: np.ndarray) -> dict[str, float | None]:
    """The detection paper's metrics. One whose denominator is zero is None."""
    (tn, fp), (fn, tp) = matrix.astype(float).tolist()
    fractions = {
        "accuracy": (tp + tn, tp + tn + fp + fn),
        "sensitivity": (tp, tp + fn),
        "specificity": (tn, tn + fp),
        "ppv": (tp, tp + fp),
        "npv": (tn, tn + fn),
        "mcc": (tp * tn - fp * fn, ((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)) ** 0.5),
        "youden": (tp * tn - fp * fn, (tp + fn) * (tn + fp)),
    }
    return {name: round(top / bottom, 4) if bottom else None for name, (top, bottom) in fractions.items()}


def pooled(rounds: list[Performance]) -> Performance:
    """Means over rounds, their confusion matrices added up, and the span of 95 % of their AUCs."""
    matrix = np.sum([result.confusion for result in rounds], axis=0)
    areas = [result.auc for result in rounds]
    return replace(
        rounds[0],
        auc=float(np.mean(areas)),
        interval=spread(areas),
        roc=np.mean([result.roc for result in rounds], axis=0).round(3).tolist(),
        confusion=matrix.tolist(),
        rates=rates(matrix),
        channel_auc=float(np.mean([result.channel_auc for result in rounds])),
        thresholds=[],
    )
