"""Cox regression with Breslow's ties and a ridge penalty, and the variance of the hazards it predicts."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from clinical.recurrence.survival import SurvivalTimes


@dataclass(frozen=True)
class Cox:
    """A fit, kept on a grid of whole months so that no woman's own time is stored."""

    coefficients: np.ndarray  # (inputs,)
    covariance: np.ndarray  # (inputs, inputs)
    baseline: np.ndarray  # (months,) cumulative hazard
    baseline_variance: np.ndarray  # (months,)
    drift: np.ndarray  # (months, inputs) minus the baseline's gradient in the coefficients

    @classmethod
    def fit(cls, inputs: np.ndarray, follow_up: SurvivalTimes, grid_months: np.ndarray, ridge: float) -> Self:
        order = np.argsort(follow_up.months, kind="stable")
        inputs, follow_up = inputs[order], follow_up.take(order)
        times, deaths = np.unique(follow_up.months[follow_up.event], return_counts=True)
        first_at_risk = np.searchsorted(follow_up.months, times)
        times_passed = np.searchsorted(times, follow_up.months, side="right")
        observed = inputs[follow_up.event].sum(axis=0)

        def over_risk_sets(values: np.ndarray) -> np.ndarray:
            return np.cumsum(values[::-1], axis=0)[::-1][first_at_risk]

        def likelihood(beta: np.ndarray) -> float:
            totals = over_risk_sets(np.exp(inputs @ beta))
            return float(observed @ beta - deaths @ np.log(totals) - ridge * beta @ beta / 2)

        beta = np.zeros(inputs.shape[1])
        for _ in range(100):
            weights = np.exp(inputs @ beta)
            totals = over_risk_sets(weights)
            means = over_risk_sets(weights[:, None] * inputs) / totals[:, None]
            exposure = weights * _running(deaths / totals)[times_passed]
            information = (
                (inputs.T * exposure) @ inputs - (means.T * deaths) @ means + ridge * np.eye(len(beta))
            )
            step = np.linalg.solve(information, observed - deaths @ means - ridge * beta)
            if np.abs(step).max() < 1e-7:
                break
            step /= max(1, np.abs(step).max())
            before = likelihood(beta)
            while likelihood(beta + step) < before - 1e-9 * abs(before):
                step /= 2
            beta = beta + step
        on_grid = np.searchsorted(times, grid_months, side="right")
        jumps = deaths / totals
        running = (_running(each)[on_grid] for each in (jumps, jumps / totals, means * jumps[:, None]))
        return cls(beta, np.linalg.inv(information), *running)

    def hazard(self, inputs: np.ndarray) -> np.ndarray:
        """The cumulative hazard, (rows, months)."""
        return np.outer(np.exp(inputs @ self.coefficients), self.baseline)

    def hazard_variance(self, inputs: np.ndarray) -> np.ndarray:
        """Tsiatis's variance of ``hazard``: from the baseline, and from the coefficients."""
        leverage = inputs @ self.covariance
        from_coefficients = (
            np.outer((leverage * inputs).sum(axis=1), self.baseline**2)
            - 2 * (leverage @ self.drift.T) * self.baseline
            + (self.drift @ self.covariance * self.drift).sum(axis=1)
        )
        return np.exp(2 * inputs @ self.coefficients)[:, None] * (self.baseline_variance + from_coefficients)


def _running(values: np.ndarray) -> np.ndarray:
    """Sums of the first 0, 1, 2, ... rows."""
    return np.concatenate([np.zeros((1, *values.shape[1:])), np.cumsum(values, axis=0)])
