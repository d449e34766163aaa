"""A study's tables: the counterparts of the shape paper's Tables 5 to 15, and a few that it lacks."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from formats.result_table import ResultTable
from planner.study import GROUPS, Study
from regress.evaluation import published
from regress.evaluation.entrants import NO_CHANGE
from regress.evaluation.results import EXPLAINED, HAUSDORFF
from regress.evaluation.scores import DISTANCES
from regress.paper_features import FEATURE_GROUPS, FEATURE_NAMES

_P2P, _GLOBAL = list(DISTANCES)[:1], list(DISTANCES)[1:]
_DISTANCE_TABLES = (
    (5, "forest", _P2P),
    (6, "forest", _GLOBAL),
    (7, "weighted-forest", _P2P),
    (8, "weighted-forest", _GLOBAL),
    (11, "boosting", _P2P),
    (12, "boosting", _GLOBAL),
    (13, "multi-output", _P2P),
    (14, "multi-output", _GLOBAL),
    (15, "heuristic", _P2P + _GLOBAL),
)
_PUBLISHED = ("published mean", "published SD", "published max")


def tables(study: Study) -> list[ResultTable]:
    """Those for which the study has the models."""
    if not study.results:
        return []
    scores = {label: study.scores(label) for label in study.results}
    numbered = [*_distance_tables(scores), *_importance_tables(study), _groups(study)]
    found = [_overview(scores), *sorted(numbered, key=lambda table: table.name)]
    return [table for table in (*found, _settings(study), _sweep(study), _timings(scores)) if table.rows]


def cases_table(study: Study, measure: str = "p2p_mean_mm") -> ResultTable:
    columns = [study.errors_mm(model, measure).tolist() for model in study.models]
    rows = [
        [
            r.name,
            r.patient,
            r.side,
            r.density,
            r.quadrant,
            str(size),
            r.percent,
            r.volume_ml,
            r.months,
            "yes" if r.radiotherapy else "no",
            r.specimen,
            r.closure,
            *errors,
        ]
        for r, size, *errors in zip(study.cohort.records, study.groups["size"], *columns, strict=True)
    ]
    header = ["case", "patient", "side", "density", "quadrant", "size", "excised %", "breast mL", "months"]
    header += ["radiotherapy", "specimen", "closure", *(f"{model} {measure}" for model in study.models)]
    return ResultTable("Every case", header, rows, name="cases")


def explained_forest(study: Study) -> str | None:
    """The model of the paper's Table 9, or the plain forest in its place."""
    return next((name for name in EXPLAINED if name in study.results), None)


def mean_sweep(study: Study, label: str) -> list[dict[str, float]]:
    """Each sampling rate's validation errors and fitting time, averaged over the folds."""
    sweeps = [fold["sweep"] for fold in study.results[label].details["folds"] if fold.get("sweep")]
    return [
        {key: float(np.mean([step[key] for step in steps])) for key in steps[0]}
        for steps in zip(*sweeps, strict=True)
    ]


def _overview(scores: dict[str, dict[str, Any]]) -> ResultTable:
    def row(label: str, s: dict[str, Any]) -> list[Any]:
        theirs = published.DISTANCES_MM.get(label)
        return [
            label,
            s["p2p_mean_mm"],
            *(s["p2p_mean_95_interval_mm"] or [None] * 2),
            s["ratio_to_no_change"],
            *(s["ratio_95_interval"] or [None] * 2),
            theirs and theirs[0][0] / published.DISTANCES_MM[NO_CHANGE][0][0],
            *(s[f"p2p_{key}_mm"] for key in ("p95", "max", "worst")),
            s["whole_surface"]["p2p_mean_mm"],
            s["interval_coverage"],
            s["flipped_triangles"],
        ]

    header = ["model", "mean", "95 % from", "95 % to", "ratio to no change", "ratio from", "ratio to"]
    header += ["published ratio", "95th percentile", "mean of maxima", "worst point", "whole surface mean"]
    header += ["90 % interval covers", "flipped triangles"]
    title = "All models: point-to-point error on visible skin (mm)"
    return ResultTable(title, header, [row(*item) for item in scores.items()], name="overview")


