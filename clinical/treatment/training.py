"""Fit the classifier that validates best, and write its card."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from clinical.card import Card
from clinical.cohorts import Patients
from clinical.encoding import Encoder, Support
from clinical.sections import interval, percent
from clinical.splits import FOLDS, MAX_STUDY_ROWS, sample_rows, stratified_folds
from clinical.treatment.classifiers import CANDIDATES, choose
from clinical.treatment.model import TreatmentModel
from clinical.treatment.plans import (
    MIN_TO_SCORE,
    PLANS,
    choose_axis,
    choose_details,
    plan_names,
    received,
    select_treated,
)
from clinical.treatment.scores import HeldOutShares, score
from formats.progress import Progress, portion, silent

_LIMITS = (
    "It shows what patients received, which is not what was best for them or what is done today.",
    "Hospitals differ, so expect a lower AUC anywhere else. For research use.",
)


def train(
    cohort: Patients,
    features: str | Sequence[str] = "before-treatment",
    surgery: str | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> TreatmentModel:
    """``features`` is "before-treatment", "all" or a list of details; ``surgery`` is "type" or "any"."""
    axis = surgery or choose_axis(cohort)
    women, intake = select_treated(cohort, axis)
    keys = choose_details(women, features)
    raw, plans = women.matrix(keys), received(women, axis)
    rows = sample_rows(len(plans), MAX_STUDY_ROWS, seed)
    validation = _validate(keys, raw[rows], plans[rows], seed, portion(progress, 0, 0.7))
    encoder = Encoder.fit(keys, raw)
    inputs = encoder.inputs(raw)
    chosen = CANDIDATES[choose(encoder, inputs, plans, seed, portion(progress, 0.7, 0.85))]
    progress(0.85, "Fitting")
    classifier = chosen.fit(encoder, inputs, plans, seed)
    small = [
        f"Only {count} women received “{name}”: too few to score."
        for name, count in zip(plan_names(axis), np.bincount(plans, minlength=PLANS), strict=True)
        if count < MIN_TO_SCORE
    ]
    card = Card.of(
        women,
        intake,
        keys,
        outcome="which of eight plans of surgery, radiotherapy and chemotherapy a woman received",
        method=f"{chosen.description}; the best of {len(CANDIDATES)} candidates by cross-validated log loss",
        validation=validation,
        limits=[*_LIMITS, *small],
    )
    return TreatmentModel(card, encoder, Support.fit(keys, raw, women.source.banded), axis, classifier)


def _validate(
    keys: Sequence[str], raw: np.ndarray, plans: np.ndarray, seed: int, progress: Progress
) -> list[str]:
    splits = stratified_folds(plans, seed)
    shares = []
    for index, split in enumerate(splits):
        step = portion(lambda done, _: progress(done, "Validating"), index / FOLDS, (index + 1) / FOLDS)
        encoder = Encoder.fit(keys, raw[split.train])
        inputs = encoder.inputs(raw)
        training = (encoder, inputs[split.train], plans[split.train], seed)
        fitted = CANDIDATES[choose(*training, step)].fit(*training)
        shares.append(fitted.predict(encoder.with_splines(inputs[split.test])))
    held_out = HeldOutShares.of(plans, splits, shares)
    scores = score([held_out], plan_names("type"))
    lines = [f"{FOLDS} folds of {len(plans):,} women, the model chosen anew in each: {describe(scores)}"]
    high = held_out.shares > 0.6
    if high.sum() >= MIN_TO_SCORE:
        lines.append(
            f"Shares above 60 % averaged {percent(held_out.shares[high].mean())}; "
            f"of those women {percent(np.eye(PLANS)[plans][high].mean())} received that plan."
        )
    return lines


def describe(scores: dict[str, Any]) -> str:
    return (
        f"macro AUC {scores['auc']:.3f} (95 % interval {interval(scores['auc_interval'])}); "
        f"shares off by {100 * scores['calibration']['error']:.1f} points on average."
    )
