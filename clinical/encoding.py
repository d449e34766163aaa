"""From details to a model's inputs, and the limits of what the model has seen.

Only aggregates are kept: means, a covariance, a few quantiles and counts.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any, Self

import numpy as np

from clinical.cohorts import Patients
from clinical.details import DETAILS, DISTANT_SPREAD, labels

MIN_PER_LEVEL = 10
_CURVED = ("age_years", "tumor_mm", "nodes_positive", "er_fmol", "pr_fmol")


def spline_term(x: np.ndarray, knots: Sequence[float]) -> np.ndarray:
    """The one nonlinear term of a restricted cubic spline with three knots, scaled as Harrell does."""
    low, middle, high = knots
    first, second, third = (np.maximum(x - knot, 0) ** 3 for knot in knots)
    return (first - (second * (high - low) - third * (middle - low)) / (high - middle)) / (high - low) ** 2


def _expand(keys: Sequence[str], raw: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Numeric columns with NaN where not known, and the detail to which each column belongs."""
    columns, owners = [], []
    for index, key in enumerate(keys):
        detail = DETAILS[key]
        value = np.where(np.isfinite(raw[:, index]), raw[:, index], np.nan)
        if detail.ordered:
            new = [np.log1p(np.maximum(value, 0)) if detail.skewed else value]
        else:
            new = [
                np.where(np.isnan(value), np.nan, value == level) for level in range(1, len(detail.levels))
            ]
        columns += new
        owners += [index] * len(new)
    return np.column_stack(columns), np.array(owners)


