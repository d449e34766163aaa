"""Nested cross-validation of the diagnosis forests: tuning and the threshold see training scans only."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from clinical.auc import auc
from clinical.microwave.learning import metrics
from clinical.microwave.learning.diagnosis import Topology, needs_position, scan_score
from clinical.microwave.learning.forest import Binned, ForestSettings, GroupedForest
from clinical.microwave.learning.results import Performance
from clinical.microwave.learning.splits import make_folds, matched_pairs
from clinical.microwave.learning.study import ScanStudy
from clinical.microwave.learning.tuning import TRIALS, tune
from clinical.microwave.rigs import channel_angles_deg
from clinical.splits import Split, tested


@dataclass(frozen=True)
class Effort:
    """How much work a study may spend, and where its randomness starts."""

    trials: int = TRIALS  # of the Bayesian search, for each forest
    rounds: int = 25  # of Monte Carlo validation
    shuffles: int = 4
    snr_db: float | None = None  # of the noise to add
    seed: int = 0
    jobs: int | None = None
    brief: bool = False  # leaves out the studies of topology, gland share and training share


def fit_forest(
    features: np.ndarray, positive: np.ndarray, groups: np.ndarray, trials: int, rng: np.random.Generator
) -> tuple[GroupedForest, ForestSettings]:
    """Tune and fit on (scans, channels, features), each channel being one observation."""
    channels = features.shape[1]
    rows = features.reshape(-1, features.shape[2]), positive.repeat(channels), groups.repeat(channels)
    settings = tune(*rows, trials, rng)
    return Binned(*rows).grow(settings, rng), settings


class CrossValidation:
    """One study, processing and split. A forest is fitted once, however many topologies use it."""

    def __init__(
        self,
        study: ScanStudy,
        features: np.ndarray,
        processing: str,
        split: str,
        effort: Effort,
        positive: np.ndarray | None = None,
        report: Callable[[], None] = lambda: None,
    ) -> None:
        """``report`` is called before each fit, from any thread, so that it can cancel."""
        self._report = report
        self.positive = study.positive if positive is None else positive
        self.folds = make_folds(study, self.positive, split, np.random.default_rng(effort.seed))
        self._features, self._processing, self._split, self._effort = features, processing, split, effort
        self._shapes, self._angles = study.shapes, channel_angles_deg(study.rig)
        self._bags = matched_pairs(study, self.positive, by_scan=split == "scan")
        self._fitted: dict[tuple[int, ...], list[tuple[np.ndarray, np.ndarray]]] = {}

    def channel_scores(self, topology: Topology) -> np.ndarray:
        """(folds, scans, channels): out of bag for training scans, held out for test scans, else NaN."""
        scores = np.full((len(self.folds), *self._features.shape[:2]), np.nan)
        for angles in topology.forests:
            scores[..., np.isin(self._angles, angles)] = [answers for answers, _ in self._fit(angles)]
        return scores

    def held_out(self, topology: Topology) -> np.ndarray:
        """(scans, channels), each scan from the fold that tested it."""
        return self.channel_scores(topology)[self._tested_in, np.arange(len(self.positive))]

    def contributions(self, topology: Topology) -> np.ndarray:
        return np.mean([shares for angles in topology.forests for _, shares in self._fit(angles)], axis=0)

    def result(self, topology: Topology, part: str, snr_db: float | None, variant: str = "") -> Performance:
        positive, channels = self.positive, self.held_out(topology)
        scores, used = scan_score(channels, self._processing), ~np.isnan(channels[0])
        thresholds = [
            metrics.best_threshold(positive[fold.train], scan_score(answers[fold.train], self._processing))
            for fold, answers in zip(self.folds, self.channel_scores(topology), strict=True)
        ]
        called = scores >= np.array(thresholds)[self._tested_in]
        matrix = metrics.confusion(positive, called)
        return Performance(
            part,
            self._processing,
            self._split,
            snr_db,
            auc=auc(positive, scores),
            interval=metrics.auc_interval(positive, scores, self._shapes),
            roc=metrics.roc(positive, scores).round(3).tolist(),
            confusion=matrix.tolist(),
            rates=metrics.rates(matrix),
            channel_auc=auc(positive.repeat(used.sum()), channels[:, used].ravel()),
            variant=variant,
            thresholds=np.round(thresholds, 3).tolist(),
            needs_position=needs_position(self._processing),
        )

    @property
    def _tested_in(self) -> np.ndarray:
        scans, folds = tested(self.folds)
        return folds[np.argsort(scans)]

    def _fit(self, angles: tuple[int, ...]) -> list[tuple[np.ndarray, np.ndarray]]:
        if angles in self._fitted:
            return self._fitted[angles]
        features = self._features[:, np.isin(self._angles, angles)]
        _, channels, width = features.shape

        def fit(number: int, fold: Split) -> tuple[np.ndarray, np.ndarray]:
            self._report()
            rng = np.random.default_rng([self._effort.seed, number, *angles])
            training = features[fold.train], self.positive[fold.train], self._bags[fold.train]
            forest, _ = fit_forest(*training, self._effort.trials, rng)
            answers = np.full(features.shape[:2], np.nan)
            answers[fold.train] = forest.out_of_bag.reshape(-1, channels)
            answers[fold.test] = forest.trees.predict(features[fold.test].reshape(-1, width)).reshape(
                -1, channels
            )
            return answers, forest.contributions

        with ThreadPoolExecutor(self._effort.jobs) as pool:
            self._fitted[angles] = list(pool.map(fit, range(len(self.folds)), self.folds))
        return self._fitted[angles]
