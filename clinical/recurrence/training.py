"""Fit the survival model that validates best, and write its card."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from clinical.card import Card
from clinical.cohorts import Patients
from clinical.encoding import Support
from clinical.recurrence.curves import CANDIDATES, Curves, choose, supported_months
from clinical.recurrence.model import RecurrenceModel
from clinical.recurrence.patients import choose_details, follow_up_of, select_followed
from clinical.recurrence.survival import FIVE_YEARS, SurvivalTimes, calibration, concordance_scores
from clinical.sections import interval
from clinical.splits import FOLDS, MAX_STUDY_ROWS, Split, sample_rows, stratified_folds, tested
from formats.progress import Progress, silent

_LIMITS = (
    "Treatment is not an input, so the curve reflects the care of the cohort's time, not today's.",
    "The interval covers the cohort's size and missing details, not differences between hospitals or eras.",
    "For research use.",
)


def train(
    cohort: Patients, details: Sequence[str] | None = None, seed: int = 0, progress: Progress = silent
) -> RecurrenceModel:
    """Without ``details``, every routine one that the table holds is used."""
    women, intake = select_followed(cohort)
    keys = choose_details(women, details)
    raw, follow_up = women.matrix(keys), follow_up_of(women)
    progress(0, "Validating")
    rows = sample_rows(len(raw), MAX_STUDY_ROWS, seed)
    sample = follow_up.take(rows)
    scores = validate(keys, raw[rows], sample, stratified_folds(sample.event, seed), "default", seed)
    progress(0.8, "Fitting")
    curves = Curves.fit(keys, raw, follow_up, choose(keys, raw, follow_up, seed))
    periods = ", fitted apart before and after five years" * (len(curves.periods) > 1)
    card = Card.of(
        women,
        intake,
        keys,
        outcome=women.source.event,
        method=f"{CANDIDATES[curves.method]}{periods}; the better of two candidates by cross-validation",
        validation=[
            f"{FOLDS} folds of {len(rows):,} women, the model chosen anew in each: {describe(scores)}"
        ],
        limits=[f"Follow-up supports the curve to {curves.last_month} months.", *_LIMITS],
    )
    return RecurrenceModel(card, Support.fit(keys, raw, women.source.banded), curves)


def validate(
    keys: Sequence[str],
    raw: np.ndarray,
    follow_up: SurvivalTimes,
    splits: Sequence[Split],
    method: str,
    seed: int,
) -> dict[str, Any]:
    """Score a candidate, or as "default" the choice between them, on the tested women."""
    fits = []
    for split in splits:
        training = (keys, raw[split.train], follow_up.take(split.train))
        fits.append(Curves.fit(*training, choose(*training, seed) if method == "default" else method))
    return score_curves(fits, raw, follow_up, splits) | {"chosen": [fit.method for fit in fits]}


def score_curves(
    fits: Sequence[Curves], raw: np.ndarray, follow_up: SurvivalTimes, splits: Sequence[Split]
) -> dict[str, Any]:
    rows, folds = tested(splits)
    observed = follow_up.take(rows)
    supported = min(supported_months(observed), *(fit.last_month for fit in fits))

    def risk(months: int) -> np.ndarray:
        return np.concatenate(
            [fit.risk(raw[split.test], months) for fit, split in zip(fits, splits, strict=True)]
        )

    first = min(FIVE_YEARS, supported)
    return concordance_scores(observed, risk(FIVE_YEARS), folds) | {
        "calibration": calibration(observed, risk(first), first),
        "calibration_10_years": calibration(observed, risk(120), 120) if supported >= 120 else None,
    }


def describe(scores: dict[str, Any]) -> str:
    fit = scores["calibration"]
    return (
        f"five-year concordance {scores['c_index']:.3f} "
        f"(95 % interval {interval(scores['c_index_interval'])}); "
        f"observed over expected events by {fit['months']} months {fit['observed_over_expected']:.2f} "
        f"({interval(fit['interval'], '.2f')})."
    )
