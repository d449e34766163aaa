"""Compare the survival models and the paper's regressors on the same held-out women."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from clinical.cohorts import Intake, Patients
from clinical.extras import lacking
from clinical.recurrence import mclernon
from clinical.recurrence.curves import CANDIDATES
from clinical.recurrence.forest_grid import MIN_TREES
from clinical.recurrence.indicators import Indicators, group_details, items_of
from clinical.recurrence.model import RecurrenceModel
from clinical.recurrence.patients import choose_details, follow_up_of, select_followed
from clinical.recurrence.regressors import BASELINES
from clinical.recurrence.survival import SurvivalTimes
from clinical.recurrence.timing import Experiment, Timing
from clinical.recurrence.training import score_curves, validate
from clinical.recurrence.tuning import PAPER_BUDGET, SEARCHES, SwarmBudget
from clinical.splits import MAX_STUDY_ROWS, Split, check_at_least
from clinical.study import Sample
from formats.errors import InputError
from formats.progress import Progress, portion, silent

MODELS = ("default", *CANDIDATES, "mclernon", *BASELINES, *SEARCHES)
PROTOCOLS = ("nested", "paper")
PUBLISHED_TREES_AND_DEPTH = (412, 9)


@dataclass(frozen=True)
class Settings:
    details: Sequence[str] | None = None
    indicators: Indicators | None = None
    models: Sequence[str] = MODELS
    protocol: str = "nested"
    particles: int | None = None
    iterations: int | None = None
    trials: int | None = None
    max_trees: int | None = None
    seed: int = 0
    max_rows: int = MAX_STUDY_ROWS

    def __post_init__(self) -> None:
        check_at_least(self, particles=1, iterations=1, trials=1, max_trees=MIN_TREES, seed=0, max_rows=200)
        for name, allowed in (*((model, MODELS) for model in self.models), (self.protocol, PROTOCOLS)):
            if name not in allowed:
                raise InputError(f"“{name}” is not a choice here. Use: {', '.join(allowed)}.")

    @property
    def budget(self) -> SwarmBudget:
        """The protocol's own, except where a number is given."""
        usual = PAPER_BUDGET if self.protocol == "paper" else SwarmBudget()
        return replace(usual, **{name: getattr(self, name) for name in asdict(usual) if getattr(self, name)})


@dataclass(frozen=True)
class RecurrenceEvaluation:
    result: dict[str, Any]
    """JSON values."""
    timing: Timing | None = None


def evaluate(
    cohort: Patients,
    test: Patients | None = None,
    settings: Settings | None = None,
    progress: Progress = silent,
    fitted: RecurrenceModel | None = None,
) -> RecurrenceEvaluation:
    """Cross-validate on ``cohort``, or train on it and score on ``test``, or score a ``fitted`` model."""
    settings = settings or Settings()
    study = Sample.of(cohort, test, select_followed, settings.max_rows, settings.seed)
    keys = fitted.card.details if fitted else choose_details(study.train, settings.details)
    raw, follow_up = study.gather(lambda women: women.matrix(keys)), _follow_up(study)
    splits = study.splits(follow_up.event, settings.seed)
    result: dict[str, Any] = study.describe(keys) | {"skipped": {}}
    scored = study.train if test is None else test
    event = fitted.card.outcome if fitted else cohort.source.event
    result["notes"].append(f"The event is {event}.")
    if scored.source.event != event:
        result["notes"].append(
            f"For the tested women it is {scored.source.event}, which affects calibration."
        )
    if fitted:
        whole = splits if test else [Split(np.arange(0), np.arange(len(raw)))]
        scores = score_curves([fitted.curves], raw, follow_up, whole) | {"published_c_index": None}
        design = f"a stored model ({fitted.card.title}); women it was fitted on flatter it"
        return RecurrenceEvaluation(result | {"design": design, "models": {"default": scores}})
    progress(0, "Validating survival models")
    methods = ["default", *(name for name in CANDIDATES if name in settings.models)]
    models = {method: validate(keys, raw, follow_up, splits, method, settings.seed) for method in methods}
    if "mclernon" in settings.models:
        reference = study.gather(lambda women: women.matrix(mclernon.DETAILS))
        if np.isfinite(reference).all():
            models["mclernon"] = mclernon.validate(reference, follow_up, splits)
        else:
            result["skipped"]["mclernon"] = "it needs size, grade and nodes for every woman"
    published = mclernon.PUBLISHED.get(scored.source.key) if cohort.source.key == "rotterdam" else None
    for name, scores in models.items():
        scores["published_c_index"] = published if name in ("default", "mclernon") else None
    result["models"] = models
    return _with_timing(study, keys, settings, result, portion(progress, 0.1, 1))


def _follow_up(study: Sample) -> SurvivalTimes:
    return SurvivalTimes(
        study.gather(lambda women: follow_up_of(women).months),
        study.gather(lambda women: follow_up_of(women).event),
    )


def _with_timing(
    study: Sample, keys: Sequence[str], settings: Settings, result: dict[str, Any], progress: Progress
) -> RecurrenceEvaluation:
    names = [name for name in (*BASELINES, *SEARCHES) if name in settings.models]
    if "xgboost" in names and (why := lacking("xgboost")):
        result["skipped"]["xgboost"] = why
        names.remove("xgboost")
    if not names:
        return RecurrenceEvaluation(result)
    as_paper = settings.protocol == "paper"
    if as_paper:
        study = Sample.of(study.train, study.test, _as_in_the_paper, settings.max_rows, settings.seed)
    indicators = settings.indicators or group_details(keys)
    items = items_of(indicators)
    if absent := [item for item in items if not np.isfinite(study.train.column(item)).any()]:
        raise InputError(f"The table has no values for the item “{absent[0]}”. Correct the indicators.")
    follow_up = _follow_up(study)
    splits = study.splits(follow_up.event, settings.seed)[: 1 if as_paper else None]
    raw = study.gather(lambda women: women.matrix(items))
    timing = Experiment(indicators, raw, follow_up, settings.budget, settings.seed, as_paper).run(
        names, splits, progress
    )
    protocol = {
        "name": settings.protocol,
        "budget": asdict(settings.budget),
        "relapses_tested": len(timing.true_months),
        "intake": asdict(study.intake) if as_paper else None,
        "published_trees_and_depth": list(PUBLISHED_TREES_AND_DEPTH),
    }
    models = result["models"] | {
        name: each | {"published_c_index": None} for name, each in timing.models.items()
    }
    return RecurrenceEvaluation(result | timing.findings | {"protocol": protocol, "models": models}, timing)


def _as_in_the_paper(cohort: Patients, seen: Patients | None) -> tuple[Patients, Intake]:
    follow_up, age = follow_up_of(cohort), cohort.column("age_years")
    reasons = {
        "without a relapse": ~follow_up.event,
        "with a relapse outside 6 to 60 months": (follow_up.months < 6) | (follow_up.months > 60),
        "aged under 25 or over 65": (age < 25) | (age >= 66),
    }
    return cohort.select(reasons, seen)
