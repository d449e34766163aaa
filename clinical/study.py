"""The patients of an evaluation: one table to be folded, or a training table above a test table."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from clinical.cohorts import Intake, Patients
from clinical.details import labels
from clinical.splits import FOLDS, Split, external, sample_rows, stratified_folds

Eligibility = Callable[[Patients, Patients | None], tuple[Patients, Intake]]
"""Picks the usable women of a cohort, leaving out those of a second one."""


@dataclass(frozen=True)
class Sample:
    train: Patients
    test: Patients | None
    intake: Intake
    test_intake: Intake | None

    @classmethod
    def of(
        cls,
        cohort: Patients,
        test: Patients | None,
        select: Eligibility,
        max_rows: int,
        seed: int,
    ) -> "Sample":
        def sampled(women: Patients) -> Patients:
            return women.take(sample_rows(len(women), max_rows, seed))

        train, intake = select(cohort, None)
        if test is None:
            return cls(sampled(train), None, intake, None)
        test, test_intake = select(test, train)
        return cls(sampled(train), sampled(test), intake, test_intake)

    def gather(self, read: Callable[[Patients], np.ndarray]) -> np.ndarray:
        return np.concatenate([read(cohort) for cohort in (self.train, self.test) if cohort is not None])

    def splits(self, strata: np.ndarray, seed: int) -> list[Split]:
        return (
            stratified_folds(strata, seed) if self.test is None else external(len(self.train), len(self.test))
        )

    def describe(self, keys: Sequence[str]) -> dict[str, Any]:
        notes = [f"Details: {labels(keys)}."]
        for cohort, intake in ((self.train, self.intake), (self.test, self.test_intake)):
            if cohort is not None and intake is not None and len(cohort) < intake.used:
                notes.append(f"A random {len(cohort):,} of the {intake.used:,} were studied; see --max-rows.")
        scored = self.train if self.test is None else self.test
        if absent := [key for key in keys if not np.isfinite(scored.column(key)).any()]:
            notes.append(f"Missing for every tested woman: {labels(absent)}.")
        return {
            "cohort": self.train.source.name
            + ("" if self.test is None else f", tested on {scored.source.name}"),
            "design": f"{FOLDS} stratified folds" if self.test is None else "a separate test table",
            "details": list(keys),
            "intake": asdict(self.intake),
            "test_intake": None if self.test_intake is None else asdict(self.test_intake),
            "notes": notes,
        }
