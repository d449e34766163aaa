"""The shape paper's regressor: one random forest for each axis, on its 23 features."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from formats.trees import Trees
from regress.cohort import SimulatedCase
from regress.paper_features import FEATURE_NAMES, paper_features
from regress.regressor import Prediction, without_flips
from simulate.body.site import Site
from simulate.operations.excision import Excision

_MOST_ROWS = 150_000
# Within the ranges that the paper searched. More leaves would not fit the shipped file.
_FOREST = {"n_estimators": 15, "max_features": 12, "min_samples_leaf": 5, "max_samples": 0.5}


@dataclass(frozen=True)
class PaperModel:
    forests: tuple[Trees, ...]  # x, y and z
    card: dict[str, Any]

    @classmethod
    def fit(cls, cases: Iterable[SimulatedCase], count: int, card: dict[str, Any], seed: int = 0) -> Self:
        """Fit on surface and interior points drawn from ``count`` cases."""
        from sklearn.ensemble import RandomForestRegressor

        rng = np.random.default_rng(seed)
        rows, targets = [], []
        for case in cases:
            chosen = rng.permutation(len(case.displacement_mm))[: -(-_MOST_ROWS // count)]
            rows.append(paper_features(case.site, case.excision)[chosen])
            targets.append(case.displacement_mm[chosen])
        forests = [
            RandomForestRegressor(**_FOREST, n_jobs=-1, random_state=seed).fit(np.vstack(rows), target)
            for target in np.vstack(targets).T
        ]
        return cls(tuple(map(Trees.from_sklearn, forests)), card | {"forest": _FOREST})

    def predict(self, site: Site, excision: Excision) -> Prediction:
        breast = site.prepared.breast
        features = paper_features(site, excision)[breast.skin_nodes]
        each = np.concatenate([forest.predict_each(features) for forest in self.forests], axis=2)
        # Point by point, a forest gives a stepped surface.
        smooth = breast.skin_averaging @ each.mean(axis=0, dtype=float)
        spread = np.sqrt(each.var(axis=0).sum(axis=1))
        return Prediction(without_flips(site.prepared.skin(), smooth), spread, None, features, FEATURE_NAMES)

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {
            k: v
            for axis, forest in zip("xyz", self.forests, strict=True)
            for k, v in forest.to_arrays(axis).items()
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], card: dict[str, Any]) -> Self:
        forests = tuple(Trees.from_arrays(arrays, axis) for axis in "xyz")
        if any(f.feature.max() >= len(FEATURE_NAMES) or f.values.shape[1] != 1 for f in forests):
            raise ValueError("the forests do not fit the features")
        return cls(forests, card)
