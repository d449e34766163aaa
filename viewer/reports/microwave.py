"""Drawings of a microwave evaluation, and the files that hold them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from clinical.microwave import Image, MicrowaveEvaluation, save_evaluation
from clinical.microwave.learning.detection import decision_plane
from clinical.microwave.learning.diagnosis import needs_position
from clinical.microwave.learning.model import SIMULATED_NOTICE
from clinical.microwave.learning.results import FALSE_RATES, Performance
from clinical.microwave.learning.summary import model_name, noise_name, opening, split_name, tables
from formats.atomic import atomic_file
from formats.writable import ResultFolder, holds
from viewer.reports.cohort import page_of
from viewer.reports.html import literal
from viewer.reports.microwave_plots import INK, NEGATIVE, POSITIVE, draw_image, dress

Drawing = Callable[[Figure], None]
_PAGE, _EVALUATION = "report.html", "microwave.evaluation"


def drawings(evaluation: MicrowaveEvaluation) -> dict[str, Drawing]:
    """Everything that can be drawn of the evaluation, by its caption."""
    found: dict[str, Drawing] = {}
    curves: dict[str, dict[str, Performance]] = {}
    for result in evaluation.part("splits"):
        label = f"{split_name(result)}, {noise_name(result.snr_db)}"
        curves.setdefault(f"ROC of {model_name(result)} by split", {})[label] = result
    curves["ROC of every model, without leaks"] = {model_name(r): r for r in evaluation.headline.values()}
    for result in evaluation.part("gland"):
        curves.setdefault(f"ROC of {model_name(result)} by gland share", {})[result.variant] = result
    for result in evaluation.part("topology"):
        curves.setdefault(f"ROC of {model_name(result)}, {result.variant.split()[0]} forests", {})[
            result.variant
        ] = result
    curves["ROC with shuffled labels"] = {
        split_name(result): result for result in evaluation.part("shuffled")
    }
    found |= {caption: partial(_draw_roc, results=results) for caption, results in curves.items()}
    for name in dict.fromkeys(map(model_name, evaluation.part("topology"))):
        results = [result for result in evaluation.part("topology") if model_name(result) == name]
        found[f"Antenna grouping for {name}"] = partial(_draw_grouping, results=results)
    if evaluation.nearest:
        found["AUC against the nearest channels*"] = partial(_draw_nearest, nearest=evaluation.nearest)
    for name, shares in evaluation.contributions.items():
        found[f"Feature contributions to {name}{'*' * needs_position(name)}"] = partial(
            _draw_contributions, shares=shares
        )
    for name in ("1NN", "SVM-Q") if evaluation.plane else ():
        found[f"Decision boundary of {name}, refitted in 2D"] = partial(
            _draw_boundary, name=name, plane=np.array(evaluation.plane)
        )
    notice = f"\n{SIMULATED_NOTICE}" * evaluation.simulated
    return {
        caption: partial(_captioned, draw=draw, title=caption + notice) for caption, draw in found.items()
    }


def write_report(folder: Path, evaluation: MicrowaveEvaluation) -> None:
    """``report.html`` to read, and ``microwave.evaluation`` for the panel."""
    page = page_of(f"Microwave {evaluation.task}", tables(evaluation), opening(evaluation))
    for caption, draw in drawings(evaluation).items():
        figure = Figure((5.5, 4.5), layout="constrained")
        draw(figure)
        page.figure(figure, caption)
    with ResultFolder(folder, _earlier_report).writing() as scratch:
        page.write(scratch / _PAGE)
        save_evaluation(scratch / _EVALUATION, evaluation)


def check_report_folder(folder: Path) -> None:
    """Refuses now what ``write_report`` would after the evaluation."""
    ResultFolder(folder, _earlier_report).check([_PAGE, _EVALUATION])


def _earlier_report(folder: Path) -> list[str]:
    marks = {_PAGE: "<title>Microwave ", _EVALUATION: "header.json"}
    return [name for name, mark in marks.items() if holds(folder / name, mark)]


def write_image(path: Path, image: Image) -> None:
    figure = Figure((5.5, 4.5), layout="constrained")
    draw_image(figure, image)
    with atomic_file(path) as scratch:
        figure.savefig(scratch, format="png", dpi=130)


def _captioned(figure: Figure, draw: Drawing, title: str) -> None:
    draw(figure)
    figure.suptitle(literal(title), fontsize=9)


def _draw_roc(figure: Figure, results: dict[str, Performance]) -> None:
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], ":", color=INK, linewidth=0.8)
    for label, result in results.items():
        axes.plot(
            [0, *FALSE_RATES],
            [0, *result.roc],
            label=literal(f"{label}: AUC {result.auc:.2f}"),
            linewidth=1.2,
        )
    axes.set(xlim=(0, 1), ylim=(0, 1.01))
    figure.legend(
        loc="outside lower center",
        fontsize=8,
        frameon=False,
        ncols=2 if max(map(len, results), default=0) < 14 else 1,
    )
    dress(axes, "", "1 − specificity", "sensitivity")


def _draw_grouping(figure: Figure, results: list[Performance]) -> None:
    axes, names = figure.subplots(), [literal(result.variant) for result in results]
    axes.hlines(names, *np.transpose([result.interval for result in results]), color=POSITIVE, linewidth=0.6)
    axes.plot(
        [result.channel_auc for result in results],
        names,
        "o",
        color=NEGATIVE,
        markersize=4,
        label="each channel",
    )
    axes.plot(
        [result.auc for result in results], names, "o", color=POSITIVE, markersize=4, label="after the vote"
    )
    axes.axvline(0.5, color=INK, linestyle=":")
    axes.invert_yaxis()
    figure.legend(loc="outside lower center", fontsize=8, frameon=False, ncols=2)
    dress(axes, "", "AUC by shape", "")


def _draw_nearest(figure: Figure, nearest: dict[str, list[float]]) -> None:
    axes = figure.subplots()
    for name, areas in nearest.items():
        axes.plot(np.arange(len(areas)) + 1, areas, label=literal(name))
    axes.axhline(0.5, color=INK, linestyle=":")
    axes.legend(fontsize=8)
    dress(axes, "", "channels that vote, nearest the true position first", "AUC by shape")


def _draw_contributions(figure: Figure, shares: dict[str, float]) -> None:
    axes, names = figure.subplots(), sorted(shares, key=shares.__getitem__)[-15:]
    axes.barh(list(map(literal, names)), [100 * shares[name] for name in names], color=NEGATIVE)
    dress(axes, "", "% of the fall in impurity", "")


def _draw_boundary(figure: Figure, name: str, plane: np.ndarray) -> None:
    axes, points, positive = figure.subplots(), plane[:, :2], plane[:, 2] > 0
    axes.contourf(
        *decision_plane(name, points, positive), [-1, 0.5, 2], colors=[NEGATIVE, POSITIVE], alpha=0.18
    )
    for side, color, label in ((~positive, NEGATIVE, "healthy"), (positive, POSITIVE, "lesion")):
        axes.plot(*points[side].T, ".", color=color, markersize=3, label=label)
    axes.legend(fontsize=8)
    dress(axes, "", "first principal component", "second principal component")
