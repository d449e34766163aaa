"""A treatment evaluation as one HTML page."""

import textwrap
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from clinical.details import DETAILS
from clinical.treatment import TreatmentEvaluation
from clinical.treatment.evaluation import Explanation
from clinical.treatment.scores import roc_curves
from clinical.treatment.summary import LETTERS, evaluation_sections
from viewer.reports.cohort import BLUE, GREY, diagonal, grid_of, page_of
from viewer.reports.html import HtmlPage


def treatment_page(evaluation: TreatmentEvaluation) -> HtmlPage:
    result = evaluation.result
    page = page_of("Treatment plans that patients received", evaluation_sections(result))
    page.figure(_counts(result), "Women by plan.")
    page.figure(
        _calibration(result), "Calibration: predicted shares against how often the plan was received."
    )
    page.figure(
        _confusion(result), "Confusion: the plan received (down) against the likeliest plan (across)."
    )
    before = {name: scores for name, scores in result["models"].items() if name != "frequency"}
    page.figure(
        _roc(evaluation, before),
        "ROC of each plan before selection, on the first seed's folds; AUCs over all seeds.",
    )
    for name, methods in result.get("selection", {}).items():
        after = {f"{name}/{method}": scores for method, scores in methods.items()}
        page.figure(_roc(evaluation, after), f"ROC of each plan after selection for {name}.")
    if any("importances" in scores for scores in result["models"].values()):
        page.figure(_importances(result), "Each model's importances.")
    if explanation := evaluation.explanation:
        caption = (
            f"SHAP values of held-out women for each plan ({explanation.model}, {explanation.unit}). "
            "Red is a high value or a later level, blue a low one, grey a missing one."
        )
        page.figure(_shap(result, explanation), caption)
    return page


def _counts(result: dict[str, Any]) -> Figure:
    figure, (axes,) = grid_of(1, 1)
    names = [f"{letter} {name}" for letter, name in zip(LETTERS, result["class_counts"], strict=True)]
    axes.bar_label(axes.barh(names, list(result["class_counts"].values()), color=BLUE), padding=3)
    axes.invert_yaxis()
    return figure


def _calibration(result: dict[str, Any]) -> Figure:
    figure, plots = grid_of(len(result["models"]), 4, 2.4)
    for axes, (name, scores) in zip(plots, result["models"].items(), strict=True):
        fit = scores["calibration"]
        diagonal(axes)
        axes.scatter(
            fit["predicted"], fit["observed"], 4 + 120 * np.sqrt(fit["count"] / np.sum(fit["count"])), BLUE
        )
        axes.set(title=name, xlabel="Predicted", ylabel="Received")
    return figure


def _confusion(result: dict[str, Any]) -> Figure:
    figure, plots = grid_of(len(result["models"]), 4, 2.5)
    for axes, (name, scores) in zip(plots, result["models"].items(), strict=True):
        counts = np.array(scores["confusion"])
        axes.imshow(counts, cmap="Blues", vmax=1.8 * counts.max())
        for (row, column), count in np.ndenumerate(counts):
            axes.text(column, row, f"{count:.0f}", ha="center", va="center", fontsize=6)
        axes.set(
            title=name, xticks=range(8), yticks=range(8), xticklabels=list(LETTERS), yticklabels=list(LETTERS)
        )
    return figure


def _roc(evaluation: TreatmentEvaluation, models: dict[str, dict[str, Any]]) -> Figure:
    figure, plots = grid_of(len(models), 4)
    for axes, (name, scores) in zip(plots, models.items(), strict=True):
        diagonal(axes)
        aucs = [each["auc"] for each in scores["plans"].values()]
        for plan, curve in roc_curves(evaluation.held_out[name]).items():
            axes.plot(*curve, color=f"C{plan}", linewidth=1, label=f"{LETTERS[plan]} {aucs[plan]:.2f}")
        axes.legend(fontsize=6, loc="lower right", frameon=False, handlelength=1, labelspacing=0.2)
        axes.set(title=name, xlabel="False positive rate", ylabel="True positive rate")
    return figure


def _importances(result: dict[str, Any]) -> Figure:
    models = {
        name: scores["importances"] for name, scores in result["models"].items() if "importances" in scores
    }
    figure, plots = grid_of(len(models), 4)
    for axes, (name, importances) in zip(plots, models.items(), strict=True):
        axes.barh([DETAILS[key].label for key in importances], list(importances.values()), color=BLUE)
        axes.invert_yaxis()
        axes.set_title(name)
    return figure


def _shap(result: dict[str, Any], explanation: Explanation) -> Figure:
    keys = result["details"]
    figure, plots = grid_of(8, 4, 1.2 + 0.25 * len(keys))
    jitter = np.random.default_rng(0).uniform(-0.3, 0.3, len(explanation.raw))
    for plan, (axes, name) in enumerate(zip(plots, result["class_counts"], strict=True)):
        values = explanation.values[:, :, plan]
        order = np.argsort(np.abs(values).mean(axis=0))
        for height, detail in enumerate(order):
            column = explanation.raw[:, detail]
            known = np.isfinite(column)
            ranks = np.unique(column[known], return_inverse=True)[1]
            axes.scatter(values[~known, detail], height + jitter[~known], 4, GREY)
            axes.scatter(values[known, detail], height + jitter[known], 4, ranks, cmap="coolwarm")
        axes.axvline(0, color=GREY, linewidth=0.8)
        axes.set_yticks(range(len(keys)), [DETAILS[keys[detail]].label for detail in order])
        axes.set_title(textwrap.fill(f"{LETTERS[plan]} {name}", 22), fontsize=8)
    return figure
