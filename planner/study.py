"""A cohort with the scores of its models. Evaluations add up: each replaces only the models that it ran."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from formats.archive import ArchiveFormat
from formats.atomic import atomic_folder
from formats.errors import InputError
from formats.progress import Progress, silent
from regress.cohort import INDEX_NAME, Cohort, SimulatedCase
from regress.evaluation.budget import BUDGETS, Budget
from regress.evaluation.entrants import MODELS, NO_CHANGE, STORED, USUAL_MODELS, Entrant, study_model
from regress.evaluation.results import HAUSDORFF, Result
from regress.evaluation.run import run_folds
from regress.evaluation.scores import Answer
from regress.paper_features import size_class
from simulate.body.site import QUADRANTS
from simulate.body.tissue import DENSITIES
from simulate.operations.excision import SIZES_PERCENT

GROUPS = ("patient", "density", "quadrant", "size")
AGAINST = "the simulator, not real surgical outcomes"
_LINK_FORMAT = ArchiveFormat("study", 1)
_LINK_NAME = "cohort.link"
_RESULTS = "results"
_BREASTS_IN_MEMORY = 6


@dataclass(frozen=True)
class Study:
    cohort: Cohort
    folder: Path  # of the evaluation
    results: dict[str, Result]  # by label; empty until the first evaluation

    @classmethod
    def open(cls, folder: str | Path) -> Self:
        """A cohort's folder, or one that ``evaluate`` wrote."""
        folder = Path(folder)
        link = folder / _RESULTS / _LINK_NAME
        if link.is_file() and not (folder / INDEX_NAME).is_file():
            way = _LINK_FORMAT.read(link).header.get("cohort")
            if not isinstance(way, str) or not way.isprintable():
                raise _LINK_FORMAT.damaged(link)
            return cls.of(Cohort.open((folder / way).resolve()), folder)
        return cls.of(Cohort.open(folder), folder if link.is_file() else None)

    @classmethod
    def of(cls, cohort: Cohort, folder: Path | None = None) -> Self:
        folder = evaluation_folder(cohort, folder)
        ranks = {name: rank for rank, name in enumerate(MODELS)}
        results = sorted(
            Result.read_all(folder / _RESULTS, cohort),
            key=lambda result: (ranks.get(result.label.removesuffix(HAUSDORFF), len(ranks)), result.label),
        )
        if results and not (results[0].label == NO_CHANGE and results[0].scores["p2p_mean_mm"].any()):
            raise InputError(
                f"{folder} lacks the scores of no change. Run `study evaluate --models no-change`."
            )
        return cls(cohort, folder, {result.label: result for result in results})

    @property
    def models(self) -> list[str]:
        """The labels whose surfaces are kept: all but the variants tuned for the largest error."""
        return [label for label in self.results if not label.endswith(HAUSDORFF)]

    @property
    def main_model(self) -> str | None:
        return "default" if "default" in self.results else next(reversed(self.models), None)

    @cached_property
    def groups(self) -> dict[str, np.ndarray]:
        """Each case's patient, density, quadrant and nearest size."""
        rows = [(r.patient, r.density, r.quadrant, size_class(r.percent)) for r in self.cohort.records]
        return dict(zip(GROUPS, np.array(rows, str).reshape(-1, len(GROUPS)).T, strict=True))

    def levels(self, group: str) -> list[str]:
        orders: dict[str, Iterable[str]] = {
            "density": DENSITIES,
            "quadrant": QUADRANTS,
            "size": SIZES_PERCENT,
        }
        return [level for level in orders.get(group, self.cohort.patients) if level in self.groups[group]]

    def errors_mm(self, model: str, measure: str = "p2p_mean_mm") -> np.ndarray:
        """One value for each case, in the cohort's order."""
        return self.results[model].scores[measure]

    def worst_case(self, model: str) -> int:
        return int(self.errors_mm(model).argmax())

    def case(self, number: int) -> SimulatedCase:
        record = self.cohort.records[number]
        return next(case for case in self._cases_of(record.breast_number) if case.record == record)

    @cached_property
    def _cases_of(self) -> Callable[[int], list[SimulatedCase]]:
        return lru_cache(_BREASTS_IN_MEMORY)(self.cohort.cases_of)

    def answer(self, model: str, number: int) -> Answer:
        point_count = len(self.case(number).site.prepared.breast.skin_nodes)
        return self.results[model].answer(self.folder / _RESULTS, number, point_count)

    def scores(self, label: str) -> dict[str, Any]:
        return self.results[label].summary(self.cohort, self.results[NO_CHANGE])

    def summary(self, labels: Sequence[str] | None = None) -> dict[str, Any]:
        """What ``study evaluate --json`` prints. A stored model goes by its bare name where that is free."""
        labels = [label for label in labels or self.models if label in self.models]
        models = {}
        for label in labels:
            name = label if label.removesuffix(STORED) in labels else label.removesuffix(STORED)
            models[name] = self.scores(label)
            if label + HAUSDORFF in self.results:
                models[name]["hausdorff_objective"] = self.scores(label + HAUSDORFF)
        return {
            "models": models,
            "cases": len(self.cohort.records),
            "patients": len(self.cohort.patients),
            "failed_cases": len(self.cohort.failures),
            "shapes": self.cohort.settings["shapes_from"],
            "scored_on": "visible skin",
            "errors_measured_against": AGAINST,
        }


def evaluation_folder(cohort: Cohort, out: Path | None) -> Path:
    return out or cohort.folder / "evaluation"


def entrants_of(models: Iterable[str | Entrant]) -> list[Entrant]:
    """No change comes first, as every ratio needs it."""
    models = list(models)
    names = dict.fromkeys([NO_CHANGE, *(model for model in models if isinstance(model, str))])
    own = [model for model in models if isinstance(model, Entrant)]
    labels = [entrant.label for entrant in own]
    for label in labels:
        if label in MODELS or label.endswith(HAUSDORFF) or labels.count(label) > 1:
            raise InputError(f"The name {label!r} is taken. Give your model another.")
    return [entrant for name in names for entrant in study_model(name)] + own


def evaluate(
    cohort: Cohort,
    models: Iterable[str | Entrant] = USUAL_MODELS,
    out: Path | None = None,
    budget: Budget = BUDGETS["quick"],
    progress: Progress = silent,
) -> Study:
    """Score ``models`` on held-out patients, and keep the results in ``out`` or the cohort's folder."""
    entrants = entrants_of(models)
    folder = evaluation_folder(cohort, out)
    with atomic_folder(folder / _RESULTS) as scratch:
        Result.read_all(folder / _RESULTS, cohort)  # A damaged file is named now, and not hours later.
        for tally in run_folds(cohort, entrants, budget, progress):
            tally.result().write(scratch, cohort, tally.answers)
        _LINK_FORMAT.write(scratch / _LINK_NAME, {"cohort": _way_to(cohort.folder, folder)}, {})
    return Study.of(cohort, folder)


def _way_to(target: Path, start: Path) -> str:
    """Relative where it can be, so that both folders may move together."""
    target, start = target.resolve(), start.resolve()
    return Path(os.path.relpath(target, start) if target.anchor == start.anchor else target).as_posix()
