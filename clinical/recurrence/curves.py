"""Relapse-free curves from Cox models of the first five years and of the years after.

The periods get coefficients of their own because ER-negative tumors relapse early and ER-positive ones late.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from clinical.encoding import Encoder
from clinical.recurrence.cox import Cox
from clinical.recurrence.survival import FIVE_YEARS, Z_95, SurvivalTimes, concordance
from clinical.splits import MAX_STUDY_ROWS, sample_rows, stratified_folds, tested

CANDIDATES = {"cox": "Cox regression", "cox-spline": "Cox regression with splines"}
_RIDGE = 3.0
_LONGEST_MONTHS = 120
_MIN_LATE_EVENTS = 100


def supported_months(follow_up: SurvivalTimes) -> int:
    """The last whole month, up to ten years, at which 30 women and 5 % of all are still followed."""
    months = np.sort(follow_up.months)
    needed = min(len(months), max(30, len(months) // 20))
    return int(min(months[-needed], _LONGEST_MONTHS))


@dataclass(frozen=True)
class Curves:
    encoder: Encoder
    method: str
    periods: tuple[Cox, ...]

    @classmethod
    def fit(cls, keys: Sequence[str], raw: np.ndarray, follow_up: SurvivalTimes, method: str) -> Self:
        encoder = Encoder.fit(keys, raw)
        design = cls(encoder, method, ())._design(encoder.inputs(raw))
        grid = np.arange(supported_months(follow_up) + 1)
        follow_up = follow_up.until(grid[-1])
        late = follow_up.months > FIVE_YEARS
        if follow_up.event[late].sum() < _MIN_LATE_EVENTS:
            return cls(encoder, method, (Cox.fit(design, follow_up, grid, _RIDGE),))
        early = Cox.fit(design, follow_up.until(FIVE_YEARS), grid, _RIDGE)
        return cls(encoder, method, (early, Cox.fit(design[late], follow_up.take(late), grid, _RIDGE)))

    @property
    def last_month(self) -> int:
        return len(self.periods[0].baseline) - 1

    def risk(self, raw: np.ndarray, months: int = FIVE_YEARS) -> np.ndarray:
        """The chance of an event by ``months``, or by the last supported month if that is earlier."""
        return 1 - np.exp(-self._hazard(self.encoder.inputs(raw))[:, min(months, self.last_month)])

    def relapse_free(self, raw: np.ndarray) -> np.ndarray:
        """(rows, 3, months): the estimate and its 95 % bounds, which widen for each missing detail."""
        inputs = self.encoder.inputs(raw)
        hazard = self._hazard(inputs)
        variance = sum(period.hazard_variance(self._design(inputs)) for period in self.periods)
        log_variance = variance / hazard**2
        for rows, step in self.encoder.doubts(raw):
            above, below = (np.clip(inputs[rows] + sign * step, *self.encoder.bounds) for sign in (1, -1))
            log_variance[rows] += (np.log(self._hazard(above) / self._hazard(below)) / 2) ** 2
        factor = np.exp(Z_95 * np.sqrt(log_variance))
        # The first months rest on a handful of events; a bound may not rise as they add up.
        lowest = np.minimum.accumulate((hazard / factor)[:, ::-1], axis=1)[:, ::-1]
        highest = np.maximum.accumulate(hazard * factor, axis=1)
        return np.exp(-np.stack([hazard, highest, lowest], axis=1))

    def _design(self, inputs: np.ndarray) -> np.ndarray:
        return self.encoder.with_splines(inputs) if self.method == "cox-spline" else inputs

    def _hazard(self, inputs: np.ndarray) -> np.ndarray:
        design = self._design(inputs)
        return np.maximum(sum(period.hazard(design) for period in self.periods), 1e-12)

    def to_arrays(self) -> dict[str, np.ndarray]:
        return self.encoder.to_arrays() | {
            f"period{index}.{name}": array
            for index, period in enumerate(self.periods)
            for name, array in vars(period).items()
        }

    @classmethod
    def from_arrays(
        cls, encoder: Encoder, method: str, periods: int, arrays: Mapping[str, np.ndarray]
    ) -> Self:
        fits = (
            Cox(*(arrays[f"period{index}.{each.name}"] for each in fields(Cox))) for index in range(periods)
        )
        return cls(encoder, method, tuple(fits))


def choose(keys: Sequence[str], raw: np.ndarray, follow_up: SurvivalTimes, seed: int) -> str:
    """The candidate with the best five-year concordance in five folds of these women."""
    sample = sample_rows(len(raw), MAX_STUDY_ROWS // 4, seed)
    raw, follow_up = raw[sample], follow_up.take(sample)
    splits = stratified_folds(follow_up.event, seed)
    rows, folds = tested(splits)

    def validate(method: str) -> float:
        risks = [
            Curves.fit(keys, raw[s.train], follow_up.take(s.train), method).risk(raw[s.test]) for s in splits
        ]
        return concordance(follow_up.take(rows).until(FIVE_YEARS), np.concatenate(risks), folds)[0]

    return max(CANDIDATES, key=validate)
