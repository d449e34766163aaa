"""One case, point by point: what each model predicted, what the simulator found, and the features."""

import csv
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from formats.atomic import atomic_file
from formats.errors import InputError
from formats.progress import Progress, silent
from formats.result_table import ResultTable
from formats.surfaces import write_surface, write_tetrahedra
from formats.text import read_text
from formats.writable import ResultFolder, holds, written_with
from meshing.distances import point_to_point, to_nearest_both_ways
from meshing.rigid import RigidMotion
from meshing.scan import Surface
from meshing.triangles import point_normals
from planner.study import Study
from planner.study_tables import cases_table
from regress.evaluation.entrants import NO_CHANGE
from regress.evaluation.folds import patient_folds
from regress.evaluation.scores import Answer, wound_distance_mm
from regress.models import SHIPPED, load_model
from regress.paper_features import FEATURE_NAMES, paper_features
from regress.regressor import Prediction, outside_range
from simulate.body.site import Site
from simulate.operations.excision import Excision

if TYPE_CHECKING:
    from planner.outcome import Outcome

FIELDS = {
    "p2p_mm": "Error, point to point",
    "normal_error_mm": "Error along the normal",
    "error_x_mm": "Error in x (to her left)",
    "error_y_mm": "Error in y (to her back)",
    "error_z_mm": "Error in z (to her head)",
    "global_predicted_to_simulated_mm": "Global, to simulated",
    "global_simulated_to_predicted_mm": "Global, to predicted",
    "predicted_displacement_mm": "Predicted displacement",
    "simulated_displacement_mm": "Simulated displacement",
    "interval_90_mm": "90 % interval",
    "spread_mm": "Spread across trees",
    "wound_distance_mm": "Distance from the wound",
}
"""Signed errors are predicted minus simulated; along the normal, positive is too far out."""

_FOLDS = "folds.csv"


class _StoredAnswers(Mapping[str, Answer]):
    """Reads a model's answer when it is first asked for, which keeps a change of case quick."""

    def __init__(self, study: Study, number: int) -> None:
        self._models, self._read = study.models, cache(partial(study.answer, number=number))

    def __getitem__(self, model: str) -> Answer:
        return self._read(model)

    def __iter__(self) -> Iterator[str]:
        return iter(self._models)

    def __len__(self) -> int:
        return len(self._models)


