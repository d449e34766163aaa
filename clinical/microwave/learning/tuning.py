"""Bayesian search for a forest's number of trees, number of features and leaf size."""

from collections.abc import Callable

import numpy as np

from clinical.microwave.learning.forest import Binned, ForestSettings

TRIALS = 8
_OPENING = 4
_TUNING_ROWS = 1500
_LOWEST, _HIGHEST = np.array([20, 0.04, 1]), np.array([80, 0.3, 50])


def minimise(
    cost: Callable[[np.ndarray], float], dimensions: int, trials: int, rng: np.random.Generator
) -> np.ndarray:
    """The best point tried in the unit cube: a Latin square first, then by expected improvement."""
    from scipy.stats import norm, qmc
    from sklearn.gaussian_process import GaussianProcessRegressor
    from sklearn.gaussian_process.kernels import Matern

    points = list(qmc.LatinHypercube(dimensions, seed=rng).random(min(trials, _OPENING)))
    costs = [cost(point) for point in points]
    while len(points) < trials:
        # So few trials cannot estimate the kernel's scale, so it is fixed.
        process = GaussianProcessRegressor(Matern(0.5, nu=2.5), alpha=0.01, optimizer=None, normalize_y=True)
        candidates = rng.random((300, dimensions))
        mean, deviation = process.fit(np.array(points), costs).predict(candidates, return_std=True)
        z = (min(costs) - mean) / deviation
        points.append(candidates[np.argmax(deviation * (z * norm.cdf(z) + norm.pdf(z)))])
        costs.append(cost(points[-1]))
    return points[int(np.argmin(costs))]


def tune(
    rows: np.ndarray, positive: np.ndarray, groups: np.ndarray, trials: int, rng: np.random.Generator
) -> ForestSettings:
    """The settings with the least out-of-bag misclassification, on at most 1,500 of the rows."""
    kept = rng.permutation(len(rows))[:_TUNING_ROWS]
    binned = Binned(rows[kept], positive[kept], groups[kept])

    def error(point: np.ndarray) -> float:
        return float(np.mean((binned.grow(_settings(point), rng).out_of_bag > 0.5) != positive[kept]))

    return _settings(minimise(error, 3, trials, rng))


def _settings(point: np.ndarray) -> ForestSettings:
    trees, feature_share, leaf_rows = _LOWEST * (_HIGHEST / _LOWEST) ** point
    return ForestSettings(round(trees), round(float(feature_share), 3), round(leaf_rows))
