"""Compare the classifiers and the ways of selecting details. Every choice is made inside the folds."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from clinical.cohorts import Patients
from clinical.encoding import Encoder
from clinical.extras import lacking
from clinical.splits import MAX_STUDY_ROWS, Split, check_at_least, sample_rows
from clinical.study import Sample
from clinical.treatment import plans as eight
from clinical.treatment.classifiers import CANDIDATES, choose, frequencies
from clinical.treatment.learners import LEARNERS
from clinical.treatment.model import TreatmentModel
from clinical.treatment.scores import HeldOutShares, score
from clinical.treatment.selection import METHODS, Selector, by_detail
from clinical.treatment.shapley import shapley_values
from formats.errors import InputError
from formats.progress import Progress, portion, silent

MODELS = ("default", "frequency", "logistic", "factored", *LEARNERS)
PUBLISHED_AUC = {"default": 0.91, "tree": 0.88, "forest": 0.91, "xgboost": 0.89, "catboost": 0.89}
"""The paper's, on SEER with other classes and details. Beside ``default`` stands its best."""
_EXPLAINED_ROWS = 300


@dataclass(frozen=True)
class Settings:
    features: str | Sequence[str] = "before-treatment"
    surgery: str | None = None
    models: Sequence[str] = MODELS
    selection: bool = True
    seed: int = 0
    repeats: int | None = None
    """Fold seeds to average over: five unless the table has over 5,000 women."""
    max_rows: int = MAX_STUDY_ROWS

    def __post_init__(self) -> None:
        check_at_least(self, seed=0, repeats=1, max_rows=200)
        if unknown := set(self.models) - set(MODELS):
            raise InputError(f"There is no model “{min(unknown)}”. Use: {', '.join(MODELS)}.")


@dataclass(frozen=True)
class Explanation:
    model: str
    unit: str
    raw: np.ndarray  # (women, details)
    values: np.ndarray  # (women, details, plans)


@dataclass(frozen=True)
class TreatmentEvaluation:
    result: dict[str, Any]
    """JSON values."""
    held_out: dict[str, HeldOutShares] = field(default_factory=dict)
    """The first fold seed's predictions, by model, and after selection by "model/method"."""
    explanation: Explanation | None = None


@dataclass(frozen=True)
class _Data:
    keys: tuple[str, ...]
    raw: np.ndarray
    plans: np.ndarray
    names: list[str]

    def encode(self, split: Split) -> tuple[Encoder, np.ndarray, np.ndarray]:
        encoder = Encoder.fit(self.keys, self.raw[split.train])
        return encoder, encoder.inputs(self.raw[split.train]), encoder.inputs(self.raw[split.test])


def evaluate(
    cohort: Patients,
    test: Patients | None = None,
    settings: Settings | None = None,
    progress: Progress = silent,
    fitted: TreatmentModel | None = None,
) -> TreatmentEvaluation:
    """Cross-validate on ``cohort``, or train on it and score on ``test``, or score a ``fitted`` model."""
    settings = settings or Settings()
    axis = fitted.axis if fitted else settings.surgery or eight.choose_axis(cohort)
    study = Sample.of(
        cohort,
        test,
        lambda women, seen: eight.select_treated(women, axis, seen),
        settings.max_rows,
        settings.seed,
    )
    keys = fitted.encoder.keys if fitted else eight.choose_details(study.train, settings.features)
    plans = study.gather(lambda women: eight.received(women, axis))
    data = _Data(keys, study.gather(lambda women: women.matrix(keys)), plans, eight.plan_names(axis))
    scored = plans if test is None else plans[len(study.train) :]
    counts = np.bincount(scored, minlength=eight.PLANS).tolist()
    result = study.describe(keys) | {
        "surgery_axis": axis,
        "class_counts": dict(zip(data.names, counts, strict=True)),
        "too_small_to_score": [
            name for name, n in zip(data.names, counts, strict=True) if n < eight.MIN_TO_SCORE
        ],
    }
    if fitted:
        held_out = HeldOutShares(scored, np.zeros(len(scored)), fitted.shares(data.raw[-len(scored) :]))
        models = {"default": score([held_out], data.names) | {"published_auc": PUBLISHED_AUC["default"]}}
        design = f"a stored model ({fitted.card.title}); women it was fitted on flatter it"
        return TreatmentEvaluation(
            result | {"design": design, "models": models, "skipped": {}}, {"default": held_out}
        )
    return _run(study, data, settings, result, progress)


def _run(
    study: Sample, data: _Data, settings: Settings, result: dict[str, Any], progress: Progress
) -> TreatmentEvaluation:
    wanted = [name for name in MODELS if name == "default" or name in settings.models]
    skipped = {name: why for name in wanted if name in LEARNERS and (why := lacking(LEARNERS[name].library))}
    names = [name for name in wanted if name not in skipped]
    repeats = settings.repeats or (5 if study.test is None and len(study.train) <= 5000 else 1)
    seeds = range(settings.seed, settings.seed + repeats)
    rounds = {seed: study.splits(data.plans, seed) for seed in seeds}
    passes, models = _compare(data, names, rounds, portion(progress, 0, 0.4))
    held_out = {name: each[0] for name, each in passes.items()}
    methods = [method for method in METHODS if settings.selection]
    if methods and (why := lacking("shap")):
        skipped["SHAP selection"] = why
        methods = [method for method in methods if "shap" not in method]
    selection = {}
    learners = [name for name in names if name in LEARNERS and methods]
    splits = rounds[settings.seed]
    for index, name in enumerate(learners):
        step = portion(progress, 0.4 + 0.55 * index / len(learners), 0.4 + 0.55 * (index + 1) / len(learners))
        after, selection[name] = _select(data, name, methods, splits, settings.seed, step)
        held_out |= after
    progress(0.95, "Explaining")
    explanation = _explain(data, splits[0], "catboost" in names and not lacking("shap"), settings.seed)
    means = np.abs(explanation.values).mean(axis=0).T.tolist()
    by_plan = {
        name: dict(zip(data.keys, row, strict=True)) for name, row in zip(data.names, means, strict=True)
    }
    shap = {"model": explanation.model, "unit": explanation.unit, "mean_absolute": by_plan}
    found = {"seeds": list(seeds), "models": models, "selection": selection, "shap": shap, "skipped": skipped}
    return TreatmentEvaluation(result | found, held_out, explanation)


