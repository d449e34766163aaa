"""A recurrence evaluation as one HTML page."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from clinical.recurrence import RecurrenceEvaluation
from clinical.recurrence.forest_grid import MAX_DEPTH
from clinical.recurrence.regressors import TOLERANCE_MONTHS
from clinical.recurrence.summary import evaluation_sections
from clinical.recurrence.timing import Timing
from viewer.reports.cohort import BLUE, GREY, ORANGE, diagonal, grid_of, page_of
from viewer.reports.html import HtmlPage


def recurrence_page(evaluation: RecurrenceEvaluation) -> HtmlPage:
    result, timing = evaluation.result, evaluation.timing
    page = page_of("Relapse after breast cancer", evaluation_sections(result))
    page.figure(_calibration(result), "Calibration of the default model, in five groups by risk.")
    if timing:
        page.figure(
            _times(timing), "Predicted against true month of relapse. The band is six months either way."
        )
        for name in ("forest-pso", "forest-mopso"):
            if name in timing.searches:
                page.figure(_swarm(result, timing, name), f"The search of {name} in the first split.")
    if "per_indicator" in result:
        # The names are the user's, in any script, so the browser draws them and the plot does not.
        names = "; ".join(f"{at}: {name}" for at, name in enumerate(result["indicators"], 1))
        caption = (
            f"Each indicator's objective ({result['objective']}) on the front. Blue beats the start on all. "
            f"Indicator {names}."
        )
        page.figure(_objectives(result["per_indicator"]), caption)
    return page


def _calibration(result: dict[str, Any]) -> Figure:
    default = result["models"]["default"]
    fits = [fit for fit in (default["calibration"], default["calibration_10_years"]) if fit]
    figure, plots = grid_of(len(fits), 2, 3.6)
    for axes, fit in zip(plots, fits, strict=True):
        diagonal(axes)
        predicted, observed = ([group[key] for group in fit["groups"]] for key in ("predicted", "observed"))
        axes.plot(predicted, observed, "o-", color=BLUE)
        axes.set(title=f"By {fit['months']} months", xlabel="Predicted risk", ylabel="Observed risk")
    return figure


def _times(timing: Timing) -> Figure:
    figure, plots = grid_of(len(timing.predicted_months), 4, 2.4)
    ends = np.array([0, timing.true_months.max()])
    for axes, (name, predicted) in zip(plots, timing.predicted_months.items(), strict=True):
        axes.fill_between(
            ends, ends - TOLERANCE_MONTHS, ends + TOLERANCE_MONTHS, color=GREY, alpha=0.3, linewidth=0
        )
        axes.scatter(timing.true_months, predicted, 4, BLUE, alpha=0.5, linewidths=0)
        title = f"{name}: {timing.models[name]['hit_rate']:.0%}"
        axes.set(title=title, xlabel="True month", ylabel="Predicted month")
    return figure


def _swarm(result: dict[str, Any], timing: Timing, name: str) -> Figure:
    search = timing.searches[name]
    has_front = search.objectives.shape[1] > 1
    figure, plots = grid_of(2 + has_front, 3, 3)
    most_trees = result["protocol"]["budget"]["max_trees"]
    for axes, title, positions in zip(
        plots, ("First swarm", "Last swarm"), (search.first, search.last), strict=False
    ):
        axes.scatter(positions[:, 0], positions[:, 1], 14, BLUE, label="Particles")
        trees, depth = timing.models[name]["trees_and_depth"][0]
        axes.scatter(trees, depth, 90, ORANGE, marker="*", label="Chosen")
        axes.set(
            title=title, xlabel="Trees", ylabel="Depth", xlim=(0, 1.03 * most_trees), ylim=(0, MAX_DEPTH + 1)
        )
    plots[1].legend(fontsize=8)
    if has_front:
        errors, nodes = search.objectives[np.argsort(search.objectives[:, 1])].T
        plots[2].step(nodes, errors, "o-", where="post", color=BLUE, markersize=4)
        plots[2].set(
            title="Pareto front", xlabel="Nodes", ylabel=result["objective"].capitalize(), xscale="log"
        )
        plots[2].tick_params(which="minor", labelbottom=False)
    return figure


def _objectives(study: dict[str, Any]) -> Figure:
    start = study["start"]
    figure, plots = grid_of(len(start["errors"]), 3)
    for at, (axes, (name, error)) in enumerate(zip(plots, start["errors"].items(), strict=True), 1):
        for solutions, color in ((study["front"], GREY), (study["better_on_all"], BLUE)):
            axes.scatter(
                [each["trees"] for each in solutions], [each["errors"][name] for each in solutions], 14, color
            )
        axes.axhline(error, color=ORANGE, linewidth=1, label="Start")
        axes.set(title=f"Indicator {at}", xlabel="Trees")
        axes.ticklabel_format(useOffset=False)
    plots[0].legend(fontsize=8)
    return figure
