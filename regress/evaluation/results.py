"""A model's scores for every case of a cohort, and the files that keep them."""

import hashlib
import json
import re
import zipfile
from collections.abc import Mapping
from dataclasses import MISSING, dataclass, fields
from itertools import groupby
from pathlib import Path
from typing import Any, Self

import numpy as np

from formats.archive import ArchiveFormat
from formats.errors import InputError
from formats.reading import ZIP_DAMAGE
from regress.cohort import CaseRecord, Cohort
from regress.evaluation.folds import interval_over_patients
from regress.evaluation.scores import DISTANCES, SCORE_SHAPES, Answer
from regress.paper_features import FEATURE_GROUPS, FEATURE_NAMES

SCORES_FORMAT = ArchiveFormat("study scores", 1)
POINTS_FORMAT = ArchiveFormat("study points", 1)
HAUSDORFF = " (Hausdorff)"
"""Ends the label of a model that was tuned for its largest errors."""
EXPLAINED = ("weighted-forest", "forest")
"""The models whose folds record the importance of each feature."""
_CASES_A_FILE = 200  # Opening a file takes as long as its list of members is.
_SETTING = ("rate", "trees", "features", "leaf", "learning_rate", "rounds")
_SWEEP_STEP = {"rate", "average", "hausdorff", "fit_cpu_s"}
_DAMAGE = (*ZIP_DAMAGE, KeyError, MemoryError, ValueError)


@dataclass(frozen=True)
class Result:
    label: str
    scores: Mapping[str, np.ndarray]  # one row for each of the cohort's records
    details: dict[str, Any]  # `protocol`, `notes`, timings, and for each fold what was chosen

    @property
    def file_stem(self) -> str:
        """Safe and distinct on every file system, whatever a user calls her model."""
        digest = hashlib.sha256(self.label.encode()).hexdigest()[:6]
        return "-".join([*re.findall("[a-z0-9]+", self.label.lower()[:40]), digest])

    def summary(self, cohort: Cohort, no_change: "Result") -> dict[str, Any]:
        """Means over cases, so ``max`` is a mean of maxima, as in the paper. ``worst`` is a single point."""
        patients = np.array([record.patient for record in cohort.records])
        means = {name: float(np.nanmean(values)) for name, values in self.scores.items() if values.ndim == 1}
        errors, unchanged = self.scores["p2p_mean_mm"], no_change.scores["p2p_mean_mm"]
        whole = {name.removeprefix("whole_"): means.pop(name) for name in list(means) if "whole_" in name}
        return means | {
            "p2p_mean_95_interval_mm": interval_over_patients(patients, errors),
            "ratio_to_no_change": float(errors.sum() / unchanged.sum()),
            "ratio_95_interval": interval_over_patients(patients, errors, unchanged),
            **{f"{name}_worst_mm": float(self.scores[f"{name}_max_mm"].max()) for name in DISTANCES},
            "worst_case": cohort.records[errors.argmax()].name,
            "worst_case_p2p_mean_mm": float(errors.max()),
            "flipped_triangles": int(self.scores["flipped_triangles"].sum()),
            "interval_coverage": means.get("interval_coverage"),
            "whole_surface": whole,
            **{key: self.details[key] for key in ("protocol", "fit_cpu_s", "predict_cpu_ms", "notes")},
        }

    def write(self, folder: Path, cohort: Cohort, answers: Mapping[int, np.ndarray]) -> None:
        """``answers`` are packed, by the case's place in the cohort."""
        for path, cases in groupby(sorted(answers), lambda case: self._points_file(folder, case)):
            POINTS_FORMAT.write(path, {}, {str(case): answers[case] for case in cases})
        header = {"label": self.label, "cohort": cohort_digest(cohort), "details": self.details}
        SCORES_FORMAT.write(folder / f"{self.file_stem}.scores", header, self.scores)

    @classmethod
    def read_all(cls, folder: Path, cohort: Cohort) -> list[Self]:
        """The results in ``folder`` that belong to this cohort."""
        results, digest = [], cohort_digest(cohort)
        for path in sorted(folder.glob("*.scores")):
            archive = SCORES_FORMAT.read(path)
            try:
                if archive.header["cohort"] == digest:
                    result = cls(archive.header["label"], archive.arrays, archive.header["details"])
                    result._check(len(cohort.records))
                    results.append(result)
            except (AttributeError, KeyError, TypeError, ValueError) as error:
                raise InputError(f"{path} is damaged. Delete it, and evaluate that model again.") from error
        return results

    def answer(self, folder: Path, case: int, point_count: int) -> Answer:
        """Reads that case alone, so that a study of any size needs the same memory."""
        path = self._points_file(folder, case)
        try:
            with zipfile.ZipFile(path) as archive, archive.open(f"{case}.npy") as member:
                return Answer.unpacked(np.lib.format.read_array(member, allow_pickle=False), point_count)
        except _DAMAGE as error:
            raise InputError(f"{path} is missing or damaged. Evaluate {self.label} again.") from error

    def _points_file(self, folder: Path, case: int) -> Path:
        return folder / f"{self.file_stem}-{case // _CASES_A_FILE}.points"

    def _check(self, cases: int) -> None:
        """Raises unless this holds all that the tables and plots read."""
        details = self.details
        for name in {*SCORE_SHAPES, *self.scores}:
            values = self.scores[name]
            # A fold with too few patients to calibrate on gives no interval.
            known = values[~np.isnan(values)] if name.startswith("interval_") else values
            if values.shape != (cases, *SCORE_SHAPES.get(name, ())) or not _are_numbers(known):
                raise ValueError(name)
        numbers = [details["fit_cpu_s"], details["predict_cpu_ms"]]
        for fold in details["folds"]:
            numbers += [fold["setting"][key] for key in _SETTING if "setting" in fold]
            numbers += [step[key] for step in fold.get("sweep", []) for key in {*_SWEEP_STEP, *step}]
            if self.label in EXPLAINED:
                numbers += [fold["permutation_mm"][group] for group in FEATURE_GROUPS]
                numbers += np.reshape(fold["impurity"], 3 * len(FEATURE_NAMES)).tolist()
        texts = [self.label, details["protocol"], *details["notes"]]
        if not (details["folds"] and _are_numbers(np.array(numbers)) and all(type(t) is str for t in texts)):
            raise ValueError("details")


def _are_numbers(values: np.ndarray) -> bool:
    return values.size > 0 and values.dtype.kind in "fi" and bool((np.abs(values) < 1e12).all())


def cohort_digest(cohort: Cohort) -> str:
    """A field with a default was added to the records later, and must not part a study from its cohort."""
    names = [each.name for each in fields(CaseRecord) if each.default is MISSING]
    described = [cohort.settings, [[getattr(record, name) for name in names] for record in cohort.records]]
    return hashlib.sha256(json.dumps(described, sort_keys=True).encode()).hexdigest()
