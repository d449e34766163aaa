"""Backward elimination of details by importance (RFE) or by SHAP, alone or joined with tuning.

A selector sees only the training women of one fold. It fits on three quarters of them and judges on the rest.
"""

from dataclasses import dataclass

import numpy as np

from clinical.splits import sample_rows, stratified_folds
from clinical.treatment.classifiers import log_loss
from clinical.treatment.learners import FittedLearner, Learner

METHODS = {
    "rfe": ("rfe", False),
    "rfe+tuning": ("rfe", True),
    "shap": ("shap", False),
    "shap+tuning": ("shap", True),
}
_PATIENCE = 2
_EXPLAINED_ROWS = 40
_MAX_ROWS = 4_000


@dataclass(frozen=True)
class Selection:
    kept: tuple[int, ...]
    """Indices of details."""
    setting: float

    def columns(self, owners: np.ndarray) -> np.ndarray:
        return np.isin(owners, self.kept)


def by_detail(values: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """Sum (rows, inputs, plans) over the inputs of each detail."""
    return np.stack([values[:, owners == owner].sum(axis=1) for owner in np.unique(owners)], axis=1)


class Selector:
    def __init__(
        self, learner: Learner, inputs: np.ndarray, owners: np.ndarray, plans: np.ndarray, seed: int
    ):
        rows = sample_rows(len(plans), _MAX_ROWS, seed)
        self._learner, self._owners, self._seed = learner, owners, seed
        self._inputs, self._plans = inputs[rows], plans[rows]
        self._split = stratified_folds(self._plans, seed, 4)[0]
        self._tried: dict[Selection, tuple[FittedLearner, float]] = {}
        self._best: dict[tuple[str, float], Selection] = {}

    def select(self, method: str) -> Selection:
        """Joined with tuning, every setting gets an elimination of its own, and the best pair wins."""
        ranking, tuned = METHODS[method]
        settings = self._learner.settings if tuned else self._learner.settings[:1]
        for setting in settings:
            if (ranking, setting) not in self._best:
                self._best[ranking, setting] = self._eliminate(ranking, setting)
        return min((self._best[ranking, setting] for setting in settings), key=self._loss)

    def _eliminate(self, ranking: str, setting: float) -> Selection:
        best = current = Selection(tuple(np.unique(self._owners).tolist()), setting)
        while len(current.kept) > max(2, len(best.kept) - _PATIENCE):
            weakest = current.kept[int(np.argmin(self._importance(current, ranking)))]
            current = Selection(tuple(each for each in current.kept if each != weakest), setting)
            best = min(current, best, key=self._loss)
        return best

    def _importance(self, choice: Selection, ranking: str) -> np.ndarray:
        fitted, columns = self._try(choice)[0], choice.columns(self._owners)
        if ranking == "rfe":
            values = fitted.importances()[None, :, None]
        else:
            rows = self._split.test[sample_rows(len(self._split.test), _EXPLAINED_ROWS, self._seed)]
            values = fitted.shap_values(self._inputs[rows][:, columns])
        return np.abs(by_detail(values, self._owners[columns])).mean(axis=(0, 2))

    def _loss(self, choice: Selection) -> float:
        return self._try(choice)[1]

    def _try(self, choice: Selection) -> tuple[FittedLearner, float]:
        if choice not in self._tried:
            inputs, train, test = (
                self._inputs[:, choice.columns(self._owners)],
                self._split.train,
                self._split.test,
            )
            fitted = self._learner.fit(inputs[train], self._plans[train], self._seed, choice.setting)
            self._tried[choice] = fitted, log_loss(self._plans[test], fitted.predict(inputs[test]))
        return self._tried[choice]
