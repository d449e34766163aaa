"""The default regressor: a random forest that corrects a cheap physical estimate."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from formats.trees import Trees
from regress.cohort import SimulatedCase
from regress.regressor import INTERVAL_LEVEL, Prediction, without_flips
from regress.wound_features import FEATURE_COUNT, Description, describe
from simulate.body.site import Site
from simulate.operations.excision import Excision

_MOST_ROWS = 300_000
_FOREST = {"n_estimators": 24, "max_features": 0.33, "min_samples_leaf": 5, "max_samples": 0.5}
_PATIENTS_COVERED = 0.75
# One patient in this many sets the interval and grows no tree. Poses repeat every six, so all are among them.
_CALIBRATION_EVERY = 5


@dataclass(frozen=True)
class Corrector:
    trees: Trees
    interval_factor: float
    card: dict[str, Any]

    @classmethod
    def fit(cls, cases: Iterable[SimulatedCase], count: int, card: dict[str, Any], seed: int = 0) -> Self:
        from sklearn.ensemble import RandomForestRegressor

        rng = np.random.default_rng(seed)
        patients: dict[str, int] = {}
        rows, targets, held_out = [], [], []
        for case in cases:
            description = describe(case.site, case.excision)
            breast = case.site.prepared.breast
            truth = case.displacement_mm[breast.skin_nodes]
            if patients.setdefault(case.record.patient, len(patients)) % _CALIBRATION_EVERY == 1:
                held_out.append((case.record.patient, case.site, description, truth))
                continue
            chosen = rng.permutation(len(truth))[: -(-_MOST_ROWS // count)]
            miss = np.einsum("pij,pj->pi", description.frames, truth - description.estimate_mm)
            rows.append(_matrix(description)[chosen])
            targets.append(miss[chosen] / description.scale_mm)
        forest = RandomForestRegressor(**_FOREST, n_jobs=-1, random_state=seed)
        model = cls(Trees.from_sklearn(forest.fit(np.vstack(rows), np.vstack(targets))), 1.0, card)
        factor = model._calibrated(held_out)
        calibration = {"level": INTERVAL_LEVEL, "patients_covered": _PATIENTS_COVERED, "cases": len(held_out)}
        return replace(
            model, interval_factor=factor, card=card | {"forest": _FOREST, "interval": calibration}
        )

    def predict(self, site: Site, excision: Excision) -> Prediction:
        return self._corrected(site, describe(site, excision))

    def to_arrays(self) -> dict[str, np.ndarray]:
        return self.trees.to_arrays("trees") | {"interval_factor": np.array(self.interval_factor)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], card: dict[str, Any]) -> Self:
        trees = Trees.from_arrays(arrays, "trees")
        factor = float(arrays["interval_factor"].item())
        if trees.values.shape[1] != 3 or trees.feature.max() >= FEATURE_COUNT or not 0 <= factor < np.inf:
            raise ValueError("the forest does not fit the features")
        return cls(trees, factor, card)

    def _corrected(self, site: Site, description: Description) -> Prediction:
        breast = site.prepared.breast
        features = _matrix(description)
        each = self.trees.predict_each(features)
        mean = breast.skin_averaging
        correction = (
            mean @ np.einsum("pij,pi->pj", description.frames, each.mean(axis=0)) * description.scale_mm
        )
        spread = mean @ np.sqrt(each.var(axis=0).sum(axis=1)) * description.scale_mm
        displacement = without_flips(site.prepared.skin(), description.estimate_mm + correction)
        doubt = spread + np.linalg.norm(displacement - description.estimate_mm, axis=1)
        interval = self.interval_factor * doubt if self.interval_factor else None
        return Prediction(displacement, spread, interval, features, tuple(description.features))

    def _calibrated(self, held_out: list[tuple[str, Site, Description, np.ndarray]]) -> float:
        """The factor at which the interval holds for most held-out patients, each taken alone; 0 without any.

        Errors differ more between patients than within one, so pooled points would flatter the hard ones.
        """
        ratios = defaultdict(list)
        for patient, site, description, truth in held_out:
            prediction = self._corrected(site, description)
            assert prediction.interval_mm is not None
            error = np.linalg.norm(prediction.displacement_mm - truth, axis=1)
            ratios[patient].append(error * self.interval_factor / (prediction.interval_mm + 1e-9))
        factors = [np.quantile(np.concatenate(cases), INTERVAL_LEVEL) for cases in ratios.values()]
        return float(np.quantile(factors, _PATIENTS_COVERED)) if factors else 0.0


def _matrix(description: Description) -> np.ndarray:
    return np.column_stack(list(description.features.values())).astype(np.float32)
