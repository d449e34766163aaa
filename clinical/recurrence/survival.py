"""Measures for times that may be censored."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

Z_95 = 1.959964
FIVE_YEARS = 60


@dataclass(frozen=True)
class SurvivalTimes:
    months: np.ndarray  # (women,) to the event or the last visit
    event: np.ndarray  # (women,) bool

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(self.months[rows], self.event[rows])

    def until(self, months: float) -> Self:
        return type(self)(np.minimum(self.months, months), self.event & (self.months <= months))


def kaplan_meier(follow_up: SurvivalTimes, months: float) -> float:
    """The share still free of the event at ``months``."""
    times, events = np.unique(follow_up.months[follow_up.until(months).event], return_counts=True)
    at_risk = len(follow_up.months) - np.searchsorted(np.sort(follow_up.months), times)
    return float(np.prod(1 - events / at_risk))


def concordance(
    follow_up: SurvivalTimes, risk: np.ndarray, folds: np.ndarray | None = None
) -> tuple[float, float]:
    """Harrell's C and its standard error by the infinitesimal jackknife.

    With ``folds`` only women of one fold are compared, since each fold has a model of its own.
    """
    months, event = follow_up.months, follow_up.event
    agreeing, compared = np.zeros(len(risk)), np.zeros(len(risk))
    events = np.flatnonzero(event)
    for rows in np.array_split(events, len(events) // 200 + 1):
        pairs = (months[rows, None] < months) | ((months[rows, None] == months) & ~event)
        if folds is not None:
            pairs &= folds[rows, None] == folds
        right = pairs * (1 + np.sign(risk[rows, None] - risk)) / 2
        for total, part in ((agreeing, right), (compared, pairs)):
            total += part.sum(axis=0)
            total[rows] += part.sum(axis=1)
    if not compared.any():
        return 0.5, 0.5 / Z_95
    index = agreeing.sum() / compared.sum()
    return float(index), float(np.linalg.norm(agreeing - index * compared) / (compared.sum() / 2))


def concordance_scores(
    follow_up: SurvivalTimes, risk: np.ndarray, folds: np.ndarray | None
) -> dict[str, Any]:
    """Concordance over the first five years, with its 95 % interval."""
    index, error = concordance(follow_up.until(FIVE_YEARS), risk, folds)
    return {
        "c_index": index,
        "c_index_interval": [max(index - Z_95 * error, 0), min(index + Z_95 * error, 1)],
    }


def calibration(follow_up: SurvivalTimes, risk: np.ndarray, months: float) -> dict[str, Any]:
    """Observed against predicted risk of an event by ``months``: overall, and in five groups by risk."""

    def compare(rows: np.ndarray) -> dict[str, float]:
        observed = 1 - kaplan_meier(follow_up.take(rows), months)
        return {"predicted": float(risk[rows].mean()), "observed": observed, "women": len(rows)}

    order = np.argsort(risk, kind="stable")
    overall = compare(order)
    ratio = overall["observed"] / overall["predicted"]
    factor = float(np.exp(Z_95 / np.sqrt(max(follow_up.until(months).event.sum(), 1))))
    return {
        "months": months,
        "observed_over_expected": ratio,
        "interval": [ratio / factor, ratio * factor],
        "groups": [compare(rows) for rows in np.array_split(order, 5)],
    }
