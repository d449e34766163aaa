"""The paper's four classifiers behind one interface, with their importances and SHAP values."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from clinical.treatment.classifiers import forest_estimator, frequencies, leaf_size, softened
from clinical.treatment.plans import PLANS


@dataclass(frozen=True)
class FittedLearner:
    estimator: Any
    present: np.ndarray  # the plans seen in training, which the estimator numbers from 0
    prior: np.ndarray

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        return softened(self.estimator.predict_proba(inputs) @ np.eye(PLANS)[self.present], self.prior)

    def importances(self) -> np.ndarray:
        """The library's own measure for each input."""
        return np.nan_to_num(self.estimator.feature_importances_)

    def shap_values(self, inputs: np.ndarray) -> np.ndarray:
        """TreeSHAP, (rows, inputs, plans), in the estimator's own output: shares or log odds."""
        with warnings.catch_warnings():
            # shap builds its colour maps on import, with calls that matplotlib is retiring.
            warnings.simplefilter("ignore", PendingDeprecationWarning)
            import shap

        values = np.asarray(shap.TreeExplainer(self.estimator).shap_values(inputs, check_additivity=False))
        if values.ndim == 2:  # a booster of two classes explains only the second
            values = np.stack([-values, values], axis=-1)
        return values @ np.eye(PLANS)[self.present]


@dataclass(frozen=True)
class Learner:
    library: str
    parameter: str
    settings: tuple[float, ...]
    """The values of ``parameter`` that tuning tries. The first is the untuned one."""
    build: Callable[[int, int, Any], Any]
    """From the number of rows, a seed and a setting."""

    def fit(
        self, inputs: np.ndarray, plans: np.ndarray, seed: int, setting: float | None = None
    ) -> FittedLearner:
        present, numbered = np.unique(plans, return_inverse=True)
        estimator = self.build(len(plans), seed, setting or self.settings[0])
        return FittedLearner(estimator.fit(inputs, numbered), present, frequencies(plans))


def _tree(rows: int, seed: int, leaf_factor: float) -> Any:
    from sklearn.tree import DecisionTreeClassifier

    return DecisionTreeClassifier(min_samples_leaf=round(leaf_size(rows) * leaf_factor), random_state=seed)


def _xgboost(rows: int, seed: int, depth: int) -> Any:
    from xgboost import XGBClassifier

    return XGBClassifier(
        n_estimators=40, learning_rate=0.2, max_depth=depth, max_bin=32, n_jobs=1, random_state=seed
    )


def _catboost(rows: int, seed: int, depth: int) -> Any:
    from catboost import CatBoostClassifier

    return CatBoostClassifier(
        iterations=80,
        learning_rate=0.15,
        depth=depth,
        border_count=32,
        loss_function="MultiClass",
        thread_count=1,
        random_seed=seed,
        verbose=False,
        allow_writing_files=False,
    )


LEARNERS = {
    "tree": Learner("sklearn", "leaf factor", (4, 2, 8), _tree),
    "forest": Learner(
        "sklearn",
        "leaf factor",
        (1, 0.4, 2.5),
        lambda rows, seed, leaf: forest_estimator(rows, seed, leaf_factor=leaf),
    ),
    "xgboost": Learner("xgboost", "depth", (2, 1, 4), _xgboost),
    "catboost": Learner("catboost", "depth", (4, 2, 6), _catboost),
}
