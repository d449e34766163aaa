"""Train or evaluate on a study. Its labels say whether the task is diagnosis or detection."""

import os
from dataclasses import asdict, replace
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from clinical.auc import auc
from clinical.microwave.learning import metrics
from clinical.microwave.learning.detection import CLASSIFIERS, DEFAULT_CLASSIFIER, fit_classifier, patterns
from clinical.microwave.learning.detection_study import evaluate_detection
from clinical.microwave.learning.diagnosis import best_topology, scan_score, vote_share
from clinical.microwave.learning.diagnosis_study import describe_study, evaluate_diagnosis
from clinical.microwave.learning.model import MicrowaveCard, MicrowaveModel
from clinical.microwave.learning.nested import CrossValidation, Effort, fit_forest
from clinical.microwave.learning.results import MicrowaveEvaluation
from clinical.microwave.learning.splits import make_folds, matched_pairs
from clinical.microwave.learning.study import FEWEST_PER_CLASS, ScanStudy
from clinical.microwave.rigs import channel_angles_deg, usual_snr_db
from clinical.microwave.simulator.fdtd import SIMULATOR_VERSION
from formats.errors import InputError
from formats.microwave import check_snr
from formats.microwave_index import LABELS
from formats.progress import Progress, silent

METHODS = {"diagnosis": ("default", "FE"), "detection": ("default", *CLASSIFIERS)}
"""Those that can be stored. TW and TW+FE need the tumor's true position, which a new scan lacks."""


def evaluate(
    study: ScanStudy, effort: Effort | None = None, progress: Progress = silent
) -> MicrowaveEvaluation:
    """Run the paper's experiments as the scans are, and with noise added."""
    effort = _checked(study, effort)
    if effort.snr_db is None:
        effort = replace(effort, snr_db=usual_snr_db(study.rig))
    with threadpool_limits(1):
        return (evaluate_diagnosis if study.task == "diagnosis" else evaluate_detection)(
            study, effort, progress
        )


def train(
    study: ScanStudy, method: str = "default", effort: Effort | None = None, progress: Progress = silent
) -> MicrowaveModel:
    """Fit on every scan. The card's scores come from cross-validating the same procedure."""
    effort = _checked(study, effort)
    known = {name.casefold(): name for name in METHODS[study.task]}
    if method.casefold() not in known:
        raise InputError(
            f"A {study.task} model cannot use {method}. Choose one of {', '.join(known.values())}."
        )
    study = study.with_noise(effort.snr_db, effort.seed)
    levels = [scan.level for scan in study.scans]
    card = MicrowaveCard(
        study.task,
        known[method.casefold()],
        study.summary,
        SIMULATOR_VERSION if study.simulated else None,
        effort.snr_db,
        threshold=0.5,
        held_out={},
        levels=(min(levels), max(levels)),
        has_reference=study.scans[0].reference is not None,
        settings=[],
    )
    with threadpool_limits(1):
        return (_train_diagnosis if study.task == "diagnosis" else _train_detection)(
            study, card, effort, progress
        )


def score_model(model: MicrowaveModel, study: ScanStudy) -> tuple[float, float, float]:
    """A stored model's AUC with its 95 % interval. It means something only on scans it was not trained on."""
    if study.task != model.card.task or len(set(study.positive)) < 2:
        no, yes = LABELS[model.card.task]
        raise InputError(f"The model needs scans labelled {no} and {yes}, but there are {study.summary}.")
    scores = np.array([model.classify(scan).score for scan in study.scans])
    groups = study.shapes if study.task == "diagnosis" else study.women
    return auc(study.positive, scores), *metrics.auc_interval(study.positive, scores, groups)


def _checked(study: ScanStudy, effort: Effort | None) -> Effort:
    effort = effort or Effort()
    effort = replace(effort, jobs=os.cpu_count() if effort.jobs is None else effort.jobs)
    if min(effort.trials, effort.rounds, effort.shuffles, effort.jobs or 0, effort.seed + 1) < 1:
        raise InputError("Trials, rounds, shuffles and jobs must be 1 or more, and the seed 0 or more.")
    check_snr(effort.snr_db)
    if not study.is_learnable:
        unit = "tumors" if study.task == "diagnosis" else "women"
        raise InputError(
            f"Learning needs {FEWEST_PER_CLASS} {unit} in each class, but there are {study.summary}. "
            "Add scans."
        )
    return effort


def _train_diagnosis(
    study: ScanStudy, card: MicrowaveCard, effort: Effort, progress: Progress
) -> MicrowaveModel:
    features = describe_study(study, card.method, partial(progress, 0, "Describing the channels"))
    topology = best_topology(study.rig)
    for number, split in enumerate(("shape", "breast")):
        report = partial(progress, 0.1 + 0.4 * number, f"Cross-validating by {split}")
        validation = CrossValidation(study, features, card.method, split, effort, report=report)
        if validation.folds:
            result = validation.result(topology, "splits", effort.snr_db)
            card.held_out[split] = result.auc, *result.interval
    rng, forests, out_of_bag = np.random.default_rng(effort.seed), {}, []
    bags = matched_pairs(study, study.positive)
    for (angle,) in topology.forests:
        progress(0.9, "Fitting on all scans")
        chosen = features[:, channel_angles_deg(study.rig) == angle]
        forest, settings = fit_forest(chosen, study.positive, bags, effort.trials, rng)
        forests[angle] = forest.trees
        out_of_bag.append(forest.out_of_bag.reshape(chosen.shape[:2]))
        card.settings.append({"angle_deg": angle, **asdict(settings)})
    threshold = metrics.best_threshold(study.positive, scan_score(np.hstack(out_of_bag), card.method))
    return MicrowaveModel(replace(card, threshold=threshold), study.rig, forests, None)


def _train_detection(
    study: ScanStudy, card: MicrowaveCard, effort: Effort, progress: Progress
) -> MicrowaveModel:
    name = DEFAULT_CLASSIFIER if card.method == "default" else card.method
    rows, positive = np.array([patterns(scan) for scan in study.scans]), study.positive
    rng, (_, signals, width) = np.random.default_rng(effort.seed), rows.shape
    folds, scores = make_folds(study, positive, "woman", rng), np.zeros(len(rows))
    for number, fold in enumerate(folds):
        progress(number / (len(folds) + 1), "Cross-validating by woman")
        fitted = fit_classifier(
            name, rows[fold.train].reshape(-1, width), positive[fold.train].repeat(signals), rng
        )
        scores[fold.test] = vote_share(fitted.score(rows[fold.test].reshape(-1, width)).reshape(-1, signals))
    if folds:
        card.held_out["woman"] = (
            auc(positive, scores),
            *metrics.auc_interval(positive, scores, study.women),
        )
    progress(0.9, "Fitting on all scans")
    classifier = fit_classifier(name, rows.reshape(-1, width), positive.repeat(signals), rng)
    return MicrowaveModel(replace(card, method=name), study.rig, {}, classifier)