@dataclass(frozen=True)
class Encoder:
    """Standardises details, and fills a missing one with its expectation given the known ones.

    There is no "was missing" input: in a cohort that marks the hospital or the era, not the woman.
    """

    keys: tuple[str, ...]
    owners: np.ndarray  # (inputs,) index into `keys`
    mean: np.ndarray  # (inputs,)
    spread: np.ndarray  # (inputs,)
    correlation: np.ndarray  # (inputs, inputs)
    bounds: np.ndarray  # (2, inputs); inputs are held inside, so that nothing is extrapolated
    knots: np.ndarray  # (3, inputs); all equal where an input has no spline

    @classmethod
    def fit(cls, keys: Sequence[str], raw: np.ndarray) -> Self:
        columns, owners = _expand(keys, raw)
        columns[:, np.isnan(columns).all(axis=0)] = 0
        mean, spread = np.nanmean(columns, axis=0), np.nanstd(columns, axis=0)
        spread[spread < 1e-9] = 1
        standard = (columns - mean) / spread
        centred = np.nan_to_num(standard)
        products = centred.T @ centred + 0.01 * len(raw) * np.eye(len(mean))
        correlation = products / np.sqrt(np.outer(np.diag(products), np.diag(products)))
        quantiles = np.nanquantile(standard, [0.001, 0.1, 0.5, 0.9, 0.999], axis=0, method="nearest")
        extremes = np.array([np.nanmin(standard, axis=0), np.nanmax(standard, axis=0)])
        is_level = np.array([bool(DETAILS[keys[owner]].levels) for owner in owners])
        knots = quantiles[1:4].copy()
        # Most women have no positive node, so the median falls on the first knot.
        knots[1] = np.where(knots[1] > knots[0], knots[1], (knots[0] + knots[2]) / 2)
        for column, owner in enumerate(owners):
            if keys[owner] not in _CURVED or len(np.unique(centred[:10_000, column])) < 6:
                knots[:, column] = 0
        bounds = np.where(is_level, extremes, quantiles[[0, 4]])
        return cls(tuple(keys), owners, mean, spread, correlation, bounds, knots)

    def inputs(self, raw: np.ndarray) -> np.ndarray:
        """(rows, inputs) for ``raw`` of shape (rows, keys)."""
        standard = np.clip((_expand(self.keys, raw)[0] - self.mean) / self.spread, *self.bounds)
        for rows, gaps, slopes in self._gaps(raw):
            standard[np.ix_(rows, gaps)] = standard[np.ix_(rows, ~gaps)] @ slopes
        return np.clip(standard, *self.bounds)

    def doubts(self, raw: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Rows with missing details, and one independent step of 1 SD by which their inputs may be off."""
        for rows, gaps, slopes in self._gaps(raw):
            covariance = self.correlation[np.ix_(gaps, gaps)] - self.correlation[np.ix_(gaps, ~gaps)] @ slopes
            for direction in np.linalg.cholesky(covariance).T:
                step = np.zeros(len(gaps))
                step[gaps] = direction
                yield rows, step

    def _gaps(self, raw: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """For each pattern of missing details: its rows, its inputs, and their regression on the others."""
        missing = ~np.isfinite(raw)
        patterns = missing @ (1 << np.arange(len(self.keys)))
        order = np.argsort(patterns, kind="stable")
        for rows in np.split(order, np.flatnonzero(np.diff(patterns[order])) + 1):
            if rows.size and patterns[rows[0]]:
                gaps = missing[rows[0]][self.owners]
                known = self.correlation[~gaps]
                yield rows, gaps, np.linalg.solve(known[:, ~gaps], known[:, gaps])

    def with_splines(self, inputs: np.ndarray) -> np.ndarray:
        curved = np.flatnonzero((np.diff(self.knots, axis=0) > 0).all(axis=0))
        return np.column_stack(
            [inputs, *(spline_term(inputs[:, i], self.knots[:, i].tolist()) for i in curved)]
        )

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {f"encoder.{name}": value for name, value in vars(self).items() if name != "keys"}

    @classmethod
    def from_arrays(cls, keys: Sequence[str], arrays: Mapping[str, np.ndarray]) -> Self:
        names = ("owners", "mean", "spread", "correlation", "bounds", "knots")
        encoder = cls(tuple(keys), *(arrays[f"encoder.{name}"] for name in names))
        if not np.array_equal(encoder.owners, _expand(keys, np.zeros((1, len(keys))))[1]):
            raise ValueError("the inputs do not belong to the details")
        return encoder


@dataclass(frozen=True)
class Coverage:
    """How one woman's details stand to the cohort's."""

    missing: tuple[str, ...]
    withheld: tuple[str, ...]
    """Why no number is given. Empty when one is."""
    cautions: tuple[str, ...]

    def describe(self) -> list[str]:
        missing = [f"Missing: {labels(self.missing)}."] if self.missing else []
        return [*(f"No figure. {reason}" for reason in self.withheld), *self.cautions, *missing]


@dataclass(frozen=True)
class Support:
    """What the cohort held: (lowest, 1 %, 99 %, highest) of a measurement, or the count of each level."""

    spans: dict[str, list[float]]

    def __post_init__(self) -> None:
        if any(len(span) != (len(DETAILS[key].levels) or 4) for key, span in self.spans.items()):
            raise ValueError("a span does not fit its detail")

    @classmethod
    def fit(cls, keys: Sequence[str], raw: np.ndarray, banded: Mapping[str, tuple[float, float]]) -> Self:
        spans: dict[str, Any] = {}
        for key, column in zip(keys, raw.T, strict=True):
            known = column[np.isfinite(column)]
            if levels := DETAILS[key].levels:
                spans[key] = np.bincount(known.astype(int), minlength=len(levels)).tolist()
            elif key in banded:
                spans[key] = np.repeat(banded[key], 2).tolist()
            else:
                lowest, low, high, highest = np.quantile(known, [0, 0.01, 0.99, 1])
                spans[key] = [math.floor(lowest), math.floor(low), math.ceil(high), math.ceil(highest)]
        return cls(spans)

    def cover(self, cohort: Patients) -> list[Coverage]:
        """How each row stands. Some are beyond the model for a reason that is not among its details."""
        spread = {key: cohort.column(key) == DETAILS[key].encode(at) for key, at in DISTANT_SPREAD.items()}
        seen = np.any([rows for key, rows in spread.items() if key in self.spans], axis=0)
        unseen = np.any(list(spread.values()), axis=0) & ~seen
        reasons = ("The cohort holds only women.", "She has distant metastases, which this model leaves out.")
        return [
            self.check(row, compress(reasons, apply))
            for row, *apply in zip(cohort.matrix(list(self.spans)), cohort.male, unseen, strict=True)
        ]

    def check(self, row: np.ndarray, beyond: Iterable[str] = ()) -> Coverage:
        missing, cautions, withheld = [], [], list(beyond)
        for (key, span), value in zip(self.spans.items(), row.tolist(), strict=True):
            detail = DETAILS[key]
            hers = f"{detail.caption} {detail.show(value)}"
            if math.isnan(value):
                missing.append(key)
            elif math.isinf(value):
                withheld.append(f"{detail.label} could not be read, or is not a possible value.")
            elif detail.levels:
                if span[int(value)] < MIN_PER_LEVEL:
                    withheld.append(f"{hers}: the cohort has fewer than {MIN_PER_LEVEL} such women.")
            elif not span[0] <= value <= span[3]:
                withheld.append(f"{hers} is outside the cohort's range of {span[0]:g} to {span[3]:g}.")
            elif not span[1] <= value <= span[2]:
                cautions.append(f"{hers} is rare in the cohort, so the figures are less certain.")
        if len(missing) == len(self.spans):
            withheld.append("None of her details is known.")
        return Coverage(tuple(missing), tuple(withheld), tuple(cautions))
