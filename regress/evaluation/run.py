"""Takes every entrant through the same folds and the same measures."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np

from formats.errors import InputError
from formats.progress import Progress, portion, silent
from regress.cohort import Cohort
from regress.evaluation.budget import Budget
from regress.evaluation.entrants import Entrant, Fold, HeldOut, Predictor
from regress.evaluation.folds import patient_folds
from regress.evaluation.results import HAUSDORFF, Result
from regress.evaluation.rows import Pool
from regress.evaluation.scores import score_case


@dataclass
class Tally:
    """What one entrant has done so far, by each case's place in the cohort."""

    entrant: Entrant
    scores: dict[int, dict[str, Any]] = field(default_factory=dict)
    answers: dict[int, np.ndarray] = field(default_factory=dict)
    folds: list[dict[str, Any]] = field(default_factory=list)
    fit_cpu_s: float = 0.0
    predict_cpu_s: float = 0.0

    def fit(self, fold: Fold) -> Predictor:
        started = time.process_time()
        predictor, chosen = self.entrant.fit(fold)
        self.fit_cpu_s += time.process_time() - started
        self.folds.append({"held_out": fold.held_out, **chosen})
        return predictor

    def score(self, number: int, unseen: HeldOut, predictor: Predictor) -> None:
        started = time.process_time()
        answer = predictor(unseen)
        self.predict_cpu_s += time.process_time() - started
        moves = answer.displacement_mm
        whole = moves.shape == (len(unseen.case.site.prepared.breast.skin_nodes), 3)
        if not (whole and all(np.isfinite(m).all() for m in (moves, answer.hidden_mm) if m is not None)):
            raise InputError(
                f"{self.entrant.label} gave no finite x, y and z for {unseen.case.record.name}. Check it."
            )
        self.scores[number] = score_case(unseen.case, answer)
        if not self.entrant.label.endswith(HAUSDORFF):
            self.answers[number] = answer.packed()

    def result(self) -> Result:
        cases = [self.scores[number] for number in sorted(self.scores)]
        names = dict.fromkeys(name for case in cases for name in case)
        untuned = any(fold.get("sweep") == [] for fold in self.folds)
        details = {
            "protocol": self.entrant.protocol,
            "notes": self.entrant.notes + ["One training patient is too few to tune on."] * untuned,
            "folds": self.folds,
            "fit_cpu_s": self.fit_cpu_s,
            "predict_cpu_ms": 1000 * self.predict_cpu_s / len(cases),
        }
        scores = {name: np.array([case.get(name, np.nan) for case in cases]) for name in names}
        return Result(self.entrant.label, scores, details)


def run_folds(
    cohort: Cohort, entrants: Sequence[Entrant], budget: Budget, progress: Progress = silent
) -> list[Tally]:
    if not cohort.records:
        raise InputError(f"The cohort in {cohort.folder} has no finished case to score. See its failures.")
    if len(cohort.patients) < 2 and any(entrant.learns for entrant in entrants):
        raise InputError(
            "Folds by patient need at least two patients, and this cohort has one. "
            "Simulate more, or score a stored model with --fitted."
        )

    @cache
    def pool() -> Pool:
        return Pool.draw(cohort, budget.most_rows, budget.most_rate, lambda _, stage: progress(0, stage))

    tallies, folds = [Tally(entrant) for entrant in entrants], patient_folds(cohort.patients)
    for number, held_out in enumerate(folds):
        training = [patient for patient in cohort.patients if patient not in held_out]
        within = portion(progress, number / len(folds), (number + 1) / len(folds))
        _run_fold(
            Fold(cohort, training, held_out, budget, pool, silent), tallies, within, number + 1, len(folds)
        )
    return tallies


def _run_fold(fold: Fold, tallies: list[Tally], progress: Progress, number: int, count: int) -> None:
    predictors: list[Predictor] = []
    started = time.monotonic()

    def fitting(*_: object) -> None:
        stage = f"Fold {number} of {count}: fitting {tallies[len(predictors)].entrant.label}"
        # A long search stays at one model for hours, and should not look stuck.
        minutes = int(time.monotonic() - started) // 60
        progress(
            0.8 * len(predictors) / len(tallies), stage + f", {minutes} min into the fold" * (minutes > 0)
        )

    fold = replace(fold, progress=fitting)
    for tally in tallies:
        predictors.append(tally.fit(fold))
    held = {n: r for n, r in enumerate(fold.cohort.records) if r.patient in fold.held_out}
    cases = replace(fold.cohort, records=tuple(held.values()))
    for done, (place, case) in enumerate(zip(held, cases, strict=True)):
        progress(0.8 + 0.2 * done / len(held), f"Fold {number} of {count}: scoring")
        unseen = HeldOut(case)
        for tally, predictor in zip(tallies, predictors, strict=True):
            tally.score(place, unseen, predictor)
