"""The diagnosis paper's experiments, under its own split and under leak-free ones."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from clinical.auc import auc
from clinical.microwave.learning import metrics
from clinical.microwave.learning.diagnosis import (
    PAPER_PROCESSINGS,
    best_topology,
    describe,
    feature_names,
    nearest_first,
    needs_position,
    topologies,
    vote_share,
)
from clinical.microwave.learning.nested import CrossValidation, Effort
from clinical.microwave.learning.results import MicrowaveEvaluation, Performance
from clinical.microwave.learning.study import ScanStudy
from formats.progress import Progress, portion

Features = dict[str, np.ndarray]


def describe_study(
    study: ScanStudy, processing: str, report: Callable[[], None] = lambda: None
) -> np.ndarray:
    """(scans, channels, features). ``report`` is called before each scan, so that it can cancel."""
    described = []
    for scan, record in zip(study.scans, study.records, strict=True):
        report()
        described.append(describe(scan, processing, record))
    return np.array(described)


def evaluate_diagnosis(study: ScanStudy, effort: Effort, progress: Progress) -> MicrowaveEvaluation:
    located = all(record.tumor_mm is not None for record in study.records)
    processings = ["default", *(name for name in PAPER_PROCESSINGS if located or not needs_position(name))]
    topology = best_topology(study.rig)
    evaluation = MicrowaveEvaluation("diagnosis", study.simulated, study.summary, effort.snr_db, [])
    levels = list(dict.fromkeys([None, effort.snr_db]))
    features: Features = {}
    for level, snr_db in enumerate(levels):
        noisy = study.with_noise(snr_db, effort.seed)
        for number, name in enumerate(processings):
            done = 0.5 * (level + number / len(processings)) / len(levels)
            report = partial(progress, done, f"{name}, {'with' if level else 'without'} added noise")
            features[name] = describe_study(noisy, name, report)
            for split in ("scan", "shape", "breast"):
                validation = CrossValidation(study, features[name], name, split, effort, report=report)
                if validation.folds:
                    evaluation.results.append(validation.result(topology, "splits", snr_db, topology.name))
                if split == "shape":
                    shares = validation.contributions(topology).round(4).tolist()
                    evaluation.contributions[name] = dict(
                        zip(feature_names(name, study.rig), shares, strict=True)
                    )
    evaluation.results.extend(_shuffled(study, features["default"], effort, portion(progress, 0.5, 0.6)))
    if effort.brief:
        return evaluation
    subsets = _gland_subsets(study)
    evaluation.results.extend(_by_gland(study, subsets, features, effort, portion(progress, 0.6, 0.7)))
    # The paper compares topologies on its middle breast, that of 5 % gland.
    scope, kept = (
        list(subsets.items())[len(subsets) // 2] if subsets else ("all", np.ones(len(study.scans), bool))
    )
    chosen = {name: features[name][kept] for name in processings[1:]}
    _compare_topologies(study.subset(kept), chosen, effort, evaluation, portion(progress, 0.7, 1))
    return replace(evaluation, topology_scans=f"{kept.sum()} scans ({scope})")


def _shuffled(
    study: ScanStudy, features: np.ndarray, effort: Effort, progress: Progress
) -> Iterator[Performance]:
    """Labels are shuffled among tumors, so a split that lets a model recognise a tumor scores above ½."""
    rng, topology = np.random.default_rng(effort.seed), best_topology(study.rig)
    of_shape = study.positive[np.unique(study.shapes, return_index=True)[1]]
    labellings = [rng.permutation(of_shape)[study.shapes] for _ in range(effort.shuffles)]
    for half, split in enumerate(("scan", "shape")):
        rounds = []
        for number, positive in enumerate(labellings):
            report = partial(progress, (half + number / len(labellings)) / 2, f"Shuffled labels by {split}")
            validation = CrossValidation(study, features, "default", split, effort, positive, report)
            rounds.append(validation.result(topology, "shuffled", effort.snr_db, topology.name))
        yield metrics.pooled(rounds)


def _gland_subsets(study: ScanStudy) -> dict[str, np.ndarray]:
    """The scans of each gland share, or of each third of them where there are many shares."""
    shares = np.array([record.gland_percent for record in study.records], dtype=float)
    known = np.unique(shares[~np.isnan(shares)])
    subsets = {}
    for run in np.array_split(known, 3):
        kept = np.isin(shares, run)
        if kept.any() and study.subset(kept).is_learnable:
            subsets["–".join(f"{share:g}" for share in np.unique(run[[0, -1]])) + " % gland"] = kept
    return subsets


def _by_gland(
    study: ScanStudy, subsets: dict[str, np.ndarray], features: Features, effort: Effort, progress: Progress
) -> Iterator[Performance]:
    """A model of its own for each gland share, as in the paper."""
    for number, (variant, kept) in enumerate(subsets.items()):
        subset, report = study.subset(kept), partial(progress, number / len(subsets), f"Breasts of {variant}")
        for name in features:
            validation = CrossValidation(subset, features[name][kept], name, "shape", effort, report=report)
            yield validation.result(best_topology(study.rig), "gland", effort.snr_db, variant)


def _compare_topologies(
    study: ScanStudy, features: Features, effort: Effort, evaluation: MicrowaveEvaluation, progress: Progress
) -> None:
    choices = topologies(study.rig)
    for number, name in enumerate(features):
        report = partial(progress, number / len(features), f"Antenna topologies for {name}")
        validation = CrossValidation(study, features[name], name, "shape", effort, report=report)
        for topology in choices:
            evaluation.results.append(validation.result(topology, "topology", effort.snr_db, topology.name))
        if all(record.tumor_mm is not None for record in study.records):
            order = nearest_first(study.rig, np.array([record.tumor_mm for record in study.records]))
            ranked = np.take_along_axis(validation.held_out(choices[-1]), order, axis=1)
            evaluation.nearest[name] = [
                round(auc(study.positive, vote_share(ranked[:, : last + 1])), 4)
                for last in range(order.shape[1])
            ]
