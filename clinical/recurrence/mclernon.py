"""The reference model of McLernon and others (Annals of Internal Medicine, 2023), as a check on ours."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from clinical.encoding import spline_term
from clinical.recurrence.cox import Cox
from clinical.recurrence.survival import FIVE_YEARS, SurvivalTimes, concordance, concordance_scores
from clinical.splits import Split, tested

DETAILS = ("tumor_mm", "grade", "nodes_positive")
PUBLISHED = {"rotterdam": 0.682, "gbsg": 0.652}
"""Harrell's C at five years of the model fitted on Rotterdam."""


def design(raw: np.ndarray) -> np.ndarray:
    """Three size bands, grade 3, and nodes capped at 19 as a spline with knots at 0, 1 and 9."""
    size, grade, nodes = raw.T
    nodes = np.minimum(nodes, 19)
    return np.column_stack(
        [(size > 20) & (size <= 50), size > 50, grade == 2, nodes, spline_term(nodes, (0, 1, 9))]
    )


def fit(inputs: np.ndarray, follow_up: SurvivalTimes) -> Cox:
    return Cox.fit(inputs, follow_up.until(FIVE_YEARS), np.array([FIVE_YEARS]), ridge=1e-6)


def validate(raw: np.ndarray, follow_up: SurvivalTimes, splits: Sequence[Split]) -> dict[str, Any]:
    """``raw`` holds ``DETAILS``, with none missing. The apparent figure is on the training women."""
    inputs = design(raw)
    risks, apparent = [], []
    for split in splits:
        training = follow_up.take(split.train).until(FIVE_YEARS)
        risk = inputs @ fit(inputs[split.train], training).coefficients
        risks.append(risk[split.test])
        apparent.append(concordance(training, risk[split.train])[0])
    rows, folds = tested(splits)
    scores = concordance_scores(follow_up.take(rows), np.concatenate(risks), folds)
    return scores | {"c_index_apparent": float(np.mean(apparent))}