@dataclass(frozen=True, eq=False)
class Inspection:
    name: str
    site: Site
    excision: Excision
    simulated_nodes_mm: np.ndarray  # (nodes, 3) standing
    answers: Mapping[str, Answer]  # by model
    model_features: dict[str, np.ndarray]  # (skin points,) each, beside the paper's
    caveats: tuple[str, ...] = ()  # for each picture's caption
    note: str = ""
    to_source: RigidMotion = field(default_factory=RigidMotion)  # for the positions and moves in files

    @classmethod
    def of_study(cls, study: Study, number: int) -> Self:
        """With each model's answer from the fold that held this patient out."""
        case = study.case(number)
        answers = _StoredAnswers(study, number)
        after = case.site.prepared.poses_mm["upright"] + case.displacement_mm
        unchanged = Answer(np.zeros((len(case.site.prepared.breast.skin_nodes), 3)))
        return cls(case.record.name, case.site, case.excision, after, answers or {NO_CHANGE: unchanged}, {})

    @classmethod
    def of_outcome(cls, outcome: "Outcome", progress: Progress = silent) -> Self:
        """Runs the simulator if it has not run. The shipped models stand beside the outcome's own."""
        from planner.predicting import simulate  # It brings in every reader, which a study does not need.

        site, excision = outcome.site, outcome.excision
        if type(excision) is not Excision:
            raise InputError(
                "The forests know only lumpectomies, so this operation has no errors to inspect."
            )
        after = simulate(outcome, progress).levelled.simulated_nodes_mm
        assert after is not None
        predictions = (
            {outcome.predicted_by: outcome.levelled.prediction} if outcome.levelled.prediction else {}
        )
        notes = []
        for name in [name for name in SHIPPED if name not in predictions and outcome.case.breast.half_chest]:
            model = load_model(name)
            predictions[name] = model.predict(site, excision)
            if reason := outside_range(model.card, site, excision):
                notes.append(f"This case is outside the range of the {name} model: {reason}.")
        answers = {
            name: Answer(p.displacement_mm, p.spread_mm, p.interval_mm) for name, p in predictions.items()
        }
        answers[NO_CHANGE] = Answer(np.zeros_like(outcome.levelled.predicted_mm))
        features = _own_features(next(iter(predictions.values()))) if predictions else {}
        case, note = outcome.case, " ".join(notes)
        return cls("Open case", site, excision, after, answers, features, case.caveats, note, case.to_source)

    def with_default_features(self) -> Self:
        """Adds the default model's features, which cost a physical estimate."""
        if not self.site.prepared.breast.half_chest:  # simulator 1's
            return self
        return replace(self, model_features=_own_features(load_model().predict(self.site, self.excision)))

    def describe(self) -> str:
        prepared, surgery = self.site.prepared, self.excision.surgery
        return (
            f"{prepared.breast.volume_ml:.0f} mL, density {prepared.tissue.density}, "
            f"{self.site.quadrant_at(surgery.tumor_mm)}, {self.excision.percent:.1f} % excised, "
            f"{surgery.technique.specimen}, {surgery.technique.closure}, "
            f"{surgery.months:.3g} months{', radiotherapy' * surgery.radiotherapy}"
        )

    @cached_property
    def pre(self) -> Surface:
        return self.site.prepared.skin()

    @cached_property
    def simulated(self) -> Surface:
        return self.site.prepared.breast.skin_at(self.simulated_nodes_mm)

    def predicted(self, model: str) -> Surface:
        return Surface(self.pre.points_mm + self.answers[model].displacement_mm, self.pre.triangles)

    @cached_property
    def features(self) -> dict[str, np.ndarray]:
        papers = paper_features(self.site, self.excision)[self.site.prepared.breast.skin_nodes]
        return {f"paper {n}": v for n, v in zip(FEATURE_NAMES, papers.T, strict=True)} | self.model_features

    def fields(self, model: str) -> dict[str, np.ndarray]:
        """Those of ``FIELDS`` that the model has, and then the features; one value for each skin point."""
        answer, predicted, simulated = self.answers[model], self.predicted(model).points_mm, self.simulated
        miss = predicted - simulated.points_mm
        values = (
            np.linalg.norm(miss, axis=1),
            np.sum(miss * point_normals(simulated.points_mm, simulated.triangles), axis=1),
            *self.to_source.rotation @ miss.T,
            *to_nearest_both_ways(predicted, simulated.points_mm),
            point_to_point(predicted, self.pre.points_mm),
            point_to_point(simulated.points_mm, self.pre.points_mm),
            answer.interval_mm,
            answer.spread_mm,
            wound_distance_mm(self.site, self.excision),
        )
        return {name: v for name, v in zip(FIELDS, values, strict=True) if v is not None} | self.features

    def worst_point(self, model: str) -> int:
        return int(point_to_point(self.predicted(model).points_mm, self.simulated.points_mm).argmax())

    def points_table(self, model: str) -> ResultTable:
        turn = self.to_source.rotation.T
        vectors = {
            "pre": self.to_source.apply(self.pre.points_mm),
            "predicted_move": self.answers[model].displacement_mm @ turn,
            "simulated_move": (self.simulated.points_mm - self.pre.points_mm) @ turn,
        }
        fields = self.fields(model)
        columns = {name: fields[name] for name in FIELDS if name in fields}
        columns |= {
            f"{name}_{axis}_mm": v[:, k] for name, v in vectors.items() for k, axis in enumerate("xyz")
        }
        columns |= self.features
        rows = [[point, *row] for point, row in enumerate(np.column_stack(list(columns.values())).tolist())]
        return ResultTable(f"{self.name}: {model}", ["point", *columns], rows, name="points")

    @cached_property
    def element_fields(self) -> dict[str, np.ndarray]:
        """For each tetrahedron, from the standing breast before surgery to the simulated one."""
        prepared = self.site.prepared
        before, after = (
            np.diff(nodes[prepared.breast.tetrahedra], axis=1)
            for nodes in (prepared.poses_mm["upright"], self.simulated_nodes_mm)
        )
        transposed = np.linalg.solve(before, after)  # of the deformation gradient
        green = (transposed @ transposed.transpose(0, 2, 1) - np.eye(3)) / 2
        return {
            "excised_share": self.excision.shares,
            "wound_share": self.excision.wound,
            "strain": np.linalg.norm(green, axis=(1, 2)),
            "volume_change": np.linalg.det(transposed) - 1,
        }

    def write_fields(self, path: Path, model: str) -> None:
        """A VTU of the standing breast before surgery. A skin field is NaN at the other nodes."""
        breast, nodes = self.site.prepared.breast, self.site.prepared.poses_mm["upright"]
        turn = self.to_source.rotation.T
        arrays = {"simulated_move_mm": (self.simulated_nodes_mm - nodes) @ turn}
        for name, values in (
            {"predicted_move_mm": self.answers[model].displacement_mm @ turn} | self.fields(model)
        ).items():
            arrays[name] = np.full((len(nodes), *values.shape[1:]), np.nan)
            arrays[name][breast.skin_nodes] = values
        marks = {"SIDE": breast.side, "MODEL": model, "ERRORS_AGAINST": "simulator"}
        with atomic_file(path) as scratch:
            write_tetrahedra(
                scratch, self.to_source.apply(nodes), breast.tetrahedra, arrays, self.element_fields, marks
            )


