"""The paper's experiment: predict the month of a relapse from indicators, with and without tuning."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from clinical.recurrence.forest_grid import ForestGrid, Loss, forest
from clinical.recurrence.indicators import Composer, Indicators
from clinical.recurrence.regressors import fit_baseline, misses, time_scores
from clinical.recurrence.survival import SurvivalTimes, concordance_scores
from clinical.recurrence.swarm import SearchResult
from clinical.recurrence.tuning import SEARCHES, SwarmBudget, study_indicators, tune
from clinical.splits import Split, sample_rows, stratified_folds, tested
from formats.progress import Progress

_MAX_RELAPSES = 2_000


@dataclass(frozen=True)
class Timing:
    models: dict[str, dict[str, Any]]
    findings: dict[str, Any]
    true_months: np.ndarray  # of the tested women who relapsed
    predicted_months: dict[str, np.ndarray]
    searches: dict[str, SearchResult]
    """Those of the first split."""


@dataclass(frozen=True)
class Experiment:
    indicators: Indicators
    raw: np.ndarray  # (women, items)
    follow_up: SurvivalTimes
    budget: SwarmBudget
    seed: int
    tune_on_test: bool
    """The paper's protocol: the swarm sees the tested women, and minimises the share of misses."""

    def run(self, names: Sequence[str], splits: Sequence[Split], progress: Progress) -> Timing:
        predicted, settings = defaultdict(list), defaultdict(list)
        searches: dict[str, SearchResult] = {}
        tuned = [name for name in names if name in SEARCHES]
        for done, split in enumerate(splits):
            progress(done / (len(splits) + 1), "Predicting the month of relapse")
            train, _, inputs = self._compose(split)
            months = self.follow_up.months[train]
            for name in names:
                if name not in tuned:
                    predicted[name].append(
                        fit_baseline(name, inputs[train], months, self.seed)(inputs[split.test])
                    )
            if not tuned:
                continue
            grid = self._grid(inputs, train, split)
            for name in tuned:
                setting, search = tune(grid, name, self.budget, self.seed)
                searches.setdefault(name, search)
                settings[name].append(setting)
                fitted = forest(*setting, self.seed).fit(inputs[train], months)
                predicted[name].append(fitted.predict(inputs[split.test]))
        progress(len(splits) / (len(splits) + 1), "Studying each indicator")
        findings = self._findings(splits[0], with_objectives="forest-mopso" in tuned)
        rows, folds = tested(splits)
        observed = self.follow_up.take(rows)
        answers = {name: np.concatenate(predicted[name]) for name in names}
        models = {
            name: concordance_scores(observed, -months, folds)
            | time_scores(observed, months)
            | ({"trees_and_depth": list(map(list, settings[name]))} if name in tuned else {})
            for name, months in answers.items()
        }
        of_relapses = {name: months[observed.event] for name, months in answers.items()}
        return Timing(models, findings, observed.months[observed.event], of_relapses, searches)

    def _compose(self, split: Split) -> tuple[np.ndarray, Composer, np.ndarray]:
        """The training women who relapsed, the indicators screened on them, and everyone's values."""
        train = split.train[self.follow_up.event[split.train]]
        train = train[sample_rows(len(train), _MAX_RELAPSES, self.seed)]
        composer = Composer.fit(self.indicators, self.raw[train], self.follow_up.months[train])
        return train, composer, composer.transform(self.raw)

    def _grid(self, inputs: np.ndarray, train: np.ndarray, split: Split) -> ForestGrid:
        loss: Loss = misses if self.tune_on_test else np.abs
        if self.tune_on_test:
            inner = [Split(train, split.test)]
        else:
            folds = stratified_folds(self.follow_up.months[train] // 12, self.seed, 3)
            inner = [Split(train[fold.train], train[fold.test]) for fold in folds]
        return ForestGrid.fit(inputs, self.follow_up.months, inner, loss, self.budget.max_trees, self.seed)

    def _findings(self, split: Split, with_objectives: bool) -> dict[str, Any]:
        train, composer, inputs = self._compose(split)
        findings = {
            "indicators": {name: dict(self.indicators[name]) for name in composer.names},
            "screening": composer.screening,
            "objective": "share of misses" if self.tune_on_test else "mean error in months",
        }
        if not with_objectives:
            return findings
        grids = [self._grid(column[:, None], train, split) for column in inputs.T]
        return findings | {"per_indicator": study_indicators(grids, composer.names, self.budget, self.seed)}
