"""A fitted recurrence model and its answer for one woman."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from assets import asset_path
from clinical.card import Card, common_header, load_model
from clinical.cohorts import Patients
from clinical.details import Details
from clinical.encoding import Coverage, Encoder, Support
from clinical.recurrence.curves import Curves
from formats.archive import Archive, ArchiveFormat

FORMAT = ArchiveFormat("recurrence model", 1)
SHIPPED = {"default": "models/recurrence.model", "rotterdam": "models/recurrence-rotterdam.model"}
DISCLAIMER = (
    "How similar patients fared in this cohort, with the treatment of their day. "
    "It is not advice, and says nothing about the benefit of any treatment."
)


@dataclass(frozen=True)
class Estimate:
    """The share still free of relapse, with its 95 % interval."""

    relapse_free: float
    low: float
    high: float


@dataclass(frozen=True)
class Prognosis:
    coverage: Coverage
    curve: np.ndarray | None
    """(3, months from 0): estimate, lower and upper bound. None where ``coverage`` withholds a number."""

    def at(self, years: int) -> Estimate | None:
        """None where the cohort was not followed for that long."""
        if self.curve is None or 12 * years >= self.curve.shape[1]:
            return None
        return Estimate(*self.curve[:, 12 * years].tolist())


@dataclass(frozen=True)
class RecurrenceModel:
    card: Card
    support: Support
    curves: Curves

    @classmethod
    def load(cls, source: Path | str = "default") -> "RecurrenceModel":
        """Read a model file, or a shipped model by its name."""

        def build(archive: Archive, card: Card, encoder: Encoder, support: Support) -> RecurrenceModel:
            header = archive.header
            return cls(
                card,
                support,
                Curves.from_arrays(encoder, header["method"], header["periods"], archive.arrays),
            )

        path = asset_path(SHIPPED[source]) if isinstance(source, str) and source in SHIPPED else Path(source)
        return load_model(path, FORMAT, build, lambda model, rows: model.curves.relapse_free(rows))

    def save(self, path: Path | str) -> None:
        header = {"method": self.curves.method, "periods": len(self.curves.periods)}
        FORMAT.write(Path(path), common_header(self.card, self.support) | header, self.curves.to_arrays())

    def answer(self, details: Details) -> Prognosis:
        return self.predict(Patients.of_one(details))[0]

    def predict(self, cohort: Patients) -> list[Prognosis]:
        raw = cohort.matrix(self.card.details)
        chunks = np.array_split(raw, len(raw) // 10_000 + 1)
        curves = (curve for chunk in chunks for curve in self.curves.relapse_free(chunk))
        return [
            Prognosis(coverage, None if coverage.withheld else curve)
            for coverage, curve in zip(self.support.cover(cohort), curves, strict=True)
        ]