def export_cases(study: Study, folder: Path, progress: Progress = silent) -> None:
    """For a model that is trained elsewhere: each case's skin with its features and answer, and the folds."""
    folds = {name: n for n, names in enumerate(patient_folds(study.cohort.patients), 1) for name in names}
    bare = replace(study, results={})
    table = cases_table(bare)
    rows: list[Sequence[object]] = []
    target = ResultFolder(folder, _earlier_export)
    target.check([_FOLDS, *(f"{record.name}.vtp" for record in study.cohort.records)])
    with target.writing() as scratch:
        for number, record in enumerate(study.cohort.records):
            progress(number / len(table.rows), "Writing the cases")
            case = Inspection.of_study(bare, number)
            arrays = case.features | {"simulated_move_mm": case.simulated.points_mm - case.pre.points_mm}
            marks = {"SIDE": record.side, "SHAPE": "pre"}
            write_surface(
                scratch / f"{record.name}.vtp", case.pre.points_mm, case.pre.triangles, arrays, marks
            )
            rows.append([*table.rows[number], folds[record.patient]])
        replace(table, header=[*table.header, "fold"], rows=rows).write(scratch / _FOLDS)


def _earlier_export(folder: Path) -> list[str]:
    folds = folder / _FOLDS
    if not holds(folds, ",months,radiotherapy,"):
        return []
    # A name that a spreadsheet would take for a formula has a quotation mark before it.
    names = (row[0].removeprefix("'") for row in csv.reader(read_text(folds).splitlines()) if row)
    return written_with(folds, (f"{name}.vtp" for name in names))


def _own_features(prediction: Prediction) -> dict[str, np.ndarray]:
    if prediction.feature_names == FEATURE_NAMES:
        return {}
    names = (f"model {name}" for name in prediction.feature_names)
    return dict(zip(names, prediction.features.T.astype(float), strict=True))