def _distance_tables(scores: dict[str, dict[str, Any]]) -> Iterator[ResultTable]:
    header = ["model", "distance", "mean", "SD", "mean of maxima", "95th percentile", "worst point"]
    header += ["whole surface mean", *_PUBLISHED]
    for number, model, distances in _DISTANCE_TABLES:
        labels = [label for label in scores if label.startswith((f"{model} (H", f"{model}-fair"))]
        rows = [
            [
                label,
                DISTANCES[name],
                *(scores[label][f"{name}_{key}_mm"] for key in ("mean", "sd", "max", "p95", "worst")),
                scores[label]["whole_surface"][f"{name}_mean_mm"],
                *published.DISTANCES_MM.get(label, [[None] * 3] * 3)[list(DISTANCES).index(name)],
            ]
            for label in ([model, *labels, NO_CHANGE] if model in scores else [])
            for name in distances
        ]
        kind = {1: "point-to-point", 2: "global", 3: "all"}[len(distances)]
        yield ResultTable(
            f"Table {number}: {model}, {kind} distances (mm)", header, rows, name=f"table{number:02}"
        )


def _importance_tables(study: Study) -> Iterator[ResultTable]:
    if not (model := explained_forest(study)):
        return
    folds = study.results[model].details["folds"]
    ours = 100 * np.mean([fold["impurity"] for fold in folds], axis=0).T
    both = np.hstack([ours, published.IMPORTANCE_PERCENT])
    axes = [*"xyz", *(f"published {axis}" for axis in "xyz")]
    rows = [[name, *values] for name, values in zip(FEATURE_NAMES, both.tolist(), strict=True)]
    yield ResultTable(
        f"Table 9: {model}, importance of each feature (%)", ["feature", *axes], rows, name="table09"
    )
    rows = []
    for group, names in FEATURE_GROUPS.items():
        members = both[[FEATURE_NAMES.index(name) for name in names]]
        rise_mm = float(np.mean([fold["permutation_mm"][group] for fold in folds]))
        rows.append([group, rise_mm, *members.sum(axis=0)[:3].tolist(), *members.mean(axis=0).tolist()])
    header = ["group", "held-out error rise when shuffled (mm)", *(f"sum {axis}" for axis in "xyz")]
    header += [f"mean {axis}" for axis in axes]
    yield ResultTable(f"Table 9: {model}, importance of each group (%)", header, rows, name="table09-groups")


def _groups(study: Study) -> ResultTable:
    rows = []
    for model in study.models:
        for group in GROUPS[1:]:
            for level in study.levels(group):
                chosen = study.groups[group] == level
                ours = [
                    study.errors_mm(model, f"p2p_{key}_mm")[chosen].mean() for key in ("mean", "sd", "max")
                ]
                theirs = published.BY_GROUP_MM[level] if model == "weighted-forest" else [None] * 3
                rows.append([model, group, level, int(chosen.sum()), *map(float, ours), *theirs])
    header = ["model", "group", "level", "cases", "mean", "SD", "mean of maxima", *_PUBLISHED]
    return ResultTable(
        "Table 10: point-to-point error by density, quadrant and size (mm)", header, rows, name="table10"
    )


def _settings(study: Study) -> ResultTable:
    rows = [
        [
            label,
            number,
            100.0 * s["rate"],
            s["trees"],
            s["features"],
            s["leaf"],
            s["learning_rate"] if label.startswith("boosting") else None,
            s["rounds"] or None,
        ]
        for label, result in study.results.items()
        for number, fold in enumerate(result.details["folds"], 1)
        if (s := fold.get("setting"))
    ]
    header = [
        "model",
        "fold",
        "sampling %",
        "trees",
        "features",
        "leaf size",
        "learning rate",
        "weighting rounds",
    ]
    return ResultTable("Settings chosen inside each fold's training patients", header, rows, name="settings")


def _sweep(study: Study) -> ResultTable:
    rows = [
        [label, 100 * step["rate"], step["average"], step["hausdorff"], step["fit_cpu_s"]]
        for label in study.results
        if label.removesuffix(HAUSDORFF) != "weighted-forest" or "forest" not in study.results
        for step in mean_sweep(study, label)
    ]
    header = ["model", "sampling %", "mean", "mean of maxima", "fit CPU s"]
    return ResultTable("Sampling rate: error on validation patients (mm)", header, rows, name="sampling")


def _timings(scores: dict[str, dict[str, Any]]) -> ResultTable:
    rows = [[label, s["protocol"], s["fit_cpu_s"], s["predict_cpu_ms"]] for label, s in scores.items()]
    header = ["model", "protocol", "tuning and fitting, all folds (CPU s)", "one case (CPU ms)"]
    return ResultTable(
        "Timings; work that models share counts for the first of them", header, rows, name="timings"
    )