def _compare(
    data: _Data, names: Sequence[str], rounds: dict[int, list[Split]], progress: Progress
) -> tuple[dict[str, list[HeldOutShares]], dict[str, dict[str, Any]]]:
    passes = defaultdict(list)
    importances: dict[str, list[Any]] = defaultdict(list)
    chosen: Counter[str] = Counter()
    for done, (seed, splits) in enumerate(rounds.items()):
        progress(done / len(rounds), f"Comparing models, fold seed {seed}")
        folds = [_fold(data, names, split, seed) for split in splits]
        chosen.update(choice for _, _, choice in folds)
        for name in names:
            passes[name].append(
                HeldOutShares.of(data.plans, splits, [shares[name] for shares, _, _ in folds])
            )
            importances[name] += [weights[name] for _, weights, _ in folds if name in weights]
    models = {
        name: score(passes[name], data.names) | {"published_auc": PUBLISHED_AUC.get(name)} for name in names
    }
    models["default"]["chosen"] = dict(chosen)
    for name in set(names) & set(LEARNERS):
        mean = np.mean(importances[name], axis=0)
        models[name]["importances"] = dict(zip(data.keys, (mean / (mean.sum() or 1)).tolist(), strict=True))
    return passes, models


def _fold(
    data: _Data, names: Sequence[str], split: Split, seed: int
) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray], str]:
    """Each model's shares for the tested women, the importances, and the default's choice."""
    encoder, inputs, test_inputs = data.encode(split)
    plans = data.plans[split.train]
    choice = choose(encoder, inputs, plans, seed)
    candidate = cache(lambda name: CANDIDATES[name].fit(encoder, inputs, plans, seed))
    shares, importances = {}, {}
    for name in names:
        if name == "frequency":
            shares[name] = np.tile(frequencies(plans), (len(split.test), 1))
        elif name in LEARNERS:
            fitted = LEARNERS[name].fit(inputs, plans, seed)
            shares[name] = fitted.predict(test_inputs)
            importances[name] = np.bincount(encoder.owners, fitted.importances())
        else:
            shares[name] = candidate(choice if name == "default" else name).predict(
                encoder.with_splines(test_inputs)
            )
    return shares, importances, choice


def _select(
    data: _Data, name: str, methods: Sequence[str], splits: Sequence[Split], seed: int, progress: Progress
) -> tuple[dict[str, HeldOutShares], dict[str, dict[str, Any]]]:
    learner = LEARNERS[name]
    shares, choices = defaultdict(list), defaultdict(list)
    for done, split in enumerate(splits):
        progress(done / len(splits), f"Selecting details for {name}")
        encoder, inputs, test_inputs = data.encode(split)
        plans = data.plans[split.train]
        selector = Selector(learner, inputs, encoder.owners, plans, seed)
        refitted = {}
        for method in methods:
            choice = selector.select(method)
            if choice not in refitted:
                columns = choice.columns(encoder.owners)
                fitted = learner.fit(inputs[:, columns], plans, seed, choice.setting)
                refitted[choice] = fitted.predict(test_inputs[:, columns])
            shares[method].append(refitted[choice])
            choices[method].append(choice)
    held_out, results = {}, {}
    for method in methods:
        held_out[f"{name}/{method}"] = after = HeldOutShares.of(data.plans, splits, shares[method])
        dropped = Counter(
            key for each in choices[method] for i, key in enumerate(data.keys) if i not in each.kept
        )
        results[method] = score([after], data.names) | {
            "dropped_in_folds": dict(dropped.most_common()),
            "settings": {learner.parameter: [each.setting for each in choices[method]]},
        }
    return held_out, results


def _explain(data: _Data, split: Split, with_catboost: bool, seed: int) -> Explanation:
    """SHAP values of held-out women: CatBoost's as in the paper, or else the default model's."""
    encoder, inputs, test_inputs = data.encode(split)
    plans = data.plans[split.train]
    rows = sample_rows(len(split.test), _EXPLAINED_ROWS, seed)
    raw = data.raw[split.test][rows]
    if with_catboost:
        values = LEARNERS["catboost"].fit(inputs, plans, seed).shap_values(test_inputs[rows])
        return Explanation("catboost", "log odds", raw, by_detail(values, encoder.owners))
    fitted = CANDIDATES[choose(encoder, inputs, plans, seed)].fit(encoder, inputs, plans, seed)
    values = shapley_values(lambda women: fitted.predict(encoder.with_splines(encoder.inputs(women))), raw)
    return Explanation("default", "share", raw, values)
