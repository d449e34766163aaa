"""A study's plots. Each draws on the figure it is given, for the report and the workbench alike."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from formats.atomic import atomic_file
from formats.errors import InputError
from planner.study import Study
from planner.study_tables import explained_forest, mean_sweep
from regress.evaluation import published
from regress.evaluation.entrants import NO_CHANGE
from regress.evaluation.scores import WOUND_BINS_MM
from regress.paper_features import FEATURE_GROUPS
from viewer.reports.fonts import printable
from viewer.reports.html import literal

# Okabe and Ito's colours, which stay apart under colour blindness.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_OWN_COLOURS = {NO_CHANGE: "#999999", "default": "#000000"}
ERROR_LABEL = "Error against the simulator (mm)"
_MOST_NAMED_LEVELS = 12


def plain_axes(figure: Figure, *place: int) -> Any:
    axes = figure.add_subplot(*place)
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize=8)
    for label in (axes.xaxis.label, axes.yaxis.label):
        label.set_fontsize(9)
    return axes


def lettered(names: Iterable[str]) -> tuple[list[str], list[str]]:
    """Names that a user gave, as matplotlib must be given them, and the fonts that have their letters."""
    found = [printable(name) for name in names]
    fonts = dict.fromkeys(font for _, each in (printable(""), *found) for font in each)
    return [literal(text) for text, _ in found], list(fonts)


def add_title(axes: Any, title: str) -> None:
    lines, fonts = lettered(title.split("\n"))
    axes.set_title("\n".join(lines), fontsize=9, fontfamily=fonts)


def add_legend(axes: Any, artists: Sequence[Any], names: Iterable[str], place: str = "best") -> None:
    """Named outright, because an artist's own label is left out if it begins with an underscore."""
    texts, fonts = lettered(names)
    axes.legend(artists, texts, loc=place, frameon=False, prop={"family": fonts, "size": 8})


def save_plot(figure: Figure, path: Path) -> None:
    if path.suffix.lower() not in (".svg", ".png"):
        raise InputError(f"Plots are saved as SVG or PNG. Name the file {path.stem}.svg or {path.stem}.png.")
    with atomic_file(path) as scratch:
        figure.savefig(scratch, dpi=200)


def draw_ratios(figure: Figure, study: Study) -> None:
    axes = plain_axes(figure)
    for row, model in enumerate(study.models):
        scores = study.scores(model)
        axes.plot(scores["ratio_95_interval"] or [np.nan] * 2, [row, row], color=COLOURS[0])
        axes.plot(scores["ratio_to_no_change"], row, "o", color=COLOURS[0], label="here, with 95 % interval")
        if theirs := published.DISTANCES_MM.get(model):
            ratio = theirs[0][0] / published.DISTANCES_MM[NO_CHANGE][0][0]
            axes.plot(ratio, row, "D", color=COLOURS[1], fillstyle="none", label="published, on other data")
    names, fonts = lettered(study.models)
    axes.set_yticks(range(len(names)), names, fontfamily=fonts)
    axes.set(xlabel="Mean error over that of no change", xlim=(0, None), ylim=(len(study.models) - 0.5, -0.5))
    handles = {line.get_label(): line for line in axes.get_legend_handles_labels()[0]}
    figure.legend(handles.values(), handles, loc="outside upper center", ncols=2, frameon=False, fontsize=8)


def draw_by_wound(
    figure: Figure, study: Study, models: Sequence[str], cases: np.ndarray | None = None
) -> None:
    """``cases`` are the places of those to include; all by default."""
    axes, chosen = plain_axes(figure), slice(None) if cases is None else cases
    centres = np.append(WOUND_BINS_MM - 5, WOUND_BINS_MM[-1] + 5)
    for number, model in enumerate(models):
        sums, counts = (
            study.errors_mm(model, name)[chosen].sum(axis=0)
            for name in ("error_sum_by_wound", "points_by_wound")
        )
        seen = counts > 0
        colour = _OWN_COLOURS.get(model, COLOURS[(number - 1) % len(COLOURS)])
        style = {"color": colour, "linestyle": "--" if number > 7 else "-", "marker": "."}
        axes.plot(centres[seen], sums[seen] / counts[seen], **style)
    axes.set_xticks([-5, 20, 40, 60, 80, 105], ["inside", "20", "40", "60", "80", "over 100"])
    axes.set(xlabel="Distance from the wound (mm)", ylabel=ERROR_LABEL, ylim=(0, None))
    add_legend(axes, axes.lines, models)


def draw_by_group(
    figure: Figure, study: Study, model: str, group: str, cases: np.ndarray | None = None
) -> None:
    """One dot for each case. A dot's pick event holds its place in ``cases``."""
    axes, levels = plain_axes(figure), study.levels(group)
    cases = np.arange(len(study.cohort.records)) if cases is None else cases
    errors = study.errors_mm(model)[cases]
    places = {level: place for place, level in enumerate(levels)}
    columns = np.array([places[level] for level in study.groups[group][cases]])
    jitter = np.random.default_rng(0).uniform(-0.25, 0.25, len(study.cohort.records))[cases]
    axes.scatter(columns + jitter, errors, 12, COLOURS[0], alpha=0.6, linewidths=0, picker=4)
    filled = np.unique(columns)
    means = [errors[columns == column].mean() for column in filled]
    axes.hlines(means, filled - 0.35, filled + 0.35, color=COLOURS[1])
    named, fonts = lettered(levels if len(levels) <= _MOST_NAMED_LEVELS else [])
    turned = {"rotation": 30, "ha": "right"} if group == "patient" else {}
    axes.set_xticks(range(len(named)), named, fontfamily=fonts, **turned)
    axes.set(xlabel=group.capitalize(), ylabel=ERROR_LABEL, ylim=(0, None))
    add_title(axes, model)


def draw_importance(figure: Figure, study: Study) -> None:
    model = explained_forest(study)
    assert model
    folds, axes = study.results[model].details["folds"], plain_axes(figure)
    rises = [np.mean([fold["permutation_mm"][group] for fold in folds]) for group in FEATURE_GROUPS]
    axes.barh(list(FEATURE_GROUPS), rises, color=COLOURS[0])
    axes.invert_yaxis()
    axes.set_xlabel("Rise in held-out error when shuffled (mm)")
    add_title(axes, model)


def swept_models(study: Study) -> list[str]:
    swept = [model for model in study.models if mean_sweep(study, model)]
    return [model for model in swept if model != "weighted-forest" or "forest" not in swept]


def draw_sweep(figure: Figure, study: Study) -> None:
    panels = {
        "average": "Mean error (mm)",
        "hausdorff": "Mean of maxima (mm)",
        "fit_cpu_s": "Fitting (CPU s)",
    }
    for place, (key, words) in enumerate(panels.items(), 1):
        axes = plain_axes(figure, 1, len(panels), place)
        for model, colour in zip(swept_models(study), COLOURS, strict=False):
            steps = mean_sweep(study, model)
            axes.plot([100 * s["rate"] for s in steps], [s[key] for s in steps], ".-", c=colour, label=model)
        axes.set(xlabel="Sampling rate (%)", ylabel=words)
    figure.legend(
        *axes.get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False, fontsize=8
    )
