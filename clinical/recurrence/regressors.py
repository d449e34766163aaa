"""The paper's six baselines and a constant, which predict the month of a relapse, and their scores."""

from collections.abc import Callable
from typing import Any

import numpy as np

from clinical.recurrence.forest_grid import UNTUNED, forest
from clinical.recurrence.survival import FIVE_YEARS, SurvivalTimes

TOLERANCE_MONTHS = 6
BASELINES = ("constant", "gbdt", "linear", "logistic", "svm", "xgboost", "forest")
Predictor = Callable[[np.ndarray], np.ndarray]


def misses(error_months: np.ndarray) -> np.ndarray:
    return np.abs(error_months) > TOLERANCE_MONTHS


def best_constant(months: np.ndarray) -> float:
    """The one answer that is within the tolerance for the most women."""
    months = np.sort(months)
    covered = np.searchsorted(months, months + 2 * TOLERANCE_MONTHS, "right") - np.arange(len(months))
    return float(months[covered.argmax()] + TOLERANCE_MONTHS)


def fit_baseline(name: str, inputs: np.ndarray, months: np.ndarray, seed: int) -> Predictor:
    from sklearn.ensemble import GradientBoostingRegressor
    from sklearn.linear_model import LinearRegression, LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVR

    width = 2 * TOLERANCE_MONTHS
    bands = (months // width).astype(int)
    if name == "constant" or (name == "logistic" and not np.ptp(bands)):
        constant = best_constant(months)
        return lambda rows: np.full(len(rows), constant)
    if name == "logistic":
        # It needs classes: bands as wide as the tolerance allows, answered by their middle.
        bands = np.minimum(bands, bands.min() + min(9, len(bands) // 4))
        classifier = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)).fit(inputs, bands)
        return lambda rows: (classifier.predict(rows) + 0.5) * width
    if name == "xgboost":
        from xgboost import XGBRegressor

        estimator = XGBRegressor(
            n_estimators=100, learning_rate=0.05, max_depth=3, n_jobs=1, random_state=seed
        )
    else:
        estimator = {
            "gbdt": GradientBoostingRegressor(random_state=seed),
            "linear": LinearRegression(),
            "svm": make_pipeline(StandardScaler(), SVR(C=10)),
            "forest": forest(*UNTUNED, seed),
        }[name]
    predictor: Predictor = estimator.fit(inputs, months).predict
    return predictor


def time_scores(follow_up: SurvivalTimes, predicted_months: np.ndarray) -> dict[str, Any]:
    """Errors among women who relapsed, and confusion at 60 months among those whose state is known."""
    from scipy.stats import binomtest

    errors = (predicted_months - follow_up.months)[follow_up.event]
    hits = binomtest(int((~misses(errors)).sum()), len(errors))
    early = follow_up.until(FIVE_YEARS).event
    late = ~early & (follow_up.months >= FIVE_YEARS)
    said_early = predicted_months <= FIVE_YEARS
    return {
        "hit_rate": float(hits.statistic),
        "hit_rate_interval": list(map(float, hits.proportion_ci(method="wilson"))),
        "mean_error_months": float(np.abs(errors).mean()),
        "confusion_60_months": [
            [int((true & said).sum()) for said in (said_early, ~said_early)] for true in (early, late)
        ],
    }
