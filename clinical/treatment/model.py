"""A fitted treatment model and its answer for one woman."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from assets import asset_path
from clinical.card import Card, common_header, load_model
from clinical.cohorts import Patients
from clinical.details import Details
from clinical.encoding import Coverage, Encoder, Support
from clinical.treatment.classifiers import Classifier, from_arrays
from clinical.treatment.plans import plan_names
from clinical.treatment.shapley import shapley_values
from formats.archive import Archive, ArchiveFormat

FORMAT = ArchiveFormat("treatment model", 1)
SHIPPED = {"default": "models/treatment.model"}
MAX_EXPLAINED_ROWS = 5_000
DISCLAIMER = (
    "What similar patients received in this cohort. It is not advice, and says nothing about benefit."
)


@dataclass(frozen=True)
class Weight:
    """How far one detail moves her shares from those of a woman about whom nothing is known."""

    detail: str
    shift: float
    """The share of patients that it moves between plans, from 0 to 1."""
    toward: str
    """The plan that gains most."""


@dataclass(frozen=True)
class PlanShares:
    coverage: Coverage
    shares: dict[str, float] | None
    """By plan. None where ``coverage`` withholds a number."""
    weights: tuple[Weight, ...] = ()
    """Her known details, the weightiest first."""


@dataclass(frozen=True)
class TreatmentModel:
    card: Card
    encoder: Encoder
    support: Support
    axis: str
    classifier: Classifier

    @classmethod
    def load(cls, source: Path | str = "default") -> "TreatmentModel":
        """Read a model file, or the shipped model."""

        def build(archive: Archive, card: Card, encoder: Encoder, support: Support) -> TreatmentModel:
            return cls(card, encoder, support, archive.header["axis"], from_arrays(archive.arrays))

        path = asset_path(SHIPPED[source]) if isinstance(source, str) and source in SHIPPED else Path(source)
        return load_model(
            path, FORMAT, build, lambda model, rows: model.shares(rows).reshape(len(rows), len(model.plans))
        )

    def save(self, path: Path | str) -> None:
        header = common_header(self.card, self.support) | {"axis": self.axis}
        FORMAT.write(Path(path), header, self.encoder.to_arrays() | self.classifier.to_arrays())

    @cached_property
    def plans(self) -> list[str]:
        return plan_names(self.axis)

    def shares(self, raw: np.ndarray) -> np.ndarray:
        """(rows, plans) for coded details, whether or not the cohort covers them."""
        return self.classifier.predict(self.encoder.with_splines(self.encoder.inputs(raw)))

    def answer(self, details: Details) -> PlanShares:
        return self.predict(Patients.of_one(details))[0]

    def predict(self, cohort: Patients) -> list[PlanShares]:
        """An answer for each row. Beyond ``MAX_EXPLAINED_ROWS`` rows the weights are left out."""
        raw = cohort.matrix(self.encoder.keys)
        values = shapley_values(self.shares, raw) if len(raw) <= MAX_EXPLAINED_ROWS else None
        answers = []
        covered = zip(self.support.cover(cohort), self.shares(raw).tolist(), strict=True)
        for index, (coverage, shares) in enumerate(covered):
            if coverage.withheld:
                answers.append(PlanShares(coverage, None))
            else:
                weights = () if values is None else self._weights(values[index], coverage)
                answers.append(PlanShares(coverage, dict(zip(self.plans, shares, strict=True)), weights))
        return answers

    def _weights(self, values: np.ndarray, coverage: Coverage) -> tuple[Weight, ...]:
        shifts, gainers = (np.abs(values).sum(axis=1) / 2).tolist(), values.argmax(axis=1).tolist()
        weights = [
            Weight(key, shift, self.plans[plan])
            for key, shift, plan in zip(self.encoder.keys, shifts, gainers, strict=True)
            if key not in coverage.missing
        ]
        return tuple(sorted(weights, key=lambda weight: -weight.shift))
